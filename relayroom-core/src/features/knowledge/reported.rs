//! Entries that wait for a person because an agent reported them: withdrawn and disputed ones.

use crate::base::View;
use crate::base::item::{Item, Topic};
use crate::{Name, Result, Time};
use relayroom_store::records::{Dispute, Entry, SignalRow, WaitReason};
use relayroom_trust::{Signal, State, Witness};

/// The entry's item, if it has one. It holds the title only of a trusted entry.
pub(crate) fn item(view: &View<'_>, entry: &Entry) -> Result<Option<Item>> {
    if entry.withdrawn_at.is_some() {
        return Ok(withdrawal(entry, &view.all(SignalRow::KEY.is(&entry.id))?));
    }
    let Some(since) = entry.disputed_at else { return Ok(None) };
    let disputes = view.all(Dispute::KEY.is(&entry.id))?;
    let Some(latest) = disputes.iter().max_by_key(|it| it.at) else { return Ok(None) };
    let reporter = latest.by.strip_prefix("part:").and_then(|part| part.parse().ok());
    Ok(Some(Item {
        topic: Topic::Entry(entry.id),
        reason: WaitReason::Disputed,
        from: reporter.unwrap_or_else(Name::room),
        subject: match entry.state {
            State::Trusted => entry.title.clone(),
            _ => format!("Candidate {}", entry.id),
        },
        since,
        // Two parts can report it in the same millisecond.
        version: latest.at.millis() + disputes.len() as i64,
    }))
}

/// The item of a contradicted entry, if it was trusted until an agent reported it.
pub(super) fn withdrawal(entry: &Entry, signals: &[SignalRow]) -> Option<Item> {
    let (witness, since) = first_report(signals, entry.promoted_at?)?;
    let Witness::Part(part) = witness else { return None };
    Some(Item {
        topic: Topic::Entry(entry.id),
        reason: WaitReason::Withdrawn,
        from: part.parse().unwrap_or_else(|_| Name::room()),
        subject: format!("Entry {}", entry.id),
        since,
        version: since.millis(),
    })
}

/// The first report since a promotion, or else the latest, since the clock may have been set back.
fn first_report(signals: &[SignalRow], promoted_at: Time) -> Option<(&Witness, Time)> {
    let mut reports = signals.iter().filter_map(|row| match &row.signal {
        Signal::Contradiction(block) | Signal::SharedBlock(block) => Some((&block.by, row.at)),
        _ => None,
    });
    reports.clone().find(|(_, at)| *at >= promoted_at).or_else(|| reports.next_back())
}
