//! The dashboard's pages about threads, parts and events.

use crate::dashboard::{Browser, owner_key};
use crate::sandbox::*;
use relayroom_core::event::EventRequest;
use relayroom_core::mail::{InboxRequest, ReplyRequest, SendRequest};
use relayroom_core::roster::{Attendance, NoteRequest, WorkReport, WorkState};
use relayroom_core::{Agent, AgentHandle, ThreadId, settings::Setting, wake::ClaimWake};

fn join<const N: usize>(s: &Sandbox, parts: [&str; N]) -> [AgentHandle; N] {
    let owner = s.owner();
    parts.map(|part| owner.project().join(part).wait().unwrap())
}

fn send(from: &AgentHandle, to: &str, subject: &str, body: &str) -> ThreadId {
    from.send(SendRequest::new(subject, body).to([to])).wait().unwrap().thread_id
}

#[track_caller]
fn assert_shows(browser: &Browser<'_>, path: &str, shown: &[&str], not_shown: &[&str]) {
    let page = browser.get(path).body;
    for (texts, expected) in [(shown, true), (not_shown, false)] {
        for text in texts {
            assert_eq!(page.contains(text), expected, "{text} in {path}: {page}");
        }
    }
}

/// What follows the first `start`, up to the next quote.
fn after<'a>(page: &'a str, start: &str) -> &'a str {
    page.split_once(start).unwrap().1.split('"').next().unwrap()
}

