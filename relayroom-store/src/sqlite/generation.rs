//! Telling whether a write-ahead log belongs to the file beside it.
//!
//! SQLite cannot tell. If a backup is copied over a room, it lays the old room's log over the
//! backup's pages, and so damages both. So we keep a *generation* in the header's schema cookie:
//!
//! - A new room and a backup each start at a random one.
//! - The first write after a checkpoint advances it. That write opens the next log, whose first
//!   frame is therefore the header, one generation ahead of the file.
//!
//! A log that starts in any other way is given the benefit of the doubt.

use super::{Connection, random};
use crate::StoreError;
use std::os::unix::fs::FileExt;
use std::{fs::File, path::Path};

/// Far more than SQLite adds to the cookie when a schema changes, which is one for each statement.
const STEP: u32 = 256;

/// How far a file's cookie can move on during the life of one log.
const REACH: u32 = 4096 * STEP;

/// In a log, the offsets of the first frame's page number, and of the cookie if that page is 1.
const FIRST_PAGE_AT: usize = 32;
const FIRST_COOKIE_AT: usize = 32 + 24 + 40;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Generation(u32);

impl Generation {
    /// One that no log can be mistaken to continue.
    pub(super) fn unrelated() -> Self {
        Self(random() as u32 | 1)
    }

    /// As a connection sees it.
    pub(super) fn of(connection: &Connection) -> Result<Self, StoreError> {
        connection.number("PRAGMA schema_version").map(Self)
    }

    /// As the file has it, whatever its log says.
    pub(super) fn in_file(file: &Path) -> Result<Self, StoreError> {
        // SQLite does the reading, since closing a descriptor of ours would drop its locks.
        Connection::cookie_in(file).map(Self)
    }

    /// The earliest that the file of this log can have, if the log says.
    pub(super) fn before_log(log: &Path) -> Option<Self> {
        let mut start = [0; FIRST_COOKIE_AT + 4];
        File::open(log).ok()?.read_exact_at(&mut start, 0).ok()?;
        let number = |at: usize| start[at..].first_chunk().copied().map(u32::from_be_bytes);
        let cookie = number(FIRST_COOKIE_AT)?;
        let was_advanced = number(FIRST_PAGE_AT)? == 1 && cookie.is_multiple_of(STEP);
        was_advanced.then_some(Self(cookie.wrapping_sub(STEP)))
    }

    pub(super) fn next(self) -> Self {
        Self((self.0 | (STEP - 1)).wrapping_add(1))
    }

    /// Whether writes could have taken a file from `earlier` to this one.
    pub(super) fn follows(self, earlier: Self) -> bool {
        self.0.wrapping_sub(earlier.0) < REACH
    }

    pub(super) fn store(self, connection: &Connection) -> Result<(), StoreError> {
        connection.run_all(&format!("PRAGMA schema_version = {}", self.0.cast_signed()))
    }
}
