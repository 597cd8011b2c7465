//! Proof of being a member. It is checked in every transaction, so removing a member or replacing
//! their key takes effect on their next call.

use crate::base::{Actor, Storage, View, secret};
use crate::{Code, Error, Name, ProjectId, Result};
use relayroom_store::records::{Member, Role};

pub(super) const KEY_PREFIX: &str = "rrk";

/// Proof of having shown a member's key.
#[derive(Clone)]
pub(crate) struct Pass {
    pub(crate) name: Name,
    pub(super) key_hash: secret::Hash,
}

impl Pass {
    pub(crate) fn of(member: &Member) -> Self {
        Self { name: member.name.clone(), key_hash: member.key_hash }
    }

    pub(crate) fn check(&self, view: &View<'_>) -> Result<Member> {
        let member = view.first(Member::KEY.is(&self.name))?;
        member.filter(|member| member.key_hash == self.key_hash).ok_or_else(wrong_key)
    }

    pub(crate) fn check_owner(&self, view: &View<'_>) -> Result<Actor> {
        match self.check(view)? {
            Member { role: Role::Owner, name, .. } => Ok(Actor::member(name)),
            Member { name, .. } => Err(Error::new(
                Code::Forbidden,
                format!("only an owner may do this, and {name} is a reviewer"),
            )),
        }
    }
}

fn wrong_key() -> Error {
    Error::new(Code::Unauthorized, "this is not the key of a member of this project")
}

/// The member whose key this is, and their project.
pub(crate) fn holder_of(storage: &Storage, key: &str) -> Result<(ProjectId, Member)> {
    let project = secret::project_of(KEY_PREFIX, key).ok_or_else(wrong_key)?;
    let hash = secret::hash(key);
    let members = storage.store.read(project, |tx| tx.all(Member::KEY))?;
    let member = members.into_iter().find(|member| secret::same(&member.key_hash, &hash));
    Ok((project, member.ok_or_else(wrong_key)?))
}
