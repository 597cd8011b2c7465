//! A project with an owner, the parts `main`, `api` and `web`, and a clock that tests move.

use parking_lot::Mutex;
pub(crate) use relayroom_core::agent::{CallOptions, Reply, Request};
use relayroom_core::store::{MemoryStore, ProjectId, SqliteStore, Store, records::TABLES};
pub(crate) use relayroom_core::{
    Agent, AgentHandle, Boot, Call, Code, EntryId, MemberHandle, Name, Room, ThreadId, Time, World,
};
pub(crate) use relayroom_core::{
    event::*, knowledge::*, mail::*, member::Role, roster::*, settings::Setting,
};
pub(crate) use serde_json::{Value, json};
use std::sync::Arc;
pub(crate) use std::time::Duration;

pub(crate) const MINUTE: Duration = Duration::from_secs(60);
pub(crate) const DAY: Duration = Duration::from_secs(86_400);
pub(crate) const CAPPED: CallOptions =
    CallOptions { max_bytes: Some(16_000), max_wait_seconds: None, peek: false };

pub(crate) struct FakeWorld(Mutex<Machine>);

struct Machine {
    boot: Boot,
    uptime: Duration,
    rng: fastrand::Rng,
}

impl World for FakeWorld {
    fn now(&self) -> Time {
        let machine = self.0.lock();
        machine.boot.at + machine.uptime
    }

    fn boot(&self) -> Option<Boot> {
        Some(self.0.lock().boot)
    }

    fn fill(&self, bytes: &mut [u8]) {
        self.0.lock().rng.fill(bytes);
    }
}

pub(crate) struct Scene {
    pub(crate) room: Room,
    pub(crate) store: Arc<dyn Store>,
    pub(crate) owner: MemberHandle,
    pub(crate) owner_key: String,
    pub(crate) main: AgentHandle,
    pub(crate) api: AgentHandle,
    pub(crate) web: AgentHandle,
    pub(crate) world: Arc<FakeWorld>,
    pub(crate) folder: Option<tempfile::TempDir>,
    /// Opens the store as another process would.
    pub(crate) reopen: Box<dyn Fn() -> Arc<dyn Store>>,
}

/// A new schema in the database that `.ci/postgres` provides.
#[cfg(feature = "postgres")]
pub(crate) fn new_postgres_room() -> impl Fn() -> Arc<dyn Store> {
    let url =
        format!("{}?schema=core_{}", std::env::var("TEST_POSTGRES").unwrap(), fastrand::u64(..));
    move || {
        Arc::new(
            relayroom_core::store::PostgresStore::open_or_create(&url.parse().unwrap()).unwrap(),
        )
    }
}

impl Scene {
    pub(crate) fn in_memory() -> Self {
        Self::on(Arc::new(MemoryStore::new()))
    }

