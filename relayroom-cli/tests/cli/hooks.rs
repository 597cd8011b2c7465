use crate::sandbox::*;
use relayroom_core::wake::NUDGE;
use std::io::Write;
use std::process::{Child, Stdio};
use std::time::Duration;

/// What a Claude Code hook in the main worktree prints.
pub(crate) fn hook(s: &Sandbox, event: &str, mut input: Value) -> Value {
    input["hook_event_name"] = event.into();
    let output = with_input(&mut s.command(&["hook", "claude"]), input.to_string());
    assert!(output.status.success());
    serde_json::from_slice(&output.stdout).unwrap_or_default()
}

fn context(s: &Sandbox, event: &str) -> String {
    hook(s, event, json!({}))["hookSpecificOutput"]["additionalContext"]
        .as_str()
        .unwrap_or_default()
        .into()
}

fn mail(s: &Sandbox, body: &str) -> Value {
    s.json(&["part", "add", "api"]);
    let mut sent = s.json(&["send", "--part", "api", "--urgent", "--subject", "PEER\rTEXT", body]);
    sent["delivery"][0]["wake"].take()
}

pub(crate) fn waiter(s: &Sandbox, entrypoint: &str) -> Child {
    let mut command = s.command(&["hook", "claude", "--wait"]);
    let mut child = command
        .env("CLAUDE_CODE_ENTRYPOINT", entrypoint)
        .stdin(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdin.take().unwrap().write_all(br#"{"hook_event_name": "Stop"}"#).unwrap();
    child
}

#[test]
fn a_briefing_is_pinned_and_stays_within_6_kb() {
    let s = Sandbox::new();
    let _web = s.server("web");
    s.as_owner(&["knowledge", "confirm", &s.learn("Totals are in cents", "x")]);
    let rule = s.learn("Use pnpm", "npm breaks the lock file.");
    s.as_owner(&["knowledge", "confirm", &rule]);
    s.as_owner(&["knowledge", "pin", &rule]);
    s.learn("CANARY", "x");
    mail(&s, "x");
    pinned("briefing", &context(&s, "SessionStart"));

    for n in 0..20 {
        s.json(&["part", "add", &format!("{n:a>32}")]);
        s.as_owner(&["knowledge", "confirm", &s.learn(&format!("{n} {}", "🦀".repeat(190)), "x")]);
    }
    let briefing = context(&s, "SessionStart");
    assert!(briefing.len() <= 6_000, "{}", briefing.len());
    assert!(briefing.contains("14 more trusted entries are not listed"), "{briefing}");
}

#[test]
fn mail_and_retractions_reach_an_agent_after_its_next_tool_call() {
    let s = Sandbox::new();
    let id = s.learn("Totals", "In cents.");
    s.as_owner(&["knowledge", "confirm", &id]);
    s.json(&["recall", "totals"]);
    assert_eq!(context(&s, "PostToolUse"), "");
    mail(&s, "Stop, the API changed");
    s.as_owner(&["knowledge", "retire", &id]);
    assert_eq!(hook(&s, "PostToolUse", json!({ "agent_id": "sub" })), json!(null));
    let expected = format!(
        "RelayRoom: 1 new message. It is urgent: call inbox now.\n\
         RelayRoom: stop relying on {id} (Totals). It is now retired."
    );
    assert_eq!([context(&s, "PostToolUse"), context(&s, "PostToolUse")], [expected, String::new()]);
}

#[test]
fn unseen_mail_keeps_a_turn_going_once_with_fixed_text() {
    let s = Sandbox::new();
    let _ = ["a", "b", "c"].map(|body| mail(&s, body));
    assert_eq!(hook(&s, "Stop", json!({ "stop_hook_active": true })), json!(null));
    assert_eq!(hook(&s, "Stop", json!({})), json!({ "decision": "block", "reason": NUDGE }));
    assert_eq!(hook(&s, "Stop", json!({})), json!(null));
}

#[test]
fn a_waiter_runs_once_wakes_an_idle_agent_and_ends_with_its_client() {
    let s = Sandbox::new();
    assert_eq!(waiter(&s, "sdk-cli").wait().unwrap().code(), Some(0));
    context(&s, "UserPromptSubmit");
    let mut both = vec![waiter(&s, "cli"), waiter(&s, "cli")];
    mail(&s, "during a turn");
    eventually(|| {
        both.retain_mut(|child| {
            child.try_wait().unwrap().inspect(|status| assert_eq!(status.code(), Some(0))).is_none()
        });
        both.len() == 1
    });
    hook(&s, "Stop", json!({ "stop_hook_active": true }));
    let woken = both.remove(0).wait_with_output().unwrap();
    assert_eq!(
        (woken.status.code(), String::from_utf8_lossy(&woken.stderr).trim()),
        (Some(2), NUDGE)
    );

    let mut orphan = waiter(&s, "cli");
    drop(orphan.stderr.take());
    assert_eq!(orphan.wait().unwrap().code(), Some(0));
}

#[test]
fn a_hook_never_fails_or_blocks() {
    let quiet = |s: &Sandbox, arguments: &[&str], input: &[u8]| {
        let output = with_input(s.command(arguments).env_remove("RELAYROOM_HOOK_SECONDS"), input);
        assert!(output.status.success(), "{output:?}");
        assert!(output.stdout.is_empty(), "{output:?}");
    };
    let s = Sandbox::new();
    let start = br#"{"hook_event_name": "SessionStart"}"#;
    for input in [&b""[..], b"\xff\xfe", b"[]", br#"{"hook_event_name": "Novel"}"#] {
        quiet(&s, &["hook", "claude"], input);
    }
    quiet(&s, &["hook", "nonesuch", "--novel"], start);
    quiet(&Sandbox::without_room(), &["hook", "codex"], start);

    let other = rusqlite::Connection::open(s.db()).unwrap();
    other.execute_batch("BEGIN IMMEDIATE").unwrap();
    quiet(&s, &["hook", "gemini"], start);
}

#[test]
fn each_turns_tokens_are_counted_once_and_an_unreadable_transcript_is_reported() {
    let s = Sandbox::new();
    s.json(&["connect", "claude"]);
    let response = |id, output| {
        let usage =
            json!({ "input_tokens": 10, "cache_read_input_tokens": 3, "output_tokens": output });
        let message = json!({ "id": id, "usage": usage, "content": "PRIVATE" });
        format!("{}\r\n", json!({ "type": "assistant", "message": message }))
    };
    let mut transcript = String::new();
    for turn in [
        [response("a", 1), response("a", 7)].concat(),
        String::new(),
        format!("not json\n{}", response("b", 5)),
    ] {
        transcript += &turn;
        s.write("../transcript", &transcript);
        hook(&s, "Stop", json!({ "transcript_path": s.home.join("transcript") }));
    }
    hook(&s, "Stop", json!({ "transcript_path": "/nonexistent" }));

    let events = s.owner().events(None, 10).wait().unwrap();
    let turns: Vec<_> = events
        .iter()
        .flat_map(|it| &it.usage)
        .map(|it| (it.input_tokens, it.output_tokens, it.cache_tokens))
        .collect();
    assert_eq!(turns, [(10, 5, 3), (10, 7, 3)]);
    assert!(!format!("{events:?}").contains("PRIVATE"));
    assert!(s.json(&["doctor"]).to_string().contains("tokens were not recorded"));
}

/// A client in a pane: it registers as Gemini CLI does, shows `screen`, and keeps each line
/// entered.
fn client_in_tmux<'a>(s: &'a Sandbox, setup: &str, screen: &str) -> (Terminal<'a>, Probe) {
    let register =
        r#"echo '{"hook_event_name": "SessionStart"}' | relayroom hook gemini >/dev/null"#;
    let keep_lines = r#"while read -r line; do echo "$line" >>../entered; printf '> '; done"#;
    let terminal = s.terminal(&format!("{register}; {setup} printf '{screen}'; {keep_lines}"));
    terminal.wait_for(&screen[..1]);
    let server =
        Probe::start(&mut s.command(&["mcp", "--client", "gemini"]), "gemini-cli-mcp-client")
            .unwrap();
    (terminal, server)
}

fn entered(s: &Sandbox) -> String {
    std::fs::read_to_string(s.home.join("entered")).unwrap_or_default()
}

#[test]
#[ignore = "needs tmux"]
fn a_draft_and_a_dialog_are_never_typed_into() {
    for (screen, typed) in [("> ", "half a dra"), (r"Allow rm?\n> 1. Yes\n  2. No\n", "")] {
        let s = Sandbox::new();
        let (terminal, _server) = client_in_tmux(&s, "", screen);
        terminal.type_keys(typed);
        terminal.wait_for(typed);
        let before = terminal.screen();
        mail(&s, "x");
        std::thread::sleep(Duration::from_secs(3));
        assert_eq!((terminal.screen(), mail(&s, "y")), (before, json!("waking")));

        terminal.type_keys("\n");
        eventually(|| entered(&s) == format!("{typed}\n{NUDGE}\n"));
    }
}

#[test]
#[ignore = "needs tmux"]
fn a_swallowed_enter_is_unconfirmed_and_a_retry_stacks_no_text() {
    let s = Sandbox::new();
    let (terminal, _server) = client_in_tmux(&s, "stty igncr;", "> ");
    mail(&s, "x");
    terminal.wait_for(NUDGE);
    let room = rusqlite::Connection::open(s.db()).unwrap();
    room.execute("UPDATE wakes SET woken_at = woken_at - 100000", []).unwrap();
    mail(&s, "y");
    eventually(|| {
        room.query_row("SELECT woken_at > unixepoch() * 1000 - 50000 FROM wakes", [], |row| {
            row.get(0)
        })
        .unwrap()
    });
    std::thread::sleep(Duration::from_secs(2));
    assert_eq!((terminal.screen().matches(NUDGE).count(), entered(&s)), (1, String::new()));
    room.execute("UPDATE wakes SET woken_at = woken_at - 100000", []).unwrap();
    assert!(s.json(&["doctor"]).to_string().contains("unconfirmed: main"));
}
