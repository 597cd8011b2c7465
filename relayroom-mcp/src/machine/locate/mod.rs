//! Finding the room, the project and the part. For each, the first of these wins: an option, what
//! `connect` bound, the environment, and then what the working directory implies.

mod bindings;
mod client;
mod database;
mod git;

pub use bindings::{Address, Bindings, Destination, Identity};
pub use client::Client;
pub use database::{Database, Opening};
pub use git::Worktree;

use crate::remote::{HubUrl, RemoteAgent};
use relayroom_core::files::Checkout;
use relayroom_core::{Agent, AgentHandle, Code, Error, ProjectHandle, Result, Room};
use std::path::{Path, PathBuf};
use std::{sync::Arc, time::Duration};

const ROOM_FILE: &str = "room.db";

/// How long a server's call waits for a hub that is away. Codex returns to its model after 30 s.
const RESTART_TIME: Duration = Duration::from_secs(20);

/// The options that say where to act, and as whom.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Room")]
pub struct Options {
    /// The room's file, or a postgres:// URL [env: RELAYROOM_DB] [default: the repository's]
    #[arg(long, global = true)]
    pub db: Option<Database>,
    /// A hub's URL, in place of a database; the token comes from RELAYROOM_TOKEN [env: RELAYROOM_URL]
    #[arg(long, global = true, conflicts_with = "db")]
    pub url: Option<String>,
    /// The project's name or id [env: RELAYROOM_PROJECT] [default: the only one]
    #[arg(long, global = true, value_name = "NAME")]
    pub project: Option<String>,
    /// The part to act as [env: RELAYROOM_PART] [default: this worktree's]
    #[arg(long, global = true, value_name = "NAME")]
    pub part: Option<String>,
    /// The client whose part to act as, where `connect` gave a worktree several
    #[arg(long, global = true, ignore_case = true, hide_possible_values = true)]
    pub client: Option<Client>,
}

/// Where a room is.
#[derive(Clone)]
pub enum RoomAccess {
    /// In a database. There may be none there yet.
    Database(Database),
    /// On a hub.
    Hub {
        /// Its address.
        url: HubUrl,
        /// The part's token.
        token: Option<String>,
    },
}

/// Where a process acts, and as whom.
#[derive(Clone)]
pub struct Location {
    /// The room.
    pub access: RoomAccess,
    /// The project that was asked for.
    pub project: Option<String>,
    /// The part that was asked for.
    pub part: Option<String>,
    /// The working directory.
    pub folder: PathBuf,
    /// The git worktree around it.
    pub worktree: Option<Worktree>,
    /// RelayRoom's own folder, which all worktrees share and git does not track.
    pub home: PathBuf,
    /// What opening the room may do to it.
    pub opening: Opening,
}

/// An environment variable, unless it is empty.
pub fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

impl Options {
    /// Whether `--db` or `--url` was given.
    pub fn names_a_room(&self) -> bool {
        self.db.is_some() || self.url.is_some()
    }

    /// Settles the options against this process's environment and working directory.
    pub fn locate(&self) -> Result<Location> {
        let folder = std::env::current_dir().map_err(|error| {
            Error::invalid(format!("the working directory is unusable: {error}"))
        })?;
        self.locate_from(folder)
    }

    /// Settles the options against this process's environment and another folder.
    pub fn locate_from(&self, folder: PathBuf) -> Result<Location> {
        let worktree = Worktree::around(&folder);
        let home = worktree
            .as_ref()
            .map_or_else(|| loose_home(&folder), |it| it.common_dir.join("relayroom"));
        let bindings = Bindings::load(&home)?;
        let name = worktree.as_ref().and_then(Worktree::linked_name);
        // Codex runs every terminal's hooks with the environment of the first.
        let identity = |name| variable(name).filter(|_| self.client != Some(Client::Codex));

        let chosen = Address::of(self.db.as_ref().map(|db| db.within(&folder)), self.url.clone());
        let own = bindings.identity(name.as_deref(), self.client).cloned();
        let mut bound =
            own.unwrap_or(Identity { destination: bindings.default, ..Identity::default() });
        let is_bound = |room| bound.destination.as_ref().is_some_and(|it| it.room.is(room, &home));
        if chosen.as_ref().is_some_and(|room| !is_bound(room)) {
            bound = Identity::default();
        }
        let (room, project) = bound.destination.map(|it| (it.room, it.project)).unzip();
        let room = chosen
            .or(room)
            .or_else(|| Address::inherited(&folder))
            .unwrap_or(Address::Db(ROOM_FILE.into()));
        Ok(Location {
            access: room.access(&home, bound.token.or_else(|| identity("RELAYROOM_TOKEN")))?,
            project: self.project.clone().or(project).or_else(|| variable("RELAYROOM_PROJECT")),
            part: self.part.clone().or(bound.part).or_else(|| identity("RELAYROOM_PART")),
            folder,
            worktree,
            home,
            opening: Opening::Migrating,
        })
    }
}

