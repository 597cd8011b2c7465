//! The hook format that several clients share. They differ only in their [`Vocabulary`].
//!
//! Clients load each other's settings files, so the name in a hook's command does not prove which
//! client runs it. A payload is therefore read with the vocabularies of all of them.

use super::Client;
use super::hook::{Event, HookAnswer, HookInput, StartCause, ToolAction, ToolUse};
use super::settings::Addition;
use serde::Deserialize;
use serde_json::{Value, json};
use std::io::{BufReader, Read};
use std::{path::PathBuf, time::Duration};

/// How long a client lets a hook run. The hook gives up by itself well before that.
pub(super) const TIMEOUT: Duration = Duration::from_secs(10);

/// One client's words in the common format.
#[derive(Debug)]
pub struct Vocabulary {
    pub(super) start: &'static str,
    pub(super) prompt: &'static str,
    pub(super) after_tool: &'static str,
    pub(super) end_of_turn: &'static str,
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
        events.into_iter().map(|event| hook(event, &handler)).collect()
    }
}

/// The setting that runs `handler` at an event.
pub(super) fn hook(event: &'static str, handler: &Value) -> Addition {
    Addition::item(&["hooks", event], json!({ "hooks": [handler] }))
}

fn vocabularies() -> impl Iterator<Item = &'static Vocabulary> {
    Client::ALL.iter().filter_map(|client| client.vocabulary())
}

#[derive(Deserialize)]
struct Payload {
    hook_event_name: String,
    session_id: Option<String>,
    agent_id: Option<String>,
    cwd: Option<PathBuf>,
    transcript_path: Option<PathBuf>,
    source: Option<String>,
    stop_hook_active: Option<bool>,
    tool_name: Option<String>,
    #[serde(default)]
    tool_input: Value,
}

pub(super) fn read(input: &mut dyn Read) -> serde_json::Result<HookInput> {
    let mut json = serde_json::Deserializer::from_reader(BufReader::new(input));
    let payload = Payload::deserialize(&mut json)?;
    Ok(HookInput {
        event: vocabularies().find_map(|words| payload.event(words)).unwrap_or(Event::Other),
        event_name: payload.hook_event_name,
        conversation: payload.session_id,
        sub_agent: payload.agent_id,
        folder: payload.cwd,
        transcript: payload.transcript_path,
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

impl Payload {
    fn event(&self, words: &Vocabulary) -> Option<Event> {
        match &self.hook_event_name {
            name if name == words.start => Some(Event::Start(self.start_cause())),
            name if name == words.prompt => Some(Event::Prompt),
            name if name == words.after_tool => Some(Event::AfterTool(self.tool_use())),
            name if name == words.end_of_turn => {
                Some(Event::EndOfTurn { was_extended: self.stop_hook_active == Some(true) })
            }
            _ => None,
        }
    }

    fn start_cause(&self) -> StartCause {
        match self.source.as_deref() {
            Some("resume") => StartCause::Resumed,
            Some("compact") => StartCause::Compacted,
            _ => StartCause::New,
        }
    }

    fn tool_use(&self) -> ToolUse {
        let edits = |tool| vocabularies().any(|words| words.editing_tools.contains(&tool));
        let action = match self.tool_name.as_deref() {
            Some(tool) if edits(tool) => ToolAction::Edit(self.paths()),
            Some(_) if self.tool_input.get("command").is_none() => ToolAction::Read(self.paths()),
            _ => ToolAction::Command(self.command().into()),
        };
        let folder = vocabularies().find_map(|words| self.argument(words.folder_argument?));
        ToolUse { folder: folder.unwrap_or_default().into(), action }
    }

    /// The paths in the tool's arguments, and in any patch among them.
    fn paths(&self) -> Vec<PathBuf> {
        let mut paths = Vec::new();
        for words in vocabularies() {
            paths.extend(words.path_arguments.iter().filter_map(|name| self.argument(name)));
            for line in self.command().lines() {
                paths.extend(words.patch_headers.iter().find_map(|it| line.strip_prefix(it)));
            }
        }
        // Clients share some argument names.
        paths.dedup();
        paths.into_iter().map(PathBuf::from).collect()
    }

    fn command(&self) -> &str {
        self.argument("command").unwrap_or_default()
    }

    fn argument(&self, name: &str) -> Option<&str> {
        self.tool_input[name].as_str()
    }
}
