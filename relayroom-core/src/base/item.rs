//! One thing that waits for a person, and how a host hears of it.

use crate::base::view::ProjectRef;
use crate::{EntryId, Name, ThreadId, Time};
use parking_lot::Mutex;
use relayroom_store::records::WaitReason;
use serde::{Deserialize, Serialize};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

/// One thing that waits for a person.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Item {
    /// What it is about. No two items have the same topic.
    #[serde(flatten)]
    pub topic: Topic,
    /// Why it waits.
    pub reason: WaitReason,
    /// The part that caused it.
    pub from: Name,
    /// One line: a thread's subject, an entry's title, or what is wrong with a part. Only a member
    /// is given the title of an entry that is not trusted.
    pub subject: String,
    /// When it began to wait.
    pub since: Time,
    /// How much there was to see when it was listed. For a thread, this is its length. What a
    /// member does with one version leaves anything newer waiting.
    pub version: i64,
}

/// What an [`Item`] is about.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Topic {
    /// A thread, however many of its messages wait.
    #[serde(rename = "threadId")]
    Thread(ThreadId),
    /// An entry that is withdrawn or disputed.
    #[serde(rename = "entryId")]
    Entry(EntryId),
    /// A part that is stuck.
    #[serde(rename = "part")]
    Part(Name),
}

/// An item that has just begun to wait. It holds no text of an entry that is not trusted.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Notification {
    /// Where it waits.
    pub project: ProjectRef,
    /// The item.
    pub item: Item,
}

type Callback = Arc<dyn Fn(Notification) + Send + Sync>;

/// Where a room's notifications go. Clones share it.
#[derive(Clone, Default)]
pub(crate) struct Notifier(Arc<Mutex<Option<Callback>>>);

impl Notifier {
    pub(crate) fn set(&self, callback: Callback) {
        *self.0.lock() = Some(callback);
    }

    pub(crate) fn notify(&self, notification: Notification) {
        let Some(callback) = self.0.lock().clone() else { return };
        // The write is committed, so its caller must hear of no failure.
        if catch_unwind(AssertUnwindSafe(|| callback(notification))).is_err() {
            tracing::debug!("the notifier panicked");
        }
    }
}
