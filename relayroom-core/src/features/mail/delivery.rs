//! Moving deliveries through their stages, and keeping each mailbox's count true.

use crate::base::{Actor, Change, View};
use crate::{Name, Result, ThreadId};
use relayroom_store::records::{Delivery, Message, Stage};

pub(super) const UNREAD: [Stage; 3] = [Stage::Stored, Stage::Glimpsed, Stage::Seen];

/// Puts a message in a part's inbox.
pub(super) fn deliver(change: &Change<'_>, message: &Message, part: &Name) -> Result<()> {
    let Message { thread, position, id, .. } = *message;
    change.put(&Delivery {
        thread,
        position,
        part: part.clone(),
        message: id,
        stage: Stage::Stored,
    })?;
    change.alert(part);
    change.edit_mailbox(part, |mailbox| mailbox.unread += 1)
}

pub(crate) fn unread_by(view: &View<'_>, part: &Name) -> Result<Vec<(ThreadId, u32)>> {
    let unread = view.gather(UNREAD.iter().map(|stage| Delivery::BY_PART.is(part).is(stage)))?;
    Ok(unread.iter().map(|it| (it.thread, it.position)).collect())
}

/// Delivers those of the messages that still exist, and that the part does not have.
pub(crate) fn redeliver(
    change: &Change<'_>,
    part: &Name,
    messages: &[(ThreadId, u32)],
) -> Result<()> {
    for (thread, position) in messages {
        if change.first(Delivery::KEY.is(thread).is(position).is(part))?.is_none()
            && let Some(message) = change.first(Message::KEY.is(thread).is(position))?
        {
            deliver(change, &message, part)?;
        }
    }
    Ok(())
}

/// A delivery that a listing has taken to a later stage.
pub(crate) struct Sighting(Delivery);

impl Sighting {
    pub(super) fn of(delivery: &Delivery, whole: bool) -> Option<Self> {
        let stage = if whole { Stage::Seen } else { Stage::Glimpsed };
        (delivery.stage < stage).then(|| Self(Delivery { stage, ..delivery.clone() }))
    }
}

pub(crate) fn mark_seen(change: &Change<'_>, sightings: Vec<Sighting>) -> Result<()> {
    // Another connection may have taken them further since they were listed.
    let key = |it: &Delivery| Delivery::KEY.is(&it.thread).is(&it.position).is(&it.part);
    for current in change.gather(sightings.iter().map(|Sighting(it)| key(it)))? {
        let later =
            |Sighting(it): &&Sighting| it.message == current.message && it.stage > current.stage;
        if let Some(Sighting(seen)) = sightings.iter().find(later) {
            change.put(seen)?;
        }
    }
    Ok(())
}

/// Marks a part's deliveries as read, and says how many were not.
pub(super) fn mark_read(
    change: &Change<'_>,
    part: &Name,
    deliveries: Vec<Delivery>,
) -> Result<u32> {
    let mut count = 0;
    for delivery in deliveries.into_iter().filter(|delivery| delivery.stage != Stage::Read) {
        change.put(&Delivery { stage: Stage::Read, ..delivery })?;
        count += 1;
    }
    if count > 0 {
        change
            .edit_mailbox(part, |mailbox| mailbox.unread = mailbox.unread.saturating_sub(count))?;
    }
    Ok(count)
}

/// Marks as read what a part was given whole of a thread. A member who acts on a thread deals
/// with all of it, for every member.
pub(super) fn read_thread(change: &Change<'_>, me: &Actor, thread: ThreadId) -> Result<u32> {
    let mut deliveries = change.all(Delivery::KEY.is(&thread))?;
    deliveries.retain(|it| it.part == me.part && (it.stage == Stage::Seen || me.member.is_some()));
    mark_read(change, &me.part, deliveries)
}
