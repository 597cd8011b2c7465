//! How a host gets the handle of an agent.

use super::credential::Credential;
use super::handle::AgentHandle;
use crate::base::{Done, View, secret};
use crate::features::{leaving, mail, roster};
use crate::handles::project::ProjectHandle;
use crate::handles::room::Room;
use crate::{Call, Name, ProjectRef, Result, ThreadId};

impl ProjectHandle {
    /// The handle of a part that is already registered. An unknown one is refused at its first
    /// call.
    pub fn agent(&self, part: &str) -> Result<AgentHandle> {
        Ok(self.agent_named(roster::parse_part(part)?))
    }

    /// The handle of a part, which is registered if it is new.
    pub fn join(&self, part: &str) -> Call<AgentHandle> {
        let name = roster::parse_part(part);
        self.call(move |project| {
            let name = name?;
            if !project.view(|view| roster::is_registered(view, &name))? {
                project.change(|change| roster::register(change, &name, None))?;
            }
            Ok(project.agent_named(name))
        })
    }

    /// The handle of the part named after a linked git worktree. No two get the same part.
    pub fn join_worktree(&self, worktree: &str) -> Call<AgentHandle> {
        self.join_worktree_of(None, worktree)
    }

    /// The same where several clones share a room. `clone` is any number that only one of them has.
    pub fn join_worktree_of(&self, clone: Option<u64>, worktree: &str) -> Call<AgentHandle> {
        let worktree = worktree.to_owned();
        self.call(move |project| {
            let holder = roster::Holder { worktree: &worktree, clone };
            let name = match project.view(|view| roster::derive(view, holder))? {
                (name, true) => name,
                _ => project.change(|change| {
                    let (name, _) = roster::derive(change, holder)?;
                    holder.register(change, &name).map(|()| name)
                })?,
            };
            Ok(project.agent_named(name))
        })
    }

    /// For a repository that has no main worktree. It gives the part `main` to this linked one,
    /// unless either is taken. While nobody holds `main`, mail without a recipient is refused.
    pub fn seat_main(&self, worktree: Option<String>) -> Call<()> {
        self.call(move |project| {
            project.change(|change| roster::seat_main(change, worktree.as_deref()))
        })
    }

    /// Says which of the project's repositories a clone belongs to, and records its marks.
    pub fn enrol(&self, clone: roster::Enrolment) -> Call<roster::Enrolled> {
        self.call(move |project| project.change(|change| roster::enrol(change, &clone)))
    }

    /// The handle of a part for one more conversation where `first` is at work: `main-2` for the
    /// number 2 beside `main`. There is none if that name is somebody else's. `clone` is as for
    /// [`join_worktree_of`](Self::join_worktree_of).
    pub fn join_beside(
        &self,
        first: Name,
        number: u32,
        clone: Option<u64>,
    ) -> Call<Option<AgentHandle>> {
        self.call(move |project| {
            let name =
                project.change(|change| roster::register_beside(change, &first, number, clone))?;
            Ok(name.map(|name| project.agent_named(name)))
        })
    }

    /// Where a part's unread messages are: each one's thread, and its position there.
    pub fn unread_mail(&self, part: Name) -> Call<Vec<(ThreadId, u32)>> {
        self.call(move |project| project.view(|view| mail::unread_by(view, &part)))
    }

    /// Puts [unread mail](Self::unread_mail) in a part's inbox. It is for a conversation that is
    /// resumed, since its name may have had another holder meanwhile.
    pub fn return_mail(&self, part: Name, unread: Vec<(ThreadId, u32)>) -> Call<()> {
        self.call(move |project| project.change(|change| mail::redeliver(change, &part, &unread)))
    }

    /// Records that a part belongs to a linked worktree or, given `None`, to the main one, unless
    /// it already belongs to another.
    pub fn claim_part(&self, part: Name, worktree: Option<String>) -> Call<()> {
        self.call(move |project| {
            project.change(|change| {
                roster::register(change, &part, Some(&worktree.unwrap_or_default()))
            })
        })
    }

    /// Registers parts, all or none. One that is already there is left as it is.
    pub fn add_parts(&self, parts: &[impl AsRef<str>]) -> Call<Vec<Name>> {
        let names: Result<Vec<_>> =
            parts.iter().map(|part| roster::parse_part(part.as_ref())).collect();
        self.call(move |project| {
            let names = names?;
            project.change(|change| {
                names.iter().try_for_each(|name| roster::register(change, name, None))
            })?;
            Ok(names)
        })
    }

    fn agent_named(&self, name: Name) -> AgentHandle {
        AgentHandle::new(self.clone(), Credential::Part(name))
    }
}

/// The holder of a token that worked a moment ago.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Admitted {
    /// Its handle. Every call checks the token again, and a wait ends when it is revoked.
    pub agent: AgentHandle,
    /// Its project.
    pub project: ProjectRef,
    /// The client as which its calls show it online, unless that is due to be renewed.
    pub online_as: Option<String>,
}

impl Room {
    /// Takes a token's part off the roster, which is all that the token of a paused part can do.
    pub fn depart(&self, token: &str) -> Call<Done> {
        let project = roster::project_of_token(token);
        let hash = secret::hash(token);
        self.call(move |room| {
            let project = room.handle(project?);
            project.change(|change| {
                let part = roster::find_token(change, &hash)?.part;
                leaving::depart(change, &part)
            })
        })
    }

    /// Checks a token. It is refused while its part is paused.
    pub fn admit(&self, token: &str) -> Call<Admitted> {
        let project = roster::project_of_token(token);
        let hash = secret::hash(token);
        self.call(move |room| {
            let project = room.handle(project?);
            let storage = room.storage();
            storage.store.read(project.id, |tx| {
                // The token comes first, so that a stranger cannot tell which projects exist.
                let part = roster::find_token(tx, &hash)?.part;
                let view = View::open(*tx, &*storage.world)?;
                roster::find_active(&view, &part)?;
                let online_as = roster::calling_as(&view, &part)?;
                let credential = Credential::Token(part, hash);
                let agent = AgentHandle::new(project.clone(), credential);
                Ok(Admitted { agent, project: view.project_ref(), online_as })
            })
        })
    }
}
