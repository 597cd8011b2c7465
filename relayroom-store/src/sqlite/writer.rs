//! The one connection of a process that writes.

use super::turn::Turns;
use super::{Connection, schema};
use crate::pool::Pool;
use crate::{Hint, StoreError, Transaction, Verdict};
use parking_lot::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::{path::Path, sync::Arc, time::Duration};

/// SQLite starts its log afresh only at a moment with no reader, which under steady reads never
/// comes. Past this size, a writer waits for one.
const MAX_LOG_BYTES: u64 = 24 * 1024 * 1024;
/// Long enough for ordinary reads to end, and no burden if one is a backup.
const READER_TIME: Duration = Duration::from_millis(100);

pub(super) struct Writer {
    pub(super) turns: Turns,
    connection: Arc<Mutex<Option<Connection>>>,
    /// The log's size when waiting last failed.
    stuck_at: AtomicU64,
}

impl Writer {
    pub(super) fn new(turns: Turns) -> Self {
        Self { turns, connection: Arc::default(), stuck_at: AtomicU64::new(0) }
    }

    /// A way to take its connection while it is idle, so that a process that reads and writes by
    /// turns opens only one.
    pub(super) fn lender(&self) -> impl Fn() -> Option<Connection> + use<> {
        let kept = self.connection.clone();
        move || kept.try_lock()?.take()
    }

    /// Gives the job's hints, once its writes are durable.
    pub(super) fn write(
        &self,
        pool: &Pool<Connection>,
        room: &Path,
        job: &mut dyn FnMut(&dyn Transaction) -> Verdict,
    ) -> Result<Vec<Hint>, StoreError> {
        let mut kept = self.connection.lock();
        let connection = match &mut *kept {
            Some(connection) => connection,
            vacant => vacant.insert(pool.take()?),
        };
        let _turn = self.turns.take()?;
        let open = Open::begin(connection)?;
        // A later release may have migrated the room since this process opened it.
        schema::check_version(open.0)?;
        if job(open.0) == Verdict::Rollback {
            return Ok(Vec::new());
        }
        open.0.still_open()?;
        open.0.run("COMMIT")?;
        self.bound_log(open.0, room);
        Ok(open.0.hints.take())
    }

    /// The write is already durable, so a failure here is only a reason to try again later.
    fn bound_log(&self, connection: &Connection, room: &Path) {
        let mut log = room.as_os_str().to_owned();
        log.push("-wal");
        let size = std::fs::metadata(log).map_or(0, |log| log.len());
        let stuck_at = self.stuck_at.fetch_min(size, Relaxed).min(size);
        if size > MAX_LOG_BYTES && (stuck_at == 0 || size > stuck_at + MAX_LOG_BYTES / 4) {
            self.stuck_at.store(connection.empty_log(READER_TIME).map_or(size, |()| 0), Relaxed);
        }
    }
}

/// Rolls back whatever was not committed, after a panic too.
pub(super) struct Open<'a>(&'a Connection);

impl<'a> Open<'a> {
    pub(super) fn begin(connection: &'a Connection) -> Result<Self, StoreError> {
        connection.run("BEGIN IMMEDIATE")?;
        Ok(Self(connection))
    }
}

impl Drop for Open<'_> {
    fn drop(&mut self) {
        self.0.hints.take();
        if self.0.in_transaction() {
            self.0.roll_back();
        }
    }
}
