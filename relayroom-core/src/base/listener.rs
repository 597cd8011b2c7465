//! Who reads an answer. A part has one notice and one wake for each message, so they must go to
//! the conversation that holds the part.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

/// Tells one of a part's conversations from the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ConversationId(pub(crate) u64);

impl ConversationId {
    /// The id for any text that names a conversation, such as its client's id for it.
    pub fn new(name: &str) -> Self {
        Self(xxh3_64(name.as_bytes()))
    }
}

/// Who reads the answers of an [`AgentHandle`](crate::AgentHandle).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Listener {
    /// The part, whose conversations are not told apart.
    #[default]
    Part,
    /// A conversation that holds the part. It hears of the retraction of each entry that it was
    /// given, even if another conversation has already heard.
    Conversation(ConversationId),
    /// A conversation that acts beside the one that holds the part. It hears of its own
    /// retractions, and otherwise peeks.
    Guest(ConversationId),
    /// Somebody who only peeks.
    Onlooker,
    /// An onlooker while a server keeps the part online, and otherwise the part.
    Outsider,
}

impl Listener {
    /// Whether it uses up the part's notices and wakes, and marks the part's mail as seen.
    pub fn holds_part(self) -> bool {
        matches!(self, Self::Part | Self::Conversation(_))
    }

    pub(crate) fn conversation(self) -> Option<u64> {
        match self {
            Self::Conversation(id) | Self::Guest(id) => Some(id.0),
            Self::Part | Self::Onlooker | Self::Outsider => None,
        }
    }
}
