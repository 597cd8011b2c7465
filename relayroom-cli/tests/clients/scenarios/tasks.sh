# shellcheck shell=bash
# The scripts in single quotes are for jq, which has its own variables.
# shellcheck disable=SC2016
# A lead gives a task to two idle agents in one call. Codex finishes. Claude Code is cleared half-way, and finishes from
# its briefing. At each step, one roster call tells the lead the truth.
relayroom init >/dev/null
for client in claude codex; do relayroom connect "$client"; done
git add -A
git -c user.name=test -c user.email=test@example.com commit -qm "Connect"
for worktree in api web; do git worktree add -q "../$worktree" && trust "../$worktree"; done

# Whether the roster has this state, number of tasks and note for the part, which is awake on its own branch.
shows() {
  relayroom roster --json | jq -e --arg part "$1" --arg state "$2" --argjson tasks "$3" --arg note "${4-}" \
    '.parts[] | select(.part == $part)
     | .wakeable and .branch == $part and .state == $state and (.tasks | length) == $tasks and (.note // "") == $note'
}

tmux new -ds lead -x 120 -y 40 claude
tmux new -ds web -x 120 -y 40 -c ../web claude
tmux new -ds api -x 120 -y 40 -c ../api "codex --dangerously-bypass-hook-trust"
await screen_has api "Ask Codex"
sleep 2
type_in api hello
await screen_has api DONE
await is_wakeable main
await shows api idle 0
await shows web idle 0

script '[{when: "hand out", tool: "send", arguments: {to: ["api", "web"], subject: "Tax", body: "PEER-TASK", task: true}},
         {when: "unseen mail", tool: "inbox", arguments: {}},
         {when: "the part \\\"web", tool: "note", arguments: {text: "Tax form\nLEFT-THE-TESTS"}},
         {when: "the part \\\"web", tool: "inbox", arguments: {waitSeconds: 50}}]'
type_in lead "hand out"
await shows web busy 1 "Tax form"
relayroom send --to web --subject Pause "This ends its wait, and its turn."
await is_seen api 1
await shows api idle 1
await shows web idle 1 "Tax form"
echo "both were woken, and owe a result"

# A script cannot know a thread's id before the thread exists.
thread=$(relayroom threads --json | jq -r '.threads[] | select(.subject == "Tax").threadId')
script --arg thread "$thread" '[{when: "finish up", tool: "inbox", arguments: {}},
  {when: "finish up", tool: "reply", arguments: {threadId: $thread, to: "main", body: "API-MERGED", done: true}}]'
type_in api "finish up"
await shows api idle 0
shows web idle 1 "Tax form"
echo "api finished"

type_in web /clear
sleep 3
await shows web idle 1 "Tax form"
script --arg thread "$thread" '[{when: "LEFT-THE-TESTS", tool: "show", arguments: {threadId: $thread}},
  {when: "You owe a result in \($thread)", tool: "reply", arguments: {threadId: $thread, to: "main", body: "WEB-MERGED", done: true}}]'
type_in web "carry on"
await shows web idle 0 "Tax form"
was_told "carry on" "own earlier words.{1,20}LEFT-THE-TESTS"
relayroom threads --json | jq -e '[.threads[].owedBy[]] == []'
echo "web was cleared, and finished from its briefing"

tmux kill-server
