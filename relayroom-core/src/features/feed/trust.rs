//! Changes of trust. The feed needs no key, so it tells nothing of an entry that was not trusted,
//! and no text of one that is trusted no longer.

use super::item::{Happening, Item, TrustChange};
use crate::base::View;
use crate::{Result, Time};
use relayroom_store::records::{Entry, LedgerRow};
use relayroom_trust::State;
use std::ops::{Bound, RangeInclusive};

/// The entries that gained or lost trust in these rows of the ledger.
pub(super) fn changes(view: &View<'_>, rows: RangeInclusive<u32>) -> Result<Vec<Item>> {
    if rows.is_empty() {
        return Ok(Vec::new());
    }
    let trusted = State::Trusted.as_str();
    let mut items = Vec::new();
    for row in view.all(LedgerRow::KEY.within(rows))? {
        let (Some(entry_id), Some(from), Some(to)) = (row.entry, row.from, row.to) else {
            continue;
        };
        if from == trusted || to == trusted {
            let entry = view.first(Entry::KEY.is(&entry_id))?;
            let title = entry.filter(is_trusted).map(|it| it.title);
            let change = TrustChange { entry_id, state: to, by: Some(row.actor), title };
            items.push(Item { at: row.at, what: Happening::Trust(change) });
        }
    }
    Ok(items)
}

/// A dispute changes no state, so the ledger has no row for it.
pub(super) fn disputes(view: &View<'_>, after: Time) -> Result<Vec<Item>> {
    let disputed =
        view.all(Entry::BY_DISPUTE.within((Bound::Excluded(after), Bound::Unbounded)))?;
    let item = |Entry { id, title, disputed_at, .. }| {
        let change =
            TrustChange { entry_id: id, state: "disputed".into(), by: None, title: Some(title) };
        Some(Item { at: disputed_at?, what: Happening::Trust(change) })
    };
    Ok(disputed.into_iter().filter(is_trusted).filter_map(item).collect())
}

pub(super) fn last_dispute(view: &View<'_>) -> Result<Time> {
    let latest = view.first(Entry::BY_DISPUTE.descending())?;
    Ok(latest.and_then(|entry| entry.disputed_at).unwrap_or_default())
}

fn is_trusted(entry: &Entry) -> bool {
    entry.state == State::Trusted
}
