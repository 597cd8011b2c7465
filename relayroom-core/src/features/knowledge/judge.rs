//! Supporting, confirming, contradicting and retiring.

use super::case::Case;
use super::inspect;
use crate::base::mask::mask;
use crate::base::{Actor, Change};
use crate::{Code, EntryId, Error, Name, Result, limits};
use relayroom_store::records::{Entry, Setting, SignalRow};
use relayroom_store::state_as_text;
use relayroom_trust::{Budgets, Issuer, Reason, State, Support, Witness};
use serde::Serialize;

/// What came of a member's word on one entry.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Ruling {
    /// The entry.
    pub id: EntryId,
    /// Its state now.
    #[serde(with = "state_as_text")]
    pub state: State,
    /// What happened, in words.
    pub outcome: String,
    /// What it still needs, in words.
    pub needs: String,
    /// The refusal, if the request was refused.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<Error>,
}

pub(crate) fn contradict(
    change: &mut Change<'_>,
    case: &mut Case,
    by: Witness,
    evidence: &str,
) -> Result<Reason> {
    let actor = by.to_string();
    let mut budgets = Budgets {
        part: change.meter(&actor, Setting::ContradictionsPerDay)?,
        project: change.meter("", Setting::ProjectContradictionsPerDay)?,
    };
    let reason = case.decide(change, &actor, |history, policy, now| {
        history.contradict(by, evidence, &mut budgets, policy, now)
    })?;
    change.put_meter(&actor, Setting::ContradictionsPerDay, budgets.part)?;
    change.put_meter("", Setting::ProjectContradictionsPerDay, budgets.project)?;

    if let Some(block) = case.history.block(change.now.into()) {
        for twin in change.all(Entry::BY_LIKENESS.is(&case.entry.likeness))? {
            Case::of(change, twin)?
                .decide(change, &actor, |history, _, now| history.share_block(block, now))?;
        }
    }
    Ok(reason)
}

/// Takes all of an issuer's support back from the entries that are still candidates.
pub(crate) fn withdraw_all(change: &mut Change<'_>, issuer: &Issuer) -> Result<()> {
    for row in change.all(SignalRow::BY_ISSUER.is(&issuer.to_string()))? {
        Case::find(change, row.entry)?
            .decide(change, "", |history, _, now| history.withdraw(issuer.clone(), None, now))?;
    }
    Ok(())
}

/// Judges each entry. An unknown id refuses them all; a refusal of one leaves the others standing.
fn rule_on(
    change: &mut Change<'_>,
    ids: &[EntryId],
    mut judge: impl FnMut(&mut Change<'_>, &mut Case) -> Result<Result<Reason>>,
) -> Result<Vec<Ruling>> {
    let mut rule = |&id| {
        let mut case = Case::find(change, id)?;
        let verdict = judge(change, &mut case)?;
        let outcome = verdict.as_ref().map_or_else(|_| "refused".into(), ToString::to_string);
        Ok(Ruling {
            id,
            state: case.entry.state,
            outcome,
            needs: inspect::needs(change, &case),
            error: verdict.err(),
        })
    };
    ids.iter().map(&mut rule).collect()
}

fn confirm_one(
    change: &mut Change<'_>,
    case: &mut Case,
    me: &Actor,
    owner: &str,
) -> Result<Result<Reason>> {
    let id = case.entry.id;
    Ok(match case.decide(change, &me.label(), |history, _, now| history.confirm(owner, now))? {
        Reason::Blocked(block) => {
            let block = inspect::Block::from(&block);
            Err(Error::new(
                Code::Blocked,
                format!("{id} is {block}. Wait, or revise it to say something else"),
            )
            .until(block.until))
        }
        Reason::Settled(State::Retired) => {
            Err(Error::new(Code::Conflict, format!("{id} is retired, which is final")))
        }
        reason => Ok(reason),
    })
}

pub(crate) fn support(
    change: &mut Change<'_>,
    me: &Actor,
    support: &Support,
    entries: &[EntryId],
) -> Result<Vec<Ruling>> {
    rule_on(change, entries, |change, case| {
        case.decide(change, &me.label(), |history, policy, now| {
            history.support(support.clone(), policy, now)
        })
        .map(Ok)
    })
}

pub(crate) fn confirm(
    change: &mut Change<'_>,
    me: &Actor,
    owner: &Name,
    entries: &[EntryId],
) -> Result<Vec<Ruling>> {
    let blocked = if entries.len() > 1 { inspect::blocked_entries(change)? } else { Vec::new() };
    rule_on(change, entries, |change, case| {
        match inspect::resembled(change, case, &blocked).next() {
            Some(other) => {
                let message = format!(
                    "{} resembles {}, which is blocked; compare them, and confirm it on \
                             its own",
                    case.entry.id, other.id
                );
                Ok(Err(Error::new(Code::Conflict, message)))
            }
            None => confirm_one(change, case, me, owner.as_str()),
        }
    })
}

pub(crate) fn contradict_as_member(
    change: &mut Change<'_>,
    me: &Actor,
    entry: EntryId,
    reason: &str,
) -> Result<Vec<Ruling>> {
    let evidence = limits::ENTRY_BODY.text("the reason", reason)?;
    rule_on(change, &[entry], |change, case| {
        contradict(change, case, me.witness(), &mask(&evidence)).map(Ok)
    })
}

pub(crate) fn retire(
    change: &mut Change<'_>,
    me: &Actor,
    entries: &[EntryId],
) -> Result<Vec<Ruling>> {
    rule_on(change, entries, |change, case| {
        case.decide(change, &me.label(), |history, _, now| history.retire(now)).map(Ok)
    })
}
