//! Looking at a room with no key, as no part: nothing is marked seen, and nobody comes online.

use relayroom_core::feed::{Feed, FeedRequest};
use relayroom_core::roster::{Roster, RosterRequest};
use relayroom_core::status::{Status, StatusRequest};
use relayroom_core::waiting::{Item, ItemsRequest};
use relayroom_core::{Agent, CallOptions, ProjectHandle, Result};
use relayroom_mcp::machine::locate::Location;
use relayroom_mcp::remote::RemoteAgent;
use std::time::Duration;

pub(crate) enum Observer {
    Local(ProjectHandle),
    /// A hub answers only to a part's token.
    Hub(Box<RemoteAgent>),
}

impl Observer {
    pub(crate) fn at(location: &Location) -> Result<Self> {
        Ok(match location.remote()? {
            Some(agent) => Self::Hub(agent.in_background(Duration::ZERO).into()),
            None => Self::Local(location.project()?),
        })
    }

    pub(crate) fn status(&self) -> Result<Status> {
        match self {
            Self::Local(project) => project.status().wait(),
            Self::Hub(agent) => Ok(agent.status(StatusRequest {}).wait()?.result),
        }
    }

    pub(crate) fn roster(&self) -> Result<Roster> {
        let peek = CallOptions { peek: true, ..CallOptions::default() };
        match self {
            Self::Local(project) => project.roster().wait(),
            Self::Hub(agent) => Ok(agent.call(RosterRequest::default(), peek).wait()?.result),
        }
    }

    pub(crate) fn waiting_items(&self) -> Result<Vec<Item>> {
        match self {
            Self::Local(project) => project.waiting_items().wait(),
            Self::Hub(agent) => Ok(agent.waiting_items(ItemsRequest {}).wait()?.result.items),
        }
    }

    pub(crate) fn feed(&self, request: FeedRequest) -> Result<Feed> {
        match self {
            Self::Local(project) => project.feed(request).wait(),
            Self::Hub(agent) => Ok(agent.feed(request).wait()?.result),
        }
    }
}
