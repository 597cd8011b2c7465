//! Deciding when mail wakes an agent. Wakes cost money, so they are governed, and mail is not.
//!
//! Nothing is queued. Whether a wake is due follows from the part's unseen mail, so a held wake
//! goes out as soon as its reason ends. Whatever can reach the agent does this, on the agent's
//! machine:
//!
//! ```
//! use relayroom_core::{Agent, Room, mail::SendRequest, wake::*};
//! # let room = Room::in_memory();
//! # room.init("shop").wait()?;
//! # let project = room.project(None).wait()?;
//! # let (api, web) = (project.join("api").wait()?, project.join("web").wait()?);
//! # api.send(SendRequest::new("Totals", "Cents?").to(["web"])).wait()?;
//!
//! let is_due = web.await_wake(AwaitWake { seconds: 60 }).wait()?.ok;
//! if is_due && web.claim_wake(ClaimWake {}).wait()?.ok {
//!     println!("{NUDGE}"); // give this to the agent as a user's turn
//! }
//! # assert!(!web.claim_wake(ClaimWake {}).wait()?.ok);
//! # Ok::<(), relayroom_core::Error>(())
//! ```

mod claim;
mod decision;
mod notice;
mod state;

pub use claim::{AwaitWake, ClaimWake, NUDGE, TicketedClaim};
pub use decision::Wake;
pub use notice::{CheckIn, Notice};
pub use state::CONFIRM_TIME;

pub(crate) use claim::{charge, charge_wait, claim, may_claim, revive, runs_away};
pub(crate) use decision::{WakeDecision, decide};
pub(crate) use notice::{check_in, note_told};
pub(crate) use state::{
    has_failed, park, parked_until, since_when, state, unanswered_since, worth_a_look,
};
