//! Some clients start the hooks and servers in another client's settings, so the name in a command
//! does not prove who runs it.

use crate::machine::clients::{Client, STRANGER_AGENTS, STRANGER_EDITORS};
use crate::machine::{process::Process, variable};

/// Whether some other program than `client` has started this hook or server. `id` is the
/// conversation's, as a hook was told it.
pub fn is_started_by_stranger(client: Client, id: Option<&str>) -> bool {
    if !client.has_borrowed_settings() || !is_under_stranger() {
        return false;
    }
    // The variables are also inherited when the stranger's agent, or its terminal, runs the client.
    let is_own_id = id.is_some() && client.conversation_in_environment().as_deref() == id;
    !is_own_id && !Process::starter().is_some_and(|process| client.is_program(&process.words))
}

fn is_under_stranger() -> bool {
    is_in_strangers_shell() || STRANGER_EDITORS.iter().any(|name| variable(name).is_some())
}

pub(super) fn is_in_strangers_shell() -> bool {
    STRANGER_AGENTS.iter().any(|name| variable(name).is_some())
}
