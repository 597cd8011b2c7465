//! A room in one SQLite file that many processes share, with no daemon.
//!
//! The file is in WAL mode with `synchronous=FULL`: a write is answered only after it is synced, so
//! a crash costs only writes that nobody was told of. Beside `room.db`, the folder `room.db-sync`
//! holds no data, only what processes use to take [turns](turn) and to ring each other's
//! [bells](bell).
//!
//! Every read and write first makes sure that the [opened] file is still the one at the room's
//! path, and otherwise opens the one that is.

mod backup;
mod bell;
mod connection;
mod files;
mod generation;
mod holder;
mod migrate;
mod opened;
mod restore;
pub(crate) mod schema;
mod turn;
mod writer;

use crate::{
    Listener, ProjectId, Snapshot, Store, StoreError, Transaction, Verdict, migration, ownership,
    sql,
};
use bell::Bells;
use connection::Connection;
use files::Files;
use opened::Opened;
use parking_lot::Mutex;
use std::fs::{DirBuilder, OpenOptions};
use std::hash::{BuildHasher, RandomState};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::{fmt, io, sync::Arc, time::Duration};

/// How long a writer waits for other processes before it reports [`StoreError::Busy`].
const PATIENCE: Duration = Duration::from_secs(20);

/// A room in a SQLite file.
///
/// It follows its path. If the file there is replaced, the next call uses the new one, and while
/// there is none, calls fail with [`StoreError::Missing`].
///
/// ```
/// use relayroom_store::SqliteStore;
/// # let folder = tempfile::tempdir()?;
/// let path = folder.path().join("room.db");
/// assert!(SqliteStore::open(&path).is_err());
///
/// let first = SqliteStore::open_or_create(&path)?;
/// let second = SqliteStore::open(&path)?; // as another process would
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct SqliteStore {
    files: Files,
    /// Empty after a replacement, until the new file has been opened.
    opened: Mutex<Option<Arc<Opened>>>,
    bells: Bells,
    /// Whether an earlier release had written the room when it was opened.
    was_outdated: bool,
}

impl SqliteStore {
    /// Opens the room at `path`. Anything else there is refused and left as it is.
    ///
    /// A room from an earlier release cannot be used until it is [migrated](Store::migrate), which
    /// a `Room` sees to.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, StoreError> {
        Self::at(path.as_ref())?.recognised()
    }

    /// Like [`open`](Self::open), but refuses a room that needs migrating, which can take long.
    pub fn open_current(path: impl AsRef<Path>) -> Result<Self, StoreError> {
        let store = Self::at(path.as_ref())?;
        sql::check_version(store.version()?)?;
        Ok(store)
    }

    /// Opens the room at `path`, first creating it, private to this user, if there is none.
    pub fn open_or_create(path: impl AsRef<Path>) -> Result<Self, StoreError> {
        let path = path.as_ref();
        Files::create(path)?;
        let store = Self::at(path)?;
        store.with_connection(|connection| schema::create_if_blank(connection, &store.files))?;
        store.recognised()
    }

    /// Where a link to a folder of routine backups of the room at `path` belongs. A purge deletes
    /// those of the folder's `*.db` files that have the words.
    pub fn backups_link(path: &Path) -> PathBuf {
        Files::named(path.canonicalize().unwrap_or_else(|_| path.into())).backups_link()
    }

    fn recognised(mut self) -> Result<Self, StoreError> {
        self.was_outdated = sql::outdated(self.version()?)?.is_some();
        Ok(self)
    }

    fn version(&self) -> Result<u32, StoreError> {
        self.with_connection(|connection| {
            schema::check_is_room(connection, &self.files.room)?;
            schema::version(connection)
        })
    }

    /// Runs statements, then gives the text that a query selects.
    #[cfg(test)]
    pub(crate) fn run_sql(&self, statements: &str, query: &str) -> Result<String, StoreError> {
        self.with_connection(|connection| {
            connection.run_all(statements)?;
            connection.text(query)
        })
    }

    fn at(path: &Path) -> Result<Self, StoreError> {
        let files = Files::find(path)?;
        let opened = Mutex::new(Some(Arc::new(Opened::new(files.clone())?)));
        let bells = Bells::new(files.sync_folder.clone());
        Ok(Self { files, opened, bells, was_outdated: false })
    }

    /// The connections to the file that is at the room's path now.
    fn current(&self) -> Result<Arc<Opened>, StoreError> {
        let mut slot = self.opened.lock();
        if let Some(opened) = &*slot
            && opened.generation()?.is_some()
        {
            return Ok(opened.clone());
        }
        *slot = None;
        let opened = Arc::new(Opened::new(self.files.clone())?);
        *slot = Some(opened.clone());
        drop(slot);
        self.bells.start_afresh();
        Ok(opened)
    }

    fn with_connection<T>(
        &self,
        job: impl FnOnce(&Connection) -> Result<T, StoreError>,
    ) -> Result<T, StoreError> {
        self.current()?.readers.with(job)
    }
}

