use super::delivery;
use super::send::heading;
use crate::Result;
use crate::base::Change;
use crate::base::text::Passage;
use relayroom_store::records::{Corpus, Delivery, Message, Thread};

/// Deletes threads from the store and the index.
pub(crate) fn erase(change: &mut Change<'_>, threads: &[Thread]) -> Result<()> {
    let mut passages = Vec::new();
    for Thread { id, subject, tags, .. } in threads {
        change.each([Message::KEY.is(id)], |message| {
            let title = if message.position == 0 { heading(subject, tags) } else { String::new() };
            passages.push(Passage::new(&title, &message.body));
        })?;
        for delivery in change.all(Delivery::KEY.is(id))? {
            delivery::mark_read(change, &delivery.part.clone(), vec![delivery])?;
        }
        change.delete(Delivery::KEY.is(id))?;
        change.delete(Message::KEY.is(id))?;
        change.delete(Thread::KEY.is(id))?;
    }
    let documents: Vec<_> = threads.iter().map(|thread| thread.id.number()).collect();
    change.unindex(Corpus::Mail, &documents, &passages)
}
