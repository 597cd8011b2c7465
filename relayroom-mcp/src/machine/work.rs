//! Keeping the roster's `branch` and `state` current. Hooks report each change as it happens. The
//! server reports those that no hook sees, such as the end of an interrupted turn.

use super::client_state::{ClientState, WORK_FILE};
use super::clients::Client;
use super::locate::{Location, Worktree};
use super::state_file;
use relayroom_core::roster::{WorkReport, WorkState};
use relayroom_core::{Agent, Result};

/// Tells the room where one conversation is. It runs no program.
#[derive(Clone, Debug)]
pub struct WorkReporter {
    state: ClientState,
    worktree: Option<Worktree>,
}

impl WorkReporter {
    /// The reporter of the location's conversation.
    pub fn new(location: &Location, client: Client) -> Self {
        Self {
            state: ClientState::of(location, client),
            worktree: location.working_tree().cloned(),
        }
    }

    /// Reports the branch and the state. The room writes them only if they are news to it.
    pub fn report(&self, agent: &dyn Agent) -> Result<()> {
        let report = self.current();
        agent.report_work(report.clone()).wait()?;
        if self.last().as_ref() == Some(&report) {
            return Ok(());
        }
        state_file::edit(&self.state.file(WORK_FILE), |last| *last = Some(report))
    }

    /// The same, but it leaves the room alone if nothing has changed since the last report.
    pub fn report_change(&self, agent: &dyn Agent) -> Result<()> {
        if self.last() == Some(self.current()) { Ok(()) } else { self.report(agent) }
    }

    /// Whether the client's hooks run. If not, nothing shows whether it is in a turn.
    pub(crate) fn has_reported(&self) -> bool {
        self.last().is_some()
    }

    fn current(&self) -> WorkReport {
        WorkReport {
            branch: self.worktree.as_ref().and_then(Worktree::branch),
            state: if self.state.is_busy() { WorkState::Busy } else { WorkState::Idle },
        }
    }

    fn last(&self) -> Option<WorkReport> {
        state_file::load(&self.state.file(WORK_FILE)).unwrap_or_else(|error| {
            tracing::debug!(%error, "the last report of work was not read");
            None
        })
    }
}
