//! Whose turn it is to write, among processes.
//!
//! SQLite's own lock is what keeps the file sound, but its waiters sleep and poll, so some starve.
//! Queueing on file locks first lets the kernel hand over at once. A waiter holds `gate` until it
//! gets `turn`, which keeps a busy process from taking two turns in a row.

use super::{PATIENCE, holder, private_file, private_folder};
use crate::{StoreError, ownership, suspension::StayAwake};
use std::fs::{File, TryLockError};
use std::path::Path;
use std::{io, sync::mpsc, thread};

pub(super) struct Turns<'a> {
    folder: &'a Path,
}

/// The right to write. It ends when this is dropped, or when the process dies.
pub(super) struct Turn {
    file: File,
    _awake: StayAwake,
}

impl Drop for Turn {
    fn drop(&mut self) {
        // Closing is not enough while a child process that was just forked shares the descriptor.
        if let Err(error) = self.file.unlock() {
            tracing::debug!(%error, "cannot unlock a turn");
        }
    }
}

impl Turn {
    fn try_lock(&self) -> Result<(), TryLockError> {
        self.file.try_lock()
    }

    fn signed(self) -> Self {
        holder::sign(&self.file);
        self
    }
}

impl<'a> Turns<'a> {
    pub(super) fn in_folder(folder: &'a Path) -> Self {
        Self { folder }
    }

    pub(super) fn take(&self) -> Result<Turn, StoreError> {
        let gate = self.open("gate")?;
        let turn = self.open("turn")?;
        match gate.try_lock().and_then(|()| turn.try_lock()) {
            Ok(()) => return Ok(turn.signed()),
            Err(TryLockError::Error(error)) => return Err(error.into()),
            Err(TryLockError::WouldBlock) => {}
        }
        // A lock has no time-out, so a thread does the waiting. If we give up, it drops its prize.
        let (sender, receiver) = mpsc::channel();
        thread::Builder::new().spawn(move || {
            let locked = gate.file.lock().and_then(|()| {
                holder::sign(&gate.file);
                turn.file.lock()
            });
            let _ = sender.send(locked.map(|()| turn.signed()));
            drop(gate);
        })?;
        Ok(receiver.recv_timeout(PATIENCE).map_err(|_| self.held())??)
    }

    /// The right to migrate. This wait has no limit, since a large room takes long.
    pub(super) fn take_migration(&self) -> Result<Turn, StoreError> {
        let turn = self.open("migration")?;
        turn.file.lock()?;
        Ok(turn)
    }

    pub(super) fn are_read_only(&self) -> bool {
        self.open("turn").is_err_and(|error| StoreError::from(error) == StoreError::ReadOnly)
    }

    /// Names whoever has the turn or, if nobody has, whoever stopped at the gate.
    fn held(&self) -> StoreError {
        let is_free = self.open("turn").is_ok_and(|turn| turn.try_lock().is_ok());
        holder::of_lock(&self.folder.join(if is_free { "gate" } else { "turn" }))
    }

    fn open(&self, name: &str) -> io::Result<Turn> {
        let path = self.folder.join(name);
        let file = private_file().read(true).open(&path).or_else(|_| {
            private_folder(self.folder)?;
            private_file()
                .read(true)
                .create(true)
                .open(&path)
                .inspect(|_| ownership::inherit(&path))
        })?;
        Ok(Turn { file, _awake: StayAwake::begin() })
    }
}
