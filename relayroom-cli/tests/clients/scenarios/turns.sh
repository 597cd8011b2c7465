# shellcheck shell=bash
# Claude Code is woken after an API error. Gemini CLI is briefed again after /compress and /clear.
relayroom init >/dev/null
relayroom part add peer
relayroom connect claude
relayroom connect gemini --part gemini

tmux new -ds claude -x 120 -y 40 claude
await is_wakeable main
touch "$RUN/fail"
sleep 2
type_in claude hello
await screen_has claude "API Error"
rm "$RUN/fail"
script '[{when: "unseen mail", tool: "inbox", arguments: {}}]'
relayroom send --part peer --to main --subject "Wake up" x
await is_seen main 1
echo "Claude Code was woken after an API error"

tmux new -ds gemini -x 120 -y 40 gemini
await screen_has gemini "Type your message"
type_in gemini hello
await screen_has gemini DONE
for command in compress clear; do
  type_in gemini "/$command"
  await test -e .git/relayroom/gemini/owes-briefing
  sleep 3
  type_in gemini "after-$command"
  await was_told "after-$command" "after-$command.*you are the part"
  sleep 3
  echo "Gemini CLI was briefed after /$command"
done
tmux kill-server
