//! New mail, found by the number that every change to a thread gets.

use super::item::{Happening, Item, Posted, ThreadChange};
use crate::base::View;
use crate::features::mail::Marks;
use crate::{Result, clip};
use relayroom_store::records::{Message, Thread, ThreadStatus};
use std::collections::BTreeMap;
use std::ops::RangeInclusive;

const BODY_CHARS: usize = 4_000;
const MAX_READ_AT_ONCE: u32 = 64;

/// The changes with these numbers, in order. The range must end at the latest.
pub(super) fn changes(view: &View<'_>, numbers: RangeInclusive<u32>) -> Result<Vec<Item>> {
    if numbers.is_empty() {
        return Ok(Vec::new());
    }
    let changed = |status| Thread::BY_STATUS.is(status).within(numbers.clone());
    let mut items = BTreeMap::new();
    for thread in view.gather(ThreadStatus::ALL.iter().map(changed))? {
        add_messages(view, &thread, &numbers, &mut items)?;
        items.entry(thread.change).or_insert_with(|| status_of(thread));
    }
    Ok(items.into_values().collect())
}

/// Reads back from the thread's end in growing steps, since it has usually gained one message.
fn add_messages(
    view: &View<'_>,
    thread: &Thread,
    numbers: &RangeInclusive<u32>,
    items: &mut BTreeMap<u32, Item>,
) -> Result<()> {
    let mut end = thread.length;
    let mut step = 2;
    while end > 0 {
        let start = end.saturating_sub(step);
        for message in view.all(Message::KEY.is(&thread.id).within(start..end).descending())? {
            if !numbers.contains(&message.thread_change) {
                return Ok(());
            }
            items.insert(message.thread_change, posted(message));
        }
        end = start;
        step = MAX_READ_AT_ONCE.min(step * 2);
    }
    Ok(())
}

fn posted(message: Message) -> Item {
    let body = clip(&message.body, BODY_CHARS).into_owned();
    let posted = Posted {
        marks: Marks::of(&message),
        shortened: body != message.body,
        body,
        thread_id: message.thread,
        message_id: message.id,
        from: message.from,
        member: message.member,
        to: message.to,
        subject: message.subject,
        urgent: message.urgent,
    };
    Item { at: message.at, what: Happening::Message(posted) }
}

fn status_of(Thread { id, subject, status, participants, updated_at, .. }: Thread) -> Item {
    let change = ThreadChange { thread_id: id, subject, status, participants };
    Item { at: updated_at, what: Happening::Thread(change) }
}
