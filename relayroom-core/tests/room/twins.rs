//! Entries whose texts differ only cosmetically.

use crate::scene::*;

fn trusted_twins(s: &Scene) -> [EntryId; 2] {
    [s.trusted("Totals are in cents", "Always."), s.trusted("totals are in cents", "always")]
}

on_every_store!(
    fn law_12_twins_are_contradicted_together_at_the_cost_of_one(s: &Scene) {
        s.owner.set(Setting::ProjectContradictionsPerDay, 2).wait()?;
        let [one, other] = trusted_twins(s);
        assert_eq!(s.recall("totals").len(), 2);
        contradict(&s.api, one);

        let recalled = s.web.recall(RecallRequest::new("totals")).wait()?;
        assert_eq!((recalled.entries.len(), recalled.retracted.len()), (0, 2));
        let refusal = s.owner.confirm(vec![other]).wait()?.remove(0).error.unwrap();
        assert_eq!(refusal.code, Code::Blocked);
        assert!(contradict(&s.api, s.trusted("Tax", "Included.")).applied);
        assert!(s.owner.project().health().wait()?.iter().all(|check| check.ok));
    }

    fn contradicting_a_candidate_withdraws_its_trusted_twin(s: &Scene) {
        let trusted = s.trusted("Totals", "In cents.");
        let rulings = s.owner.contradict(s.candidate("TOTALS", "in cents"), "dollars").wait()?;
        assert_eq!(rulings[0].also_withdrawn, [trusted]);
        assert_eq!(s.recall("totals"), []);
    }

    fn trusted_twins_retire_together_but_a_spare_candidate_retires_alone(s: &Scene) {
        let [one, other] = trusted_twins(s);
        s.owner.retire(vec![s.candidate("TOTALS ARE IN CENTS", "Always!")]).wait()?;
        assert_eq!(s.recall("totals").len(), 2);
        assert_eq!(s.owner.retire(vec![one]).wait()?[0].also_withdrawn, [other]);
        assert_eq!(s.recall("totals"), []);
    }

    fn a_revision_replaces_the_trusted_twins_too_and_says_so_beforehand(s: &Scene) {
        let twins = trusted_twins(s);
        let copy = s.candidate("TOTALS ARE IN CENTS", "Always!");
        let revision = s.owner.revise(copy, rewording("Only in version 1.")).wait()?.id;
        let replaces = s.owner.entry(revision).wait()?.replaces;
        assert_eq!(replaces.iter().map(|it| it.id).collect::<Vec<_>>(), [twins[0], twins[1], copy]);
        assert_eq!(s.owner.confirm(vec![revision]).wait()?[0].also_withdrawn, twins);
        assert_eq!(s.recall("totals"), [revision]);
    }
);
