//! Delivering wakes, with no daemon. Core decides that a wake is due. A client's hooks record
//! whether it is in a turn, and its [`WakeTarget`]. A process that lives as long as the client
//! delivers the wake: either a hook that waits, or the client's MCP server.

mod tmux;

pub use tmux::Pane;

use super::client_state::{ClientState, Mark};
use super::{state_file, store_error};
use parking_lot::Mutex;
use relayroom_core::store::{SCHEMA_VERSION, StoreError};
use relayroom_core::wake::{AwaitWake, NUDGE, TicketedClaim};
use relayroom_core::{Agent, RealWorld, Result, World};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::fs::{self, File};
use std::{io::Write, process::Stdio, sync::Arc, thread::sleep, time::Duration};

/// The process that delivers a client's wakes holds a lock on this file, and writes in it the
/// format version that it knows. The first release wrote nothing.
pub(super) const LOCK_FILE: &str = "waker";
/// It holds the ticket of a claim that has had no answer yet.
const CLAIM_FILE: &str = "claim";
const LOCK_ATTEMPTS: usize = 3;
const LOCK_PAUSE: Duration = Duration::from_millis(10);
/// How soon to look again at a client that is busy, or has no target yet.
const POLL: Duration = Duration::from_millis(500);
const PAUSE_AFTER_FAILURE: Duration = Duration::from_secs(3);
const WAIT: AwaitWake = AwaitWake { seconds: 50 };

/// How an idle client is reached. Only its own hooks record one.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum WakeTarget {
    /// `relayroom hook CLIENT --wait` ends, and the client starts a turn with what it printed.
    #[serde(rename = "rewake")]
    WaitingHook,
    /// The server types into a terminal.
    #[serde(rename = "tmux")]
    Tmux(Pane),
    /// The server runs the client's [wake command](super::clients::Adapter::wake_command) for this
    /// address, whose form only that client's module knows.
    #[serde(untagged)]
    Command(Value),
}

/// Why a client is to be woken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WakeReason {
    /// It has mail.
    Mail,
    /// A later release has migrated the room, so this process can never wake it again.
    Upgrade,
}

/// Wakes one conversation.
#[derive(Clone, Debug)]
pub struct Waker {
    state: ClientState,
    duty: Arc<Mutex<Duty>>,
}

/// Whether a server delivers the conversation's wakes.
#[derive(Debug)]
enum Duty {
    NotYet,
    Delivering { _lock: File },
    Stopped,
}

impl Waker {
    /// The waker of the client that has this state.
    pub fn new(state: ClientState) -> Self {
        Self { state, duty: Arc::new(Mutex::new(Duty::NotYet)) }
    }

    /// Takes the right to wake the client, unless another process has it. Dropping it gives it up.
    pub fn lock(&self) -> Option<File> {
        let mut lock = state_file::open(&self.state.file(LOCK_FILE)).ok()?;
        // `can_wake` takes the lock for an instant, so one refusal proves nothing.
        for _ in 0..LOCK_ATTEMPTS {
            if lock.try_lock().is_ok() {
                if let Err(error) = write!(lock, "{SCHEMA_VERSION}") {
                    tracing::debug!(%error, "the waker's version was not recorded");
                }
                return Some(lock);
            }
            sleep(LOCK_PAUSE);
        }
        None
    }

    /// Whether a process of an earlier release has the right to wake the client. It cannot use a
    /// migrated room, and keeps every other waker out until the client is restarted.
    pub fn is_outdated(&self) -> bool {
        let is_of_earlier_release = || match fs::read_to_string(self.state.file(LOCK_FILE)) {
            Ok(version) => version.parse().unwrap_or(1) < SCHEMA_VERSION,
            Err(_) => false,
        };
        // It is read again in case a waker of this release has only just taken the lock.
        is_of_earlier_release() && self.lock().is_none() && is_of_earlier_release()
    }

    /// Whether a wake would reach the client.
    pub(crate) fn can_wake(&self) -> bool {
        match self.state.wake_target() {
            // The end of the turn starts a waiting hook.
            Some(WakeTarget::WaitingHook) => self.state.is_busy() || self.is_locked(),
            Some(target) => self.server_can_reach(&target),
            None => false,
        }
    }

    fn is_locked(&self) -> bool {
        File::open(self.state.file(LOCK_FILE)).is_ok_and(|lock| lock.try_lock().is_err())
    }

    /// Blocks until a wake is due, the client is idle and `ready` gives a value. It then claims the
    /// wake, and returns that value. A room that a later release has migrated is a reason too.
    pub fn next_wake<T>(
        &self,
        agent: &dyn Agent,
        ready: impl Fn() -> Option<T>,
    ) -> Option<(T, WakeReason)> {
        while !self.is_stopped() {
            match self.try_claim(agent, &ready) {
                Ok(Some(value)) => return Some((value, WakeReason::Mail)),
                Ok(None) => sleep(POLL),
                // The part may be paused, or the hub away, for any length of time.
                Err(error) => {
                    if matches!(store_error(&error), Some(StoreError::Newer(_)))
                        && !self.state.is_busy()
                        && let Some(value) = ready()
                    {
                        return Some((value, WakeReason::Upgrade));
                    }
                    tracing::debug!(%error, "waiting for a wake failed");
                    sleep(PAUSE_AFTER_FAILURE);
                }
            }
        }
        None
    }

