//! An agent that finds an entry wrong says what is right.

use crate::scene::*;

fn correction(id: EntryId, body: &str) -> LearnRequest {
    LearnRequest { replaces: Some(id), ..LearnRequest::new(Kind::Fact, "Totals", body) }
}

on_every_store!(
    fn a_correction_waits_beside_the_contradiction_and_then_replaces_the_entry(s: &Scene) {
        let old = s.trusted("Totals", "In cents.");
        s.owner.set_when(vec![old], "invoices").wait()?;
        let first = contradict(&s.web, old);
        assert!(!first.already_withdrawn);
        assert!(first.next.unwrap().ends_with(&format!("replaces: {old}")));
        assert!(contradict(&s.main, old).already_withdrawn);

        let new = s.web.learn(correction(old, "In dollars since v2.")).wait()?.id;
        assert_eq!(s.recall("totals"), []);
        let original = s.owner.entry(new).wait()?.original.unwrap();
        assert_eq!(original.entry.body, "In cents.");
        assert!(original.reports[0].evidence.contains("it failed"));

        s.owner.confirm(vec![new]).wait()?;
        assert_eq!(s.recall("invoices"), [new]);
        assert_eq!(s.state(old), State::Retired);
        assert!(contradict(&s.api, old).next.unwrap().starts_with(&format!("recall {new}")));
    }

    fn a_correction_alone_leaves_the_entry_trusted(s: &Scene) {
        let old = s.trusted("Totals", "In cents.");
        s.web.learn(correction(old, "In dollars.")).wait()?;
        assert_eq!(s.recall("totals"), [old]);
        refused(s.web.learn(correction(EntryId::new(99, 1), "x")), Code::NotFound);
    }

    fn a_correction_is_not_lost_in_a_candidate_with_its_words(s: &Scene) {
        let old = s.trusted("Totals", "In cents.");
        s.candidate("Totals", "In dollars.");
        let new = s.web.learn(correction(old, "In dollars.")).wait()?.id;
        assert_eq!(s.owner.entry(new).wait()?.predecessor, Some(old));
        assert_eq!(s.main.learn(correction(old, "In dollars.")).wait()?.id, new);
    }

    fn a_correction_brings_back_neither_purged_nor_contradicted_words(s: &Scene) {
        let old = s.trusted("Totals", "In cents.");
        let purged = s.candidate("Totals", "CANARY");
        s.owner.erase(relayroom_core::purge::Purge::of([purged])).wait()?;
        assert_eq!(s.web.learn(correction(old, "CANARY")).wait()?.id, purged);

        contradict(&s.web, old);
        let same = LearnRequest { when: Some("invoices".into()), ..correction(old, "In cents.") };
        assert_eq!(s.api.learn(same).wait()?.id, old);
    }
);
