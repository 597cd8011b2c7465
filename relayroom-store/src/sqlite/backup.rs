use super::{Connection, generation::Generation, private_file};
use crate::StoreError;
use std::path::{Path, PathBuf};
use std::{fs, io};

/// Copies one moment of the room to a new, private file, while others go on writing.
pub(super) fn write(connection: &Connection, to: &Path) -> Result<(), StoreError> {
    let cannot = |error: io::Error| {
        StoreError::failed(format!("cannot write {}: {error}", to.display()), error)
    };
    // It gets its name only once it is whole, and a link never replaces a file.
    let draft = draft_of(to).map_err(cannot)?;
    private_file().create_new(true).open(&draft).map_err(cannot)?;
    crate::ownership::inherit(&draft);
    let copy = || {
        connection.copy_into(&draft)?;
        let copy = Connection::open(&draft)?;
        Generation::unrelated().store(&copy)?;
        copy.run_all("PRAGMA journal_mode = WAL")?;
        drop(copy);
        fs::File::open(&draft)
            .and_then(|file| file.sync_all())
            .and_then(|()| fs::hard_link(&draft, to))
            .and_then(|()| sync_name(&draft))
            .map_err(cannot)
    };
    let copied = copy();
    discard(&draft);
    copied
}

/// Like [`write`], in place of what an earlier attempt left: a copy that may be out of date by now,
/// or the drafts of one that was killed. No other process may be writing to `to`.
pub(super) fn replace(connection: &Connection, to: &Path) -> Result<(), StoreError> {
    discard(to);
    let start = format!("{}.", to.display());
    for file in fs::read_dir(to.parent().unwrap_or(to))? {
        let file = file?.path();
        if file.to_string_lossy().strip_prefix(&start).is_some_and(|end| end.contains(".partial")) {
            discard(&file);
        }
    }
    write(connection, to)
}

/// Deletes a copy, with the log that opening it may have left.
pub(super) fn delete(copy: &Path) -> Result<(), StoreError> {
    for suffix in ["-wal", "-shm"] {
        let mut file = copy.as_os_str().to_owned();
        file.push(suffix);
        discard(file.as_ref());
    }
    fs::remove_file(copy).map_err(|error| {
        StoreError::failed(format!("cannot delete {}: {error}", copy.display()), error)
    })
}

/// The name under which this process writes `file`, until it is whole.
pub(super) fn draft_of(file: &Path) -> io::Result<PathBuf> {
    Ok(std::path::absolute(file)?.with_added_extension(format!("{}.partial", std::process::id())))
}

/// Makes the names in a file's folder outlast a crash.
pub(super) fn sync_name(file: &Path) -> io::Result<()> {
    fs::File::open(std::path::absolute(file)?.parent().unwrap_or(file))?.sync_all()
}

pub(super) fn discard(file: &Path) {
    if let Err(error) = fs::remove_file(file) {
        tracing::debug!(%error, file = %file.display(), "cannot remove a file");
    }
}
