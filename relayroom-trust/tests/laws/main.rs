//! The engine's laws, each over random histories.

mod model;

use model::{DAY, Step, play, steps};
use proptest::prelude::*;
use relayroom_trust::*;
use std::time::{Duration, SystemTime};

proptest! {
    #[test]
    fn the_engine_agrees_with_the_reference_model(steps in steps()) {
        for turn in play(steps) {
            prop_assert_eq!(turn.after.state(), turn.model.state);
            prop_assert_eq!(turn.after.issuers().len(), turn.model.issuers());
            let until = turn.model.blocked_until.filter(|&until| until > turn.now);
            prop_assert_eq!(turn.after.block(turn.now).map(|block| block.until), until);
        }
    }

    #[test]
    fn law_02_promotion_needs_issuers_or_an_owner_and_no_block(steps in steps()) {
        for turn in play(steps) {
            for change in turn.decision.transitions.iter().filter(|c| c.to == State::Trusted) {
                prop_assert_eq!(change.from, State::Candidate);
                prop_assert!(!turn.model.blocked(turn.now));
                let enough = turn.model.issuers() >= turn.policy.issuers_required as usize;
                prop_assert!(enough || matches!(turn.step, Step::Confirm));
            }
        }
    }

    #[test]
    fn law_03_ci_is_one_issuer(checks in proptest::collection::vec(".{0,8}", 1..100)) {
        let mut entry = History::new();
        for check in checks {
            entry.support(Support::check(check, true), &Policy::default(), SystemTime::UNIX_EPOCH);
        }
        prop_assert_eq!(entry.issuers(), [&Issuer::Ci]);
        prop_assert_eq!(entry.state(), State::Candidate);
    }

    #[test]
    fn law_03_support_is_withdrawn_from_candidates_only(steps in steps()) {
        for turn in play(steps) {
            match (&turn.step, turn.before.state()) {
                (Step::Withdraw(issuer, None), State::Candidate) => {
                    prop_assert!(!turn.after.issuers().contains(&issuer));
                }
                (Step::Withdraw(..), State::Trusted) => prop_assert_eq!(&turn.after, &turn.before),
                _ => {}
            }
        }
    }

    #[test]
    fn law_04_one_source_counts_once(steps in steps()) {
        for mut turn in play(steps) {
            let Step::Support(support) = turn.step else { continue };
            let again = turn.after.support(support.clone(), &turn.policy, turn.now);
            prop_assert_eq!(again.signal, None);
            let Reason::Repeat(first) = again.reason else { panic!("{:?}", again.reason) };
            let record = &turn.after.signals()[first].1;
            prop_assert!(matches!(record, Signal::Support(earlier, _) if *earlier == support));
        }
    }

    #[test]
    fn law_04_fingerprints_are_unambiguous(
        a in ("[a:1]{0,3}", "[a:1]{0,3}"),
        b in ("[a:1]{0,3}", "[a:1]{0,3}"),
    ) {
        let print = |(name, source): (String, String)| {
            Support { source, ..Support::member(name) }.fingerprint()
        };
        prop_assert_eq!(a == b, print(a) == print(b));
    }

    #[test]
    fn law_05_an_unmapped_check_has_no_vote(steps in steps()) {
        for turn in play(steps) {
            if matches!(&turn.step, Step::Support(support) if !support.counted) {
                prop_assert_eq!(turn.after.issuers(), turn.before.issuers());
                prop_assert_eq!(turn.after.state(), turn.before.state());
                prop_assert!(matches!(turn.decision.reason, Reason::Uncounted | Reason::Repeat(_)));
            }
        }
    }

    #[test]
    fn law_06_an_owner_promotes_alone_and_the_ledger_says_so(steps in steps()) {
        for turn in play(steps) {
            let confirmed = matches!(turn.step, Step::Confirm);
            prop_assert!(turn.decision.transitions.iter().all(|c| c.overridden == confirmed));
            let was_candidate = turn.before.state() == State::Candidate;
            if confirmed && was_candidate && !turn.model.blocked(turn.now) {
                prop_assert_eq!(turn.after.state(), State::Trusted);
            }
        }
    }

    #[test]
    fn law_07_agents_only_demote(steps in steps()) {
        for turn in play(steps).iter().filter(|turn| matches!(turn.step, Step::Contradict(_))) {
            prop_assert!(matches!(turn.decision.signal, None | Some(Signal::Contradiction(_))));
            prop_assert!(turn.decision.transitions.iter().all(|c| c.to == State::Contradicted));
        }
    }

    #[test]
    fn law_08_demotion_is_immediate_and_keeps_history(steps in steps()) {
        for turn in play(steps) {
            if matches!(turn.step, Step::Contradict(_)) && turn.before.state() != State::Retired {
                prop_assert_eq!(turn.after.state(), State::Contradicted);
                prop_assert_eq!(turn.after.promoted_at(), turn.before.promoted_at());
            }
        }
    }

    #[test]
    fn law_09_support_never_revives(steps in steps()) {
        for turn in play(steps) {
            let fallen = matches!(turn.before.state(), State::Contradicted | State::Retired);
            if fallen && matches!(turn.step, Step::Support(_)) {
                prop_assert_eq!(turn.after.state(), turn.before.state());
            }
        }
    }

    #[test]
    fn law_10_a_live_contradiction_blocks_the_owner(steps in steps()) {
        for turn in play(steps) {
            match (&turn.step, turn.before.state(), turn.before.block(turn.now)) {
                (_, State::Retired, _) => prop_assert_eq!(turn.after.state(), State::Retired),
                (Step::Confirm, _, Some(block)) => {
                    prop_assert_eq!(Some(block.until), turn.model.blocked_until);
                    prop_assert_eq!(&turn.decision.reason, &Reason::Blocked(block.clone()));
                    prop_assert_eq!(&turn.after, &turn.before);
                }
                (Step::Confirm, State::Contradicted, None) => {
                    let path: Vec<_> = turn.decision.transitions.iter().map(|c| c.to).collect();
                    prop_assert_eq!(path, [State::Candidate, State::Trusted]);
                }
                _ => {}
            }
        }
    }

    #[test]
    fn law_11_a_repeat_does_not_extend_the_block(days in 0..30u32) {
        let mut entry = History::new();
        let start = SystemTime::UNIX_EPOCH;
        let mut budgets = Budgets::default();
        let mut report = |now| {
            entry.contradict(Witness::Part("api".into()), "", &mut budgets, &Policy::default(), now)
        };
        report(start);
        prop_assert_eq!(report(start + DAY * days).reason, Reason::Repeat(0));
        prop_assert_eq!(entry.block(start).map(|block| block.until), Some(start + DAY * 30));
    }

    #[test]
    fn law_11_demotion_is_rate_limited(
        reports in proptest::collection::vec((0..6usize, any::<bool>(), any::<bool>()), 0..300),
    ) {
        let policy = Policy::default();
        let now = SystemTime::UNIX_EPOCH;
        let mut meters = vec![Meter::default(); 6];
        let mut project = Meter::default();
        let mut by_part = [0; 6];
        let mut demoted = 0;
        for (part, trusted, member) in reports {
            let mut entry = History::new();
            if trusted {
                entry.confirm("owner", now);
            }
            let mut budgets = Budgets { part: meters[part].clone(), project };
            let by = if member { Witness::Member } else { Witness::Part }(part.to_string());
            let applied = entry.contradict(by, "", &mut budgets, &policy, now).signal.is_some();
            prop_assert_eq!(applied, member || (by_part[part] < 5 && demoted < 10));
            if applied && !member {
                by_part[part] += 1;
                demoted += 1;
            }
            (meters[part], project) = (budgets.part, budgets.project);
        }
    }

    #[test]
    fn law_13_replay_reproduces_the_state_and_each_change_is_one_row(steps in steps()) {
        for turn in play(steps) {
            let replayed: History = turn.after.signals().iter().cloned().collect();
            prop_assert_eq!(&replayed, &turn.after);
            let mut state = turn.before.state();
            for change in &turn.decision.transitions {
                prop_assert_eq!(change.from, state);
                prop_assert_ne!(change.to, state);
                state = change.to;
            }
            prop_assert_eq!(state, turn.after.state());
        }
    }

    #[test]
    fn a_meter_never_exceeds_its_rate_and_keeps_its_word(
        limit in 1..20u32,
        gaps in proptest::collection::vec(0..9_000u64, 0..300),
    ) {
        let rate = Rate::per_minute(limit);
        let mut meter = Meter::default();
        let mut now = SystemTime::UNIX_EPOCH;
        let mut uses = Vec::new();
        for gap in gaps {
            now += Duration::from_millis(gap);
            let within = |uses: &[SystemTime], span| {
                uses.iter().filter(|&&at| at + span > now).count()
            };
            match meter.spend(rate, now) {
                Ok(()) => uses.push(now),
                Err(retry_at) => {
                    prop_assert!(within(&uses, rate.period + rate.period / 8) >= limit as usize);
                    prop_assert!(retry_at <= now + rate.period);
                    prop_assert!(meter.check(rate, retry_at).is_ok());
                }
            }
            prop_assert!(within(&uses, rate.period) <= limit as usize);
            prop_assert!(meter.slots.len() <= 9);
        }
    }
}
