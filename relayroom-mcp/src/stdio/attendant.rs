//! What a server does for a conversation between its calls: it keeps the part online, wakes the
//! client and surveys the worktree.

use crate::machine::clients::Client;
use crate::machine::conversation::Conversation;
use crate::machine::locate::{Location, Worktree};
use crate::machine::{client_state::ClientState, survey::Survey, waker::Waker, work::WorkReporter};
use relayroom_core::roster::Attendance;
use relayroom_core::{Agent, Call, RealWorld, World};
use std::num::NonZeroU32;
use std::sync::Arc;
use std::thread;

/// Whom an attendant is for. When any of it changes, a new one takes over.
#[derive(PartialEq)]
pub(super) struct Charge {
    conversation: Option<u64>,
    client: Option<Client>,
    entered: Option<Worktree>,
}

impl Charge {
    pub(super) fn of(location: &Location, client: Option<Client>) -> Self {
        let conversation = location.conversation.as_ref();
        Self {
            conversation: conversation.map(Conversation::key),
            client: client.or(conversation.and_then(Conversation::client)),
            entered: location.entered.clone(),
        }
    }
}

pub(super) struct Attendant {
    /// A host's own server has none.
    pub(super) charge: Option<Charge>,
    agent: Arc<dyn Agent>,
    waker: Option<Waker>,
    reporter: Option<WorkReporter>,
    /// Whether it has told the room of the work. The room forgets a state when a server leaves.
    has_reported: bool,
    connection: NonZeroU32,
    /// Whether the client could be woken when that was last looked at.
    wakes: bool,
    /// The survey goes on for as long as this is held.
    alive: Arc<()>,
}

impl Attendant {
    /// One that only keeps the part online.
    pub(super) fn new(agent: Arc<dyn Agent>) -> Self {
        let connection = NonZeroU32::new(RealWorld.random() as u32).unwrap_or(NonZeroU32::MAX);
        Self {
            charge: None,
            agent,
            waker: None,
            reporter: None,
            has_reported: false,
            connection,
            wakes: false,
            alive: Arc::new(()),
        }
    }

    /// One that also wakes and surveys, if the client is known.
    pub(super) fn start(agent: Arc<dyn Agent>, location: &Location, charge: Charge) -> Self {
        let mut attendant = Self::new(agent.clone());
        if let Some(client) = charge.client {
            let waker = Waker::new(ClientState::of(location, client));
            attendant.waker = Some(waker.clone());
            attendant.reporter = Some(WorkReporter::new(location, client));
            let woken = agent.clone();
            thread::spawn(move || waker.deliver_wakes(&*woken));
            if let Some(survey) = Survey::of(location, client) {
                let alive = Arc::downgrade(&attendant.alive);
                thread::spawn(move || survey.follow_index(&*agent, || alive.strong_count() > 0));
            }
        }
        attendant.charge = Some(charge);
        attendant
    }

    /// Looks at whether the client can be woken, and says whether that has changed.
    pub(super) async fn check_wakes(&mut self) -> bool {
        let Some(waker) = self.waker.clone() else { return false };
        let wakes = Call::blocking(move || Ok(waker.can_wake())).await.unwrap_or_default();
        std::mem::replace(&mut self.wakes, wakes) != wakes
    }

    /// Tells the room of a branch or a state that has changed with no hook to say so.
    pub(super) async fn report_work(&mut self) {
        let Some(reporter) = self.reporter.clone() else { return };
        let agent = self.agent.clone();
        let report =
            if self.has_reported { WorkReporter::report_change } else { WorkReporter::report };
        let call = Call::blocking(move || {
            if reporter.has_reported() { report(&reporter, &*agent) } else { Ok(()) }
        });
        match call.await {
            Ok(()) => self.has_reported = true,
            Err(error) => tracing::debug!(%error, "the branch and state were not reported"),
        }
    }

    /// Shows the part as online through this client or, given none, ends that.
    pub(super) async fn attend(&self, client: Option<String>) {
        let attendance = Attendance { connection: self.connection, client, wakes: self.wakes };
        // A paused part is refused here, and hears why from its next call.
        if let Err(error) = self.agent.attend(attendance).await {
            tracing::debug!(%error, "presence was not recorded");
        }
    }
}

impl Drop for Attendant {
    fn drop(&mut self) {
        if let Some(waker) = &self.waker {
            waker.stop();
        }
    }
}
