//! The database that holds a room, as `--db`, `RELAYROOM_DB` and bindings name it.

use super::postgres::ServerUrl;
use crate::machine::notify;
use relayroom_core::store::{SqliteStore, StoreError};
use relayroom_core::{Code, Error, Result, Room};
use serde::{Deserialize, Serialize, Serializer};
use std::fmt;
use std::path::{Path, PathBuf};

/// A room's database. It is stored as one string, which is the only form that shows a password.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(from = "PathBuf")]
pub enum Database {
    /// A SQLite file.
    File(PathBuf),
    /// A PostgreSQL server.
    Postgres(ServerUrl),
}

/// What opening a room may do to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OpenMode {
    /// Nothing, so one from an earlier release is refused.
    Unchanged,
    /// Migrate it.
    Migrate,
    /// Migrate it, or make it if there is none.
    Create,
}

impl Database {
    /// The same database, with any relative path in it taken from `folder`.
    pub fn within(&self, folder: &Path) -> Self {
        match self {
            Self::File(file) => Self::File(folder.join(file)),
            Self::Postgres(url) => Self::Postgres(url.within(folder)),
        }
    }

    /// The same database, with a path relative to `folder` if it is a file in there.
    pub fn relative_to(&self, folder: &Path) -> Self {
        let Self::File(file) = self else { return self.clone() };
        let file = real_path(file);
        Self::File(file.strip_prefix(real_path(folder)).unwrap_or(&file).into())
    }

    /// The same database with any password from `PGPASSWORD`, for a process that lacks it.
    pub fn with_password(&self) -> Self {
        match self {
            Self::File(_) => self.clone(),
            Self::Postgres(url) => Self::Postgres(url.with_password()),
        }
    }

    /// Whether it is a URL that holds a password.
    pub fn has_password(&self) -> bool {
        matches!(self, Self::Postgres(url) if url.has_password())
    }

    /// Whether both name the same room, with or without a password.
    pub fn is(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::File(one), Self::File(other)) => real_path(one) == real_path(other),
            (Self::Postgres(one), Self::Postgres(other)) => one.to_string() == other.to_string(),
            _ => false,
        }
    }

    /// Opens its room. A password may also come from `PGPASSWORD`.
    pub fn open(&self, mode: OpenMode) -> Result<Room> {
        let file = match self {
            Self::File(file) => file,
            Self::Postgres(url) => return url.with_password().open(mode).inspect(notify::attach),
        };
        let store = match mode {
            OpenMode::Unchanged => SqliteStore::open_current(file),
            OpenMode::Migrate => SqliteStore::open(file),
            OpenMode::Create => SqliteStore::open_or_create(file),
        };
        if mode == OpenMode::Create && store.is_ok() {
            super::keep_out_of_git(self);
        }
        store.map(Room::new).inspect(notify::attach).map_err(with_advice)
    }
}

/// The path without `..` or links, which may lead through a worktree that is later deleted.
fn real_path(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.into())
}

/// The text, if it is meant for a server. Whatever may hold a password counts, so that a mistyped
/// URL is never shown as a path. What starts with `/`, `./` or `../` is always a file.
fn as_url(text: &Path) -> Option<&str> {
    if ["/", ".", ".."].iter().any(|start| text.starts_with(start)) {
        return None;
    }
    let text = text.to_str()?;
    let has_keyword = ["://", "password=", "host=", "dbname="].iter().any(|it| text.contains(it));
    let has_login = text.split_once(':').is_some_and(|(_, rest)| rest.contains('@'));
    (has_keyword || has_login).then_some(text)
}

pub(super) fn with_advice(error: StoreError) -> Error {
    let (code, advice) = match &error {
        StoreError::Missing(_) => (Code::NoRoom, "a person makes one with `relayroom init`"),
        StoreError::Unavailable(cause) if cause.contains("password missing") => {
            (Code::Storage, "set PGPASSWORD")
        }
        StoreError::Unavailable(cause) if cause.contains("password authentication") => (
            Code::Storage,
            "if the password has changed, give the new one to `relayroom connect CLIENT --db URL`",
        ),
        StoreError::Unavailable(cause) if cause.contains("UnknownIssuer") => {
            (Code::Storage, "add sslrootcert=FILE to the URL to trust the server's authority")
        }
        _ => return error.into(),
    };
    Error::new(code, format!("{error}; {advice}")).with_source(error)
}

/// Reads what a user or a binding wrote. This is the only place that tells a path from a URL.
impl<P: Into<PathBuf>> From<P> for Database {
    fn from(text: P) -> Self {
        let text = text.into();
        match as_url(&text) {
            Some(url) => Self::Postgres(ServerUrl::new(url)),
            None => Self::File(text),
        }
    }
}

impl Serialize for Database {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            // Without `./` it would be read back as a URL.
            Self::File(file) if as_url(file).is_some() => {
                Path::new(".").join(file).serialize(serializer)
            }
            Self::File(file) => file.serialize(serializer),
            Self::Postgres(url) => url.secret_text().serialize(serializer),
        }
    }
}

impl fmt::Display for Database {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File(file) => file.display().fmt(f),
            Self::Postgres(url) => url.fmt(f),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    const FILES: [&str; 5] = ["room.db", "a@b:c.db", "./a:b@c.db", "../host=a.db", "/a:b@c.db"];
    const URLS: [&str; 4] = [
        "postgres://u:hunter2@h/d",
        "postgre://u:hunter2@h/d",
        "u:hunter2@h/d",
        "host=h password=hunter2",
    ];

    #[test]
    fn a_name_that_looks_like_a_url_is_a_file_when_written_as_a_path() {
        for text in FILES {
            assert_eq!(Database::from(text), Database::File(text.into()));
        }
    }

    #[test]
    fn a_password_is_not_shown_even_in_a_mistyped_url() {
        for text in URLS {
            let database = Database::from(text);
            let shown = format!("{database} {database:?}");
            assert!(!shown.contains("hunter2"), "{shown}");
        }
    }

    #[test]
    fn a_database_is_stored_as_it_was_written() {
        for text in FILES.into_iter().chain(URLS) {
            assert_eq!(json!(Database::deserialize(json!(text)).unwrap()), text);
        }
    }

    #[test]
    fn a_file_that_was_made_relative_is_still_a_file_when_read_back() {
        let relative = Database::from("/absent/a:b@c.db").relative_to("/absent".as_ref());
        let read_back = Database::deserialize(json!(relative)).unwrap();
        assert_eq!(read_back, Database::File("./a:b@c.db".into()));
    }
}
