//! What a hook does at each event. It is the same for every client.

use super::{answer, history, print_to_stderr, text, upgrade, usage};
use relayroom_core::briefing::BriefingRequest;
use relayroom_core::event::EventRequest;
use relayroom_core::wake::{CheckIn, NUDGE};
use relayroom_core::{Agent, CallOptions, RealWorld, Result, World};
use relayroom_mcp::machine::client_state::{ClientState, Mark};
use relayroom_mcp::machine::clients::Client;
use relayroom_mcp::machine::clients::hook::{Event, HookAnswer, HookInput, StartCause, ToolUse};
use relayroom_mcp::machine::locate::Location;
use relayroom_mcp::machine::notify;
use relayroom_mcp::machine::waker::{WakeReason, Waker};
use relayroom_mcp::machine::work::WorkReporter;
use std::{process, sync::Arc, time::Duration};

/// Clients cut a hook's words at about this size.
const CONTEXT_BYTES: usize = 9_000;
/// Enough for the longest retraction. More wait for the next hook.
const NEWS_BYTES: usize = 1_500;
/// How long a rate limit holds wakes. A client does not say when its limit ends.
const PARKING: Duration = Duration::from_mins(10);
/// The status with which a waiting hook tells its client to give its stderr to the model.
const WAKE_STATUS: i32 = 2;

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
            Event::Prompt(prompt) => {
                if !self.is_in_sub_agent() {
                    if self.state.has(Mark::OwesBriefing) {
                        self.brief()?;
                        self.state.set(Mark::Rebriefed, true);
                    }
                    // Whatever was woken is on screen, since a person is typing to it.
                    if prompt.is_some() {
                        self.state.set(Mark::Woken, false);
                        self.tell_person();
                    }
                }
                self.during_turn(None)
            }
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

    /// Waits until a wake is due, and ends the process so as to deliver it. It returns at once if
    /// this hook is not the one to wake the client.
    pub(super) fn wait_for_mail(&self) {
        if self.is_in_sub_agent() || self.is_guest() || self.client.is_headless(self.input) {
            return;
        }
        let waker = Waker::new(self.state.clone());
        let Some(_lock) = waker.lock() else { return };
        let Some(((), reason)) = waker.next_wake(self.agent, || Some(())) else { return };
        let message = match reason {
            WakeReason::Mail => NUDGE,
            WakeReason::Upgrade if self.is_news(upgrade::OVERTAKEN) => upgrade::OVERTAKEN,
            WakeReason::Upgrade => return,
        };
        self.set_busy(true);
        print_to_stderr(message);
        process::exit(WAKE_STATUS)
    }

    fn start(&mut self, cause: StartCause) -> Result<()> {
        match cause {
            // Compaction can come in the middle of a turn, so the client may still be busy.
            StartCause::Compacted => self.state.set_compacted(),
            _ => self.set_busy(false),
        }
        self.register_wake_target();
        if let Err(error) = self.location.sweep() {
            tracing::debug!(%error, "deleted worktrees were not swept");
        }
        if let Err(error) = self.report_edits(None, &[]) {
            tracing::debug!(%error, "edits were not reported");
        }
        if matches!(cause, StartCause::Resumed | StartCause::Forked) {
            self.state.set(Mark::HistoryUnread, true);
            if let Some(transcript) = &self.input.transcript {
                usage::skip_history(&self.shared_state(), transcript);
            }
        }
        if !self.client.hears_start(cause) {
            self.state.set(Mark::OwesBriefing, true);
            return Ok(());
        }
        self.brief()?;
        if !self.is_guest() && cause != StartCause::Compacted && self.state.take(Mark::Woken) {
            self.add_context([text::WOKEN_OFF_SCREEN.into()]);
        }
        self.inherit_history();
        Ok(())
    }

    fn brief(&mut self) -> Result<()> {
        let request =
            BriefingRequest { paths: self.branch_files(), conversation: Some(self.conversation()) };
        let mut briefing = self.agent.briefing(request).wait()?;
        self.state.set(Mark::OwesBriefing, false);
        if self.is_guest() {
            briefing.unread = 0;
        }
        self.add_context([text::briefing(&briefing)]);
        let conversation = self.location.conversation.as_ref();
        self.add_context(conversation.and_then(|it| it.numbered_part()).map(text::numbered));
        if self.is_guest() {
            self.add_context([text::GUEST.into()]);
        } else {
            self.add_context(text::work(&briefing.you));
        }
        Ok(())
    }

    fn during_turn(&mut self, tool: Option<&ToolUse>) -> Result<()> {
        let files = tool.map(|tool| self.files_used_by(tool)).unwrap_or_default();
        if let Err(error) = self.report_edits(tool, &files) {
            tracing::debug!(%error, "edits were not reported");
        }
        let has_outdated_waker = Waker::new(self.state.clone()).is_outdated();
        if has_outdated_waker && self.is_news(upgrade::UPGRADED) {
            self.add_context([upgrade::UPGRADED.into()]);
        }
        if !self.is_in_sub_agent() {
            self.inherit_history();
            self.tell_news()?;
        }
        // The rest is still worth saying if this fails, as it does on an older hub.
        match self.suggestions() {
            Ok(lines) => self.add_context(lines),
            Err(error) => tracing::debug!(%error, "nothing was suggested"),
        }
        let knowledge = self.knowledge_of(files)?;
        self.add_context(text::knowledge(&knowledge));
        Ok(())
    }

    fn tell_news(&mut self) -> Result<()> {
        self.set_busy(true);
        let options = CallOptions { max_bytes: Some(NEWS_BYTES), ..CallOptions::default() };
        let answer = self.agent.call(CheckIn {}, options).wait()?;
        self.add_context(text::news(&answer));
        if answer.overlaps {
            match self.overlaps() {
                Ok(Some(news)) => {
                    self.add_context(text::overlaps(&news.overlaps));
                    self.add_context(text::collisions(&news.collisions));
                }
                Ok(None) => {}
                Err(error) => tracing::debug!(%error, "overlaps were not checked"),
            }
        }
        Ok(())
    }

    /// Shows whoever is typing what has begun to wait for a person. The model is not told.
    fn tell_person(&self) {
        let Some(field) = self.client.field_for_person() else { return };
        if self.client.is_headless(self.input) {
            return;
        }
        match notify::unheard(&**self.agent) {
            Ok(Some(digest)) => {
                let line = format!("{}\nRun `relayroom review` in a terminal.", digest.to_text());
                answer::set(serde_json::json!({ field: line }));
            }
            Ok(None) => {}
            Err(error) => tracing::debug!(%error, "the person was not told what waits"),
        }
    }

    fn end_of_turn(&self, was_extended: bool) {
        self.register_wake_target();
        // The turn went through, so the limit has passed.
        if self.state.has(Mark::Parked) {
            match self.park(Duration::ZERO) {
                Ok(()) => self.state.set(Mark::Parked, false),
                Err(error) => tracing::debug!(%error, "the part stays parked"),
            }
        }
        let goes_on = !was_extended && !self.is_guest() && self.claim_wake();
        self.set_busy(goes_on);
        if goes_on {
            self.answer(HookAnswer::Continue(NUDGE));
        }
        // Last, since a long transcript can take all the time that is left.
        let has_shrunk =
            usage::record(&self.shared_state(), self.input.transcript.as_deref(), self.agent);
        // A client that has no start after compaction may also compact without a word.
        if !self.client.hears_start(StartCause::Compacted)
            && !self.state.take(Mark::Rebriefed)
            && has_shrunk
        {
            self.state.set_compacted();
            self.state.set(Mark::OwesBriefing, true);
        }
    }

    /// Its tokens are counted with the next turn's.
    fn failed_turn(&self, is_rate_limited: bool) -> Result<()> {
        if is_rate_limited {
            self.state.set(Mark::Parked, true);
            self.park(PARKING)?;
        }
        self.set_busy(false);
        Ok(())
    }

    fn park(&self, time: Duration) -> Result<()> {
        let detail = serde_json::json!({ "resetAt": RealWorld.now() + time });
        // Peeking leaves any retraction for the model to hear.
        self.agent.call(EventRequest::new("limited", detail), CallOptions::PEEK).wait().map(drop)
    }

    /// A client may write a fork's transcript only after its first hooks.
    fn inherit_history(&self) {
        if let Some(transcript) = &self.input.transcript
            && transcript.exists()
            && self.state.take(Mark::HistoryUnread)
            && let Err(error) = history::inherit(transcript, self.agent)
        {
            tracing::debug!(%error, "the history will be read by a later hook");
            self.state.set(Mark::HistoryUnread, true);
        }
    }

    fn claim_wake(&self) -> bool {
        Waker::new(self.state.clone()).claim(self.agent).unwrap_or_else(|error| {
            tracing::debug!(%error, "no wake was claimed");
            false
        })
    }

    fn register_wake_target(&self) {
        // A headless run ends by itself, and must not take the place of an interactive one.
        if self.is_guest() || self.client.is_headless(self.input) {
            return;
        }
        if let Err(error) = self.state.set_wake_target(self.client.wake_target(self.input)) {
            tracing::debug!(%error, "the wake target was not recorded");
        }
    }

    fn is_news(&self, notice: &str) -> bool {
        upgrade::is_news(notice, &self.shared_state(), self.input)
    }

    /// A guest acts as a part whose mail and wakes are another conversation's.
    fn is_guest(&self) -> bool {
        !self.location.listener.holds_part()
    }

    /// A conversation that is off screen shares its state with the one that replaced it.
    fn set_busy(&self, busy: bool) {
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

    fn shared_state(&self) -> ClientState {
        ClientState::shared(self.location, self.client)
    }

    /// A sub-agent must not take news or wakes, which are meant for its parent.
    fn is_in_sub_agent(&self) -> bool {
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

    fn add_context(&mut self, lines: impl IntoIterator<Item = String>) {
        self.context.extend(lines);
        if !self.context.is_empty() {
            self.answer(HookAnswer::Context(&self.context.join("\n")));
        }
    }

    fn answer(&self, answer: HookAnswer<'_>) {
        answer::set(self.client.format_answer(self.input, answer));
    }
}
