//! The rules by which shared agent knowledge earns and loses trust.
//!
//! An agent's assertion is only a claim, so it cannot raise trust. An agent's failure is an
//! observation, and being wrong about one is cheap, so it can lower trust.
//!
//! Everything here is a pure function: a [`History`], a [`Policy`] and the time go in, and a
//! [`Decision`] comes out with its reason. Store the decision's signal and you can rebuild the
//! history, and so the state, at any later time. There is no clock, I/O or dependency.
//!
//! ```
//! use relayroom_trust::{History, Issuer, Policy, State, Support};
//! use std::time::SystemTime;
//!
//! let (policy, now) = (Policy::default(), SystemTime::now());
//! let mut entry = History::new();
//!
//! // A hundred green builds are one voice.
//! for build in 0..100 {
//!     entry.support(Support::check(format!("check-{build}"), true), &policy, now);
//! }
//! assert_eq!(entry.state(), State::Candidate);
//! assert_eq!(entry.needs(&policy, now).issuers, 1);
//!
//! entry.support(Support::member("ana"), &policy, now);
//! assert_eq!(entry.state(), State::Trusted);
//! assert_eq!(entry.issuers(), [&Issuer::Ci, &Issuer::Member("ana".into())]);
//! ```

mod decision;
mod history;
mod meter;
mod policy;
mod signal;
mod state;

pub use decision::{Decision, Needs, Reason, Transition};
pub use history::{Budgets, History};
pub use meter::{Meter, Rate};
pub use policy::{DEFAULT_ISSUERS_REQUIRED, DEFAULT_WINDOW, Policy};
pub use signal::{Contradiction, Issuer, Signal, Support, Witness};
pub use state::{State, UnknownState};
