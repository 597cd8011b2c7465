//! The empty lists, objects and files that were the user's before `connect` filled them, so that
//! `disconnect` leaves them.

use super::layers::{settings_in, value_at};
use relayroom_core::Result;
use relayroom_mcp::machine::client_state::ClientState;
use relayroom_mcp::machine::{clients::Client, locate::Location, state_file};
use serde_json::json;
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

/// The keys that lead to each. No keys stand for the file itself.
pub(super) type Places = BTreeSet<Vec<String>>;

/// By file.
pub(super) type Kept = BTreeMap<String, Places>;

fn record(location: &Location, client: Client) -> PathBuf {
    ClientState::shared(location, client).file("kept.json")
}

pub(super) fn load(location: &Location, client: Client) -> Result<Kept> {
    state_file::load(&record(location, client))
}

/// Notes what is empty now, on the way to each of the client's additions.
pub(crate) fn remember(location: &Location, client: Client) -> Result<()> {
    let mut found = Vec::new();
    for file in client.settings() {
        let Some(settings) = settings_in(&location.root().join(file.path)) else { continue };
        for addition in &file.additions {
            for keys in (0..=addition.keys.len()).map(|depth| &addition.keys[..depth]) {
                if value_at(&settings, keys).is_some_and(|it| *it == json!([]) || *it == json!({}))
                {
                    found.push((file.path, keys.iter().map(|&key| key.into()).collect()));
                }
            }
        }
    }
    if found.is_empty() {
        return Ok(());
    }
    state_file::edit(&record(location, client), |kept: &mut Kept| {
        for (file, keys) in found {
            kept.entry(file.into()).or_default().insert(keys);
        }
    })
}

/// Drops the notes, once the client is disconnected.
pub(crate) fn forget(location: &Location, client: Client) {
    if let Err(error) = std::fs::remove_file(record(location, client)) {
        tracing::debug!(%error, "no notes on settings were removed");
    }
}
