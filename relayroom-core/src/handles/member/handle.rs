use crate::base::{Actor, Change, View};
use crate::features::member::Pass;
use crate::handles::agent::{AgentHandle, Credential};
use crate::handles::project::ProjectHandle;
use crate::{Call, Name, Result};
use relayroom_store::records::{Member, Role};
use std::fmt;

/// A person's authority in one project. It stops working when they are removed or their key is
/// replaced. Never give one to an agent.
#[derive(Clone)]
pub struct MemberHandle {
    pub(super) project: ProjectHandle,
    pub(super) pass: Pass,
    role: Role,
}

impl MemberHandle {
    pub(super) fn new(mut project: ProjectHandle, member: &Member) -> Self {
        let pass = Pass::of(member);
        project.on_behalf_of = Some(pass.clone());
        Self { project, pass, role: member.role }
    }

    /// The member's name.
    pub fn name(&self) -> &Name {
        &self.pass.name
    }

    /// The member's role when this handle was made.
    pub fn role(&self) -> Role {
        self.role
    }

    /// The member's project. It gives no authority that the member lacks.
    pub fn project(&self) -> &ProjectHandle {
        &self.project
    }

    /// The member as the part `human`, for reading and writing mail.
    pub fn as_human(&self) -> AgentHandle {
        let credential = Credential::Member(self.pass.clone());
        AgentHandle::new(self.project.clone(), credential)
    }

    /// The member as an actor, if they are an owner at this moment.
    #[cfg(feature = "sqlite")]
    pub(crate) fn as_owner(&self) -> Result<Actor> {
        self.project.view(|view| self.pass.check_owner(view))
    }

    pub(super) fn view<T: Send + 'static>(
        &self,
        job: impl FnOnce(&View<'_>) -> Result<T> + Send + 'static,
    ) -> Call<T> {
        let pass = self.pass.clone();
        self.project.call(move |project| {
            project.view(|view| {
                pass.check(view)?;
                job(view)
            })
        })
    }

    pub(super) fn view_as_owner<T: Send + 'static>(
        &self,
        job: impl FnOnce(&View<'_>) -> Result<T> + Send + 'static,
    ) -> Call<T> {
        let pass = self.pass.clone();
        self.project.call(move |project| {
            project.view(|view| {
                pass.check_owner(view)?;
                job(view)
            })
        })
    }

    pub(super) fn change<T: Send + 'static>(
        &self,
        job: impl FnOnce(&mut Change<'_>, &Actor) -> Result<T> + Send + 'static,
    ) -> Call<T> {
        let pass = self.pass.clone();
        self.project.call(move |project| {
            project.change(|change| {
                let me = Actor::member(pass.check(change)?.name);
                job(change, &me)
            })
        })
    }

    pub(super) fn change_as_owner<T: Send + 'static>(
        &self,
        job: impl FnOnce(&mut Change<'_>, &Actor) -> Result<T> + Send + 'static,
    ) -> Call<T> {
        let pass = self.pass.clone();
        self.project.call(move |project| {
            project.change(|change| {
                let me = pass.check_owner(change)?;
                job(change, &me)
            })
        })
    }
}

impl fmt::Debug for MemberHandle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("MemberHandle")
            .field("project", &self.project.id)
            .field("name", self.name())
            .field("role", &self.role)
            .finish_non_exhaustive()
    }
}
