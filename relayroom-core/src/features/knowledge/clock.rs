//! Blocks that were made under a wrong clock.
//!
//! A block that is dated in the future would last for years. So the first operation that sees one
//! moves it to start now, with the length that it had. The clock that did so may be the wrong one
//! of the two, so the block keeps its first end, and holds again if a clock returns to its time.

use super::case::Case;
use crate::base::rate::SKEW;
use crate::base::{Action, Change, View};
use crate::{Result, Time};
use relayroom_store::records::{Entry, SignalRow};
use relayroom_trust::{Contradiction, Signal, State};

/// Whether a block is dated in the future. This reads nothing, so every operation can ask.
pub(crate) fn has_future_blocks(view: &View<'_>) -> bool {
    view.project.last_block_at.is_some_and(|at| {
        // A clock from before the project began is suspect. It may move a block only so far that
        // the move can be told from the block, and undone.
        let is_plausible = view.now >= view.project.created_at;
        at > view.now + SKEW && (is_plausible || at.since(view.now) > view.policy().window)
    })
}

pub(crate) fn redate_future_blocks(change: &mut Change<'_>) -> Result<()> {
    if !has_future_blocks(change) {
        return Ok(());
    }
    let now = change.now;
    for entry in change.all(Entry::BY_BLOCK.within(now..))? {
        let case = Case::of(change, entry)?;
        redate(change, case)?;
    }
    change.edit_project(|project| project.last_block_at = Some(now))
}

/// All of the entry's future signals move alike, so that replaying them gives the same state.
fn redate(change: &mut Change<'_>, mut case: Case) -> Result<()> {
    let horizon = change.now + SKEW;
    let blocks = case.rows.iter().filter(|row| end_of(row).is_some());
    let Some(latest) = blocks.map(|row| row.at).max().filter(|&at| at > horizon) else {
        return Ok(());
    };
    let lead = latest.since(change.now);
    for row in case.rows.iter_mut().filter(|row| row.at > horizon) {
        row.at = row.at - lead;
        row.first_end = row.first_end.or(end_of(row));
        if let Signal::Contradiction(block) | Signal::SharedBlock(block) = &mut row.signal {
            block.until -= lead;
        }
        change.put(row)?;
    }
    let blocked_until = case.rows.iter().filter_map(end_of).max();
    change.log("clock", Action::on_entry("block.redate", case.entry.id))?;
    change.put(&Entry { blocked_until, ..case.entry })
}

/// Blocks the entry again if it is now the time of a block that a slow clock moved away, from it
/// or from a twin.
pub(crate) fn restore_blocks(change: &mut Change<'_>, case: &mut Case) -> Result<()> {
    if case.entry.state == State::Trusted || change.project.last_block_at.is_none() {
        return Ok(());
    }
    let now = change.now;
    let is_due = |row: &SignalRow| {
        let (Signal::Contradiction(block) | Signal::SharedBlock(block)) = &row.signal else {
            return None;
        };
        let (end, moved_end) = (row.first_end?, Time::from(block.until));
        let start = end - moved_end.since(row.at);
        let holds = moved_end < start && (start - SKEW..end).contains(&now);
        holds.then(|| Contradiction { until: end.into(), ..block.clone() })
    };
    let alike = change.all(Entry::BY_LIKENESS.is(&case.entry.likeness))?;
    let once_blocked = alike.iter().filter(|entry| entry.blocked_until.is_some());
    let rows = change.gather(once_blocked.map(|entry| SignalRow::KEY.is(&entry.id)))?;
    if let Some(block) = rows.iter().filter_map(is_due).max_by_key(|block| block.until) {
        case.decide(change, "clock", |history, _, now| history.share_block(&block, now))?;
    }
    Ok(())
}

/// When the signal's block ends, if it is one.
pub(super) fn end_of(row: &SignalRow) -> Option<Time> {
    match &row.signal {
        Signal::Contradiction(block) | Signal::SharedBlock(block) => Some(block.until.into()),
        _ => None,
    }
}
