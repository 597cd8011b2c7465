use super::credential::Credential;
use crate::base::{Actor, Change, Listener, View};
use crate::features::{knowledge, mail, roster};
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
    listener: Listener,
}

impl AgentHandle {
    pub(crate) fn new(project: ProjectHandle, credential: Credential) -> Self {
        Self { project, credential, listener: Listener::Part }
    }

    /// The same part, for a host that runs several conversations or commands under one name.
    ///
    /// ```
    /// use relayroom_core::agent::{ConversationId, Listener};
    /// # let room = relayroom_core::Room::in_memory();
    /// # room.init("shop").wait()?;
    /// # let api = room.project(None).wait()?.join("api").wait()?;
    ///
    /// let helper = api.heard_by(Listener::Guest(ConversationId::new("helper-1")));
    /// # Ok::<(), relayroom_core::Error>(())
    /// ```
    pub fn heard_by(&self, listener: Listener) -> Self {
        Self { listener, ..self.clone() }
    }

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
        self.project.view(|view| job(view, &actor(view, &self.credential, self.listener)?))
    }

    /// Like [`view`](Self::view), once the inbox holds any notice that is due of an absent debtor.
    pub(super) fn view_mail<T>(&self, job: impl Fn(&View<'_>, &Actor) -> Result<T>) -> Result<T> {
        let unless_due = |view: &View<'_>, me: &Actor| {
            if mail::has_lapses(view, &me.part)? { Ok(None) } else { job(view, me).map(Some) }
        };
        if let Some(result) = self.view(unless_due)? {
            return Ok(result);
        }
        // Reading goes on where nothing can be written, and a later call gives the notice.
        if let Err(error) = self.queue(|change, me| mail::report_lapses(change, &me.part)).wait() {
            tracing::debug!(%error, "an absent debtor was not reported");
        }
        self.view(job)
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
        let listener = self.listener;
        self.project.queue(move || {
            let prepared = prepare()?;
            Ok(Box::new(move |change: &mut Change<'_>| {
                let me = actor(change, &credential, listener)?;
                knowledge::catch_up(change)?;
                job(change, &me, prepared)
            }))
        })
    }
}

fn actor(view: &View<'_>, credential: &Credential, listener: Listener) -> Result<Actor> {
    let actor = credential.check(view)?;
    let listener = match listener {
        Listener::Outsider if roster::has_server(view, &actor.part)? => Listener::Onlooker,
        Listener::Outsider => Listener::Part,
        other => other,
    };
    Ok(Actor { listener, ..actor })
}

impl fmt::Debug for AgentHandle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("AgentHandle")
            .field("project", &self.project.id)
            .field("part", &self.part())
            .finish_non_exhaustive()
    }
}
