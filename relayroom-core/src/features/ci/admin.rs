//! An owner's say over CI: its key, and which check tests which entry.

use super::attestation::CiCredentials;
use super::reports;
use crate::base::{Action, Actor, Change, View, secret};
use crate::features::knowledge::{self, Case};
use crate::{Cause, CiKeyId, Code, EntryId, Error, Result, Time, limits};
use relayroom_store::records::{CheckMapping, CheckReport, CiKey};
use relayroom_trust::Issuer;
use serde::Serialize;
use std::collections::BTreeSet;
use std::ops::Bound::{Excluded, Unbounded};
use std::time::Duration;

/// How long a key goes on working after another replaces it.
const ROTATION_GRACE: Duration = Duration::from_secs(24 * 60 * 60);

/// How a project's CI is set up.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct CiSetup {
    /// The current key.
    pub key_id: Option<CiKeyId>,
    /// The check map.
    pub mappings: Vec<Mapping>,
    /// The checks that CI has reported, by name.
    pub reported: Vec<String>,
}

/// An owner's word that a check tests an entry.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Mapping {
    /// The check.
    pub check: String,
    /// The entry.
    pub entry: EntryId,
    /// When it was mapped.
    pub at: Time,
}

/// The result of revoking CI's keys.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Revoked {
    /// The entries that CI helped to promote. If a key leaked, an owner should look at them again.
    pub still_trusted: Vec<EntryId>,
}

pub(crate) fn setup(view: &View<'_>) -> Result<CiSetup> {
    Ok(CiSetup {
        key_id: key_id(view)?,
        mappings: mappings(view, None, None, usize::MAX)?,
        reported: reports::reported(view)?,
    })
}

pub(crate) fn key_id(view: &View<'_>) -> Result<Option<CiKeyId>> {
    Ok(view.all(CiKey::KEY)?.iter().find(|key| key.expires_at.is_none()).map(|key| key.id))
}

pub(crate) fn mappings(
    view: &View<'_>,
    only: Option<String>,
    after: Option<(String, EntryId)>,
    limit: usize,
) -> Result<Vec<Mapping>> {
    let rest_of = |check, entry| CheckMapping::KEY.is(check).within((entry, Unbounded));
    let queries = match (&only, &after) {
        (Some(check), _) => {
            vec![rest_of(check, after.as_ref().map_or(Unbounded, |last| Excluded(last.1)))]
        }
        (None, Some((check, entry))) => vec![
            rest_of(check, Excluded(*entry)),
            CheckMapping::KEY.within((Excluded(check.clone()), Unbounded)),
        ],
        (None, None) => vec![CheckMapping::KEY.within(..)],
    };
    let rows = view.gather(queries.into_iter().map(|query| query.limit(limit)))?;
    let mapping = |CheckMapping { check, entry, at }| Mapping { check, entry, at };
    Ok(rows.into_iter().take(limit).map(mapping).collect())
}

pub(crate) fn checks(view: &View<'_>) -> Result<BTreeSet<String>> {
    let mapped = view.distinct(|| CheckMapping::KEY, |it| it.check, reports::MAX_CHECKS)?;
    Ok(mapped.into_iter().chain(reports::reported(view)?).collect())
}

pub(crate) fn issue_key(change: &mut Change<'_>, me: &Actor) -> Result<CiCredentials> {
    for old in change.all(CiKey::KEY)? {
        match old.expires_at {
            None => change.put(&CiKey { expires_at: Some(change.now + ROTATION_GRACE), ..old })?,
            Some(end) if end <= change.now => change.delete(CiKey::KEY.is(&old.id))?,
            Some(_) => {}
        }
    }
    let project = change.project_ref().id;
    let id = CiKeyId::from_bits(change.world.random() | 1 << 59);
    let secret = secret::issue("rrs", project, change.world);
    change.put(&CiKey { id, secret: secret.clone(), created_at: change.now, expires_at: None })?;
    change.log(&me.label(), Action::on("ci.key", id))?;
    Ok(CiCredentials { project_id: project.to_string(), key_id: id.to_string(), secret })
}

pub(crate) fn revoke(change: &mut Change<'_>, me: &Actor) -> Result<Revoked> {
    if change.first(CiKey::KEY)?.is_none() {
        return Err(Error::new(Code::NotFound, "this project has no CI key"));
    }
    change.delete(CiKey::KEY)?;
    change.log(&me.label(), Action::named("ci.revoke"))?;
    // What a leaked key said must neither stay a dispute nor overtake an honest report.
    change.delete(CheckReport::KEY)?;
    for CheckMapping { check, entry, .. } in change.all(CheckMapping::KEY)? {
        reports::end_dispute(change, &me.label(), entry, &check)?;
    }
    Ok(Revoked { still_trusted: knowledge::withdraw_all(change, &Issuer::Ci)? })
}

pub(crate) fn map_check(
    change: &mut Change<'_>,
    me: &Actor,
    check: &str,
    entries: Vec<EntryId>,
) -> Result<()> {
    let check = limits::TITLE.text("the check's name", check)?;
    for entry in entries {
        change.entry(entry)?;
        if change.first(CheckMapping::KEY.is(&check).is(&entry))?.is_none() {
            change.put(&CheckMapping { check: check.clone(), entry, at: change.now })?;
            change
                .log(&me.label(), Action { entry: Some(entry), ..Action::on("ci.map", &check) })?;
        }
    }
    Ok(())
}

pub(crate) fn unmap_check(
    change: &mut Change<'_>,
    me: &Actor,
    check: &str,
    entries: Vec<EntryId>,
) -> Result<()> {
    let check = check.trim().to_owned();
    for entry in entries {
        let mapping = || CheckMapping::KEY.is(&check).is(&entry);
        if change.first(mapping())?.is_none() {
            let message = format!("{entry} is not mapped to that check");
            return Err(Error::new(Code::NotFound, message).because(Cause::NotMapped));
        }
        change.delete(mapping())?;
        change.log(&me.label(), Action { entry: Some(entry), ..Action::on("ci.unmap", &check) })?;
        reports::end_dispute(change, &me.label(), entry, &check)?;
        Case::find(change, entry)?.decide(change, &me.label(), |history, _, now| {
            history.withdraw(Issuer::Ci, Some(check.clone()), now)
        })?;
    }
    Ok(())
}
