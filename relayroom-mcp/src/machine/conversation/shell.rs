//! A command's conversation: that of the agent whose shell runs it, if there is one.

use super::register::Register;
use super::{Conversation, Origin, stranger};
use crate::machine::clients::Client;
use crate::machine::locate::{Bindings, Location, Options};
use crate::machine::{process::Process, state_file, variable};
use relayroom_core::Result;
use relayroom_core::agent::Listener;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

/// In the user's home: the state folders of the latest repositories that have had conversations.
/// With it, a command finds its conversation from any folder.
const INDEX_FILE: &str = ".local/state/relayroom/repositories.json";
const MAX_REPOSITORIES: usize = 64;

impl Options {
    /// Where a command acts as an agent. In an agent's shell it is that agent. Anywhere else it
    /// takes nothing that is meant for a live conversation.
    pub fn locate_caller(&self) -> Result<Location> {
        let mut here = self.locate()?;
        if let Some(own) = self.as_enclosing_agent(&here) {
            return Ok(own);
        }
        // Without hooks or a server its conversation is unknown, but its client's binding is not.
        if let Some(client) = bound_client_of_shell(&here).filter(|_| self.client.is_none()) {
            here = Self { client: Some(client), ..self.clone() }.locate()?;
        }
        here.listener = if self.is_typed_without_part() || has_conversation(&here) {
            Listener::Onlooker
        } else {
            Listener::Outsider
        };
        Ok(here)
    }

    /// Whether the command names no part and runs on a terminal that is no agent's shell.
    pub fn is_typed_by_a_person(&self) -> bool {
        self.is_typed_without_part() && !is_in_agents_shell()
    }

    fn is_typed_without_part(&self) -> bool {
        self.part.is_none() && (io::stdin().is_terminal() || io::stdout().is_terminal())
    }

    /// The location of the agent whose shell this is, unless the command asks for another.
    fn as_enclosing_agent(&self, here: &Location) -> Option<Location> {
        if !is_in_agents_shell() {
            return None;
        }
        let mut folders = std::iter::once(here.state_folder.clone()).chain(advertised());
        let (register, conversation, id) = folders.find_map(|folder| {
            let register = Register::load(&folder);
            let (conversation, id) = enclosing(&register)?;
            Some((register, conversation, id))
        })?;
        let is_here = register.state_folder == here.state_folder;
        // Another repository's own room is not the agent's to act in.
        let is_other_room = !is_here && here.may_have_room() && !self.names_a_room();
        let options =
            Self { client: self.client.or(conversation.client), part: None, ..self.clone() };
        let mut own = options.locate_from(conversation.folder.clone()).ok()?;
        if is_other_room && !here.is_in_room_of(&own) {
            return None;
        }
        if conversation.is_stranger {
            own = own.without_bound_part(&options);
        }
        own.part = own.part.or(conversation.origin.part.clone());
        let is_same_agent = Origin::of(&own).is(&conversation.origin)
            && options.client == conversation.client
            && self.part.as_ref().is_none_or(|it| it.eq_ignore_ascii_case(&conversation.part));
        if !is_same_agent {
            return None;
        }
        let mut own = own.speaking_for(&conversation, id.as_deref(), &register);
        if is_here {
            own.entered = own.sibling_around(&here.folder);
        }
        Some(own)
    }
}

/// Whether the environment is that of a command which some client's agent runs.
pub fn is_in_agents_shell() -> bool {
    Client::ALL.iter().any(|client| client.is_in_shell()) || stranger::is_in_strangers_shell()
}

/// The innermost conversation around this process, and the id that its client gave the shell.
fn enclosing(register: &Register) -> Option<(Conversation, Option<String>)> {
    let mut ancestors = None;
    register.open().find_map(|conversation| {
        let id = conversation.client.and_then(|client| client.conversation_in_environment());
        if let Some(id) = id.filter(|id| conversation.has_id(id)) {
            return Some((conversation.clone(), Some(id)));
        }
        // An editor is also the ancestor of a person's terminal, and a daemon's first terminal of
        // every other's commands.
        let is_its_shell = match conversation.client {
            Some(client) => client.is_in_shell() && conversation.host == conversation.process,
            None => conversation.is_stranger && stranger::is_in_strangers_shell(),
        };
        let ancestors: &Vec<_> =
            ancestors.get_or_insert_with(|| Process::ancestors_of_this().collect());
        let is_inside = is_its_shell && ancestors.iter().any(|it| it.id == conversation.process);
        is_inside.then(|| (conversation.clone(), None))
    })
}

fn bound_client_of_shell(here: &Location) -> Option<Client> {
    let mut clients = Client::ALL.iter().copied().filter(|client| client.is_in_shell());
    clients.rfind(|&client| {
        Bindings::load(&here.state_folder)
            .is_ok_and(|bound| bound.get(here.worktree_name().as_deref(), Some(client)).is_some())
    })
}

/// Whether a conversation on this machine has the location's part. The room knows of the rest.
fn has_conversation(location: &Location) -> bool {
    let register = Register::load(&location.state_folder);
    let mut open = register.open().peekable();
    if open.peek().is_none() {
        return false;
    }
    let origin = Origin::of(location);
    open.any(|it| {
        let has_part = match &origin.part {
            Some(part) => it.part == *part && it.origin.shares_project(&origin),
            None => it.number.is_none() && it.origin.is(&origin),
        };
        has_part && register.is_live(it)
    })
}

fn index_file() -> Option<PathBuf> {
    variable("HOME").map(|home| Path::new(&home).join(INDEX_FILE))
}

fn advertised() -> Vec<PathBuf> {
    index_file().and_then(|file| state_file::load(&file).ok()).unwrap_or_default()
}

/// Lets commands in other folders find this repository's conversations.
pub(super) fn advertise(state_folder: &Path) {
    let Some(file) = index_file() else { return };
    if advertised().iter().any(|it| it == state_folder) {
        return;
    }
    let holder = file.ancestors().nth(2).unwrap_or(&file);
    if let Err(error) = relayroom_core::store::ownership::create_folders(holder, 0o700) {
        tracing::debug!(%error, "the user's state folder was not made");
    }
    let recorded = state_file::edit(&file, |folders: &mut Vec<PathBuf>| {
        folders.retain(|it| it != state_folder && it.exists());
        folders.insert(0, state_folder.into());
        folders.truncate(MAX_REPOSITORIES);
    });
    if let Err(error) = recorded {
        tracing::debug!(%error, "commands outside the repository will not find its agents");
    }
}
