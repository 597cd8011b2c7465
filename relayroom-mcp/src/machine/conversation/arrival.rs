//! Entering the register: which conversation a process belongs to, and what a new one is called.

use super::register::{Register, SERVER_LOCK};
use super::{Conversation, Origin, Stage, shell, terminal};
use crate::machine::client_state;
use crate::machine::clients::Client;
use crate::machine::locate::Token;
use crate::machine::locate::{Location, RoomAccess};
use crate::machine::process::Process;
use relayroom_core::{RealWorld, Result, World};
use std::path::PathBuf;

/// A conversation answers to this many of its latest ids.
const MAX_IDS: usize = 8;
/// What stands for a client's name where the client is unknown.
const UNKNOWN_CLIENT: &str = "other";

/// What a hook or a server knows of its conversation.
#[derive(Clone)]
pub(super) struct Arrival<'a> {
    pub(super) location: &'a Location,
    pub(super) client: Option<Client>,
    pub(super) id: Option<&'a str>,
    /// The process that started the hook or the server.
    pub(super) host: &'a Process,
    pub(super) is_headless: bool,
    pub(super) is_stranger: bool,
    /// Whether this is a server that is starting.
    pub(super) is_server: bool,
}

impl Arrival<'_> {
    /// Whether its host serves several terminals.
    pub(super) fn is_through_daemon(&self) -> bool {
        self.client.is_some_and(|client| client.is_daemon(&self.host.words))
    }

    /// Enters the register, unless that cannot be written. The folder then decides alone.
    pub(super) fn try_to_enter(&self) -> Result<Option<(u64, Register)>> {
        match Register::edit(&self.location.state_folder, |register| self.enter(register)) {
            Ok((key, register)) => Ok(Some((key?, register))),
            Err(error) => {
                tracing::debug!(%error, "the conversation was not registered");
                Ok(None)
            }
        }
    }

    /// Finds its conversation, or begins one, and gives its key.
    fn enter(&self, register: &mut Register) -> Result<u64> {
        // A killed conversation's name must not pass on with its mail still under it.
        if let Err(error) = self.location.release_names(register) {
            tracing::debug!(%error, "ended conversations were not swept");
        }
        let origin = Origin::of(self.location);
        let process = self.process(register);
        let mut own = self.find(register, &origin, &process).cloned();
        let resumed = self.id.and_then(|id| {
            let mut earlier = register.conversations.iter().rev();
            earlier.find(|it| it.stage != Stage::Live && it.has_id(id) && it.origin.is(&origin))
        });
        let former_number = resumed.map(|it| it.number);

        // A server may have entered before anything said which conversation was being resumed.
        if let Some(unnamed) = own.take_if(|it| {
            it.ids.is_empty() && it.number.is_none() && former_number.flatten().is_some()
        }) {
            register.end(unnamed.key);
        }
        let key = match own {
            Some(own) => own.key,
            None => self.begin(register, origin, &process, former_number.flatten())?,
        };
        if let Err(error) = self.return_mail(register, key) {
            tracing::debug!(%error, "its mail will be returned when it is next resumed");
        }
        if self.is_through_daemon() {
            self.leave_others(register, key, &process);
        }
        if let Some(conversation) = register.get_mut(key) {
            conversation.client = conversation.client.or(self.client);
            conversation.is_headless |= self.is_headless;
            // A server that restarts may have been given the id from before a `/clear`.
            if let Some(id) = self.id.filter(|_| !self.is_server || conversation.ids.is_empty()) {
                conversation.ids.retain(|it| it != id);
                conversation.ids.insert(0, id.into());
                conversation.ids.truncate(MAX_IDS);
            }
        }
        Ok(key)
    }

    /// Gives a resumed conversation what it left unread, whoever has had its name since.
    fn return_mail(&self, register: &mut Register, key: u64) -> Result<()> {
        let (Some(id), Some(own)) = (self.id, register.get(key).cloned()) else { return Ok(()) };
        for earlier in &mut register.conversations {
            if !earlier.unread.is_empty() && earlier.has_id(id) && earlier.origin.is(&own.origin) {
                let project = self.location.project()?;
                let part = project.agent(&own.part)?.part();
                project.return_mail(part, earlier.unread.clone()).wait()?;
                earlier.unread.clear();
            }
        }
        Ok(())
    }

    /// The process that the conversation ends with.
    fn process(&self, register: &Register) -> Process {
        let terminal = self.client.filter(|_| self.is_through_daemon());
        let terminal = terminal.and_then(|it| terminal::find(it, self.id, self.location, register));
        terminal.unwrap_or_else(|| self.host.clone())
    }

    fn find<'r>(
        &self,
        register: &'r Register,
        origin: &Origin,
        process: &Process,
    ) -> Option<&'r Conversation> {
        let is_known = |it: &Conversation| self.id.is_some_and(|id| it.has_id(id));
        let own = register.open().filter(|it| {
            let clients = it.client.zip(self.client);
            // A second server that cannot name its conversation is taken for that of another.
            let is_taken = self.is_server
                && !self.is_through_daemon()
                && !is_known(it)
                && register.is_locked(it, SERVER_LOCK);
            it.process == process.id
                && it.origin.is(origin)
                && it.is_stranger == self.is_stranger
                && clients.is_none_or(|(one, other)| one == other)
                && !is_taken
        });
        own.max_by_key(|it| (is_known(it), it.ids.is_empty()))
    }

    /// A terminal shows one conversation, and a conversation is in one terminal.
    fn leave_others(&self, register: &mut Register, key: u64, process: &Process) {
        let is_terminal = process.id != self.host.id;
        let replaced = register.open().filter(|it| is_terminal && it.process == process.id);
        for other in replaced.map(|it| it.key).filter(|&it| it != key).collect::<Vec<_>>() {
            register.end(other);
        }
        for other in register.conversations.iter_mut().filter(|it| it.key != key) {
            other.ids.retain(|id| Some(id.as_str()) != self.id);
        }
    }

    fn begin(
        &self,
        register: &mut Register,
        origin: Origin,
        process: &Process,
        former_number: Option<u32>,
    ) -> Result<u64> {
        let (part, number) = self.name(register, &origin, former_number)?;
        let mut conversation = Conversation {
            key: RealWorld.random(),
            client: self.client,
            ids: Vec::new(),
            process: process.id.clone(),
            host: self.host.id.clone(),
            origin,
            folder: self.location.folder.clone(),
            entered: None,
            part,
            number,
            state: self.free_state_folder(register),
            parent: None,
            is_headless: self.is_headless,
            is_stranger: self.is_stranger,
            is_served: false,
            stage: Stage::Live,
            unread: Vec::new(),
        };
        // An editor has no hooks, and is no parent to a client that a person starts in it.
        let with_hooks = register.open().filter(|it| !it.ids.is_empty());
        let namesakes: Vec<_> = with_hooks.filter(|it| it.shares_part(&conversation)).collect();
        if !namesakes.is_empty() {
            conversation.parent = process.ancestors().find_map(|ancestor| {
                namesakes.iter().find(|it| it.process == ancestor.id).map(|it| it.key)
            });
        }
        let key = conversation.key;
        register.conversations.push(conversation);
        shell::advertise(&register.state_folder);
        Ok(key)
    }

    /// A new conversation's part, and the number in it. A name that was given is never split.
    fn name(
        &self,
        register: &Register,
        origin: &Origin,
        former_number: Option<u32>,
    ) -> Result<(String, Option<u32>)> {
        if let Some(part) = &origin.part {
            return Ok((part.clone(), None));
        }
        if let RoomAccess::Hub { token, .. } = &self.location.access {
            return Ok((token.as_ref().map(Token::digest).unwrap_or_default(), None));
        }
        let project = self.location.project()?;
        let first = self.location.agent_in(&project)?.part();
        let neighbours = || register.open().filter(|it| it.origin.shares_project(origin));
        let is_held = |part: &str| neighbours().any(|it| it.part == part);
        // The folder's name is kept for the client that was connected here.
        if former_number.is_none() && !self.is_stranger && !is_held(first.as_str()) {
            return Ok((first.to_string(), None));
        }
        let clone = self.location.clone_mark()?;
        let mut numbers = former_number.into_iter().chain(2..);
        loop {
            let number = numbers.next().unwrap_or(u32::MAX);

            let is_used = neighbours()
                .any(|it| it.number == Some(number) && it.origin.worktree == origin.worktree);
            if !is_used
                && let Some(agent) = project.join_beside(first.clone(), number, clone).wait()?
            {
                return Ok((agent.part().to_string(), Some(number)));
            }
        }
    }

    /// The client's own folder or, while other conversations have that, one with a number.
    fn free_state_folder(&self, register: &Register) -> PathBuf {
        let name = self.client.map_or(UNKNOWN_CLIENT, |client| client.name());
        let all = client_state::folder_of_all(self.location);
        let base = register.state_folder.parent().unwrap_or(&register.state_folder);
        let all = all.strip_prefix(base).unwrap_or(&all);
        let mut folder = all.join(name);
        for number in 2.. {
            if register.open().all(|it| it.state != folder) {
                break;
            }
            folder = all.join(format!("{name}-{number}"));
        }
        folder
    }
}

impl Location {
    /// Whether conversations here can be kept in a register.
    pub(super) fn has_register(&self) -> bool {
        (self.worktree.is_some() || self.state_folder.is_dir()) && self.may_have_room()
    }
}
