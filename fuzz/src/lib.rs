//! A small room for the fuzz targets. It is the same on every run, so seeds can name its ids.

use relayroom_core::knowledge::{Kind, LearnRequest};
use relayroom_core::mail::SendRequest;
use relayroom_core::store::MemoryStore;
use relayroom_core::{
    Agent, AgentHandle, Code, EntryId, MemberHandle, Result, Room, ThreadId, Time, World,
};
use std::sync::Arc;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

/// The text of a candidate, which no agent may ever be shown.
pub const CANARY: &str = "q7Zk2canary";

struct Frozen(AtomicU8);

impl World for Frozen {
    fn now(&self) -> Time {
        Time::from_millis(1_798_761_600_000)
    }

    fn fill(&self, bytes: &mut [u8]) {
        bytes.fill(self.0.fetch_add(1, Relaxed));
    }

    fn random(&self) -> u64 {
        0
    }
}

/// A project in which `api` has asked `web` something, with one trusted entry and one candidate.
pub struct Scene {
    pub room: Room,
    pub owner: MemberHandle,
    pub api: AgentHandle,
    pub web: AgentHandle,
    pub thread: ThreadId,
    pub trusted: EntryId,
}

impl Scene {
    pub fn new() -> Result<Self> {
        let room = Room::in_world(Arc::new(MemoryStore::new()), Arc::new(Frozen(0.into())));
        let owner = room.sign_in(&room.init("shop").wait()?.owner_key).wait()?;
        let (api, web) = (owner.project().join("api").wait()?, owner.project().join("web").wait()?);
        let thread = api.send(SendRequest::new("Totals", "Cents?").to(["web"])).wait()?.thread_id;
        let trusted = api.learn(LearnRequest::new(Kind::Fact, "Totals", "In cents.")).wait()?.id;
        api.learn(LearnRequest::new(Kind::Fact, "Totals", CANARY)).wait()?;
        owner.confirm(vec![trusted]).wait()?;
        Ok(Self { room, owner, api, web, thread, trusted })
    }
}

/// The result, unless the input was refused. Input must never be able to cause a failure.
pub fn accepted<T>(outcome: Result<T>) -> Option<T> {
    outcome.inspect_err(|error| assert_ne!(error.code, Code::Storage, "{error}")).ok()
}
