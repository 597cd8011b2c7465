use super::delivery::{self, Sighting, UNREAD};
use super::send::Marks;
use crate::base::page::{Cursor, Page, escaped_len};
use crate::base::{Actor, View};
use crate::{Error, MessageId, Name, Result, ThreadId, Time, clip};
use relayroom_store::records::{Delivery, Message, Stage, Thread};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::cmp::Reverse;

const DEFAULT_LIMIT: u32 = 30;
const MAX_LIMIT: u32 = 1_000;
const PREVIEW_CHARS: usize = 160;

/// Your mail, newest first. It stays unread until you reply, ack or close. A long body comes as a
/// preview: use show.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct InboxRequest {
    /// Default true.
    pub unread_only: Option<bool>,
    /// Default 30.
    pub limit: Option<u32>,
    /// The last nextCursor.
    #[schemars(description = "")]
    pub cursor: Option<String>,
    /// Wait this long for new mail, at most 50.
    pub wait_seconds: Option<u32>,
    /// Whether mail that this conversation was already given comes as previews. A wait sets it.
    #[serde(default)]
    #[schemars(skip)]
    pub previews_known: bool,
}

/// A wait that ends when there is mail that has not been seen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct AwaitMail {
    /// The longest to wait.
    pub seconds: u32,
}

/// A page of a part's mail.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Inbox {
    /// The messages, newest first.
    pub messages: Vec<InboxMessage>,
    /// Where the list goes on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_cursor: Option<String>,
}

/// One message of an [`Inbox`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct InboxMessage {
    /// Its id.
    pub message_id: MessageId,
    /// Its thread.
    pub thread_id: ThreadId,
    /// The thread's subject.
    pub subject: String,
    /// Its sender.
    pub from: Name,
    /// The member who wrote it, if the sender is `human`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub member: Option<Name>,
    /// When it was sent.
    pub at: Time,
    /// Whether it has yet to be acknowledged.
    pub unread: bool,
    /// Whether this is the first time that it is listed.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub new: bool,
    /// What sort of message it is.
    #[serde(flatten)]
    pub marks: Marks,
    /// Whether its sender marked it urgent.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub urgent: bool,
    /// Whether its thread ran away, and waits for a person.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub quiet: bool,
    /// Its whole text, if that fits. A wait does not repeat it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub body: Option<String>,
    /// Its first words, if not.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub preview: Option<String>,
}

impl InboxMessage {
    /// At least its bytes as JSON. Writing it out to count them is slow.
    fn size(&self) -> usize {
        const FRAME: &str = concat!(
            r#"{"messageId":"msg_123456789012","threadId":"thr_123456789012","subject":"","#,
            r#""from":"","at":"2027-01-01T00:00:00.000Z","unread":false,"preview":""}"#
        );
        let member =
            self.member.as_ref().map_or(0, |name| r#","member":"""#.len() + name.as_str().len());
        let Marks { task, done, fyi, notice } = self.marks;
        let flags = [self.new, self.urgent, self.quiet, task, done, fyi, notice];
        let flags = flags.into_iter().filter(|&is_set| is_set).count() * r#","urgent":true"#.len();
        let text = self.body.as_ref().or(self.preview.as_ref()).map_or(0, |text| escaped_len(text));
        FRAME.len() + member + flags + text + escaped_len(&self.subject) + self.from.as_str().len()
    }
}

pub(crate) fn inbox(
    view: &View<'_>,
    me: &Actor,
    request: &InboxRequest,
    mut page: Page,
) -> Result<(Inbox, Vec<Sighting>)> {
    let limit = request.limit.unwrap_or(DEFAULT_LIMIT).clamp(1, MAX_LIMIT) as usize;
    let below = Cursor::parse('i', request.cursor.as_deref())?
        .map(|cursor| MessageId::new(cursor.position, 0));
    let stages = if request.unread_only.unwrap_or(true) { &UNREAD } else { Stage::ALL };
    let newest = |stage| {
        Delivery::BY_PART.is(&me.part).is(stage).before(below).descending().limit(limit + 1)
    };
    let mut deliveries = view.gather(stages.iter().map(newest))?;
    deliveries.sort_unstable_by_key(|delivery| Reverse(delivery.message));

    let wanted = &deliveries[..deliveries.len().min(limit)];
    let stored =
        view.gather(wanted.iter().map(|it| Message::KEY.is(&it.thread).is(&it.position).limit(1)))?;
    let quiet = view.all(Thread::BY_QUIET)?;
    if stored.len() != wanted.len() {
        return Err(Error::damaged("a delivered message is missing"));
    }

    let (mut messages, mut sightings) = (Vec::with_capacity(wanted.len()), Vec::new());
    for (delivery, message) in wanted.iter().zip(stored) {
        let mut row = InboxMessage {
            marks: Marks::of(&message),
            new: delivery.stage == Stage::Stored,
            message_id: message.id,
            thread_id: message.thread,
            subject: message.subject,
            from: message.from,
            member: message.member,
            at: message.at,
            unread: delivery.stage != Stage::Read,
            urgent: message.urgent,
            quiet: quiet.iter().any(|thread| thread.id == message.thread),
            body: Some(message.body),
            preview: None,
        };
        let is_known = request.previews_known && delivery::is_known(delivery, me);
        if is_known || !page.take_bytes(|| row.size()) {
            row.preview = row.body.take().map(|body| clip(&body, PREVIEW_CHARS).into_owned());
            if !page.take_bytes(|| row.size()) && !messages.is_empty() {
                break;
            }
        }
        sightings.extend(Sighting::of(delivery, me, row.body.is_some()));
        messages.push(row);
    }
    let last = messages.last().filter(|_| messages.len() < deliveries.len());
    let next_cursor = last.map(|last| Cursor::at(last.message_id.number()).text('i'));
    Ok((Inbox { messages, next_cursor }, sightings))
}
