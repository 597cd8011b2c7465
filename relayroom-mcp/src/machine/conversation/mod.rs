//! Who is speaking. Identity belongs to a client's conversation, and the folder only suggests its
//! name.
//!
//! A repository has one register of the conversations in its worktrees. A conversation's hooks
//! ([`Location::for_hook`]), its server and its shell commands
//! ([`Options::locate_caller`](super::locate::Options::locate_caller)) each find their entry there,
//! by the client's id for the conversation or by the client's process. The [`Location`] that they
//! get back acts as that conversation.

mod arrival;
mod hook;
mod host;
mod register;
mod shell;
mod stranger;
mod terminal;

pub(crate) use host::Host;
pub use shell::is_in_agents_shell;
pub use stranger::is_started_by_stranger;

use super::clients::Client;
use super::locate::{Address, Location, RoomAccess, Worktree};
use super::process::ProcessId;
use relayroom_core::ThreadId;
use relayroom_core::agent::{ConversationId, Listener};
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};

/// What a person has open in one client. It outlives `/clear`, which gives it a new id.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Conversation {
    /// Tells it from the others in its register.
    key: u64,
    /// Its client, if that is one that RelayRoom knows.
    client: Option<Client>,
    /// The client's ids for it, the one on screen first.
    ids: Vec<String>,
    /// The process that it ends with.
    process: ProcessId,
    /// The process that starts its hooks and its server: the same, or the client's daemon.
    host: ProcessId,
    origin: Origin,
    /// Where it started.
    folder: PathBuf,
    /// The top of another worktree, while it works there.
    entered: Option<PathBuf>,
    /// The name of its part or, if only a hub knows that, a digest of its token.
    part: String,
    /// The number in its part's name, if another conversation had the folder's name.
    number: Option<u32>,
    /// The folder of its [state](super::client_state), from that which holds the state folder.
    state: PathBuf,
    /// The key of a conversation that started it and has the same part.
    parent: Option<u64>,
    is_headless: bool,
    /// Whether its client has taken up another client's settings.
    is_stranger: bool,
    /// Whether it has had a server of its own, with which it then ends.
    is_served: bool,
    stage: Stage,
    /// The mail that its numbered part had not read when it left, until it is resumed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    unread: Vec<(ThreadId, u32)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Stage {
    Live,
    /// It has ended, and its numbered part has yet to leave the roster.
    Leaving,
    /// It is remembered in case it is resumed.
    Ended,
}

/// What a process's folder, options and bindings say, before any conversation is known.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Origin {
    room: String,
    project: Option<String>,
    worktree: Option<String>,
    /// The part that was asked for.
    part: Option<String>,
}

impl Origin {
    fn of(location: &Location) -> Self {
        Self {
            room: match location.address() {
                Address::Db(db) => db.to_string(),
                Address::Url(url) => url,
            },
            project: location.project.clone(),
            worktree: location.worktree_name(),
            part: location.part.as_ref().map(|part| part.trim().to_lowercase()),
        }
    }

    /// No project means the room's only one.
    fn shares_project(&self, other: &Self) -> bool {
        let projects = self.project.as_ref().zip(other.project.as_ref());
        self.room == other.room && projects.is_none_or(|(one, other)| one == other)
    }

    fn is(&self, other: &Self) -> bool {
        self.shares_project(other) && self.worktree == other.worktree && self.part == other.part
    }
}

impl Conversation {
    /// What tells it from the repository's other conversations, for [`Location::in_conversation`].
    pub fn key(&self) -> u64 {
        self.key
    }

    /// Its client, if that is one that RelayRoom knows.
    pub fn client(&self) -> Option<Client> {
        self.client
    }

    /// Its part, if that is a numbered one because another conversation had the folder's name.
    pub fn numbered_part(&self) -> Option<&str> {
        self.number.map(|_| self.part.as_str())
    }

    /// The folder of the files that its hooks and its server share.
    pub(super) fn state_folder(&self, repository_state: &Path) -> PathBuf {
        repository_state.parent().unwrap_or(repository_state).join(&self.state)
    }

    fn has_id(&self, id: &str) -> bool {
        self.ids.iter().any(|it| it == id)
    }

    fn is_on_screen(&self, id: &str) -> bool {
        self.stage == Stage::Live && self.ids.first().is_some_and(|it| it == id)
    }

    fn shares_part(&self, other: &Self) -> bool {
        self.part == other.part && self.origin.shares_project(&other.origin)
    }
}

impl Location {
    /// This location as a conversation's, for a process that the conversation's hook has started.
    pub fn in_conversation(self, key: u64) -> Self {
        let register = register::Register::load(&self.state_folder);
        match register.get(key) {
            Some(conversation) => self.speaking_for(conversation, None, &register),
            None => self,
        }
    }

    /// This location as the conversation's. `id` is the one that the client gave this process.
    fn speaking_for(
        mut self,
        conversation: &Conversation,
        id: Option<&str>,
        register: &register::Register,
    ) -> Self {
        let name = id.or(conversation.ids.first().map(String::as_str));
        let listener_id = ConversationId::new(name.unwrap_or(&conversation.key.to_string()));
        let is_off_screen = id.is_some_and(|id| !conversation.is_on_screen(id));
        self.listener = if is_off_screen || register.is_guest(conversation) {
            Listener::Guest(listener_id)
        } else {
            Listener::Conversation(listener_id)
        };
        if let Some(part) = conversation.numbered_part() {
            self.part = Some(part.into());
        }
        self.entered = conversation.entered.as_deref().and_then(|it| self.sibling_around(it));
        self.conversation = Some(conversation.clone());
        self
    }

    /// The worktree that holds `folder`, if that is another worktree of this repository.
    fn sibling_around(&self, folder: &Path) -> Option<Worktree> {
        let own = self.worktree.as_ref()?;
        let other = Worktree::around(folder)?;
        let is_sibling = !is_same_folder(&other.git_dir, &own.git_dir)
            && is_same_folder(&other.common_dir, &own.common_dir);
        is_sibling.then_some(other)
    }

    /// Whether there may be a room here. Nothing is written where there is none.
    fn may_have_room(&self) -> bool {
        match &self.access {
            RoomAccess::Database(super::locate::Database::File(file)) => file.exists(),
            RoomAccess::Database(_) | RoomAccess::Hub { .. } => true,
        }
    }
}

fn is_same_folder(one: &Path, other: &Path) -> bool {
    one == other
        || one.canonicalize().is_ok_and(|one| other.canonicalize().is_ok_and(|it| it == one))
}
