use crate::Name;
use relayroom_store::{StoreError, Time};
use serde::{Deserialize, Serialize};
use std::fmt;
use std::sync::Arc;

/// The result of an operation on a room.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A refusal or a failure. Nothing was stored, unless its code is [`Code::Unconfirmed`] or its
/// message says so.
///
/// Errors are equal if their code, message and time to retry are.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Error {
    /// The kind of error, for programs.
    pub code: Code,
    /// What went wrong, for people and models.
    pub message: String,
    /// When a rate limit or a block ends.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub retry_at: Option<Time>,
    #[serde(skip)]
    cause: Option<Box<Cause>>,
    #[serde(skip)]
    source: Option<Arc<dyn std::error::Error + Send + Sync>>,
}

/// Why an [`Error`] came about, where the remedy depends on the front end. The library names no
/// command, so a host matches on this to say what its own user should do.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cause {
    /// The room has no project yet.
    NoProject,
    /// No project was named, and the room has these.
    SeveralProjects(Vec<String>),
    /// The room already has its first project.
    RoomExists,
    /// The part left the roster with its worktree. Registering it brings it back.
    PartLeft(Name),
    /// The token is wrong or revoked.
    WrongToken,
    /// The project has no such member.
    NoSuchMember,
    /// The project has no such proposal.
    NoSuchProposal,
    /// The entry is not mapped to the check.
    NotMapped,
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
    /// The answer to a write was lost, so it may or may not be stored. Look before you repeat it.
    Unconfirmed,
    /// The storage failed. A code from a later release's hub is read as this one too.
    #[serde(other)]
    Storage,
}

impl Error {
    /// An error with no time to retry at.
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), retry_at: None, cause: None, source: None }
    }

    /// An error with the code [`Code::InvalidArgument`].
    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(Code::InvalidArgument, message)
    }

    /// The same error, with the one that led to it as its [`source`](std::error::Error::source).
    pub fn with_source(self, source: impl std::error::Error + Send + Sync + 'static) -> Self {
        Self { source: Some(Arc::new(source)), ..self }
    }

    /// Why it came about, if a front end may have a remedy to offer.
    pub fn cause(&self) -> Option<&Cause> {
        self.cause.as_deref()
    }

    /// The same error, with a remedy after its message. Its [`cause`](Self::cause) is then dealt
    /// with, and is dropped.
    pub fn with_advice(self, advice: &str) -> Self {
        Self { message: format!("{}; {advice}", self.message), cause: None, ..self }
    }

    /// The store's error behind it, if there is one.
    pub(crate) fn of_store(&self) -> Option<&StoreError> {
        self.source.as_deref()?.downcast_ref()
    }

    /// Whether the room cannot be written from here. It can then still be read.
    pub(crate) fn is_read_only(&self) -> bool {
        self.of_store() == Some(&StoreError::ReadOnly)
    }

    pub(crate) fn because(self, cause: Cause) -> Self {
        Self { cause: Some(Box::new(cause)), ..self }
    }

    pub(crate) fn reworded(self, reword: impl FnOnce(&str) -> String) -> Self {
        Self { message: reword(&self.message), ..self }
    }

    pub(crate) fn until(self, time: Time) -> Self {
        Self { retry_at: Some(time), ..self }
    }

    pub(crate) fn damaged(what: impl Into<String>) -> Self {
        StoreError::Damaged(what.into()).into()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(self.source.as_deref()?)
    }
}

impl PartialEq for Error {
    fn eq(&self, other: &Self) -> bool {
        self.code == other.code && self.message == other.message && self.retry_at == other.retry_at
    }
}

impl Eq for Error {}

impl From<StoreError> for Error {
    fn from(error: StoreError) -> Self {
        let code = match error {
            StoreError::Missing(_)
            | StoreError::NotARoom(_)
            | StoreError::Newer(_)
            | StoreError::Older(_) => Code::NoRoom,
            StoreError::Busy
            | StoreError::Held(_)
            | StoreError::Replaced
            | StoreError::Unreachable(_) => Code::Unavailable,
            StoreError::Unconfirmed => Code::Unconfirmed,
            _ => Code::Storage,
        };
        Self::new(code, error.to_string()).with_source(error)
    }
}
