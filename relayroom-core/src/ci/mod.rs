//! CI as an issuer. All of a project's CI is one voice, and a check speaks only for the entries that
//! an owner has mapped to it.
//!
//! ```
//! use relayroom_core::{Agent, Room, ci::Attestation, knowledge::*};
//!
//! let room = Room::in_memory();
//! let owner = room.sign_in(&room.init("shop").wait()?.owner_key).wait()?;
//! let entry = owner.as_human().learn(LearnRequest::new(Kind::Fact, "Totals", "In cents.")).wait()?.id;
//! let key = owner.issue_ci_key().wait()?;
//! owner.map_check("unit", vec![entry]).wait()?;
//!
//! let signed = Attestation::new(&key, "unit", "run-17", None).sign(&key.secret);
//! assert!(room.ci().attest(signed).wait()?.counted);
//! # Ok::<(), relayroom_core::Error>(())
//! ```

mod admin;
mod attestation;

pub use admin::{CiSetup, Mapping};
pub use attestation::{Attestation, CiCredentials, Signed};

use crate::context::Change;
use crate::knowledge::{self, Case};
use crate::{Call, Code, EntryId, Error, ProjectId, Result, Room, SignalId, Time};
use relayroom_store::records::{CheckMapping, CiKey, Nonce, SignalRow};
use relayroom_trust::{Issuer, Reason, Signal, Support};
use serde::{Deserialize, Serialize};
use std::time::Duration;

/// How far from now a live attestation's `issuedAt` may be.
const CLOCK_TOLERANCE: Duration = Duration::from_secs(300);
/// How old an imported attestation may be.
const IMPORT_AGE: Duration = Duration::from_secs(7 * 24 * 60 * 60);
/// Signals of checks that were mapped to nothing are kept under this id.
const NO_ENTRY: EntryId = EntryId::from_bits(0);

/// Takes signed attestations for any project of a room. The signature is the only authority.
#[derive(Clone)]
pub struct CiHandle(Room);

/// What came of an attestation.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Attested {
    /// One for each entry that it spoke for.
    pub results: Vec<Validation>,
    /// Whether any of them has a vote.
    pub counted: bool,
    /// Why none has.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub warning: Option<String>,
}

/// CI's support for one entry.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Validation {
    /// The entry, or `*` if the check is mapped to none.
    pub knowledge_id: String,
    /// The signal. A check that runs again gets its first one.
    pub validation_id: SignalId,
    /// Whether it has a vote.
    pub counted: bool,
}

impl Room {
    /// The handle through which CI speaks.
    pub fn ci(&self) -> CiHandle {
        CiHandle(self.clone())
    }
}

impl CiHandle {
    /// Takes an attestation that was issued within five minutes of now.
    pub fn attest(&self, signed: Signed) -> Call<Attested> {
        self.0.call(move |room| accept(room, &signed, CLOCK_TOLERANCE))
    }

    /// Takes an attestation from a file, up to seven days old.
    pub fn import(&self, signed: Signed) -> Call<Attested> {
        self.0.call(move |room| accept(room, &signed, IMPORT_AGE))
    }
}

fn accept(room: &Room, signed: &Signed, max_age: Duration) -> Result<Attested> {
    let (claim, now) = (&signed.attestation, room.0.world.now());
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
    room.0.store.read(project, verify)?;
    room.handle(project)
        .change(|change| verify(change).and_then(|()| record(change, claim, issued_at)))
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
    let entries = match claim.knowledge_id.as_str() {
        "*" => mapped.clone(),
        id => {
            let missing =
                |_| Error::new(Code::NotFound, "knowledgeId names no entry of this project");
            vec![knowledge::find(change, id.parse().map_err(missing)?)?.id]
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

    let mut results = Vec::new();
    for entry in entries {
        let counted = mapped.contains(&entry);
        results.push(Validation {
            knowledge_id: entry.to_string(),
            validation_id: support(change, claim, entry, counted)?,
            counted,
        });
    }
    if results.is_empty() {
        results.push(Validation {
            knowledge_id: "*".into(),
            validation_id: keep_unmapped(change, claim)?,
            counted: false,
        });
    }
    let counted = results.iter().any(|result| result.counted);
    let warning = (!counted).then(|| {
        format!(
            "the check {:?} was not mapped when it ran, so it has no vote; an owner maps it with \
             `relayroom ci map`",
            claim.check_name
        )
    });
    Ok(Attested { results, counted, warning })
}

fn support(
    change: &mut Change<'_>,
    claim: &Attestation,
    entry: EntryId,
    mapped: bool,
) -> Result<SignalId> {
    let (mut case, support) =
        (Case::find(change, entry)?, Support::check(&claim.check_name, mapped));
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
