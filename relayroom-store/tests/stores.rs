//! The conformance suite on each store, and what is particular to a file.

mod memory {
    relayroom_store::conformance!((relayroom_store::MemoryStore::new(), ()));
}

#[cfg(feature = "sqlite")]
mod sqlite {
    use relayroom_store::{records::Mailbox, *};
    use std::{fs, os::unix::fs::PermissionsExt, sync::Arc, time::Duration};

    const PROJECT: ProjectId = ProjectId::from_bits(1);

    fn new_store() -> (SqliteStore, tempfile::TempDir) {
        let folder = tempfile::tempdir().expect("a temporary folder");
        (SqliteStore::open_or_create(folder.path().join("new/room.db")).expect("a store"), folder)
    }

    fn write(store: &dyn Store) -> Result<(), StoreError> {
        store.write(PROJECT, |tx| {
            tx.hint(Some(&Name::main()));
            tx.put(&Mailbox::empty(&Name::main()))
        })
    }

    conformance!(new_store());

    #[test]
    fn every_file_is_private() {
        let (store, folder) = new_store();
        write(&store).unwrap();
        let files: Vec<_> =
            fs::read_dir(folder.path().join("new")).unwrap().map(Result::unwrap).collect();
        assert_eq!(files.len(), 4, "{files:?}");
        for file in files {
            assert_eq!(file.metadata().unwrap().permissions().mode() & 0o077, 0, "{file:?}");
        }
    }

    #[test]
    fn a_newer_room_is_refused_untouched_and_stops_a_running_process() {
        let (store, folder) = new_store();
        let path = folder.path().join("new/room.db");
        rusqlite::Connection::open(&path)
            .unwrap()
            .execute_batch("PRAGMA user_version = 99")
            .unwrap();
        assert_eq!(write(&store), Err(StoreError::Newer(99)));
        let read = (&store as &dyn Store).read(PROJECT, |tx| tx.all(Mailbox::KEY));
        assert_eq!(read, Err(StoreError::Newer(99)));
        drop(store);

        let before = fs::read(&path).unwrap();
        assert_eq!(SqliteStore::open(&path).err(), Some(StoreError::Newer(99)));
        assert_eq!(SqliteStore::open_or_create(&path).err(), Some(StoreError::Newer(99)));
        assert!(fs::read(&path).unwrap() == before);
    }

    #[test]
    fn other_files_are_refused_untouched() {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        fs::write(
            root.join("notes"),
            "Some notes, long enough to be taken for a header. ".repeat(9),
        )
        .unwrap();
        rusqlite::Connection::open(root.join("other"))
            .unwrap()
            .execute_batch("CREATE TABLE t (x)")
            .unwrap();
        for path in [root.join("notes"), root.join("other")] {
            let before = fs::read(&path).unwrap();
            let refusal = Some(StoreError::NotARoom(path.display().to_string()));
            assert_eq!(SqliteStore::open(&path).err(), refusal);
            assert_eq!(SqliteStore::open_or_create(&path).err(), refusal);
            assert!(fs::read(&path).unwrap() == before);
        }
        assert_eq!(fs::read_dir(&root).unwrap().count(), 2);
    }

    #[test]
    fn hints_reach_other_openers_of_the_file() {
        let (store, folder) = new_store();
        let other = SqliteStore::open(folder.path().join("new/room.db")).unwrap();
        let (sender, heard) = std::sync::mpsc::channel();
        other.listen(Arc::new(move |hint| drop(sender.send(hint.clone())))).unwrap();
        write(&store).unwrap();
        assert_eq!(heard.recv_timeout(Duration::from_secs(10)).unwrap().part, Some(Name::main()));
    }
}

/// `TEST_POSTGRES` is the URL of a database to fill with schemas. `.ci/postgres` provides one.
#[cfg(feature = "postgres")]
mod postgres {
    use relayroom_store::{records::Mailbox, *};
    use std::hash::{BuildHasher, RandomState};

    fn new_url() -> PostgresUrl {
        let database = std::env::var("TEST_POSTGRES").expect("TEST_POSTGRES is set");
        format!("{database}?schema=store_{}", RandomState::new().hash_one(0))
            .parse()
            .expect("a URL")
    }

    conformance!((PostgresStore::open_or_create(&new_url())?, ()), #[ignore = "needs PostgreSQL"]);

    #[test]
    #[ignore = "needs PostgreSQL"]
    fn a_store_shows_its_url_without_the_password() {
        let url = new_url();
        let shown = format!("{:?}", PostgresStore::open_or_create(&url).unwrap());
        assert!(url.has_password());
        assert!(shown.contains(&url.to_string()), "{shown}");
        assert!(!shown.contains("hunter2"), "{shown}");
    }

    #[test]
    #[ignore = "needs PostgreSQL"]
    fn openers_that_start_together_make_one_room_and_see_each_others_writes() {
        let url = new_url();
        let project = ProjectId::from_bits(1);
        let part = Name::main();
        assert_eq!(PostgresStore::open(&url).err(), Some(StoreError::Missing(url.to_string())));
        let unread = |tx: &Reader<'_>| {
            Ok::<_, StoreError>(tx.first(Mailbox::KEY.is(&part))?.map_or(0, |it| it.unread))
        };
        let count = || {
            let store: &dyn Store = &PostgresStore::open_or_create(&url).unwrap();
            for _ in 0..50 {
                store
                    .write(project, |tx| {
                        tx.put(&Mailbox { unread: unread(tx)? + 1, ..Mailbox::empty(&part) })
                    })
                    .unwrap();
            }
        };
        std::thread::scope(|scope| (0..4).for_each(|_| drop(scope.spawn(count))));
        let store: &dyn Store = &PostgresStore::open(&url).unwrap();
        assert_eq!(store.read(project, unread), Ok(200));
    }
}
