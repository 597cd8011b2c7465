//! Moving deliveries through their stages, and keeping each mailbox's count true.

use crate::base::{Actor, Change};
use crate::{Name, Result, ThreadId};
use relayroom_store::records::{Delivery, Stage};

pub(super) const UNREAD: [Stage; 3] = [Stage::Stored, Stage::Glimpsed, Stage::Seen];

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
