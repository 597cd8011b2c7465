//! Everything that an agent can do, as requests with typed results.
//!
//! Each request type is an [`Operation`], and [`Agent::call`] gives that operation's result:
//!
//! ```
//! use relayroom_core::{Agent, CallOptions, Room, mail::InboxRequest};
//! # let room = Room::in_memory();
//! # room.init("shop").wait()?;
//! # let api = room.project(None).wait()?.join("api").wait()?;
//!
//! let peek = CallOptions { peek: true, ..CallOptions::default() };
//! let inbox = api.call(InboxRequest::default(), peek).wait()?;
//! assert!(inbox.messages.is_empty());
//! # Ok::<(), relayroom_core::Error>(())
//! ```
//!
//! There are two sorts of operation.
//!
//! - A [`Tool`] is what a model calls, such as `send` or `recall`.
//! - [`Plumbing`] is what a host or a hook calls on the agent's behalf: presence, wakes, briefings
//!   and edits. A host that only offers the tools needs none of it.

mod answer;
mod attached;
mod behaviour;
mod caller;
mod credential;
mod handle;
mod join;
mod operations;
mod options;
mod plumbing;
mod tools;
mod wait;

pub use crate::base::done::Done;
pub use crate::base::listener::{ConversationId, Listener};
pub use crate::base::page::Piece;
pub use answer::Answer;
pub use behaviour::{Behaviour, Retry};
pub use handle::AgentHandle;
pub use join::Admitted;
pub use operations::{
    Agent, Operation, Plumbing, Reply, Request, TOOL_NAMES, Tool, wait_then_list,
};
pub use options::CallOptions;

pub(super) use credential::Credential;
pub(super) use wait::RECHECK;
