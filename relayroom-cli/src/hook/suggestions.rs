//! What a hook does about a user's prompt or a failed command: it offers the entries that match.

use super::{events::Handler, text};
use relayroom_core::knowledge::SuggestRequest;
use relayroom_core::{Agent, CallOptions, Result};
use relayroom_mcp::machine::clients::hook::{Ending, Event, ToolAction, ToolUse};

/// Entries whose bodies do not fit are still named. This is enough for their titles and cautions.
const NAMING_BYTES: usize = 3_500;

impl Handler<'_> {
    /// The lines about matching entries that the conversation has not been given yet.
    pub(super) fn suggestions(&self) -> Result<Vec<String>> {
        let Some((request, occasion)) = self.request() else { return Ok(Vec::new()) };
        let max_bytes = Some(self.bytes_left().saturating_sub(NAMING_BYTES));
        let options = CallOptions { max_bytes, ..CallOptions::default() };
        Ok(text::suggestions(&self.agent.call(request, options).wait()?.result, occasion))
    }

    /// What to ask, if anything, and what the entries then have to do with the agent's work.
    fn request(&self) -> Option<(SuggestRequest, &'static str)> {
        match &self.input.event {
            Event::Prompt(Some(prompt)) => {
                let request = SuggestRequest::for_prompt(self.conversation(), prompt);
                Some((request, "may bear on this task"))
            }
            Event::AfterTool(ToolUse { action: ToolAction::Command(command, ending), .. }) => {
                let request = match ending {
                    Ending::NotFailed => return None,
                    Ending::Failed(output) => {
                        SuggestRequest::for_failure(self.conversation(), command, output)
                    }
                    Ending::Unknown(output) => {
                        SuggestRequest::for_output(self.conversation(), command, output)?
                    }
                };
                Some((request, "may explain this failure"))
            }
            _ => None,
        }
    }
}
