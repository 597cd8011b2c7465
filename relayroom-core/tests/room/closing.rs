//! Closing a thread says what it kept, and loses nothing to a limit that will pass.

use crate::scene::*;

fn five_conclusions(s: &Scene) -> ThreadId {
    let facts: String = (1..=5).map(|n| format!("Fact: shard {n} is full\n")).collect();
    let thread = s.ask("Shards", &facts);
    inbox(&s.web);
    s.web
        .close(CloseRequest { status: Some(ThreadStatus::Holding), ..CloseRequest::new(thread) })
        .wait()
        .unwrap();
    thread
}

fn close(s: &Scene, thread: ThreadId, lesson: Option<&str>) -> Closed {
    let lesson = lesson.map(|body| Lesson::new(Kind::Pitfall, "Shards fill up", body));
    s.api.close(CloseRequest { lesson, ..CloseRequest::new(thread) }).wait().unwrap().result
}

fn entries(s: &Scene) -> Vec<EntryId> {
    s.owner.entries(EntryFilter::default()).wait().unwrap().iter().map(|it| it.id).collect()
}

fn prune(s: &Scene) -> usize {
    s.owner.prune(s.world.now() + DAY).wait().unwrap().threads
}

on_every_store!(
    fn every_conclusion_is_kept_beside_a_lesson(s: &Scene) {
        let closed = close(s, five_conclusions(s), Some("Watch them."));
        assert!(closed.lesson.unwrap().recorded);
        assert_eq!((closed.extracted.len(), closed.not_extracted), (5, vec![]));
        assert_eq!(entries(s).len(), 6);
    }

    fn what_a_limit_holds_back_is_named_and_written_as_the_limit_passes(s: &Scene) {
        s.owner.set(Setting::CandidatesPerHour, 2).wait()?;
        let thread = five_conclusions(s);
        let closed = close(s, thread, None);
        assert_eq!((closed.extracted.len(), closed.not_extracted[0].count), (2, 3));
        assert_eq!(closed.not_extracted[0].titles[0], "shard 3 is full");
        let is_deferred =
            |body| close(s, thread, Some(body)).lesson.unwrap().deferred_until.is_some();
        assert_eq!(["One.", "One.", "Two."].map(is_deferred), [true, true, false]);

        for expected in [2, 4, 6, 6] {
            assert_eq!(entries(s).len(), expected);
            s.pass(MINUTE * 70);
        }
        assert_eq!(s.owner.entry(entries(s)[0]).wait()?.source_thread_id, Some(thread));
    }

    fn raising_the_limit_writes_what_waits_unless_its_thread_is_purged(s: &Scene) {
        s.owner.set(Setting::CandidatesPerHour, 1).wait()?;
        close(s, five_conclusions(s), None);
        let doomed = s.ask("Secret", "Fact: the door is open");
        close(s, doomed, None);
        s.owner.purge(vec![], Some(doomed)).wait()?;
        s.lift_limits();
        assert_eq!(entries(s).len(), 5);
    }

    fn what_an_owner_has_turned_off_is_reported_and_closing_again_takes_it_up(s: &Scene) {
        s.owner.set(Setting::CandidatesPerHour, 0).wait()?;
        let thread = five_conclusions(s);
        let left = close(s, thread, None).not_extracted.remove(0);
        assert_eq!((left.count, left.deferred_until), (5, None));
        s.lift_limits();
        assert_eq!(close(s, thread, None).extracted.len(), 5);
    }

    fn prune_keeps_a_thread_while_an_entry_from_it_lives_or_waits(s: &Scene) {
        s.owner.set(Setting::CandidatesPerHour, 1).wait()?;
        close(s, five_conclusions(s), None);
        s.owner.retire(entries(s)).wait()?;
        assert_eq!(prune(s), 0);
        s.lift_limits();
        assert_eq!(prune(s), 0);
        s.owner.retire(entries(s)).wait()?;
        assert_eq!(prune(s), 1);
    }
);
