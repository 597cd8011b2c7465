//! Small JSON files that processes on one machine share. They are private, and never half-written.

use relayroom_core::{Code, Error, Result};
use serde::{Serialize, de::DeserializeOwned};
use std::fs::{self, DirBuilder, File, OpenOptions};
use std::io::ErrorKind::{NotADirectory, NotFound};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::{io, io::Write, path::Path};

/// The file's value, or the default if there is no file.
pub fn load<T: DeserializeOwned + Default>(path: &Path) -> Result<T> {
    let failed = |error: io::Error| {
        let path = path.display();
        let advice = "delete it, and run `relayroom connect` again";
        Error::new(Code::Storage, format!("cannot read {path}: {error}; {advice}"))
    };
    match fs::read(path) {
        Ok(bytes) => serde_json::from_slice(&bytes).map_err(|error| failed(error.into())),
        Err(error) if matches!(error.kind(), NotFound | NotADirectory) => Ok(T::default()),
        Err(error) => Err(failed(error)),
    }
}

/// Changes the file's value, while no other process does.
pub fn edit<T: DeserializeOwned + Serialize + Default, R>(
    path: &Path,
    change: impl FnOnce(&mut T) -> R,
) -> Result<R> {
    let failed =
        |error| Error::new(Code::Storage, format!("cannot write {}: {error}", path.display()));
    let lock = open(&path.with_extension("lock")).map_err(failed)?;
    lock.lock().map_err(failed)?;
    let mut value = load(path)?;
    let result = change(&mut value);
    replace(path, &value).map_err(failed)?;
    Ok(result)
}

fn replace(path: &Path, value: &impl Serialize) -> io::Result<()> {
    let mut draft = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
    draft.write_all(&serde_json::to_vec_pretty(value)?)?;
    draft.as_file().sync_data()?;
    draft.persist(path)?;
    Ok(())
}

/// Opens a file for writing, making it and its folder if need be.
pub(crate) fn open(path: &Path) -> io::Result<File> {
    let mut options = OpenOptions::new();
    options.write(true).create(true).truncate(false).mode(0o600);
    if let Ok(file) = options.open(path) {
        return Ok(file);
    }
    DirBuilder::new().recursive(true).mode(0o700).create(path.parent().unwrap_or(path))?;
    options.open(path)
}
