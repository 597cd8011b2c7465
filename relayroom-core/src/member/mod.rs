//! People with keys: owners and reviewers.

mod recovery;
mod roll;
mod session;

pub use recovery::Recovery;
pub use relayroom_store::records::Role;
pub use roll::MemberRow;
pub(crate) use roll::enrol;
pub use session::SESSION_LIFE;

use crate::agent::{Actor, Credential};
use crate::context::{Change, View};
use crate::{
    AgentHandle, Call, Code, Error, Name, NewProject, ProjectHandle, Result, Room, secret,
};
use relayroom_store::records::Member;

const KEY_PREFIX: &str = "rrk";

/// A person's authority in one project. It stops working when they are removed or their key is
/// replaced. Never give one to an agent.
#[derive(Clone)]
pub struct MemberHandle {
    project: ProjectHandle,
    pass: Pass,
    role: Role,
}

/// Proof of having shown a member's key.
#[derive(Clone)]
pub(crate) struct Pass {
    name: Name,
    key_hash: secret::Hash,
}

impl Pass {
    pub(crate) fn check(&self, view: &View<'_>) -> Result<Member> {
        let member = view.first(Member::KEY.is(&self.name))?;
        member.filter(|member| member.key_hash == self.key_hash).ok_or_else(wrong_key)
    }

    fn check_owner(&self, view: &View<'_>) -> Result<Actor> {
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

pub(crate) fn sign_in(room: &Room, key: &str) -> Result<MemberHandle> {
    let project = room.handle(secret::project_of(KEY_PREFIX, key).ok_or_else(wrong_key)?);
    let hash = secret::hash(key);
    let members = room.0.store.read(project.id, |tx| tx.all(Member::KEY))?;
    let member = members
        .into_iter()
        .find(|member| secret::same(&member.key_hash, &hash))
        .ok_or_else(wrong_key)?;
    if member.role == Role::Owner {
        recovery::cancel(&project, &member.name)?;
    }
    Ok(MemberHandle::new(project, member))
}

impl MemberHandle {
    fn new(project: ProjectHandle, Member { name, role, key_hash, .. }: Member) -> Self {
        Self { project, pass: Pass { name, key_hash }, role }
    }

    /// The member's name.
    pub fn name(&self) -> &Name {
        &self.pass.name
    }

    /// The member's role when this handle was made.
    pub fn role(&self) -> Role {
        self.role
    }

    /// The member's project.
    pub fn project(&self) -> &ProjectHandle {
        &self.project
    }

    /// The member as the part `human`, for reading and writing mail.
    pub fn as_human(&self) -> AgentHandle {
        AgentHandle {
            project: self.project.clone(),
            credential: Credential::Member(self.pass.clone()),
        }
    }

    /// Adds a project to the room, with an owner's key of its own. Owners only.
    pub fn add_project(&self, name: impl Into<String>) -> Call<NewProject> {
        let (pass, name) = (self.pass.clone(), name.into());
        self.project.call(move |project| {
            project.view(|view| pass.check_owner(view))?;
            project.room.create_project(&name, false)
        })
    }

    pub(crate) fn check_owner(&self, view: &View<'_>) -> Result<()> {
        self.pass.check_owner(view).map(drop)
    }

    pub(crate) fn role_in(&self, view: &View<'_>) -> Result<Role> {
        Ok(self.pass.check(view)?.role)
    }

    pub(crate) fn view<T: Send + 'static>(
        &self,
        job: impl FnOnce(&View<'_>) -> Result<T> + Send + 'static,
    ) -> Call<T> {
        let pass = self.pass.clone();
        self.project
            .call(move |project| project.view(|view| pass.check(view).and_then(|_| job(view))))
    }

    pub(crate) fn change<T: Send + 'static>(
        &self,
        job: impl FnOnce(&mut Change<'_>, &Actor) -> Result<T> + Send + 'static,
    ) -> Call<T> {
        let human = self.as_human();
        Call::blocking(move || human.change(job))
    }

    pub(crate) fn change_as_owner<T: Send + 'static>(
        &self,
        job: impl FnOnce(&mut Change<'_>, &Actor) -> Result<T> + Send + 'static,
    ) -> Call<T> {
        let pass = self.pass.clone();
        self.change(move |change, me| pass.check_owner(change).and_then(|_| job(change, me)))
    }
}
