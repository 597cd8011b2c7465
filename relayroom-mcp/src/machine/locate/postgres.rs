//! A PostgreSQL server's URL. Only a build with the `postgres` feature can open one.

use crate::machine::variable;
use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use std::{fmt, path::Path};

/// The text that names a server, as the user wrote it. It never shows its password.
///
/// A mistake in it is reported when it is opened, because the parser of arguments would quote it.
#[derive(Clone, PartialEq, Eq)]
pub struct ServerUrl(String);

impl ServerUrl {
    pub(super) fn new(text: &str) -> Self {
        Self(text.into())
    }

    /// The whole text, with any password.
    pub(super) fn secret_text(&self) -> &str {
        &self.0
    }

    /// The same URL, with a relative `sslrootcert` taken from `folder`.
    pub(super) fn within(&self, folder: &Path) -> Self {
        let Some((before, file)) = self.0.split_once("sslrootcert=") else { return self.clone() };
        if ["/", "%2F", "system"].iter().any(|start| file.starts_with(start)) {
            return self.clone();
        }
        let folder = percent_encode(folder.as_os_str().as_encoded_bytes(), NON_ALPHANUMERIC);
        Self(format!("{before}sslrootcert={folder}/{file}"))
    }

    /// The same URL, with the password from `PGPASSWORD` if it has none of its own.
    pub(super) fn with_password(&self) -> Self {
        let Some(password) = variable("PGPASSWORD") else { return self.clone() };
        if self.has_password() {
            return self.clone();
        }
        let separator = if self.0.contains('?') { '&' } else { '?' };
        let password = percent_encode(password.as_bytes(), NON_ALPHANUMERIC);
        Self(format!("{}{separator}password={password}", self.0))
    }
}

impl fmt::Display for ServerUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.without_password().as_deref().unwrap_or("a URL"))
    }
}

impl fmt::Debug for ServerUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

#[cfg(feature = "postgres")]
mod supported {
    use super::ServerUrl;
    use crate::machine::locate::database::{OpenMode, with_advice};
    use relayroom_core::store::{PostgresStore, PostgresUrl};
    use relayroom_core::{Error, Result, Room};

    impl ServerUrl {
        pub(crate) fn open(&self, mode: OpenMode) -> Result<Room> {
            let url = self.parse()?;
            let store = match mode {
                OpenMode::Unchanged => PostgresStore::open_current(&url),
                OpenMode::Migrate => PostgresStore::open(&url),
                OpenMode::Create => PostgresStore::open_or_create(&url),
            };
            store.map(Room::new).map_err(with_advice)
        }

        pub(crate) fn has_password(&self) -> bool {
            self.parse().is_ok_and(|url| url.has_password())
        }

        pub(super) fn without_password(&self) -> Option<String> {
            self.parse().ok().map(|url| url.to_string())
        }

        fn parse(&self) -> Result<PostgresUrl> {
            self.0.parse().map_err(|form| Error::invalid(format!("the database: {form}")))
        }
    }
}

#[cfg(not(feature = "postgres"))]
mod unsupported {
    use super::ServerUrl;
    use crate::machine::locate::OpenMode;
    use relayroom_core::{Error, Result, Room};

    impl ServerUrl {
        pub(crate) fn open(&self, _: OpenMode) -> Result<Room> {
            Err(Error::invalid(
                "this build opens only files; use `relayroom mcp`, or install it with `--features \
                 postgres`",
            ))
        }

        pub(crate) fn has_password(&self) -> bool {
            false
        }

        pub(super) fn without_password(&self) -> Option<String> {
            None
        }
    }
}
