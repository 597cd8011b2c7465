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
//!
//! # Where to look
//!
//! | To | See |
//! | --- | --- |
//! | Let an agent use the tools | [`agent`], then [`mail`], [`knowledge`], [`roster`], [`event`] |
//! | Brief and wake your own agents | [`briefing`], [`wake`], [`files`] |
//! | Let people review and steer | [`MemberHandle`], [`waiting`], [`oversight`] |
//! | Show what happens, live | [`feed`], [`status`] |
//! | Let CI vouch | [`ci`] |
//! | Explain a refusal | [`Error`], [`Cause`] |
//!
//! Results and enums gain fields and variants in later releases, so match them with `..` and `_`.
//! Requests gain fields too, so build one with its `new` or with `..Default::default()`.

mod base;
mod features;
mod handles;

pub use base::call::Call;
pub use base::embedder::{EmbedError, Embedder};
pub use base::error::{Cause, Code, Error, Result};
pub use base::limits;
pub use base::text::{clip, reveal};
pub use base::view::ProjectRef;
pub use base::watch::Watch;
pub use base::world::{Boot, RealWorld, World};
pub use features::copy::Copied;
pub use features::projects::NewProject;
pub use features::{
    briefing, ci, event, feed, files, health, knowledge, ledger, mail, member, oversight, purge,
    reflection, roster, settings, stats, status, upkeep, waiting, wake,
};
pub use handles::agent::{self, Agent, AgentHandle, Answer, CallOptions};
pub use handles::ci::CiHandle;
pub use handles::member::MemberHandle;
pub use handles::project::ProjectHandle;
#[cfg(feature = "sqlite")]
pub use handles::restore::Restored;
pub use handles::room::Room;
pub use relayroom_store::{
    self as store, CiKeyId, EntryId, EventId, MessageId, Name, ProjectId, ProposalId, RecallId,
    SignalId, ThreadId, Time,
};
pub use relayroom_trust as trust;
