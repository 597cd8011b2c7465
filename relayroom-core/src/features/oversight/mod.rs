//! What members see of a project's agents and their work, beyond what the tools show.

mod events;
mod parts;
mod reports;
mod views;

pub use events::EventFilter;
pub use parts::{Allowance, Debt, PartDetail, PartReport};
pub use relayroom_store::records::{Stage, TokenUse, Totals};
pub use reports::{Conversation, Summary};
pub use views::{Event, Message, Thread};

pub(crate) use events::{event_kinds, events};
pub(crate) use parts::{part, parts};
pub(crate) use reports::{activity, conversation, place_of, summary};
