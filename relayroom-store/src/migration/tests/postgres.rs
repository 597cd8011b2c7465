use super::*;
use crate::{PostgresStore, PostgresUrl, postgres::schema};
use std::hash::{BuildHasher, RandomState};

/// A column's place is left out: every statement names all of its columns.
const DESCRIBE: &str = r"
    SELECT string_agg(line, E'\n') FROM (
        SELECT concat_ws(' ', relname, attname, atttypid, attnotnull, atthasdef, attstattarget)
            FROM pg_class JOIN pg_attribute ON attrelid = pg_class.oid
            WHERE relnamespace = current_schema()::regnamespace AND relkind = 'r' AND attnum > 0
        UNION ALL SELECT replace(indexdef, current_schema(), '')
            FROM pg_indexes WHERE schemaname = current_schema()
    ) AS lines (line)";

struct Schema {
    name: String,
    url: PostgresUrl,
}

impl Database for Schema {
    type Store = PostgresStore;

    const VERSION_1: &str = include_str!(
        "../../postgres/snapshots/relayroom_store__postgres__schema__tests__version_1.snap"
    );

    fn empty() -> Self {
        let database = std::env::var("TEST_POSTGRES").unwrap();
        let name = format!("steps_{}", RandomState::new().hash_one(0));
        Self { url: format!("{database}?schema={name}").parse().unwrap(), name }
    }

    fn open(&self) -> Result<PostgresStore, StoreError> {
        PostgresStore::open(&self.url)
    }

    fn open_current(&self) -> Result<PostgresStore, StoreError> {
        PostgresStore::open_current(&self.url)
    }

    fn create(&self) -> Result<PostgresStore, StoreError> {
        PostgresStore::open_or_create(&self.url)
    }

    fn create_version_1(&self, statements: &str) {
        let all = format!("DROP SCHEMA {0} CASCADE; CREATE SCHEMA {0}; {statements}", self.name);
        Self::run(&self.create().unwrap(), &all).unwrap();
    }

    fn run(store: &PostgresStore, statements: &str) -> Outcome {
        store.run_sql(statements, "").map(drop)
    }

    fn set_version(store: &PostgresStore, version: u32) -> Outcome {
        Self::run(store, &format!("UPDATE room_format SET version = {version}"))
    }

    fn definition(table: &Table) -> String {
        schema::definition(table)
    }

    fn describe(store: &PostgresStore) -> Result<String, StoreError> {
        store.run_sql("", DESCRIBE)
    }

    fn migrate_by(store: &PostgresStore, steps: &[Step], rebuild: Rebuild<'_>) -> Outcome {
        store.migrate_by(&|_| steps.into(), rebuild)
    }
}

tests_on!(Schema, #[ignore = "needs PostgreSQL"]);

#[test]
#[ignore = "needs PostgreSQL"]
fn no_cache_from_before_a_migration_is_trusted() -> Outcome {
    let database = Schema::empty();
    let opened = database.create()?;
    let store: &dyn Store = &opened;
    let mailbox = || Mailbox::KEY.is(&Name::main());
    store.write(PROJECT, |tx| {
        tx.first(mailbox())?;
        tx.put(&Mailbox::empty(&Name::main()))
    })?;
    // As a step does, this changes a row without stamping its project.
    Schema::run(&opened, "UPDATE mailboxes SET unread = 5; UPDATE room_format SET version = 1")?;
    Schema::migrate_by(&database.open()?, &[], &mut |_| Verdict::Commit)?;
    let found = store.write(PROJECT, |tx| tx.first(mailbox()))?;
    assert_eq!(found.map(|mailbox| mailbox.unread), Some(5));
    Ok(())
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_migration_waits_for_a_version_1_writer_and_sees_what_it_wrote() -> Outcome {
    let database = Schema::version_1();
    let writer = database.open()?;
    let watcher = database.open()?;
    let lock = "7 # 'room_format'::regclass::oid::int8";
    Schema::run(&writer, "INSERT INTO listings VALUES (0, 7, 'shop')")?;
    Schema::run(&writer, &format!("BEGIN; SELECT pg_advisory_xact_lock({lock})"))?;

    let mut names = Vec::new();
    thread::scope(|scope| {
        let migrator = scope.spawn(|| {
            database.open()?.migrate(&mut |rows| {
                let room = crate::Reader::new(rows, ProjectId::ROOM);
                room.each([crate::records::Listing::KEY], |it| names.push(it.name)).unwrap();
                Verdict::Commit
            })
        });
        let waiters = format!("SELECT 1 FROM pg_locks WHERE NOT granted AND objid = ({lock})::oid");
        while !migrator.is_finished() && watcher.run_sql("", &waiters)?.is_empty() {
            thread::yield_now();
        }
        Schema::run(&writer, "UPDATE listings SET name = 'store'; COMMIT")?;
        migrator.join().unwrap()
    })?;
    assert_eq!(names, ["store"]);
    Ok(())
}
