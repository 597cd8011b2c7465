//! Telling an agent of new mail in the middle of its turn. That starts no turn, so it is free.

use super::state::{MAX_WEIGHED, state, unseen};
use crate::base::{Actor, Change, View};
use crate::features::files;
use crate::{MessageId, Result};
use relayroom_store::records::{Message, WakeState};
use serde::{Deserialize, Serialize};

/// Asks what has arrived since the last check-in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CheckIn {}

/// Unseen mail that the part has not been told of before.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Notice {
    /// How many messages.
    pub messages: usize,
    /// Whether any is urgent, or a member's.
    pub urgent: bool,
    /// The newest.
    pub newest: Option<MessageId>,
    /// Whether [`overlaps`](crate::Agent::overlaps) has something to tell.
    pub overlaps: bool,
}

pub(crate) fn check_in(view: &View<'_>, me: &Actor) -> Result<Notice> {
    if !me.listener.holds_part() {
        return Ok(Notice::default());
    }
    let (noticed, overlaps) = (state(view, &me.part)?.noticed, files::has_news(view, &me.part)?);
    // This runs after every tool call, and there is nearly always nothing new.
    if unseen(view, &me.part, 1)?.iter().all(|(it, _)| Some(it.message) <= noticed) {
        return Ok(Notice { overlaps, ..Notice::default() });
    }
    let new = unseen(view, &me.part, MAX_WEIGHED)?
        .into_iter()
        .filter(|(it, _)| Some(it.message) > noticed);
    let messages = view.gather(new.map(|(it, _)| Message::KEY.is(&it.thread).is(&it.position)))?;
    let urgent = messages.iter().any(|it| it.urgent || it.member.is_some());
    Ok(Notice {
        messages: messages.len(),
        urgent,
        newest: messages.first().map(|it| it.id),
        overlaps,
    })
}

pub(crate) fn note_told(change: &Change<'_>, me: &Actor, notice: Notice) -> Result<Notice> {
    let state = state(change, &me.part)?;
    // Hooks after parallel tool calls race, and only one of them should speak.
    if state.noticed >= notice.newest {
        return Ok(Notice { overlaps: notice.overlaps, ..Notice::default() });
    }
    change.put(&WakeState { noticed: notice.newest, ..state }).map(|()| notice)
}
