//! Delivering wakes, with no daemon. Core decides that a wake is due. A client's hooks record here
//! whether it is in a turn and how it can be reached, and a process that lives as long as the client
//! does the rest: for Claude Code a waiting hook, for the others their MCP server.

mod tmux;

pub use tmux::Pane;

use crate::machine::locate::{Client, Location, Worktree};
use crate::machine::state_file;
use relayroom_core::wake::{AwaitWake, ClaimWake, NUDGE};
use relayroom_core::{Agent, Result};
use serde::{Deserialize, Serialize};
use std::fs::{self, File};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, SystemTime};

/// A turn with no hook for this long counts as over, since an interrupted turn has no hook at its end.
const TURN_SILENCE: Duration = Duration::from_secs(120);
/// How soon to look again at a client that is busy, or has no target yet.
const POLL: Duration = Duration::from_millis(500);
const AFTER_FAILURE: Duration = Duration::from_secs(3);
const WAIT: AwaitWake = AwaitWake { seconds: 50 };

/// How an idle client is reached. Only its own hooks record one.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Target {
    /// A hook that waits, which is Claude Code's way.
    Rewake,
    /// `codex queue`.
    Codex {
        /// The conversation.
        thread: String,
        /// `CODEX_HOME`, which Codex keeps from its MCP servers.
        home: Option<String>,
    },
    /// Typing into a terminal.
    Tmux(Pane),
}

/// What is known of one client in one worktree.
#[derive(Clone, Debug)]
pub struct Session(PathBuf);

impl Session {
    /// The client's session in this worktree.
    pub fn of(location: &Location, client: Client) -> Self {
        let folder = location
            .worktree
            .as_ref()
            .map_or_else(|| location.home.clone(), Worktree::private_folder);
        Self(folder.join(client.to_string()))
    }

    /// One of its files.
    pub fn file(&self, name: &str) -> PathBuf {
        self.0.join(name)
    }

    /// How it is reached.
    pub fn target(&self) -> Option<Target> {
        state_file::load(&self.file("target.json")).ok()?
    }

    /// Records how it is reached, or that it cannot be.
    pub fn register(&self, target: Option<Target>) -> Result<()> {
        if self.target() == target {
            Ok(())
        } else {
            state_file::edit(&self.file("target.json"), |known| *known = target)
        }
    }

    /// Records that it is in a turn, when its hooks tell it of mail, or that the turn is over.
    pub fn set_busy(&self, busy: bool) {
        let file = self.file("busy");
        // At worst a wake comes in mid-turn, or late.
        let _ = if busy {
            state_file::open(&file).and_then(|it| it.set_modified(SystemTime::now()))
        } else {
            fs::remove_file(file)
        };
    }

    fn is_busy(&self) -> bool {
        let touched = fs::metadata(self.file("busy")).and_then(|it| it.modified());
        touched.is_ok_and(|at| at.elapsed().is_ok_and(|silence| silence < TURN_SILENCE))
    }

    /// The right to wake this client, unless another process has it.
    pub fn become_waker(&self) -> Option<File> {
        let lock = state_file::open(&self.file("waker")).ok()?;
        // `can_be_woken` takes the lock for an instant, so one refusal proves nothing.
        let taken = (0..3)
            .any(|_| lock.try_lock().inspect_err(|_| sleep(Duration::from_millis(10))).is_ok());
        taken.then_some(lock)
    }

    pub(crate) fn can_be_woken(&self) -> bool {
        match self.target() {
            Some(Target::Rewake) => {
                self.is_busy()
                    || File::open(self.file("waker")).is_ok_and(|lock| lock.try_lock().is_err())
            }
            Some(Target::Codex { .. }) => true,
            Some(Target::Tmux(pane)) => pane.may_be_ours(),
            None => false,
        }
    }

    /// Blocks until a wake is due, the client is idle and `ready` gives something; then claims the wake.
    pub fn next_wake<T>(&self, agent: &dyn Agent, ready: impl Fn() -> Option<T>) -> T {
        let attempt = || -> Result<_> {
            if !agent.await_wake(WAIT).wait()?.ok || self.is_busy() {
                return Ok(None);
            }
            let Some(means) = ready() else { return Ok(None) };
            Ok(agent.claim_wake(ClaimWake {}).wait()?.ok.then_some(means))
        };
        loop {
            match attempt() {
                Ok(Some(means)) => return means,
                Ok(None) => sleep(POLL),
                // The part may be paused, or the hub away, for any length of time.
                Err(_) => sleep(AFTER_FAILURE),
            }
        }
    }

    /// The MCP server's part: it runs until the process ends.
    pub(crate) fn deliver_wakes(&self, agent: &dyn Agent) {
        let ours =
            || self.target().filter(|target| *target != Target::Rewake && self.can_be_woken());
        let _waker = loop {
            match ours().and_then(|_| self.become_waker()) {
                Some(lock) => break lock,
                None => sleep(2 * POLL),
            }
        };
        loop {
            let delivered = match self.next_wake(agent, || {
                ours().filter(|it| !matches!(it, Target::Tmux(pane) if !pane.is_ready()))
            }) {
                Target::Codex { thread, home } => queue_for_codex(&thread, home),
                Target::Tmux(pane) => pane.nudge(),
                Target::Rewake => false,
            };
            if !delivered {
                tracing::warn!("a wake could not be delivered, and will be tried again");
            }
        }
    }
}

fn queue_for_codex(thread: &str, home: Option<String>) -> bool {
    let mut command = Command::new("codex");
    command
        .args(["queue", "--thread", thread, "--message", NUDGE])
        .envs(home.map(|home| ("CODEX_HOME", home)));
    command.stdin(Stdio::null()).output().is_ok_and(|output| output.status.success())
}
