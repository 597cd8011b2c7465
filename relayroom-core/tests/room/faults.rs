//! Fails a use case's first call to the store, then its second, and so on. Each time, all of it
//! happened or none did.

use crate::scene::*;
use futures_lite::future::{block_on, poll_once};
use relayroom_core::briefing::BriefingRequest;
use relayroom_core::ci::Attestation;
use relayroom_core::files::{Edits, Finding, OverlapsRequest};
use relayroom_core::reflection::ProposalStatus;
use relayroom_core::store::*;
use relayroom_core::wake::{CheckIn, ClaimWake};
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering::SeqCst};

/// The calls left before one fails.
struct Fuse(AtomicI64);

impl Fuse {
    fn burn(&self) -> Result<(), StoreError> {
        if self.0.fetch_sub(1, SeqCst) == 0 { Err(StoreError::Full) } else { Ok(()) }
    }
}

struct Faulty<T>(T, Arc<Fuse>);

impl Store for Faulty<Arc<dyn Store>> {
    fn snapshot(&self, job: &mut dyn FnMut(&dyn Snapshot)) -> Result<(), StoreError> {
        self.1.burn()?;
        self.0.snapshot(&mut |rows| job(&Faulty(rows, self.1.clone())))
    }

    fn transact(
        &self,
        project: ProjectId,
        job: &mut dyn FnMut(&dyn Transaction) -> Verdict,
    ) -> Result<(), StoreError> {
        self.1.burn()?;
        let mut commit = Ok(());
        self.0.transact(project, &mut |rows| {
            let verdict = job(&Faulty(rows, self.1.clone()));
            commit = self.1.burn();
            if commit.is_ok() { verdict } else { Verdict::Rollback }
        })?;
        commit
    }

    fn listen(&self, listener: Listener) -> Result<(), StoreError> {
        self.0.listen(listener)
    }
}

impl<T: Snapshot + ?Sized> Snapshot for Faulty<&T> {
    fn select(
        &self,
        project: ProjectId,
        selects: &[Select],
        visit: &mut dyn FnMut(&dyn Row) -> Result<(), StoreError>,
    ) -> Result<(), StoreError> {
        self.1.burn().and_then(|()| self.0.select(project, selects, visit))
    }
}