    /// Makes this waker and its clones give up, so that the next conversation's can take over.
    pub(crate) fn stop(&self) {
        *self.duty.lock() = Duty::Stopped;
    }

    fn is_stopped(&self) -> bool {
        matches!(*self.duty.lock(), Duty::Stopped)
    }

    fn try_claim<T>(&self, agent: &dyn Agent, ready: impl Fn() -> Option<T>) -> Result<Option<T>> {
        let is_due = self.open_ticket().is_some() || agent.await_wake(WAIT).wait()?.ok;
        if !is_due || self.is_stopped() || self.state.is_busy() {
            return Ok(None);
        }
        let Some(value) = ready() else { return Ok(None) };
        Ok(self.claim(agent)?.then_some(value))
    }

    /// Takes the wake that is due. If the answer is lost, or this process ends before it comes,
    /// the client's next claim gets the same wake.
    pub fn claim(&self, agent: &dyn Agent) -> Result<bool> {
        let file = self.state.file(CLAIM_FILE);
        let ticket = self.open_ticket().unwrap_or_else(|| RealWorld.random() as u32);
        if let Err(error) = state_file::open(&file).and_then(|mut file| write!(file, "{ticket}")) {
            tracing::debug!(%error, "the claim's ticket was not recorded");
        }
        let is_claimed = agent.claim_with_ticket(TicketedClaim { ticket }).wait()?.ok;
        if let Err(error) = fs::remove_file(file) {
            tracing::debug!(%error, "the claim's ticket was not removed");
        }
        Ok(is_claimed)
    }

    fn open_ticket(&self) -> Option<u32> {
        fs::read_to_string(self.state.file(CLAIM_FILE)).ok()?.parse().ok()
    }

    /// Delivers wakes from the MCP server, until it is stopped or the room is upgraded.
    pub(crate) fn deliver_wakes(&self, agent: &dyn Agent) {
        while !self.take_duty() {
            sleep(2 * POLL);
        }
        let ready = || self.server_target().filter(is_ready);
        while let Some((target, reason)) = self.next_wake(agent, ready) {
            if !self.deliver(&target) {
                tracing::warn!("a wake could not be delivered, and will be tried again");
            }
            if reason == WakeReason::Upgrade {
                // The agent's call to `inbox` tells it to restart.
                self.stop();
            }
        }
    }

    /// Gives false while there is no target for a server, or another process has the lock.
    fn take_duty(&self) -> bool {
        let mut duty = self.duty.lock();
        if matches!(*duty, Duty::NotYet) {
            let Some(lock) = self.server_target().and_then(|_| self.lock()) else { return false };
            *duty = Duty::Delivering { _lock: lock };
        }
        true
    }

    /// The client's target, if this server is the one to reach it.
    fn server_target(&self) -> Option<WakeTarget> {
        self.state.wake_target().filter(|target| self.server_can_reach(target))
    }

    fn server_can_reach(&self, target: &WakeTarget) -> bool {
        match target {
            WakeTarget::WaitingHook => false,
            WakeTarget::Tmux(pane) => pane.may_be_ours(),
            WakeTarget::Command(address) => {
                self.state.client().wake_command(address, NUDGE).is_some()
            }
        }
    }

    fn deliver(&self, target: &WakeTarget) -> bool {
        match target {
            WakeTarget::WaitingHook => false,
            WakeTarget::Tmux(pane) => pane.nudge(),
            WakeTarget::Command(address) => {
                let Some(mut command) = self.state.client().wake_command(address, NUDGE) else {
                    return false;
                };
                self.state.set(Mark::Woken, true);
                command.stdin(Stdio::null()).output().is_ok_and(|output| output.status.success())
            }
        }
    }
}

fn is_ready(target: &WakeTarget) -> bool {
    match target {
        WakeTarget::Tmux(pane) => pane.is_ready(),
        WakeTarget::WaitingHook | WakeTarget::Command(_) => true,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn targets_keep_the_stored_form_of_the_first_release() {
        let read = |stored: &Value| WakeTarget::deserialize(stored).unwrap();
        let hook = json!("rewake");
        let pane = json!({ "tmux": { "socket": "/s", "id": "%1", "occupant": "1 2 node" } });
        let command = json!({ "client": { "thread": "t1" } });
        assert_eq!(read(&hook), WakeTarget::WaitingHook);
        assert!(matches!(read(&pane), WakeTarget::Tmux(_)));
        for stored in [hook, pane, command] {
            assert_eq!(json!(read(&stored)), stored);
        }
    }
}
