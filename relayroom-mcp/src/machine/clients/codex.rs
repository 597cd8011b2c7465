//! Codex. It is woken by `codex queue`.

use super::Adapter;
use super::common_hooks::{TIMEOUT, Vocabulary};
use super::hook::{Ending, HookInput};
use super::payload::Object;
use super::settings::{Addition, SERVER_NAME, SettingsFile, Switch, in_home, server_arguments};
use super::transcript::{Response, TranscriptLine, count};
use crate::machine::{variable, waker::WakeTarget};
use relayroom_core::oversight::TokenUse;
use rmcp::model::JsonObject;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::io::{BufRead, BufReader};
use std::{
    fs::File,
    path::{Path, PathBuf},
    process::Command,
};

const VOCABULARY: Vocabulary = Vocabulary {
    start: "SessionStart",
    prompt: "UserPromptSubmit",
    after_tool: "PostToolUse",
    after_failed_tool: None,
    end_of_turn: "Stop",
    failed_turn: None,
    sub_agent_end: Some("SubagentStop"),
    before_compaction: None,
    notices: &["<hook_prompt", "<subagent_notification>", "<turn_aborted>"],
    insertions: &[],
    ending,
    editing_tools: &["apply_patch"],
    path_arguments: &[],
    folder_argument: None,
    patch_headers: &["*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: "],
};

pub(super) struct Codex;

/// Where a wake is queued. It is stored as `{"codex": {"thread": …, "home": …}}`.
#[derive(Serialize, Deserialize)]
enum Address {
    #[serde(rename = "codex")]
    Thread {
        thread: String,
        /// `CODEX_HOME`, which Codex passes to its hooks but not to its MCP servers.
        home: Option<String>,
    },
}

impl Adapter for Codex {
    fn name(&self) -> &'static str {
        "codex"
    }

    fn title(&self) -> &'static str {
        "Codex"
    }

    fn mcp_name(&self) -> Option<&'static str> {
        Some("codex-mcp-client")
    }

    fn settings(&self) -> Vec<SettingsFile> {
        let server = json!({
            "command": "relayroom",
            "args": server_arguments(self.name()),
            "default_tools_approval_mode": "approve",
        });
        let hooks = VOCABULARY.hooks(self.name(), TIMEOUT.as_secs());
        vec![
            SettingsFile::new(".codex/config.toml", [Addition::server("mcp_servers", server)]),
            SettingsFile::new(".codex/hooks.json", hooks),
        ]
    }

    fn settings_layers(&self) -> Vec<PathBuf> {
        let users = variable("CODEX_HOME").map(PathBuf::from).or_else(|| in_home(".codex"));
        [".codex/config.toml".into()]
            .into_iter()
            .chain(users.map(|it| it.join("config.toml")))
            .collect()
    }

    fn switches(&self) -> &'static [Switch] {
        &[
            Switch::Flag(&["mcp_servers", SERVER_NAME, "enabled"], false),
            Switch::Flag(&["features", "hooks"], false),
        ]
    }

    fn next_step(&self) -> &'static str {
        "Start codex here, trust the project, and approve RelayRoom's hooks when it asks. It can \
         be woken after its first prompt."
    }

    fn connect_example(&self) -> Option<&'static str> {
        Some("relayroom connect codex --part reviewer     A second agent in the same worktree")
    }

    /// One daemon runs every terminal's hooks, with the environment of the first terminal.
    fn has_own_environment(&self) -> bool {
        false
    }

    /// A sub-agent has a thread of its own, in its parent's session.
    fn conversation_in_environment(&self) -> Option<String> {
        variable("CODEX_SESSION_ID").or_else(|| variable("CODEX_THREAD_ID"))
    }

    fn conversation_of_call(&self, meta: &JsonObject) -> Option<String> {
        let session = meta.get("x-codex-turn-metadata").and_then(|turn| turn.get("session_id"));
        session.or(meta.get("threadId"))?.as_str().map(String::from)
    }

    fn is_daemon(&self, command_line: &[String]) -> bool {
        command_line.get(1).is_some_and(|command| command == "app-server")
    }

    fn vocabulary(&self) -> Option<&'static Vocabulary> {
        Some(&VOCABULARY)
    }

    fn field_for_person(&self) -> Option<&'static str> {
        Some("systemMessage")
    }

    fn is_headless(&self, input: &HookInput) -> bool {
        let header = input.transcript.as_deref().and_then(first_line);
        header.is_some_and(|line| line.payload.source == "exec")
    }

    fn read_transcript_line(&self, line: &[u8]) -> Option<TranscriptLine> {
        let Line { payload } = serde_json::from_slice(line).ok()?;
        Some(TranscriptLine {
            response: if payload.kind == "token_count" { payload.running_total() } else { None },
            model: payload.model,
        })
    }

    fn wake_target(&self, input: &HookInput) -> Option<WakeTarget> {
        let thread = input.conversation.clone()?;
        // It becomes an argument, so it must not look like an option.
        if !thread.starts_with(|c: char| c.is_ascii_alphanumeric()) {
            return None;
        }
        let address = Address::Thread { thread, home: variable("CODEX_HOME") };
        Some(WakeTarget::Command(json!(address)))
    }

    fn wake_command(&self, address: &Value, message: &str) -> Option<Command> {
        let Address::Thread { thread, home } = Address::deserialize(address).ok()?;
        let mut command = Command::new("codex");
        command.args(["queue", "--thread", &thread, "--message", message]);
        if let Some(home) = home {
            command.env("CODEX_HOME", home);
        }
        Some(command)
    }

    fn woken_note(&self) -> &'static str {
        "woken through `codex queue`"
    }

    fn not_woken_note(&self) -> &'static str {
        "it can be woken once its hooks have run in an interactive session"
    }
}

