//! Deriving what an earlier format did not store.

use crate::Result;
use crate::base::Change;
use relayroom_store::records::{Delivery, Mailbox, Message, Stage, Thread};

/// Counts each part's unseen mail, and finds each thread's last writer.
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
    Ok(())
}
