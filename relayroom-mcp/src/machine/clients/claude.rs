//! Claude Code. It is woken by a hook that waits for mail.

use super::Adapter;
use super::common_hooks::{self, INTERRUPTED, TIMEOUT, Vocabulary};
use super::hook::{Ending, HookInput};
use super::payload::Object;
use super::settings::{Addition, SERVER_NAME, SettingsFile, Switch, in_home, server_arguments};
use super::transcript::{Response, TranscriptLine, count};
use crate::machine::{variable, waker::WakeTarget};
use relayroom_core::oversight::TokenUse;
use serde::Deserialize;
use serde_json::{Value, json};
use std::path::PathBuf;

/// A hook that waits is killed at its time-out, so that is as long as a timer can be: 24 days.
const WAIT_SECONDS: u32 = 24 * 24 * 60 * 60;

const VOCABULARY: Vocabulary = Vocabulary {
    start: "SessionStart",
    prompt: "UserPromptSubmit",
    after_tool: "PostToolUse",
    after_failed_tool: Some("PostToolUseFailure"),
    end_of_turn: "Stop",
    failed_turn: Some("StopFailure"),
    sub_agent_end: Some("SubagentStop"),
    before_compaction: None,
    notices: &["<task-notification>", "<teammate-message", "<local-command-", "Stop hook feedback"],
    insertions: &[("<system-reminder>", "</system-reminder>")],
    ending,
    editing_tools: &["Edit", "MultiEdit", "Write", "NotebookEdit"],
    path_arguments: &["file_path", "notebook_path"],
    folder_argument: None,
    patch_headers: &[],
};

pub(super) struct Claude;

