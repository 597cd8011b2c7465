//! What `connect` has bound. It is kept in git's own folder, so no tracked file holds an identity
//! or a secret. It outlives a worktree, so that the worktree's parts can be taken off the roster.

use super::{Database, RoomAccess};
use crate::machine::{clients::Client, state_file, variable};
use crate::remote::HubUrl;
use relayroom_core::{Name, ProjectId, Result};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use std::{collections::BTreeMap, fmt, ops::Not, path::Path};

pub(super) const FILE: &str = "bindings.json";

/// A repository's bindings.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Bindings {
    /// Where a worktree with no binding of its own goes.
    pub(super) default: Option<Destination>,
    /// By git's name for the worktree, which for the main one is empty.
    pub(super) worktrees: BTreeMap<String, WorktreeBindings>,
}

/// A project of a room.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Destination {
    /// The room.
    pub room: Address,
    /// The project's name.
    pub project: String,
    /// The project's id, which decides. The first release kept only the name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub id: Option<ProjectId>,
}

/// A room's address.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Address {
    /// A database. A relative path is within the state folder, so the repository can be moved.
    Db(Database),
    /// A hub.
    Url(String),
}

/// Where one client of one worktree acts, and as whom.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Binding {
    /// Where it acts.
    pub destination: Option<Destination>,
    /// Its part, unless that is the worktree's own.
    pub part: Option<String>,
    /// Its token, on a hub.
    pub token: Option<Token>,
}

/// A part's token for a hub. `Debug` does not show it.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Token(pub(super) String);

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct WorktreeBindings {
    /// The part that was named after the worktree.
    pub(super) derived: Option<Name>,
    /// Whether that part has only been put on the roster, and nothing has acted as it yet.
    #[serde(skip_serializing_if = "Not::not")]
    pub(super) is_unused: bool,
    /// Whether git's record of the worktree has been given a stamp, which goes when git removes it.
    #[serde(skip_serializing_if = "Not::not")]
    pub(super) is_stamped: bool,
    clients: BTreeMap<Client, Binding>,
    /// Where disconnected clients were, and will be again. Or disconnecting would be a way to move.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    former: BTreeMap<Client, Destination>,
}

impl Destination {
    /// Whether both are the same project of the same room.
    pub fn is(&self, other: &Self, state_folder: &Path) -> bool {
        let is_same_project = match (self.id, other.id) {
            (Some(one), Some(other)) => one == other,
            _ => self.project == other.project,
        };
        is_same_project && self.room.is(&other.room, state_folder)
    }

    /// What to ask its room for.
    pub fn name_or_id(&self) -> String {
        self.id.map_or_else(|| self.project.clone(), |id| id.to_string())
    }
}

impl fmt::Display for Destination {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.project)?;
        if let Some(id) = self.id {
            write!(f, " ({id})")?;
        }
        match &self.room {
            Address::Db(db) => write!(f, " in {db}"),
            Address::Url(url) => write!(f, " on the hub at {url}"),
        }
    }
}

impl Token {
    /// The token in `RELAYROOM_TOKEN`.
    pub fn inherited() -> Option<Self> {
        variable("RELAYROOM_TOKEN").map(Self)
    }

    /// What tells it from other tokens, and is no secret.
    pub(crate) fn digest(&self) -> String {
        hex::encode(&Sha256::digest(self.0.trim())[..8])
    }
}

impl fmt::Debug for Token {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Token").finish_non_exhaustive()
    }
}

impl WorktreeBindings {
    /// Whether it has clients, and each was given a part by name.
    pub(super) fn is_named(&self) -> bool {
        !self.clients.is_empty() && self.clients.values().all(|it| it.part.is_some())
    }

    /// A binding for each part that acts in the worktree.
    pub(super) fn parts(&self) -> Vec<Binding> {
        let mut parts = Vec::new();
        if let Some(part) = &self.derived {
            parts.push(Binding { part: Some(part.to_string()), ..Binding::default() });
        }
        parts.extend(self.clients.values().filter(|it| it.part.is_some()).cloned());
        parts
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

    /// Whether both are the same room, for the repository that has this state folder.
    pub fn is(&self, other: &Self, state_folder: &Path) -> bool {
        match (self, other) {
            (Self::Db(one), Self::Db(other)) => {
                one.within(state_folder).is(&other.within(state_folder))
            }
            (Self::Url(one), Self::Url(other)) => {
                one.trim_end_matches('/') == other.trim_end_matches('/')
            }
            _ => false,
        }
    }

    pub(super) fn access(&self, state_folder: &Path, token: Option<Token>) -> Result<RoomAccess> {
        Ok(match self {
            Self::Db(db) => RoomAccess::Database(db.within(state_folder)),
            Self::Url(url) => RoomAccess::Hub { url: HubUrl::parse(url)?, token },
        })
    }
}

impl Bindings {
    /// Reads them from a repository's state folder.
    pub fn load(state_folder: &Path) -> Result<Self> {
        state_file::load(&state_folder.join(FILE))
    }

    /// Changes them.
    pub fn edit(state_folder: &Path, change: impl FnOnce(&mut Self)) -> Result<()> {
        state_file::edit(&state_folder.join(FILE), change)
    }

