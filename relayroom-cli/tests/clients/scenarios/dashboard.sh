# shellcheck shell=bash
# A browser shows Claude Code come online, be woken by a member's message, and edit the same file in two worktrees.
echo one >seed.sql
key=$(relayroom init --json | jq -r .ownerKey)
relayroom connect claude
git add -f .
git -c user.name=test -c user.email=test@example.com commit -qm "Files"
for part in api web; do git worktree add -q "../$part" && trust "../$part"; done

# shellcheck disable=SC2016
script --arg run "$RUN" '[{when: "unseen mail", tool: "inbox", arguments: {}},
  (("api", "web") as $part | "\($run)/\($part)/seed.sql" as $file | {when: "edit-\($part)", own: true} +
    ({tool: "Read", arguments: {file_path: $file}},
     {tool: "Edit", arguments: {file_path: $file, old_string: "one", new_string: $part}}))]'

relayroom serve --listen 127.0.0.1:48801 >/dev/null &
await bash -c ': 2>/dev/null </dev/tcp/127.0.0.1/48801'
node "${here:?}/dashboard/real-client.mjs" http://127.0.0.1:48801 "$key"
