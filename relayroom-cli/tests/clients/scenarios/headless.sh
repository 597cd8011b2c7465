# shellcheck shell=bash
# After only `init` and `connect`, each client is briefed, is offered the tools, completes a send, ends
# without being held up, and has its tokens recorded as the scripted model counted them.
relayroom init >/dev/null
relayroom part add peer
cat >"$RUN/script.json" <<'JSON'
[{"when": "greet", "tool": "roster", "arguments": {}},
 {"when": "greet", "tool": "recall", "arguments": {"query": "totals"}},
 {"when": "greet", "tool": "send", "arguments": {"to": ["peer"], "subject": "hi", "body": "hi"}}]
JSON

# Four responses each. Claude's API counts the tokens that it caches apart from its input.
for run in "claude -p:4000|28|1280" "codex exec --dangerously-bypass-hook-trust:4080|28|1200" "gemini -p:4080|28|1200"; do
  client=${run%% *}
  relayroom connect "$client" --part "$client"
  : >"$RUN/model.jsonl"
  # shellcheck disable=SC2086
  timeout 180 ${run%:*} greet </dev/null
  grep -q "you are the part ..$client" "$RUN/model.jsonl"
  grep -q 'recall_used' "$RUN/model.jsonl"
  relayroom inbox --part peer | grep "from $client"
  tokens=$(sqlite3 .git/relayroom/room.db "SELECT usage->>'input', usage->>'output', usage->>'cache' FROM mailboxes WHERE part = '$client'")
  echo "$client used $tokens"
  [[ $tokens == "${run#*:}" ]]
done
relayroom doctor
