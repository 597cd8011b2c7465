//! Going through a worktree's files.

use std::collections::VecDeque;
use std::fs;
use std::path::Path;

/// Whether a folder of this name holds others' code, or what a build made.
pub(crate) fn is_vendored(name: &str) -> bool {
    let names = ".git .relayroom .venv .yarn Pods bower_components node_modules site-packages \
                 target third-party third_party thirdparty vendor vendored venv";
    names.split(' ').any(|it| it == name)
}

/// The paths from `root` of all that is in `folder`, the shallowest first. It follows no link and
/// enters no vendored folder.
pub(super) fn walk(root: &Path, folder: String) -> impl Iterator<Item = String> {
    let mut folders = VecDeque::from([folder]);
    let listings = std::iter::from_fn(move || {
        let folder = folders.pop_front()?;
        let listing = fs::read_dir(root.join(&folder))
            .inspect_err(|error| tracing::debug!(%error, folder, "a folder was not listed"));
        let mut paths = Vec::new();
        for item in listing.into_iter().flatten().flatten() {
            let Ok(name) = item.file_name().into_string() else { continue };
            let path = if folder.is_empty() { name.clone() } else { format!("{folder}/{name}") };
            if item.file_type().is_ok_and(|it| it.is_dir()) && !is_vendored(&name) {
                folders.push_back(path.clone());
            }
            paths.push(path);
        }
        Some(paths)
    });
    listings.flatten()
}
