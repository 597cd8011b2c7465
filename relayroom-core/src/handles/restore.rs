//! Putting a backup in the place of a SQLite room.

use super::room::Room;
use crate::base::{Action, Actor, View};
use crate::{Call, Code, Error, ProjectRef, RealWorld, Result};
use relayroom_store::{SqliteStore, Store, StoreError};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// What the ledger calls whoever restores where no key can be checked.
const WITHOUT_KEY: &str = "restore";

/// The result of [`Room::restore`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Restored {
    /// The projects that the room now has.
    pub projects: Vec<ProjectRef>,
    /// Those that it had before and the backup lacks. Their keys and tokens no longer work.
    pub displaced: Vec<ProjectRef>,
    /// The file that holds what was replaced, if anything was.
    pub kept: Option<PathBuf>,
}

impl Room {
    /// Replaces the SQLite room at `path` with a backup of this release or an earlier one. Other
    /// processes may have the room open, and go on with the restored one.
    ///
    /// If there is a room that can say who its owners are, `owner_key` is called, and must give the
    /// key of one. What is replaced is kept beside it. A backup that is damaged, or is no room, is
    /// refused before anything changes.
    ///
    /// ```
    /// use relayroom_core::Room;
    /// # let folder = tempfile::tempdir()?;
    /// # let (path, backup) = (folder.path().join("room.db"), folder.path().join("backup.db"));
    ///
    /// let room = Room::open_or_create(&path)?;
    /// let key = room.init("shop").wait()?.owner_key;
    /// room.backup(&backup).wait()?;
    /// let restored = Room::restore(&path, &backup, || Ok(key)).wait()?;
    /// assert!(restored.kept.is_some());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn restore(
        path: impl Into<PathBuf>,
        backup: impl Into<PathBuf>,
        owner_key: impl FnOnce() -> Result<String> + Send + 'static,
    ) -> Call<Restored> {
        let (path, backup) = (path.into(), backup.into());
        Call::blocking(move || restore(&path, &backup, owner_key))
    }
}

fn restore(
    path: &Path,
    backup: &Path,
    owner_key: impl FnOnce() -> Result<String>,
) -> Result<Restored> {
    let path = path.canonicalize().unwrap_or_else(|_| path.into());
    if backup.canonicalize().is_ok_and(|backup| backup == path) {
        return Err(Error::invalid("that is the room itself, and not a backup of it"));
    }
    let workshop = workshop_near(&path)?;
    let (draft, projects) = draft(backup, workshop.path()).map_err(|error| {
        let reason = match error.of_store() {
            Some(StoreError::Damaged(how)) => format!("it is damaged ({how})"),
            _ => error.message.clone(),
        };
        error.reworded(|_| format!("cannot restore {}: {reason}", backup.display()))
    })?;

    let present = unless_unreadable(Opened::at(&path))?;
    let owner = match &present {
        Some(present) => unless_unreadable(present.owner(owner_key))?.flatten(),
        None => None,
    };
    let actor = owner.map_or(WITHOUT_KEY.into(), |owner| owner.label());
    for project in &projects {
        let storage = draft.room.storage();
        storage.change(project.id, |change| change.log(&actor, Action::named("room.restore")))?;
    }

    let before = present.as_ref().map(|present| unless_unreadable(present.room.projects().wait()));
    let mut displaced = before.transpose()?.flatten().unwrap_or_default();
    displaced.retain(|old| projects.iter().all(|new| new.id != old.id));

    let kept = unused_name(&path);
    match present.filter(|present| present.store.verify().is_ok_and(|flaws| flaws.is_empty())) {
        Some(sound) => sound.store.restore_from(&draft.store, &kept)?,
        None => draft.store.install_at(&path, &kept)?,
    }
    Ok(Restored { projects, displaced, kept: kept.exists().then_some(kept) })
}

/// Whether any project in a backup passes a test. It reads a copy, which may need migrating.
pub(super) fn search_backup(
    backup: &Path,
    test: &dyn Fn(&View<'_>) -> Result<bool>,
) -> Result<bool> {
    let workshop = workshop_near(backup)?;
    let (draft, projects) = draft(backup, workshop.path())?;
    for project in projects {
        if draft.room.storage().view(project.id, test)? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// A room, with its store.
struct Opened {
    store: Arc<SqliteStore>,
    room: Room,
}

impl Opened {
    fn at(path: &Path) -> Result<Self> {
        let store = Arc::new(SqliteStore::open(path)?);
        Ok(Self { room: Room::in_world(store.clone(), Arc::new(RealWorld)), store })
    }

    /// The owner whose key is given. A room with no project has none, and asks for no key.
    fn owner(&self, key: impl FnOnce() -> Result<String>) -> Result<Option<Actor>> {
        if self.room.projects().wait()?.is_empty() {
            return Ok(None);
        }
        let member = self.room.sign_in(&key()?).wait()?;
        member.as_owner().map(Some)
    }
}

/// A checked and migrated copy of the backup, which itself stays as it is.
fn draft(backup: &Path, folder: &Path) -> Result<(Opened, Vec<ProjectRef>)> {
    let original = SqliteStore::open(backup)?;
    if let Some(flaw) = original.verify()?.pop() {
        return Err(Error::damaged(flaw));
    }
    let file = folder.join("room.db");
    original.backup(&file)?;
    let draft = Opened::at(&file)?;
    let projects = draft.room.projects().wait()?;
    if projects.is_empty() {
        return Err(Error::new(Code::NoRoom, "it has no project"));
    }
    for project in &projects {
        // This reads every entry, so it fails if a table is missing or makes no sense.
        draft.room.handle(project.id).health().wait()?;
    }
    Ok((draft, projects))
}

/// A private folder on the room's disk, which is deleted when it is dropped.
fn workshop_near(room: &Path) -> Result<tempfile::TempDir, StoreError> {
    let room = std::path::absolute(room)?;
    let folder = room.ancestors().skip(1).find(|folder| folder.is_dir()).unwrap_or(&room);
    Ok(tempfile::Builder::new().prefix(".restore").tempdir_in(folder)?)
}

/// Gives `None` if the room is missing or damaged, which is what a restore is there to mend.
fn unless_unreadable<T>(outcome: Result<T>) -> Result<Option<T>> {
    use StoreError::{Damaged, Missing, NotARoom};
    match outcome {
        Err(error) if matches!(error.of_store(), Some(Missing(_) | NotARoom(_) | Damaged(_))) => {
            Ok(None)
        }
        outcome => outcome.map(Some),
    }
}

fn unused_name(room: &Path) -> PathBuf {
    let name = |number: u32| room.with_added_extension(format!("replaced-{number}.backup"));
    (1..).map(name).find(|name| !name.exists()).expect("a folder has only so many files")
}
