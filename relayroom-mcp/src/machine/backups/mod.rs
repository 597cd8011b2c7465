//! Routine backups of a SQLite room, which outlast its repository.
//!
//! There is no daemon, so any process that uses a room may find a backup due. Each room has a
//! shelf in the user's state folder. A link beside the room leads there, so that a purge reaches
//! the backups from any process.

mod shelf;

pub use shelf::Backup;

use super::locate::{Database, Lineage, Location, OpenMode};
use super::state_file::{self, cannot_write};
use super::{store_error, variable};
use relayroom_core::store::{SqliteStore, StoreError};
use relayroom_core::upkeep::Progress;
use relayroom_core::{RealWorld, Result, Room, Time, World};
use serde::{Deserialize, Serialize};
use shelf::{Label, Shelf};
use std::cmp::Reverse;
use std::fs::{self, File};
use std::os::unix::fs::{MetadataExt, symlink};
use std::path::{Path, PathBuf};
use std::{
    io, thread,
    time::{Duration, Instant},
};

const DAY: Duration = Duration::from_hours(24);
/// A room of more bytes than this is too costly to copy at each change of its knowledge.
const LARGE: u64 = 16 * 1024 * 1024;
/// Such a room's changes wait for this long after its last backup.
const LARGE_ROOM_PAUSE: Duration = Duration::from_hours(1);
/// A backup that has failed is not tried again for this long.
const RETRY_PAUSE: Duration = Duration::from_mins(10);
/// After a backup, it rests this many times as long as it worked.
const REST: u32 = 4;
/// How often a process that stays looks whether a backup is due.
const POLL: Duration = Duration::from_mins(1);

/// The routine backups of the room at one path. There may be no room there.
#[derive(Clone, Debug)]
pub struct Backups {
    room: PathBuf,
}

/// An attempt that made no backup.
#[derive(Debug, Serialize, Deserialize)]
pub struct Setback {
    at: Time,
    /// Why not.
    pub cause: String,
}

/// Whether the user wants backups to be made.
pub fn are_wanted() -> bool {
    variable("RELAYROOM_BACKUPS").is_none_or(|it| !it.eq_ignore_ascii_case("off"))
}

impl Backups {
    /// There are none of a room on a hub or in PostgreSQL.
    pub fn of(location: &Location) -> Option<Self> {
        Self::of_database(location.db().ok()?)
    }

    /// There are none of a room in PostgreSQL.
    pub fn of_database(db: &Database) -> Option<Self> {
        let Database::File(file) = db else { return None };
        let room = file.canonicalize().or_else(|_| std::path::absolute(file)).ok()?;
        Some(Self { room })
    }

    /// The room's newest backup.
    pub fn latest(&self) -> Option<Backup> {
        self.linked_shelf()?.backups().pop()
    }

    /// Whether the newest backup is less than a day old.
    pub fn has_one_from_today(&self) -> bool {
        self.latest().and_then(|backup| age(backup.at)).is_some_and(|age| age < DAY)
    }

    /// How the last attempt failed, if it did.
    pub fn setback(&self) -> Option<Setback> {
        state_file::load(&self.setback_file()).ok()?
    }

    /// The newest backup of each room that this repository has had and lost, the likeliest first.
    pub fn of_lost_rooms(&self) -> Vec<Backup> {
        let shelves = Shelf::all();
        if shelves.is_empty() {
            return Vec::new();
        }
        let lineage = Lineage::of_room(&self.room);
        let mut lost: Vec<_> = shelves
            .iter()
            .filter(|it| self.is_heir_to(&it.label, &lineage) && self.is_lost(&it.label))
            .filter_map(|it| it.backups().pop())
            .collect();
        // A room that was made and never used must not hide an older one that was.
        lost.sort_by_key(|it| Reverse((it.entries > 0, it.at)));
        lost
    }

    /// Whether a backup should be made now, and no other process is making it.
    pub fn is_due(&self) -> bool {
        let is_resting = |it: Setback| age(it.at).is_some_and(|age| age < RETRY_PAUSE);
        self.is_ours_to_make()
            && !self.setback().is_some_and(is_resting)
            && self.is_behind()
            && self.lock().is_some()
    }

    /// Backs the room up if that is due. A failure is kept as the [setback](Self::setback).
    pub fn keep_up(&self) {
        // What changes during a backup, as by a purge, makes another due.
        while self.is_due() {
            let Some(_lock) = self.lock().filter(|_| self.is_behind()) else { return };
            let start = Instant::now();
            let setback = self.make().err().map(|error| {
                tracing::debug!(%error, "the room was not backed up");
                Setback { at: RealWorld.now(), cause: error.message }
            });
            if let Err(error) = state_file::save(&self.setback_file(), &setback) {
                return tracing::debug!(%error, "the outcome of a backup was not noted");
            }
            // It keeps the lock meanwhile, or a busy room would be copied without a break.
            thread::sleep(start.elapsed() * REST);
        }
    }

