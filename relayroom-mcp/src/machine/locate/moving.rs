//! Which projects would lose agents if the bindings changed, and whether those still exist.

use super::{Address, Bindings, Destination, Location, ROOM_FILE, RoomAccess};
use crate::machine::{clients::Client, store_error, variable};
use relayroom_core::roster::WhoamiRequest;
use relayroom_core::store::StoreError;
use relayroom_core::{Agent, CallOptions, Cause, Code, Error, ProjectRef, Result};
use std::time::Duration;

/// Git allows no worktree this name, so it stands for those that are made later.
const LATER_WORKTREE: &str = "/";

/// Whether a project is still where it was.
#[derive(Debug)]
pub enum Presence {
    /// It is, or at least its hub answers.
    There,
    /// Its room or the project itself has been deleted.
    Gone,
    /// Its room cannot be reached or read, for this reason.
    Unknown(Error),
}

impl Location {
    /// The project that is here now, with its id.
    pub fn destination(&self) -> Result<Destination> {
        let ProjectRef { id, name, .. } = match self.remote()? {
            Some(remote) => {
                let agent = remote.in_background(Duration::ZERO);
                agent.call(WhoamiRequest {}, CallOptions::PEEK).wait()?.result.project
            }
            None => {
                let id = self.project()?.id();
                let listed = self.room()?.projects().wait()?.into_iter().find(|it| it.id == id);
                listed.ok_or_else(|| Error::new(Code::NotFound, "the project has just gone"))?
            }
        };
        Ok(Destination { room: self.address(), project: name, id: Some(id) })
    }

    /// The same folder with another destination, and no part or token.
    pub fn at(&self, destination: &Destination) -> Result<Self> {
        Ok(Self {
            access: destination.room.access(&self.state_folder, None)?,
            project: Some(destination.project.clone()),
            project_id: destination.id,
            part: None,
            ..self.clone()
        })
    }

    /// The repository's own room, whatever is bound. There may be none.
    pub fn own_room(&self) -> Self {
        let access = RoomAccess::Database(self.state_folder.join(ROOM_FILE).into());
        Self { access, project: None, project_id: None, part: None, ..self.clone() }
    }

    /// Whether the room is the repository's own.
    pub fn is_own_room(&self) -> bool {
        self.address().is(&self.own_room().address(), &self.state_folder)
    }

    /// Whether the project is still there.
    pub fn presence(&self) -> Presence {
        let found = match &self.access {
            RoomAccess::Hub { url, .. } => {
                return url.check_answers().map_or_else(Presence::Unknown, |()| Presence::There);
            }
            RoomAccess::Database(_) => self.project(),
        };
        let Err(error) = found else { return Presence::There };
        let is_gone = error.code == Code::NotFound
            || error.cause() == Some(&Cause::NoProject)
            || matches!(store_error(&error), Some(StoreError::Missing(_)));
        if is_gone { Presence::Gone } else { Presence::Unknown(error) }
    }

    /// Records in this room's ledger that a project's agents go elsewhere. It takes an owner.
    pub fn release_agents(&self, project: &Destination, key: &str, to: &str) -> Result<()> {
        let project = project.name_or_id();
        match &self.access {
            RoomAccess::Hub { url, .. } => url.release_agents(&project, key, to).wait(),
            RoomAccess::Database(_) => self.room()?.release_agents(&project, key, to).wait(),
        }
    }

    /// Where agents may be going while nothing is bound. The environment here need not be theirs,
    /// so the repository's own room counts too.
    pub fn unbound_destinations(&self) -> Vec<Destination> {
        let own = self.own_room();
        let mut inherited = Self { project: variable("RELAYROOM_PROJECT"), ..own.clone() };
        if let Some(room) = Address::inherited(&self.folder)
            && let Ok(access) = room.access(&self.state_folder, super::Token::inherited())
        {
            inherited.access = access;
        }
        let mut found: Vec<_> =
            [own, inherited].iter().filter_map(|location| location.destination().ok()).collect();
        found.dedup();
        found
    }

    /// The bound destinations that lose any client of any worktree from `before` to `after`.
    ///
    /// A client that was never connected, and is not `configured`, may pick any project of the
    /// repository's room, since an owner made each of them.
    pub fn destinations_left(
        &self,
        before: &Bindings,
        after: &Bindings,
        configured: &[Client],
    ) -> Vec<Destination> {
        let mut left: Vec<Destination> = Vec::new();
        for worktree in after.worktrees.keys().map(String::as_str).chain([LATER_WORKTREE]) {
            for client in Client::ALL.iter().copied().map(Some).chain([None]) {
                let Some(from) = before.resolve(Some(worktree), client).destination else {
                    continue;
                };
                let to = after.resolve(Some(worktree), client).destination;
                let is_free = to.is_some_and(|to| {
                    let is_harmless = match client {
                        Some(client) if before.knows(client) || configured.contains(&client) => {
                            false
                        }
                        Some(_) => from.room.is(&to.room, &self.state_folder),
                        // Commands fall back on the default when a worktree's clients differ.
                        None => before.default.as_ref() == Some(&to),
                    };
                    is_harmless || from.is(&to, &self.state_folder)
                });
                if !is_free && !left.iter().any(|other| other.is(&from, &self.state_folder)) {
                    left.push(from);
                }
            }
        }
        left
    }
}

impl Bindings {
    /// Whether `connect` has said where the repository's agents go.
    pub fn has_default(&self) -> bool {
        self.default.is_some()
    }

    /// Whether an agent has worked in a linked worktree.
    pub fn has_derived_parts(&self) -> bool {
        self.worktrees.values().any(|it| it.derived.is_some() && !it.is_unused)
    }
}
