//! A hook's conversation. Nearly every hook finds it by its id, with one read of one small file.

use super::arrival::Arrival;
use super::register::Register;
use super::{Conversation, Origin, Stage};
use crate::machine::clients::Client;
use crate::machine::clients::hook::{Event, HookInput, StartCause};
use crate::machine::locate::Location;
use crate::machine::process::Process;
use relayroom_core::Result;

impl Location {
    /// This location as that of the conversation which runs a hook. A hook that names no
    /// conversation acts as the folder's part.
    pub fn for_hook(self, client: Client, input: &HookInput) -> Result<Self> {
        let Some(id) = input.conversation.as_deref().filter(|_| self.has_register()) else {
            return Ok(self);
        };
        let mut register = Register::load(&self.state_folder);
        let known = register.with_id(id, &Origin::of(&self));
        let key = match known.filter(|it| is_as_it_was(it, id, &input.event)) {
            Some(conversation) => conversation.key,
            None => {
                let Some(host) = Process::starter() else { return Ok(self) };
                let arrival = Arrival {
                    location: &self,
                    client: Some(client),
                    id: Some(id),
                    host: &host,
                    is_headless: client.is_headless(input),
                    is_stranger: false,
                    is_server: false,
                };
                let Some((key, entered)) = arrival.try_to_enter()? else { return Ok(self) };
                register = entered;
                key
            }
        };

        let entered = input.folder.as_deref().and_then(|folder| self.sibling_around(folder));
        // A sub-agent may have a worktree of its own, which its parent has not entered.
        if input.sub_agent.is_none() {
            register.follow(key, entered.as_ref().map(|it| &*it.root));
        }
        Ok(match register.get(key) {
            Some(conversation) => {
                Self { entered, ..self.speaking_for(conversation, Some(id), &register) }
            }
            None => self,
        })
    }
}

/// Whether the event leaves the register right. Only a person brings a conversation on screen.
fn is_as_it_was(conversation: &Conversation, id: &str, event: &Event) -> bool {
    match event {
        Event::Start(cause) => *cause == StartCause::Compacted,
        Event::Prompt(Some(_)) => conversation.is_on_screen(id),
        // A daemon goes on with a turn after its terminal has closed.
        _ => conversation.stage == Stage::Live || conversation.host != conversation.process,
    }
}