fn loose_home(folder: &Path) -> PathBuf {
    let home = |folder: &Path| folder.join(".relayroom");
    folder.ancestors().map(home).find(|home| home.is_dir()).unwrap_or_else(|| home(folder))
}

impl Location {
    /// The room's database, for what cannot be done through a hub.
    pub fn db(&self) -> Result<&Database> {
        match &self.access {
            RoomAccess::Database(db) => Ok(db),
            RoomAccess::Hub { url, .. } => Err(Error::new(
                Code::Forbidden,
                format!(
                    "this runs where the room's database is, not through a hub; run it there, or \
                     use the dashboard at {}",
                    url.as_str()
                ),
            )),
        }
    }

    /// Git's name for the worktree, if it is a linked one.
    pub fn worktree_name(&self) -> Option<String> {
        self.worktree.as_ref().and_then(Worktree::linked_name)
    }

    /// The worktree's top folder or, outside git, the one that holds [`home`](Self::home).
    pub fn root(&self) -> &Path {
        self.worktree
            .as_ref()
            .map_or_else(|| self.home.parent().unwrap_or(&self.folder), |it| &it.root)
    }

    /// The files here, unless this is neither a worktree nor a folder with a room of its own.
    pub fn checkout(&self) -> Option<Checkout> {
        (self.worktree.is_some() || self.home.is_dir()).then(|| Checkout::new(self.root()))
    }

    /// The agent, at work in the files here.
    pub fn attach(&self, agent: impl Agent + 'static) -> Arc<dyn Agent> {
        match self.checkout() {
            Some(checkout) => Arc::new(checkout.attach(agent)),
            None => Arc::new(agent),
        }
    }

    /// Opens the room.
    pub fn room(&self) -> Result<Room> {
        self.db()?.open(self.opening)
    }

    /// Opens the project.
    pub fn project(&self) -> Result<ProjectHandle> {
        self.room()?.project(self.project.as_deref()).wait()
    }

    /// The agent, for a command. A part that was asked for by name must already exist.
    pub fn agent(&self) -> Result<Arc<dyn Agent>> {
        Ok(match self.remote()? {
            Some(remote) => self.attach(remote),
            None => self.attach(self.agent_in(&self.project()?)?),
        })
    }

    /// The agent, for a server. A part that was asked for by name is registered if it is new.
    pub fn join(&self) -> Result<Arc<dyn Agent>> {
        match (self.remote()?, &self.part) {
            (Some(remote), _) => Ok(self.attach(remote.in_background(RESTART_TIME))),
            (None, Some(part)) => Ok(self.attach(self.project()?.join(part).wait()?)),
            (None, None) => self.agent(),
        }
    }

    /// The agent on the hub, if the room is on one.
    pub fn remote(&self) -> Result<Option<RemoteAgent>> {
        match &self.access {
            RoomAccess::Database(_) => Ok(None),
            RoomAccess::Hub { url, token: Some(token) } => {
                Ok(Some(url.agent(token).expecting(self.part.clone(), self.project.clone())))
            }
            RoomAccess::Hub { url, token: None } => Err(Error::new(
                Code::Unauthorized,
                format!(
                    "there is no token here for the hub at {}; get one from a member, set \
                     RELAYROOM_TOKEN, and run `relayroom connect CLIENT` to keep it",
                    url.as_str()
                ),
            )),
        }
    }

    /// The agent, in a project that is already open.
    pub fn agent_in(&self, project: &ProjectHandle) -> Result<AgentHandle> {
        match (&self.part, self.worktree_name()) {
            (Some(part), _) => project.agent(part),
            (None, Some(worktree)) => {
                let agent = project.join_worktree(&worktree).wait()?;
                self.remember_derived(&worktree, agent.part());
                Ok(agent)
            }
            (None, None) => project.agent("main"),
        }
    }
}
