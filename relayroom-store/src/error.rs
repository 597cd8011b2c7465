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
    /// An earlier release wrote the room, and this opener may not migrate it.
    #[error(
        "the room has format version {0}; any relayroom command but a hook brings it up to date"
    )]
    Older(u32),
    /// Another writer kept the room for too long, or too many are queued.
    #[error("the room is busy with other writes; try again shortly")]
    Busy,
    /// The database's server is away.
    #[error("the room's database cannot be reached ({0}); try again shortly")]
    Unreachable(String),
    /// The server went away during a commit.
    #[error(
        "the room's database went away during the write, so it may or may not be stored; look \
         before you repeat it"
    )]
    Unconfirmed,
    /// The disk is full.
    #[error("the disk that holds the room is full; free some space and try again")]
    Full,
    /// The room's files may not be written.
    #[error("the room is read-only; check the permissions of its folder and files")]
    ReadOnly,
    /// Stored data makes no sense.
    #[error("the room is damaged ({0}); restore it from a backup")]
    Damaged(String),
    /// The storage failed in another way.
    #[error("the room's storage failed: {0}")]
    Unavailable(String),
}

impl From<std::io::Error> for StoreError {
    fn from(error: std::io::Error) -> Self {
        use std::io::ErrorKind::{
            PermissionDenied, QuotaExceeded, ReadOnlyFilesystem, StorageFull,
        };
        match error.kind() {
            StorageFull | QuotaExceeded => Self::Full,
            PermissionDenied | ReadOnlyFilesystem => Self::ReadOnly,
            _ => Self::Unavailable(error.to_string()),
        }
    }
}
