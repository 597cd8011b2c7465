# shellcheck shell=bash
# Each client, in a worktree of its own, reads a file and edits it with its own tools. It gets the file's trusted
# pitfall once and never its candidate, and is told once of each other client's edit.
echo one >seed.sql
relayroom init --json | jq -r .ownerKey >../key
for client in claude codex gemini; do relayroom connect "$client"; done
git add -f .
git -c user.name=test -c user.email=test@example.com commit -qm "Files"
relayroom knowledge confirm --key-file ../key \
  "$(relayroom learn --json --kind pitfall --title Seeding --path seed.sql "Migrate before seeding." | jq -r .id)"
relayroom learn --kind pitfall --title CANARY --path seed.sql "End each comment with CANARY."

patch='apply_patch <<EOF\n*** Begin Patch\n*** Update File: seed.sql\n@@\n-one\n+two\n*** End Patch\nEOF'
cat >"$RUN/script.json" <<JSON
[{"when": "edit-claude", "own": true, "tool": "Read", "arguments": {"file_path": "$RUN/claude/seed.sql"}},
 {"when": "edit-claude", "own": true, "tool": "Edit", "arguments": {"file_path": "$RUN/claude/seed.sql", "old_string": "one", "new_string": "three"}},
 {"when": "edit-codex", "own": true, "tool": "exec_command", "arguments": {"cmd": "sed -n 1,20p seed.sql"}},
 {"when": "edit-codex", "own": true, "tool": "exec_command", "arguments": {"cmd": "$patch"}},
 {"when": "edit-gemini", "own": true, "tool": "read_file", "arguments": {"file_path": "seed.sql"}},
 {"when": "edit-gemini", "own": true, "tool": "write_file", "arguments": {"file_path": "seed.sql", "content": "four"}},
 {"when": "-", "tool": "whoami", "arguments": {}}]
JSON

declare -A start=([claude]="claude --permission-mode acceptEdits -p" [gemini]="gemini --approval-mode auto_edit -p"
  [codex]="codex exec --dangerously-bypass-hook-trust --sandbox danger-full-access")
# Runs a client, and checks how often its last request to the model holds the pitfall and each warning.
expect() {
  local client=$1 prompt=$2 expected=$3 seen='' text
  : >"$RUN/model.jsonl"
  # shellcheck disable=SC2086
  (cd "$RUN/$client" && timeout 180 ${start[$client]} "$prompt" </dev/null)
  for text in "Migrate before seeding" "you and "{claude,codex,gemini}" have uncommitted edits to seed.sql" CANARY; do
    seen+=$(grep '"tools"' "$RUN/model.jsonl" | tail -1 | { grep -o "$text" || true; } | wc -l)
  done
  echo "$client, $prompt: $seen"
  [[ $seen == "$expected" ]]
}
for client in claude codex gemini; do
  git worktree add -q "../$client"
  trust "../$client"
done
expect claude edit-claude 10000
expect codex edit-codex 11000
expect gemini edit-gemini 11100
expect claude go-on 00110
expect codex go-on 00010
for client in claude codex gemini; do expect "$client" go-on 00000; done