#[test]
fn a_member_writes_to_any_parts_or_to_all() {
    let s = Sandbox::new();
    let agents = join(&s, ["api", "db", "web"]);
    let hub = s.serve();
    let owner = Browser::sign_in(&hub, &owner_key(&s));
    let unread = || agents.each_ref().map(|it| it.inbox(InboxRequest::default()).wait().unwrap());
    let counts = || unread().map(|inbox| inbox.messages.len());

    assert_eq!(owner.act("send", "to=api&to=web&subject=Tax&body=Add&task=true"), 303);
    assert_eq!(counts(), [1, 0, 1]);
    let thread = unread()[0].messages[0].thread_id;
    for path in ["/threads".into(), format!("/threads/{thread}")] {
        assert_shows(&owner, &path, &[r#"name="to" value="db""#, r#"value="*""#, "owed by"], &[]);
    }
    assert_eq!(owner.act("reply", &format!("thread={thread}&to=db&body=You+too")), 303);
    assert_eq!(counts(), [1, 1, 1]);
    assert_eq!(owner.act("reply", &format!("thread={thread}&to=*&body=Everyone")), 303);
    assert_eq!(counts(), [2, 2, 2]);
}

#[test]
fn a_long_thread_opens_at_what_waits_and_a_reply_clears_only_what_was_shown() {
    let s = Sandbox::new();
    s.lift_limits();
    let [api, _] = join(&s, ["api", "web"]);
    let thread = send(&api, "web", "Long", "m0.");
    for position in 1..130 {
        let reply = ReplyRequest::new(thread, format!("m{position}."));
        let needs_human = [10, 120].contains(&position);
        api.reply(ReplyRequest { needs_human, ..reply }).wait().unwrap();
    }
    let hub = s.serve();
    let owner = Browser::sign_in(&hub, &owner_key(&s));
    let page = |query: &str| format!("/threads/{thread}{query}");
    let start = || owner.get(&page("")).body.split_once("data-start").unwrap().1.to_owned();
    let reply_from = |query: &str, body: &str| {
        let shown = owner.get(&page(query)).body;
        let version = after(&shown, r#"name="version" value=""#);
        let form = format!("thread={thread}&version={version}&body={body}");
        assert_eq!(owner.act("reply", &form), 303);
        s.owner().conversation(thread, None, 0).wait().unwrap().waiting
    };

    assert_eq!(after(&start(), "?raw="), "10");
    assert_shows(&owner, &page(""), &["?before=7", "?from=57", "1 message waits"], &["m57."]);
    assert_shows(&owner, &page("?from=57"), &["m57.", "m106.", "?from=107"], &["m56.", "m107."]);
    assert_eq!(reply_from("?from=57", "Neither"), [10, 120]);
    assert_eq!(reply_from("", "First"), [120]);
    assert_eq!(reply_from("", "Second"), [0; 0]);
    assert_eq!(after(&start(), "?raw="), "132");
    for query in ["?at=4294967295", "?from=4294967295", "?before=0"] {
        assert_eq!(owner.get(&page(query)).status, 200);
    }
    assert_eq!(owner.get(&page("?raw=4294967295")).status, 404);
}

#[test]
fn threads_are_filtered_and_a_search_leads_to_its_hit_or_its_id() {
    let s = Sandbox::new();
    let [api, web] = join(&s, ["api", "web"]);
    let thread = send(&api, "web", "Totals", "In cents?");
    let reply = ReplyRequest::new(thread, "Mind the rounding in __init__.py\u{200b}");
    let message = web.reply(reply).wait().unwrap().message_id;
    let asked = send(&api, "human", "Old tables", "Drop them?");
    let hub = s.serve();
    let owner = Browser::sign_in(&hub, &owner_key(&s));
    let hit = format!("/threads/{thread}?at=1");

    assert_shows(&owner, "/threads", &["/agents/api", "2 messages", "asks you"], &[]);
    assert_shows(&owner, "/threads?waiting=true", &["Old tables"], &["Totals"]);
    assert_shows(&owner, "/threads?part=web", &["Totals"], &["Old tables"]);
    assert_shows(&owner, "/threads?q=rounding", &["the <mark>rounding</mark> in", &hit], &[]);
    assert_shows(&owner, "/search?q=rounding", &[&hit], &[]);
    assert_shows(&owner, &format!("/threads?q={message}"), &[&hit], &["No thread"]);
    assert_shows(&owner, &format!("/threads?q={asked}"), &["Old tables"], &["Totals"]);
    assert_shows(&owner, &hit, &["sought", "__init__.py"], &[]);
    assert_shows(&owner, &format!("/threads/{thread}?raw=1"), &[r"__init__.py\u{200b}"], &[]);

    assert_shows(&owner, "", &["asks you", "api: Drop them?"], &[]);
    assert_eq!(owner.act("dismiss", &format!("thread={asked}&version=1")), 303);
    assert_shows(&owner, "", &["Nothing needs a person."], &[]);

    assert_eq!(owner.act("thread-status", &format!("thread={thread}&status=holding")), 303);
    web.reply(ReplyRequest::new(thread, "Going on")).wait().unwrap();
    assert_shows(&owner, "/threads?status=holding", &["Totals"], &[]);
}

#[test]
fn a_parts_page_says_what_it_is_doing_and_why_it_is_not_answering() {
    let s = Sandbox::new();
    let [api, web] = join(&s, ["api", "web"]);
    s.owner().set(Setting::ThreadWakesPerHour, 1).wait().unwrap();
    s.token("web");
    web.note(NoteRequest::new("Tax\nThe tests are left")).wait().unwrap();
    let work = WorkReport { branch: Some("add-tax".into()), state: WorkState::Idle };
    web.report_work(work).wait().unwrap();
    let request = SendRequest::new("Add tax", "Please").to(["web"]).task();
    let thread = api.send(request).wait().unwrap().thread_id;
    assert!(web.claim_wake(ClaimWake {}).wait().unwrap().ok);
    web.inbox(InboxRequest::default()).wait().unwrap();
    api.reply(ReplyRequest::new(thread, "Well?")).wait().unwrap();
    let hub = s.serve();
    let owner = Browser::sign_in(&hub, &owner_key(&s));

    let connection = 1.try_into().unwrap();
    web.attend(Attendance { connection, client: Some("X".into()), wakes: true }).wait().unwrap();
    let facts = ["tests are left", "add-tax", "owes it to", "api: Well?", "1 of ", "by owner"];
    assert_shows(&owner, "/agents/web", &facts, &[]);
    for path in ["/agents", "/agents/web"] {
        assert_shows(&owner, path, &["a thread that ran away"], &[">ready<"]);
    }
    let limited = json!({ "resetAt": "2999-01-01T00:00:00Z" });
    web.event(EventRequest::new("limited", limited)).wait().unwrap();
    assert_shows(&owner, "/agents/web", &["out of quota until <time", "resetAt"], &[]);

    assert_eq!(owner.act("part-status", "part=web&status=removed"), 303);
    assert_shows(&owner, "/agents/web", &["took it off the roster"], &["out of quota"]);
    assert_eq!(owner.get("/agents/nobody").status, 404);
}

#[test]
fn events_are_filtered_and_an_error_is_shown_whole_as_text() {
    let s = Sandbox::new();
    let [api, web] = join(&s, ["api", "web"]);
    let trace = format!("Boom\n{}  at the end", "  at a frame\n".repeat(200));
    let detail = json!({ "message": trace, "request": { "paths": ["C:\\a", "b"] } });
    api.event(EventRequest::new("ERROR", detail)).wait().unwrap();
    web.event(EventRequest::new("deploy", json!({ "to": "staging" }))).wait().unwrap();
    let hub = s.serve();
    let owner = Browser::sign_in(&hub, &owner_key(&s));
    assert_shows(&owner, "/events?type=error", &[&trace, r"<pre>C:\a</pre>"], &["staging"]);
    assert_shows(&owner, "/events?part=web&type=", &["staging"], &["Boom"]);
    assert_shows(&owner, "/events?part=web&type=error", &["No event matches."], &[]);
}
