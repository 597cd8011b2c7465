//! Gemini CLI. It can be woken only by typing into its tmux pane.

use super::Adapter;
use super::common_hooks::{TIMEOUT, Vocabulary};
use super::settings::{Addition, SettingsFile, server_arguments};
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
    end_of_turn: "AfterAgent",
    editing_tools: &["replace", "write_file"],
    path_arguments: &["file_path"],
    folder_argument: Some("dir_path"),
    patch_headers: &[],
};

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

    fn next_step(&self) -> &'static str {
        "Start gemini here, inside tmux so that it can be woken, and trust the folder if it asks."
    }

    fn connect_example(&self) -> Option<&'static str> {
        Some("RELAYROOM_TOKEN=rrt_… relayroom connect gemini --url https://hub.example.com")
    }

    fn vocabulary(&self) -> Option<&'static Vocabulary> {
        Some(&VOCABULARY)
    }

    fn project_folder(&self) -> Option<PathBuf> {
        variable("GEMINI_PROJECT_DIR").map(PathBuf::from)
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
