//! Finding the room, the project and the part. For each, the first of these wins: an option, the
//! environment, and then what the working directory implies.

mod git;

pub use git::Worktree;

use relayroom_core::{Agent, AgentHandle, Code, Error, ProjectHandle, Result, Room};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// The options that say where to act, and as whom.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Room")]
pub struct Options {
    /// The room's database [env: RELAYROOM_DB] [default: the repository's]
    #[arg(long, global = true, value_name = "PATH")]
    pub db: Option<PathBuf>,
    /// The project's name or id [env: RELAYROOM_PROJECT] [default: the only one]
    #[arg(long, global = true, value_name = "NAME")]
    pub project: Option<String>,
    /// The part to act as [env: RELAYROOM_PART] [default: this worktree's]
    #[arg(long, global = true, value_name = "NAME")]
    pub part: Option<String>,
}

/// Where a process acts, and as whom.
#[derive(Clone, Debug)]
pub struct Location {
    /// The room's database. There may be none there yet.
    pub db: PathBuf,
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
        let db = self.db.clone().or_else(|| variable("RELAYROOM_DB").map(PathBuf::from));
        Ok(Location {
            db: db.map_or_else(|| implied_db(&folder, worktree.as_ref()), |db| folder.join(db)),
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
    /// Opens the room. It never creates one.
    pub fn room(&self) -> Result<Room> {
        Room::open(&self.db).map_err(|error| match error.code {
            Code::NoRoom if !self.db.exists() => Error::new(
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
        Ok(Arc::new(self.agent_in(&self.project()?)?))
    }

    /// The agent, for a server. A part that was asked for by name is registered if it is new.
    pub fn join(&self) -> Result<Arc<dyn Agent>> {
        match &self.part {
            Some(part) => Ok(Arc::new(self.project()?.join(part).wait()?)),
            None => self.agent(),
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
