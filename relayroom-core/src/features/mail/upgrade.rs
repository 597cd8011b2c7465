//! Deriving what an earlier format did not store.

use super::{delivery, people};
use crate::base::Change;
use crate::{Name, Result};
use relayroom_store::records::{Delivery, Mailbox, Message, Stage, Thread, WaitReason};
use std::collections::BTreeSet;

/// Counts each part's unseen mail, and finds each thread's last writer and what waits in it.
pub(crate) fn upgrade(change: &Change<'_>) -> Result<()> {
    for mailbox in change.all(Mailbox::KEY)? {
        let mut unseen = 0;
        change.each([Delivery::BY_PART.is(&mailbox.part).is(&Stage::Stored)], |_| unseen += 1)?;
        change.put(&Mailbox { unseen, ..mailbox })?;
    }
    for thread in change.all(Thread::KEY)?.into_iter().filter(|it| it.last_writer.is_none()) {
        let last = change.first(Message::KEY.is(&thread.id).descending())?;
        change.put(&Thread { last_writer: last.map(|message| message.from), ..thread })?;
    }
    let waiting = people::waiting_threads(change)?;
    for thread in change.all(Thread::KEY)? {
        let deliveries = waiting.get(&thread.id).map_or(&[][..], Vec::as_slice);
        if !deliveries.is_empty() || thread.participants.contains(&Name::human()) {
            find_reasons(change, thread, deliveries)?;
        }
    }
    Ok(())
}

/// Version 1 gave `human` every reply in a thread that it took part in, and kept no reason.
fn find_reasons(change: &Change<'_>, mut thread: Thread, waiting: &[Delivery]) -> Result<()> {
    let mut reasons = Vec::new();
    let mut participants = BTreeSet::new();
    thread.awaited.clear();
    change.each([Message::KEY.is(&thread.id)], |message| {
        reasons.push(reason_of(&message, &participants, &thread.awaited));
        people::note_message(&mut thread.awaited, &message.from, &message.to);
        participants.extend(message.to.into_iter().chain([message.from]));
    })?;
    change.put(&thread)?;

    for (index, delivery) in waiting.iter().enumerate().filter(|(_, it)| it.reason.is_none()) {
        let reason = reasons.get(delivery.position as usize).copied().flatten();
        // A reply to everybody may have needed a person too, so its thread goes on waiting.
        if reason.is_some() || index == 0 {
            let reason = reason.or(Some(WaitReason::Answer));
            change.put(&Delivery { reason, ..delivery.clone() })?;
        } else {
            delivery::mark_read(change, &delivery.part, vec![delivery.clone()])?;
        }
    }
    Ok(())
}

/// Why a message that `human` was given would wait today, given the thread as it was before.
fn reason_of(
    message: &Message,
    participants: &BTreeSet<Name>,
    awaited: &[Name],
) -> Option<WaitReason> {
    let others = participants.iter().filter(|part| **part != message.from);
    if !message.to.contains(&Name::human()) {
        Some(WaitReason::Runaway)
    } else if !others.eq(BTreeSet::from_iter(&message.to)) {
        Some(WaitReason::Question)
    } else {
        (awaited.contains(&message.from) || message.to.len() == 1).then_some(WaitReason::Answer)
    }
}
