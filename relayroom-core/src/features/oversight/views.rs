//! Stored records as a host sees them, so that the tables can change beneath it.

use crate::features::mail::Marks;
use crate::{EntryId, EventId, MessageId, Name, ThreadId, Time};
use relayroom_store::records::{self, ThreadStatus, Usage};

/// A conversation, without its messages.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Thread {
    /// Its id.
    pub id: ThreadId,
    /// Its subject.
    pub subject: String,
    /// Where it stands.
    pub status: ThreadStatus,
    /// The starter's labels.
    pub tags: Vec<String>,
    /// Everyone who wrote in it or was written to. The starter is first.
    pub participants: Vec<Name>,
    /// How many messages it has.
    pub length: u32,
    /// When it last changed.
    pub updated_at: Time,
    /// When it ran away. From then it wakes nobody, until a person acts on it.
    pub quiet_since: Option<Time>,
    /// The member who put it on hold, while that lasts.
    pub held_by: Option<Name>,
}

impl Thread {
    pub(super) fn of(row: records::Thread) -> Self {
        Self {
            id: row.id,
            subject: row.subject,
            status: row.status,
            tags: row.tags,
            participants: row.participants,
            length: row.length,
            updated_at: row.updated_at,
            quiet_since: row.quiet_since,
            held_by: row.held_by,
        }
    }

    /// Whether it ran away, and waits for a person.
    pub fn is_quiet(&self) -> bool {
        self.quiet_since.is_some()
    }
}

/// One part's words in a thread.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Message {
    /// Its thread.
    pub thread: ThreadId,
    /// Its place in the thread, from 0.
    pub position: u32,
    /// Its id.
    pub id: MessageId,
    /// Its sender.
    pub from: Name,
    /// The member who wrote it, if the sender is `human`.
    pub member: Option<Name>,
    /// Its recipients.
    pub to: Vec<Name>,
    /// Whether the sender marked it urgent.
    pub urgent: bool,
    /// What sort of message it is.
    pub marks: Marks,
    /// When it was stored.
    pub at: Time,
    /// Its thread's subject.
    pub subject: String,
    /// Its text.
    pub body: String,
}

impl Message {
    pub(super) fn of(row: records::Message) -> Self {
        Self {
            marks: Marks::of(&row),
            thread: row.thread,
            position: row.position,
            id: row.id,
            from: row.from,
            member: row.member,
            to: row.to,
            urgent: row.urgent,
            at: row.at,
            subject: row.subject,
            body: row.body,
        }
    }
}

/// Something that an agent reported.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Event {
    /// Its id.
    pub id: EventId,
    /// Who reported it.
    pub part: Name,
    /// When it was stored.
    pub at: Time,
    /// Its type, in the agent's words.
    pub kind: String,
    /// The event that it belongs under.
    pub parent: Option<EventId>,
    /// The sub-agent that it concerns.
    pub label: Option<String>,
    /// When the work began.
    pub started_at: Option<Time>,
    /// When the work ended.
    pub ended_at: Option<Time>,
    /// What it cost.
    pub usage: Option<Usage>,
    /// The entry that it contradicts.
    pub contradicts: Option<EntryId>,
    /// Why its contradiction was not applied.
    pub refusal: Option<String>,
    /// Anything else.
    pub detail: Option<serde_json::Value>,
}

impl Event {
    pub(super) fn of(row: records::Event) -> Self {
        Self {
            id: row.id,
            part: row.part,
            at: row.at,
            kind: row.kind,
            parent: row.parent,
            label: row.label,
            started_at: row.started_at,
            ended_at: row.ended_at,
            usage: row.usage,
            contradicts: row.contradicts,
            refusal: row.refusal,
            detail: row.detail,
        }
    }
}