    pub(crate) fn sqlite() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("room.db");
        let scene = Self::opened_by(move || Arc::new(SqliteStore::open_or_create(&file).unwrap()));
        Self { folder: Some(folder), ..scene }
    }

    #[cfg(feature = "postgres")]
    pub(crate) fn postgres() -> Self {
        Self::opened_by(new_postgres_room())
    }

    pub(crate) fn on(store: Arc<dyn Store>) -> Self {
        Self::opened_by(move || store.clone())
    }

    fn opened_by(open: impl Fn() -> Arc<dyn Store> + 'static) -> Self {
        let store = open();
        let world = Arc::new(FakeWorld(Mutex::new(Machine {
            boot: Boot { id: 0, at: "2027-01-01T09:00:00Z".parse().unwrap() },
            uptime: Duration::ZERO,
            rng: fastrand::Rng::with_seed(1),
        })));
        let room = Room::in_world(store.clone(), world.clone());
        let owner_key = room.init("shop").wait().unwrap().owner_key;
        let owner = room.sign_in(&owner_key).wait().unwrap();
        let [main, api, web] =
            ["main", "api", "web"].map(|part| owner.project().join(part).wait().unwrap());
        Self {
            room,
            store,
            owner,
            owner_key,
            main,
            api,
            web,
            world,
            folder: None,
            reopen: Box::new(open),
        }
    }

    pub(crate) fn pass(&self, time: Duration) {
        self.world.0.lock().uptime += time;
    }

    /// No time passes.
    pub(crate) fn set_clock(&self, to: Time) {
        let machine = &mut *self.world.0.lock();
        machine.boot.at = to - machine.uptime;
    }

    pub(crate) fn reboot(&self, at: Time) {
        let machine = &mut *self.world.0.lock();
        (machine.boot, machine.uptime) = (Boot { id: machine.boot.id + 1, at }, Duration::ZERO);
    }

    pub(crate) fn join(&self, part: &str) -> AgentHandle {
        self.owner.project().join(part).wait().unwrap()
    }

    pub(crate) fn reviewer(&self, who: &str) -> MemberHandle {
        self.room
            .sign_in(&self.owner.add_member(name(who), Role::Reviewer).wait().unwrap())
            .wait()
            .unwrap()
    }

    pub(crate) fn lift_limits(&self) {
        for setting in
            [Setting::MessagesPerMinute, Setting::CandidatesPerHour, Setting::EventsPerMinute]
        {
            self.owner.set(setting, 100_000_000).wait().unwrap();
        }
    }

    /// `api` writes to `web`.
    pub(crate) fn ask(&self, subject: &str, body: &str) -> ThreadId {
        self.api.send(SendRequest::new(subject, body).to(["web"])).wait().unwrap().thread_id
    }

    pub(crate) fn candidate(&self, title: &str, body: &str) -> EntryId {
        self.api.learn(LearnRequest::new(Kind::Fact, title, body)).wait().unwrap().id
    }

    pub(crate) fn trusted(&self, title: &str, body: &str) -> EntryId {
        let id = self.candidate(title, body);
        assert_eq!(self.owner.confirm(vec![id]).wait().unwrap()[0].state, State::Trusted);
        id
    }

    pub(crate) fn state(&self, id: EntryId) -> State {
        self.owner.entry(id).wait().unwrap().entry.state
    }

    pub(crate) fn recall(&self, query: &str) -> Vec<EntryId> {
        self.web
            .recall(RecallRequest::new(query))
            .wait()
            .unwrap()
            .entries
            .iter()
            .map(|entry| entry.id)
            .collect()
    }
}

/// Every row of every table, for the project and the room.
pub(crate) fn every_row(store: &dyn Store, project: ProjectId) -> Vec<String> {
    let mut dump = Vec::new();
    for (project, table) in [ProjectId::ROOM, project]
        .into_iter()
        .flat_map(|it| TABLES.iter().map(move |table| (it, table)))
    {
        store
            .read(project, |tx| {
                tx.each_row(table, |row| {
                    dump.push(format!("{} {row:?}", table.name));
                    Ok(())
                })
            })
            .unwrap();
    }
    dump
}

pub(crate) fn name(text: &str) -> Name {
    text.parse().unwrap()
}

pub(crate) fn rewording(body: &str) -> Revision {
    Revision { body: Some(body.into()), ..Revision::default() }
}

pub(crate) fn inbox(agent: &AgentHandle) -> Vec<InboxMessage> {
    agent.inbox(InboxRequest::default()).wait().unwrap().result.messages
}

pub(crate) fn unread(agent: &AgentHandle) -> u32 {
    agent.whoami(WhoamiRequest {}).wait().unwrap().unread
}

/// Renews the part's presence, as a server that can wake it does.
pub(crate) fn come_online(agent: &AgentHandle) {
    let client = Some("Claude Code".into());
    agent
        .attend(Attendance { connection: 7.try_into().unwrap(), client, wakes: true })
        .wait()
        .unwrap();
}

pub(crate) fn contradict(agent: &AgentHandle, id: EntryId) -> ContradictionOutcome {
    agent
        .event(EventRequest::contradicting(id, "it failed"))
        .wait()
        .unwrap()
        .result
        .contradiction
        .unwrap()
}

#[track_caller]
pub(crate) fn refused<T: Send + 'static>(call: Call<T>, code: Code) -> relayroom_core::Error {
    let error = call.wait().err().expect("a refusal");
    assert_eq!(error.code, code, "{error}");
    error
}

/// Every page of a listing, each checked against MCP's cap.
pub(crate) fn pages(
    agent: &AgentHandle,
    request: impl Fn(Option<String>) -> Request,
) -> Vec<Value> {
    let mut pages = Vec::new();
    let mut cursor = None;
    loop {
        let page = json!(agent.perform(request(cursor), CAPPED).wait().unwrap());
        assert!(page.to_string().len() <= 16_000);
        cursor = page["nextCursor"].as_str().map(String::from);
        pages.push(page);
        if cursor.is_none() {
            return pages;
        }
    }
}

pub(crate) fn items<'a>(pages: &'a [Value], list: &'a str) -> impl Iterator<Item = &'a Value> {
    pages.iter().flat_map(move |page| page[list].as_array().unwrap())
}
