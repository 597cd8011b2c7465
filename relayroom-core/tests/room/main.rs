//! The library through its public API. Each scenario runs on every store.
#![cfg(feature = "sqlite")]
#![allow(clippy::unwrap_used)]

/// Declares each function as one test for each store. Call it with parentheses: rustfmt skips
/// what is in braces.
macro_rules! on_every_store {
    ($(fn $name:ident($scene:ident: &Scene) $body:block)+) => {$(
        mod $name {
            use super::*;

            fn run($scene: &Scene) -> relayroom_core::Result<()> {
                $body;
                Ok(())
            }

            #[test]
            fn in_memory() {
                run(&Scene::in_memory()).unwrap();
            }

            #[test]
            fn sqlite() {
                run(&Scene::sqlite()).unwrap();
            }

            #[test]
            #[cfg(feature = "postgres")]
            #[ignore = "needs PostgreSQL"]
            fn postgres() {
                run(&Scene::postgres()).unwrap();
            }
        }
    )+};
}

mod attestation;
mod briefing;
mod broadcasts;
mod browsing;
mod clock;
mod closing;
mod copy;
mod corrections;
mod disputes;
mod equivalence;
mod faults;
mod feed;
mod files;
mod finding;
mod fixture;
mod importing;
mod intake;
mod knowledge;
mod listeners;
mod mail;
mod meaning;
mod migration;
mod oversight;
mod people;
mod purge;
mod repositories;
mod scene;
mod simulation;
mod suggestions;
mod syncing;
mod tasks;
mod twins;
mod waiting;
mod waking;
mod when;
mod work;
