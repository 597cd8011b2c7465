//! Connections for reading, opened as they are needed.

use super::Connection;
use crate::StoreError;
use parking_lot::{Condvar, Mutex};
use std::path::{Path, PathBuf};

/// Each connection has its own page cache, so their number bounds memory.
const MAX_READERS: usize = 4;

pub(super) struct Pool {
    path: PathBuf,
    shelf: Mutex<Shelf>,
    returned: Condvar,
}

#[derive(Default)]
struct Shelf {
    idle: Vec<Connection>,
    lent: usize,
}

impl Pool {
    pub(super) fn new(path: PathBuf) -> Self {
        Self { path, shelf: Mutex::default(), returned: Condvar::new() }
    }

    pub(super) fn path(&self) -> &Path {
        &self.path
    }

    /// Lends a connection to `job`.
    pub(super) fn with<T>(
        &self,
        job: impl FnOnce(&Connection) -> Result<T, StoreError>,
    ) -> Result<T, StoreError> {
        let mut loan = {
            let mut shelf = self.shelf.lock();
            self.returned.wait_while(&mut shelf, |shelf| shelf.lent == MAX_READERS);
            shelf.lent += 1;
            Loan { pool: self, connection: shelf.idle.pop() }
        };
        match &loan.connection {
            Some(connection) => job(connection),
            None => job(loan.connection.insert(Connection::open(&self.path)?)),
        }
    }

    /// Gives a connection away, so that a process which reads and then writes opens only one.
    pub(super) fn take(&self) -> Result<Connection, StoreError> {
        let idle = self.shelf.lock().idle.pop();
        idle.map_or_else(|| Connection::open(&self.path), Ok)
    }
}

struct Loan<'a> {
    pool: &'a Pool,
    connection: Option<Connection>,
}

impl Drop for Loan<'_> {
    fn drop(&mut self) {
        // One that a failure left in a transaction is closed instead, which ends the transaction.
        let reusable = self.connection.take().filter(|connection| !connection.in_transaction());
        let mut shelf = self.pool.shelf.lock();
        shelf.idle.extend(reusable);
        shelf.lent -= 1;
        self.pool.returned.notify_one();
    }
}
