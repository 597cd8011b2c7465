//! Finding the room, the project and the part. For each, the first of these wins: an option, the
//! environment, and then what the working directory implies.

mod git;

pub use git::Worktree;

use crate::remote::{HubUrl, RemoteAgent};
use relayroom_core::{Agent, AgentHandle, Code, Error, ProjectHandle, Result, Room};
use std::path::{Path, PathBuf};
use std::{sync::Arc, time::Duration};

/// How long a server's call waits for a hub that is away. Codex returns to its model after 30 s.
const RESTART_TIME: Duration = Duration::from_secs(20);

/// The options that say where to act, and as whom.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Room")]
pub struct Options {
    /// The room's database [env: RELAYROOM_DB] [default: the repository's]
    #[arg(long, global = true, value_name = "PATH")]
    pub db: Option<PathBuf>,
    /// A hub's URL, in place of a database; the token comes from RELAYROOM_TOKEN [env: RELAYROOM_URL]
    #[arg(long, global = true, conflicts_with = "db")]
    pub url: Option<String>,
    /// The project's name or id [env: RELAYROOM_PROJECT] [default: the only one]
    #[arg(long, global = true, value_name = "NAME")]
    pub project: Option<String>,
    /// The part to act as [env: RELAYROOM_PART] [default: this worktree's]
    #[arg(long, global = true, value_name = "NAME")]
    pub part: Option<String>,
}

/// Where a room is.
#[derive(Clone)]
pub enum Place {
    /// In a file. There may be none there yet.
    File(PathBuf),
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
    pub place: Place,
    /// The project that was asked for.
    pub project: Option<String>,
    /// The part that was asked for.
    pub part: Option<String>,
    /// The working directory.
    pub folder: PathBuf,
    /// The git worktree around it.
    pub worktree: Option<Worktree>,
}

/// An environment variable, unless it is empty.
pub fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

impl Options {
    /// Settles the options against this process's environment and working directory.
    pub fn locate(&self) -> Result<Location> {
        let folder = std::env::current_dir().map_err(|error| {
            Error::invalid(format!("the working directory is unusable: {error}"))
        })?;
        let worktree = Worktree::around(&folder);
        let (db, url) = match (&self.db, &self.url) {
            (None, None) => {
                (variable("RELAYROOM_DB").map(PathBuf::from), variable("RELAYROOM_URL"))
            }
            (db, url) => (db.clone(), url.clone()),
        };
        Ok(Location {
            place: match (db, url) {
                (Some(db), _) => Place::File(folder.join(db)),
                (None, Some(url)) => {
                    Place::Hub { url: HubUrl::parse(&url)?, token: variable("RELAYROOM_TOKEN") }
                }
                (None, None) => Place::File(implied_db(&folder, worktree.as_ref())),
            },
            project: self.project.clone().or_else(|| variable("RELAYROOM_PROJECT")),
            part: self.part.clone().or_else(|| variable("RELAYROOM_PART")),
            folder,
            worktree,
        })
    }
}

fn implied_db(folder: &Path, worktree: Option<&Worktree>) -> PathBuf {
    let loose = |folder: &Path| folder.join(".relayroom/room.db");
    match worktree {
        Some(worktree) => worktree.common_dir.join("relayroom/room.db"),
        None => {
            folder.ancestors().map(loose).find(|db| db.exists()).unwrap_or_else(|| loose(folder))
        }
    }
}

impl Location {
    /// The room's database, for what cannot be done through a hub.
    pub fn db(&self) -> Result<&Path> {
        match &self.place {
            Place::File(db) => Ok(db),
            Place::Hub { url, .. } => Err(Error::new(
                Code::Forbidden,
                format!(
                    "this runs where the room's database is, not through a hub; run it there, or use the dashboard at {}",
                    url.as_str()
                ),
            )),
        }
    }

    /// Opens the room. It never creates one.
    pub fn room(&self) -> Result<Room> {
        let db = self.db()?;
        Room::open(db).map_err(|error| match error.code {
            Code::NoRoom if !db.exists() => Error::new(
                Code::NoRoom,
                format!("{error}; a person makes one with `relayroom init`"),
            ),
            _ => error,
        })
    }

    /// Opens the project.
    pub fn project(&self) -> Result<ProjectHandle> {
        self.room()?.project(self.project.as_deref()).wait()
    }

    /// The agent, for a command. A part that was asked for by name must already exist.
    pub fn agent(&self) -> Result<Arc<dyn Agent>> {
        Ok(match self.remote()? {
            Some(remote) => Arc::new(remote),
            None => Arc::new(self.agent_in(&self.project()?)?),
        })
    }

    /// The agent, for a server. A part that was asked for by name is registered if it is new.
    pub fn join(&self) -> Result<Arc<dyn Agent>> {
        match (self.remote()?, &self.part) {
            (Some(remote), _) => Ok(Arc::new(remote.in_background(RESTART_TIME))),
            (None, Some(part)) => Ok(Arc::new(self.project()?.join(part).wait()?)),
            (None, None) => self.agent(),
        }
    }

    /// The agent on the hub, if the room is on one.
    pub fn remote(&self) -> Result<Option<RemoteAgent>> {
        match &self.place {
            Place::File(_) => Ok(None),
            Place::Hub { url, token: Some(token) } => {
                Ok(Some(url.agent(token).expecting(self.part.clone(), self.project.clone())))
            }
            Place::Hub { url, token: None } => Err(Error::new(
                Code::Unauthorized,
                format!(
                    "there is no token here for the hub at {}; get one from a member, and set RELAYROOM_TOKEN",
                    url.as_str()
                ),
            )),
        }
    }

    /// The agent, in a project that is already open.
    pub fn agent_in(&self, project: &ProjectHandle) -> Result<AgentHandle> {
        match (&self.part, self.worktree.as_ref().and_then(Worktree::linked_name)) {
            (Some(part), _) => project.agent(part),
            (None, Some(worktree)) => project.join_worktree(&worktree).wait(),
            (None, None) => project.agent("main"),
        }
    }
}
