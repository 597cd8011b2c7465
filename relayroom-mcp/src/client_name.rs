use rmcp::model::Implementation;

/// What the roster calls a client that has not said who it is.
pub(crate) const UNKNOWN: &str = "MCP client";

/// What the roster calls a client.
pub(crate) fn display_name(client: &Implementation) -> &str {
    match client.name.as_str() {
        "claude-code" => "Claude Code",
        "codex-mcp-client" => "Codex",
        "gemini-cli-mcp-client" => "Gemini CLI",
        other => client.title.as_deref().unwrap_or(other),
    }
}
