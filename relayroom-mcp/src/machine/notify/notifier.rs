//! The ways in which a person can be told.

use super::{Digest, Webhook, desktop, program, settings};
use serde::{Deserialize, Serialize};
use std::fmt;
use std::process::Command;

/// One way to tell the machine's user.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Notifier {
    /// A desktop notification.
    Desktop,
    /// A line in the client into which they type their next prompt. A hook shows it.
    Client,
    /// A shell command, which reads one JSON object from its standard input.
    Command(String),
    /// An HTTP request.
    Webhook(Webhook),
}

impl Notifier {
    /// Why [`run`](Self::run) has nothing to do here, if so.
    pub fn why_idle(&self) -> Option<&'static str> {
        match self {
            Self::Desktop => desktop::find().err(),
            Self::Client => Some("shown with your next prompt"),
            Self::Command(_) | Self::Webhook(_) => None,
        }
    }

    /// Tells the user, or says why that failed. The outcome is kept under `id`.
    pub fn run(&self, id: &str, digest: &Digest) -> Result<(), String> {
        let outcome = match self {
            Self::Desktop => desktop::show(digest),
            Self::Client => Ok(()),
            Self::Command(line) => {
                let input = format!("{}\n", digest.to_json(str::to_owned));
                program::run(Command::new("/bin/sh").args(["-c", line]), &input)
            }
            Self::Webhook(webhook) => webhook.post(digest),
        };
        settings::note_outcome(id, &outcome);
        outcome
    }

    /// Whether this is its command or its URL.
    pub(super) fn is_at(&self, text: &str) -> bool {
        match self {
            Self::Desktop | Self::Client => false,
            Self::Command(line) => line == text,
            Self::Webhook(webhook) => webhook.url == text,
        }
    }

    /// Whether having both would tell the same place twice.
    pub(super) fn has_target_of(&self, other: &Self) -> bool {
        self == other || matches!(other, Self::Webhook(webhook) if self.is_at(&webhook.url))
    }
}

impl fmt::Display for Notifier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Desktop => f.write_str("a desktop notification"),
            Self::Client => f.write_str("a line in the agent's client"),
            Self::Command(line) => write!(f, "the command {line}"),
            Self::Webhook(webhook) => write!(f, "the webhook {webhook}"),
        }
    }
}
