//! Who was given each entry, so that all of them hear, once, when it stops being trusted.

use crate::base::Change;
use crate::base::page::Page;
use crate::{EntryId, Name, Result};
use relayroom_store::records::{Entry, Handout, Mailbox};
use relayroom_store::state_as_text;
use relayroom_trust::State;
use serde::{Deserialize, Serialize};

/// News that an entry which a part was given is no longer trusted.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Retraction {
    /// The entry.
    pub id: EntryId,
    /// The title that the part saw, unless it has been purged.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// Its state now.
    #[serde(with = "state_as_text")]
    pub state: State,
}

pub(crate) fn note_handouts(change: &Change<'_>, part: &Name, entries: &[EntryId]) -> Result<()> {
    let known = change.gather(entries.iter().map(|entry| Handout::KEY.is(entry).is(part)))?;
    for &entry in
        entries.iter().filter(|&&entry| !known.iter().any(|it| it.entry == entry && !it.told))
    {
        change.put(&Handout {
            entry,
            part: part.clone(),
            at: change.now,
            retracted_at: None,
            told: false,
            conversations: Vec::new(),
        })?;
    }
    Ok(())
}

/// The entry has stopped being trusted.
pub(super) fn issue(change: &Change<'_>, entry: EntryId) -> Result<()> {
    for handout in change.all(Handout::KEY.is(&entry))?.into_iter().filter(|it| !it.told) {
        change.edit_mailbox(&handout.part, |mailbox| mailbox.retractions += 1)?;
        change.put(&Handout { retracted_at: Some(change.now), ..handout })?;
    }
    Ok(())
}

/// The entry is trusted again, so those who have not yet heard that it fell need not.
pub(super) fn cancel(change: &Change<'_>, entry: EntryId) -> Result<()> {
    for handout in
        change.all(Handout::KEY.is(&entry))?.into_iter().filter(|it| it.retracted_at.is_some())
    {
        change.edit_mailbox(&handout.part, |mailbox| {
            mailbox.retractions = mailbox.retractions.saturating_sub(1)
        })?;
        change.put(&Handout { retracted_at: None, ..handout })?;
    }
    Ok(())
}

/// As many of the part's retractions as fit. The rest wait for its next result.
pub(crate) fn tell_retractions(
    change: &Change<'_>,
    mailbox: Mailbox,
    mut page: Page,
) -> Result<Vec<Retraction>> {
    let owed = change.all(Handout::BY_RETRACTION.is(&mailbox.part))?;
    let entries = change.gather(owed.iter().map(|handout| Entry::KEY.is(&handout.entry)))?;
    let news = entries.into_iter().map(|it| Retraction {
        id: it.id,
        title: (!it.purged).then_some(it.title),
        state: it.state,
    });
    let told: Vec<_> = news.take_while(|retraction| page.take(retraction)).collect();
    change.put(&Mailbox { retractions: (owed.len() - told.len()) as u32, ..mailbox })?;
    for handout in owed.into_iter().take(told.len()) {
        change.put(&Handout { retracted_at: None, told: true, ..handout })?;
    }
    Ok(told)
}
