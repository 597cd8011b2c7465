//! A member's lists, a page at a time.

use crate::scene::*;
use relayroom_core::knowledge::Shelf;
use relayroom_core::ledger;
use std::collections::BTreeSet;

/// Every entry of a shelf, through pages of three and bookmarks that have been text.
fn paged(s: &Scene, shelf: Shelf) -> Vec<EntryId> {
    let (mut ids, mut after) = (Vec::new(), None);
    loop {
        let page = s.owner.browse(shelf.clone(), after, 3).wait().unwrap();
        ids.extend(page.entries.iter().map(|it| it.entry.id));
        let Some(next) = page.next else {
            assert_eq!(page.total, Some(ids.len()));
            assert_eq!(page.entries.is_empty(), ids.is_empty(), "the last page is empty");
            return ids;
        };
        after = Some(next.to_string().parse().unwrap());
    }
}

fn ledger_rows(s: &Scene, mut filter: ledger::Filter) -> Vec<ledger::Row> {
    let mut rows = Vec::new();
    loop {
        let excerpt = s.owner.ledger_excerpt(filter.clone(), 2).wait().unwrap();
        rows.extend(excerpt.rows);
        filter.before = excerpt.next;
        if excerpt.next.is_none() {
            return rows;
        }
    }
}

on_every_store!(
    fn the_pages_of_a_shelf_have_each_entry_once(s: &Scene) {
        let mut ids: Vec<_> = (0..9).map(|n| s.candidate(&format!("Rule {n}"), "Holds.")).collect();
        let wanted = s.candidate("Zebra crossings", "Look left.");
        ids.push(wanted);
        ids.extend((9..11).map(|n| s.candidate(&format!("Rule {n}"), "Holds.")));
        s.recall("zebra crossings");
        ids.reverse();

        assert_eq!(paged(s, Shelf::Newest(None)), ids);
        assert_eq!(paged(s, Shelf::These(ids.iter().copied().collect())), ids);
        ids.retain(|&id| id != wanted);
        assert_eq!(paged(s, Shelf::MostWanted(State::Candidate)), [&[wanted], &ids[..]].concat());
        let mut found = paged(s, Shelf::Matching("rule".into(), None));
        found.sort_by(|a, b| b.cmp(a));
        assert_eq!(found, ids);
    }

    fn a_search_covers_every_state_and_finds_ids(s: &Scene) {
        let trusted = s.trusted("Totals are in cents", "Divide.");
        let candidate = s.candidate("Totals have tax", "Subtract.");
        let find = |query: &str, state| paged(s, Shelf::Matching(query.into(), state));
        assert_eq!(BTreeSet::from_iter(find("totals", None)), [trusted, candidate].into());
        assert_eq!(find("totals", Some(State::Candidate)), [candidate]);
        assert_eq!(find("totals", Some(State::Retired)), []);
        assert_eq!(
            find(&format!("({candidate}), {trusted} {candidate}"), None),
            [candidate, trusted]
        );
        assert_eq!(find(&trusted.to_string().to_uppercase(), None), [trusted]);
        assert_eq!(find(&trusted.to_string(), Some(State::Candidate)), []);
    }

    fn a_look_alike_is_not_vouched_for_from_a_list_however_many_are_blocked(s: &Scene) {
        s.lift_limits();
        let wrong = s.candidate("Totals are in cents", "Divide each total by 100.");
        s.owner.contradict(wrong, "They are dollars.").wait()?;
        let alike = s.candidate("Totals are always in cents", "Divide each total by 100 first.");
        let listed = s.owner.browse(Shelf::These([alike].into()), None, 1).wait()?;
        assert_eq!(listed.entries[0].resembles, [wrong]);

        for n in 0..100 {
            s.owner.contradict(s.candidate(&format!("Rule {n}"), "Holds."), "No.").wait()?;
        }
        assert_eq!(s.owner.entry(alike).wait()?.resembles[0].0.id, wrong);
        for call in [s.owner.confirm_from_list(vec![alike]), s.owner.support_from_list(vec![alike])]
        {
            assert_eq!(call.wait()?[0].error.as_ref().map(|it| it.code), Some(Code::Conflict));
        }
        assert_eq!(s.owner.entry(alike).wait()?.signals, []);
        assert_eq!(s.owner.confirm(vec![alike]).wait()?[0].state, State::Trusted);
    }

    fn a_filter_of_the_ledger_gives_just_its_rows(s: &Scene) {
        let ids: Vec<_> = (0..5).map(|n| s.trusted(&format!("Rule {n}"), "Holds.")).collect();
        contradict(&s.web, ids[0]);
        s.owner.contradict(ids[1], "No.").wait()?;
        s.owner.retire(ids[1..].to_vec()).wait()?;
        let mut all = s.owner.ledger(None).wait()?;
        all.reverse();
        let facets = s.owner.ledger_facets().wait()?;
        let actors = BTreeSet::from_iter(all.iter().map(|row| row.actor.clone()));
        assert_eq!(facets.actors, Vec::from_iter(actors));
        assert!(facets.actions.contains(&"demote".into()));

        let choices = |values: &[String]| -> Vec<_> {
            values.iter().cloned().map(Some).chain([None]).collect()
        };
        for action in choices(&facets.actions) {
            for actor in choices(&facets.actors) {
                for (entry, only_overrides) in [(None, false), (None, true), (Some(ids[1]), false)]
                {
                    let mut expected = all.clone();
                    expected.retain(|row| {
                        action.iter().all(|it| *it == row.action)
                            && actor.iter().all(|it| *it == row.actor)
                            && (entry.is_none() || entry == row.entry)
                            && row.overridden >= only_overrides
                    });
                    let (action, actor) = (action.clone(), actor.clone());
                    let filter =
                        ledger::Filter { entry, action, actor, only_overrides, before: None };
                    assert_eq!(ledger_rows(s, filter), expected);
                }
            }
        }
    }

    fn the_pages_of_the_check_map_have_each_mapping_once(s: &Scene) {
        let ids: Vec<_> = (0..3).map(|n| s.candidate(&format!("Rule {n}"), "Holds.")).collect();
        for check in ["lint", "unit"] {
            s.owner.map_check(check, ids.clone()).wait()?;
        }
        assert_eq!(Vec::from_iter(s.owner.checks().wait()?), ["lint", "unit"]);
        let all = s.owner.ci_setup().wait()?.mappings;
        let after = Some(("lint".to_owned(), ids[1]));
        assert_eq!(s.owner.mappings(None, after.clone(), 3).wait()?, all[2..5]);
        assert_eq!(s.owner.mappings(Some("lint".into()), after, 3).wait()?, all[2..3]);
        assert_eq!(s.owner.mappings(Some("unit".into()), None, 9).wait()?, all[3..]);
    }
);
