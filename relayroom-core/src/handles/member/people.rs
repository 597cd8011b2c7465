//! An owner's say over parts, members and projects, and a member's sessions.

use super::handle::MemberHandle;
use crate::features::member::{self, MemberRow, Removal};
use crate::features::projects::{self, NewProject};
use crate::features::{leaving, roster};
use crate::{Call, Name};
use relayroom_store::records::{PartStatus, Role};

impl MemberHandle {
    /// Makes a part the main one. Owners only.
    pub fn make_main(&self, part: Name) -> Call<()> {
        self.change_as_owner(move |change, me| roster::make_main(change, me, part))
    }

    /// Pauses, resumes or removes a part. Owners only. Its open connections and waits feel it at
    /// once.
    pub fn set_part_status(&self, name: Name, status: PartStatus) -> Call<()> {
        self.change_as_owner(move |change, me| leaving::set_status(change, me, name, status))
    }

    /// Issues one more token for a part, which is registered if it is new. The token cannot be
    /// shown again. A reviewer may do this only for a part that has never been used.
    pub fn issue_token(&self, part: &str) -> Call<String> {
        let part = part.to_owned();
        let pass = self.pass.clone();
        self.change(move |change, me| {
            let role = pass.check(change)?.role;
            roster::issue_token(change, me, role, &part)
        })
    }

    /// Ends all of a part's tokens at once, and says how many it had. Owners only.
    pub fn revoke_tokens(&self, part: Name) -> Call<usize> {
        self.change_as_owner(move |change, me| roster::revoke_tokens(change, me, part))
    }

    /// The project's members. Owners only.
    pub fn members(&self) -> Call<Vec<MemberRow>> {
        self.view_as_owner(member::list)
    }

    /// Adds a member and returns their key, which cannot be shown again. Owners only.
    pub fn add_member(&self, name: Name, role: Role) -> Call<String> {
        self.change_as_owner(move |change, me| member::add(change, me, &name, role))
    }

    /// Removes a member, and withdraws their support from candidates. Owners only. The tokens that
    /// they issued still work, and the result lists them.
    pub fn remove_member(&self, name: Name) -> Call<Removal> {
        self.change_as_owner(move |change, me| member::remove(change, me, &name))
    }

    /// Like [`remove_member`](Self::remove_member), and revokes the tokens that they issued.
    pub fn remove_member_and_tokens(&self, name: Name) -> Call<Removal> {
        self.change_as_owner(move |change, me| member::remove_with_tokens(change, me, &name))
    }

    /// A secret that stands for this member until it expires or is ended, or their key stops
    /// working.
    pub fn open_session(&self) -> Call<String> {
        let pass = self.pass.clone();
        self.change(move |change, _| member::open_session(change, pass))
    }

    /// Ends a session.
    pub fn end_session(&self, secret: &str) -> Call<()> {
        let secret = secret.to_owned();
        self.change(move |change, _| member::end_session(change, &secret))
    }

    /// Adds a project to the room, with an owner's key of its own. Owners only.
    pub fn add_project(&self, name: impl Into<String>) -> Call<NewProject> {
        let name = name.into();
        let pass = self.pass.clone();
        self.project.call(move |project| {
            project.view(|view| pass.check_owner(view))?;
            projects::create(project.storage(), &name, false)
        })
    }
}
