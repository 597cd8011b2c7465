//! The hook format that several clients share. They differ only in their [`Vocabulary`].
//!
//! Clients load each other's settings files, so the name in a hook's command does not prove which
//! client runs it. A payload is therefore read with the vocabularies of all of them.

use super::Client;
use super::hook::{Ending, Event, HookAnswer, HookInput, StartCause, ToolAction, ToolUse};
use super::payload::{self, Object};
use super::settings::Addition;
use relayroom_core::wake::NUDGE;
use serde::de::Error;
use serde_json::{Value, json};
use std::{io::Read, path::PathBuf, time::Duration};

/// How long a client lets a hook run. The hook gives up by itself well before that.
pub(super) const TIMEOUT: Duration = Duration::from_secs(10);
/// The exit status of a command that Ctrl+C has ended.
pub(super) const INTERRUPTED: &str = "130";

/// One client's words in the common format.
#[derive(Debug)]
pub struct Vocabulary {
    pub(super) start: &'static str,
    pub(super) prompt: &'static str,
    pub(super) after_tool: &'static str,
    /// The event that comes instead of `after_tool` if the tool fails.
    pub(super) after_failed_tool: Option<&'static str>,
    pub(super) end_of_turn: &'static str,
    /// The event that comes instead of `end_of_turn` if the model's API fails.
    pub(super) failed_turn: Option<&'static str>,
    pub(super) sub_agent_end: Option<&'static str>,
    /// The only sign of compaction, in a client that has no start after it.
    pub(super) before_compaction: Option<&'static str>,
    /// How the turns start that the client itself sends as the user's.
    pub(super) notices: &'static [&'static str],
    /// What opens and closes the text that the client adds to a user's prompt.
    pub(super) insertions: &'static [(&'static str, &'static str)],
    /// How a shell command ended, if the payload says so in this client's way.
    pub(super) ending: fn(&Object<'_>) -> Option<Ending>,
    pub(super) editing_tools: &'static [&'static str],
    /// The arguments of a tool that name a file.
    pub(super) path_arguments: &'static [&'static str],
    /// The argument of a tool that names the folder to run in.
    pub(super) folder_argument: Option<&'static str>,
    /// What comes before a file's name, on a line of a patch in the `command` argument.
    pub(super) patch_headers: &'static [&'static str],
}

impl Vocabulary {
    /// The settings that run `relayroom hook CLIENT` at each event. `timeout` is in the client's
    /// own unit.
    pub(super) fn hooks(&self, client: &str, timeout: u64) -> Vec<Addition> {
        let handler = json!({
            "type": "command",
            "command": format!("relayroom hook {client}"),
            "timeout": timeout,
        });
        let events = [self.start, self.prompt, self.after_tool, self.end_of_turn];
        let optional = [self.after_failed_tool, self.failed_turn, self.sub_agent_end];
        let events = events.into_iter().chain(optional.into_iter().flatten());
        let mut hooks: Vec<_> = events.map(|event| hook(event, &handler)).collect();
        // With the trigger `auto` it comes before every request, whether or not anything is lost.
        let on_request = json!({ "matcher": "manual", "hooks": [handler] });
        hooks.extend(self.before_compaction.map(|it| Addition::item(&["hooks", it], on_request)));
        hooks
    }
}

/// The setting that runs `handler` at an event.
pub(super) fn hook(event: &'static str, handler: &Value) -> Addition {
    Addition::item(&["hooks", event], json!({ "hooks": [handler] }))
}

fn vocabularies() -> impl Iterator<Item = &'static Vocabulary> {
    Client::ALL.iter().filter_map(|client| client.vocabulary())
}

pub(super) fn read(input: &mut dyn Read) -> serde_json::Result<HookInput> {
    payload::read(input, |payload| {
        let name = payload
            .text("hook_event_name")
            .ok_or_else(|| Error::missing_field("hook_event_name"))?;
        let event = vocabularies().find_map(|words| event(&name, payload, words));
        Ok(HookInput {
            event: event.unwrap_or(Event::Other),
            event_name: name,
            conversation: payload.text("session_id"),
            sub_agent: payload.text("agent_id"),
            folder: payload.text("cwd").map(PathBuf::from),
            transcript: payload.text("transcript_path").map(PathBuf::from),
        })
    })
}

