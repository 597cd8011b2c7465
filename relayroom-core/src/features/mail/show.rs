use super::delivery::Sighting;
use super::send::Marks;
use super::task;
use crate::base::page::{Cursor, Page, Piece, Placed, Split};
use crate::base::{Actor, View};
use crate::{MessageId, Name, Result, ThreadId, Time};
use relayroom_store::records::{Delivery, Message, Stage, Task, Thread, ThreadStatus};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Messages are loaded this many at a time, since a page may fill after one.
const BATCH: u32 = 16;

/// Read a whole thread, oldest first.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ShowRequest {
    /// Any thread of the project.
    #[schemars(with = "String", description = "")]
    pub thread_id: ThreadId,
    /// The last nextCursor.
    #[schemars(description = "")]
    pub cursor: Option<String>,
}

impl ShowRequest {
    /// The thread from its start.
    pub fn new(thread_id: ThreadId) -> Self {
        Self { thread_id, cursor: None }
    }
}

/// A page of a thread.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Transcript {
    /// The thread.
    pub thread: ThreadHeader,
    /// Its messages, oldest first.
    pub messages: Vec<ShownMessage>,
    /// Where it goes on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_cursor: Option<String>,
}

/// A thread without its messages.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ThreadHeader {
    /// Its id.
    pub thread_id: ThreadId,
    /// Its subject.
    pub subject: String,
    /// Where it stands.
    pub status: ThreadStatus,
    /// Its starter's labels.
    pub tags: Vec<String>,
    /// Everyone who wrote in it or was written to.
    pub participants: Vec<Name>,
    /// Those who owe a result.
    #[serde(default)]
    pub owed_by: Vec<Name>,
    /// Whether these lists were cut to fit.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub shortened: bool,
}

/// One message of a [`Transcript`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ShownMessage {
    /// Its id.
    pub message_id: MessageId,
    /// Its sender.
    pub from: Name,
    /// The member who wrote it, if the sender is `human`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub member: Option<Name>,
    /// When it was sent.
    pub at: Time,
    /// What sort of message it is.
    #[serde(flatten)]
    pub marks: Marks,
    /// Its text, or a piece of it.
    pub body: String,
    /// Which piece, if it is split over pages.
    #[serde(flatten)]
    pub piece: Piece,
    /// The recipients who have not acknowledged it.
    pub unread_by: Vec<Name>,
    /// Whether that list was cut to fit.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub shortened: bool,
}

impl Split for ShownMessage {
    fn text(&mut self) -> (&mut String, &mut Piece) {
        (&mut self.body, &mut self.piece)
    }
}

pub(crate) fn show(
    view: &View<'_>,
    me: &Actor,
    request: &ShowRequest,
    mut page: Page,
) -> Result<(Transcript, Vec<Sighting>)> {
    let Thread { id, subject, status, tags, mut participants, length, .. } =
        view.thread(request.thread_id)?;
    let start = Cursor::parse('m', request.cursor.as_deref())?.unwrap_or_default();
    let mut owed_by = task::debtors(&view.all(Task::KEY.is(&id))?, id);
    let shortened = page.shorten(&mut participants) | page.shorten(&mut owed_by);
    let thread =
        ThreadHeader { thread_id: id, subject, status, tags, participants, owed_by, shortened };
    page.reserve(&thread);

    let (mut messages, mut sightings, mut next) = (Vec::new(), Vec::new(), None);
    'pages: for first in (start.position..length).step_by(BATCH as usize) {
        let deliveries = view.all(Delivery::KEY.is(&id).within(first..first + BATCH))?;
        for message in view.all(Message::KEY.is(&id).within(first..first + BATCH))? {
            let marks = Marks::of(&message);
            let Message { position, id: message_id, from, member, at, body, .. } = message;
            let unread =
                deliveries.iter().filter(|it| it.position == position && it.stage != Stage::Read);
            let mut unread_by = unread.clone().map(|it| it.part.clone()).collect();
            let shortened = page.shorten(&mut unread_by);
            let mut row = ShownMessage {
                message_id,
                from,
                member,
                at,
                body,
                piece: Piece::default(),
                marks,
                unread_by,
                shortened,
            };

            let offset = if messages.is_empty() { start.offset } else { 0 };
            next = match page.place(&mut row, offset, messages.is_empty())? {
                Placed::Whole => None,
                Placed::Until(offset) => Some(Cursor { position, offset }),
                Placed::Not => {
                    next = Some(Cursor::at(position));
                    break 'pages;
                }
            };
            messages.push(row);
            sightings.extend(
                unread
                    .filter(|it| it.part == me.part)
                    .filter_map(|it| Sighting::of(it, me, next.is_none())),
            );
            if next.is_some() {
                break 'pages;
            }
        }
    }
    Ok((
        Transcript { thread, messages, next_cursor: next.map(|cursor| cursor.text('m')) },
        sightings,
    ))
}
