//! Finding the room, the project and the part. For each, the first of these wins: an option, what
//! `connect` bound, the environment, and then what the working directory implies.

mod bindings;
mod database;
mod git;
mod jj;
mod link;
mod moving;
mod postgres;
mod reftable;
mod repository;
mod sparse;
mod state_folder;
mod sweep;
mod tenancy;

pub use bindings::{Address, Binding, Bindings, Destination, Token};
pub use database::{Database, OpenMode};
pub use git::{Worktree, keep_out_of_git};
pub(crate) use link::Link;
pub use moving::Presence;
pub use postgres::ServerUrl;
pub(crate) use repository::Lineage;
pub(crate) use tenancy::Tenancy;

use super::{clients::Client, conversation::Conversation, variable};

use crate::remote::{HubUrl, RemoteAgent};
use relayroom_core::agent::Listener;
use relayroom_core::files::Checkout;
use relayroom_core::{
    Agent, AgentHandle, Code, Error, Name, ProjectHandle, ProjectId, Result, Room,
};
use std::path::{Path, PathBuf};
use std::sync::Arc;

const ROOM_FILE: &str = "room.db";

/// The options that say where to act, and as whom.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Room")]
pub struct Options {
    /// The room's file, or a postgres:// URL [env: RELAYROOM_DB] [default: the repository's]
    #[arg(long, global = true)]
    pub db: Option<Database>,
    /// A hub's URL, in place of a database; the token comes from RELAYROOM_TOKEN
    /// [env: RELAYROOM_URL]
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
    /// Find the room and the part from this folder [default: the working directory]
    #[arg(long, global = true, value_name = "PATH")]
    pub folder: Option<PathBuf>,
}

/// How a room is reached.
#[derive(Clone, Debug)]
pub enum RoomAccess {
    /// In a database. There may be none there yet.
    Database(Database),
    /// On a hub.
    Hub {
        /// Its address.
        url: HubUrl,
        /// The part's token.
        token: Option<Token>,
    },
}

/// Where a process acts, and as whom.
#[derive(Clone, Debug)]
pub struct Location {
    /// The room.
    pub access: RoomAccess,
    /// The project that was asked for.
    pub project: Option<String>,
    /// Its id, if it comes from a binding. Another project of the same name will then not do.
    pub project_id: Option<ProjectId>,
    /// The part that was asked for.
    pub part: Option<String>,
    /// The name that this repository's parts and paths carry, unless it is the project's first.
    pub repository: Option<Name>,
    /// The working directory.
    pub folder: PathBuf,
    /// The git worktree around it.
    pub worktree: Option<Worktree>,
    /// RelayRoom's own folder, which all worktrees share and git does not track.
    pub state_folder: PathBuf,
    /// What opening the room may do to it.
    pub open_mode: OpenMode,
    /// The conversation that the process speaks for.
    pub conversation: Option<Conversation>,
    /// Who reads the agent's answers.
    pub listener: Listener,
    /// Another worktree that the conversation works in. Its files follow, and its name does not.
    pub entered: Option<Worktree>,
}

impl Options {
    /// Whether `--db` or `--url` was given.
    pub fn names_a_room(&self) -> bool {
        self.db.is_some() || self.url.is_some()
    }

    /// What `--folder` says, unless it is a variable that an editor has left unexpanded.
    pub fn chosen_folder(&self) -> Option<&Path> {
        self.folder.as_deref().filter(|it| !it.to_string_lossy().starts_with("${"))
    }

    /// Finds the location from the options, the environment and the working directory.
    pub fn locate(&self) -> Result<Location> {
        let folder = match self.chosen_folder() {
            Some(folder) => folder.canonicalize().map_err(|error| {
                Error::new(Code::NoRoom, format!("cannot use {}: {error}", folder.display()))
            })?,
            None => std::env::current_dir().map_err(|error| {
                Error::invalid(format!("the working directory is unusable: {error}"))
            })?,
        };
        self.locate_from(folder)
    }

    /// Finds the location as if `folder` were the working directory.
    pub fn locate_from(&self, folder: PathBuf) -> Result<Location> {
        let (location, bindings) = self.read_location(folder)?;
        if !location.has_predecessor(&bindings) {
            return Ok(location);
        }
        // A removed worktree had this one's name, and its part must leave before this one acts.
        if let Err(error) =
            (Location { open_mode: OpenMode::Unchanged, ..location.clone() }).sweep()
        {
            tracing::debug!(%error, "the former worktree was not swept");
        }
        Ok(self.read_location(location.folder)?.0)
    }

    fn read_location(&self, folder: PathBuf) -> Result<(Location, Bindings)> {
        let worktree = Worktree::around(&folder);
        let state_folder = state_folder::find(&folder, worktree.as_ref());
        let bindings = Bindings::load(&state_folder)?;
        let chosen_db = self.db.as_ref().map(|db| db.within(&folder));
        let chosen_room = Address::of(chosen_db, self.url.clone());
        let bound = self.binding(&bindings, &state_folder, worktree.as_ref(), chosen_room.as_ref());
        let bound_id = bound.destination.as_ref().and_then(|it| it.id);
        let project_id = bound_id.filter(|_| self.project.is_none());
        let (bound_room, bound_project) = bound.destination.map(|it| (it.room, it.project)).unzip();

        let room = chosen_room
            .or(bound_room)
            .or_else(|| Address::inherited(&folder))
            .unwrap_or(Address::Db(ROOM_FILE.into()));
        let project =
            self.project.clone().or(bound_project).or_else(|| variable("RELAYROOM_PROJECT"));
        let mut part = self.part.clone().or(bound.part);
        let mut token = bound.token;
        if self.client.is_none_or(|client| client.has_own_environment()) {
            part = part.or_else(|| variable("RELAYROOM_PART"));
            token = token.or_else(Token::inherited);
        }
        let location = Location {
            access: room.access(&state_folder, token)?,
            project,
            project_id,
            part,
            repository: None,
            folder,
            worktree,
            state_folder,
            open_mode: OpenMode::Migrate,
            conversation: None,
            listener: Listener::Part,
            entered: None,
        };
        Ok((location.with_known_repository()?, bindings))
    }

