//! Group commit. Callers take the one writing connection in turn and run their jobs on their own
//! threads, each in a savepoint. Whoever finds nobody queued behind them commits for all, and only
//! then does any of them return.

use super::turn::{Turn, Turns};
use super::{Connection, Pool, schema};
use crate::{Hint, StoreError, Transaction, Verdict};
use parking_lot::Mutex;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, OnceLock};

/// Bounds how long the first job of a batch, and other processes, wait for its commit.
const MAX_BATCH: usize = 64;

pub(super) struct GroupWriter {
    pub(super) turns: Turns,
    desk: Mutex<Desk>,
    queued: AtomicUsize,
}

#[derive(Default)]
struct Desk {
    connection: Option<Connection>,
    batch: Option<Batch>,
}

/// An open transaction.
struct Batch {
    _turn: Turn,
    jobs: usize,
    hints: Vec<Hint>,
    outcome: Arc<OnceLock<Result<(), StoreError>>>,
}

impl GroupWriter {
    pub(super) fn new(turns: Turns) -> Self {
        Self { turns, desk: Mutex::default(), queued: AtomicUsize::new(0) }
    }

    /// Returns once the job's batch is durable. The caller that commits gets the batch's hints.
    pub(super) fn write(
        &self,
        pool: &Pool,
        job: &mut dyn FnMut(&dyn Transaction) -> Verdict,
    ) -> Result<Vec<Hint>, StoreError> {
        self.queued.fetch_add(1, SeqCst);
        let mut guard = self.desk.lock();
        self.queued.fetch_sub(1, SeqCst);

        let desk = &mut *guard;
        let connection = match &mut desk.connection {
            Some(connection) => connection,
            vacant => vacant.insert(pool.take()?),
        };
        let mut batch =
            desk.batch.take().map_or_else(|| Batch::begin(connection, &self.turns), Ok)?;
        let outcome = batch.outcome.clone();

        // The others in the batch are waiting, so a panic must not skip the commit.
        let mut panicked = None;
        let ran = batch.run(connection, || {
            panic::catch_unwind(AssertUnwindSafe(|| job(connection))).unwrap_or_else(|payload| {
                panicked = Some(payload);
                Verdict::Rollback
            })
        });
        let mut hints = Vec::new();
        if ran.is_ok() && batch.jobs < MAX_BATCH && self.queued.load(SeqCst) > 0 {
            desk.batch = Some(batch);
        } else {
            hints = batch.end(connection, ran);
        }
        drop(guard);

        if let Some(payload) = panicked {
            panic::resume_unwind(payload);
        }
        outcome.wait().clone().map(|()| hints)
    }
}

impl Batch {
    fn begin(connection: &Connection, turns: &Turns) -> Result<Self, StoreError> {
        let turn = turns.take()?;
        connection.run("BEGIN IMMEDIATE")?;
        // A later release may have migrated the room since this process opened it.
        schema::check_version(connection).inspect_err(|_| drop(connection.run("ROLLBACK")))?;
        Ok(Self { _turn: turn, jobs: 0, hints: Vec::new(), outcome: Arc::default() })
    }

    fn run(
        &mut self,
        connection: &Connection,
        job: impl FnOnce() -> Verdict,
    ) -> Result<(), StoreError> {
        connection.run("SAVEPOINT job")?;
        let verdict = job();
        let hints = connection.hints.take();
        self.jobs += 1;
        if !connection.in_transaction() {
            // SQLite rolls everything back by itself when the disk fills or fails.
            return Err(StoreError::Unavailable(
                "a write failed; check the disk and its free space".into(),
            ));
        }
        match verdict {
            Verdict::Commit => self.hints.extend(hints),
            Verdict::Rollback => connection.run("ROLLBACK TO job")?,
        }
        connection.run("RELEASE job")
    }

    fn end(self, connection: &Connection, so_far: Result<(), StoreError>) -> Vec<Hint> {
        let outcome = so_far.and_then(|()| connection.run("COMMIT"));
        if connection.in_transaction() {
            let _ = connection.run("ROLLBACK");
        }
        let _ = self.outcome.set(outcome);
        self.hints
    }
}
