//! What a hook does during a turn: after a prompt, and after each tool.

use super::events::Handler;
use super::{answer, text, upgrade};
use relayroom_core::wake::CheckIn;
use relayroom_core::{Agent, CallOptions, Result};
use relayroom_mcp::machine::client_state::Mark;
use relayroom_mcp::machine::clients::hook::ToolUse;
use relayroom_mcp::machine::{notify, waker::Waker};

/// Enough for the longest retraction. More wait for the next hook.
const NEWS_BYTES: usize = 1_500;

impl Handler<'_> {
    pub(super) fn prompt(&mut self, is_from_person: bool) -> Result<()> {
        if !self.is_in_sub_agent() {
            if self.state.has(Mark::OwesBriefing) {
                self.brief()?;
                self.state.set(Mark::Rebriefed, true);
            }
            // Whatever was woken is on screen, since a person is typing to it.
            if is_from_person {
                self.state.set(Mark::Woken, false);
                self.tell_person();
            }
        }
        self.during_turn(None)
    }

    pub(super) fn during_turn(&mut self, tool: Option<&ToolUse>) -> Result<()> {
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
}
