# shellcheck shell=bash
# Idle interactive clients are woken by mail, with nobody typing. Each is in a worktree made after
# `connect`, but for Claude Code's first.
show_screens() { for pane in $(tmux list-panes -aF '#{pane_id}'); do tmux capture-pane -pt "$pane" | grep . | tail -20; done; relayroom doctor; }
await() {
  for _ in {1..150}; do "$@" >/dev/null && return; sleep 0.3; done
  show_screens >&2
  return 1
}
screen_has() { tmux capture-pane -pt "$1" | grep -q "$2"; }
type_in() { tmux send-keys -t "$1" -l "$2" && sleep 0.7 && tmux send-keys -t "$1" Enter; }
is_seen() { [[ $(sqlite3 .git/relayroom/room.db "SELECT count(*) FROM deliveries WHERE part = '$1' AND stage != 'stored'") -ge $2 ]]; }
is_wakeable() { [[ $(sqlite3 .git/relayroom/room.db "SELECT count(*) FROM connections WHERE part = '$1' AND wakes") == 1 ]]; }
script() { jq -n "$@" >"$RUN/script.json"; }

relayroom init >/dev/null
relayroom part add peer
for client in claude codex gemini; do relayroom connect "$client"; done
git add -A
git -c user.name=test -c user.email=test@example.com commit -qm "Connect"
for worktree in later codex gemini; do git worktree add -q "../$worktree" && trust "../$worktree"; done

tmux new -ds main -x 120 -y 40 claude
tmux new -ds later -x 120 -y 40 -c ../later claude
tmux new -ds codex -x 120 -y 40 -c ../codex "codex --dangerously-bypass-hook-trust"
tmux new -ds gemini -x 120 -y 40 -c ../gemini gemini
await screen_has codex "Ask Codex"
sleep 2
type_in codex hello
await screen_has codex DONE

script '[{when: "unseen mail", tool: "inbox", arguments: {}}]'
for part in main later codex gemini; do
  await is_wakeable "$part"
  relayroom send --part peer --to "$part" --subject "Wake up" "PEER-TEXT" --json | jq -e '.delivery[0].wake == "waking"'
  await is_seen "$part" 1
  await screen_has "$part" DONE
  echo "$part was woken, and called inbox"
done

# Claude Code asks and waits; Codex is woken and answers. A script
# cannot know a thread's id, so the answer is a send.
sleep 3
script '[{when: "unseen mail", tool: "inbox", arguments: {}},
         {when: "ask codex", tool: "send", arguments: {to: "codex", subject: "Totals", body: "Cents?"}},
         {when: "the part \\\"codex", tool: "inbox", arguments: {}},
         {when: "the part \\\"codex", tool: "send", arguments: {to: "main", subject: "Totals", body: "THE-ANSWER"}},
         {when: "ask codex", tool: "inbox", arguments: {waitSeconds: 40}}]'
type_in main "ask codex"
await is_seen main 2
await grep -Eq 'from.{3,9}codex.{1,200}THE-ANSWER' "$RUN/model.jsonl"
echo "Claude Code got Codex's answer"

tmux kill-server
await bash -c '! pgrep -f "relayroom [h]ook"'
