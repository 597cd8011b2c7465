//! A folder of one room's backups, each named after its time.

use crate::machine::state_file::{self, cannot_write};
use crate::machine::{locate::Lineage, user_folder};
use relayroom_core::store::{SqliteStore, Store, ownership};
use relayroom_core::upkeep::Progress;
use relayroom_core::{Code, Error, ProjectRef, RealWorld, Result, Room, Time, World};
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};
use std::{fs, io};

const LABEL_FILE: &str = "label.json";
/// A backup is written and checked in here.
const WORKSHOP: &str = "draft";
/// Besides the newest backup, the last one of this many earlier days is kept.
const EARLIER_DAYS: usize = 3;

/// A routine backup.
#[derive(Clone, Debug, Serialize)]
pub struct Backup {
    /// Its file, which is a room.
    pub file: PathBuf,
    /// When it was made.
    pub at: Time,
    /// Where the room was.
    pub room: PathBuf,
    /// How many entries the room had had when it was last backed up.
    pub entries: u64,
}

/// Whose backups they are, as of the newest.
#[derive(Serialize, Deserialize)]
pub(super) struct Label {
    pub(super) room: PathBuf,
    pub(super) lineage: Lineage,
    pub(super) progress: Progress,
}

pub(super) struct Shelf {
    pub(super) folder: PathBuf,
    pub(super) label: Label,
}

impl Shelf {
    pub(super) fn at(folder: PathBuf) -> Option<Self> {
        let label = state_file::load::<Option<Label>>(&folder.join(LABEL_FILE)).ok()??;
        Some(Self { folder, label })
    }

    /// All of the user's.
    pub(super) fn all() -> Vec<Self> {
        top_folder().iter().flat_map(|it| contents(it)).filter_map(Self::at).collect()
    }

    /// Whether a file is itself a routine backup, which somebody has opened as a room.
    pub(super) fn holds(file: &Path) -> bool {
        time_of(file).is_some() && file.with_file_name(LABEL_FILE).exists()
    }

    /// Makes a private folder, with a name that a person can find.
    pub(super) fn new_folder(projects: &[ProjectRef]) -> Result<PathBuf> {
        let top_folder = top_folder().ok_or_else(|| {
            Error::new(Code::Storage, "there is no folder for backups; set HOME or XDG_STATE_HOME")
        })?;
        let name = projects.first().map_or("room", |it| &it.name).chars().take(40);
        let name: String = name.map(|it| if it.is_alphanumeric() { it } else { '-' }).collect();
        let folder = top_folder.join(format!("{name}-{:08x}", RealWorld.random() as u32));
        ownership::create_folders(&folder, 0o700)
            // A home folder may be a repository.
            .and_then(|()| fs::write(top_folder.join(".gitignore"), "*\n"))
            .map_err(|error| cannot_write(&folder, &error))?;
        Ok(folder)
    }

    /// The oldest first.
    pub(super) fn backups(&self) -> Vec<Backup> {
        let Label { room, progress, .. } = &self.label;
        let backup = |file: PathBuf| {
            Some(Backup {
                at: time_of(&file)?,
                file,
                room: room.clone(),
                entries: progress.entries,
            })
        };
        let mut backups: Vec<_> = contents(&self.folder).filter_map(backup).collect();
        backups.sort_by_key(|it| it.at);
        backups
    }

    /// Adds a backup. Only once it is whole and sound do older ones make way.
    pub(super) fn add(&self, room: &Room) -> Result<()> {
        let label_file = self.folder.join(LABEL_FILE);
        if !label_file.exists() {
            // Or each attempt that fails would start another shelf.
            state_file::save(&label_file, &self.label)?;
        }
        let now = RealWorld.now();
        let workshop = self.folder.join(WORKSHOP);
        // An attempt that was killed has left its draft.
        discard(&workshop);
        let added = write(room, &workshop, &self.folder.join(name_at(now)));
        discard(&workshop);
        added?;
        state_file::save(&label_file, &self.label)?;
        self.thin_out(now);
        Ok(())
    }

    fn thin_out(&self, newest: Time) {
        let mut kept: Vec<_> = self.backups().iter().rev().map(|it| it.at).collect();
        kept.retain(|&at| at <= newest);
        kept.dedup_by_key(|at| at.start_of_day());
        kept.truncate(1 + EARLIER_DAYS);
        for file in contents(&self.folder) {
            // A backup that was opened has side files, such as `….db-wal`.
            if time_of(&file.with_extension("db")).is_some_and(|at| !kept.contains(&at)) {
                discard(&file);
            }
        }
    }
}

fn write(room: &Room, workshop: &Path, file: &Path) -> Result<()> {
    ownership::create_folders(workshop, 0o700).map_err(|error| cannot_write(workshop, &error))?;
    let draft = workshop.join("room.db");
    room.backup(&draft).wait()?;
    if let Some(flaw) = SqliteStore::open(&draft)?.verify()?.pop() {
        return Err(Error::new(Code::Storage, format!("the room is damaged: {flaw}")));
    }
    let sync_name = || fs::File::open(file.parent().unwrap_or(file))?.sync_all();
    fs::rename(&draft, file).and_then(|()| sync_name()).map_err(|error| cannot_write(file, &error))
}

/// The folder of all shelves.
fn top_folder() -> Option<PathBuf> {
    Some(user_folder("XDG_STATE_HOME", ".local/state")?.join("backups"))
}

/// Some file systems and tools take no colon.
fn name_at(time: Time) -> String {
    format!("{}.db", time.to_string().replace(':', "_"))
}

fn time_of(file: &Path) -> Option<Time> {
    file.file_name()?.to_str()?.strip_suffix(".db")?.replace('_', ":").parse().ok()
}

fn contents(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|it| it.path())
}

fn discard(path: &Path) {
    let outcome = if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) };
    if let Err(error) = outcome
        && error.kind() != io::ErrorKind::NotFound
    {
        tracing::debug!(%error, path = %path.display(), "it was not deleted");
    }
}
