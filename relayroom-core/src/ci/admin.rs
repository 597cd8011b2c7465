//! An owner's say over CI: its key, and which check tests which entry.

use super::CiCredentials;
use crate::knowledge::{self, Case};
use crate::ledger::{self, Action};
use crate::{Call, CiKeyId, Code, EntryId, Error, MemberHandle, Time, limits, secret};
use relayroom_store::records::{CheckMapping, CiKey};
use relayroom_trust::Issuer;
use serde::Serialize;
use std::time::Duration;

/// How long a key goes on working after another replaces it.
const ROTATION_GRACE: Duration = Duration::from_secs(24 * 60 * 60);

/// How a project's CI is set up.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct CiSetup {
    /// The current key.
    pub key_id: Option<CiKeyId>,
    /// The check map.
    pub mappings: Vec<Mapping>,
}

/// An owner's word that a check tests an entry.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Mapping {
    /// The check.
    pub check: String,
    /// The entry.
    pub entry: EntryId,
    /// When it was mapped.
    pub at: Time,
}

impl MemberHandle {
    /// The CI key's id and the check map.
    pub fn ci_setup(&self) -> Call<CiSetup> {
        self.view(|view| {
            let key_id =
                view.all(CiKey::KEY)?.iter().find(|key| key.expires_at.is_none()).map(|key| key.id);
            let mapping = |CheckMapping { check, entry, at }| Mapping { check, entry, at };
            Ok(CiSetup {
                key_id,
                mappings: view.all(CheckMapping::KEY)?.into_iter().map(mapping).collect(),
            })
        })
    }

    /// Issues a CI key. One that it replaces works for 24 hours more. Owners only.
    pub fn issue_ci_key(&self) -> Call<CiCredentials> {
        self.change_as_owner(|change, me| {
            for old in change.all(CiKey::KEY)? {
                match old.expires_at {
                    None => change
                        .put(&CiKey { expires_at: Some(change.now + ROTATION_GRACE), ..old })?,
                    Some(end) if end <= change.now => change.delete(CiKey::KEY.is(&old.id))?,
                    Some(_) => {}
                }
            }
            let project = change.project_ref().id;
            let (id, secret) = (
                CiKeyId::from_bits(change.world.random() | 1 << 59),
                secret::issue("rrs", project, change.world),
            );
            change.put(&CiKey {
                id,
                secret: secret.clone(),
                created_at: change.now,
                expires_at: None,
            })?;
            ledger::record(change, &me.label(), Action::on("ci.key", id))?;
            Ok(CiCredentials { project_id: project.to_string(), key_id: id.to_string(), secret })
        })
    }

    /// Ends every CI key at once, and withdraws CI's support from candidates. Owners only.
    pub fn revoke_ci(&self) -> Call<()> {
        self.change_as_owner(|change, me| {
            if change.first(CiKey::KEY)?.is_none() {
                return Err(Error::new(Code::NotFound, "this project has no CI key"));
            }
            change.delete(CiKey::KEY)?;
            ledger::record(change, &me.label(), Action { name: "ci.revoke", ..Action::default() })?;
            knowledge::withdraw_all(change, &Issuer::Ci)
        })
    }

    /// Gives a check's later runs a vote on these entries. Owners only.
    pub fn map_check(&self, check: &str, entries: Vec<EntryId>) -> Call<()> {
        let check = limits::TITLE.text("the check's name", check);
        self.change_as_owner(move |change, me| {
            let check = check?;
            for entry in entries {
                knowledge::find(change, entry)?;
                if change.first(CheckMapping::KEY.is(&check).is(&entry))?.is_none() {
                    change.put(&CheckMapping { check: check.clone(), entry, at: change.now })?;
                    ledger::record(
                        change,
                        &me.label(),
                        Action { entry: Some(entry), ..Action::on("ci.map", &check) },
                    )?;
                }
            }
            Ok(())
        })
    }

    /// Takes a check's vote away, and withdraws its support from those that are candidates. Owners only.
    pub fn unmap_check(&self, check: &str, entries: Vec<EntryId>) -> Call<()> {
        let check = check.trim().to_owned();
        self.change_as_owner(move |change, me| {
            for entry in entries {
                let mapping = || CheckMapping::KEY.is(&check).is(&entry);
                if change.first(mapping())?.is_none() {
                    return Err(Error::new(
                        Code::NotFound,
                        format!("{entry} is not mapped to that check; see `relayroom ci list`"),
                    ));
                }
                change.delete(mapping())?;
                ledger::record(
                    change,
                    &me.label(),
                    Action { entry: Some(entry), ..Action::on("ci.unmap", &check) },
                )?;
                Case::find(change, entry)?.decide(change, &me.label(), |history, _, now| {
                    history.withdraw(Issuer::Ci, Some(check.clone()), now)
                })?;
            }
            Ok(())
        })
    }
}
