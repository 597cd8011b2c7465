//! Adding and removing members.

use super::pass::KEY_PREFIX;
use crate::base::{Action, Actor, Change, View, secret};
use crate::features::knowledge;
use crate::features::roster::{self, TokenRow};
use crate::{Cause, Code, EntryId, Error, Name, Result, Time};
use relayroom_store::records::{Member, Role};
use relayroom_trust::Issuer;
use serde::Serialize;

/// A member, without their key.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct MemberRow {
    /// Their name.
    pub name: Name,
    /// Their role.
    pub role: Role,
    /// When they were added.
    pub added_at: Time,
    /// The tokens for parts that they issued and that still work.
    pub tokens: Vec<TokenRow>,
}

/// What removing a member did.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Removal {
    /// Their name.
    pub removed: Name,
    /// The tokens for parts that they issued, and so may still hold.
    pub tokens: Vec<TokenRow>,
    /// Whether those were revoked. If not, they still work.
    pub tokens_revoked: bool,
    /// The entries that they promoted or helped to promote.
    pub still_trusted: Vec<EntryId>,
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
    change.log(actor, Action { to: Some(role.to_string()), ..Action::on("member.add", name) })?;
    issue_key(change, name, role, change.now)
}

fn find(view: &View<'_>, name: &Name) -> Result<Member> {
    view.first(Member::KEY.is(name))?.ok_or_else(|| {
        Error::new(Code::NotFound, format!("there is no member {name}"))
            .because(Cause::NoSuchMember)
    })
}

/// A project must keep an owner, or nobody could ever add one.
fn check_other_owner(view: &View<'_>, name: &Name) -> Result<()> {
    let members = view.all(Member::KEY)?;
    if members.iter().any(|other| other.role == Role::Owner && other.name != *name) {
        return Ok(());
    }
    Err(Error::new(Code::Conflict, format!("{name} is the last owner; add another owner first")))
}

/// Makes somebody a member with this role, on the host's word.
pub(crate) fn vouch(change: &mut Change<'_>, name: &Name, role: Role) -> Result<Member> {
    match change.first(Member::KEY.is(name))? {
        None => drop(enrol(change, "host", name, role)?),
        Some(member) if member.role == role => {}
        Some(member) => {
            check_other_owner(change, name)?;
            change.log("host", Action::on("member.role", name).values(member.role, role))?;
            change.put(&Member { role, ..member })?;
        }
    }
    find(change, name)
}

pub(crate) fn list(view: &View<'_>) -> Result<Vec<MemberRow>> {
    let mut rows = Vec::new();
    for Member { name, role, added_at, .. } in view.all(Member::KEY)? {
        let tokens = roster::tokens_issued_by(view, &name)?.into_iter().map(Into::into).collect();
        rows.push(MemberRow { name, role, added_at, tokens });
    }
    Ok(rows)
}

pub(crate) fn add(change: &mut Change<'_>, me: &Actor, name: &Name, role: Role) -> Result<String> {
    if change.first(Member::KEY.is(name))?.is_some() {
        let message =
            format!("{name} is already a member; remove them first to give them a new key");
        return Err(Error::new(Code::Conflict, message));
    }
    enrol(change, &me.label(), name, role)
}

pub(crate) fn remove(change: &mut Change<'_>, me: &Actor, name: &Name) -> Result<Removal> {
    let role = find(change, name)?.role;
    check_other_owner(change, name)?;
    change.delete(Member::KEY.is(name))?;
    let action = Action { from: Some(role.to_string()), ..Action::on("member.remove", name) };
    change.log(&me.label(), action)?;
    let still_trusted = knowledge::withdraw_all(change, &Issuer::Member(name.to_string()))?;
    let tokens = roster::tokens_issued_by(change, name)?.into_iter().map(Into::into).collect();
    Ok(Removal { removed: name.clone(), tokens, tokens_revoked: false, still_trusted })
}

pub(crate) fn remove_with_tokens(
    change: &mut Change<'_>,
    me: &Actor,
    name: &Name,
) -> Result<Removal> {
    let removal = remove(change, me, name)?;
    for token in roster::tokens_issued_by(change, name)? {
        roster::revoke_token(change, me, &token)?;
    }
    Ok(Removal { tokens_revoked: true, ..removal })
}
