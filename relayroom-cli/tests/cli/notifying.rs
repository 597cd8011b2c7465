//! Notifications. A sandbox has no desktop: its environment is cleared, and its HOME is its own.

use crate::hooks::hook;
use crate::sandbox::*;
use crate::served::Served;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;
use std::{fs, thread};

const HOSTILE: &str = "$(touch x) `touch x`; \"'<!channel> @here https://a.example/b 用户";

fn ask(s: &Sandbox, subject: &str) -> Value {
    s.json(&["send", "--to", "human", "--subject", subject, "BODY"])["threadId"].take()
}

fn add_recorder(s: &Sandbox) {
    s.json(&["notify", "add", "--command", "cat >> notified"]);
}

/// The input of each run of the recorder, once it has been told of so many items.
fn runs(s: &Sandbox, items: u64) -> Vec<Value> {
    let mut runs: Vec<Value> = Vec::new();
    eventually(|| {
        let lines = fs::read_to_string(s.home.join("notified")).unwrap_or_default();
        runs = lines.lines().flat_map(serde_json::from_str).collect();
        runs.iter().filter_map(|run| run["count"].as_u64()).sum::<u64>() >= items
    });
    runs
}

fn subjects(runs: &[Value]) -> Vec<&str> {
    let items = runs.iter().flat_map(|run| run["others"].as_array().unwrap().iter().chain([run]));
    let mut subjects: Vec<_> = items.map(|item| text(&item["subject"])).collect();
    subjects.sort_unstable();
    subjects
}

/// Answers one request, and gives its body.
fn receive(listener: &TcpListener, status: u16) -> String {
    let mut stream = BufReader::new(listener.accept().unwrap().0);
    let head = stream.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty());
    let head: Vec<_> = head.map(|line| line.to_lowercase()).collect();
    let length = head.iter().find_map(|line| line.strip_prefix("content-length: ")).unwrap();
    let mut body = vec![0; length.parse().unwrap()];
    stream.read_exact(&mut body).unwrap();
    write!(stream.get_mut(), "HTTP/1.1 {status} X\r\ncontent-length: 0\r\n\r\n").unwrap();
    String::from_utf8(body).unwrap()
}

fn add_webhook(s: &Sandbox, format: &str) -> TcpListener {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/SECRET", listener.local_addr().unwrap());
    s.json(&["notify", "add", "--webhook", &url, "--format", format]);
    listener
}

pub(crate) fn each_item_notifies_once_through(s: &Sandbox, hubs: &[Served]) {
    add_recorder(s);
    let token = s.token("api");
    let question = |subject| json!({ "to": "human", "subject": subject, "body": "x" });
    let shared = json!({ "to": "main", "subject": "Shared", "body": "x" });
    let thread = &hubs[0].call(&token, "send", shared)["threadId"];
    thread::scope(|scope| {
        for (n, hub) in hubs.iter().cycle().take(6).enumerate() {
            let reply = json!({ "threadId": thread, "body": n.to_string(), "needsHuman": true });
            scope.spawn(|| assert!(hub.call(&token, "reply", reply)["messageId"].is_string()));
        }
    });
    hubs[hubs.len() - 1].call(&token, "send", question("Then"));
    assert_eq!(subjects(&runs(s, 2)), ["Shared", "Then"]);
}

#[test]
fn a_command_gets_a_question_once_whatever_its_subject_holds() {
    let s = Sandbox::new();
    add_recorder(&s);
    let thread = ask(&s, HOSTILE);
    let expected = json!({
        "project": "shop",
        "reason": "question",
        "from": "main",
        "subject": HOSTILE,
        "threadId": thread,
        "count": 1,
        "others": [],
    });
    assert_eq!(runs(&s, 1), [expected]);

    s.json(&["reply", text(&thread), "--needs-human", "And this?"]);
    s.server("api").call("send", json!({ "to": "human", "subject": "Next", "body": "x" })).unwrap();
    assert_eq!(subjects(&runs(&s, 2)), [HOSTILE, "Next"]);
    assert!(!s.home.join("x").exists());
}

#[test]
fn a_hub_notifies_once_for_each_item() {
    let s = Sandbox::new();
    each_item_notifies_once_through(&s, &[s.serve()]);
}

#[test]
fn a_burst_from_many_processes_is_gathered_and_none_is_lost() {
    let s = Sandbox::new();
    add_recorder(&s);
    // While this is held no courier starts, as if one were pausing.
    s.write("../.local/state/relayroom/notifications.lock", "");
    let duty = fs::File::open(s.home.join(".local/state/relayroom/notifications.lock")).unwrap();
    duty.lock().unwrap();
    let all = ["1", "2", "3", "4", "5", "6", "7", "8", "9"];
    thread::scope(|scope| {
        for subject in &all[..8] {
            scope.spawn(|| ask(&s, subject));
        }
    });
    duty.unlock().unwrap();
    ask(&s, all[8]);
    let runs = runs(&s, 9);
    assert_eq!((runs.len(), subjects(&runs)), (1, all.into()));
}

