//! A thread's place in the list, and whether it is over.

use crate::Result;
use crate::base::Change;
use relayroom_store::records::{Thread, ThreadStatus};

/// Stores the thread as the most recently changed.
pub(super) fn touch_thread(change: &mut Change<'_>, thread: &mut Thread) -> Result<()> {
    thread.change = change.next_id(|number, _| number, |tallies| &mut tallies.thread_changes)?;
    thread.updated_at = change.now;
    change.put(thread)
}

pub(super) fn is_finished(status: ThreadStatus) -> bool {
    matches!(status, ThreadStatus::Closed | ThreadStatus::Canceled)
}
