//! People with keys: owners and reviewers.

mod pass;
mod recovery;
mod roll;
mod session;

pub use recovery::Recovery;
pub use relayroom_store::records::Role;
pub use roll::{MemberRow, Removal};
pub use session::SESSION_LIFE;

pub(crate) use pass::{Pass, holder_of};
pub(crate) use recovery::{cancel_recovery, recover};
pub(crate) use roll::{add, enrol, list, remove, remove_with_tokens, vouch};
pub(crate) use session::{end_session, open_session, resume};
