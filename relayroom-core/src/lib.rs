//! A roster, threaded mail and trusted knowledge for coding agents that share a codebase.
//!
//! A [`Room`] holds projects. Give each agent an [`AgentHandle`], and keep the [`MemberHandle`] for
//! people: only it can make knowledge trusted.
//!
//! ```
//! use relayroom_core::{Agent, Room, knowledge::*, mail::*};
//!
//! let room = Room::in_memory(); // or Room::open_or_create("room.db")?
//! let owner = room.sign_in(&room.init("shop").wait()?.owner_key).wait()?;
//! let (api, web) = (owner.project().join("api").wait()?, owner.project().join("web").wait()?);
//!
//! api.send(SendRequest::new("Order API", "Is the total in cents?").to(["web"])).wait()?;
//! assert_eq!(web.inbox(InboxRequest::default()).wait()?.messages[0].subject, "Order API");
//!
//! let fact = web.learn(LearnRequest::new(Kind::Fact, "Totals", "Totals are in cents.")).wait()?;
//! assert!(api.recall(RecallRequest::new("totals")).wait()?.entries.is_empty());
//! owner.confirm(vec![fact.id]).wait()?;
//! assert_eq!(api.recall(RecallRequest::new("totals")).wait()?.entries[0].id, fact.id);
//! # Ok::<(), relayroom_core::Error>(())
//! ```
//!
//! Every operation returns a [`Call`]. Blocking code ends it with `.wait()`; async code uses
//! `.await`, on any executor, and the work runs off that executor's threads.

pub mod agent;
mod call;
pub mod ci;
mod context;
mod copy;
mod error;
pub mod event;
pub mod files;
pub mod health;
pub mod knowledge;
mod lane;
pub mod ledger;
pub mod limits;
pub mod mail;
mod mask;
pub mod member;
pub mod oversight;
mod page;
mod project;
mod rate;
pub mod reflection;
mod room;
pub mod roster;
mod schema;
mod secret;
pub mod settings;
pub mod stats;
mod text;
pub mod upkeep;
pub mod wake;
mod watch;
mod world;

pub use agent::{Agent, AgentHandle, Answer};
pub use call::Call;
pub use ci::CiHandle;
pub use copy::Copied;
pub use error::{Code, Error, Result};
pub use member::MemberHandle;
pub use project::{ProjectHandle, ProjectRef};
pub use relayroom_store::{
    self as store, CiKeyId, EntryId, EventId, MessageId, Name, ProjectId, ProposalId, RecallId,
    SignalId, ThreadId, Time,
};
pub use relayroom_trust as trust;
pub use room::{NewProject, Room};
pub use text::{clip, reveal};
pub use watch::Watch;
pub use world::{Boot, RealWorld, World};