impl Adapter for Claude {
    fn name(&self) -> &'static str {
        "claude"
    }

    fn title(&self) -> &'static str {
        "Claude Code"
    }

    fn mcp_name(&self) -> Option<&'static str> {
        Some("claude-code")
    }

    fn settings(&self) -> Vec<SettingsFile> {
        let server = json!({
            "command": "relayroom",
            "args": server_arguments(self.name()),
            // Or the model sees only the tools' names until it searches for them.
            "alwaysLoad": true,
        });
        let waiter = json!({
            "type": "command",
            "command": "relayroom hook claude --wait",
            "asyncRewake": true,
            "timeout": WAIT_SECONDS,
        });
        let mut local = vec![
            Addition::item(&["enabledMcpjsonServers"], json!(SERVER_NAME)),
            Addition::item(&["permissions", "allow"], json!(format!("mcp__{SERVER_NAME}"))),
        ];
        local.extend(VOCABULARY.hooks(self.name(), TIMEOUT.as_secs()));
        local.push(common_hooks::hook(VOCABULARY.start, &waiter));
        local.push(common_hooks::hook(VOCABULARY.end_of_turn, &waiter));
        local.extend(VOCABULARY.failed_turn.map(|event| common_hooks::hook(event, &waiter)));
        vec![
            SettingsFile::new(".mcp.json", [Addition::server("mcpServers", server)]),
            SettingsFile {
                path: ".claude/settings.local.json",
                additions: local,
                is_inherited: true,
            },
        ]
    }

    fn settings_layers(&self) -> Vec<PathBuf> {
        let managed = if cfg!(target_os = "macos") {
            "/Library/Application Support/ClaudeCode/managed-settings.json"
        } else {
            "/etc/claude-code/managed-settings.json"
        };
        let users = variable("CLAUDE_CONFIG_DIR").map(PathBuf::from).or_else(|| in_home(".claude"));
        let layers = [managed, ".claude/settings.local.json", ".claude/settings.json"];
        layers
            .into_iter()
            .map(PathBuf::from)
            .chain(users.map(|it| it.join("settings.json")))
            .collect()
    }

    fn switches(&self) -> &'static [Switch] {
        &[
            Switch::Flag(&["disableAllHooks"], true),
            Switch::Flag(&["allowManagedHooksOnly"], true),
            Switch::DenyList(&["disabledMcpjsonServers"]),
            Switch::DenyList(&["deniedMcpServers"]),
            Switch::DenyList(&["permissions", "deny"]),
            Switch::AllowList(&["allowedMcpServers"]),
        ]
    }

    fn next_step(&self) -> &'static str {
        "Start claude here, and trust the folder if it asks."
    }

    fn connect_example(&self) -> Option<&'static str> {
        Some("relayroom connect claude")
    }

    fn conversation_in_environment(&self) -> Option<String> {
        variable("CLAUDE_CODE_SESSION_ID")
    }

    fn conversation_of_server(&self) -> Option<String> {
        self.conversation_in_environment()
    }

    fn has_borrowed_settings(&self) -> bool {
        true
    }

    /// It may run under an interpreter, or as a file that is named after its version.
    fn is_program(&self, command_line: &[String]) -> bool {
        command_line.iter().take(2).any(|word| {
            word.rsplit('/').next() == Some("claude")
                || ["/claude-code/", "/claude/versions/"].iter().any(|it| word.contains(it))
        })
    }

    fn vocabulary(&self) -> Option<&'static Vocabulary> {
        Some(&VOCABULARY)
    }

    fn field_for_person(&self) -> Option<&'static str> {
        Some("systemMessage")
    }

    fn project_folder(&self) -> Option<PathBuf> {
        variable("CLAUDE_PROJECT_DIR").map(PathBuf::from)
    }

    fn is_headless(&self, _: &HookInput) -> bool {
        variable("CLAUDE_CODE_ENTRYPOINT").is_some_and(|it| it.starts_with("sdk"))
            || variable("CLAUDE_CODE_SESSION_ATTENDED").is_some_and(|it| it == "0")
    }

    fn read_transcript_line(&self, line: &[u8]) -> Option<TranscriptLine> {
        let Line { kind, message } = serde_json::from_slice(line).ok()?;
        Some(TranscriptLine {
            response: if kind == "assistant" { message.response() } else { None },
            // A message that Claude Code makes up itself has the model `<synthetic>`.
            model: message.model.filter(|name| !name.starts_with('<')),
        })
    }

    fn wake_target(&self, _: &HookInput) -> Option<WakeTarget> {
        Some(WakeTarget::WaitingHook)
    }

    fn woken_note(&self) -> &'static str {
        "woken by its hook"
    }

    fn not_woken_note(&self) -> &'static str {
        "it can be woken once its hooks have run in an interactive session"
    }
}

/// A failed command's output is in `error`, after a line with its status if it has one.
fn ending(payload: &Object<'_>) -> Option<Ending> {
    let Some(error) = payload.text("error") else {
        let response = payload.object("tool_response")?;
        if !common_hooks::hides_status(payload) || response.is_true("interrupted") {
            return None;
        }
        let errors = response.text("stderr").unwrap_or_default();
        return Some(Ending::Unknown(response.text("stdout")? + "\n" + &errors));
    };
    let (status, output) = match error.strip_prefix("Exit code ") {
        Some(rest) => rest.split_once('\n').unwrap_or((rest, "")),
        None => ("", error.as_str()),
    };
    let was_interrupted = payload.is_true("is_interrupt") || status.trim() == INTERRUPTED;
    Some(if was_interrupted { Ending::NotFailed } else { Ending::Failed(output.into()) })
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Line {
    #[serde(rename = "type")]
    kind: String,
    message: Message,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Message {
    id: Value,
    model: Option<String>,
    usage: Value,
}

impl Message {
    fn response(&self) -> Option<Response> {
        let cache_written = count(&self.usage, "cache_creation_input_tokens");
        let cache_read = count(&self.usage, "cache_read_input_tokens");
        let tokens = TokenUse {
            input: self.usage["input_tokens"].as_u64()?,
            output: count(&self.usage, "output_tokens"),
            cache: cache_written.saturating_add(cache_read),
        };
        Some(Response { id: self.id.to_string(), tokens })
    }
}