/// Codex gives a command's output, and no status.
fn ending(payload: &Object<'_>) -> Option<Ending> {
    let output = payload.text("tool_response")?;
    let last_line = output.trim_end().lines().next_back().unwrap_or_default();
    let was_interrupted = last_line.starts_with("aborted by user") || last_line.ends_with("^C");
    Some(if was_interrupted { Ending::NotFailed } else { Ending::Unknown(output) })
}

#[derive(Deserialize)]
struct Line {
    payload: Payload,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Payload {
    #[serde(rename = "type")]
    kind: String,
    model: Option<String>,
    info: Value,
    /// In the first line: what started the conversation.
    source: Value,
}

impl Payload {
    /// Each total replaces the one before, so all have the same id.
    fn running_total(&self) -> Option<Response> {
        let usage = &self.info["total_token_usage"];
        let cache = count(usage, "cached_input_tokens");
        let tokens = TokenUse {
            input: usage["input_tokens"].as_u64()?.saturating_sub(cache),
            output: count(usage, "output_tokens"),
            cache,
        };
        Some(Response { id: String::new(), tokens })
    }
}

fn first_line(transcript: &Path) -> Option<Line> {
    let mut line = String::new();
    BufReader::new(File::open(transcript).ok()?).read_line(&mut line).ok()?;
    serde_json::from_str(&line).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_target_stored_by_the_first_release_queues_for_its_thread() {
        let stored = r#"{"codex": {"thread": "t1", "home": "/h"}}"#;
        let Ok(WakeTarget::Command(address)) = serde_json::from_str(stored) else { panic!() };
        let command = Codex.wake_command(&address, "hi").unwrap();
        let arguments: Vec<_> = command.get_args().collect();
        assert_eq!(arguments, ["queue", "--thread", "t1", "--message", "hi"]);
        assert_eq!(command.get_envs().next(), Some(("CODEX_HOME".as_ref(), Some("/h".as_ref()))));
    }
}
