use relayroom_core::store::{SqliteStore, StoreError};
use relayroom_core::{Code, Error, Result, Room};
use serde::{Deserialize, Serialize};
use std::fmt;
use std::path::{Path, PathBuf};

/// A SQLite file or a `postgres://` URL. Only its serialised form holds a password.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Database(PathBuf);

/// What opening a room may do to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Opening {
    /// Nothing, so one from an earlier release is refused.
    AsItIs,
    /// Migrate it.
    Migrating,
    /// Migrate it, or make it if there is none.
    Creating,
}

impl Database {
    /// Its file, unless it is on a server.
    pub fn file(&self) -> Option<&Path> {
        self.url().is_none().then_some(&self.0)
    }

    /// Whatever may hold a password counts, so that a mistyped URL is never shown as a path.
    fn url(&self) -> Option<&str> {
        let is_url = |text: &&str| {
            text.contains("://")
                || text.contains("password=")
                || text.split_once(':').is_some_and(|(_, rest)| rest.contains('@'))
        };
        self.0.to_str().filter(is_url)
    }

    /// The same database, with a relative path taken from `folder`.
    pub fn within(&self, folder: &Path) -> Self {
        self.file().map_or_else(|| self.clone(), |file| Self(folder.join(file)))
    }

    /// Undoes [`within`](Self::within), if it is in that folder.
    pub fn relative_to(&self, folder: &Path) -> Self {
        Self(self.0.strip_prefix(folder).unwrap_or(&self.0).into())
    }

    /// Opens its room. A password may also come from `PGPASSWORD`.
    pub fn open(&self, opening: Opening) -> Result<Room> {
        let room = match (self.url(), opening) {
            (Some(url), _) => postgres::open(url, opening)?,
            (None, Opening::AsItIs) => SqliteStore::open_current(&self.0).map(Room::new),
            (None, Opening::Migrating) => SqliteStore::open(&self.0).map(Room::new),
            (None, Opening::Creating) => SqliteStore::open_or_create(&self.0).map(Room::new),
        };
        room.map_err(|error| match error {
            StoreError::Missing(_) => Error::new(
                Code::NoRoom,
                format!("{error}; a person makes one with `relayroom init`"),
            ),
            error => error.into(),
        })
    }
}

impl<P: Into<PathBuf>> From<P> for Database {
    fn from(path_or_url: P) -> Self {
        Self(path_or_url.into())
    }
}

impl fmt::Display for Database {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.url() {
            Some(url) => f.write_str(&postgres::show(url).unwrap_or("a URL".into())),
            None => self.0.display().fmt(f),
        }
    }
}

impl fmt::Debug for Database {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

#[cfg(feature = "postgres")]
mod postgres {
    use super::*;
    use relayroom_core::store::{PostgresStore, PostgresUrl};

    pub(super) fn open(url: &str, opening: Opening) -> Result<Result<Room, StoreError>> {
        let url: PostgresUrl =
            url.parse().map_err(|form| Error::invalid(format!("the database: {form}")))?;
        let url = url.or_password(crate::locate::variable("PGPASSWORD"));
        let open = if opening == Opening::Creating {
            PostgresStore::open_or_create
        } else {
            PostgresStore::open
        };
        Ok(open(&url).map(Room::new))
    }

    pub(super) fn show(url: &str) -> Option<String> {
        url.parse::<PostgresUrl>().ok().map(|url| url.to_string())
    }
}

#[cfg(not(feature = "postgres"))]
mod postgres {
    use super::*;

    pub(super) fn open(_: &str, _: Opening) -> Result<Result<Room, StoreError>> {
        Err(Error::invalid(
            "this build opens only files; use `relayroom mcp`, or install it with `--features \
             postgres`",
        ))
    }

    pub(super) fn show(_: &str) -> Option<String> {
        None
    }
}