    /// A client's binding in a worktree. With no client, it is the one that they all share, if any.
    pub fn get(&self, worktree: Option<&str>, client: Option<Client>) -> Option<&Binding> {
        let clients = &self.worktrees.get(worktree.unwrap_or_default())?.clients;
        if let Some(client) = client {
            return clients.get(&client);
        }
        let first = clients.values().next()?;
        clients.values().all(|other| other == first).then_some(first)
    }

    /// What a client of a worktree acts by, whether or not it has a binding of its own.
    pub fn resolve(&self, worktree: Option<&str>, client: Option<Client>) -> Binding {
        let former = self.worktrees.get(worktree.unwrap_or_default()).map(|it| &it.former);
        let is_shared = |binding: &Binding| {
            let mut others = former.into_iter().flat_map(BTreeMap::values);
            others.all(|other| binding.destination.as_ref() == Some(other))
        };
        match self.get(worktree, client) {
            Some(own) if client.is_some() || is_shared(own) => own.clone(),
            _ => {
                let former = client.and_then(|client| former?.get(&client));
                let destination = former.or(self.default.as_ref()).cloned();
                Binding { destination, ..Binding::default() }
            }
        }
    }

    /// Binds a client in a worktree. The repository's default follows it if it was there, unless
    /// another client is bound to the present default and expects new worktrees to go there.
    pub fn bind(&mut self, worktree: Option<String>, client: Client, binding: Binding) {
        let was_at_default =
            self.resolve(worktree.as_deref(), Some(client)).destination == self.default;
        let worktree = worktree.unwrap_or_default();
        let own = self.worktrees.entry(worktree.clone()).or_default();
        own.clients.remove(&client);
        own.former.remove(&client);
        if was_at_default && !self.all().any(|other| other.destination == self.default) {
            self.default.clone_from(&binding.destination);
        }
        self.worktrees.entry(worktree).or_default().clients.insert(client, binding);
    }

    /// Whether any client, in any worktree, is bound to the room.
    pub fn uses(&self, room: &Address, state_folder: &Path) -> bool {
        self.all().flat_map(|it| &it.destination).any(|it| it.room.is(room, state_folder))
    }

    /// Points all that goes to a destination for which `leaves` holds at another.
    pub fn redirect(&mut self, leaves: impl Fn(&Destination) -> bool, to: &Destination) {
        let bound = self.worktrees.values_mut().flat_map(|worktree| {
            let clients = worktree.clients.values_mut().flat_map(|it| &mut it.destination);
            clients.chain(worktree.former.values_mut())
        });
        for destination in bound.chain(&mut self.default) {
            if leaves(destination) {
                destination.clone_from(to);
            }
        }
    }

    /// Drops a client's part and token. Where it goes stays as it is.
    pub fn unbind(&mut self, worktree: Option<String>, client: Client) {
        let own = self.worktrees.entry(worktree.unwrap_or_default()).or_default();
        if let Some(destination) = own.clients.remove(&client).and_then(|it| it.destination) {
            own.former.insert(client, destination);
        }
    }

    /// Forgets where disconnected clients were, and the default too if no client is left.
    pub fn forget(&mut self) {
        self.worktrees.values_mut().for_each(|worktree| worktree.former.clear());
        if self.all().next().is_none() {
            self.default = None;
        }
    }

    /// Whether the client is or was connected in any worktree.
    pub(super) fn knows(&self, client: Client) -> bool {
        let mut worktrees = self.worktrees.values();
        worktrees.any(|it| it.clients.contains_key(&client) || it.former.contains_key(&client))
    }

    fn all(&self) -> impl Iterator<Item = &Binding> {
        self.worktrees.values().flat_map(|worktree| worktree.clients.values())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::{Value, json};

    /// In the form that the first release wrote.
    fn stored() -> Value {
        let binding = |room: Value, token: Option<&str>| {
            let destination = json!({ "room": room, "project": "shop" });
            json!({ "destination": destination, "part": "web", "token": token })
        };
        let rooms = [
            binding(json!({ "db": "room.db" }), None),
            binding(json!({ "db": "postgres://u:hunter2@h/d" }), None),
            binding(json!({ "url": "https://hub.example.com" }), Some("rrt_hunter2")),
        ];
        let names = Client::ALL.iter().map(|client| client.name());
        let clients: Value = names.zip(rooms.into_iter().cycle()).collect();
        json!({
            "default": { "room": { "db": "room.db" }, "project": "shop" },
            "worktrees": {
                "": { "derived": null, "clients": clients },
                "api": { "derived": "api", "clients": {} },
            },
        })
    }

    #[test]
    fn bindings_keep_the_stored_form_of_the_first_release() {
        let bindings = Bindings::deserialize(stored()).unwrap();
        assert_eq!(serde_json::to_string(&bindings).unwrap(), stored().to_string());
    }

    #[test]
    fn debug_output_holds_no_token_or_password() {
        let shown = format!("{:?}", Bindings::deserialize(stored()).unwrap());
        assert!(!shown.contains("hunter2"), "{shown}");
    }
}
