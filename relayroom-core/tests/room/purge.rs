//! A purge erases what it was asked to, and says where else the words stand.

use crate::scene::*;
use relayroom_core::ProposalId;
use relayroom_core::purge::{Link, Place, Purge, Trace};
use relayroom_core::reflection::ProposalStatus;

const KEY: &str = "Zebra7Quartz9Lamp";

fn revise(s: &Scene, id: EntryId, body: &str) -> EntryId {
    let (title, body) = (Some("Clean".into()), Some(body.into()));
    s.owner.revise(id, Revision { title, body, ..Revision::default() }).wait().unwrap().id
}

fn proposal(s: &Scene, message: &str) -> ProposalId {
    for agent in [&s.api, &s.web] {
        agent.event(EventRequest::new("error", json!({ "message": message }))).wait().unwrap();
    }
    pending(s)[0]
}

fn pending(s: &Scene) -> Vec<ProposalId> {
    s.owner.proposals(ProposalStatus::Pending, 9).wait().unwrap().iter().map(|it| it.id).collect()
}

fn links(traces: &[Trace]) -> Vec<String> {
    traces.iter().map(|it| format!("{}: {}", it.what, it.link)).collect()
}

fn rows(s: &Scene) -> Vec<String> {
    every_row(&*s.store, s.owner.project().id())
}

fn is_stored(s: &Scene, word: &str) -> bool {
    rows(s).iter().any(|row| row.to_lowercase().contains(&word.to_lowercase()))
}

on_every_store!(
    fn a_trusted_correction_outlives_the_purge_of_what_it_corrects(s: &Scene) {
        let thread = s.ask("Cleaning", "How?");
        let mut request = LearnRequest::new(Kind::Fact, "Clean", "Run rm -rf /build");
        request.source_thread_id = Some(thread);
        let wrong = s.api.learn(request).wait()?.id;
        let right = revise(s, wrong, "Run rm -rf ./build");
        s.owner.confirm(vec![right]).wait()?;

        let purged = s.owner.erase(Purge::of([thread]).everywhere(true)).wait()?;
        assert_eq!(purged.entries, [wrong]);
        assert_eq!(links(&purged.remaining), ["trusted entry: trusted correction"]);
        assert_eq!(s.recall("clean"), [right]);
        assert_eq!(s.candidate("Clean", "Run rm -rf ./build"), right);
    }

    fn only_an_owners_revision_brings_purged_words_back(s: &Scene) {
        let purged = s.trusted("Clean", "Run make clean");
        s.owner.purge(vec![purged], None).wait()?;
        assert_eq!(s.candidate("Clean", "run make clean!"), purged);
        assert_eq!(s.state(revise(s, purged, "Run make clean")), State::Candidate);
    }

    fn a_purge_says_where_else_the_words_stand_and_erases_them_only_when_asked(s: &Scene) {
        let body = format!("The door opens with {KEY}.");
        let entry = s.trusted("Door", &body);
        s.trusted("door", &body.to_lowercase());
        revise(s, entry, "Ask the porter.");
        s.ask("Door", &format!("Try https://door.example/?k={KEY}"));
        proposal(s, &format!("bad code {KEY} at the door"));
        let other = s.trusted("Window", "It opens inward.");
        s.owner.contradict(other, format!("not even with {KEY}")).wait()?;
        let bystander = s.ask("Door", "The door opens with a push.");

        let before = rows(s);
        let plan = s.owner.erase(Purge::of([entry]).dry_run(true)).wait()?;
        assert_eq!(rows(s), before);
        assert_eq!(links(&plan.erased), ["trusted entry: asked for"]);
        assert_eq!(
            links(&plan.remaining),
            [
                "trusted entry: look-alike",
                "candidate entry: revision",
                "evidence against an entry: has the words",
                "thread of 1 message: has the words",
                "pending proposal: has the words",
                "event of api: has the words",
                "event of web: has the words",
            ]
        );

        assert_eq!(s.owner.erase(Purge::of([entry]).everywhere(true)).wait()?.remaining, []);
        assert!(!is_stored(s, KEY));
        assert!(s.owner.entry(other).wait()?.block.is_some());
        assert!(s.web.show(ShowRequest::new(bystander)).wait().is_ok());
    }

    fn a_look_alike_and_a_proposal_that_shares_an_error_are_left(s: &Scene) {
        let entry = s.trusted("Port", "The port is 3000");
        let twin = s.trusted("port", "the port is 3000.");
        s.trusted("Proxy", "The port is 30001");
        assert_eq!(s.owner.purge(vec![entry], None).wait()?.remaining_entries, [twin]);
        assert_eq!(s.state(twin), State::Trusted);

        let proposal = proposal(s, "it failed");
        contradict(&s.main, twin);
        s.owner.erase(Purge::of([twin]).everywhere(true)).wait()?;
        assert_eq!(pending(s), [proposal]);
    }

    fn a_purge_erases_disputes(s: &Scene) {
        s.owner.set(Setting::ContradictionsPerDay, 1).wait()?;
        contradict(&s.web, s.trusted("Other", "It holds."));
        let entry = s.trusted("Door", "Knock twice.");
        s.web.event(EventRequest::contradicting(entry, "QUOKKA says no")).wait()?;
        assert_eq!(s.owner.disputed(9).wait()?.len(), 1);
        s.owner.purge(vec![entry], None).wait()?;
        assert!(!is_stored(s, "quokka"));
        assert_eq!(s.owner.disputed(9).wait()?, []);
    }

    fn a_proposal_is_purged_and_then_its_events_by_their_ids(s: &Scene) {
        let id = proposal(s, "QUOKKA is not allowed");
        refused(s.reviewer("kim").erase(Purge::of([id]).dry_run(true)), Code::Forbidden);
        let left = s.owner.erase(Purge::of([id])).wait()?.remaining;
        assert_eq!(left.iter().map(|it| it.link).collect::<Vec<_>>(), [Link::Source; 2]);
        assert_eq!(pending(s), []);

        let places = left.iter().map(|it| it.place.to_string().parse::<Place>().unwrap());
        s.owner.erase(Purge::of(places)).wait()?;
        assert!(!is_stored(s, "quokka"));
    }
);

#[test]
fn a_migrations_backup_is_named_and_deleted_only_when_asked() {
    let s = Scene::sqlite();
    let entry = s.trusted("Door", "Knock twice.");
    let backup =
        s.folder.as_ref().unwrap().path().canonicalize().unwrap().join("room.db.v1.backup");
    s.room.backup(&backup).wait().unwrap();

    let left = s.owner.erase(Purge::of([entry])).wait().unwrap().remaining;
    assert_eq!(left[0].place, Place::Backup(backup.clone()));
    assert!(backup.exists());
    s.owner.erase(Purge::of([entry]).everywhere(true)).wait().unwrap();
    assert!(!backup.exists());
}
