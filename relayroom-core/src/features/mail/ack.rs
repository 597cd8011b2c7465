use super::delivery;
use crate::base::{Actor, Change};
use crate::{Code, Error, MessageId, Result, ThreadId, limits};
use relayroom_store::records::{Delivery, Stage};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Mark mail as read without waking anyone. Use this instead of replying "thanks".
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct AckRequest {
    /// One message.
    #[schemars(with = "Option<String>", description = "")]
    pub message_id: Option<MessageId>,
    /// Several messages.
    #[serde(default)]
    #[schemars(with = "Vec<String>", description = "")]
    pub message_ids: Vec<MessageId>,
    /// All you were shown whole of a thread.
    #[schemars(with = "Option<String>", description = "")]
    pub thread_id: Option<ThreadId>,
}

/// The result of `ack`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Acked {
    /// How many messages were unread and now are not.
    pub acked: u32,
}

pub(crate) fn ack(change: &Change<'_>, me: &Actor, request: AckRequest) -> Result<Acked> {
    let mut ids = request.message_ids;
    ids.extend(request.message_id);
    limits::at_most("messageIds", ids.len(), limits::ACK_IDS, "ids")?;
    if ids.is_empty() && request.thread_id.is_none() {
        return Err(Error::invalid("say what to mark as read: messageId, messageIds or threadId"));
    }
    if me.member.is_some() {
        return Err(Error::invalid(
            "mail for human stays before every member until one answers it; reply to it or close \
             its thread",
        ));
    }
    ids.sort_unstable();
    ids.dedup();

    let in_any_stage =
        |id| Stage::ALL.iter().map(move |stage| Delivery::BY_PART.is(&me.part).is(stage).is(id));
    let deliveries = change.gather(ids.iter().flat_map(in_any_stage))?;
    if let Some(id) = ids.iter().find(|id| !deliveries.iter().any(|it| it.message == **id)) {
        return Err(Error::new(
            Code::NotFound,
            format!("{id} is not in your inbox, so nothing was marked; take ids from inbox"),
        ));
    }
    let mut acked = delivery::mark_read(change, &me.part, deliveries)?;
    if let Some(thread) = request.thread_id {
        acked += delivery::read_thread(change, me, change.thread(thread)?.id)?;
    }
    Ok(Acked { acked })
}
