//! Tasks, notes and the roster's branch and state, through servers, hooks, commands and a hub.

use crate::client::Client;
use crate::hooks::waiter;
use crate::sandbox::*;
use std::fs::File;
use std::time::{Duration, SystemTime};

fn row(lead: &mut Client, part: &str) -> Value {
    let roster = lead.call("roster", json!({}));
    roster["parts"].as_array().unwrap().iter().find(|it| it["part"] == part).unwrap().clone()
}

fn task_for(part: &str) -> Value {
    json!({ "to": part, "subject": "PEER", "body": "PEER", "task": true })
}

#[test]
fn an_agent_that_is_cleared_learns_what_it_owes_and_where_it_was() {
    let s = Sandbox::new();
    let mut lead = s.claude("lead");
    let mut api = s.client("claude", &s.worktree("api"), "before", "startup");
    let thread = lead.call("send", task_for("api"))["threadId"].take();
    api.hook("UserPromptSubmit", json!({}));
    api.call("inbox", json!({}));
    let noted = api.call("note", json!({ "text": "Adding tax\nLeft: the tests" }));
    assert_eq!(noted, json!({ "ok": true, "unread": 1 }), "the task is not new mail");
    let working = row(&mut lead, "api");
    assert_eq!(working["state"], "busy");
    assert_eq!(working["note"], "Adding tax");
    assert_eq!(working["tasks"], json!([thread]));

    api.begin("after", "clear");
    assert!(api.briefing.contains(&format!("You owe a result in {}", text(&thread))));
    assert!(api.briefing.contains("your own earlier words:\nAdding tax\nLeft: the tests"));
    assert!(!api.briefing.contains("PEER"));
    assert_eq!(row(&mut lead, "api")["state"], "idle");
    lead.begin("lead", "compact");
    assert!(lead.briefing.contains(&format!("You wait for a result in {}", text(&thread))));
    assert!(!lead.briefing.contains("tax"));

    api.call("reply", json!({ "threadId": thread, "body": "Merged.", "done": true }));
    assert_eq!(row(&mut lead, "api")["tasks"], json!(null));
}

#[test]
fn a_briefing_with_the_longest_note_and_many_tasks_stays_within_6_kb() {
    let s = Sandbox::new();
    s.lift_limits();
    let mut api = s.server("api");
    let mut lead = s.claude("lead");
    for number in 0..40 {
        s.json(&["part", "add", &format!("{number:a>32}")]);
        let entry = s.learn(&format!("{number} {}", "long ".repeat(20)), "x");
        s.as_owner(&["knowledge", "confirm", &entry]);
        let task = |to| json!({ "to": to, "subject": number, "body": "x", "task": true });
        lead.call("send", task("api"));
        api.request("tools/call", json!({ "name": "send", "arguments": task("main") })).unwrap();
    }
    let note = "n".repeat(relayroom_core::limits::NOTE_BYTES);
    lead.call("note", json!({ "text": note }));
    lead.begin("cleared", "clear");
    assert!(lead.briefing.len() <= 6_000, "{}", lead.briefing.len());
    assert!(lead.briefing.contains(&note));
    assert_eq!(lead.briefing.matches(" and 28 more").count(), 2, "{}", lead.briefing);
}

#[test]
fn hooks_follow_the_branch_in_either_of_gits_formats() {
    for format in ["files", "reftable"] {
        let s = Sandbox::without_room();
        // Git before 2.45 has only files.
        let migrate = ["init", "-q", "--ref-format", format, "../new"];
        if s.program("git").args(migrate).output().unwrap().status.success() {
            std::fs::remove_dir_all(&s.repo).unwrap();
            std::fs::rename(s.home.join("new"), &s.repo).unwrap();
            s.git("commit -q --allow-empty -m Start");
        }
        let s = s.with_room();
        let mut api = s.client("claude", &s.worktree("api"), "a", "startup");
        assert_eq!(row(&mut api, "api")["branch"], "api");
        let long = format!("feature/{}", "x".repeat(150));
        for (change, branch) in [
            ("switch -qc tax", json!("tax")),
            ("commit -q --allow-empty -m Tax", json!("tax")),
            ("update-ref AUTO_MERGE HEAD", json!("tax")),
            (&format!("switch -qc {long}"), json!(long)),
            ("switch -q --detach", json!(null)),
        ] {
            s.git(&format!("-C ../api {change}"));
            api.news();
            assert_eq!(row(&mut api, "api")["branch"], branch, "{format}: {change}");
        }
    }
}

