# shellcheck shell=bash
# For scenarios that run interactive clients in tmux, or look at what a model was told.
show_screens() { for pane in $(tmux list-panes -aF '#{pane_id}'); do tmux capture-pane -pt "$pane" | grep . | tail -20; done; relayroom doctor; }
await() {
  for _ in {1..300}; do "$@" >/dev/null && return; sleep 0.3; done
  show_screens >&2
  return 1
}
screen_has() { tmux capture-pane -pt "$1:" | grep -q "$2"; }
type_in() { tmux send-keys -t "$1:" -l "$2" && sleep 0.7 && tmux send-keys -t "$1:" Enter; }
is_seen() { [[ $(sqlite3 .git/relayroom/room.db "SELECT count(*) FROM deliveries WHERE part = '$1' AND stage != 'stored'") -ge $2 ]]; }
is_wakeable() { [[ $(sqlite3 .git/relayroom/room.db "SELECT count(*) FROM connections WHERE part = '$1' AND wakes") == 1 ]]; }
script() { jq -n "$@" >"$RUN/script.json"; }
# Whether the latest request to the model that holds the first text also matches the second.
was_told() { grep -s '"tools"' "$RUN/model.jsonl" | grep -F "$1" | tail -1 | grep -E "$2" >/dev/null; }
has_parts() { [[ $(relayroom roster --json | jq -r '[.parts[].part] | join(" ")') == "$*" ]]; }