    /// Keeps up for as long as this process lives.
    pub fn keep_up_in_background(self) {
        thread::spawn(move || {
            loop {
                self.keep_up();
                thread::sleep(POLL);
            }
        });
    }

    /// Under `sudo` it would put a user's backups out of their reach.
    fn is_ours_to_make(&self) -> bool {
        let is_own = |file: fs::Metadata| file.uid() == nix::unistd::geteuid().as_raw();
        are_wanted() && self.room.metadata().is_ok_and(is_own) && !Shelf::holds(&self.room)
    }

    fn is_behind(&self) -> bool {
        let shelf = self.linked_shelf().filter(|it| it.label.room == self.room);
        let age = shelf.as_ref().and_then(|it| age(it.backups().pop()?.at));
        let is_large = || self.room.metadata().is_ok_and(|it| it.len() > LARGE);
        if age.is_some_and(|age| age < LARGE_ROOM_PAUSE) && is_large() {
            return false;
        }
        let Ok(progress) = progress_of(&self.room) else { return false };
        let is_current = age.is_some_and(|age| age < DAY)
            && shelf.is_some_and(|it| it.label.progress == progress);
        !is_current && !progress.projects.is_empty()
    }

    fn make(&self) -> Result<()> {
        let room = open(&self.room)?;
        // It is read first, so the backup has at least what its label says.
        let progress = room.progress().wait()?;
        // Another room has another shelf, so a new one never displaces a lost one's backups.
        let is_own = |it: &Shelf| {
            !it.label.progress.projects.is_disjoint(&progress.projects)
                && (it.label.room == self.room || self.is_lost(&it.label))
        };
        let own = self.linked_shelf().filter(is_own);
        let folder = match own.or_else(|| Shelf::all().into_iter().find(is_own)) {
            Some(shelf) => shelf.folder,
            None => Shelf::new_folder(&room.projects().wait()?)?,
        };
        self.link_to(&folder).map_err(|error| cannot_write(&self.link(), &error))?;
        let label =
            Label { room: self.room.clone(), lineage: Lineage::of_room(&self.room), progress };
        Shelf { folder, label }.add(&room)
    }

    /// Where there is no history to go by, it takes the same path.
    fn is_heir_to(&self, label: &Label, lineage: &Lineage) -> bool {
        let is_unmarked = lineage.is_empty() && label.lineage.is_empty();
        lineage.is_shared_with(&label.lineage) || (is_unmarked && label.room == self.room)
    }

    /// A room that another clone still has is that clone's, even if it cannot be read from here.
    fn is_lost(&self, label: &Label) -> bool {
        match progress_of(&label.room) {
            Ok(there) => there.projects.is_disjoint(&label.progress.projects),
            Err(error) => match store_error(&error) {
                Some(StoreError::Missing(_)) => true,
                Some(StoreError::Damaged(_) | StoreError::NotARoom(_)) => label.room == self.room,
                _ => false,
            },
        }
    }

    fn link(&self) -> PathBuf {
        SqliteStore::backups_link(&self.room)
    }

    fn link_to(&self, folder: &Path) -> io::Result<()> {
        let link = self.link();
        match fs::read_link(&link) {
            Ok(target) if target == folder => return Ok(()),
            Ok(_) => fs::remove_file(&link)?,
            Err(error) => tracing::debug!(%error, "the room had no link to its backups"),
        }
        symlink(folder, link)
    }

    fn linked_shelf(&self) -> Option<Shelf> {
        Shelf::at(fs::read_link(self.link()).ok()?)
    }

    fn setback_file(&self) -> PathBuf {
        self.link().with_extension("json")
    }

    fn lock(&self) -> Option<File> {
        let lock = state_file::open(&self.link().with_extension("lock"));
        lock.ok().filter(|lock| lock.try_lock().is_ok())
    }
}

fn open(room: &Path) -> Result<Room> {
    Database::File(room.into()).open(OpenMode::Unchanged)
}

fn progress_of(room: &Path) -> Result<Progress> {
    open(room)?.progress().wait()
}

/// A time ahead has none: it is from before the clock was set back.
fn age(time: Time) -> Option<Duration> {
    let now = RealWorld.now();
    (time <= now).then(|| now.since(time))
}
