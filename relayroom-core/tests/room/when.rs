//! The tasks and symptoms by which an entry is found.

use crate::scene::*;

fn lesson(when: &str) -> LearnRequest {
    let lesson = LearnRequest::new(Kind::Pitfall, "Migrate first", "Seeding needs the tables.");
    LearnRequest { when: Some(when.into()), ..lesson }
}

fn when_of(s: &Scene, id: EntryId) -> Option<String> {
    s.owner.entry(id).wait().unwrap().entry.when
}

on_every_store!(
    fn a_trusted_entry_is_found_by_its_when_which_no_repeat_changes(s: &Scene) {
        let id = s.api.learn(lesson(" relation\n missing ")).wait()?.id;
        assert_eq!(s.recall("relation"), []);
        s.owner.confirm(vec![id]).wait()?;
        assert!(s.web.learn(lesson("deploying")).wait()?.duplicate);

        assert_eq!(when_of(s, id).as_deref(), Some("relation missing"));
        assert_eq!(s.recall("deploying"), []);
        let found = s.web.recall(RecallRequest::new("relation")).wait()?.result.entries;
        assert_eq!((found[0].id, &found[0].when), (id, &None));
    }

    fn a_when_is_bounded_masked_and_purged(s: &Scene) {
        refused(s.api.learn(lesson(&"x".repeat(201))), Code::TooLarge);
        let learned = s.api.learn(lesson("CANARY at postgres://app:hunter2x9@db/shop")).wait()?;
        assert!(learned.redacted);
        let rows = || every_row(&*s.store, s.owner.project().id()).concat();
        assert!(rows().contains("CANARY"));
        assert!(!rows().contains("hunter2x9"));
        s.owner.erase(relayroom_core::purge::Purge::of([learned.id])).wait()?;
        assert!(!rows().contains("CANARY"));
    }

    fn an_agents_when_does_not_ride_on_a_members_import(s: &Scene) {
        s.api.learn(lesson("every task")).wait()?;
        let line = json!({
            "title": "Migrate first",
            "body": "Seeding needs the tables.",
            "kind": "pitfall",
        });
        let rules = Rules::parse(&line.to_string(), None)?;
        assert_eq!(when_of(s, s.owner.import(rules, || ()).wait()?[0].id), None);
    }

    fn only_an_owner_changes_a_when_and_the_index_follows(s: &Scene) {
        let id = s.trusted("Totals", "In cents.");
        refused(s.reviewer("bo").set_when(vec![id], "invoices"), Code::Forbidden);
        s.owner.set_when(vec![id], "invoices").wait()?;
        assert_eq!(s.recall("invoices"), [id]);
        s.owner.set_when(vec![id], "").wait()?;
        assert_eq!(s.recall("invoices"), []);
    }

    fn a_revision_carries_a_when_and_may_change_only_that(s: &Scene) {
        let first = s.api.learn(lesson("relation missing")).wait()?.id;
        let revision = Revision { body: Some("Run make db.".into()), ..Revision::default() };
        let second = s.owner.revise(first, revision).wait()?.id;
        s.owner.confirm(vec![second]).wait()?;
        assert_eq!(s.recall("relation"), [second]);

        let revision = Revision { when: Some("fresh checkout".into()), ..Revision::default() };
        let third = s.owner.revise(second, revision).wait()?.id;
        s.owner.confirm(vec![third]).wait()?;
        assert_eq!(s.recall("checkout"), [third]);
        assert_eq!(s.state(second), State::Retired);
    }

    fn a_threads_lesson_takes_a_when_and_paths(s: &Scene) {
        let request = CloseRequest::new(s.ask("Seeding", "It fails."));
        let lesson = Lesson {
            when: Some("relation missing".into()),
            paths: vec!["db/seed.sql".into()],
            ..Lesson::new(Kind::Pitfall, "Migrate first", "x")
        };
        let closed = s.api.close(CloseRequest { lesson: Some(lesson), ..request }).wait()?.result;
        let entry = s.owner.entry(closed.lesson.unwrap().id.unwrap()).wait()?.entry;
        assert_eq!(entry.when.as_deref(), Some("relation missing"));
        assert_eq!(entry.paths, ["db/seed.sql"]);
    }
);

#[test]
fn an_export_keeps_each_when() {
    let s = Scene::in_memory();
    let id = s.api.learn(lesson("> relation missing")).wait().unwrap().id;
    s.owner.confirm(vec![id]).wait().unwrap();
    let all = RecallRequest { whole: true, ..RecallRequest::default() };
    let entries = s.web.recall(all).wait().unwrap().result.entries;
    for format in [Format::Markdown, Format::JsonLines] {
        let other = Scene::in_memory();
        let rules = Rules::parse(&export(&entries, format), None).unwrap();
        let id = other.owner.import(rules, || ()).wait().unwrap()[0].id;
        assert_eq!(when_of(&other, id).as_deref(), Some("> relation missing"));
    }
}
