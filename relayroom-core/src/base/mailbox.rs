//! A part's counts of what waits for it, which ride on every result.

use crate::base::change::Change;
use crate::base::view::View;
use crate::{Name, Result};
use relayroom_store::records::{Delivery, Mailbox, Stage};
use std::time::Duration;

/// A part's activity is recorded to within this time, so that most calls need not write it.
const ACTIVITY_STEP: Duration = Duration::from_secs(60);

impl View<'_> {
    pub(crate) fn mailbox(&self, part: &Name) -> Result<Mailbox> {
        Ok(self.first(Mailbox::KEY.is(part))?.unwrap_or_else(|| Mailbox::empty(part)))
    }

    /// Whether a call by the mailbox's part would be recorded now.
    pub(crate) fn is_activity_due(&self, mailbox: &Mailbox) -> bool {
        mailbox.last_active_at.is_none_or(|at| self.now.since(at) >= ACTIVITY_STEP)
    }
}

impl Change<'_> {
    pub(crate) fn edit_mailbox(&self, part: &Name, edit: impl FnOnce(&mut Mailbox)) -> Result<()> {
        let mut mailbox = self.mailbox(part)?;
        edit(&mut mailbox);
        self.put(&mailbox)
    }

    /// The part has a new context, which holds none of the mail that it was given.
    pub(crate) fn forget_given_mail(&self, part: &Name) -> Result<()> {
        for delivery in self.all(Delivery::BY_PART.is(part).is(&Stage::Seen))? {
            if delivery.given_to.is_some() {
                self.put(&Delivery { given_to: None, ..delivery })?;
            }
        }
        Ok(())
    }

    /// Records that the part is in use, and gives its mailbox.
    pub(crate) fn note_activity(&self, part: &Name) -> Result<Mailbox> {
        let mut mailbox = self.mailbox(part)?;
        if self.is_activity_due(&mailbox) {
            mailbox.last_active_at = Some(self.now);
            self.put(&mailbox)?;
        }
        Ok(mailbox)
    }
}
