//! Gemini CLI. It can be woken only by typing into its tmux pane.

use super::Adapter;
use super::common_hooks::{INTERRUPTED, TIMEOUT, Vocabulary, hides_status};
use super::hook::Ending;
use super::hook::StartCause;
use super::payload::Object;
use super::settings::{Addition, SettingsFile, Switch, in_home, server_arguments};
use super::transcript::{Response, TranscriptLine, count};
use crate::machine::variable;
use relayroom_core::oversight::TokenUse;
use serde::Deserialize;
use serde_json::{Value, json};
use std::path::PathBuf;

const VOCABULARY: Vocabulary = Vocabulary {
    start: "SessionStart",
    prompt: "BeforeAgent",
    after_tool: "AfterTool",
    after_failed_tool: None,
    end_of_turn: "AfterAgent",
    failed_turn: None,
    sub_agent_end: None,
    before_compaction: Some("PreCompress"),
    notices: &["System: "],
    // A headless run's prompt holds our own briefing. The other is the text of `@file`.
    insertions: &[
        ("<hook_context>", "</hook_context>"),
        ("--- Content from referenced files ---", "--- End of content ---"),
    ],
    ending,
    editing_tools: &["replace", "write_file"],
    path_arguments: &["file_path"],
    folder_argument: Some("dir_path"),
    patch_headers: &[],
};

/// The lines that may follow a command's output, last first.
const TRAILERS: [&str; 4] =
    ["Process Group PGID: ", "Background PIDs: ", "Signal: ", "Exit Code: "];
const TIMED_OUT: &str = "Command was automatically cancelled";
const SIGINT: &str = "2";

pub(super) struct Gemini;

impl Adapter for Gemini {
    fn name(&self) -> &'static str {
        "gemini"
    }

    fn title(&self) -> &'static str {
        "Gemini CLI"
    }

    fn mcp_name(&self) -> Option<&'static str> {
        Some("gemini-cli-mcp-client")
    }

    fn settings(&self) -> Vec<SettingsFile> {
        let server = json!({
            "command": "relayroom",
            "args": server_arguments(self.name()),
            "trust": true,
        });
        let timeout_milliseconds = TIMEOUT.as_secs() * 1_000;
        let mut additions = vec![Addition::server("mcpServers", server)];
        additions.extend(VOCABULARY.hooks(self.name(), timeout_milliseconds));
        vec![SettingsFile::new(".gemini/settings.json", additions)]
    }

    fn settings_layers(&self) -> Vec<PathBuf> {
        [".gemini/settings.json".into()]
            .into_iter()
            .chain(in_home(".gemini/settings.json"))
            .collect()
    }

    fn switches(&self) -> &'static [Switch] {
        &[
            Switch::Flag(&["hooksConfig", "enabled"], false),
            Switch::DenyList(&["hooksConfig", "disabled"]),
            Switch::DenyList(&["mcp", "excluded"]),
            Switch::AllowList(&["mcp", "allowed"]),
        ]
    }

    fn next_step(&self) -> &'static str {
        "Start gemini here, inside tmux so that it can be woken, and trust the folder if it asks."
    }

    fn connect_example(&self) -> Option<&'static str> {
        Some("RELAYROOM_TOKEN=rrt_… relayroom connect gemini --url https://hub.example.com")
    }

    fn is_in_shell(&self) -> bool {
        variable("GEMINI_CLI").is_some()
    }

    fn vocabulary(&self) -> Option<&'static Vocabulary> {
        Some(&VOCABULARY)
    }

    fn field_for_person(&self) -> Option<&'static str> {
        Some("systemMessage")
    }

    fn project_folder(&self) -> Option<PathBuf> {
        variable("GEMINI_PROJECT_DIR").map(PathBuf::from)
    }

    fn hears_start(&self, cause: StartCause) -> bool {
        !matches!(cause, StartCause::Cleared | StartCause::Compacted)
    }

    fn read_transcript_line(&self, line: &[u8]) -> Option<TranscriptLine> {
        let line: Line = serde_json::from_slice(line).ok()?;
        Some(TranscriptLine {
            response: if line.kind == "gemini" { line.response() } else { None },
            model: line.model,
        })
    }

    fn prompt_placeholder(&self) -> Option<&'static str> {
        Some("Type your message")
    }

    fn not_woken_note(&self) -> &'static str {
        "it can be woken once it runs inside tmux"
    }
}

/// Only the text for the model has a command's status, and only if that is not 0.
fn ending(payload: &Object<'_>) -> Option<Ending> {
    let content = payload.object("tool_response")?.text("llmContent")?;
    let mut text = without_wrapper(&content);
    if text.starts_with(TIMED_OUT) {
        return Some(Ending::Failed(text.into()));
    }
    text = text.strip_prefix("Output: ")?;
    let [_, _, signal, status] = TRAILERS.map(|label| {
        let (before, last_line) = text.rsplit_once('\n')?;
        let value = last_line.strip_prefix(label)?;
        text = before.trim_end();
        Some(value)
    });
    Some(match (status, signal) {
        (None | Some("0"), None) if hides_status(payload) => Ending::Unknown(text.into()),
        (Some(INTERRUPTED), _) | (_, Some(SIGINT)) | (None | Some("0"), None) => Ending::NotFailed,
        _ => Ending::Failed(text.trim_start_matches("(empty)").into()),
    })
}

fn without_wrapper(content: &str) -> &str {
    let inside = content.strip_prefix("<untrusted_context").and_then(|rest| rest.split_once('>'));
    let text = inside.map_or(content, |(_, text)| text).trim_end();
    text.trim_end_matches("</untrusted_context>").trim()
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Line {
    #[serde(rename = "type")]
    kind: String,
    id: Value,
    model: Option<String>,
    tokens: Value,
}

impl Line {
    fn response(&self) -> Option<Response> {
        let cache = count(&self.tokens, "cached");
        let tokens = TokenUse {
            input: self.tokens["input"].as_u64()?.saturating_sub(cache),
            output: count(&self.tokens, "output").saturating_add(count(&self.tokens, "thoughts")),
            cache,
        };
        Some(Response { id: self.id.to_string(), tokens })
    }
}

#[cfg(test)]
mod tests {
    use super::super::payload;
    use super::*;

    fn ending_of(content: &str) -> Ending {
        let content = format!("<untrusted_context source=\"x\">\n{content}\n</untrusted_context>");
        let json = json!({ "tool_response": { "llmContent": content } }).to_string();
        payload::read(&mut json.as_bytes(), |it| Ok(ending(it).unwrap())).unwrap()
    }

    #[test]
    fn the_lines_around_an_output_give_its_status_and_are_not_part_of_it() {
        let failed = |output: &str| Ending::Failed(output.into());
        for (content, expected) in [
            ("Output: a\nb\nExit Code: 1\nProcess Group PGID: 7", failed("a\nb")),
            ("Output: a\r\nExit Code: 1\r\nBackground PIDs: 8, 9", failed("a")),
            ("Output: (empty)\nSignal: 9\nProcess Group PGID: 7", failed("")),
            ("Output: a\nExit Code: 1\nb\nProcess Group PGID: 7", Ending::NotFailed),
            ("Output: a\nExit Code: 130\nProcess Group PGID: 7", Ending::NotFailed),
        ] {
            assert_eq!(ending_of(content), expected, "{content}");
        }
    }
}
