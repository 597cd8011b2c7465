//! The connections to one file, for as long as that file is the room.

use super::files::{Files, Identity, Stamp};
use super::generation::Generation;
use super::writer::Writer;
use super::{Connection, schema};
use crate::suspension::StayAwake;
use crate::{Snapshot, StoreError, pool::Pool};
use parking_lot::Mutex;
use std::sync::{Arc, Weak};

/// Each connection has its own page cache, so their number bounds memory.
const MAX_READERS: usize = 4;

pub(super) struct Opened {
    pub(super) files: Files,
    pub(super) readers: Pool<Connection>,
    pub(super) writer: Writer,
    /// The file, as it was last seen.
    seen: Mutex<(Stamp, Generation)>,
    /// The log that the connections have open, for as long as any has.
    log: Mutex<Weak<Identity>>,
}

impl Opened {
    pub(super) fn new(files: Files) -> Result<Self, StoreError> {
        let seen = loop {
            let stamp = files.stamp()?;
            let generation = files.settle()?;
            if files.stamp()?.identity == stamp.identity {
                break Mutex::new((stamp, generation));
            }
        };
        let writer = Writer::default();
        let (borrow, to_open) = (writer.lender(), files.clone());
        let readers =
            Pool::new(MAX_READERS, move || borrow().map_or_else(|| Connection::to(&to_open), Ok));
        Ok(Self { files, readers, writer, seen, log: Mutex::default() })
    }

    /// The file's generation, unless another has taken its place. This costs two `stat` calls, and
    /// after a checkpoint a look at the header.
    pub(super) fn generation(&self) -> Result<Option<Generation>, StoreError> {
        let mut seen = self.seen.lock();
        let stamp = self.files.stamp()?;
        if stamp.identity != seen.0.identity {
            return Ok(None);
        }
        if stamp != seen.0 {
            match self.files.generation()? {
                Some(generation) if generation.follows(seen.1) => *seen = (stamp, generation),
                _ => return Ok(None),
            }
        }
        let log = self.log.lock().upgrade();
        if log.is_some_and(|log| self.files.log_identity() != Some(*log)) {
            // Closing the last connection moves what the lost log held into the file.
            return Err(StoreError::Unavailable(format!(
                "{} was removed while in use; restart every program that has the room open",
                self.files.log.display()
            )));
        }
        Ok(Some(seen.1))
    }

    /// Notes which log a connection has just used.
    pub(super) fn remember_log(&self, connection: &Connection) {
        if connection.log.get().is_some() || connection.is_frozen() {
            return;
        }
        let mut known = self.log.lock();
        if let Some(log) = known.upgrade().or_else(|| self.files.log_identity().map(Arc::new)) {
            *known = Arc::downgrade(connection.log.get_or_init(|| log));
        }
    }

    pub(super) fn read(&self, job: &mut dyn FnMut(&dyn Snapshot)) -> Result<(), StoreError> {
        let (before, _) = *self.seen.lock();
        self.readers.with(|connection| {
            connection.run("BEGIN")?;
            // A later release may have migrated the room since this process opened it.
            schema::check_version(connection)?;
            self.remember_log(connection);
            job(connection);
            connection.run("COMMIT")?;
            // No lock kept a checkpoint from changing the file under this read.
            if connection.is_frozen() && self.files.stamp()? != before {
                return Err(StoreError::Busy);
            }
            Ok(())
        })
    }
}

impl Drop for Opened {
    fn drop(&mut self) {
        // The last connection to close locks the file, and moves the log into it.
        let _awake = StayAwake::begin();
        let is_own_file =
            matches!(self.generation(), Ok(Some(_)) | Err(StoreError::Unavailable(_)));
        for connection in self.readers.drain().into_iter().chain(self.writer.lender()()) {
            if !is_own_file {
                connection.leave_log_on_close();
            }
        }
    }
}
