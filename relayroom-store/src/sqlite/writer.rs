//! The one connection of a process that writes.

use super::generation::Generation;
use super::{Connection, Opened, holder, schema};
use crate::{Hint, StoreError, Transaction, Verdict};
use parking_lot::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::{path::Path, sync::Arc};

/// SQLite starts its log afresh only at a moment with no reader, which under steady reads never
/// comes. Past this size, a writer waits for one.
const MAX_LOG_BYTES: u64 = 24 * 1024 * 1024;

#[derive(Default)]
pub(super) struct Writer {
    connection: Arc<Mutex<Option<Connection>>>,
    /// The log's size when waiting last failed.
    stuck_at: AtomicU64,
}

impl Writer {
    /// A way to take its connection while it is idle, so that a process that reads and writes by
    /// turns opens only one.
    pub(super) fn lender(&self) -> impl Fn() -> Option<Connection> + use<> {
        let kept = self.connection.clone();
        move || kept.try_lock()?.take()
    }

    /// The write is already durable, so a failure here is only a reason to try again later.
    fn bound_log(&self, connection: &Connection, log: &Path) {
        let size = std::fs::metadata(log).map_or(0, |log| log.len());
        let stuck_at = self.stuck_at.fetch_min(size, Relaxed).min(size);
        if size > MAX_LOG_BYTES && (stuck_at == 0 || size > stuck_at + MAX_LOG_BYTES / 4) {
            self.stuck_at.store(if connection.try_to_empty_log() { 0 } else { size }, Relaxed);
        }
    }
}

impl Opened {
    /// Gives the job's hints, once its writes are durable in the file that is the room.
    pub(super) fn write(
        &self,
        job: &mut dyn FnMut(&dyn Transaction) -> Verdict,
    ) -> Result<Vec<Hint>, StoreError> {
        let mut kept = self.writer.connection.lock();
        let connection = match &mut *kept {
            Some(connection) => connection,
            vacant => match self.readers.take()? {
                frozen if frozen.is_frozen() => return Err(StoreError::ReadOnly),
                connection => vacant.insert(connection),
            },
        };
        let _turn = self.files.take_turn()?;
        let in_file = self.generation()?.ok_or(StoreError::Replaced)?;
        let open = Open::begin(connection).map_err(|error| match error {
            StoreError::Busy => holder::of_database(&self.files.log_index),
            error => error,
        })?;
        // A later release may have migrated the room since this process opened it.
        schema::check_version(open.0)?;
        self.remember_log(open.0);
        if job(open.0) == Verdict::Rollback {
            return Ok(Vec::new());
        }
        open.0.still_open()?;
        if Generation::of(open.0)? == in_file {
            in_file.next().store(open.0)?;
        }
        self.generation()?.ok_or(StoreError::Replaced)?;
        open.0.run("COMMIT")?;
        if !matches!(self.generation(), Ok(Some(_))) {
            return Err(StoreError::Unconfirmed);
        }
        self.writer.bound_log(open.0, &self.files.log);
        Ok(open.0.hints.take())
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
