//! VS Code. It gets the tools, and no hooks.

use super::Adapter;
use super::settings::{Addition, SettingsFile, editor_arguments};
use serde_json::json;

pub(super) struct VsCode;

impl Adapter for VsCode {
    fn name(&self) -> &'static str {
        "vscode"
    }

    fn title(&self) -> &'static str {
        "VS Code"
    }

    fn settings(&self) -> Vec<SettingsFile> {
        let server = json!({
            "type": "stdio",
            "command": "relayroom",
            "args": editor_arguments(self.name()),
        });
        vec![SettingsFile::new(".vscode/mcp.json", [Addition::server("servers", server)])]
    }
}
