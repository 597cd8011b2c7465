//! What waits for a person: a question, an answer to a member, a thread that ran away, a stuck
//! agent, and an entry that is withdrawn or disputed.
//!
//! A member acts on the [`version`](Item::version) that they were shown, so what came later goes on
//! waiting:
//!
//! ```
//! use relayroom_core::{Agent, Room, mail::*};
//! # let room = Room::in_memory();
//! # let owner = room.sign_in(&room.init("shop").wait()?.owner_key).wait()?;
//! # let api = owner.project().join("api").wait()?;
//!
//! let question = SendRequest::new("Old tables", "May I drop orders?").to(["human"]);
//! let thread = api.send(question).wait()?.thread_id;
//! let item = owner.waiting_items().wait()?.remove(0);
//!
//! api.reply(ReplyRequest::new(thread, "And users?")).wait()?;
//! owner.reply(ReplyRequest::new(thread, "Yes."), item.version).wait()?;
//! assert_eq!(owner.waiting_items().wait()?.len(), 1);
//! # Ok::<(), relayroom_core::Error>(())
//! ```
//!
//! [`Room::set_notifier`](crate::Room::set_notifier) tells a host when an item begins to wait.

mod items;
mod stuck;

pub use crate::base::item::{Item, Notification, Topic};
pub use items::{Items, ItemsRequest};
pub use relayroom_store::records::WaitReason as Reason;

pub(crate) use items::{dismiss, items, items_with_titles};
pub(crate) use stuck::{report_if_stuck, stuck_parts};
