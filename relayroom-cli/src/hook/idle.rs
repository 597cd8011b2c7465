//! What a hook does when a turn ends, and how it then wakes the client.

use super::events::Handler;
use super::{print_to_stderr, upgrade, usage};
use relayroom_core::event::EventRequest;
use relayroom_core::wake::NUDGE;
use relayroom_core::{Agent, CallOptions, RealWorld, Result, World};
use relayroom_mcp::machine::client_state::Mark;
use relayroom_mcp::machine::clients::hook::{HookAnswer, StartCause};
use relayroom_mcp::machine::waker::{WakeReason, Waker};
use std::{process, time::Duration};

/// How long a rate limit holds wakes. A client does not say when its limit ends.
const PARKING: Duration = Duration::from_mins(10);
/// The status with which a waiting hook tells its client to give its stderr to the model.
const WAKE_STATUS: i32 = 2;

impl Handler<'_> {
    pub(super) fn end_of_turn(&self, was_extended: bool) {
        self.register_wake_target();
        // The turn went through, so the limit has passed.
        if self.state.has(Mark::Parked) {
            match self.park(Duration::ZERO) {
                Ok(()) => self.state.set(Mark::Parked, false),
                Err(error) => tracing::debug!(%error, "the part stays parked"),
            }
        }
        let goes_on = !was_extended && !self.is_guest() && self.claim_wake();
        self.set_busy(goes_on);
        if goes_on {
            self.answer(HookAnswer::Continue(NUDGE));
        }
        // Last, since a long transcript can take all the time that is left.
        let has_shrunk =
            usage::record(&self.shared_state(), self.input.transcript.as_deref(), self.agent);
        // A client that has no start after compaction may also compact without a word.
        if !self.client.hears_start(StartCause::Compacted)
            && !self.state.take(Mark::Rebriefed)
            && has_shrunk
        {
            self.state.set_compacted();
            self.state.set(Mark::OwesBriefing, true);
        }
    }

    /// Its tokens are counted with the next turn's.
    pub(super) fn failed_turn(&self, is_rate_limited: bool) -> Result<()> {
        if is_rate_limited {
            self.state.set(Mark::Parked, true);
            self.park(PARKING)?;
        }
        self.set_busy(false);
        Ok(())
    }

    /// Waits until a wake is due, and ends the process so as to deliver it. It returns at once if
    /// this hook is not the one to wake the client.
    pub(super) fn wait_for_mail(&self) {
        if self.is_in_sub_agent() || self.is_guest() || self.client.is_headless(self.input) {
            return;
        }
        let waker = Waker::new(self.state.clone());
        let Some(_lock) = waker.lock() else { return };
        let Some(((), reason)) = waker.next_wake(self.agent, || Some(())) else { return };
        let message = match reason {
            WakeReason::Mail => NUDGE,
            WakeReason::Upgrade if self.is_news(upgrade::OVERTAKEN) => upgrade::OVERTAKEN,
            WakeReason::Upgrade => return,
        };
        self.set_busy(true);
        print_to_stderr(message);
        process::exit(WAKE_STATUS)
    }

    pub(super) fn register_wake_target(&self) {
        // A headless run ends by itself, and must not take the place of an interactive one.
        if self.is_guest() || self.client.is_headless(self.input) {
            return;
        }
        if let Err(error) = self.state.set_wake_target(self.client.wake_target(self.input)) {
            tracing::debug!(%error, "the wake target was not recorded");
        }
    }

    fn park(&self, time: Duration) -> Result<()> {
        let detail = serde_json::json!({ "resetAt": RealWorld.now() + time });
        // Peeking leaves any retraction for the model to hear.
        self.agent.call(EventRequest::new("limited", detail), CallOptions::PEEK).wait().map(drop)
    }

    fn claim_wake(&self) -> bool {
        Waker::new(self.state.clone()).claim(self.agent).unwrap_or_else(|error| {
            tracing::debug!(%error, "no wake was claimed");
            false
        })
    }
}