#[test]
fn a_notifier_that_hangs_or_fails_holds_up_nothing() {
    let s = Sandbox::new();
    s.write("../hang", "");
    let hangs = "while [ -e hang ]; do sleep 0.1; done; touch ended";
    s.json(&["notify", "add", "--command", hangs]);
    s.json(&["notify", "add", "--command", "echo No pager >&2; exit 3"]);
    add_recorder(&s);
    for (subject, count) in [("One", 1), ("Two", 2)] {
        ask(&s, subject);
        runs(&s, count);
    }
    assert!(!s.home.join("ended").exists());
    let failure = || s.json(&["notify", "list"])["notifiers"][1]["failure"].take();
    eventually(|| failure() == "No pager (exit status: 3)");
}

#[test]
fn a_webhook_gets_no_mention_or_link() {
    let s = Sandbox::new();
    let [slack, ntfy] = ["json", "text"].map(|format| add_webhook(&s, format));
    ask(&s, HOSTILE);
    let [slack, ntfy] = [receive(&slack, 200), receive(&ntfy, 200)];
    assert_eq!(serde_json::from_str::<Value>(&slack).unwrap()["text"], ntfy);
    assert!(ntfy.starts_with("shop: main has a question: $(touch x)"), "{ntfy}");
    for live in ["<", "@", "://", "a.example", "BODY"] {
        assert!(!slack.contains(live), "{live} in {slack}");
    }
}

#[test]
fn a_failing_webhook_fails_the_test_and_keeps_its_secret() {
    let s = Sandbox::without_room();
    let listener = add_webhook(&s, "json");
    let server = thread::spawn(move || receive(&listener, 404));
    let output = s.command(&["notify", "test"]).output().unwrap();
    let table = String::from_utf8(output.stdout).unwrap();
    assert!(table.contains("failed: it answered 404"), "{table}");
    assert!(!table.contains("SECRET"), "{table}");
    assert_eq!(output.status.code(), Some(1));
    server.join().unwrap();
}

#[test]
#[cfg(target_os = "linux")]
fn the_desktop_is_told_with_no_word_of_the_agents() {
    let s = Sandbox::new();
    s.write("../bin/notify-send", "#!/bin/sh\necho \"$@\" >> desktop\n");
    fs::set_permissions(s.home.join("bin/notify-send"), PermissionsExt::from_mode(0o700)).unwrap();
    let mut send = s.command(&["send", "--json", "--to", "human", "--subject", HOSTILE, "x"]);
    json_of(send.env("PATH", s.home.join("bin")).env("WAYLAND_DISPLAY", "stand-in"));
    let expected = "--app-name=RelayRoom -- RelayRoom shop: main has a question\n";
    eventually(|| fs::read_to_string(s.home.join("desktop")).is_ok_and(|it| it == expected));
}

#[test]
fn the_person_who_types_is_told_once_and_the_model_is_not() {
    let s = Sandbox::new();
    let prompt = |words: &str| hook(&s, "UserPromptSubmit", json!({ "prompt": words }));
    ask(&s, "May I drop legacy_orders?");
    assert_eq!(prompt(relayroom_core::wake::NUDGE), Value::Null);
    let line = "shop: main has a question: May I drop legacy_orders?\n\
                Run `relayroom review` in a terminal.";
    assert_eq!(prompt("Go on"), json!({ "systemMessage": line }));
    assert_eq!(prompt("Go on"), Value::Null);

    s.json(&["notify", "remove", "client"]);
    ask(&s, "And carts?");
    assert_eq!(prompt("Go on"), Value::Null);
}

#[test]
fn managing_notifiers_reads_well_and_is_not_for_agents() {
    let script = "
        relayroom notify list
        relayroom notify add --command 'cat > last.json'
        relayroom notify add --command 'cat > last.json'
        relayroom notify add --webhook hooks.example/path
        CLAUDE_CODE_SESSION_ID=1 relayroom notify add --command true
        CODEX_THREAD_ID=1 relayroom notify remove 1
        relayroom notify remove desktop
        relayroom notify test
        cat ~/last.json
        relayroom notify remove 1
        relayroom notify remove 1
        relayroom notify add --desktop
        relayroom notify list --json";
    pinned("notify", &Sandbox::without_room().transcript(script));
}
