use std::{error::Error, fmt, sync::Arc};

/// Why a store could not do what was asked. A write that returns one has stored nothing,
/// unless it is [`Unconfirmed`](Self::Unconfirmed).
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum StoreError {
    /// There is no room at the path or URL.
    #[error("there is no room at {0}")]
    Missing(String),
    /// The file is something else.
    #[error("{0} is not a RelayRoom room, and was left as it is")]
    NotARoom(String),
    /// A later release wrote the room.
    #[error(
        "the room has format version {0} and this RelayRoom knows versions up to {known}; \
         upgrade RelayRoom and restart it",
        known = crate::SCHEMA_VERSION
    )]
    Newer(u32),
    /// An earlier release wrote the room, and it has not been [migrated](crate::Store::migrate).
    #[error("the room has format version {0}, from an earlier release, and is not migrated yet")]
    Older(u32),
    /// Another writer kept the room for too long, or too many are queued.
    #[error("the room is busy with other writes; try again shortly")]
    Busy,
    /// A writer, which this describes, kept the room for too long.
    #[error("the room is locked by {0}; try again once that has finished, or resume or end it")]
    Held(String),
    /// Another file took the room's place while a write waited for its turn.
    #[error("the room's file has just been replaced; try again")]
    Replaced,
    /// The database's server is away.
    #[error("the room's database cannot be reached ({0}); try again shortly")]
    Unreachable(String),
    /// The server went away, or the file was moved, during a commit.
    #[error(
        "the room's database went away during the write, so it may or may not be stored; look \
         before you repeat it"
    )]
    Unconfirmed,
    /// The disk is full.
    #[error("the disk that holds the room is full; free some space and try again")]
    Full,
    /// The room's files may not be written.
    #[error("the room is read-only here, because of a sandbox, its disk or its permissions")]
    ReadOnly,
    /// Stored data makes no sense.
    #[error("the room is damaged ({0}); restore it from a backup")]
    Damaged(String),
    /// The storage failed in another way.
    #[error("the room's storage failed: {0}")]
    Unavailable(String),
    /// The operating system or the database's driver failed in another way.
    #[error("the room's storage failed: {message}")]
    Failed {
        /// What went wrong.
        message: String,
        /// The error behind it.
        source: DriverError,
    },
}

impl StoreError {
    /// A [`Failed`](Self::Failed) error. Neither part may quote SQL, a row or a password.
    pub fn failed(message: impl Into<String>, source: impl Error + Send + Sync + 'static) -> Self {
        Self::Failed { message: message.into(), source: DriverError(Arc::new(source)) }
    }
}

/// An error of the operating system or of a driver. Two are equal if they read the same.
///
/// It dereferences to that error, so [`Error::source`] gives one that can be downcast.
#[derive(Clone)]
pub struct DriverError(Arc<dyn Error + Send + Sync>);

impl std::ops::Deref for DriverError {
    type Target = dyn Error + Send + Sync;

    fn deref(&self) -> &Self::Target {
        &*self.0
    }
}

impl fmt::Debug for DriverError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.0, f)
    }
}

impl PartialEq for DriverError {
    fn eq(&self, other: &Self) -> bool {
        self.0.to_string() == other.0.to_string()
    }
}

impl Eq for DriverError {}

impl From<std::io::Error> for StoreError {
    fn from(error: std::io::Error) -> Self {
        use std::io::ErrorKind::{
            PermissionDenied, QuotaExceeded, ReadOnlyFilesystem, StorageFull,
        };
        match error.kind() {
            StorageFull | QuotaExceeded => Self::Full,
            PermissionDenied | ReadOnlyFilesystem => Self::ReadOnly,
            _ => Self::failed(error.to_string(), error),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::io;

    #[test]
    fn a_clone_of_an_error_keeps_its_source() {
        let error = StoreError::from(io::Error::from(io::ErrorKind::TimedOut));
        let clone = error.clone();
        let source = clone.source().and_then(|source| source.downcast_ref::<io::Error>());
        assert_eq!(source.map(io::Error::kind), Some(io::ErrorKind::TimedOut));
        assert_eq!(clone, error);
    }
}
