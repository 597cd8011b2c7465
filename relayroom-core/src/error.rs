use relayroom_store::{StoreError, Time};
use serde::{Deserialize, Serialize};

/// The result of an operation on a room.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A refusal or a failure. Nothing was stored unless the message says so, and it says what to
/// do next.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error, Serialize, Deserialize)]
#[error("{message}")]
#[serde(rename_all = "camelCase")]
pub struct Error {
    /// The kind of error, for programs.
    pub code: Code,
    /// The cause and the remedy, for people and models.
    pub message: String,
    /// When a rate limit or a block ends.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub retry_at: Option<Time>,
}

/// The kind of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Code {
    /// An argument is missing or malformed.
    InvalidArgument,
    /// An argument is past a size limit.
    TooLarge,
    /// An id or a name refers to nothing.
    NotFound,
    /// The project has no such part.
    UnknownPart,
    /// A key, token or signature is missing or wrong.
    Unauthorized,
    /// The caller may not do this.
    Forbidden,
    /// An owner has paused the calling part.
    Paused,
    /// An owner has removed the calling part.
    Removed,
    /// The request does not fit the present state.
    Conflict,
    /// A live contradiction forbids promotion until `retry_at`.
    Blocked,
    /// A rate limit is used up until `retry_at`.
    RateLimited,
    /// There is no room, or it is not one that this release can open.
    NoRoom,
    /// The room is too busy, or its hub or database cannot be reached. Trying again may work.
    Unavailable,
    /// The storage failed.
    Storage,
}

impl Error {
    /// An error with no time to retry at.
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), retry_at: None }
    }

    /// An error with the code [`Code::InvalidArgument`].
    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(Code::InvalidArgument, message)
    }

    pub(crate) fn until(self, time: Time) -> Self {
        Self { retry_at: Some(time), ..self }
    }

    pub(crate) fn damaged(what: impl Into<String>) -> Self {
        StoreError::Damaged(what.into()).into()
    }
}

impl From<StoreError> for Error {
    fn from(error: StoreError) -> Self {
        let code = match error {
            StoreError::Missing(_)
            | StoreError::NotARoom(_)
            | StoreError::Newer(_)
            | StoreError::Older(_) => Code::NoRoom,
            StoreError::Busy | StoreError::Unreachable(_) => Code::Unavailable,
            _ => Code::Storage,
        };
        Self::new(code, error.to_string())
    }
}
