//! What a briefing gives of the knowledge.

use crate::scene::*;
use relayroom_core::briefing::{Briefing, BriefingRequest, TitlesFit};
use relayroom_core::wake::CheckIn;

fn briefing(s: &Scene, paths: &[&str]) -> Briefing {
    let paths = paths.iter().map(|&path| path.into()).collect();
    s.main.briefing(BriefingRequest { paths, conversation: None }).wait().unwrap().result
}

fn pinned(s: &Scene) -> Vec<EntryId> {
    briefing(s, &[]).pinned.iter().map(|entry| entry.id).collect()
}

fn revised(s: &Scene, id: EntryId, body: String) -> EntryId {
    let revision = Revision { body: Some(body), ..Revision::default() };
    let new = s.owner.revise(id, revision).wait().unwrap().id;
    s.owner.confirm(vec![new]).wait().unwrap();
    new
}

on_every_store!(
    fn a_pin_is_given_whole_is_retracted_and_passes_to_the_revision(s: &Scene) {
        let id = s.trusted("Totals", "In cents.");
        refused(s.reviewer("bo").pin(vec![id]), Code::Forbidden);
        refused(s.owner.pin(vec![s.candidate("CANARY", "x")]), Code::Conflict);
        s.owner.pin(vec![id]).wait()?;
        let given = briefing(s, &[]);
        assert_eq!(given.pinned[0].body, "In cents.");
        assert_eq!(given.knowledge, []);

        contradict(&s.web, id);
        assert_eq!(s.main.check_in(CheckIn {}).wait()?.retracted[0].id, id);
        assert_eq!(pinned(s), []);
        let new = revised(s, id, "In dollars.".into());
        assert_eq!(pinned(s), [new]);
        s.owner.unpin(vec![new]).wait()?;
        assert_eq!(pinned(s), []);
    }

    fn pins_that_do_not_fit_are_refused_and_one_that_outgrows_keeps_its_title(s: &Scene) {
        let [a, b] = ["A", "B"].map(|title| s.trusted(title, &"long ".repeat(600)));
        refused(s.owner.pin(vec![a, b]), Code::TooLarge);
        assert_eq!(pinned(s), []);

        let short = s.trusted("C", "short");
        s.owner.pin(vec![a, short]).wait()?;
        let grown = revised(s, short, "more ".repeat(600));
        let given = briefing(s, &[]);
        assert_eq!(given.pinned.len(), 1);
        assert_eq!(given.knowledge[0].id, grown);
    }

    fn a_pin_keeps_its_title_beside_the_longest_note(s: &Scene) {
        let pins = ["A", "B"].map(|title| s.trusted(&title.repeat(200), &"long ".repeat(440)));
        s.owner.pin(pins.to_vec()).wait()?;
        s.main.note(NoteRequest::new("x".repeat(2_500))).wait()?;
        let given = briefing(s, &[]);
        assert_eq!(given.you.note.unwrap().len(), 2_500);
        assert_eq!(Vec::from_iter(given.knowledge.iter().map(|it| it.id)), pins);
    }

    fn when_not_all_titles_fit_those_about_the_branch_come_first(s: &Scene) {
        s.lift_limits();
        let [of_file, of_folder] = ["db/seed.sql", "db"].map(|path| {
            let lesson = LearnRequest::new(Kind::Fact, format!("About {path}"), "x");
            s.api.learn(LearnRequest { paths: vec![path.into()], ..lesson }).wait().unwrap().id
        });
        s.owner.confirm(vec![of_file, of_folder]).wait()?;
        assert!(s.main.titles_fit(TitlesFit {}).wait()?.ok);
        for n in 0..30 {
            s.trusted(&format!("{n} {}", "long ".repeat(38)), "x");
        }
        assert!(!s.main.titles_fit(TitlesFit {}).wait()?.ok);

        let given = briefing(s, &["db/seed.sql"]);
        assert_eq!([given.knowledge[0].id, given.knowledge[1].id], [of_file, of_folder]);
        assert_ne!(given.left_out, 0);
        assert_eq!(given.knowledge.len() + given.left_out, 32);
    }

    fn several_entries_are_marked_as_used_at_once_or_none_is(s: &Scene) {
        let [a, b, _] = ["Totals", "Totals again", "Deploys"].map(|title| s.trusted(title, "x"));
        let query = s.web.recall(RecallRequest::new("totals")).wait()?.query_id;
        let first_two =
            || briefing(s, &[]).knowledge[..2].iter().map(|it| it.id).collect::<Vec<_>>();
        let before = first_two();
        refused(s.web.recall_used(RecallUsedRequest::new(query, [])), Code::InvalidArgument);
        refused(s.web.recall_used(RecallUsedRequest::new(query, [a, before[0]])), Code::NotFound);
        assert_eq!(first_two(), before);
        s.web.recall_used(RecallUsedRequest::new(query, [a, b])).wait()?;
        assert_eq!(first_two(), [b, a]);
    }
);
