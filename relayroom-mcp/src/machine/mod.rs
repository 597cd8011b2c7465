//! The agent's side of a machine. **This is not public API:** it is shared by RelayRoom's own
//! binaries, tests and benchmarks, and may change in any release.
//!
//! - [`clients`] holds all that is particular to each agent client.
//! - [`locate`] finds the room, the project and the part from a working directory.
//! - [`conversation`] says which of the agents in a folder a process speaks for.
//! - [`client_state`] is what a client's hooks and its server share, in [`state_file`]s.
//! - [`waker`] delivers wakes to an idle client.
//! - [`staleness`] compares entries' files with the default branch.
//! - [`survey`] reports a worktree's edits and commits to the room.
//! - [`backups`] keeps copies of a SQLite room outside its repository.
//! - [`notify`] tells the machine's user what waits for them.
//! - [`work`] keeps the roster's `branch` and `state` current.

pub mod backups;
pub mod client_state;
pub mod clients;
pub mod conversation;
pub mod locate;
pub mod logging;
pub mod notify;
pub mod probe;
mod process;
pub mod staleness;
pub mod state_file;
pub mod survey;
pub mod waker;
pub mod work;

use std::{env, path::PathBuf};

/// An environment variable, unless it is empty.
pub fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

/// RelayRoom's folder in one of the user's base folders: the one that `variable` names, or else
/// `usual` under the home folder.
pub(crate) fn user_folder(variable: &str, usual: &str) -> Option<PathBuf> {
    let absolute = |path: &PathBuf| path.is_absolute();
    let chosen = env::var_os(variable).map(PathBuf::from).filter(absolute);
    let base = chosen.or_else(|| Some(env::home_dir().filter(absolute)?.join(usual)))?;
    Some(base.join("relayroom"))
}

/// Keeps Ctrl+Z from stopping this process while it holds a room's lock.
pub fn suspend_only_between_writes() {
    if let Err(error) = relayroom_core::store::suspend_only_between_writes() {
        tracing::debug!(%error, "Ctrl+Z cannot be put off");
    }
}

/// The store's error behind a room's, if there is one.
pub fn store_error(error: &relayroom_core::Error) -> Option<&relayroom_core::store::StoreError> {
    std::error::Error::source(error)?.downcast_ref()
}
