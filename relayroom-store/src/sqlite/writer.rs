//! The one connection of a process that writes.

use super::turn::Turns;
use super::{Connection, Pool, schema};
use crate::{Hint, StoreError, Transaction, Verdict};
use parking_lot::Mutex;

pub(super) struct Writer {
    pub(super) turns: Turns,
    connection: Mutex<Option<Connection>>,
}

impl Writer {
    pub(super) fn new(turns: Turns) -> Self {
        Self { turns, connection: Mutex::default() }
    }

    /// Gives the job's hints, once its writes are durable.
    pub(super) fn write(
        &self,
        pool: &Pool,
        job: &mut dyn FnMut(&dyn Transaction) -> Verdict,
    ) -> Result<Vec<Hint>, StoreError> {
        let mut kept = self.connection.lock();
        let connection = match &mut *kept {
            Some(connection) => connection,
            vacant => vacant.insert(pool.take()?),
        };
        let _turn = self.turns.take()?;
        connection.run("BEGIN IMMEDIATE")?;
        let open = Open(connection);
        // A later release may have migrated the room since this process opened it.
        schema::check_version(open.0)?;
        if job(open.0) == Verdict::Rollback {
            return Ok(Vec::new());
        }
        open.0.still_open()?;
        open.0.run("COMMIT")?;
        Ok(open.0.hints.take())
    }
}

/// Rolls back whatever was not committed, after a panic too.
struct Open<'a>(&'a Connection);

impl Drop for Open<'_> {
    fn drop(&mut self) {
        self.0.hints.take();
        if self.0.in_transaction() {
            let _ = self.0.run("ROLLBACK");
        }
    }
}
