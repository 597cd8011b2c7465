//! Taking an attestation: its age, its signature, and then its votes.

use super::attestation::{Attestation, Signed};
use super::reports::{self, NO_ENTRY};
use crate::base::{Change, Storage};
use crate::features::knowledge::{self, Case};
use crate::{Code, EntryId, Error, ProjectId, Result, SignalId, Time};
use relayroom_store::records::{CheckMapping, CheckReport, CiKey, Nonce, SignalRow};
use relayroom_trust::{Issuer, Reason, Signal, Support};
use serde::{Deserialize, Serialize};
use std::time::Duration;

/// How far from now a live attestation's `issuedAt` may be.
pub(crate) const CLOCK_TOLERANCE: Duration = Duration::from_secs(300);
/// How old an imported attestation may be.
pub(crate) const IMPORT_AGE: Duration = Duration::from_secs(7 * 24 * 60 * 60);

/// What came of an attestation.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Attested {
    /// One for each entry that it supports. A failure has none.
    pub results: Vec<Validation>,
    /// Whether any of them has a vote.
    pub counted: bool,
    /// The entries that a failure has marked as disputed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub disputed: Vec<EntryId>,
    /// The entries that the check had disputed, until this pass.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub cleared: Vec<EntryId>,
    /// Why it had no effect.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub warning: Option<String>,
    /// Whether mapping the check would give its later runs a vote.
    #[serde(skip)]
    pub needs_mapping: bool,
}

/// CI's support for one entry.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Validation {
    /// The entry, or `*` if the check is mapped to none.
    pub knowledge_id: String,
    /// The signal. A check that runs again gets its first one.
    pub validation_id: SignalId,
    /// Whether it has a vote. It has none if its check is not mapped to the entry, or the entry is
    /// contradicted or retired.
    pub counted: bool,
}

pub(crate) fn accept(storage: &Storage, signed: &Signed, max_age: Duration) -> Result<Attested> {
    let claim = &signed.attestation;
    let now = storage.world.now();
    let issued_at = claim.check()?;
    if issued_at > now + CLOCK_TOLERANCE || issued_at < now - max_age {
        let allowed =
            if issued_at < now && max_age == IMPORT_AGE { "7 days" } else { "300 seconds" };
        return Err(Error::invalid(format!(
            "the attestation is stale: it was issued at {issued_at}, more than {allowed} from now \
             ({now})"
        )));
    }
    // One answer for all three, so that it tells a stranger nothing.
    let refused =
        || Error::new(Code::Unauthorized, "the attestation's signature, key or project is wrong");
    let (project, key): (ProjectId, _) =
        claim.project_id.parse().ok().zip(claim.key_id.parse().ok()).ok_or_else(refused)?;
    let verify = |tx: &relayroom_store::Reader<'_>| {
        let works =
            |key: &CiKey| key.expires_at.is_none_or(|end| now < end) && signed.is_by(&key.secret);
        tx.first(CiKey::KEY.is(&key))?.filter(works).map(drop).ok_or_else(refused)
    };
    // First on a snapshot, so that a stranger never takes the writer.
    storage.store.read(project, verify)?;
    storage.change(project, |change| {
        verify(change)?;
        record(change, claim, issued_at)
    })
}

