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
mod schema;
mod turn;
mod writer;

use crate::pool::Pool;
use crate::{Listener, ProjectId, Snapshot, Store, StoreError, Transaction, Verdict};
use bell::Bells;
use connection::Connection;
use std::fs::{DirBuilder, OpenOptions};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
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
}

impl SqliteStore {
    /// Opens the room at `path`, migrating it if an earlier release wrote it. Anything else there is
    /// refused and left as it is.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, StoreError> {
        Self::at(path.as_ref())?.up_to_date()
    }

    /// Like [`open`](Self::open), but refuses a room that needs migrating, which can take long.
    pub fn open_current(path: impl AsRef<Path>) -> Result<Self, StoreError> {
        let store = Self::at(path.as_ref())?;
        store.readers.with(|connection| schema::check(connection, &store.path))?;
        Ok(store)
    }

    /// Opens the room at `path`, first creating it, private to this user, if there is none.
    pub fn open_or_create(path: impl AsRef<Path>) -> Result<Self, StoreError> {
        let path = path.as_ref();
        if let Some(folder) = path.parent() {
            private_folder(folder)?;
        }
        // Closing a descriptor drops all this process's locks on the file, so never open an old one.
        match private_file().create_new(true).open(path) {
            Err(error) if !path.exists() => return Err(error.into()),
            _ => {}
        }
        let store = Self::at(path)?;
        store
            .readers
            .with(|connection| schema::create_if_blank(connection, &store.path, &store.writer))?;
        store.up_to_date()
    }

    fn up_to_date(self) -> Result<Self, StoreError> {
        let path = &self.path;
        self.readers.with(|connection| match schema::check(connection, path) {
            Err(StoreError::Older(_)) => {
                migrate::migrate(connection, path, &self.writer.turns, &migrate::MIGRATIONS)
            }
            checked => checked,
        })?;
        Ok(self)
    }

    fn at(path: &Path) -> Result<Self, StoreError> {
        // Every name of the file must lead to the same locks and bells.
        let path = path.canonicalize().map_err(|error| match error.kind() {
            std::io::ErrorKind::NotFound => StoreError::Missing(path.display().to_string()),
            _ => StoreError::Unavailable(format!("cannot reach {}: {error}", path.display())),
        })?;
        if !path.is_file() {
            return Err(StoreError::NotARoom(path.display().to_string()));
        }
        let mut sync_folder = path.clone().into_os_string();
        sync_folder.push("-sync");
        let sync_folder = PathBuf::from(sync_folder);
        let (writer, file) = (Writer::new(Turns::new(&sync_folder)), path.clone());
        let borrow = writer.lender();
        let readers =
            Pool::new(MAX_READERS, move || borrow().map_or_else(|| Connection::open(&file), Ok));
        Ok(Self { path, readers, writer, bells: Bells::new(sync_folder) })
    }
}

impl Store for SqliteStore {
    fn snapshot(&self, job: &mut dyn FnMut(&dyn Snapshot)) -> Result<(), StoreError> {
        self.readers.with(|connection| {
            connection.run("BEGIN")?;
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

    fn verify(&self) -> Result<Vec<String>, StoreError> {
        self.readers.with(Connection::integrity_problems)
    }

    fn backup(&self, file: &Path) -> Result<(), StoreError> {
        self.readers.with(|connection| backup::write(connection, file))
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
    DirBuilder::new().recursive(true).mode(0o700).create(path)
}
