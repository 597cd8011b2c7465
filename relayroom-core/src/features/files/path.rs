//! Paths from the top of the repository.
//!
//! In a project's first repository, the room stores just that. In any other it stores
//! `//NAME/PATH`, which no path of the first can be.

use crate::base::mask::mask;
use crate::{Error, Name, Result, clip, limits};
use relayroom_store::records::FileMark;

/// The one way of writing a path from the top of the repository, or a refusal if it is not such a
/// path.
pub fn repository_path(path: &str) -> Result<String> {
    let steps: Vec<_> = path.split('/').filter(|step| !matches!(*step, "" | ".")).collect();
    if path.starts_with('/')
        || steps.is_empty()
        || steps.contains(&"..")
        || steps.iter().any(|step| is_private(step))
    {
        return Err(outside(path));
    } else if path.contains(char::is_control) {
        return Err(Error::invalid(format!(
            "the path {:?} holds a control character",
            clip(path, 80)
        )));
    }
    let path = steps.join("/");
    limits::at_most("a path", path.len(), limits::PATH_BYTES, "bytes").map(|()| path)
}

/// A path as the room stores it.
pub(super) fn qualified(repository: Option<&Name>, path: &str) -> String {
    repository.map_or_else(|| path.into(), |name| format!("//{name}/{path}"))
}

/// The repository of a stored path, unless it is the first, and the path within it.
pub(super) fn split(stored: &str) -> (Option<Name>, &str) {
    let named = stored.strip_prefix("//").and_then(|rest| rest.split_once('/'));
    named.and_then(|(name, path)| Some((Some(name.parse().ok()?), path))).unwrap_or((None, stored))
}

/// Like [`repository_path`], for a path that may name its repository.
pub(crate) fn stored_path(path: &str) -> Result<String> {
    let (repository, path) = split(path);
    Ok(qualified(repository.as_ref(), &repository_path(path)?))
}

/// Whether a folder of this name is git's or RelayRoom's own.
pub(super) fn is_private(name: &str) -> bool {
    [".git", ".relayroom"].iter().any(|it| name.eq_ignore_ascii_case(it))
}

/// The files as an entry keeps them: each once, under its proper path.
pub(crate) fn for_entry(given: Vec<FileMark>) -> Result<Vec<FileMark>> {
    limits::at_most("paths", given.len(), limits::LIST_ITEMS, "items")?;
    let mut files: Vec<FileMark> = Vec::new();
    for FileMark { path, hash } in given {
        let path = stored_path(&path)?;
        super::glob::check(&path)?;
        if mask(&path) != path {
            return Err(Error::invalid("one of the paths looks as if it holds a secret"));
        } else if files.iter().all(|known| known.path != path) {
            files.push(FileMark { path, hash });
        }
    }
    Ok(files)
}

pub(super) fn outside(path: &str) -> Error {
    Error::invalid(format!(
        "{:?} is not among the repository's files; give a path from its top that stays inside it",
        clip(path, 200)
    ))
}
