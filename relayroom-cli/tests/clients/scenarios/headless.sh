# shellcheck shell=bash
# Each client, run headless, is offered the tools and completes a send.
relayroom init >/dev/null
relayroom part add peer
mkdir .claude .codex .gemini
echo '{"mcpServers": {"relayroom": {"command": "relayroom-mcp", "trust": true}}}' | tee .mcp.json >.gemini/settings.json
echo '{"enabledMcpjsonServers": ["relayroom"], "permissions": {"allow": ["mcp__relayroom"]}}' >.claude/settings.local.json
printf '[mcp_servers.relayroom]\ncommand = "relayroom-mcp"\ndefault_tools_approval_mode = "approve"\n' >.codex/config.toml

for run in "claude -p" "codex exec" "gemini -p"; do
  client=${run% *}
  : >"$RUN/model.jsonl"
  echo "[{\"when\": \"greet\", \"tool\": \"send\", \"arguments\": {\"to\": [\"peer\"], \"subject\": \"from $client\", \"body\": \"hi\"}}]" >"$RUN/script.json"
  $run greet </dev/null
  grep -q 'recall_used' "$RUN/model.jsonl"
  grep -q 'messageId.*msg_' "$RUN/model.jsonl"
  relayroom inbox --part peer | grep "from $client"
done