#[test]
fn an_interrupted_turn_does_not_stay_busy() {
    let s = Sandbox::new();
    let mut lead = s.claude("lead");
    lead.hook("UserPromptSubmit", json!({}));
    assert_eq!(row(&mut lead, "main")["state"], "busy");
    let mark = lead.shell("find .git/relayroom -name busy");
    let mark = File::open(s.repo.join(mark.trim())).unwrap();
    mark.set_modified(SystemTime::now() - Duration::from_mins(3)).unwrap();
    eventually(|| row(&mut lead, "main")["state"] == "idle");
}

#[test]
fn deleting_a_worktree_in_mid_task_wakes_the_idle_lead() {
    let s = Sandbox::new();
    s.worktree("api");
    let _server = s.server("main");
    s.json(&["send", "--to", "api", "--task", "--subject", "Tax", "Add it."]);
    let mut idle_lead = waiter(&s, "cli");
    s.git("worktree remove ../api");
    eventually(|| idle_lead.try_wait().unwrap().is_some());
    assert_eq!(idle_lead.wait().unwrap().code(), Some(2));
    let notices = s.whole_inbox("body");
    assert_eq!(notices.len(), 1);
    assert!(text(&notices[0]).starts_with("api has left"));
}

#[test]
fn a_question_and_its_answer_take_five_calls() {
    let s = Sandbox::new();
    let mut lead = s.claude("lead");
    let mut api = s.client("claude", &s.worktree("api"), "a", "startup");
    let wait = json!({ "waitSeconds": 30 });
    let asked = lead.call("send", json!({ "to": "api", "subject": "Totals", "body": "Cents?" }));
    let thread = &asked["threadId"];
    assert_eq!(api.call("inbox", wait.clone())["messages"][0]["body"], "Cents?");
    let replied = api.call("reply", json!({ "threadId": thread, "body": "Yes." }));
    assert_eq!(lead.call("inbox", wait)["messages"][0]["body"], "Yes.");
    let closed = lead.call("close", json!({ "threadId": thread }));
    assert_eq!(replied["unread"], json!(null));
    assert_eq!(closed["unread"], json!(null));
}

#[test]
fn tasks_notes_and_broadcasts_work_through_a_hub() {
    let s = Sandbox::new();
    let [api, web] = ["api", "web"].map(|part| s.token(part));
    let hub = s.serve();
    let as_api = |arguments: &[&str]| json_of(s.remote(&hub, &api, arguments).arg("--json"));
    let thread = hub.call(&web, "send", task_for("*"))["threadId"].take();
    assert_eq!(as_api(&["note", "Adding tax"])["new"], 1);
    let mut hook = s.remote(&hub, &api, &["hook", "claude"]);
    with_input(&mut hook, r#"{"hook_event_name": "UserPromptSubmit"}"#);
    let row = hub.call(&web, "roster", json!({}))["parts"][0].take();
    assert_eq!(row["state"], "busy");
    assert_eq!(row["note"], "Adding tax");
    assert_eq!(row["tasks"], json!([thread]));

    as_api(&["inbox"]);
    hub.call(&web, "send", json!({ "to": "api", "subject": "Also", "body": "The form." }));
    let waited = as_api(&["inbox", "--wait", "30"]);
    assert_eq!(waited["messages"][0]["body"], "The form.");
    assert_eq!(waited["messages"][1]["preview"], "PEER");

    let done = as_api(&["reply", text(&thread), "--done", "Merged."]);
    assert_eq!(done["delivery"].as_array().unwrap().len(), 1);
    let threads = as_api(&["threads", "--mine", "--with", "main"])["threads"].take();
    assert_eq!(threads[0]["owedBy"], json!(["main"]));
    assert_eq!(threads[0]["lastWriter"], "api");
}
