//! Reports that an entry is wrong. Within a part's limits one demotes the entry and its twins. Past
//! them it becomes a dispute, so that a looping agent can neither empty the knowledge nor use up
//! the chance of an honest report.

use super::case::Case;
use super::reported;
use crate::base::{Action, Change, View};
use crate::{EntryId, Result, Time, clip};
use relayroom_store::records::{Dispute, Entry, Event, Setting};
use relayroom_trust::{Budgets, Reason, Signal, State, Witness};
use serde::Serialize;

/// A report against an entry. As a dispute, it changed nothing, and so waits for a member.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct DisputeView {
    /// Who reported it.
    pub by: String,
    /// When they last did.
    pub at: Time,
    /// What they saw. Agents are never given this.
    pub evidence: String,
}

pub(crate) fn contradict(
    change: &mut Change<'_>,
    case: &mut Case,
    by: Witness,
    evidence: &str,
) -> Result<Reason> {
    let actor = by.to_string();
    let twins = case.twins(change)?;
    let project_pays =
        twins.iter().chain([&case.entry]).any(|entry| is_loss_to_others(entry, &actor));
    let mut budgets = Budgets {
        part: change.meter(&actor, Setting::ContradictionsPerDay)?,
        project: change.meter("", Setting::ProjectContradictionsPerDay)?,
    };
    let reason = case.decide(change, &actor, |history, policy, now| {
        history.contradict_at_cost(project_pays, by, evidence, &mut budgets, policy, now)
    })?;
    change.put_meter(&actor, Setting::ContradictionsPerDay, budgets.part)?;
    change.put_meter("", Setting::ProjectContradictionsPerDay, budgets.project)?;

    if let Reason::PartLimit(_) | Reason::ProjectLimit(_) = reason {
        let at = change.now;
        for entry in twins.iter().chain([&case.entry]) {
            dispute(
                change,
                &Dispute { entry: entry.id, by: actor.clone(), at, evidence: evidence.into() },
            )?;
        }
        case.entry = change.entry(case.entry.id)?;
    } else {
        share_block(change, case, &actor)?;
    }
    Ok(reason)
}

/// What an error event says against the entry that it names.
pub(crate) fn evidence_of(event: &Event) -> String {
    let described: Vec<_> =
        ["message", "code", "file"].iter().filter_map(|name| event.field(name)).collect();
    format!("{} (event {})", clip(&described.join("; "), 500), event.id).trim().to_owned()
}

/// A part that withdraws a candidate which only it wrote takes nothing from the project.
fn is_loss_to_others(entry: &Entry, actor: &str) -> bool {
    match entry.state {
        State::Trusted => true,
        State::Candidate => entry.writers.iter().any(|writer| writer != actor),
        State::Contradicted | State::Retired => false,
    }
}

/// Blocks the entry's twins for as long as it is blocked, and demotes those that are trusted.
pub(super) fn share_block(change: &mut Change<'_>, case: &Case, actor: &str) -> Result<()> {
    let Some(block) = case.history.block(change.now.into()) else { return Ok(()) };
    for twin in case.twins(change)? {
        Case::of(change, twin)?
            .decide(change, actor, |history, _, now| history.share_block(block, now))?;
    }
    Ok(())
}

/// Puts the entry before the members, unless it has fallen already.
pub(crate) fn dispute(change: &Change<'_>, dispute: &Dispute) -> Result<()> {
    let entry = change.entry(dispute.entry)?;
    if matches!(entry.state, State::Trusted | State::Candidate) {
        change.put(dispute)?;
        if entry.disputed_at.is_none() {
            let entry = Entry { disputed_at: Some(dispute.at), ..entry };
            change.put(&entry)?;
            if let Some(item) = reported::item(change, &entry)? {
                change.announce(item);
            }
        }
    }
    Ok(())
}

/// Takes back one reporter's dispute of an entry, and says whether there was one.
pub(crate) fn withdraw_dispute(
    change: &mut Change<'_>,
    actor: &str,
    id: EntryId,
    by: &str,
) -> Result<bool> {
    let dispute = || Dispute::KEY.is(&id).is(&by.to_owned());
    if change.first(dispute())?.is_none() {
        return Ok(false);
    }
    change.delete(dispute())?;
    change.log(actor, Action::on_entry("dispute.clear", id))?;
    if change.first(Dispute::KEY.is(&id))?.is_none() {
        change.put(&Entry { disputed_at: None, ..change.entry(id)? })?;
    }
    Ok(true)
}

pub(super) fn disputes_of(view: &View<'_>, entry: EntryId) -> Result<Vec<DisputeView>> {
    let disputes = view.all(Dispute::KEY.is(&entry))?.into_iter();
    Ok(disputes.map(|Dispute { by, at, evidence, .. }| DisputeView { by, at, evidence }).collect())
}

/// Every report against the entry, oldest first, whether it demoted the entry or is a dispute.
pub(super) fn reports_against(view: &View<'_>, case: &Case) -> Result<Vec<DisputeView>> {
    let mut reports = disputes_of(view, case.entry.id)?;
    for row in &case.rows {
        if let Signal::Contradiction(it) | Signal::SharedBlock(it) = &row.signal {
            let evidence = it.evidence.clone();
            reports.push(DisputeView { by: it.by.to_string(), at: row.at, evidence });
        }
    }
    reports.sort_by_key(|report| report.at);
    Ok(reports)
}

/// Ends the disputes of an entry and of its twins, and says whether it had any.
pub(super) fn clear_disputes(
    change: &mut Change<'_>,
    case: &mut Case,
    actor: &str,
) -> Result<bool> {
    if case.entry.disputed_at.is_none() {
        return Ok(false);
    }
    for entry in case.twins(change)?.into_iter().chain([case.entry.clone()]) {
        if entry.disputed_at.is_some() {
            change.delete(Dispute::KEY.is(&entry.id))?;
            change.log(actor, Action::on_entry("dispute.clear", entry.id))?;
            change.put(&Entry { disputed_at: None, ..entry })?;
        }
    }
    case.entry.disputed_at = None;
    Ok(true)
}
