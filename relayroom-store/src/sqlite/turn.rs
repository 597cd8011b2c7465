//! Whose turn it is to write, among processes.
//!
//! SQLite's own lock is what keeps the file sound, but its waiters sleep and poll, so some starve.
//! Queueing on file locks first lets the kernel hand over at once. A waiter holds `gate` until it
//! gets `turn`, which keeps a busy process from taking two turns in a row.

use super::{PATIENCE, private_file, private_folder};
use crate::{StoreError, ownership};
use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};
use std::{io, sync::mpsc, thread};

pub(super) struct Turns {
    folder: PathBuf,
}

/// The right to write. It ends when this is dropped, or when the process dies.
pub(super) struct Turn(File);

impl Drop for Turn {
    fn drop(&mut self) {
        // Closing is not enough while a child process that was just forked shares the descriptor.
        if let Err(error) = self.0.unlock() {
            tracing::debug!(%error, "cannot unlock a turn");
        }
    }
}

impl Turns {
    pub(super) fn new(folder: &Path) -> Self {
        Self { folder: folder.into() }
    }

    pub(super) fn take(&self) -> Result<Turn, StoreError> {
        let gate = Turn(self.open("gate")?);
        let turn = Turn(self.open("turn")?);
        match gate.0.try_lock().and_then(|()| turn.0.try_lock()) {
            Ok(()) => return Ok(turn),
            Err(TryLockError::Error(error)) => return Err(error.into()),
            Err(TryLockError::WouldBlock) => {}
        }
        // A lock has no time-out, so a thread does the waiting. If we give up, it drops its prize.
        let (sender, receiver) = mpsc::channel();
        thread::Builder::new().spawn(move || {
            let locked = gate.0.lock().and_then(|()| turn.0.lock());
            let _ = sender.send(locked.map(|()| turn));
            drop(gate);
        })?;
        Ok(receiver.recv_timeout(PATIENCE).map_err(|_| StoreError::Busy)??)
    }

    /// The right to migrate. This wait has no limit, since a large room takes long.
    pub(super) fn take_migration(&self) -> Result<Turn, StoreError> {
        let turn = Turn(self.open("migration")?);
        turn.0.lock()?;
        Ok(turn)
    }

    fn open(&self, name: &str) -> io::Result<File> {
        let path = self.folder.join(name);
        private_file().open(&path).or_else(|_| {
            private_folder(&self.folder)?;
            private_file().create(true).open(&path).inspect(|_| ownership::inherit(&path))
        })
    }
}
