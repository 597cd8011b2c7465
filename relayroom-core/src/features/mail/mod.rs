//! Threaded mail. A message is stored, then seen, then read; listing never marks it read, since a
//! result can be lost on its way.

mod ack;
mod address;
mod browse;
mod close;
mod delivery;
mod erase;
mod inbox;
mod lapse;
mod people;
mod post;
mod search;
mod send;
mod show;
mod task;
mod thread;
mod threads;
mod upgrade;

pub use ack::{AckRequest, Acked};
pub use browse::{Excerpt, ListedThread, ThreadFilter, ThreadList};
pub use close::{CloseRequest, Closed, Lesson, LessonOutcome, NotExtracted};
pub use inbox::{AwaitMail, Inbox, InboxMessage, InboxRequest};
pub use relayroom_store::records::ThreadStatus;
pub use search::{Match, Matches, SearchRequest};
pub use send::{Marks, Recipient, ReplyRequest, SendRequest, Sent};
pub use show::{ShowRequest, ShownMessage, ThreadHeader, Transcript};
pub use threads::{ThreadRow, Threads, ThreadsRequest};

pub(crate) use browse::{browse, waiting_excerpts};
pub(crate) use delivery::{Sighting, mark_seen, redeliver, unread_by};
pub(crate) use erase::erase;
pub(crate) use lapse::{has_lapses, report_departure, report_lapses};
pub(crate) use people::{dismiss, item, waiting_threads};
pub(crate) use send::passage;
pub(crate) use task::debtors;
pub(crate) use upgrade::upgrade;
pub(crate) use {
    ack::ack, close::close, inbox::inbox, post::post, search::search, send::Letter, show::show,
    threads::threads,
};
