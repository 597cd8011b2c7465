//! The files of one room, which people move, remove and copy over while it is in use.

use super::generation::Generation;
use super::turn::{Turn, Turns};
use super::{Connection, backup, private_file, private_folder};
use crate::{StoreError, ownership};
use std::io::{self, ErrorKind};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::{fs, time::SystemTime};

#[derive(Clone)]
pub(super) struct Files {
    pub(super) room: PathBuf,
    pub(super) log: PathBuf,
    pub(super) log_index: PathBuf,
    pub(super) sync_folder: PathBuf,
}

/// Which file a name leads to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Identity {
    device: u64,
    inode: u64,
}

/// What one `stat` says of the room's file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Stamp {
    pub(super) identity: Identity,
    bytes: u64,
    modified: SystemTime,
}

impl Identity {
    fn of(file: &fs::Metadata) -> Self {
        Self { device: file.dev(), inode: file.ino() }
    }
}

impl Files {
    /// Those of a room that exists. Every name of it must lead to the same locks and bells.
    pub(super) fn find(room: &Path) -> Result<Self, StoreError> {
        Ok(Self::named(room.canonicalize().map_err(|error| unreachable(room, error))?))
    }

    pub(super) fn named(room: PathBuf) -> Self {
        let beside = |suffix| {
            let mut name = room.clone().into_os_string();
            name.push(suffix);
            PathBuf::from(name)
        };
        Self { log: beside("-wal"), log_index: beside("-shm"), sync_folder: beside("-sync"), room }
    }

    /// Makes an empty file for a room, and its folders, unless there is one.
    pub(super) fn create(room: &Path) -> Result<(), StoreError> {
        if room.exists() {
            return Ok(());
        }
        let files = Self::named(room.into());
        files.create_folder()?;
        let _turn = files.take_turn()?;
        // Closing a descriptor drops this process's locks on the file, so never open an old one.
        if !room.exists() {
            files.set_log_aside()?;
            private_file().create_new(true).open(room)?;
            ownership::inherit(room);
        }
        Ok(())
    }

    pub(super) fn create_folder(&self) -> io::Result<()> {
        let folder = self.room.parent().unwrap_or(Path::new(""));
        ownership::create_folders(folder, 0o700)?;
        private_folder(&self.sync_folder)
    }

    pub(super) fn turns(&self) -> Turns<'_> {
        Turns::in_folder(&self.sync_folder)
    }

    pub(super) fn take_turn(&self) -> Result<Turn, StoreError> {
        self.turns().take()
    }

    pub(super) fn stamp(&self) -> Result<Stamp, StoreError> {
        let file = fs::metadata(&self.room).map_err(|error| unreachable(&self.room, error))?;
        if !file.is_file() {
            return Err(StoreError::NotARoom(self.room.display().to_string()));
        }
        Ok(Stamp { identity: Identity::of(&file), bytes: file.len(), modified: file.modified()? })
    }

    pub(super) fn log_identity(&self) -> Option<Identity> {
        fs::metadata(&self.log).ok().as_ref().map(Identity::of)
    }

    /// The generation of the room's file, unless the log beside it is that of another.
    pub(super) fn generation(&self) -> Result<Option<Generation>, StoreError> {
        // The log is read first, since a checkpoint in between only moves the file on.
        let earliest = Generation::before_log(&self.log);
        let generation = Generation::in_file(&self.room)?;
        Ok(earliest.is_none_or(|earliest| generation.follows(earliest)).then_some(generation))
    }

    /// Parts a file that was put in the room's place from the log of the one that it replaced.
    pub(super) fn settle(&self) -> Result<Generation, StoreError> {
        if let Some(generation) = self.generation()? {
            return Ok(generation);
        }
        let _turn = self.take_turn()?;
        if let Some(generation) = self.generation()? {
            return Ok(generation);
        }
        // This refuses a file that is no room, or that is still being copied.
        super::schema::check_is_room(&Connection::open_frozen(&self.room)?, &self.room)?;

        // Connections to the old room may be open on this very inode. On a new one, they share no
        // lock with their successors, and they write nothing back as they close.
        let draft = backup::draft_of(&self.room)?;
        let mut copy = private_file().create(true).truncate(true).open(&draft)?;
        io::copy(&mut fs::File::open(&self.room)?, &mut copy)
            .and_then(|_| copy.sync_all())
            .inspect_err(|_| backup::discard(&draft))?;
        drop(copy);
        ownership::copy(&self.room, &draft);
        fs::rename(&draft, &self.room)?;
        self.set_log_aside()?;
        Generation::in_file(&self.room)
    }

    /// What migrations and replacements have left of the room, by name.
    pub(super) fn earlier_copies(&self) -> Vec<PathBuf> {
        let is_copy = |file: &PathBuf| {
            let numbered = || {
                let name = file.to_str()?.strip_prefix(self.room.to_str()?)?;
                let name = name.strip_suffix(".backup")?;
                name.strip_prefix(".v").or(name.strip_prefix(".replaced-"))?.parse::<u32>().ok()
            };
            numbered().is_some() || *file == self.orphaned_log()
        };
        let neighbours = self.room.parent().into_iter().flat_map(fs::read_dir).flatten().flatten();
        let mut copies: Vec<_> = neighbours.map(|file| file.path()).filter(is_copy).collect();
        copies.sort();
        copies
    }

    pub(super) fn backups_link(&self) -> PathBuf {
        self.sync_folder.join("backups")
    }

    pub(super) fn routine_copies(&self) -> Vec<PathBuf> {
        let files = fs::read_link(self.backups_link()).and_then(fs::read_dir);
        let files = files.into_iter().flatten().flatten().map(|file| file.path());
        files.filter(|file| file.extension().is_some_and(|it| it == "db")).collect()
    }

    fn orphaned_log(&self) -> PathBuf {
        self.log.with_added_extension("orphan")
    }

    /// The log is kept, since it has the last writes of a file that may only have been moved.
    pub(super) fn set_log_aside(&self) -> io::Result<()> {
        unless_missing(fs::remove_file(&self.log_index))?;
        unless_missing(fs::rename(&self.log, self.orphaned_log()))
    }
}

pub(super) fn unless_missing(outcome: io::Result<()>) -> io::Result<()> {
    outcome.or_else(|error| if error.kind() == ErrorKind::NotFound { Ok(()) } else { Err(error) })
}

fn unreachable(room: &Path, error: io::Error) -> StoreError {
    match error.kind() {
        ErrorKind::NotFound => StoreError::Missing(room.display().to_string()),
        _ => StoreError::failed(format!("cannot reach {}: {error}", room.display()), error),
    }
}
