//! A room's list of projects.

use crate::base::Storage;
use crate::features::{member, roster};
use crate::{Cause, Code, Error, Name, ProjectId, ProjectRef, Result, clip, limits};
use relayroom_store::records::{Listing, Project, Role, Tallies};
use serde::Serialize;
use std::fmt;

/// A project that has just been made.
#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct NewProject {
    /// The project.
    pub project: ProjectRef,
    /// Its owner's key. Only a hash is kept, so this is the one time that it can be shown.
    pub owner_key: String,
}

impl fmt::Debug for NewProject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("NewProject").field("project", &self.project).finish_non_exhaustive()
    }
}

/// By name.
pub(crate) fn list(storage: &Storage) -> Result<Vec<ProjectRef>> {
    let mut listings = storage.store.read(ProjectId::ROOM, |tx| tx.all(Listing::KEY))?;
    listings.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(listings.into_iter().map(|Listing { id, name }| ProjectRef { id, name }).collect())
}

/// The project with this name or id or, given `None`, the only one.
pub(crate) fn find(storage: &Storage, name_or_id: Option<&str>) -> Result<ProjectId> {
    let projects = list(storage)?;
    let is_wanted = |project: &&ProjectRef| {
        name_or_id.is_none_or(|it| same_name(it, &project.name) || it.parse() == Ok(project.id))
    };
    if let [only] = projects.iter().filter(is_wanted).collect::<Vec<_>>()[..] {
        return Ok(only.id);
    }
    let names: Vec<_> = projects.into_iter().map(|project| project.name).collect();
    Err(match name_or_id {
        _ if names.is_empty() => {
            Error::new(Code::NoRoom, "the room has no project").because(Cause::NoProject)
        }
        Some(name) => Error::new(
            Code::NotFound,
            format!("there is no project {:?}; the room has: {}", clip(name, 64), names.join(", ")),
        ),
        None => {
            Error::invalid("the room has several projects").because(Cause::SeveralProjects(names))
        }
    })
}

/// Makes a project, with the part `main` and the member `owner`.
pub(crate) fn create(storage: &Storage, name: &str, must_be_first: bool) -> Result<NewProject> {
    let name = limits::PROJECT_NAME.line("the project's name", name)?;
    // With the top bit set, every project's id has the same length.
    let id = ProjectId::from_bits(storage.world.random() | 1 << 59);
    storage.store.write(ProjectId::ROOM, |tx| {
        let listings = tx.all(Listing::KEY)?;
        if must_be_first && !listings.is_empty() {
            let error = Error::new(Code::Conflict, "there is already a room here");
            return Err(error.because(Cause::RoomExists));
        }
        if listings.iter().any(|listing| same_name(&listing.name, &name)) {
            let message = format!("there is already a project {name:?}; choose another name");
            return Err(Error::new(Code::Conflict, message));
        }
        tx.put(&Listing { id, name: name.clone() })?;

        let tx = tx.of_new_project(id);
        tx.put(&Tallies::default())?;
        tx.put(&Project {
            name: name.clone(),
            created_at: storage.world.now(),
            main: Name::main(),
            settings: Default::default(),
            recovery_requested_at: None,
            last_block_at: None,
            deferred_until: None,
        })?;
        let owner_key = storage.change_in(tx, |change| {
            roster::register(change, &Name::main(), None)?;
            member::enrol(change, "init", &Name::owner(), Role::Owner)
        })?;
        Ok(NewProject { project: ProjectRef { id, name }, owner_key })
    })
}

pub(crate) fn same_name(a: &str, b: &str) -> bool {
    a.to_lowercase() == b.to_lowercase()
}
