# shellcheck shell=bash
# Each client speaks Streamable HTTP to a hub with a token, completes a send, and is named in the roster.
relayroom init --json | jq -r .ownerKey >"$RUN/key"
relayroom serve >/dev/null &
until curl -sf http://127.0.0.1:48801/health; do sleep 0.05; done
token() { relayroom part token "$1" --key-file "$RUN/key" --json | jq -r .token; }
server() { jq -n --arg token "$(token "$1")" '{mcpServers: {relayroom: {type: "http", url: "http://127.0.0.1:48801/mcp", trust: true, headers: {Authorization: "Bearer \($token)"}}}}'; }

mkdir .claude .codex .gemini
server claude >.mcp.json
server gemini >.gemini/settings.json
echo '{"enabledMcpjsonServers": ["relayroom"], "permissions": {"allow": ["mcp__relayroom"]}}' >.claude/settings.local.json
printf '[mcp_servers.relayroom]\nurl = "http://127.0.0.1:48801/mcp"\nbearer_token_env_var = "TOKEN"\ndefault_tools_approval_mode = "approve"\n' >.codex/config.toml
TOKEN=$(token codex)
export TOKEN

echo '[{"when": "greet", "tool": "send", "arguments": {"subject": "hi", "body": "hi"}}]' >"$RUN/script.json"
for run in "claude -p" "codex exec" "gemini -p"; do $run greet </dev/null; done
relayroom inbox --json | jq -e '[.messages[].from] == ["gemini", "codex", "claude"]'
relayroom roster --json | jq -e '[.parts[].agent.name] == ["Claude Code", "Codex", "Gemini CLI", null]'
