//! Small JSON files that processes on one machine share. They are private, and never half-written.

use relayroom_core::store::ownership;
use relayroom_core::{Code, Error, Result};
use serde::{Serialize, de::DeserializeOwned};
use std::fs::{self, File, OpenOptions};
use std::io::ErrorKind::{NotADirectory, NotFound, PermissionDenied};
use std::os::unix::fs::OpenOptionsExt;
use std::{io, io::Write, path::Path};

/// The file's value, or the default if there is no file.
pub fn load<T: DeserializeOwned + Default>(path: &Path) -> Result<T> {
    let failed = |error: io::Error| {
        let path = path.display();
        let advice = match error.kind() {
            PermissionDenied => "if it is root's, take it and its folder back with `sudo chown`",
            _ => "delete it, and run `relayroom connect` again",
        };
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
    let _lock = lock(path)?;
    let mut value = load(path)?;
    let result = change(&mut value);
    save(path, &value)?;
    Ok(result)
}

/// Waits for the lock that goes with a file, and holds it until the result is dropped.
pub(crate) fn lock(path: &Path) -> Result<File> {
    let lock = open(&path.with_extension("lock")).and_then(|it| it.lock().map(|()| it));
    lock.map_err(|error| cannot_write(path, &error))
}

/// Replaces the file's value, for a caller that holds its lock.
pub(crate) fn save(path: &Path, value: &impl Serialize) -> Result<()> {
    replace(path, value).map_err(|error| cannot_write(path, &error))
}

pub(super) fn cannot_write(path: &Path, error: &io::Error) -> Error {
    Error::new(Code::Storage, format!("cannot write {}: {error}", path.display()))
}

fn replace(path: &Path, value: &impl Serialize) -> io::Result<()> {
    let mut draft = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
    draft.write_all(&serde_json::to_vec_pretty(value)?)?;
    draft.as_file().sync_data()?;
    ownership::inherit(draft.path());
    draft.persist(path)?;
    Ok(())
}

/// Opens a file for writing, making it and its folder if need be.
pub fn open(path: &Path) -> io::Result<File> {
    let mut options = OpenOptions::new();
    options.write(true).create(true).truncate(false).mode(0o600);
    let file = options.open(path).or_else(|_| {
        check_not_abandoned(path)?;
        ownership::create_folders(path.parent().unwrap_or(path), 0o700)?;
        options.open(path)
    })?;
    ownership::inherit(path);
    Ok(file)
}

/// Fails if what held RelayRoom's own folder is gone. A process that outlives its repository's
/// name, or its worktree, must not make them again.
fn check_not_abandoned(path: &Path) -> io::Result<()> {
    let is_own = |folder: &&Path| folder.ends_with("relayroom") || folder.ends_with(".relayroom");
    match path.ancestors().find(is_own).and_then(Path::parent) {
        Some(holder) => fs::metadata(holder).map(drop),
        None => Ok(()),
    }
}
