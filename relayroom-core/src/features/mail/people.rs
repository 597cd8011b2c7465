//! Mail that waits for a person. A message reaches `human` only if it does, and a thread is one
//! item however many of its messages wait.

use super::delivery::{self, UNREAD};
use super::thread::touch_thread;
use crate::base::item::{Item, Topic};
use crate::base::{Actor, Change, View};
use crate::features::wake;
use crate::{Error, Name, Result, ThreadId};
use relayroom_store::records::{Delivery, Message, Stage, WaitReason};
use std::collections::BTreeMap;

/// What waits in each thread, oldest first.
pub(crate) fn waiting_threads(view: &View<'_>) -> Result<BTreeMap<ThreadId, Vec<Delivery>>> {
    let human = Name::human();
    let mut deliveries =
        view.gather(UNREAD.iter().map(|stage| Delivery::BY_PART.is(&human).is(stage)))?;
    deliveries.sort_by_key(|it| it.position);
    let mut threads: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for delivery in deliveries {
        threads.entry(delivery.thread).or_default().push(delivery);
    }
    Ok(threads)
}

pub(super) fn waiting_in(view: &View<'_>, thread: ThreadId) -> Result<Vec<Delivery>> {
    let mut deliveries = view.all(Delivery::KEY.is(&thread))?;
    deliveries.retain(|it| it.part.is_human() && it.stage != Stage::Read);
    Ok(deliveries)
}

/// The item of a thread, given what waits in it. Its most pressing message speaks for it.
pub(crate) fn item(view: &View<'_>, waiting: &[Delivery]) -> Result<Option<Item>> {
    let Some(pressing) = waiting.iter().min_by_key(|it| it.reason) else { return Ok(None) };
    let message = |it: &Delivery| {
        let found = view.first(Message::KEY.is(&it.thread).is(&it.position))?;
        found.ok_or_else(|| Error::damaged("a delivered message is missing"))
    };
    let thread = view.thread(pressing.thread)?;
    Ok(Some(Item {
        topic: Topic::Thread(thread.id),
        reason: pressing.reason.unwrap_or(WaitReason::Question),
        from: message(pressing)?.from,
        subject: thread.subject,
        since: message(&waiting[0])?.at,
        version: thread.length.into(),
    }))
}

/// Puts a message before the members. Its thread is announced once, and never for a mere note.
pub(super) fn refer(change: &Change<'_>, message: &Message, reason: WaitReason) -> Result<()> {
    let was_announced = waiting_in(change, message.thread)?.iter().any(|it| !it.fyi);
    let delivery = Delivery { reason: Some(reason), ..delivery::of(message, &Name::human()) };
    delivery::deliver(change, &delivery)?;
    if !was_announced
        && !message.fyi
        && let Some(item) = item(change, &[delivery])?
    {
        change.announce(item);
    }
    Ok(())
}

/// Keeps track of whose next message answers a member.
pub(super) fn note_message(awaited: &mut Vec<Name>, from: &Name, to: &[Name]) {
    if from.is_human() {
        awaited.extend_from_slice(to);
        awaited.sort_unstable();
        awaited.dedup();
    } else {
        awaited.retain(|part| part != from);
    }
}

/// Whether a member who replies to a thread, or changes its status, deals with this message.
pub(super) fn is_dealt_with(delivery: &Delivery, me: &Actor) -> bool {
    // Whatever a person does in a thread ends its running away.
    delivery.reason == Some(WaitReason::Runaway) || was_shown(delivery, me)
}

fn was_shown(delivery: &Delivery, me: &Actor) -> bool {
    match me.in_view {
        Some(length) => i64::from(delivery.position) < length,
        // No view of a thread is older than its opening message.
        None => {
            delivery.position == 0
                || me.member.as_ref().is_some_and(|member| delivery.shown_to.contains(member))
        }
    }
}

/// Clears what waits among the thread's first messages, and says whether that was all.
pub(crate) fn dismiss(change: &mut Change<'_>, id: ThreadId, length: i64) -> Result<bool> {
    let mut thread = change.thread(id)?;
    let (shown, newer): (Vec<_>, Vec<_>) =
        waiting_in(change, id)?.into_iter().partition(|it| i64::from(it.position) < length);
    delivery::mark_read(change, &Name::human(), shown)?;
    if newer.is_empty() && thread.is_quiet() {
        wake::revive(change, &mut thread);
        touch_thread(change, &mut thread)?;
    }
    Ok(newer.is_empty())
}
