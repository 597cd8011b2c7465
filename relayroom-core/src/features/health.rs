//! Checks that a room is sound. They show ids and counts, never an entry's text.

use crate::base::{Change, Storage, View, action};
use crate::features::stats;
use crate::{EntryId, Error, ProjectId, Result};
use relayroom_store::records::{Entry, LedgerRow, SignalRow};
use relayroom_trust::{History, State};
use serde::{Deserialize, Serialize};
use std::collections::HashMap;

/// One finding.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Check {
    /// What was checked.
    pub name: String,
    /// Whether it is as it should be.
    pub ok: bool,
    /// What was found.
    pub detail: String,
    /// What to do about it.
    pub fix: Option<String>,
}

/// Asks for a write that changes nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TryWrite {}

impl Check {
    /// The finding that a write failed.
    pub fn unwritable(error: Error) -> Self {
        Self::fail("writing", "nothing can be stored from here", error.message)
    }

    /// A check that passed.
    pub fn pass(name: impl Into<String>, detail: impl Into<String>) -> Self {
        Self { name: name.into(), ok: true, detail: detail.into(), fix: None }
    }

    /// A check that failed.
    pub fn fail(
        name: impl Into<String>,
        detail: impl Into<String>,
        fix: impl Into<String>,
    ) -> Self {
        Self { ok: false, fix: Some(fix.into()), ..Self::pass(name, detail) }
    }
}

fn replay(view: &View<'_>) -> Result<Check> {
    let mut signals: HashMap<EntryId, Vec<_>> = HashMap::new();
    view.each([SignalRow::KEY], |row| {
        signals.entry(row.entry).or_default().push((row.at.into(), row.signal))
    })?;
    let mut recorded = HashMap::new();
    view.each([LedgerRow::BY_ENTRY], |row| {
        if let Some(state) =
            State::ALL.into_iter().find(|&to| action::transition_name(to) == row.action)
        {
            recorded.insert(row.entry, state);
        }
    })?;

    let (mut entries, mut wrong) = (0, Vec::new());
    view.each([Entry::KEY], |entry| {
        let replayed = History::from_iter(signals.remove(&entry.id).unwrap_or_default()).state();
        entries += 1;
        if entry.state != replayed
            || entry.state != recorded.remove(&Some(entry.id)).unwrap_or_default()
        {
            wrong.push(entry.id.to_string());
        }
    })?;
    if wrong.is_empty() {
        return Ok(Check::pass(
            "ledger",
            format!("it accounts for the state of every entry ({entries})"),
        ));
    }
    let (count, examples) = (wrong.len(), wrong[..wrong.len().min(10)].join(", "));
    Ok(Check::fail(
        "ledger",
        format!("it does not account for the state of {count} of {entries} entries: {examples}"),
        "something else has edited the room; restore a backup, or have an owner retire these \
         entries",
    ))
}

fn recovery(view: &View<'_>) -> Option<Check> {
    let at = view.project.recovery_requested_at?;
    Some(Check::fail(
        "owner key",
        format!("somebody asked at {at} to replace an owner's key"),
        "tell an owner: any use of their key cancels the request",
    ))
}

/// Stores the project's row again, which needs the lock and the disk as any write does.
pub(crate) fn try_write(change: &mut Change<'_>) -> Result<()> {
    change.newsworthy = false;
    change.edit_project(|_| {})
}

pub(crate) fn check(storage: &Storage, project: ProjectId) -> Result<Vec<Check>> {
    let mut checks = vec![match storage.store.verify()?.first() {
        None => Check::pass("storage", "no damage found"),
        Some(problem) => Check::fail("storage", problem, "restore the room from a backup"),
    }];
    checks.extend(storage.change(project, try_write).err().map(Check::unwritable));
    storage.view(project, |view| {
        checks.push(replay(view)?);
        checks.push(Check::pass("waiting", stats::waiting(view)?.to_string()));
        checks.extend(recovery(view));
        Ok(checks)
    })
}
