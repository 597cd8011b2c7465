//! What `doctor` says of the clients in a worktree.

use super::{Direction, layers, plan};
use crate::{hook::usage, output};
use relayroom_core::{Result, health::Check};
use relayroom_mcp::machine::locate::Worktree;
use relayroom_mcp::machine::locate::{Bindings, Location};
use relayroom_mcp::machine::{client_state::ClientState, clients::Client};
use std::env;

/// Whether clients can start `relayroom`.
pub(crate) fn path_check() -> Check {
    let path = env::var_os("PATH");
    let mut folders = path.iter().flat_map(env::split_paths);
    if folders.any(|folder| folder.join("relayroom").is_file()) {
        return Check::pass("path", "clients can start relayroom");
    }
    Check::fail(
        "path",
        "relayroom is not on the PATH, so clients cannot start it",
        "add its folder to the PATH",
    )
}

/// A check of each client that has been connected in this worktree.
pub(crate) fn checks(location: &Location) -> Vec<Check> {
    let bindings = Bindings::load(&location.state_folder).unwrap_or_default();
    let worktree = location.worktree_name();
    let mut checks = Vec::new();
    for &client in Client::ALL {
        let is_bound = bindings.get(worktree.as_deref(), Some(client)).is_some();
        if is_bound || has_our_settings(location, client) {
            checks.push(check(location, client));
        }
    }
    if !checks.is_empty() {
        checks.insert(0, path_check());
    }
    checks
}

/// The clients whose settings in this worktree start RelayRoom.
pub(crate) fn configured_clients(location: &Location) -> Vec<Client> {
    Client::ALL.iter().copied().filter(|&client| has_our_settings(location, client)).collect()
}

fn has_our_settings(location: &Location, client: Client) -> bool {
    plan(location.root(), client, Direction::Remove).is_ok_and(|edits| !edits.is_empty())
}

fn check(location: &Location, client: Client) -> Check {
    let name = client.name();
    let incomplete = match incomplete_files(location, client) {
        Ok(files) => output::list(files),
        Err(error) => return Check::fail(name, "its configuration cannot be read", error.message),
    };
    if !incomplete.is_empty() {
        return Check::fail(
            name,
            format!("its server or hooks are missing or out of date in {incomplete}"),
            format!("relayroom connect {client}"),
        );
    }
    if let Some((setting, file)) = layers::obstacle(location.root(), client) {
        let file = file.display();
        return Check::fail(
            name,
            format!("{setting} in {file} turns its server or hooks off"),
            format!("edit {setting} in {file} to let relayroom run"),
        );
    }
    let state = ClientState::of(location, client);
    if let Some(problem) = usage::problem(&state) {
        return Check::fail(
            name,
            format!("the last turn's tokens were not recorded: {problem}"),
            "if the next turn's are not either, upgrade RelayRoom",
        );
    }
    let waking = match state.wake_target() {
        Some(_) => client.woken_note(),
        None => client.not_woken_note(),
    };
    Check::pass(name, format!("connected; {waking}"))
}

/// The client's files that lack something, except those that the main worktree provides.
fn incomplete_files(location: &Location, client: Client) -> Result<Vec<String>> {
    let mut edits = plan(location.root(), client, Direction::Add)?;
    edits.retain(|edit| !(edit.is_inherited && is_set_up_in_main_worktree(location, client)));
    Ok(edits.into_iter().map(|edit| edit.file).collect())
}

fn is_set_up_in_main_worktree(location: &Location, client: Client) -> bool {
    let main_root = location.worktree.as_ref().map(Worktree::main_root);
    main_root.is_some_and(|root| plan(root, client, Direction::Add).is_ok_and(|it| it.is_empty()))
}
