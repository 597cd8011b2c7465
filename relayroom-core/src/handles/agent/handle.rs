use super::credential::Credential;
use crate::base::{Actor, Change, View};
use crate::features::{knowledge, roster};
use crate::handles::project::ProjectHandle;
use crate::{Call, Name, Result};
use std::fmt;

/// An [`Agent`](crate::Agent) on a room that this process has open. This is what a host gives to an
/// agent.
///
/// It has no way to promote an entry, nor to get a handle that can:
///
/// ```compile_fail,E0599
/// # use relayroom_core::{AgentHandle, EntryId};
/// fn promote(agent: AgentHandle, entry: EntryId) {
///     agent.confirm(vec![entry]).wait();
/// }
/// ```
///
/// ```compile_fail,E0616
/// # use relayroom_core::{AgentHandle, member::Role};
/// fn escalate(agent: AgentHandle) {
///     agent.project.vouch("me", Role::Owner).wait();
/// }
/// ```
#[derive(Clone)]
pub struct AgentHandle {
    pub(crate) project: ProjectHandle,
    pub(crate) credential: Credential,
}

impl AgentHandle {
    /// The part that this handle acts as.
    pub fn part(&self) -> Name {
        self.credential.part()
    }

    /// Shows the part as online for 90 seconds, as a call to a hub does. Given no client, it keeps
    /// the name from the last call that had one.
    pub fn note_call(&self, client: Option<String>) -> Call<()> {
        self.queue(move |change, me| roster::note_call(change, me, client.as_deref()))
    }

    pub(super) fn view<T>(&self, job: impl FnOnce(&View<'_>, &Actor) -> Result<T>) -> Result<T> {
        self.project.view(|view| job(view, &self.credential.check(view)?))
    }

    /// A write that shares its commit with others.
    pub(super) fn queue<T: Send + 'static>(
        &self,
        job: impl FnOnce(&mut Change<'_>, &Actor) -> Result<T> + Send + 'static,
    ) -> Call<T> {
        self.prepare_and_queue(|| Ok(()), |change, me, ()| job(change, me))
    }

    /// Like [`queue`](Self::queue), with a first step that runs before the transaction.
    pub(super) fn prepare_and_queue<P: Send + 'static, T: Send + 'static>(
        &self,
        prepare: impl FnOnce() -> Result<P> + Send + 'static,
        job: impl FnOnce(&mut Change<'_>, &Actor, P) -> Result<T> + Send + 'static,
    ) -> Call<T> {
        let credential = self.credential.clone();
        self.project.queue(move || {
            let prepared = prepare()?;
            Ok(Box::new(move |change: &mut Change<'_>| {
                let me = credential.check(change)?;
                knowledge::catch_up(change)?;
                job(change, &me, prepared)
            }))
        })
    }
}

impl fmt::Debug for AgentHandle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("AgentHandle")
            .field("project", &self.project.id)
            .field("part", &self.part())
            .finish_non_exhaustive()
    }
}
