//! A server may outlive its worktree. It must not then act as a new worktree of the same name.

use super::Location;
use relayroom_core::agent::{Reply, Request};
use relayroom_core::{Agent, Answer, Call, CallOptions, Code, Error};
use std::{fs::File, os::unix::fs::MetadataExt, path::PathBuf, sync::Arc};

/// A server's hold on the linked worktree in which it started.
#[derive(Clone)]
pub(crate) struct Tenancy {
    git_dir: PathBuf,
    /// That folder as it was at the start. While it is open, no other can get its inode.
    original: Arc<File>,
}

struct Tenant {
    agent: Arc<dyn Agent>,
    tenancy: Tenancy,
}

impl Location {
    /// There is none outside a linked worktree.
    pub(crate) fn tenancy(&self) -> Option<Tenancy> {
        let git_dir = &self.worktree.as_ref().filter(|it| it.linked_name().is_some())?.git_dir;
        Some(Tenancy { original: Arc::new(File::open(git_dir).ok()?), git_dir: git_dir.clone() })
    }
}

impl Tenancy {
    /// The same agent, until git removes the worktree and makes another of its name.
    pub(crate) fn until_replaced(&self, agent: Arc<dyn Agent>) -> Arc<dyn Agent> {
        Arc::new(Tenant { agent, tenancy: self.clone() })
    }
}

impl Agent for Tenant {
    fn perform(&self, request: Request, options: CallOptions) -> Call<Answer<Reply>> {
        if let Ok(now) = self.tenancy.git_dir.metadata()
            && self.tenancy.original.metadata().is_ok_and(|it| it.ino() != now.ino())
        {
            let message = "this server's worktree was removed, and another has its name; start the \
                           client again in the worktree where it should work";
            return Call::future(std::future::ready(Err(Error::new(Code::Removed, message))));
        }
        self.agent.perform(request, options)
    }
}
