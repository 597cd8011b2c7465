use crate::scene::*;
use relayroom_core::ci::*;

fn signed(s: &Scene, key: &CiCredentials, check: &str, entry: Option<EntryId>) -> Signed {
    Attestation {
        issued_at: s.world.now().to_string(),
        ..Attestation::new(key, check, "run", entry)
    }
    .sign(&key.secret)
}

fn failed(s: &Scene, key: &CiCredentials, check: &str) -> Signed {
    signed(s, key, check, None).attestation.failed().sign(&key.secret)
}

/// A key, and a candidate that the check `unit` tests.
fn set_up(s: &Scene) -> (CiCredentials, EntryId) {
    let id = s.candidate("Totals", "In cents.");
    s.owner.map_check("unit", vec![id]).wait().unwrap();
    (s.owner.issue_ci_key().wait().unwrap(), id)
}

on_every_store!(
    fn law_03_a_hundred_green_builds_are_one_voice(s: &Scene) {
        let (key, id) = set_up(s);
        let mut signals = std::collections::HashSet::new();
        for check in ["unit", "lint", "e2e", "fuzz"].iter().cycle().take(100) {
            s.owner.map_check(check, vec![id]).wait()?;
            let attested = s.room.ci().attest(signed(s, &key, check, None)).wait()?;
            assert!(attested.counted);
            signals.insert(attested.results[0].validation_id);
        }
        assert_eq!((s.state(id), signals.len()), (State::Candidate, 4));
        s.reviewer("kim").support(vec![id]).wait()?;
        let row = s.owner.ledger(Some(id)).wait()?.pop().unwrap();
        assert_eq!((row.to.as_deref(), row.overridden), (Some("trusted"), false));
    }

    fn law_05_an_unmapped_check_has_no_vote_even_if_it_is_mapped_later(s: &Scene) {
        let (key, id) = set_up(s);
        s.owner.support(vec![id]).wait()?;
        let late_files = [None, Some(id)].map(|entry| signed(s, &key, "lint", entry));
        for entry in [None, Some(id)] {
            let attested = s.room.ci().attest(signed(s, &key, "lint", entry)).wait()?;
            assert!(!attested.results[0].counted);
            assert!(attested.warning.is_some());
        }
        s.pass(MINUTE);
        s.owner.map_check("lint", vec![id]).wait()?;
        for file in late_files {
            assert!(!s.room.ci().import(file).wait()?.counted);
        }
        assert_eq!(s.state(id), State::Candidate);
        s.room.ci().attest(signed(s, &key, "lint", Some(id))).wait()?;
        assert_eq!(s.state(id), State::Trusted);
    }

    fn law_09_a_vote_for_a_fallen_entry_is_not_reported_as_counted(s: &Scene) {
        let (key, id) = set_up(s);
        let falls = [s.owner.contradict(id, "dollars"), s.owner.retire(vec![id])];
        for (fall, state) in falls.into_iter().zip(["contradicted", "retired"]) {
            fall.wait()?;
            let attested = s.room.ci().attest(signed(s, &key, "unit", Some(id))).wait()?;
            assert!(!attested.counted && !attested.results[0].counted && !attested.needs_mapping);
            assert!(attested.warning.unwrap().ends_with(&format!("{id} is {state}")));
        }
    }

    fn a_failing_check_disputes_its_entries_until_it_passes_and_demotes_none(s: &Scene) {
        let ((key, id), ci) = (set_up(s), s.room.ci());
        s.owner.map_check("lint", vec![id]).wait()?;
        s.owner.confirm(vec![id]).wait()?;
        let is_disputed = || s.owner.entry(id).wait().unwrap().entry.disputed;
        for check in ["unit", "lint"] {
            assert_eq!(ci.attest(failed(s, &key, check)).wait()?.disputed, [id]);
        }
        assert_eq!((s.state(id), is_disputed()), (State::Trusted, true));
        assert_eq!(ci.attest(signed(s, &key, "unit", None)).wait()?.cleared, [id]);
        assert!(is_disputed());
        ci.attest(signed(s, &key, "lint", None)).wait()?;
        assert_eq!((s.state(id), is_disputed()), (State::Trusted, false));
    }

    fn a_failure_is_never_taken_for_a_pass(s: &Scene) {
        let ((key, id), ci) = (set_up(s), s.room.ci());
        s.owner.support(vec![id]).wait()?;
        let mut forged = failed(s, &key, "unit");
        forged.attestation.assertion = "check_passed".into();
        refused(ci.attest(forged), Code::Unauthorized);
        assert!(!ci.attest(failed(s, &key, "unit")).wait()?.counted);
        assert_eq!(s.state(id), State::Candidate);
    }

    fn the_later_run_of_a_check_stands_in_whichever_order_they_arrive(s: &Scene) {
        let ((key, id), ci) = (set_up(s), s.room.ci());
        let (early_pass, early_failure) = (signed(s, &key, "unit", None), failed(s, &key, "unit"));
        s.pass(MINUTE);
        ci.attest(failed(s, &key, "unit")).wait()?;
        assert!(!ci.import(early_pass).wait()?.counted);
        assert!(s.owner.entry(id).wait()?.entry.disputed);
        s.pass(MINUTE);
        ci.attest(signed(s, &key, "unit", None)).wait()?;
        ci.import(early_failure).wait()?;
        assert!(!s.owner.entry(id).wait()?.entry.disputed);
    }

    fn a_check_disputes_only_while_it_is_mapped(s: &Scene) {
        let ((key, id), ci) = (set_up(s), s.room.ci());
        assert!(ci.attest(failed(s, &key, "lint")).wait()?.needs_mapping);
        ci.attest(failed(s, &key, "unit")).wait()?;
        assert_eq!(s.owner.ci_setup().wait()?.reported, ["lint", "unit"]);
        s.owner.unmap_check("unit", vec![id]).wait()?;
        assert!(!s.owner.entry(id).wait()?.entry.disputed);
    }

    fn a_bad_attestation_changes_nothing(s: &Scene) {
        let ((key, id), ci) = (set_up(s), s.room.ci());
        s.owner.support(vec![id]).wait()?;
        let spent = signed(s, &key, "lint", None);
        ci.attest(spent.clone()).wait()?;
        refused(ci.attest(spent.clone()), Code::Conflict);
        refused(
            ci.attest(Signed {
                attestation: Attestation { check_name: "unit".into(), ..spent.attestation },
                ..spent
            }),
            Code::Unauthorized,
        );

        let other = s
            .room
            .sign_in(&s.owner.add_project("other").wait()?.owner_key)
            .wait()?
            .issue_ci_key()
            .wait()?;
        refused(ci.attest(signed(s, &other, "unit", Some(id))), Code::NotFound);
        refused(
            ci.attest(signed(
                s,
                &CiCredentials { project_id: key.project_id.clone(), ..other },
                "unit",
                None,
            )),
            Code::Unauthorized,
        );

        let old = signed(s, &key, "unit", None);
        s.pass(Duration::from_secs(301));
        refused(ci.attest(old.clone()), Code::InvalidArgument);
        s.pass(DAY * 7);
        refused(ci.import(old), Code::InvalidArgument);
        s.owner.revoke_ci().wait()?;
        refused(ci.attest(signed(s, &key, "unit", None)), Code::Unauthorized);
        let dossier = s.owner.entry(id).wait()?;
        assert_eq!((dossier.entry.state, dossier.signals.len()), (State::Candidate, 1));
    }

    fn a_rotated_key_works_for_a_day(s: &Scene) {
        let (old, _) = set_up(s);
        let new = s.owner.issue_ci_key().wait()?;
        s.pass(DAY - MINUTE);
        s.room.ci().attest(signed(s, &old, "unit", None)).wait()?;
        s.pass(MINUTE);
        refused(s.room.ci().attest(signed(s, &old, "unit", None)), Code::Unauthorized);
        s.room.ci().attest(signed(s, &new, "unit", None)).wait()?;
    }

    fn an_issuer_that_goes_names_what_it_leaves_trusted(s: &Scene) {
        let (key, id) = set_up(s);
        s.trusted("Ports", "The owner confirmed this alone.");
        s.room.ci().attest(signed(s, &key, "unit", None)).wait()?;
        s.reviewer("kim").support(vec![id]).wait()?;
        assert_eq!(s.owner.revoke_ci().wait()?.still_trusted, [id]);
        assert_eq!(s.owner.remove_member(name("kim")).wait()?.still_trusted, [id]);
    }

    fn law_03_unmapping_or_revoking_withdraws_support(s: &Scene) {
        let (key, id) = set_up(s);
        let unmap = || s.owner.unmap_check("unit", vec![id]).wait();
        let revoke = || s.owner.revoke_ci().wait().map(drop);
        for withdraw in [&unmap as &dyn Fn() -> _, &revoke] {
            s.owner.map_check("unit", vec![id]).wait()?;
            s.room.ci().attest(signed(s, &key, "unit", None)).wait()?;
            assert_eq!(s.owner.entry(id).wait()?.issuers, ["ci"]);
            withdraw()?;
            assert!(s.owner.entry(id).wait()?.issuers.is_empty());
        }
    }
);
