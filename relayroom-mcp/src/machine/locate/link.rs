//! A server's way to its room, which it opens once for all of its conversations.

use super::Location;
use crate::remote::RemoteAgent;
use relayroom_core::{Agent, AgentHandle, ProjectHandle, Result};
use std::{sync::Arc, time::Duration};

/// How long a server's call waits for a hub that is away. Some clients stop waiting after 30 s.
const RESTART_TIME: Duration = Duration::from_secs(20);

pub(crate) enum Link {
    /// The project, and the part of the location that opened it.
    Local(ProjectHandle, AgentHandle),
    Hub(RemoteAgent),
}

impl Location {
    /// Opens the room. A part that was asked for by name is registered if it is new.
    pub(crate) fn link(&self) -> Result<Link> {
        if let Some(remote) = self.remote()? {
            return Ok(Link::Hub(remote.in_background(RESTART_TIME)));
        }
        let project = self.project()?;
        let agent = match &self.part {
            Some(part) => project.join(part).wait()?,
            None => self.agent_in(&project)?,
        };
        Ok(Link::Local(project, agent))
    }
}

impl Link {
    /// The agent of one conversation at the location that opened the room.
    pub(crate) fn agent_at(&self, location: &Location) -> Result<Arc<dyn Agent>> {
        Ok(match self {
            Self::Hub(remote) => location.attach(remote.heard_by(location.listener)),
            Self::Local(project, own) => {
                let named = location.part.as_deref().map(|part| project.agent(part)).transpose()?;
                location.attach(named.as_ref().unwrap_or(own).heard_by(location.listener))
            }
        })
    }
}
