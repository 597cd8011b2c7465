//! What members see of a project's agents and their work, beyond what the tools show.

mod reports;
mod views;

pub use relayroom_store::records::{Stage, TokenUse, Totals};
pub use reports::{Conversation, PartDetail, Summary};
pub use views::{Event, Message, Thread};

pub(crate) use reports::{activity, conversation, events, parts, summary};
