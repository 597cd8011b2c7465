//! A room in one SQLite file that many processes share, with no daemon.
//!
//! The file is in WAL mode with `synchronous=FULL`: a write is answered only after it is synced, so
//! a crash costs only writes that nobody was told of. Beside `room.db`, the folder `room.db-sync`
//! holds no data, only what processes use to take [turns](turn) and to ring each other's
//! [bells](bell).

mod backup;
mod bell;
mod connection;
mod migrate;
pub(crate) mod schema;
mod turn;
mod writer;

use crate::ownership;
use crate::pool::Pool;
use crate::{
    Listener, ProjectId, Snapshot, Store, StoreError, Transaction, Verdict, migration, sql,
};
use bell::Bells;
use connection::Connection;
use std::fmt;
use std::fs::OpenOptions;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::time::Duration;
use turn::Turns;
use writer::Writer;

/// How long a writer waits for other processes before it reports [`StoreError::Busy`].
const PATIENCE: Duration = Duration::from_secs(20);

/// Each connection has its own page cache, so their number bounds memory.
const MAX_READERS: usize = 4;

/// A room in a SQLite file.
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
    path: PathBuf,
    readers: Pool<Connection>,
    writer: Writer,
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
        if let Some(folder) = path.parent() {
            private_folder(folder)?;
        }
        // Closing a descriptor drops this process's locks on the file, so never open an old one.
        match private_file().create_new(true).open(path) {
            Err(error) if !path.exists() => return Err(error.into()),
            Err(_) => {}
            Ok(_) => ownership::inherit(path),
        }
        let store = Self::at(path)?;
        store
            .readers
            .with(|connection| schema::create_if_blank(connection, &store.path, &store.writer))?;
        store.recognised()
    }

    fn recognised(mut self) -> Result<Self, StoreError> {
        self.was_outdated = sql::outdated(self.version()?)?.is_some();
        Ok(self)
    }

    fn version(&self) -> Result<u32, StoreError> {
        self.readers.with(|connection| {
            schema::check_is_room(connection, &self.path)?;
            schema::version(connection)
        })
    }

    /// Runs statements, then gives the text that a query selects.
    #[cfg(test)]
    pub(crate) fn run_sql(&self, statements: &str, query: &str) -> Result<String, StoreError> {
        self.readers.with(|connection| {
            connection.run_all(statements)?;
            connection.text(query)
        })
    }

    fn at(path: &Path) -> Result<Self, StoreError> {
        // Every name of the file must lead to the same locks and bells.
        let path = path.canonicalize().map_err(|error| match error.kind() {
            std::io::ErrorKind::NotFound => StoreError::Missing(path.display().to_string()),
            _ => StoreError::failed(format!("cannot reach {}: {error}", path.display()), error),
        })?;
        if !path.is_file() {
            return Err(StoreError::NotARoom(path.display().to_string()));
        }
        let mut sync_folder = path.clone().into_os_string();
        sync_folder.push("-sync");
        let sync_folder = PathBuf::from(sync_folder);
        let writer = Writer::new(Turns::new(&sync_folder));
        let file = path.clone();
        let borrow = writer.lender();
        let readers =
            Pool::new(MAX_READERS, move || borrow().map_or_else(|| Connection::open(&file), Ok));
        Ok(Self { path, readers, writer, bells: Bells::new(sync_folder), was_outdated: false })
    }
}

impl fmt::Debug for SqliteStore {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SqliteStore").field("path", &self.path).finish_non_exhaustive()
    }
}

impl Store for SqliteStore {
    fn snapshot(&self, job: &mut dyn FnMut(&dyn Snapshot)) -> Result<(), StoreError> {
        self.readers.with(|connection| {
            connection.run("BEGIN")?;
            // A later release may have migrated the room since this process opened it.
            schema::check_version(connection)?;
            job(connection);
            connection.run("COMMIT")
        })
    }

    fn transact(
        &self,
        _: ProjectId,
        job: &mut dyn FnMut(&dyn Transaction) -> Verdict,
    ) -> Result<(), StoreError> {
        self.bells.ring(self.writer.write(&self.readers, &self.path, job)?);
        Ok(())
    }

    fn listen(&self, listener: Listener) -> Result<(), StoreError> {
        Ok(self.bells.listen(listener)?)
    }

    fn migrate(
        &self,
        rebuild: &mut dyn FnMut(&dyn Transaction) -> Verdict,
    ) -> Result<(), StoreError> {
        if self.was_outdated { self.migrate_by(&migration::steps_from, rebuild) } else { Ok(()) }
    }

    fn verify(&self) -> Result<Vec<String>, StoreError> {
        self.readers.with(Connection::integrity_problems)
    }

    fn backup(&self, file: &Path) -> Result<(), StoreError> {
        self.readers.with(|connection| backup::write(connection, file))
    }

    fn migration_backups(&self) -> Vec<PathBuf> {
        let versions = 1..crate::SCHEMA_VERSION;
        versions.map(|version| self.backup_of(version)).filter(|file| file.exists()).collect()
    }

    fn delete_migration_backups(&self) -> Result<(), StoreError> {
        self.migration_backups().iter().try_for_each(|file| backup::delete(file))
    }

    fn scrub(&self) -> Result<(), StoreError> {
        // `secure_delete` misses the copies that rebalancing a page leaves, so rewrite the file.
        let _turn = self.writer.turns.take()?;
        self.readers.with(|connection| {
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

fn private_folder(path: &Path) -> std::io::Result<()> {
    ownership::create_folders(path, 0o700)?;
    // A user's room may lie in a folder that is not theirs, such as /tmp.
    if let Some(room) = path.to_str().and_then(|path| path.strip_suffix("-sync")) {
        ownership::copy(room.as_ref(), path);
    }
    Ok(())
}
