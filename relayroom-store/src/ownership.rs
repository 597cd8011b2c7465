//! What root makes among a user's files is given to that user, or one command under `sudo` would
//! lock them out. SQLite does the same for its own side files. **This is not public API.**

use std::fs::DirBuilder;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, lchown};
use std::{io, path::Path};

const ROOT: u32 = 0;

/// If `path` is root's, gives it to the owner of its folder.
pub fn inherit(path: &Path) {
    let folder = path.parent().filter(|folder| !folder.is_empty()).unwrap_or(".".as_ref());
    copy(folder, path);
}

/// If `path` is root's, gives it to the owner of `model`.
pub fn copy(model: &Path, path: &Path) {
    let give = || {
        let made = path.symlink_metadata()?;
        // A second name may be one that the user gave to a file that must stay root's.
        if made.uid() != ROOT || (made.nlink() > 1 && !made.is_dir()) {
            return Ok(());
        }
        match model.metadata()? {
            model if model.uid() == ROOT => Ok(()),
            model => lchown(path, Some(model.uid()), Some(model.gid())),
        }
    };
    if let Err(error) = give() {
        tracing::debug!(%error, path = %path.display(), "the file keeps its owner");
    }
}

/// Makes a folder and any that are missing above it, each of which [inherits](inherit) its owner.
pub fn create_folders(path: &Path, mode: u32) -> io::Result<()> {
    let missing: Vec<_> =
        path.ancestors().take_while(|it| !it.is_empty() && !it.exists()).collect();
    DirBuilder::new().recursive(true).mode(mode).create(path)?;
    missing.into_iter().rev().for_each(inherit);
    Ok(())
}
