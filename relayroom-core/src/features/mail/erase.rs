use super::delivery;
use super::send::passage;
use crate::Result;
use crate::base::Change;
use relayroom_store::records::{Corpus, Deferred, Delivery, Message, Task, Thread};

/// Deletes threads from the store and the index.
pub(crate) fn erase(change: &mut Change<'_>, threads: &[Thread]) -> Result<()> {
    let mut passages = Vec::new();
    for thread in threads {
        let id = &thread.id;
        change.each([Message::KEY.is(id)], |message| passages.push(passage(thread, &message)))?;
        for delivery in change.all(Delivery::KEY.is(id))? {
            delivery::mark_read(change, &delivery.part.clone(), vec![delivery])?;
        }
        change.delete(Task::KEY.is(id))?;
        change.delete(Deferred::KEY.is(id))?;
        change.delete(Delivery::KEY.is(id))?;
        change.delete(Message::KEY.is(id))?;
        change.delete(Thread::KEY.is(id))?;
    }
    let documents: Vec<_> = threads.iter().map(|thread| thread.id.number()).collect();
    change.unindex(Corpus::Mail, &documents, &passages)
}
