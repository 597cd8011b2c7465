# shellcheck shell=bash
# One daemon runs every terminal's hooks and shell commands, and shares one server among them.
relayroom init >/dev/null
relayroom part add peer
relayroom connect codex
# Codex runs commands in a login shell, which has its own PATH.
whoami="cd /; $(command -v relayroom) whoami --json | jq -r '\"SHELL=\" + .part + \";\"'"
# shellcheck disable=SC2016
script --arg whoami "$whoami" '[{when: "who-", tool: "whoami", arguments: {}},
  {when: "who-", own: true, tool: "exec_command", arguments: {cmd: $whoami}},
  {when: "unseen mail", tool: "inbox", arguments: {}}]'
answers_as() {
  await screen_has "$1" "Ask Codex"
  sleep 2
  type_in "$1" "$2"
  await was_told "$2" "SHELL=$3;"
  was_told "$2" "you are the part ..$3\\\\"
  was_told "$2" "part[\\\\\":]+$3\\\\"
  await is_wakeable "$3"
}

tmux new -ds a -x 120 -y 40 codex
await screen_has a "Trust all"
tmux send-keys -t a: Down
sleep 1
tmux send-keys -t a: Enter
answers_as a who-first main
tmux new -ds b -x 120 -y 40 codex
answers_as b who-second main-2
pgrep -f "codex app-server" >/dev/null
echo "two terminals are two parts, in their hooks, their calls and their shells"

# A terminal's last input is known only to within 8 seconds.
sleep 8
type_in a /new
await screen_has a "Use current Git worktree"
tmux send-keys -t a: Enter
relayroom send --part peer --to main --subject Totals OFF-SCREEN
await was_told who-first "unseen mail"
answers_as a who-third main
was_told who-third "perhaps off screen"
relayroom send --part peer --to main --subject Totals ON-SCREEN
await was_told who-third "unseen mail"
echo "after /new, the conversation on screen kept the name and was told"

tmux kill-session -t b:
await has_parts main peer
