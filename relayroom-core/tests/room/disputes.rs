//! Reports that come past a limit.

use crate::scene::*;

fn disputed(s: &Scene) -> Vec<EntryId> {
    s.owner.disputed(usize::MAX).wait().unwrap().iter().map(|it| it.id).collect()
}

/// How many reports are applied, if four new parts each report every entry.
fn loop_over(s: &Scene, ids: &[EntryId]) -> usize {
    for part in ["a", "b", "c", "d"].map(|part| s.join(part)) {
        for &id in ids {
            if s.state(id) != State::Contradicted {
                contradict(&part, id);
            }
        }
    }
    ids.iter().filter(|&&id| s.state(id) == State::Contradicted).count()
}

on_every_store!(
    fn law_11_new_parts_withdraw_ten_entries_and_an_honest_report_is_kept(s: &Scene) {
        let ids: Vec<_> = (0..31).map(|n| s.trusted(&format!("Rule {n}"), "Holds.")).collect();
        let wrong = s.trusted("Totals", "In cents.");
        assert_eq!(loop_over(s, &ids), 10);

        let outcome = contradict(&s.web, wrong);
        assert_eq!((outcome.applied, outcome.disputed), (false, true));
        assert_eq!(disputed(s)[0], wrong);
        assert_eq!(s.owner.project().waiting().wait()?.disputed, 22);
        let report = s.owner.entry(wrong).wait()?.disputes.remove(0);
        assert!(report.by == "part:web" && report.evidence.contains("it failed"), "{report:?}");

        let recalled = s.main.recall(RecallRequest::new("totals")).wait()?;
        assert!(recalled.entries[0].disputed);
        assert!(!json!(recalled).to_string().contains("it failed"));
    }

    fn law_11_other_parts_candidates_count_and_a_parts_own_do_not(s: &Scene) {
        let ids: Vec<_> = (0..20).map(|n| s.candidate(&format!("Rule {n}"), "Holds.")).collect();
        assert_eq!(loop_over(s, &ids), 10);
        assert!(contradict(&s.api, ids[19]).applied);

        // Its own candidate is no way to withdraw a trusted twin for nothing.
        let trusted = s.trusted("Totals", "In cents.");
        assert!(contradict(&s.api, s.candidate("totals", "in cents")).disputed);
        assert_eq!(s.recall("totals"), [trusted]);
    }

    fn a_dispute_lasts_until_a_member_settles_it_for_all_twins(s: &Scene) {
        s.owner.set(Setting::ContradictionsPerDay, 0).wait()?;
        let twins = [s.trusted("Totals", "In cents."), s.trusted("totals", "in cents")];
        let kim = s.reviewer("kim");
        contradict(&s.web, twins[0]);
        s.pass(DAY * 400);
        s.owner.confirm(twins.into()).wait()?;
        assert_eq!(disputed(s).len(), 2);

        kim.clear_dispute(vec![twins[1]]).wait()?;
        assert_eq!((disputed(s), s.recall("totals").len()), (vec![], 2));
        assert_eq!(s.owner.entry(twins[0]).wait()?.disputes, []);
        assert_eq!(s.owner.ledger(Some(twins[0])).wait()?.pop().unwrap().action, "dispute.clear");

        contradict(&s.web, twins[0]);
        kim.contradict(twins[0], "it does fail").wait()?;
        assert_eq!((disputed(s), s.recall("totals")), (vec![], vec![]));
    }

    fn law_10_clearing_a_dispute_dismisses_no_contradiction(s: &Scene) {
        let id = s.trusted("Totals", "In cents.");
        contradict(&s.web, id);
        s.owner.clear_dispute(vec![id]).wait()?;
        assert_eq!(s.owner.confirm(vec![id]).wait()?[0].state, State::Contradicted);
    }
);
