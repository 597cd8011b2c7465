//! The use cases, each as functions on a `View` or a `Change`.
//!
//! Features depend on each other one way only, and never on a handle. `tests/layers.rs` checks it.

pub mod briefing;
pub mod ci;
pub(crate) mod copy;
pub mod event;
pub mod feed;
pub mod files;
pub mod health;
pub mod knowledge;
pub(crate) mod leaving;
pub mod ledger;
pub mod mail;
pub mod member;
pub(crate) mod migration;
pub(crate) mod moving;
pub mod oversight;
pub(crate) mod projects;
pub mod purge;
pub mod reflection;
pub mod roster;
pub mod settings;
pub mod stats;
pub mod status;
pub mod upkeep;
pub mod waiting;
pub mod wake;