impl<T: Transaction + ?Sized> Transaction for Faulty<&T> {
    fn put(
        &self,
        project: ProjectId,
        table: &'static Table,
        row: &[relayroom_core::store::Value<'_>],
    ) -> Result<(), StoreError> {
        self.1.burn().and_then(|()| self.0.put(project, table, row))
    }

    fn delete(&self, project: ProjectId, select: &Select) -> Result<(), StoreError> {
        self.1.burn().and_then(|()| self.0.delete(project, select))
    }

    fn attempt(&self, job: &mut dyn FnMut() -> Verdict) -> Result<(), StoreError> {
        self.1.burn().and_then(|()| self.0.attempt(job))
    }

    fn hint(&self, hint: Hint) {
        self.0.hint(hint);
    }
}

fn on_faulty(store: Arc<dyn Store>) -> (Scene, Arc<Fuse>) {
    let fuse = Arc::new(Fuse(AtomicI64::new(-1)));
    (Scene::on(Arc::new(Faulty(store, fuse.clone()))), fuse)
}

#[test]
fn a_broadcast_to_two_hundred_parts_reaches_all_or_none() -> relayroom_core::Result<()> {
    let (s, fuse) = on_faulty(Arc::new(MemoryStore::default()));
    let names: Vec<_> = (0..198).map(|number| format!("p{number}")).collect();
    s.owner.project().add_parts(&names).wait()?;
    let broadcast = |body| s.main.send(SendRequest::new("Totals", body).to(["*"])).wait();
    fuse.0.store(i64::MAX, SeqCst);
    assert_eq!(broadcast("In cents.")?.delivery.len(), 200);
    let calls = i64::MAX - fuse.0.swap(-1, SeqCst);

    let before = every_row(&*s.store, s.owner.project().id());
    for healthy_calls in [calls / 4, calls / 2, calls - 20] {
        fuse.0.store(healthy_calls, SeqCst);
        assert_eq!(broadcast("In euros.").unwrap_err().code, Code::Storage);
        fuse.0.store(-1, SeqCst);
        assert!(every_row(&*s.store, s.owner.project().id()) == before);
    }
    Ok(())
}

fn every_use_case_is_all_or_nothing(store: Arc<dyn Store>) {
    let (s, fuse) = on_faulty(store);
    let mut by_turns = [false, true].into_iter().cycle();
    // Awaited, a write shares a commit; waited for, it has its own. Both are tried.
    let mut check = |name: &str, call: &dyn Fn() -> Call<()>| {
        let before = every_row(&*s.store, s.owner.project().id());
        for healthy_calls in 0.. {
            for awaited in by_turns.by_ref().take(2) {
                fuse.0.store(healthy_calls, SeqCst);
                let outcome = if awaited { block_on(call().into_future()) } else { call().wait() };
                let failed = fuse.0.swap(-1, SeqCst) < 0;
                assert_eq!(
                    outcome.as_ref().err().map(|error| error.code),
                    failed.then_some(Code::Storage),
                    "{name} {healthy_calls}: {outcome:?}"
                );
                assert_eq!(
                    every_row(&*s.store, s.owner.project().id()) == before,
                    failed,
                    "{name}, after {healthy_calls} calls"
                );
                if !failed {
                    return;
                }
            }
        }
    };
    macro_rules! check {
        ($($call:expr;)+) => {$(check(stringify!($call), &|| $call.and_then(|_| Ok(())));)+};
    }

    let thread = s.ask("Totals", "Decision: use whole cents");
    let entry = s.candidate("Totals", "In cents.");
    let other = s.trusted("Tax", "Included.");
    let kim = s.reviewer("kim");
    let key = s.owner.issue_ci_key().wait().unwrap();
    let query_id = s.web.recall(RecallRequest::new("tax")).wait().unwrap().query_id;
    let attestation = Attestation {
        issued_at: s.world.now().to_string(),
        ..Attestation::new(&key, "unit", "1", None)
    }
    .sign(&key.secret);
    let revision = Revision { body: Some("In pence.".into()), ..Revision::default() };
    check! {
        s.api.send(SendRequest::new("Hi", "x").to(["web", "main"]));
        s.web.check_in(CheckIn {});
        s.web.claim_wake(ClaimWake {});
        s.web.show(ShowRequest::new(thread));
        s.web.inbox(InboxRequest::default());
        s.web.ack(AckRequest { thread_id: Some(thread), ..AckRequest::default() });
        s.web.reply(ReplyRequest::new(thread, "Agreed."));
        s.api.close(CloseRequest::new(thread));
        s.web.learn(LearnRequest::new(Kind::Fact, "New", "Text."));
        s.main.briefing(BriefingRequest::default());
        s.api.recall(RecallRequest::new("tax"));
        s.web.recall_used(RecallUsedRequest::new(query_id, [other]));
        s.api.event(EventRequest::contradicting(other, "it failed"));
        s.main.event(EventRequest::contradicting(other, "it failed"));
        s.web.whoami(WhoamiRequest {});
        s.web.attend(Attendance {
            connection: 1.try_into().unwrap(),
            client: Some("Codex".into()),
            wakes: true,
        });
        s.owner.map_check("unit", vec![entry]);
        s.room.ci().attest(attestation.clone());
        s.owner.unmap_check("unit", vec![entry]);
        kim.support(vec![entry]);
        s.owner.remove_member(name("kim"));
        s.owner.confirm(vec![entry]);
        s.owner.revise(entry, revision.clone());
        s.owner.contradict(entry, "wrong");
        s.owner.retire(vec![entry]);
        s.owner.import(Rules::parse("- One.\n- Two.", None).unwrap(), || {});
    }
    let proposal = s.owner.proposals(ProposalStatus::Pending, 1).wait().unwrap()[0].id;
    check! {
        s.owner.approve(proposal, Revision::default());
        s.owner.purge(vec![other], Some(thread));
        s.owner.issue_ci_key();
        s.owner.revoke_ci();
        s.owner.issue_token("new");
        s.owner.revoke_tokens(name("new"));
        s.owner.project().add_parts(&["a", "b"]);
        s.owner.make_main(name("a"));
        s.owner.set_part_status(name("b"), PartStatus::Removed);
        s.owner.add_member(name("lee"), Role::Owner);
        s.owner.open_session();
        s.owner.set(Setting::IssuersRequired, 3);
        s.owner.project().recover(None);
        s.owner.add_project("other");
        s.api.report_usage(Usage { output_tokens: 7, ..Usage::default() });
        s.api.note_call(None);
    }
    let edits = |worktree| Edits { worktree, finding: Finding::Made, paths: vec!["a.rs".into()] };
    s.owner
        .confirm(vec![s.api.learn(crate::files::about(&["a.rs"], "x")).wait().unwrap().id])
        .wait()
        .unwrap();
    s.web.reply(ReplyRequest::new(s.ask("Tax", "Included?"), "Yes.")).wait().unwrap();
    check! {
        s.api.await_mail(AwaitMail { seconds: 1 });
        s.api.report_edits(edits(1));
        s.web.report_edits(edits(2));
        s.api.report_commits(crate::files::conflicting(1, &[], &[]));
        s.web.report_commits(crate::files::conflicting(2, &[1], &["a.rs"]));
        s.web.overlaps(OverlapsRequest::default());
        s.web.consult(ConsultRequest { conversation: "1".into(), paths: vec!["a.rs".into()] });
        s.api.enrol(crate::repositories::clone_of("shop", &[1]));
        s.api.note(NoteRequest::new("Tax"));
        s.api.report_work(WorkReport { branch: None, state: WorkState::Busy });
        s.main.send(SendRequest::new("Tax", "Add it.").to(["*"]).task());
        s.api.depart(Departure {});
    }
}

#[test]
fn in_memory() {
    every_use_case_is_all_or_nothing(Arc::new(MemoryStore::new()));
}

#[test]
fn sqlite() {
    let folder = tempfile::tempdir().unwrap();
    every_use_case_is_all_or_nothing(Arc::new(
        SqliteStore::open_or_create(folder.path().join("room.db")).unwrap(),
    ));
}

#[test]
#[cfg(feature = "postgres")]
#[ignore = "needs PostgreSQL"]
fn postgres() {
    every_use_case_is_all_or_nothing(new_postgres_room()());
}

/// It takes several transactions, so a failure leaves some of its work for the next.
#[test]
fn a_prune_that_fails_leaves_a_sound_room_and_is_finished_by_the_next() {
    for healthy_calls in 0.. {
        let (s, fuse) = on_faulty(Arc::new(MemoryStore::new()));
        let thread = s.ask("Totals", "Cents?");
        inbox(&s.web);
        s.web.close(CloseRequest::new(thread)).wait().unwrap();
        contradict(&s.api, s.trusted("Tax", "Included."));
        let prune = || s.owner.prune(s.world.now() + DAY).wait();
        fuse.0.store(healthy_calls, SeqCst);
        let succeeded = prune().is_ok();
        assert_eq!(succeeded, fuse.0.swap(-1, SeqCst) >= 0);

        let found = || s.web.search(SearchRequest::new("cents")).wait().unwrap().threads.len();
        assert_eq!(found(), s.web.show(ShowRequest::new(thread)).wait().iter().len());
        prune().unwrap();
        assert_eq!(found(), 0);
        assert!(s.owner.events(None, 1).wait().unwrap().is_empty());
        if succeeded {
            return;
        }
    }
}

#[test]
fn a_write_that_fails_harms_no_other_in_its_batch() {
    let (s, fuse) = on_faulty(Arc::new(MemoryStore::new()));
    s.lift_limits();
    let mut stored = 0;
    let mut failed_alone = 0;
    for healthy_calls in 0..150 {
        let mut sends: Vec<_> = (0..8)
            .map(|n| SendRequest::new("Hi", format!("{healthy_calls} {n}")).to(["web"]))
            .map(|request| s.api.send(request).into_future())
            .collect();
        // They queue up while the store is held, and so run together.
        let mut early = Vec::new();
        let hold = |_: &Writer<'_>| {
            early.extend(sends.iter_mut().filter_map(|send| block_on(poll_once(send))));
            // Two more: for this commit, and for the writer that is waiting to begin.
            fuse.0.store(healthy_calls + 2, SeqCst);
            Ok::<_, StoreError>(())
        };
        s.store.write(s.owner.project().id(), hold).unwrap();
        assert!(early.is_empty());
        let sent = sends.into_iter().filter_map(|send| block_on(send).ok()).count();
        fuse.0.store(-1, SeqCst);
        stored += sent;
        failed_alone += usize::from(sent == 7);
        assert_eq!(unread(&s.web) as usize, stored);
    }
    assert!(failed_alone > 50, "{failed_alone}");
}
