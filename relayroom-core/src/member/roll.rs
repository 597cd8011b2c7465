//! Adding and removing members.

use super::{KEY_PREFIX, MemberHandle};
use crate::context::{Change, View};
use crate::ledger::{self, Action};
use crate::{Call, Code, Error, Name, ProjectHandle, Result, Time, knowledge, roster, secret};
use relayroom_store::records::{Member, Role};
use relayroom_trust::Issuer;
use serde::Serialize;

/// A member, without their key.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct MemberRow {
    /// Their name.
    pub name: Name,
    /// Their role.
    pub role: Role,
    /// When they were added.
    pub added_at: Time,
}

/// Stores the member with a new key, and returns it.
pub(super) fn issue_key(
    change: &Change<'_>,
    name: &Name,
    role: Role,
    added_at: Time,
) -> Result<String> {
    let key = secret::issue(KEY_PREFIX, change.project_ref().id, change.world);
    change.put(&Member { name: name.clone(), role, key_hash: secret::hash(&key), added_at })?;
    Ok(key)
}

pub(crate) fn enrol(
    change: &mut Change<'_>,
    actor: &str,
    name: &Name,
    role: Role,
) -> Result<String> {
    ledger::record(
        change,
        actor,
        Action { to: Some(role.to_string()), ..Action::on("member.add", name) },
    )?;
    issue_key(change, name, role, change.now)
}

pub(super) fn find(view: &View<'_>, name: &Name) -> Result<Member> {
    let missing = || {
        Error::new(
            Code::NotFound,
            format!("there is no member {name}; see `relayroom member list`"),
        )
    };
    view.first(Member::KEY.is(name))?.ok_or_else(missing)
}

impl ProjectHandle {
    /// The handle of a person whom the host has authenticated in its own way. They become a member
    /// with this role if they are not one, and the ledger says that the host vouched.
    pub fn vouch(&self, name: &str, role: Role) -> Call<MemberHandle> {
        let name = roster::parse_name(name);
        self.call(move |project| {
            let name = name?;
            project.change(|change| {
                match change.first(Member::KEY.is(&name))? {
                    None => drop(enrol(change, "host", &name, role)?),
                    Some(member) if member.role == role => {}
                    Some(member) => {
                        ledger::record(
                            change,
                            "host",
                            Action::on("member.role", &name).values(member.role, role),
                        )?;
                        change.put(&Member { role, ..member })?;
                    }
                }
                Ok(MemberHandle::new(project.clone(), find(change, &name)?))
            })
        })
    }
}

impl MemberHandle {
    /// The project's members. Owners only.
    pub fn members(&self) -> Call<Vec<MemberRow>> {
        let pass = self.pass.clone();
        self.view(move |view| {
            pass.check_owner(view)?;
            let row = |Member { name, role, added_at, .. }| MemberRow { name, role, added_at };
            Ok(view.all(Member::KEY)?.into_iter().map(row).collect())
        })
    }

    /// Adds a member and returns their key, which cannot be shown again. Owners only.
    pub fn add_member(&self, name: Name, role: Role) -> Call<String> {
        self.change_as_owner(move |change, me| match change.first(Member::KEY.is(&name))? {
            Some(_) => Err(Error::new(
                Code::Conflict,
                format!("{name} is already a member; remove them first to give them a new key"),
            )),
            None => enrol(change, &me.label(), &name, role),
        })
    }

    /// Removes a member, and withdraws their support from candidates. Owners only.
    pub fn remove_member(&self, name: Name) -> Call<()> {
        self.change_as_owner(move |change, me| {
            let member = find(change, &name)?;
            if !change
                .all(Member::KEY)?
                .iter()
                .any(|other| other.role == Role::Owner && other.name != name)
            {
                return Err(Error::new(
                    Code::Conflict,
                    format!("{name} is the last owner; add another owner first"),
                ));
            }
            change.delete(Member::KEY.is(&name))?;
            let action = Action {
                from: Some(member.role.to_string()),
                ..Action::on("member.remove", &name)
            };
            ledger::record(change, &me.label(), action)?;
            knowledge::withdraw_all(change, &Issuer::Member(name.to_string()))
        })
    }
}
