//! Moving deliveries through their stages, and keeping each mailbox's count true.

use crate::agent::Actor;
use crate::context::{Change, View};
use crate::{Name, Result, ThreadId};
use relayroom_store::records::{Delivery, Mailbox, Stage};

pub(super) const UNREAD: [Stage; 3] = [Stage::Stored, Stage::Glimpsed, Stage::Seen];

/// A delivery that a listing has taken to a later stage.
pub(crate) struct Sighting(Delivery);

impl Sighting {
    pub(super) fn of(delivery: &Delivery, whole: bool) -> Option<Self> {
        let stage = if whole { Stage::Seen } else { Stage::Glimpsed };
        (delivery.stage < stage).then(|| Self(Delivery { stage, ..delivery.clone() }))
    }
}

pub(crate) fn mailbox(view: &View<'_>, part: &Name) -> Result<Mailbox> {
    Ok(view.first(Mailbox::KEY.is(part))?.unwrap_or_else(|| Mailbox::empty(part)))
}

pub(crate) fn edit_mailbox(
    change: &Change<'_>,
    part: &Name,
    edit: impl FnOnce(&mut Mailbox),
) -> Result<()> {
    let mut mailbox = mailbox(change, part)?;
    edit(&mut mailbox);
    change.put(&mailbox)
}

/// The part's mailbox, which now says that the part is in use.
pub(crate) fn note_activity(change: &Change<'_>, part: &Name) -> Result<Mailbox> {
    let mut mailbox = mailbox(change, part)?;
    if mailbox.last_active_at.is_none_or(|at| change.now.since(at).as_secs() >= 60) {
        mailbox.last_active_at = Some(change.now);
        change.put(&mailbox)?;
    }
    Ok(mailbox)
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
        edit_mailbox(change, part, |mailbox| {
            mailbox.unread = mailbox.unread.saturating_sub(count)
        })?;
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
