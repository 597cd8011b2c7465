//! The things that a feed tells.

use crate::features::mail::{Marks, ThreadStatus};
use crate::{EntryId, MessageId, Name, ThreadId, Time};
use relayroom_store::records::WorkState;
use serde::{Deserialize, Serialize};

/// One thing that happened. As JSON it is one flat object, with a `type`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Item {
    /// When it happened or, for presence, when it was noticed.
    pub at: Time,
    /// What it was.
    #[serde(flatten)]
    pub what: Happening,
}

/// What can happen.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "camelCase")]
#[non_exhaustive]
pub enum Happening {
    /// A message was posted. Its marks say whether it gave or finished a task.
    Message(Posted),
    /// A thread was closed, which ends its tasks, or set aside, or reopened.
    Thread(ThreadChange),
    /// A part was woken.
    Wake(Woken),
    /// A part came, went, or began or ended a turn.
    Presence(Presence),
    /// An entry became trusted, or is disputed, or is trusted no longer.
    Trust(TrustChange),
    /// The reader was more than [`MAX_BACKLOG`](super::MAX_BACKLOG) changes behind.
    Missed {
        /// How many of the oldest are left out.
        changes: u32,
    },
}

/// A message.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Posted {
    /// Its thread.
    pub thread_id: ThreadId,
    /// Its id.
    pub message_id: MessageId,
    /// Its sender.
    pub from: Name,
    /// The member who wrote it, if the sender is `human`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub member: Option<Name>,
    /// Its recipients.
    pub to: Vec<Name>,
    /// Its thread's subject.
    pub subject: String,
    /// Its text, up to 4,000 characters.
    pub body: String,
    /// Whether the text was longer.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub shortened: bool,
    /// Whether its sender marked it urgent.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub urgent: bool,
    /// What sort of message it is.
    #[serde(flatten)]
    pub marks: Marks,
}

/// A change to a thread that no message made.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ThreadChange {
    /// The thread.
    pub thread_id: ThreadId,
    /// Its subject.
    pub subject: String,
    /// Where it stands now.
    pub status: ThreadStatus,
    /// Everyone who wrote in it or was written to.
    pub participants: Vec<Name>,
}

/// A wake.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Woken {
    /// Who was woken.
    pub part: Name,
    /// The thread of the newest message that it had not seen.
    pub thread_id: ThreadId,
    /// That thread's subject.
    pub subject: String,
    /// How many times it has now been woken for that message.
    pub attempt: u32,
}

/// How a part stands, now that it has changed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Presence {
    /// The part.
    pub part: Name,
    /// Whether it is online.
    pub online: bool,
    /// Its client's name, while it is online.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub client: Option<String>,
    /// Whether it is in a turn, if its hooks have said.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub state: Option<WorkState>,
    /// `paused`, `parked`, `removed` or `gone`, if it is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<String>,
}

/// A change in what agents are given.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct TrustChange {
    /// The entry.
    pub entry_id: EntryId,
    /// The state that it entered, or `disputed`.
    pub state: String,
    /// Who did it, as the ledger names them. A dispute names nobody.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub by: Option<String>,
    /// Its title, if it is still trusted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
}

impl Happening {
    pub(super) fn concerns(&self, part: &Name) -> bool {
        match self {
            Self::Message(it) => it.from == *part || it.to.contains(part),
            Self::Thread(it) => it.participants.contains(part),
            Self::Wake(it) => it.part == *part,
            Self::Presence(it) => it.part == *part,
            Self::Trust(it) => match it.by.as_deref().and_then(|by| by.split_once(':')) {
                Some(("part", name)) => name == part.as_str(),
                Some(("member", _)) => part.is_human(),
                _ => false,
            },
            Self::Missed { .. } => false,
        }
    }

    pub(super) fn thread(&self) -> Option<ThreadId> {
        match self {
            Self::Message(it) => Some(it.thread_id),
            Self::Thread(it) => Some(it.thread_id),
            Self::Wake(it) => Some(it.thread_id),
            Self::Presence(_) | Self::Trust(_) | Self::Missed { .. } => None,
        }
    }
}
