//! Small JSON files that processes on one machine share. They are private, and never half-written.

use relayroom_core::{Code, Error, Result};
use serde::{Serialize, de::DeserializeOwned};
use std::fs::{self, DirBuilder, File, OpenOptions};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::{io, path::Path};

/// The file's value, or the default if there is no file.
pub fn load<T: DeserializeOwned + Default>(path: &Path) -> Result<T> {
    match fs::read(path) {
        Err(error)
            if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) =>
        {
            Ok(T::default())
        }
        read => read.and_then(|bytes| Ok(serde_json::from_slice(&bytes)?)).map_err(|error| {
            Error::new(
                Code::Storage,
                format!(
                    "cannot read {}: {error}; delete it, and run `relayroom connect` again",
                    path.display()
                ),
            )
        }),
    }
}

/// Changes the file's value, while no other process does.
pub fn edit<T: DeserializeOwned + Serialize + Default, R>(
    path: &Path,
    change: impl FnOnce(&mut T) -> R,
) -> Result<R> {
    let failed =
        |error| Error::new(Code::Storage, format!("cannot write {}: {error}", path.display()));
    let _lock = open(&path.with_extension("lock"))
        .and_then(|lock| lock.lock().map(|()| lock))
        .map_err(failed)?;
    let mut value = load(path)?;
    let result = change(&mut value);
    let replace = || {
        let mut draft = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
        io::Write::write_all(&mut draft, &serde_json::to_vec_pretty(&value)?)?;
        draft.as_file().sync_data()?;
        draft.persist(path).map_err(io::Error::from)
    };
    replace().map(|_| result).map_err(failed)
}

/// Opens a file for writing, making it and its folder if need be.
pub(crate) fn open(path: &Path) -> io::Result<File> {
    let open =
        || OpenOptions::new().write(true).create(true).truncate(false).mode(0o600).open(path);
    open().or_else(|_| {
        DirBuilder::new()
            .recursive(true)
            .mode(0o700)
            .create(path.parent().unwrap_or(path))
            .and_then(|()| open())
    })
}
