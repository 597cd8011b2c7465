//! Entries that are offered for retirement. An offer changes nothing that agents get: it waits
//! until an owner retires the entry or a member keeps it.

use super::row::EntryRow;
use crate::base::mask::mask;
use crate::base::{Action, Actor, Change, View};
use crate::{EntryId, Result, Time, limits};
use relayroom_store::records::Offer;
use relayroom_trust::State;
use serde::Serialize;

/// The suggestion that an entry be retired.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct RetirementOffer {
    /// The entry.
    pub entry: EntryRow,
    /// What prompted it, such as a file. An entry has at most one offer from each source.
    pub source: String,
    /// Why, in words.
    pub reason: String,
    /// Who made it.
    pub by: String,
    /// When.
    pub at: Time,
}

/// Makes or replaces the source's offer. There is none for an entry that is retired already.
pub(crate) fn offer_retirement(
    change: &mut Change<'_>,
    me: &Actor,
    entry: EntryId,
    source: &str,
    reason: &str,
) -> Result<Option<RetirementOffer>> {
    limits::at_most("the source", source.len(), 2 * limits::PATH_BYTES, "bytes")?;
    let source = limits::ENTRY_BODY.line("the source", source)?;
    let reason = mask(&limits::ENTRY_BODY.line("the reason", reason)?).into_owned();
    if change.entry(entry)?.state == State::Retired {
        return Ok(None);
    }
    let offer = Offer { entry, source, reason, by: me.label(), at: change.now };
    change.put(&offer)?;
    change.log(&me.label(), Action::on_entry("offer", entry))?;
    shown(change, offer).map(Some)
}

/// Takes back a source's offer, whose reason no longer holds.
pub(super) fn withdraw(change: &Change<'_>, entry: EntryId, source: &str) -> Result<()> {
    change.delete(Offer::KEY.is(&entry).is(&source.to_owned()))
}

/// Declines every offer to retire these entries, and gives those that had one.
pub(crate) fn keep(
    change: &mut Change<'_>,
    me: &Actor,
    entries: &[EntryId],
) -> Result<Vec<EntryId>> {
    let mut kept = Vec::new();
    for &id in entries {
        change.entry(id)?;
        if !change.all(Offer::KEY.is(&id))?.is_empty() {
            change.delete(Offer::KEY.is(&id))?;
            change.log(&me.label(), Action::on_entry("keep", id))?;
            kept.push(id);
        }
    }
    Ok(kept)
}

pub(crate) fn retirement_offers(view: &View<'_>) -> Result<Vec<RetirementOffer>> {
    view.all(Offer::KEY)?.into_iter().map(|offer| shown(view, offer)).collect()
}

/// Why an entry is offered for retirement, if it is.
pub(super) fn reasons(view: &View<'_>, entry: EntryId) -> Result<Vec<String>> {
    Ok(view.all(Offer::KEY.is(&entry))?.into_iter().map(|offer| offer.reason).collect())
}

fn shown(view: &View<'_>, offer: Offer) -> Result<RetirementOffer> {
    let Offer { entry, source, reason, by, at } = offer;
    Ok(RetirementOffer { entry: EntryRow::new(view, view.entry(entry)?), source, reason, by, at })
}
