//! The agent clients. Each has one module, which implements [`Adapter`] and holds all that is
//! particular to it. No other code names a client.
//!
//! To add one, write its module and add a line to the list below.

mod adapter;
mod common_hooks;
pub mod hook;
mod payload;
pub mod settings;
pub mod transcript;

pub use adapter::Adapter;

use clap::builder::PossibleValue;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use std::{cmp::Ordering, fmt, ops::Deref};

/// Declares each client's module, and lists its adapter in [`Client::ALL`].
/// `cargo fmt` does not look inside macros, so format these modules with `rustfmt FILE`.
macro_rules! clients {
    ($($module:ident::$adapter:ident,)*) => {
        $(mod $module;)*

        impl Client {
            /// Every client, in the order in which people are offered them.
            pub const ALL: &[Self] = &[$(Self(&$module::$adapter)),*];
        }
    };
}

clients! {
    claude::Claude,
    codex::Codex,
    gemini::Gemini,
    cursor::Cursor,
    vscode::VsCode,
    opencode::OpenCode,
}

/// Variables set by agents that load another client's settings: Copilot CLI and Qwen Code.
pub(super) const STRANGER_AGENTS: [&str; 4] =
    ["COPILOT_CLI", "COPILOT_AGENT_SESSION_ID", "QWEN_CODE", "QWEN_PROJECT_DIR"];
/// The same for editors: Cursor and VS Code.
pub(super) const STRANGER_EDITORS: [&str; 2] = ["CURSOR_PROJECT_DIR", "VSCODE_PID"];

/// A coding agent's program. It is shown, parsed and stored as its [name](Adapter::name).
#[derive(Clone, Copy)]
pub struct Client(&'static dyn Adapter);

impl Client {
    /// The client that has this name.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|client| client.name() == name)
    }

    /// What help text suggests connecting: the first client with hooks, and a list of the others.
    pub fn suggestions() -> (&'static str, String) {
        let with_hooks = Self::ALL.iter().filter(|client| client.has_hooks());
        let mut names = with_hooks.map(|client| client.name());
        let first = names.next().unwrap_or("CLIENT");
        (first, names.collect::<Vec<_>>().join(", "))
    }

    fn position(self) -> Option<usize> {
        Self::ALL.iter().position(|client| *client == self)
    }
}

/// What the roster calls the client that introduced itself so over MCP.
pub(crate) fn roster_name(introduction: &rmcp::model::Implementation) -> &str {
    match Client::ALL.iter().find(|client| client.mcp_name() == Some(&introduction.name)) {
        Some(client) => client.title(),
        None => introduction.title.as_deref().unwrap_or(&introduction.name),
    }
}

impl Deref for Client {
    type Target = dyn Adapter;

    fn deref(&self) -> &Self::Target {
        self.0
    }
}

impl PartialEq for Client {
    fn eq(&self, other: &Self) -> bool {
        self.name() == other.name()
    }
}

impl Eq for Client {}

impl PartialOrd for Client {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Client {
    fn cmp(&self, other: &Self) -> Ordering {
        self.position().cmp(&other.position())
    }
}

impl fmt::Display for Client {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl fmt::Debug for Client {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl Serialize for Client {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

impl<'de> Deserialize<'de> for Client {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let name = String::deserialize(deserializer)?;
        Self::named(&name).ok_or_else(|| de::Error::custom(format!("unknown client `{name}`")))
    }
}

impl clap::ValueEnum for Client {
    fn value_variants<'a>() -> &'a [Self] {
        Self::ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(self.name()).help(self.title()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_two_clients_share_a_name() {
        for (position, client) in Client::ALL.iter().enumerate() {
            assert_eq!(client.position(), Some(position), "{client}");
        }
    }

    #[test]
    fn every_clients_settings_start_the_server_as_that_client() {
        for client in Client::ALL {
            let settings = format!("{:?}", client.settings());
            let arguments = format!(r#"String("--client"), String("{client}")"#);
            assert!(settings.contains(&arguments), "{settings}");
        }
    }
}
