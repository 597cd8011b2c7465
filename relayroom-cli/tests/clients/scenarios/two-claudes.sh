# shellcheck shell=bash
# Two terminals in one checkout are two parts. Each is woken by its own mail, and a person's commands take nothing.
relayroom init --json | jq -r .ownerKey >../key
relayroom part add peer
relayroom connect claude
entry=$(relayroom learn --json --kind fact --title Totals "In cents." | jq -r .id)
relayroom knowledge confirm --key-file ../key "$entry"

tmux new -ds a -x 120 -y 40 claude
await is_wakeable main
tmux new -ds b -x 120 -y 40 claude
await is_wakeable main-2
relayroom knowledge retire --key-file ../key "$entry"
relayroom threads
relayroom knowledge export >/dev/null

script '[{when: "unseen mail", tool: "inbox", arguments: {}},
         {when: "ask-b", tool: "send", arguments: {to: "main-2", subject: "Totals", body: "FROM-A"}}]'
type_in a ask-b
await is_seen main-2 1
await was_told "so you are main-2" FROM-A
was_told "so you are main-2" "stop relying on $entry|retracted.{1,20}$entry"
await was_told ask-b "stop relying on $entry"
echo "main woke main-2, and both heard the retraction"

tmux kill-session -t a:
await screen_has b DONE
type_in b /clear
sleep 3
relayroom send --part peer --to main-2 --subject Later AFTER-CLEAR
await is_seen main-2 2
echo "main-2 kept its name through /clear, and was woken after main had closed"

tmux kill-server
await has_parts main peer
