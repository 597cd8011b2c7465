//! A server may outlive its worktree. It must not then act as a new worktree of the same name.

use super::Location;
use relayroom_core::agent::{Reply, Request};
use relayroom_core::{Agent, Answer, Call, CallOptions, Code, Error};
use std::{fs::File, os::unix::fs::MetadataExt, path::PathBuf, sync::Arc};

struct Tenant {
    agent: Arc<dyn Agent>,
    git_dir: PathBuf,
    /// That folder as it was at the start. While it is open, no other can get its inode.
    original: File,
}

impl Location {
    /// The same agent, until git removes this linked worktree and makes another of its name.
    pub(crate) fn until_replaced(&self, agent: Arc<dyn Agent>) -> Arc<dyn Agent> {
        let linked = self.worktree.as_ref().filter(|it| it.linked_name().is_some());
        let Some(git_dir) = linked.map(|it| it.git_dir.clone()) else { return agent };
        let Ok(original) = File::open(&git_dir) else { return agent };
        Arc::new(Tenant { agent, git_dir, original })
    }
}

impl Agent for Tenant {
    fn perform(&self, request: Request, options: CallOptions) -> Call<Answer<Reply>> {
        if let Ok(now) = self.git_dir.metadata()
            && self.original.metadata().is_ok_and(|it| it.ino() != now.ino())
        {
            let message = "this server's worktree was removed, and another has its name; start the \
                           client again in the worktree where it should work";
            return Call::future(std::future::ready(Err(Error::new(Code::Removed, message))));
        }
        self.agent.perform(request, options)
    }
}
