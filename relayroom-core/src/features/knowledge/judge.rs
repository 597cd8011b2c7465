//! Supporting, confirming, contradicting and retiring.

use super::case::{Case, trusted_twins};
use super::look_alike::Blocked;
use super::row::EntryRow;
use super::signals::Block;
use super::{clock, contradict, inspect};
use crate::base::mask::mask;
use crate::base::{Actor, Change};
use crate::{Code, EntryId, Error, Name, Result, limits};
use relayroom_store::records::{Entry, SignalRow};
use relayroom_store::state_as_text;
use relayroom_trust::{History, Issuer, Policy, Reason, State, Support};
use serde::Serialize;
use std::collections::BTreeSet;

/// What came of a member's word on one entry.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Ruling {
    /// The entry.
    pub id: EntryId,
    /// Its state now.
    #[serde(with = "state_as_text")]
    pub state: State,
    /// What happened, in words.
    pub outcome: String,
    /// Whether anything was recorded. It is not when things already were as asked.
    #[serde(skip)]
    pub changed: bool,
    /// What it still needs, in words.
    pub needs: String,
    /// Other entries that stopped being trusted with this: its twins, or those that it replaces.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub also_withdrawn: Vec<EntryId>,
    /// All that agents get of it, once it is trusted.
    pub entry: EntryRow,
    /// The refusal, if the request was refused.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<Error>,
}

/// Takes all of an issuer's support back from the entries that are still candidates. Gives those
/// that it helped to promote, which stay trusted.
pub(crate) fn withdraw_all(change: &mut Change<'_>, issuer: &Issuer) -> Result<Vec<EntryId>> {
    let name = issuer.to_string();
    for row in change.all(SignalRow::BY_ISSUER.is(&name))? {
        Case::find(change, row.entry)?
            .decide(change, "", |history, _, now| history.withdraw(issuer.clone(), None, now))?;
    }
    let mut promoted = Vec::new();
    change.each([Entry::BY_STATE.is(&State::Trusted)], |entry| {
        promoted.extend(entry.trusted_by.contains(&name).then_some(entry.id));
    })?;
    Ok(promoted)
}

/// Judges each entry. An unknown id refuses them all; a refusal of one leaves the others standing.
fn rule_on<Outcome: ToString>(
    change: &mut Change<'_>,
    ids: &[EntryId],
    mut judge: impl FnMut(&mut Change<'_>, &mut Case) -> Result<Result<Outcome>>,
) -> Result<Vec<Ruling>> {
    let mut rulings: Vec<Ruling> = Vec::new();
    for &id in ids {
        let mut case = Case::find(change, id)?;
        clock::restore_blocks(change, &mut case)?;
        let mut others = case.twins(change)?;
        others.extend(case.replaced(change)?);
        others.retain(|other| other.state == State::Trusted);

        let standing = |case: &Case| (case.rows.len(), case.entry.disputed_at);
        let before = standing(&case);
        let verdict = judge(change, &mut case)?;
        let others = change.gather(others.iter().map(|other| Entry::KEY.is(&other.id)))?;
        let fallen: Vec<_> = others.iter().filter(|it| it.state != State::Trusted).collect();
        for other in &fallen {
            // An earlier entry of the same request may be among them.
            for earlier in rulings.iter_mut().filter(|earlier| earlier.id == other.id) {
                earlier.state = other.state;
            }
        }
        rulings.push(Ruling {
            id,
            state: case.entry.state,
            outcome: verdict.as_ref().map_or_else(|_| "refused".into(), ToString::to_string),
            changed: standing(&case) != before,
            needs: inspect::needs(change, &case),
            also_withdrawn: BTreeSet::from_iter(fallen.iter().map(|it| it.id))
                .into_iter()
                .collect(),
            entry: EntryRow::new(change, case.entry),
            error: verdict.err(),
        });
    }
    Ok(rulings)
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
            let block = Block::from(&block);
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

/// How closely a member has looked at what they vouch for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Seen {
    /// By itself, beside any blocked entry that it resembles.
    Alone,
    /// Among others, so one that resembles a blocked entry is passed over.
    InList,
}

/// As [`rule_on`], for a word that can make an entry trusted.
fn vouch(
    change: &mut Change<'_>,
    ids: &[EntryId],
    seen: Seen,
    mut judge: impl FnMut(&mut Change<'_>, &mut Case) -> Result<Result<Reason>>,
) -> Result<Vec<Ruling>> {
    let blocked = if seen == Seen::InList { Blocked::all(change)? } else { Blocked::default() };
    rule_on(change, ids, |change, case| {
        let Some(other) = blocked.like(change, &case.entry).into_iter().next() else {
            return judge(change, case);
        };
        let message = format!(
            "{} resembles {other}, which is blocked; compare them, and confirm it on its own",
            case.entry.id
        );
        Ok(Err(Error::new(Code::Conflict, message)))
    })
}

pub(crate) fn support(
    change: &mut Change<'_>,
    me: &Actor,
    support: &Support,
    entries: &[EntryId],
    seen: Seen,
) -> Result<Vec<Ruling>> {
    vouch(change, entries, seen, |change, case| {
        let reason = case.decide(change, &me.label(), |history, policy, now| {
            history.support(support.clone(), policy, now)
        })?;
        Ok(Ok(if case.has_fallen() { Reason::Settled(case.entry.state) } else { reason }))
    })
}

pub(crate) fn confirm(
    change: &mut Change<'_>,
    me: &Actor,
    owner: &Name,
    entries: &[EntryId],
    seen: Seen,
) -> Result<Vec<Ruling>> {
    vouch(change, entries, seen, |change, case| confirm_one(change, case, me, owner.as_str()))
}

pub(crate) fn contradict_as_member(
    change: &mut Change<'_>,
    me: &Actor,
    entry: EntryId,
    reason: &str,
) -> Result<Vec<Ruling>> {
    let evidence = limits::ENTRY_BODY.text("the reason", reason)?;
    rule_on(change, &[entry], |change, case| {
        contradict::contradict(change, case, me.witness(), &mask(&evidence)).map(Ok)
    })
}

pub(crate) fn retire(
    change: &mut Change<'_>,
    me: &Actor,
    entries: &[EntryId],
) -> Result<Vec<Ruling>> {
    let retire = |history: &mut History, _: &Policy, now| history.retire(now);
    rule_on(change, entries, |change, case| {
        // To retire a spare copy that is still a candidate says nothing against its words.
        if case.entry.state == State::Trusted {
            for twin in trusted_twins(change, &case.entry)? {
                Case::of(change, twin)?.decide(change, &me.label(), retire)?;
            }
        }
        case.decide(change, &me.label(), retire).map(Ok)
    })
}

pub(crate) fn clear_dispute(
    change: &mut Change<'_>,
    me: &Actor,
    entries: &[EntryId],
) -> Result<Vec<Ruling>> {
    rule_on(change, entries, |change, case| {
        let was_disputed = contradict::clear_disputes(change, case, &me.label())?;
        Ok(Ok(if was_disputed { "its dispute is cleared" } else { "it is not disputed" }))
    })
}
