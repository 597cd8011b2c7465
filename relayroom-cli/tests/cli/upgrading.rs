//! What an agent is told when RelayRoom is upgraded under its client.

use crate::sandbox::*;
use relayroom_core::store::SCHEMA_VERSION;
use std::fs::File;

pub(crate) const VERSION_1: &str =
    concat!(env!("CARGO_MANIFEST_DIR"), "/../relayroom-core/tests/room/fixtures/version_1.db");

fn with_version_1_room() -> Sandbox {
    let s = Sandbox::without_room();
    s.write(".git/relayroom/room.db", std::fs::read(VERSION_1).unwrap());
    s
}

fn version(s: &Sandbox) -> u32 {
    let room = rusqlite::Connection::open(s.db()).unwrap();
    room.query_row("PRAGMA user_version", [], |row| row.get(0)).unwrap()
}

fn hook(s: &Sandbox, event: &str, conversation: &str) -> String {
    let input = json!({ "hook_event_name": event, "session_id": conversation });
    let output = with_input(&mut s.command(&["hook", "claude"]), input.to_string());
    assert!(output.status.success());
    String::from_utf8(output.stdout).unwrap()
}

#[track_caller]
fn assert_tells_each_conversation_once(s: &Sandbox, words: &str) {
    for conversation in ["one", "two"] {
        let answer: Value = serde_json::from_str(&hook(s, "PostToolUse", conversation)).unwrap();
        let context = text(&answer["hookSpecificOutput"]["additionalContext"]);
        assert!(context.contains(words), "{context}");
    }
    for event in ["PostToolUse", "UserPromptSubmit", "Stop"] {
        assert_eq!(hook(s, event, "one"), "");
    }
}

#[test]
fn a_hook_leaves_an_older_room_as_it_is_and_asks_for_a_restart() {
    let s = with_version_1_room();
    assert_tells_each_conversation_once(&s, "restart the client");
    assert_eq!(version(&s), 1);

    let _restarted = s.server("main");
    assert_eq!(version(&s), SCHEMA_VERSION);
    assert!(!hook(&s, "SessionStart", "three").contains("restart"));
}

#[test]
fn an_agent_that_has_not_been_told_hears_before_its_turn_ends() {
    let answer: Value = serde_json::from_str(&hook(&with_version_1_room(), "Stop", "one")).unwrap();
    assert_eq!(answer["decision"], "block");
    assert!(text(&answer["reason"]).contains("restart the client"));
}

#[test]
fn a_newer_room_stops_a_running_servers_reads_and_its_hooks_ask_for_an_upgrade() {
    let s = Sandbox::new();
    let mut server = s.server("main");
    rusqlite::Connection::open(s.db()).unwrap().execute_batch("PRAGMA user_version = 99").unwrap();
    let refusal = server.call("threads", json!({})).unwrap().to_string();
    assert!(refusal.contains("upgrade RelayRoom and restart it"), "{refusal}");
    assert_tells_each_conversation_once(&s, "upgrade RelayRoom here and restart the client");
}

#[test]
fn a_waker_of_an_earlier_release_is_a_reason_to_restart() {
    let s = Sandbox::new();
    // As that release does, it holds the lock and writes nothing in it.
    s.write(".git/relayroom/claude/waker", "");
    let waker = File::open(s.repo.join(".git/relayroom/claude/waker")).unwrap();
    waker.lock().unwrap();
    assert_tells_each_conversation_once(&s, "restart the client");
    waker.unlock().unwrap();
    assert_eq!(hook(&s, "PostToolUse", "three"), "");
}

#[test]
fn a_waiting_hook_wakes_its_agent_when_a_later_release_migrates_the_room() {
    let s = Sandbox::new();
    // In a turn, with mail, the waiter keeps looking at the room.
    hook(&s, "UserPromptSubmit", "one");
    s.json(&["part", "add", "api"]);
    s.json(&["send", "--part", "api", "--urgent", "--subject", "Totals", "Cents?"]);
    let waiter = crate::hooks::waiter(&s, "cli");
    eventually(|| s.repo.join(".git/relayroom/claude/waker").exists());
    let room = rusqlite::Connection::open(s.db()).unwrap();
    room.execute_batch("PRAGMA user_version = 99").unwrap();
    std::fs::remove_file(s.repo.join(".git/relayroom/claude/busy")).unwrap();
    let woken = waiter.wait_with_output().unwrap();
    assert_eq!(woken.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&woken.stderr).contains("restart the client"));
}