impl fmt::Debug for SqliteStore {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SqliteStore").field("path", &self.files.room).finish_non_exhaustive()
    }
}

impl Store for SqliteStore {
    fn snapshot(&self, job: &mut dyn FnMut(&dyn Snapshot)) -> Result<(), StoreError> {
        self.current()?.read(job)
    }

    fn transact(
        &self,
        _: ProjectId,
        job: &mut dyn FnMut(&dyn Transaction) -> Verdict,
    ) -> Result<(), StoreError> {
        self.bells.ring(self.current()?.write(job)?);
        Ok(())
    }

    fn listen(&self, listener: Listener) -> Result<(), StoreError> {
        self.bells.listen(listener)
    }

    fn migrate(
        &self,
        rebuild: &mut dyn FnMut(&dyn Transaction) -> Verdict,
    ) -> Result<(), StoreError> {
        if self.was_outdated { self.migrate_by(&migration::steps_from, rebuild) } else { Ok(()) }
    }

    fn verify(&self) -> Result<Vec<String>, StoreError> {
        self.with_connection(Connection::integrity_problems)
    }

    fn backup(&self, file: &Path) -> Result<(), StoreError> {
        self.with_connection(|connection| backup::write(connection, file))
    }

    fn migration_backups(&self) -> Vec<PathBuf> {
        self.files.earlier_copies()
    }

    fn routine_backups(&self) -> Vec<PathBuf> {
        self.files.routine_copies()
    }

    fn delete_migration_backup(&self, file: &Path) -> Result<(), StoreError> {
        let copies = [self.migration_backups(), self.routine_backups()].concat();
        copies.iter().filter(|it| *it == file).try_for_each(|it| backup::delete(it))
    }

    fn scrub(&self) -> Result<(), StoreError> {
        // `secure_delete` misses the copies that rebalancing a page leaves, so rewrite the file.
        self.with_connection(|connection| {
            let _turn = self.files.take_turn()?;
            // The copy that this makes is as large as the room.
            connection.run_all("PRAGMA temp_store = FILE; VACUUM; PRAGMA temp_store = MEMORY")?;
            connection.empty_log(PATIENCE)
        })
    }
}

fn private_file() -> OpenOptions {
    let mut options = OpenOptions::new();
    options.write(true).mode(0o600);
    options
}

/// It makes no folder above this one: if those are gone, so is the room.
fn private_folder(path: &Path) -> io::Result<()> {
    match DirBuilder::new().mode(0o700).create(path) {
        Err(_) if path.is_dir() => return Ok(()),
        outcome => outcome?,
    }
    // A user's room may lie in a folder that is not theirs, such as /tmp.
    match path.to_str().and_then(|path| path.strip_suffix("-sync")).map(Path::new) {
        Some(room) if room.exists() => ownership::copy(room, path),
        _ => ownership::inherit(path),
    }
    Ok(())
}

fn random() -> u64 {
    RandomState::new().hash_one(std::process::id())
}
