//! Where a file, a folder or a glob's files have moved to.

use super::branch::{Branch, is_within};
use relayroom_core::files::{fixed_folder, repository_path};
use std::collections::BTreeMap;

const MAX_RENAMES: usize = 20;

/// The path's name at the tip, given the commit that removed it. It goes a commit at a time, since
/// later edits can leave a file with no likeness to what it was.
pub(super) fn follow(branch: &Branch<'_>, path: &str, mut removal: String) -> Option<String> {
    let mut path = path.to_owned();
    for _ in 0..MAX_RENAMES {
        path = repository_path(&moved(&path, &branch.renames(&removal)?)?).ok()?;
        if branch.has(&path) {
            return Some(path);
        }
        removal = branch.removal(&path, None)?;
    }
    None
}

/// A folder, or that of a glob, is where most of its files went.
fn moved(path: &str, renames: &BTreeMap<String, String>) -> Option<String> {
    if let Some(file) = renames.get(path) {
        return Some(file.clone());
    }
    let is_folder = renames.keys().any(|old| old.starts_with(&format!("{path}/")));
    let folder = if is_folder { path.into() } else { fixed_folder(path) };
    let mut votes = BTreeMap::<_, usize>::new();
    for (old, new) in renames.iter().filter(|(old, _)| is_within(old, path)) {
        if let Some(target) = old.strip_prefix(&folder).and_then(|rest| new.strip_suffix(rest)) {
            *votes.entry(target).or_default() += 1;
        }
    }
    let (target, _) = votes.into_iter().max_by_key(|&(_, count)| count)?;
    Some(format!("{target}{}", &path[folder.len()..]))
}
