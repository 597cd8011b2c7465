//! What a part is doing, and what it has already seen.

use crate::scene::*;
use relayroom_core::briefing::BriefingRequest;
use relayroom_core::purge::{Place, Purge};

fn busy_on(branch: &str) -> WorkReport {
    WorkReport { branch: Some(branch.into()), state: WorkState::Busy }
}

fn row_of_api(s: &Scene) -> RosterRow {
    s.main.roster(RosterRequest::default()).wait().unwrap().parts[0].clone()
}

on_every_store!(
    fn the_roster_has_a_notes_first_line_and_the_briefing_all_of_it(s: &Scene) {
        s.api.note(NoteRequest::new("\u{feff}\r\nAdding tax\r\nLeft: tests\r\n")).wait()?;
        assert_eq!(row_of_api(s).note.unwrap(), "Adding tax");
        let briefing = s.api.briefing(BriefingRequest::default()).wait()?.result;
        assert_eq!(briefing.you.note.unwrap(), "Adding tax\nLeft: tests");
        let peers = s.web.briefing(BriefingRequest::default()).wait()?;
        assert!(!json!(peers).to_string().contains("tax"));

        refused(s.api.note(NoteRequest::new("x".repeat(2_501))), Code::TooLarge);
        s.api.note(NoteRequest::new("")).wait()?;
        assert_eq!(row_of_api(s).note, None);
    }

    fn a_purge_finds_words_in_a_note(s: &Scene) {
        let thread = s.ask("Key", "It is abc123def456ghi789.");
        s.api.note(NoteRequest::new("Trying abc123def456ghi789")).wait()?;
        let purged = s.owner.erase(Purge::of([thread]).everywhere(true)).wait()?;
        assert!(purged.erased.iter().any(|it| it.place == Place::Note(name("api"))));
        assert_eq!(row_of_api(s).note, None);
    }

    fn a_killed_part_keeps_its_branch_and_is_no_longer_busy(s: &Scene) {
        come_online(&s.api);
        assert!(s.api.report_work(busy_on("tax")).wait()?.ok);
        assert!(!s.api.report_work(busy_on("tax")).wait()?.ok, "a repeat writes nothing");
        let row = row_of_api(s);
        assert_eq!((row.state, row.wakeable), (Some(WorkState::Busy), true));
        s.pass(MINUTE);
        let row = row_of_api(s);
        assert_eq!((row.state, row.wakeable, row.branch), (None, false, Some("tax".into())));
    }

    fn the_roster_of_six_parts_at_work_stays_under_1500_bytes(s: &Scene) {
        let parts = ["main", "api", "web", "db", "docs", "billing"].map(|part| s.join(part));
        s.api.send(SendRequest::new("Tax", "Add it.").to(["*"]).task()).wait()?;
        for part in &parts {
            come_online(part);
            part.report_work(busy_on("feature/order-tax")).wait()?;
            part.note(NoteRequest::new("Adding tax to the totals, and then ".repeat(9))).wait()?;
        }
        let roster = s.main.call(RosterRequest::default(), CAPPED).wait()?;
        assert!(json!(roster).to_string().len() < 1_500);
        assert!(roster.parts[0].note.as_ref().unwrap().starts_with("Adding tax to the totals"));
    }

    fn a_wait_repeats_no_body_until_the_context_is_new(s: &Scene) {
        s.ask("Tax", "Add it.");
        assert_eq!(s.web.whoami(WhoamiRequest {}).wait()?.new, 1);
        let first = s.web.inbox(InboxRequest::default()).wait()?;
        assert_eq!((first.messages[0].new, first.new, first.unread), (true, 0, 1));

        let bodies_after_waiting_for = |body| {
            s.ask("Also", body);
            let wait = InboxRequest { wait_seconds: Some(5), ..InboxRequest::default() };
            let inbox = s.web.inbox(wait).wait().unwrap();
            json!(Vec::from_iter(inbox.messages.iter().map(|it| &it.body)))
        };
        assert_eq!(bodies_after_waiting_for("B"), json!(["B", null]));
        s.web.briefing(BriefingRequest::default()).wait()?;
        assert_eq!(bodies_after_waiting_for("C"), json!(["C", "B", "Add it."]));
        assert_eq!(bodies_after_waiting_for("D"), json!(["D", null, null, null]));
    }
);