    /// What `connect` bound here. None of it applies if the options choose another room.
    fn binding(
        &self,
        bindings: &Bindings,
        state_folder: &Path,
        worktree: Option<&Worktree>,
        chosen_room: Option<&Address>,
    ) -> Binding {
        let worktree = worktree.and_then(Worktree::linked_name);
        let binding = bindings.resolve(worktree.as_deref(), self.client);
        let applies = match (chosen_room, &binding.destination) {
            (None, _) => true,
            (Some(chosen), Some(bound)) => bound.room.is(chosen, state_folder),
            (Some(_), None) => false,
        };
        if applies { binding } else { Binding::default() }
    }
}

impl Location {
    /// The room's address, as a binding keeps it.
    pub fn address(&self) -> Address {
        match &self.access {
            RoomAccess::Database(db) => {
                Address::Db(db.relative_to(&self.state_folder).with_password())
            }
            RoomAccess::Hub { url, .. } => Address::Url(url.as_str().into()),
        }
    }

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

    /// The worktree whose files the agent works on.
    pub fn working_tree(&self) -> Option<&Worktree> {
        self.entered.as_ref().or(self.worktree.as_ref())
    }

    /// Whether both are in the same room.
    pub(super) fn is_in_room_of(&self, other: &Self) -> bool {
        match (&self.access, &other.access) {
            (RoomAccess::Database(one), RoomAccess::Database(other)) => one.is(other),
            _ => self.address() == other.address(),
        }
    }

    /// The same room, without the part and the token that `connect` gave to a client.
    pub(super) fn without_bound_part(mut self, options: &Options) -> Self {
        self.part = options.part.clone().or_else(|| variable("RELAYROOM_PART"));
        if let RoomAccess::Hub { token, .. } = &mut self.access {
            *token = Token::inherited();
        }
        self
    }

    /// The working tree's top folder or, outside git, the one that holds the state folder.
    pub fn root(&self) -> &Path {
        match self.working_tree() {
            Some(worktree) => &worktree.root,
            None => self.state_folder.parent().unwrap_or(&self.folder),
        }
    }

    /// The files here, unless this is neither a worktree nor a folder with a room of its own.
    pub fn checkout(&self) -> Option<Checkout> {
        let checkout = Checkout::new(self.root()).in_repository(self.repository.clone());
        match self.working_tree() {
            Some(bare) if bare.root == bare.git_dir => None,
            Some(worktree) if worktree.is_sparse() => Some(checkout.sparse(sparse::is_left_out)),
            Some(_) => Some(checkout),
            None => self.state_folder.is_dir().then_some(checkout),
        }
    }

    /// Gives an agent the files here, so that it can hash and compare them.
    pub fn attach(&self, agent: impl Agent + 'static) -> Arc<dyn Agent> {
        match self.checkout() {
            Some(checkout) => Arc::new(checkout.attach(agent)),
            None => Arc::new(agent),
        }
    }

    /// Opens the room, with the user's sentence model.
    pub fn room(&self) -> Result<Room> {
        let room = self.db()?.open(self.open_mode)?;
        #[cfg(feature = "model")]
        if let Some(model) = crate::model::SentenceModel::of_user() {
            room.set_embedder(model);
        }
        Ok(room)
    }

    /// Opens the project.
    pub fn project(&self) -> Result<ProjectHandle> {
        let room = self.room()?;
        let found = room.project(self.name_or_id().as_deref()).wait();
        let Some(id) = self.project_id else { return found };
        match found {
            Ok(project) if project.id() == id => Ok(project),
            Err(error) if error.code != Code::NotFound => Err(error),
            _ => Err(Error::new(
                Code::NotFound,
                format!(
                    "{} does not hold the project that was connected here, {id}, so it has been \
                     replaced; if that was meant, run `relayroom connect CLIENT` again",
                    self.db()?
                ),
            )),
        }
    }

    fn name_or_id(&self) -> Option<String> {
        self.project_id.map(|id| id.to_string()).or_else(|| self.project.clone())
    }

    /// The agent, for a command. A part that was asked for by name must already exist.
    pub fn agent(&self) -> Result<Arc<dyn Agent>> {
        Ok(match self.remote()? {
            Some(remote) => self.attach(remote),
            None => self.attach(self.agent_in(&self.project()?)?.heard_by(self.listener)),
        })
    }

    /// The agent, for a server. A part that was asked for by name is registered if it is new.
    pub fn join(&self) -> Result<Arc<dyn Agent>> {
        self.link()?.agent_at(self)
    }

    /// The agent on the hub, if the room is on one.
    pub fn remote(&self) -> Result<Option<RemoteAgent>> {
        match &self.access {
            RoomAccess::Database(_) => Ok(None),
            RoomAccess::Hub { url, token: Some(Token(token)) } => {
                let agent = url.agent(token).expecting(self.part.clone(), self.name_or_id());
                Ok(Some(agent.heard_by(self.listener)))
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
        match &self.part {
            Some(part) => project.agent(part),
            None => self.derived_agent(project),
        }
    }
}