pub(super) fn format_answer(input: &HookInput, answer: HookAnswer<'_>) -> Value {
    match answer {
        HookAnswer::Context(text) => json!({
            "hookSpecificOutput": { "hookEventName": input.event_name, "additionalContext": text },
        }),
        HookAnswer::Continue(text) => json!({ "decision": "block", "reason": text }),
    }
}

fn event(name: &str, payload: &Object<'_>, words: &Vocabulary) -> Option<Event> {
    Some(match name {
        _ if name == words.start => Event::Start(start_cause(payload)),
        _ if name == words.prompt => Event::Prompt(payload.text("prompt").and_then(users_words)),
        _ if name == words.after_tool => Event::AfterTool(tool_use(payload, false)),
        _ if Some(name) == words.after_failed_tool => Event::AfterTool(tool_use(payload, true)),
        _ if name == words.end_of_turn => {
            Event::EndOfTurn { was_extended: payload.is_true("stop_hook_active") }
        }
        _ if Some(name) == words.failed_turn => Event::TurnFailed {
            is_rate_limited: payload.text("error").as_deref() == Some("rate_limit"),
        },
        _ if Some(name) == words.sub_agent_end => {
            Event::SubAgentEnd(payload.text("agent_transcript_path")?.into())
        }
        _ if Some(name) == words.before_compaction
            && payload.text("trigger").as_deref() != Some("auto") =>
        {
            Event::Start(StartCause::Compacted)
        }
        _ => return None,
    })
}

fn start_cause(payload: &Object<'_>) -> StartCause {
    match payload.text("source").as_deref() {
        Some("clear") => StartCause::Cleared,
        Some("resume") => StartCause::Resumed,
        Some("fork") => StartCause::Forked,
        Some("compact") => StartCause::Compacted,
        _ => StartCause::New,
    }
}

/// What the user wrote of a turn's text, if anything.
fn users_words(mut turn: String) -> Option<String> {
    for (open, close) in vocabularies().flat_map(|words| words.insertions) {
        while let Some(start) = turn.find(open)
            && let Some(length) = turn[start..].find(close)
        {
            turn.replace_range(start..start + length + close.len(), "");
        }
    }
    let turn = turn.trim();
    let mut notices = vocabularies().flat_map(|words| words.notices);
    let is_automatic = turn.contains(NUDGE) || notices.any(|start| turn.starts_with(start));
    (!is_automatic && !turn.is_empty()).then(|| turn.into())
}

fn tool_use(payload: &Object<'_>, has_failed: bool) -> ToolUse {
    let arguments = payload.object("tool_input").unwrap_or_default();
    let command = arguments.text("command").unwrap_or_default();
    let edits = |tool| vocabularies().any(|words| words.editing_tools.contains(&tool));
    let action = match payload.text("tool_name").as_deref() {
        Some(tool) if edits(tool) && !has_failed => ToolAction::Edit(paths(&arguments, &command)),
        Some(tool) if edits(tool) || !arguments.has("command") => {
            ToolAction::Read(paths(&arguments, &command))
        }
        _ => {
            let ending = vocabularies().find_map(|words| (words.ending)(payload));
            ToolAction::Command(command, ending.unwrap_or(Ending::NotFailed))
        }
    };
    let folder = vocabularies().find_map(|words| arguments.text(words.folder_argument?));
    ToolUse { folder: folder.unwrap_or_default().into(), action }
}

/// Whether the command's status is only that of its last step, as in `make | tail` or `make; ls`.
pub(super) fn hides_status(payload: &Object<'_>) -> bool {
    let command = payload.object("tool_input").and_then(|arguments| arguments.text("command"));
    command.is_some_and(|command| command.contains(['|', ';']))
}

/// The paths in a tool's arguments, and in any patch among them.
fn paths(arguments: &Object<'_>, patch: &str) -> Vec<PathBuf> {
    let mut paths = Vec::new();
    for words in vocabularies() {
        let named = words.path_arguments.iter().filter_map(|name| arguments.text(name));
        paths.extend(named.map(PathBuf::from));
        for line in patch.lines() {
            let patched = words.patch_headers.iter().find_map(|it| line.strip_prefix(it));
            paths.extend(patched.map(PathBuf::from));
        }
    }
    // Clients share some argument names.
    paths.dedup();
    paths
}
