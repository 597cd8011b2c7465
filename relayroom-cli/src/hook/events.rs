//! One run of a hook, and what its steps share. It is the same for every client.

use super::{answer, upgrade, usage};
use relayroom_core::{Agent, Result};
use relayroom_mcp::machine::client_state::ClientState;
use relayroom_mcp::machine::clients::Client;
use relayroom_mcp::machine::clients::hook::{Event, HookAnswer, HookInput};
use relayroom_mcp::machine::locate::Location;
use relayroom_mcp::machine::work::WorkReporter;
use std::sync::Arc;

/// Clients cut a hook's words at about this size.
const CONTEXT_BYTES: usize = 9_000;

/// Handles one run of a hook.
pub(super) struct Handler<'a> {
    pub(super) client: Client,
    pub(super) location: &'a Location,
    pub(super) agent: &'a Arc<dyn Agent>,
    pub(super) input: &'a HookInput,
    pub(super) state: ClientState,
    /// The lines for the model so far.
    context: Vec<String>,
}

impl<'a> Handler<'a> {
    pub(super) fn new(
        client: Client,
        location: &'a Location,
        agent: &'a Arc<dyn Agent>,
        input: &'a HookInput,
    ) -> Self {
        let state = ClientState::of(location, client);
        Self { client, location, agent, input, state, context: Vec::new() }
    }

    pub(super) fn handle_event(&mut self) -> Result<()> {
        match &self.input.event {
            Event::Prompt(prompt) => self.prompt(prompt.is_some()),
            Event::SubAgentEnd(transcript) => {
                let parent = self.input.transcript.as_deref();
                usage::record_sub_agent(&self.shared_state(), transcript, parent, self.agent);
                Ok(())
            }
            Event::AfterTool(tool) => self.during_turn(Some(tool)),
            _ if self.is_in_sub_agent() => Ok(()),
            Event::Start(cause) => self.start(*cause),
            Event::EndOfTurn { was_extended } => {
                self.end_of_turn(*was_extended);
                Ok(())
            }
            Event::TurnFailed { is_rate_limited } => self.failed_turn(*is_rate_limited),
            Event::Other => Ok(()),
        }
    }

    pub(super) fn is_news(&self, notice: &str) -> bool {
        upgrade::is_news(notice, &self.shared_state(), self.input)
    }

    /// A guest acts as a part whose mail and wakes are another conversation's.
    pub(super) fn is_guest(&self) -> bool {
        !self.location.listener.holds_part()
    }

    /// A conversation that is off screen shares its state with the one that replaced it.
    pub(super) fn set_busy(&self, busy: bool) {
        if self.is_guest() {
            return;
        }
        self.state.set_busy(busy);
        let reporter = WorkReporter::new(self.location, self.client);
        // The room may have forgotten, so the rarer events ask it.
        let reported = match self.input.event {
            Event::AfterTool(_) => reporter.report_change(self.agent),
            _ => reporter.report(self.agent),
        };
        if let Err(error) = reported {
            tracing::debug!(%error, "the roster was not told of the turn");
        }
    }

    pub(super) fn shared_state(&self) -> ClientState {
        ClientState::shared(self.location, self.client)
    }

    /// A sub-agent must not take news or wakes, which are meant for its parent.
    pub(super) fn is_in_sub_agent(&self) -> bool {
        self.input.sub_agent.is_some()
    }

    /// What tells this conversation from the part's others. Compaction may lose what the agent was
    /// given, so it counts as a new one.
    pub(super) fn conversation(&self) -> String {
        let key = (&self.input.conversation, &self.input.sub_agent, self.state.compacted_at());
        format!("{key:?}")
    }

    /// How much more the hook may say.
    pub(super) fn bytes_left(&self) -> usize {
        CONTEXT_BYTES.saturating_sub(self.context.iter().map(|line| line.len() + 1).sum())
    }

    pub(super) fn add_context(&mut self, lines: impl IntoIterator<Item = String>) {
        self.context.extend(lines);
        if !self.context.is_empty() {
            self.answer(HookAnswer::Context(&self.context.join("\n")));
        }
    }

    pub(super) fn answer(&self, answer: HookAnswer<'_>) {
        answer::set(self.client.format_answer(self.input, answer));
    }
}
