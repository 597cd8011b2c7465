//! What a member sees of threads, parts and events.

use crate::scene::*;
use relayroom_core::files::{Edits, Finding};
use relayroom_core::oversight::{EventFilter, PartReport, Stage};
use relayroom_core::waiting::Reason;
use relayroom_core::wake::{CONFIRM_TIME, ClaimWake, Wake};

fn listed(s: &Scene, filter: ThreadFilter) -> Vec<ThreadId> {
    s.owner.threads(filter, 50).wait().unwrap().threads.iter().map(|it| it.id).collect()
}

fn report(s: &Scene, part: &str) -> PartReport {
    s.owner.part(name(part), 10).wait().unwrap()
}

fn hold(thread: ThreadId) -> CloseRequest {
    CloseRequest { status: Some(ThreadStatus::Holding), ..CloseRequest::new(thread) }
}

fn go_online(agent: &AgentHandle) {
    let connection = 1.try_into().unwrap();
    agent.attend(Attendance { connection, client: Some("X".into()), wakes: true }).wait().unwrap();
}

fn wake_and_read(agent: &AgentHandle) {
    assert!(agent.claim_wake(ClaimWake {}).wait().unwrap().ok);
    agent.inbox(InboxRequest::default()).wait().unwrap();
}

on_every_store!(
    fn only_a_member_ends_a_members_hold(s: &Scene) {
        let thread = s.ask("Deploy", "Now?");
        let status = || s.owner.conversation(thread, None, 0).wait().unwrap().thread.status;
        s.web.close(hold(thread)).wait()?;
        s.web.reply(ReplyRequest::new(thread, "Back to it")).wait()?;
        assert_eq!(status(), ThreadStatus::Answered);

        s.web.close(hold(thread)).wait()?;
        s.owner.close(hold(thread), 2).wait()?;
        for agent in [&s.web, &s.api] {
            agent.close(hold(thread)).wait()?;
            agent.reply(ReplyRequest::new(thread, "Going on")).wait()?;
            let refusal = agent.close(CloseRequest::new(thread)).wait().unwrap_err();
            assert_eq!((refusal.code, status()), (Code::Conflict, ThreadStatus::Holding));
        }
        s.owner.reply(ReplyRequest::new(thread, "Go"), 4).wait()?;
        assert_eq!(status(), ThreadStatus::Answered);
        s.api.close(CloseRequest::new(thread)).wait()?;
    }

    fn threads_are_filtered_and_a_search_says_which_message_matched(s: &Scene) {
        let plain = s.ask("Totals", "In cents?");
        s.web.reply(ReplyRequest::new(plain, "Mind the rounding")).wait()?;
        let request = SendRequest::new("Tables", "Drop them?").to(["human"]);
        let asked = s.main.send(SendRequest { tags: vec!["DB".into()], ..request }).wait()?;
        let task = s.main.send(SendRequest::new("Tax", "Add it").to(["web"]).task()).wait()?;
        let (asked, task) = (asked.thread_id, task.thread_id);

        let any = ThreadFilter::default;
        assert_eq!(listed(s, any()), [task, asked, plain]);
        assert_eq!(listed(s, ThreadFilter { waiting: true, ..any() }), [asked]);
        assert_eq!(listed(s, ThreadFilter { owed: true, ..any() }), [task]);
        assert_eq!(listed(s, ThreadFilter { owed: true, waiting: true, ..any() }), []);
        assert_eq!(listed(s, ThreadFilter { tag: Some("db".into()), ..any() }), [asked]);
        assert_eq!(listed(s, ThreadFilter { part: Some(name("web")), ..any() }), [task, plain]);

        let first = s.owner.threads(any(), 2).wait()?;
        assert_eq!(first.threads[1].waits, Some(Reason::Question));
        assert_eq!(listed(s, ThreadFilter { cursor: first.next, ..any() }), [plain]);

        let search = ThreadFilter { words: Some("rounding".into()), ..any() };
        let hit = s.owner.threads(search, 9).wait()?.threads.remove(0).hit.unwrap();
        assert_eq!((hit.position, hit.text.as_str()), (1, "Mind the rounding"));
    }

    fn a_part_says_what_holds_its_wakes_and_until_when(s: &Scene) {
        s.owner.set(Setting::WakesPerHour, 1).wait()?;
        go_online(&s.web);
        s.ask("First", "x");
        wake_and_read(&s.web);
        s.ask("Second", "x");
        let web = report(s, "web");
        assert_eq!((web.wakes.used, web.wakes.limit, web.woken_at), (1, 1, Some(s.world.now())));
        assert_eq!(web.detail.wake, Wake::OverBudget);
        assert_eq!(web.detail.wake_held_until, Some(s.world.now() + 60 * MINUTE));

        let reset = s.world.now() + 5 * MINUTE;
        s.web.event(EventRequest::new("limited", json!({ "resetAt": reset }))).wait()?;
        let web = report(s, "web").detail;
        assert_eq!((web.wake, web.wake_held_until), (Wake::Parked, Some(reset)));
    }

    fn a_part_whose_mail_is_in_a_runaway_thread_is_not_ready(s: &Scene) {
        s.owner.set(Setting::ThreadWakesPerHour, 1).wait()?;
        go_online(&s.web);
        let thread = s.ask("Loop", "x");
        wake_and_read(&s.web);
        s.api.reply(ReplyRequest::new(thread, "Again")).wait()?;
        let web = report(s, "web").detail;
        assert_eq!((web.wake, web.runaway), (Wake::Quiet, Some(thread)));
        assert_eq!(s.owner.parts().wait()?.pop(), Some(web));
    }

    fn a_removed_part_has_no_failed_wake(s: &Scene) {
        s.ask("Hello", "x");
        s.web.claim_wake(ClaimWake {}).wait()?;
        s.pass(CONFIRM_TIME);
        assert_eq!(report(s, "web").detail.wake, Wake::Unconfirmed);
        s.owner.set_part_status(name("web"), PartStatus::Removed).wait()?;
        assert_eq!(report(s, "web").detail.wake, Wake::None);
    }

    fn a_read_counts_as_activity_and_a_peek_does_not(s: &Scene) {
        s.pass(DAY);
        let last_active = || report(s, "web").detail.last_active_at;
        s.web.call(RosterRequest::default(), CallOptions::PEEK).wait()?;
        assert_ne!(last_active(), Some(s.world.now()));
        // On a loaded machine a read does not wait for its record.
        let is_recorded = |_| {
            s.web.roster(RosterRequest::default()).wait().unwrap();
            last_active() == Some(s.world.now())
        };
        assert!((0..60).any(is_recorded));
    }

    fn a_report_has_a_parts_debts_mail_and_edits(s: &Scene) {
        s.api.send(SendRequest::new("Tax", "Add it").to(["web"]).task()).wait()?;
        s.web.inbox(InboxRequest::default()).wait()?;
        s.web.send(SendRequest::new("Rates", "Which?").to(["main"]).task()).wait()?;
        s.ask("Later", "x");
        for (worktree, agent, paths) in [(1, &s.web, &["a", "z"][..]), (2, &s.api, &["z"])] {
            let paths = paths.iter().map(|&it| it.into()).collect();
            agent.report_edits(Edits { worktree, finding: Finding::Made, paths }).wait()?;
        }
        let web = report(s, "web");
        assert_eq!(Vec::from_iter(web.debts.iter().map(|it| &it.subject)), ["Tax", "Rates"]);
        let stages = web.mail.iter().map(|(message, stage)| (message.subject.as_str(), *stage));
        assert_eq!(Vec::from_iter(stages), [("Later", Stage::Stored), ("Tax", Stage::Seen)]);
        assert_eq!(web.edits, [("z".into(), vec![name("api")]), ("a".into(), vec![])]);
        assert_eq!(s.owner.first_overlaps(1).wait()?["z"], [name("api"), name("web")]);
        assert_eq!(s.owner.part(name("nobody"), 1).wait().unwrap_err().code, Code::NotFound);
    }

    fn events_are_found_by_part_and_by_type_in_any_case(s: &Scene) {
        let reports = [(&s.api, "error"), (&s.web, "Error"), (&s.web, "deploy")];
        let ids = reports.map(|(agent, kind)| {
            agent.event(EventRequest::new(kind, json!({}))).wait().unwrap().event_id
        });
        let find = |part: Option<&str>, kind: Option<&str>, before| {
            let filter = EventFilter { part: part.map(name), kind: kind.map(Into::into), before };
            Vec::from_iter(s.owner.find_events(filter, 9).wait().unwrap().iter().map(|it| it.id))
        };
        assert_eq!(find(Some("web"), None, None), [ids[2], ids[1]]);
        assert_eq!(find(None, Some("error"), None), [ids[1], ids[0]]);
        assert_eq!(find(None, Some("error"), Some(ids[1])), [ids[0]]);
        assert_eq!(find(Some("web"), Some("error"), None), [ids[1]]);
        assert_eq!(s.owner.event_kinds().wait()?, ["Error", "deploy", "error"]);
    }
);

#[test]
fn a_filter_that_few_threads_pass_stops_early_and_goes_on_from_there() {
    let s = Scene::in_memory();
    s.lift_limits();
    let oldest = s.main.send(SendRequest::new("Rare", "x").to(["web"])).wait().unwrap().thread_id;
    for number in 0..1_600 {
        s.ask(&number.to_string(), "x");
    }
    let filter = ThreadFilter { part: Some(name("main")), ..ThreadFilter::default() };
    let first = s.owner.threads(filter.clone(), 50).wait().unwrap();
    assert_eq!(first.threads, []);
    assert_eq!(listed(&s, ThreadFilter { cursor: first.next, ..filter }), [oldest]);
}
