//! What `connect` has bound. It is kept in git's own folder, so no tracked file holds an identity or
//! a secret, and it outlives a worktree, so that the worktree's parts can be told to leave.

use super::{Client, Database, Location, RoomAccess, variable};
use crate::{machine::state_file, remote::HubUrl};
use relayroom_core::{Code, Name, Result, roster::Departure};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::Path;

const FILE: &str = "bindings.json";

/// A repository's bindings.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Bindings {
    /// Where a worktree with no binding of its own goes.
    pub(super) default: Option<Destination>,
    /// By git's name for the worktree, which for the main one is empty.
    worktrees: BTreeMap<String, Seats>,
}

/// A project of a room.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Destination {
    /// The room.
    pub room: Address,
    /// The project's name.
    pub project: String,
}

/// A room's address.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Address {
    /// A database. A relative path is within RelayRoom's folder, so the repository can be moved.
    Db(Database),
    /// A hub.
    Url(String),
}

/// Who a client is.
#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Identity {
    /// Where it acts.
    pub destination: Option<Destination>,
    /// Its part, unless that is the worktree's own.
    pub part: Option<String>,
    /// Its token, on a hub.
    pub token: Option<String>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
struct Seats {
    derived: Option<Name>,
    clients: BTreeMap<Client, Identity>,
}

impl Seats {
    fn identities(&self) -> impl Iterator<Item = Identity> {
        let derived = self
            .derived
            .iter()
            .map(|part| Identity { part: Some(part.to_string()), ..Identity::default() });
        derived.chain(self.clients.values().filter(|it| it.part.is_some()).cloned())
    }
}

impl Address {
    pub(super) fn of(db: Option<Database>, url: Option<String>) -> Option<Self> {
        db.map(Self::Db).or(url.map(Self::Url))
    }

    /// The room that the environment names.
    pub fn inherited(folder: &Path) -> Option<Self> {
        let db = variable("RELAYROOM_DB").map(|db| Database::from(db).within(folder));
        Self::of(db, variable("RELAYROOM_URL"))
    }

    /// Whether both are the same room, for the repository whose folder is `home`.
    pub fn is(&self, other: &Self, home: &Path) -> bool {
        match (self, other) {
            (Self::Db(one), Self::Db(other)) => one.within(home).is(&other.within(home)),
            (Self::Url(one), Self::Url(other)) => {
                one.trim_end_matches('/') == other.trim_end_matches('/')
            }
            _ => false,
        }
    }

    pub(super) fn access(&self, home: &Path, token: Option<String>) -> Result<RoomAccess> {
        Ok(match self {
            Self::Db(db) => RoomAccess::Database(db.within(home)),
            Self::Url(url) => RoomAccess::Hub { url: HubUrl::parse(url)?, token },
        })
    }
}

impl Bindings {
    /// Those in RelayRoom's folder of a repository.
    pub fn load(home: &Path) -> Result<Self> {
        state_file::load(&home.join(FILE))
    }

    /// Changes them.
    pub fn edit(home: &Path, change: impl FnOnce(&mut Self)) -> Result<()> {
        state_file::edit(&home.join(FILE), change)
    }

    /// Who a client is in a worktree or, given no client, who all of its clients are.
    pub fn identity(&self, worktree: Option<&str>, client: Option<Client>) -> Option<&Identity> {
        let clients = &self.worktrees.get(worktree.unwrap_or_default())?.clients;
        match client {
            Some(client) => clients.get(&client),
            None => clients
                .values()
                .next()
                .filter(|first| clients.values().all(|other| other == *first)),
        }
    }

    /// Binds a client in a worktree. It also sets the repository's default, unless another client
    /// is bound there, whose new worktrees must not be moved.
    pub fn bind(&mut self, worktree: Option<String>, client: Client, identity: Identity) {
        let worktree = worktree.unwrap_or_default();
        self.worktrees.entry(worktree.clone()).or_default().clients.remove(&client);
        if !self.identities().any(|other| other.destination == self.default) {
            self.default.clone_from(&identity.destination);
        }
        self.worktrees.entry(worktree).or_default().clients.insert(client, identity);
    }

    /// Whether any client, in any worktree, is bound to the room.
    pub fn uses(&self, room: &Address, home: &Path) -> bool {
        self.identities().flat_map(|it| &it.destination).any(|it| it.room.is(room, home))
    }

    /// Points all that is bound to the project in the room `from` at the same project in another.
    pub fn redirect(&mut self, from: &Address, to: &Destination, home: &Path) {
        let identities = self.worktrees.values_mut().flat_map(|seats| seats.clients.values_mut());
        for bound in identities.flat_map(|it| &mut it.destination).chain(&mut self.default) {
            if bound.project == to.project && bound.room.is(from, home) {
                bound.clone_from(to);
            }
        }
    }

    /// Unbinds a client. The default goes too, once no worktree relies on it.
    pub fn unbind(&mut self, worktree: Option<String>, client: Client) {
        self.worktrees.entry(worktree.unwrap_or_default()).or_default().clients.remove(&client);
        if self.identities().next().is_none()
            && self.worktrees.values().all(|it| it.derived.is_none())
        {
            self.default = None;
        }
    }

    fn identities(&self) -> impl Iterator<Item = &Identity> {
        self.worktrees.values().flat_map(|seats| seats.clients.values())
    }
}

impl Location {
    /// The room's address, as a binding keeps it.
    pub fn address(&self) -> Address {
        match &self.access {
            RoomAccess::Database(db) => Address::Db(db.relative_to(&self.home).with_password()),
            RoomAccess::Hub { url, .. } => Address::Url(url.as_str().into()),
        }
    }

    /// It only serves [`sweep`](Self::sweep), so failing to write it stops nothing.
    pub(super) fn remember_derived(&self, worktree: &str, part: Name) {
        let known = Bindings::load(&self.home).is_ok_and(|it| {
            it.worktrees.get(worktree).is_some_and(|it| it.derived.as_ref() == Some(&part))
        });
        if !known {
            let _ = Bindings::edit(&self.home, |it| {
                it.worktrees.entry(worktree.into()).or_default().derived = Some(part)
            });
        }
    }

    /// Takes the parts of the repository's deleted worktrees off the roster.
    pub fn sweep(&self) -> Result<()> {
        let Some(here) = &self.worktree else { return Ok(()) };
        let worktrees = Bindings::load(&self.home)?.worktrees;
        let (live, deleted): (Vec<_>, Vec<_>) =
            worktrees.iter().partition(|(name, _)| name.is_empty() || here.has_sibling(name));
        for (name, seats) in deleted {
            let in_use = |part: &Identity| {
                live.iter().flat_map(|(_, seats)| seats.identities()).any(|it| it.part == part.part)
            };
            for Identity { destination, part, token } in seats.identities().filter(|it| !in_use(it))
            {
                let (access, project) = match destination {
                    Some(Destination { room, project }) => {
                        (room.access(&self.home, token)?, Some(project))
                    }
                    None => (self.access.clone(), self.project.clone()),
                };
                match (Self { access, project, part, ..self.clone() })
                    .agent()
                    .and_then(|agent| agent.depart(Departure {}).wait())
                {
                    Err(error) if matches!(error.code, Code::Unavailable | Code::Storage) => {
                        return Err(error);
                    }
                    // Any other refusal means that it is not on this roster anyway.
                    _ => {}
                }
            }
            Bindings::edit(&self.home, |it| drop(it.worktrees.remove(name)))?;
        }
        Ok(())
    }
}
