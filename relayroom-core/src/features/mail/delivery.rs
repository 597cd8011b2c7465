//! Moving deliveries through their stages, and keeping each mailbox's count true.

use super::people;
use crate::base::{Actor, Change, View};
use crate::{Name, Result, ThreadId};
use relayroom_store::records::{Delivery, Message, Stage};

pub(super) const UNREAD: [Stage; 3] = [Stage::Stored, Stage::Glimpsed, Stage::Seen];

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
            deliver(change, &of(&message, part))?;
        }
    }
    Ok(())
}

/// A delivery that a listing has taken to a later stage, or given whole to another conversation.
pub(crate) struct Sighting(Delivery);

impl Sighting {
    pub(super) fn of(delivery: &Delivery, me: &Actor, whole: bool) -> Option<Self> {
        let sighting = Self(Delivery {
            stage: if whole { Stage::Seen } else { Stage::Glimpsed },
            given_to: whole.then(|| reader(me)),
            shown_to: Vec::from_iter(me.member.clone().filter(|_| whole)),
            ..delivery.clone()
        });
        sighting.adds_to(delivery).then_some(sighting)
    }

    fn adds_to(&self, stored: &Delivery) -> bool {
        let Self(seen) = self;
        let is_new_reader = seen.given_to != stored.given_to
            || seen.shown_to.iter().any(|member| !stored.shown_to.contains(member));
        let has_new_reader = seen.stage == stored.stage && is_new_reader;
        seen.message == stored.message && (seen.stage > stored.stage || has_new_reader)
    }
}

/// What tells the caller's conversation from the part's others.
fn reader(me: &Actor) -> i64 {
    me.listener.conversation().unwrap_or_default().cast_signed()
}

/// Whether the caller's conversation already has the whole message. Members share one inbox, so
/// that is not known of them.
pub(super) fn is_known(delivery: &Delivery, me: &Actor) -> bool {
    me.member.is_none()
        && me.listener.holds_part()
        && delivery.stage == Stage::Seen
        && delivery.given_to == Some(reader(me))
}

/// A message as it first lies in a part's inbox.
pub(super) fn of(message: &Message, part: &Name) -> Delivery {
    Delivery {
        thread: message.thread,
        position: message.position,
        part: part.clone(),
        message: message.id,
        stage: Stage::Stored,
        fyi: message.fyi,
        given_to: None,
        reason: None,
        shown_to: Vec::new(),
    }
}

/// Puts a message in a part's inbox.
pub(super) fn deliver(change: &Change<'_>, delivery: &Delivery) -> Result<()> {
    change.put(delivery)?;
    change.alert(&delivery.part);
    change.edit_mailbox(&delivery.part, |mailbox| {
        mailbox.unread += 1;
        mailbox.unseen += 1;
    })
}

pub(crate) fn mark_seen(change: &Change<'_>, part: &Name, sightings: Vec<Sighting>) -> Result<()> {
    // Another connection may have taken them further since they were listed.
    let key = |it: &Delivery| Delivery::KEY.is(&it.thread).is(&it.position).is(&it.part);
    let mut unseen = 0;
    for current in change.gather(sightings.iter().map(|Sighting(it)| key(it)))? {
        if let Some(Sighting(seen)) = sightings.iter().find(|it| it.adds_to(&current)) {
            let shown_to = [&current.shown_to[..], &seen.shown_to].concat();
            change.put(&Delivery { shown_to, ..seen.clone() })?;
            unseen += u32::from(current.stage == Stage::Stored);
        }
    }
    if unseen > 0 {
        change.edit_mailbox(part, |it| it.unseen = it.unseen.saturating_sub(unseen))?;
    }
    Ok(())
}

/// Marks a part's deliveries as read, and says how many were not.
pub(super) fn mark_read(
    change: &Change<'_>,
    part: &Name,
    deliveries: Vec<Delivery>,
) -> Result<u32> {
    let mut unread = 0;
    let mut unseen = 0;
    for delivery in deliveries.into_iter().filter(|delivery| delivery.stage != Stage::Read) {
        unread += 1;
        unseen += u32::from(delivery.stage == Stage::Stored);
        change.put(&Delivery {
            stage: Stage::Read,
            given_to: None,
            shown_to: Vec::new(),
            ..delivery
        })?;
    }
    if unread > 0 {
        change.edit_mailbox(part, |mailbox| {
            mailbox.unread = mailbox.unread.saturating_sub(unread);
            mailbox.unseen = mailbox.unseen.saturating_sub(unseen);
        })?;
    }
    Ok(unread)
}

/// Marks as read what a part was given whole of a thread. What one member deals with is dealt
/// with for all.
pub(super) fn read_thread(change: &Change<'_>, me: &Actor, thread: ThreadId) -> Result<u32> {
    let mut deliveries = change.all(Delivery::KEY.is(&thread))?;
    deliveries.retain(|it| it.part == me.part);
    deliveries.retain(|it| match me.member {
        Some(_) => people::is_dealt_with(it, me),
        None => it.stage == Stage::Seen,
    });
    mark_read(change, &me.part, deliveries)
}
