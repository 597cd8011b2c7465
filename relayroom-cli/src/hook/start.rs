//! What a hook does when a conversation starts, or has lost its context.

use super::events::Handler;
use super::{history, text, usage};
use relayroom_core::briefing::BriefingRequest;
use relayroom_core::{Agent, Result};
use relayroom_mcp::machine::client_state::Mark;
use relayroom_mcp::machine::clients::hook::StartCause;

impl Handler<'_> {
    pub(super) fn start(&mut self, cause: StartCause) -> Result<()> {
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

    pub(super) fn brief(&mut self) -> Result<()> {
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

    /// A client may write a fork's transcript only after its first hooks.
    pub(super) fn inherit_history(&self) {
        if let Some(transcript) = &self.input.transcript
            && transcript.exists()
            && self.state.take(Mark::HistoryUnread)
            && let Err(error) = history::inherit(transcript, self.agent)
        {
            tracing::debug!(%error, "the history will be read by a later hook");
            self.state.set(Mark::HistoryUnread, true);
        }
    }
}
