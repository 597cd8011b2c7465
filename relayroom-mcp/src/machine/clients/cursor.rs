//! Cursor. It gets the tools, and no hooks.

use super::Adapter;
use super::settings::{Addition, SettingsFile, editor_arguments};
use serde_json::json;

pub(super) struct Cursor;

impl Adapter for Cursor {
    fn name(&self) -> &'static str {
        "cursor"
    }

    fn title(&self) -> &'static str {
        "Cursor"
    }

    fn settings(&self) -> Vec<SettingsFile> {
        let server = json!({ "command": "relayroom", "args": editor_arguments(self.name()) });
        vec![SettingsFile::new(".cursor/mcp.json", [Addition::server("mcpServers", server)])]
    }
}
