//! Following a project live.

use crate::scene::*;
use relayroom_core::feed::{FeedRequest, MAX_BACKLOG};
use relayroom_core::wake::ClaimWake;
use relayroom_core::{RealWorld, store::MemoryStore};
use std::num::NonZeroU32;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

struct Reader<'a>(&'a Scene, FeedRequest);

impl<'a> Reader<'a> {
    fn of(s: &'a Scene, request: FeedRequest) -> Self {
        let mut reader = Self(s, request);
        assert!(reader.news(&[]).is_empty());
        reader
    }

    fn of_all(s: &'a Scene) -> Self {
        Self::of(s, FeedRequest::default())
    }

    /// Each new item, as the values that it has of these fields.
    fn news(&mut self, fields: &[&str]) -> Vec<String> {
        let feed = self.0.owner.project().feed(self.1.clone()).wait().unwrap();
        self.1.after = Some(feed.position);
        let summary = |item: Value| {
            let values = fields.iter().filter_map(|field| item.get(field));
            values.map(|it| it.to_string().replace('"', "")).collect::<Vec<_>>().join(" ")
        };
        feed.items.iter().map(|item| summary(json!(item))).collect()
    }
}

fn attend(agent: &AgentHandle) {
    let client = Some("Codex".into());
    agent.attend(Attendance { connection: NonZeroU32::MIN, client, wakes: true }).wait().unwrap();
}

on_every_store!(
    fn every_message_comes_once_in_the_order_of_its_posting(s: &Scene) {
        let old = s.ask("Old", "before");
        let mut reader = Reader::of_all(s);
        let new = s.ask("New", "0");
        for number in 1..20 {
            s.set_clock(s.world.now() - Duration::from_secs(1));
            let thread = if number % 3 == 0 { new } else { old };
            s.web.reply(ReplyRequest::new(thread, number.to_string())).wait()?;
        }
        let expected: Vec<_> = (0..20).map(|number| number.to_string()).collect();
        assert_eq!(reader.news(&["body"]), expected);
        assert!(reader.news(&[]).is_empty());
    }

    fn a_task_is_followed_from_its_wake_to_its_end(s: &Scene) {
        let mut reader = Reader::of_all(s);
        let task = SendRequest { task: true, ..SendRequest::new("Totals", "Fix").to(["web"]) };
        let thread = s.api.send(task).wait()?.thread_id;
        s.web.claim_wake(ClaimWake {}).wait()?;
        s.pass(MINUTE);
        s.web.reply(ReplyRequest { done: true, ..ReplyRequest::new(thread, "Fixed") }).wait()?;
        s.api.close(CloseRequest::new(thread)).wait()?;
        assert_eq!(
            reader.news(&["type", "from", "part", "task", "status"]),
            ["message api true", "wake web", "message web", "thread closed"]
        );
    }

    fn a_part_comes_online_and_lapses(s: &Scene) {
        let mut reader = Reader::of_all(s);
        let fields = ["part", "online", "client", "status"];
        attend(&s.web);
        assert_eq!(reader.news(&fields), ["web true Codex"]);
        assert_eq!(s.owner.project().status().wait()?.online, 1);
        attend(&s.web);
        assert!(reader.news(&fields).is_empty());
        s.pass(MINUTE);
        assert_eq!(reader.news(&fields), ["web false"]);
        assert_eq!(s.owner.project().status().wait()?.online, 0);
    }

    fn only_a_trusted_entry_is_shown(s: &Scene) {
        let mut reader = Reader::of_all(s);
        let fields = ["state", "by", "title"];
        s.owner.retire(vec![s.candidate("CANARY", "Never trusted.")]).wait()?;
        assert!(reader.news(&fields).is_empty());

        let id = s.trusted("Totals", "In cents.");
        assert_eq!(reader.news(&fields), ["trusted member:owner Totals"]);
        s.owner.set(Setting::ContradictionsPerDay, 0).wait()?;
        contradict(&s.web, id);
        assert_eq!(reader.news(&fields), ["disputed Totals"]);

        s.owner.retire(vec![s.trusted("CANARY too", "Soon withdrawn.")]).wait()?;
        assert_eq!(reader.news(&fields), ["trusted member:owner", "retired member:owner"]);
    }

    fn a_feed_is_narrowed_to_a_part_or_a_thread(s: &Scene) {
        let thread = s.ask("First", "x");
        let about = |part| FeedRequest { part: Some(name(part)), ..FeedRequest::default() };
        let mut of_main = Reader::of(s, about("main"));
        let mut of_thread =
            Reader::of(s, FeedRequest { thread: Some(thread), ..FeedRequest::default() });
        attend(&s.web);
        s.web.reply(ReplyRequest::new(thread, "in the thread")).wait()?;
        s.web.send(SendRequest::new("Second", "to main").to(["main"])).wait()?;
        assert_eq!(of_main.news(&["body"]), ["to main"]);
        assert_eq!(of_thread.news(&["body"]), ["in the thread"]);
        refused(s.owner.project().feed(about("wbe")), Code::UnknownPart);
    }

    fn a_feed_changes_nothing(s: &Scene) {
        let after = Some(s.web.feed(FeedRequest::default()).wait()?.result.position);
        s.ask("Totals", "Cents?");
        let rows = || every_row(&*s.store, s.owner.project().id());
        let before = rows();
        let feed = s.web.feed(FeedRequest { after, ..FeedRequest::default() }).wait()?;
        assert_eq!(feed.items.len(), 1);
        assert_eq!(rows(), before);
    }
);

#[test]
fn a_reader_far_behind_is_told_how_much_it_missed() {
    let s = Scene::in_memory();
    let thread = s.ask("Busy", "x");
    let mut reader = Reader::of_all(&s);
    let statuses = [ThreadStatus::Holding, ThreadStatus::Open].into_iter().cycle();
    for status in statuses.take(MAX_BACKLOG as usize + 3) {
        let request = CloseRequest { status: Some(status), ..CloseRequest::new(thread) };
        s.owner.as_human().close(request).wait().unwrap();
    }
    assert_eq!(reader.news(&["type", "changes"]), ["missed 3", "thread"]);
}

/// Every transaction asks the time once.
#[derive(Default)]
struct CountingWorld(AtomicUsize);

impl World for CountingWorld {
    fn now(&self) -> Time {
        self.0.fetch_add(1, Relaxed);
        RealWorld.now()
    }

    fn fill(&self, bytes: &mut [u8]) {
        RealWorld.fill(bytes);
    }
}

#[test]
fn an_idle_feed_looks_only_as_its_wait_begins_and_ends() {
    let world = Arc::new(CountingWorld::default());
    let room = Room::in_world(Arc::new(MemoryStore::new()), world.clone());
    room.init("shop").wait().unwrap();
    let project = room.project(None).wait().unwrap();
    let after = Some(project.feed(FeedRequest::default()).wait().unwrap().position);

    world.0.store(0, Relaxed);
    let feed = project.feed(FeedRequest { after, seconds: 1, ..FeedRequest::default() });
    assert!(feed.wait().unwrap().items.is_empty());
    assert!((1..=2).contains(&world.0.load(Relaxed)));
}
