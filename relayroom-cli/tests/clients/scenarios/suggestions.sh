# shellcheck shell=bash
# Each client runs a command that succeeds, and then twice one that fails. The pitfall that explains the failure is in the
# model's very next request, and never comes again. The prompt brings its convention, and a candidate never comes.
relayroom init --json | jq -r .ownerKey >../key
trusted() { relayroom knowledge confirm --key-file ../key "$(relayroom learn --json "$@" | jq -r .id)"; }
error="Error: connect ECONNREFUSED 127.0.0.1:6379"
trusted --kind pitfall --title "Start Redis first" "\"$error\" means that Redis is down. Run make wombat."
trusted --kind convention --title "Invoice discounts use bankers rounding" "Round each invoice discount half to even."
trusted --kind fact --title "Webhook retries back off exponentially" "A webhook is retried five times."
relayroom learn --kind pitfall --title "CANARY $error" "\"$error\" means CANARY. Invoice discounts use bankers rounding."
printf 'echo "%s" >&2\nexit 1\n' "$error" >../check

declare -A start=([claude]="claude --allowedTools Bash -p" [gemini]="gemini --approval-mode yolo -p"
  [codex]="codex exec --dangerously-bypass-hook-trust --sandbox danger-full-access")
declare -A tool=([claude]=Bash [codex]=exec_command [gemini]=run_shell_command)
declare -A argument=([claude]=command [codex]=cmd [gemini]=command)
# How often each of the requests to the model holds a text.
counts() {
  jq -j --arg text "$1" 'select(.body.tools | length > 0) | tojson | split($text) | length - 1' "$RUN/model.jsonl"
}
for client in claude codex gemini; do
  relayroom connect "$client" --part "$client"
  jq -n --arg tool "${tool[$client]}" --arg argument "${argument[$client]}" \
    '["echo fine", "sh ../check", "sh ../check again"] | map({when: "Fix the", own: true, $tool, arguments: {($argument): .}})' \
    >"$RUN/script.json"
  : >"$RUN/model.jsonl"
  # shellcheck disable=SC2086
  timeout 60 ${start[$client]} "Fix the bankers rounding of invoice discounts" </dev/null
  seen="$(counts "make wombat") $(counts "may bear on this task")"
  echo "$client: $seen"
  [[ $seen == "0011 1111" && $(<"$RUN/model.jsonl") != *CANARY* ]]
done
