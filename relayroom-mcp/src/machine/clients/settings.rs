//! What a client needs in its settings files. `relayroom connect` merges it into them.

use serde_json::{Value, json};
use std::path::PathBuf;

/// The name of RelayRoom's server in every client's settings.
pub(super) const SERVER_NAME: &str = "relayroom";

/// One of a client's settings files, which is JSON or, if its name says so, TOML.
#[derive(Debug)]
pub struct SettingsFile {
    /// From the top of the worktree.
    pub path: &'static str,
    /// What it must hold.
    pub additions: Vec<Addition>,
    /// Whether the client also reads the main worktree's copy when it runs in another worktree.
    pub is_inherited: bool,
}

/// Something that RelayRoom puts in a settings file.
#[derive(Debug)]
pub struct Addition {
    /// The keys that lead to it.
    pub keys: Vec<&'static str>,
    /// What is there.
    pub content: Content,
}

/// What an [`Addition`] puts at its keys.
#[derive(Debug)]
pub enum Content {
    /// An object that is ours, and has at least these fields.
    Server(Value),
    /// A list that holds this, among the user's own items.
    Item(Value),
}

/// A setting of the user's that can keep RelayRoom's server or hooks from running, by its keys.
#[derive(Clone, Copy, Debug)]
pub enum Switch {
    /// A flag that does so when it has this value.
    Flag(&'static [&'static str], bool),
    /// A list that does so by naming RelayRoom.
    DenyList(&'static [&'static str]),
    /// A list that does so by leaving RelayRoom out.
    AllowList(&'static [&'static str]),
}

/// A file in the user's home folder.
pub(super) fn in_home(path: &str) -> Option<PathBuf> {
    crate::machine::variable("HOME").map(|home| PathBuf::from(home).join(path))
}

impl SettingsFile {
    pub(super) fn new(path: &'static str, additions: impl Into<Vec<Addition>>) -> Self {
        Self { path, additions: additions.into(), is_inherited: false }
    }

    /// The prefix of the paths that belong to the client: this file's folder or, at the top of the
    /// worktree, the file itself.
    pub(crate) fn owned_prefix(&self) -> &'static str {
        self.path.rfind('/').map_or(self.path, |slash| &self.path[..=slash])
    }
}

impl Addition {
    /// RelayRoom's entry in the table of servers that is at the key `servers`.
    pub(super) fn server(servers: &'static str, fields: Value) -> Self {
        Self { keys: vec![servers, SERVER_NAME], content: Content::Server(fields) }
    }

    /// An item of the list that is at `keys`.
    pub(super) fn item(keys: &[&'static str], item: Value) -> Self {
        Self { keys: keys.into(), content: Content::Item(item) }
    }
}

/// The arguments with which a client starts `relayroom` as its MCP server.
pub(super) fn server_arguments(client: &str) -> Value {
    json!(["mcp", "--client", client])
}

/// The same for an editor, which may start its servers in any folder.
pub(super) fn editor_arguments(client: &str) -> Value {
    json!(["mcp", "--client", client, "--folder", "${workspaceFolder}"])
}
