//! Telling an agent of new mail in the middle of its turn. That starts no turn, so it is free.

use super::{state, unseen};
use crate::agent::Actor;
use crate::context::{Change, View};
use crate::{MessageId, Result};
use relayroom_store::records::{Message, Thread, WakeState};
use serde::{Deserialize, Serialize};

/// Asks what has arrived since the last check-in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CheckIn {}

/// Unseen mail that the part has not been told of before.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Notice {
    /// How many messages.
    pub messages: usize,
    /// Whether any is urgent, or a member's.
    pub urgent: bool,
    /// The newest.
    pub newest: Option<MessageId>,
}

pub(crate) fn check_in(view: &View<'_>, me: &Actor) -> Result<Notice> {
    let mut new = unseen(view, &me.part)?;
    if !new.is_empty() {
        let noticed = state(view, &me.part)?.noticed;
        new.retain(|it| Some(it.message) > noticed);
    }
    let threads = view.gather(new.iter().map(|it| Thread::KEY.is(&it.thread)))?;
    let mut messages =
        view.gather(new.iter().map(|it| Message::KEY.is(&it.thread).is(&it.position)))?;
    messages.retain(|message| {
        !threads.iter().any(|thread| thread.id == message.thread && thread.quiet)
    });
    let urgent = messages.iter().any(|it| it.urgent || it.member.is_some());
    Ok(Notice { messages: messages.len(), urgent, newest: messages.first().map(|it| it.id) })
}

pub(crate) fn note_told(change: &Change<'_>, me: &Actor, notice: Notice) -> Result<Notice> {
    let state = state(change, &me.part)?;
    // Hooks after parallel tool calls race, and only one of them should speak.
    if state.noticed >= notice.newest {
        return Ok(Notice::default());
    }
    change.put(&WakeState { noticed: notice.newest, ..state }).map(|()| notice)
}
