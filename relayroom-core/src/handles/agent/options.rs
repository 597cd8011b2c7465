use serde::{Deserialize, Serialize};

/// How a caller wants its results.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct CallOptions {
    /// The most bytes of JSON in a result. Lists and bodies are paged to fit.
    pub max_bytes: Option<usize>,
    /// The longest that `inbox` may wait.
    pub max_wait_seconds: Option<u32>,
    /// Whether to leave mail unseen and retractions untold.
    pub peek: bool,
}

impl CallOptions {
    /// The default options, but for [`peek`](Self::peek).
    pub const PEEK: Self = Self { max_bytes: None, max_wait_seconds: None, peek: true };

    /// The same options, keeping this many bytes of the result free for the caller's own use.
    pub fn reserving(self, bytes: usize) -> Self {
        Self { max_bytes: self.max_bytes.map(|most| most.saturating_sub(bytes)), ..self }
    }
}
