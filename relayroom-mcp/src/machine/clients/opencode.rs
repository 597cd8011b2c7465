//! OpenCode. It gets the tools, and no hooks.

use super::Adapter;
use super::settings::{Addition, SettingsFile};
use serde_json::json;

pub(super) struct OpenCode;

impl Adapter for OpenCode {
    fn name(&self) -> &'static str {
        "opencode"
    }

    fn title(&self) -> &'static str {
        "OpenCode"
    }

    fn settings(&self) -> Vec<SettingsFile> {
        let server = json!({
            "type": "local",
            "command": ["relayroom", "mcp", "--client", self.name()],
        });
        vec![SettingsFile::new("opencode.json", [Addition::server("mcp", server)])]
    }
}
