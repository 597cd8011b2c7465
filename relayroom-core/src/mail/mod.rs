//! Threaded mail. A message is stored, then seen, then read; listing never marks it read, since a
//! result can be lost on its way.

mod ack;
mod close;
mod delivery;
mod erase;
mod inbox;
mod post;
mod search;
mod send;
mod show;
mod threads;

pub use ack::{AckRequest, Acked};
pub use close::{CloseRequest, Closed, Lesson, LessonOutcome};
pub use inbox::{AwaitMail, Inbox, InboxMessage, InboxRequest};
pub use relayroom_store::records::ThreadStatus;
pub use search::{Match, Matches, SearchRequest};
pub use send::{Recipient, ReplyRequest, SendRequest, Sent};
pub use show::{ShowRequest, ShownMessage, ThreadHeader, Transcript};
pub use threads::{ThreadRow, Threads, ThreadsRequest};

pub(crate) use delivery::{Sighting, edit_mailbox, mailbox, mark_seen, note_activity};
pub(crate) use erase::erase;
pub(crate) use {
    ack::ack, close::close, inbox::inbox, post::post, search::search, send::Letter, show::show,
    threads::threads,
};

use crate::context::{Change, View};
use crate::{Code, Error, Result, ThreadId};
use relayroom_store::records::Thread;

pub(crate) fn find_thread(view: &View<'_>, id: ThreadId) -> Result<Thread> {
    let missing = || {
        Error::new(
            Code::NotFound,
            format!("there is no thread {id}; find it with threads or search"),
        )
    };
    view.first(Thread::KEY.is(&id))?.ok_or_else(missing)
}

/// Stores the thread as the most recently changed.
fn touch_thread(change: &mut Change<'_>, thread: &mut Thread) -> Result<()> {
    thread.change = change.next_id(|number, _| number, |tallies| &mut tallies.thread_changes)?;
    thread.updated_at = change.now;
    change.put(thread)
}

fn is_finished(status: ThreadStatus) -> bool {
    matches!(status, ThreadStatus::Closed | ThreadStatus::Canceled)
}
