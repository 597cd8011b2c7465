# shellcheck shell=bash
# What runs beside Claude Code, or moves it, leaves its identity alone: a child, a fork, a worktree and Copilot CLI.
echo one >f.txt
relayroom init --json | jq -r .ownerKey >../key
relayroom part add peer
relayroom connect claude
git add f.txt
git -c user.name=test -c user.email=test@example.com commit -qm "File"
entry=$(relayroom learn --json --kind pitfall --title Mind --path f.txt "MIND-THE-FILE" | jq -r .id)
relayroom knowledge confirm --key-file ../key "$entry"
run() { timeout 90 claude --permission-mode acceptEdits --allowedTools Bash,EnterWorktree -p "$@" </dev/null; }

child="relayroom send --part peer --to main --subject Hello x; claude -p \$(echo CHILD | rev) </dev/null"
# shellcheck disable=SC2016
script --arg child "$child" '[{when: "go-parent", own: true, tool: "Bash", arguments: {command: $child}},
                              {when: "DLIHC", tool: "inbox", arguments: {}}]'
run go-parent
was_told DLIHC "so you are main-2"
if was_told DLIHC "new message|unseen mail"; then false; fi
was_told go-parent "1 new message"
has_parts main peer
echo "the child took nothing from its parent"

file=$PWD/.claude/worktrees/feat/f.txt
# shellcheck disable=SC2016
script --arg file "$file" '[{when: "go-away", own: true, tool: "EnterWorktree", arguments: {name: "feat"}},
  {when: "go-away", own: true, tool: "Read", arguments: {file_path: $file}},
  {when: "go-away", tool: "learn", arguments: {kind: "fact", title: "Plain", body: "It is text.", paths: [$file]}},
  {when: "go-away", own: true, tool: "Bash", arguments: {command: "relayroom whoami --json >$RUN/whoami"}}]'
run go-away
was_told go-away "pitfall about f.txt"
[[ $(sqlite3 .git/relayroom/room.db "SELECT files->>'\$[0].path' FROM entries WHERE title = 'Plain'") == f.txt ]]
jq -e '.part == "main"' "$RUN/whoami"
echo "its files followed it into a worktree, and its name stayed"

script '[]'
session=$(run hello --output-format json | jq -r .session_id)
relayroom knowledge retire --key-file ../key "$entry"
run take-the-parts-retraction
script '[{when: "go-fork", own: true, tool: "Bash", arguments: {command: "true"}}]'
run go-fork --resume "$session" --fork-session
was_told go-fork "stop relying on $entry"
echo "a fork heard of what its history holds"

: >"$RUN/model.jsonl"
COPILOT_OFFLINE=true COPILOT_PROVIDER_BASE_URL=http://127.0.0.1:8900 COPILOT_PROVIDER_TYPE=anthropic \
  COPILOT_MODEL=claude-sonnet-4 COPILOT_AUTO_UPDATE=false COPILOT_ALLOW_ALL=true timeout 90 copilot -p go-copilot </dev/null
if was_told go-copilot 'you are the part|unseen mail'; then false; fi
jq -e '[.[] | select(.client == "claude" and .stage == "live")] == []' .git/relayroom/conversations.json
echo "Copilot CLI ended, and was not taken for Claude Code"
