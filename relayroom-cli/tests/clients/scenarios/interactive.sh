# shellcheck shell=bash
# Idle interactive clients are woken by mail, with nobody typing. Each is in a worktree made after
# `connect`, but for Claude Code's first.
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
