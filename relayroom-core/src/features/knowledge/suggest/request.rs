use super::{output, symptom};
use crate::base::mask::mask;
use crate::base::text::ends;
use crate::clip;
use serde::{Deserialize, Serialize};

/// Of a longer prompt, only the start and the end count.
const MAX_PROMPT_BYTES: usize = 4_000;
/// More than that is masked, so that the cut parts no secret from its name.
const MAX_MASKED_BYTES: usize = 64 * 1024;
const MAX_COMMAND_CHARS: usize = 200;

/// Asks for the trusted entries that bear on what has just happened, and that the conversation has
/// not been given.
///
/// It holds only the telling part of a prompt or an output, with secrets masked, and no room stores
/// that.
///
/// ```
/// use relayroom_core::{Agent, Room, knowledge::*};
/// # let room = Room::in_memory();
/// # let owner = room.sign_in(&room.init("shop").wait()?.owner_key).wait()?;
/// # let agent = owner.project().join("api").wait()?;
/// let body = "\"ECONNREFUSED 127.0.0.1:6379\" means that Redis is down. Run make up.";
/// let pitfall = agent.learn(LearnRequest::new(Kind::Pitfall, "Start Redis", body)).wait()?;
/// owner.confirm(vec![pitfall.id]).wait()?;
///
/// let output = "Error: connect ECONNREFUSED 127.0.0.1:6379";
/// let request = SuggestRequest::for_failure("chat-1", "npm test", output);
/// assert_eq!(agent.suggest(request.clone()).wait()?.entries[0].entry.id, pitfall.id);
/// assert!(agent.suggest(request).wait()?.entries.is_empty());
/// # Ok::<(), relayroom_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SuggestRequest {
    pub(super) conversation: String,
    pub(super) occasion: Occasion,
    pub(super) text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Occasion {
    Prompt,
    Failure,
}

impl SuggestRequest {
    /// A person has given the agent a task. `conversation` is any text that tells this conversation
    /// from the part's others.
    pub fn for_prompt(conversation: impl Into<String>, prompt: &str) -> Self {
        let prompt = ends(prompt, MAX_MASKED_BYTES).join("\n");
        let text = ends(&mask(&prompt), MAX_PROMPT_BYTES).join("\n").trim().to_owned();
        Self { conversation: conversation.into(), occasion: Occasion::Prompt, text }
    }

    /// A command has failed.
    pub fn for_failure(conversation: impl Into<String>, command: &str, output: &str) -> Self {
        let log = log_of(command, output);
        Self::of_lines(conversation.into(), &output::telling_lines(&log))
    }

    /// A command has ended, and its status is not known. This is `None` unless it looks failed.
    pub fn for_output(
        conversation: impl Into<String>,
        command: &str,
        output: &str,
    ) -> Option<Self> {
        let log = log_of(command, output);
        let lines = output::telling_lines(&log);
        let complaints = lines.iter().filter(|(_, weight)| *weight == output::COMPLAINT);
        symptom::looks_failed(command, complaints.map(|(line, _)| *line))
            .then(|| Self::of_lines(conversation.into(), &lines))
    }

    fn of_lines(conversation: String, lines: &[(&str, f32)]) -> Self {
        let lines: Vec<_> = lines.iter().map(|(line, _)| *line).collect();
        let text = mask(&lines.join("\n")).into_owned();
        Self { conversation, occasion: Occasion::Failure, text }
    }

    /// The text, if its meaning matters. For an error, words do better.
    pub(crate) fn prompt(&self) -> Option<&str> {
        Some(self.text()).filter(|text| self.occasion == Occasion::Prompt && !text.is_empty())
    }

    /// A request that came over the network may be longer than any that is made here.
    pub(super) fn text(&self) -> &str {
        &self.text[..self.text.floor_char_boundary(2 * output::MAX_BYTES)]
    }
}

fn log_of(command: &str, output: &str) -> String {
    let command = mask(command.lines().next().unwrap_or_default());
    let mut log = format!("$ {}", clip(&command, MAX_COMMAND_CHARS));
    log.reserve(output.len().min(output::MAX_READ_BYTES) + 2);
    for part in ends(output, output::MAX_READ_BYTES) {
        log.push('\n');
        output::push_without_colours(&mut log, part);
    }
    log
}