fn record(change: &mut Change<'_>, claim: &Attestation, issued_at: Time) -> Result<Attested> {
    // A time with no fraction stands for the whole of its second.
    let issued_by = if claim.issued_at.contains('.') {
        issued_at
    } else {
        issued_at + Duration::from_millis(999)
    };
    let mappings = change.all(CheckMapping::KEY.is(&claim.check_name))?;
    let mapped: Vec<_> =
        mappings.iter().filter(|it| it.at <= issued_by).map(|it| it.entry).collect();
    let named = match claim.knowledge_id.as_str() {
        "*" => None,
        id => {
            let missing =
                |_| Error::new(Code::NotFound, "knowledgeId names no entry of this project");
            Some(change.entry(id.parse().map_err(missing)?)?.id)
        }
    };
    if change.first(Nonce::KEY.is(&claim.nonce))?.is_some() {
        return Err(Error::new(
            Code::Conflict,
            "the attestation is spent: its nonce has been used",
        ));
    }
    change.put(&Nonce { nonce: claim.nonce.clone(), issued_at })?;
    change.delete(Nonce::BY_AGE.within(..change.now - 2 * IMPORT_AGE))?;

    knowledge::catch_up(change)?;
    let (check, passed) = (&claim.check_name, claim.has_passed());
    let report =
        CheckReport { check: check.clone(), entry: named.unwrap_or(NO_ENTRY), issued_at, passed };
    let mut attested = Attested::default();
    let mut obstacles = Vec::new();
    for entry in named.map_or_else(|| mapped.clone(), |id| vec![id]) {
        if reports::is_overtaken(change, &report, entry)? {
            obstacles.push(format!("a later run has spoken for {entry}"));
            continue;
        }
        let is_mapped = mapped.contains(&entry);
        if passed && reports::end_dispute(change, &Issuer::Ci.to_string(), entry, check)? {
            attested.cleared.push(entry);
        }
        let mut case = Case::find(change, entry)?;
        if case.has_fallen() {
            obstacles.push(format!("{entry} is {}", case.entry.state));
        }
        let counted = is_mapped && !case.has_fallen();
        if passed {
            let validation_id = support(change, claim, &mut case, is_mapped)?;
            let knowledge_id = entry.to_string();
            attested.results.push(Validation { knowledge_id, validation_id, counted });
        } else if counted {
            reports::dispute(change, entry, claim, issued_at)?;
            attested.disputed.push(entry);
        }
    }
    reports::keep(change, &report)?;
    if passed && named.is_none() && mapped.is_empty() {
        attested.results.push(Validation {
            knowledge_id: "*".into(),
            validation_id: keep_unmapped(change, claim)?,
            counted: false,
        });
    }
    Ok(summed_up(attested, claim, &obstacles))
}

/// Says whether the attestation counted and, if it did nothing, why.
fn summed_up(mut attested: Attested, claim: &Attestation, obstacles: &[String]) -> Attested {
    attested.counted = attested.results.iter().any(|result| result.counted);
    if !attested.counted && attested.disputed.is_empty() {
        let check = &claim.check_name;
        let lack = if claim.has_passed() { "has no vote" } else { "disputes nothing" };
        attested.needs_mapping = obstacles.is_empty();
        attested.warning = Some(if attested.needs_mapping {
            format!("the check {check:?} was not mapped when it ran, so it {lack}")
        } else {
            format!("the check {check:?} {lack}, since {}", obstacles.join(" and "))
        });
    }
    attested
}

fn support(
    change: &mut Change<'_>,
    claim: &Attestation,
    case: &mut Case,
    mapped: bool,
) -> Result<SignalId> {
    knowledge::restore_blocks(change, case)?;
    let support = Support::check(&claim.check_name, mapped);
    match case.decide(change, &Issuer::Ci.to_string(), |history, policy, now| {
        history.support(support, policy, now)
    })? {
        Reason::Repeat(first) => Ok(case.rows[first].id),
        _ => note_run(change, case.rows.remove(case.rows.len() - 1), claim),
    }
}

fn keep_unmapped(change: &mut Change<'_>, claim: &Attestation) -> Result<SignalId> {
    let signal = Signal::Support(Support::check(&claim.check_name, false), 0);
    if let Some(first) =
        change.all(SignalRow::KEY.is(&NO_ENTRY))?.iter().find(|row| row.signal == signal)
    {
        return Ok(first.id);
    }
    let row = knowledge::signal_row(change, NO_ENTRY, signal)?;
    note_run(change, row, claim)
}

fn note_run(change: &Change<'_>, row: SignalRow, claim: &Attestation) -> Result<SignalId> {
    let id = row.id;
    change.put(&SignalRow { run: Some(claim.run_id.clone()), ..row }).map(|()| id)
}
