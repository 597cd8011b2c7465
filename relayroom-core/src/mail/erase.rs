use super::{delivery, find_thread, send::heading};
use crate::context::Change;
use crate::text::{self, Passage};
use crate::{Result, ThreadId};
use relayroom_store::records::{Corpus, Delivery, Message, Thread};

/// Deletes a thread from the store and the index, and says how many messages it had.
pub(crate) fn erase(change: &mut Change<'_>, id: ThreadId) -> Result<u32> {
    let thread = find_thread(change, id)?;
    let mut passages = Vec::new();
    change.each([Message::KEY.is(&id)], |message| {
        let title = if message.position == 0 {
            heading(&thread.subject, &thread.tags)
        } else {
            String::new()
        };
        passages.push(Passage::new(&title, &message.body));
    })?;
    text::remove(change, Corpus::Mail, id.number(), &passages)?;
    for delivery in change.all(Delivery::KEY.is(&id))? {
        delivery::mark_read(change, &delivery.part.clone(), vec![delivery])?;
    }
    change.delete(Delivery::KEY.is(&id))?;
    change.delete(Message::KEY.is(&id))?;
    change.delete(Thread::KEY.is(&id))?;
    Ok(thread.length)
}
