//! CI as an issuer. All of a project's CI is one voice, and a check speaks only for the entries
//! that an owner has mapped to it.
//!
//! ```
//! use relayroom_core::{Agent, Room, ci::Attestation, knowledge::*};
//!
//! let room = Room::in_memory();
//! let owner = room.sign_in(&room.init("shop").wait()?.owner_key).wait()?;
//! let lesson = LearnRequest::new(Kind::Fact, "Totals", "In cents.");
//! let entry = owner.as_human().learn(lesson).wait()?.id;
//! let key = owner.issue_ci_key().wait()?;
//! owner.map_check("unit", vec![entry]).wait()?;
//!
//! let signed = Attestation::new(&key, "unit", "run-17", None).sign(&key.secret);
//! assert!(room.ci().attest(signed).wait()?.counted);
//! # Ok::<(), relayroom_core::Error>(())
//! ```

mod accept;
mod admin;
mod attestation;
mod reports;

pub use accept::{Attested, Validation};
pub use admin::{CiSetup, Mapping, Revoked};
pub use attestation::{Attestation, CiCredentials, Signed};

pub(crate) use accept::{CLOCK_TOLERANCE, IMPORT_AGE, accept};
pub(crate) use admin::{
    checks, issue_key, key_id, map_check, mappings, revoke, setup, unmap_check,
};
