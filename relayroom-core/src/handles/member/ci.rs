//! A member's say over CI.

use super::handle::MemberHandle;
use crate::features::ci::{self, CiCredentials, CiSetup, Revoked};
use crate::{Call, EntryId};

impl MemberHandle {
    /// The CI key's id and the check map.
    pub fn ci_setup(&self) -> Call<CiSetup> {
        self.view(ci::setup)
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
