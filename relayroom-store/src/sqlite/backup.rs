use super::{Connection, private_file};
use crate::StoreError;
use std::{fs, path::Path};

/// Copies one moment of the room to a new, private file, while others go on writing.
pub(super) fn write(connection: &Connection, to: &Path) -> Result<(), StoreError> {
    let cannot = |error: std::io::Error| {
        StoreError::Unavailable(format!("cannot write {}: {error}", to.display()))
    };
    // It gets its name only once it is whole, and a link never replaces a file.
    let draft = std::path::absolute(to)
        .map_err(cannot)?
        .with_added_extension(format!("{}.partial", std::process::id()));
    private_file().create_new(true).open(&draft).map_err(cannot)?;
    let copy = || {
        connection.copy_into(&draft)?;
        Connection::open(&draft)?.run_all("PRAGMA journal_mode = WAL")?;
        fs::File::open(&draft)
            .and_then(|file| file.sync_all())
            .and_then(|()| fs::hard_link(&draft, to))
            .map_err(cannot)
    };
    let copied = copy();
    let _ = fs::remove_file(&draft);
    copied
}
