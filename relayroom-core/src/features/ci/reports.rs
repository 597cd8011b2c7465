//! What CI last said of each check. A failure disputes the check's entries and demotes none, since
//! builds flake.

use super::attestation::Attestation;
use crate::base::{Action, Change, View};
use crate::features::knowledge;
use crate::{EntryId, Result, Time};
use relayroom_store::records::{CheckReport, Dispute, SignalRow};
use relayroom_trust::{Issuer, Signal};
use std::collections::BTreeSet;

/// No more checks than this are offered to choose from.
pub(super) const MAX_CHECKS: usize = 500;

/// Stands for a check that was mapped to nothing, and for all of a check's entries.
pub(super) const NO_ENTRY: EntryId = EntryId::from_bits(0);

/// The names of the checks that CI has reported, in order.
pub(super) fn reported(view: &View<'_>) -> Result<Vec<String>> {
    let mut checks = BTreeSet::from_iter(view.distinct(
        || CheckReport::KEY,
        |report| report.check,
        MAX_CHECKS,
    )?);
    // Before reports were kept, only a check's signals told of it.
    let unmapped = view.all(SignalRow::KEY.is(&NO_ENTRY).descending().limit(MAX_CHECKS))?;
    let by_ci = SignalRow::BY_ISSUER.is(&Issuer::Ci.to_string());
    let mapped = view.all(by_ci.descending().limit(MAX_CHECKS))?;
    for row in unmapped.into_iter().chain(mapped) {
        if let Signal::Support(support, _) = row.signal {
            checks.insert(support.source);
        }
    }
    Ok(checks.into_iter().collect())
}

/// Keeps the report, unless a later one is there. Files are imported in any order.
pub(super) fn keep(change: &Change<'_>, report: &CheckReport) -> Result<()> {
    let known = change.first(CheckReport::KEY.is(&report.check).is(&report.entry))?;
    if known.is_none_or(|known| known.issued_at <= report.issued_at) {
        change.put(report)?;
    }
    Ok(())
}

/// Whether a later run of the check has said the opposite for this entry.
pub(super) fn is_overtaken(view: &View<'_>, report: &CheckReport, entry: EntryId) -> Result<bool> {
    let key = |entry| CheckReport::KEY.is(&report.check).is(&entry);
    let latest = view.gather([NO_ENTRY, entry].map(key))?.into_iter().max_by_key(|it| it.issued_at);
    Ok(latest.is_some_and(|it| it.issued_at > report.issued_at && it.passed != report.passed))
}

fn reporter(check: &str) -> String {
    format!("{}:{check}", Issuer::Ci)
}

pub(super) fn dispute(
    change: &mut Change<'_>,
    entry: EntryId,
    claim: &Attestation,
    at: Time,
) -> Result<()> {
    let Attestation { check_name, run_id, .. } = claim;
    let by = reporter(check_name);
    if change.first(Dispute::KEY.is(&entry).is(&by))?.is_none() {
        let action = Action { entry: Some(entry), ..Action::on("ci.fail", check_name) };
        change.log(&Issuer::Ci.to_string(), action)?;
    }
    let evidence = format!("The check {check_name:?} failed in run {run_id}.");
    knowledge::dispute(change, &Dispute { entry, by, at, evidence })
}

/// Ends the check's dispute of the entry, and says whether there was one. Others' disputes stay.
pub(super) fn end_dispute(
    change: &mut Change<'_>,
    actor: &str,
    entry: EntryId,
    check: &str,
) -> Result<bool> {
    knowledge::withdraw_dispute(change, actor, entry, &reporter(check))
}
