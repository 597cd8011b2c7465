//! A member's say over CI.

use super::handle::MemberHandle;
use crate::features::ci::{self, CiCredentials, CiSetup, Mapping, Revoked};
use crate::{Call, CiKeyId, EntryId};
use std::collections::BTreeSet;

impl MemberHandle {
    /// The CI key's id and the check map.
    pub fn ci_setup(&self) -> Call<CiSetup> {
        self.view(ci::setup)
    }

    /// The id of CI's current key, if it has one.
    pub fn ci_key_id(&self) -> Call<Option<CiKeyId>> {
        self.view(ci::key_id)
    }

    /// Up to `limit` mappings of one check or of all, by check and then by entry. `after` is the
    /// check and the entry with which an earlier page ended.
    pub fn mappings(
        &self,
        check: Option<String>,
        after: Option<(String, EntryId)>,
        limit: usize,
    ) -> Call<Vec<Mapping>> {
        self.view(move |view| ci::mappings(view, check, after, limit))
    }

    /// The names of the checks that are mapped, or that CI has reported.
    pub fn checks(&self) -> Call<BTreeSet<String>> {
        self.view(ci::checks)
    }

    /// Issues a CI key. One that it replaces works for 24 hours more. Owners only.
    pub fn issue_ci_key(&self) -> Call<CiCredentials> {
        self.change_as_owner(ci::issue_key)
    }

    /// Ends every CI key at once, and withdraws CI's support from candidates. Owners only.
    pub fn revoke_ci(&self) -> Call<Revoked> {
        self.change_as_owner(ci::revoke)
    }

    /// Gives a check's later runs a vote on these entries. Owners only.
    pub fn map_check(&self, check: &str, entries: Vec<EntryId>) -> Call<()> {
        let check = check.to_owned();
        self.change_as_owner(move |change, me| ci::map_check(change, me, &check, entries))
    }

    /// Takes a check's vote away, and withdraws its support from those that are candidates. Owners
    /// only.
    pub fn unmap_check(&self, check: &str, entries: Vec<EntryId>) -> Call<()> {
        let check = check.to_owned();
        self.change_as_owner(move |change, me| ci::unmap_check(change, me, &check, entries))
    }
}
