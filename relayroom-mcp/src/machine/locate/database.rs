use super::variable;
use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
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
            ["://", "password=", "host=", "dbname="].iter().any(|sign| text.contains(sign))
                || text.split_once(':').is_some_and(|(_, rest)| rest.contains('@'))
        };
        self.0.to_str().filter(|_| self.0.is_relative()).filter(is_url)
    }

    /// The same database, with a relative path taken from `folder`.
    pub fn within(&self, folder: &Path) -> Self {
        let Some(url) = self.url() else { return Self(folder.join(&self.0)) };
        let is_relative =
            |file: &str| !["/", "%2F", "system"].iter().any(|it| file.starts_with(it));
        match url.split_once("sslrootcert=") {
            Some((before, rest)) if is_relative(rest) => {
                let folder =
                    percent_encode(folder.as_os_str().as_encoded_bytes(), NON_ALPHANUMERIC);
                format!("{before}sslrootcert={folder}/{rest}").into()
            }
            _ => self.clone(),
        }
    }

    /// Undoes [`within`](Self::within), if it is in that folder.
    pub fn relative_to(&self, folder: &Path) -> Self {
        let Self(real) = self.real();
        let folder = folder.canonicalize().unwrap_or_else(|_| folder.into());
        Self(real.strip_prefix(folder).unwrap_or(&real).into())
    }

    /// Without `..` or links, which may lead through a worktree that is later deleted.
    fn real(&self) -> Self {
        self.file().and_then(|file| file.canonicalize().ok()).map_or_else(|| self.clone(), Self)
    }

    /// The same database, with any password from `PGPASSWORD`, for a process that will not inherit it.
    pub fn with_password(&self) -> Self {
        let Some((url, password)) = self.url().zip(variable("PGPASSWORD")) else {
            return self.clone();
        };
        let separator = if url.contains('?') { '&' } else { '?' };
        let password = percent_encode(password.as_bytes(), NON_ALPHANUMERIC);
        if self.has_password() {
            self.clone()
        } else {
            format!("{url}{separator}password={password}").into()
        }
    }

    /// Whether it is a URL that holds a password.
    pub fn has_password(&self) -> bool {
        self.url().is_some_and(postgres::has_password)
    }

    /// Whether both name the same room, with or without a password.
    pub fn is(&self, other: &Self) -> bool {
        self.real().to_string() == other.real().to_string()
    }

    /// Opens its room. A password may also come from `PGPASSWORD`.
    pub fn open(&self, opening: Opening) -> Result<Room> {
        let room = match (self.with_password().url(), opening) {
            (Some(url), _) => postgres::open(url, opening)?,
            (None, Opening::AsItIs) => SqliteStore::open_current(&self.0).map(Room::new),
            (None, Opening::Migrating) => SqliteStore::open(&self.0).map(Room::new),
            (None, Opening::Creating) => SqliteStore::open_or_create(&self.0).map(Room::new),
        };
        room.map_err(with_advice)
    }
}

fn with_advice(error: StoreError) -> Error {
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
    Error::new(code, format!("{error}; {advice}"))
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

    pub(super) fn has_password(url: &str) -> bool {
        url.parse::<PostgresUrl>().is_ok_and(|url| url.has_password())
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

    pub(super) fn has_password(_: &str) -> bool {
        false
    }
}
