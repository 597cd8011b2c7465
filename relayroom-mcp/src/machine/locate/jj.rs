//! Workspaces of Jujutsu (`jj`). One has no `.git`, but leads to the git repository behind it.

use super::Worktree;
use std::{fs, path::Path};

/// Git allows this in no worktree's name, so it ends a workspace's.
const NAME_ENDING: char = ':';

/// The workspace whose top folder this is.
pub(super) fn workspace(root: &Path) -> Option<Worktree> {
    let dot_jj = root.join(".jj");
    let mut repo = dot_jj.join("repo");
    let is_main = repo.metadata().ok()?.is_dir();
    if !is_main {
        // One that has been given a room of its own keeps it.
        if root.join(".relayroom").is_dir() {
            return None;
        }
        repo = dot_jj.join(fs::read_to_string(&repo).ok()?.trim());
    }
    let store = repo.join("store");
    let target = fs::read_to_string(store.join("git_target")).ok()?;
    let common_dir = store.join(target.trim()).canonicalize().ok()?;
    let git_dir = if is_main { common_dir.clone() } else { dot_jj };
    Some(Worktree { root: root.into(), git_dir, common_dir })
}

/// The main workspace, if this git folder is one that jj keeps to itself.
pub(super) fn main_root(common_dir: &Path) -> Option<&Path> {
    common_dir.ancestors().nth(4).filter(|_| common_dir.ends_with(".jj/repo/store/git"))
}

/// What stands for git's name for a worktree, if this is a further workspace.
pub(super) fn workspace_name(worktree: &Worktree) -> Option<String> {
    let folder = worktree.root.file_name().filter(|_| worktree.git_dir.ends_with(".jj"))?;
    Some(format!("{}{NAME_ENDING}", folder.to_string_lossy()))
}

/// Whether the name is a workspace's, of which git has no record.
pub(super) fn names_a_workspace(name: &str) -> bool {
    name.ends_with(NAME_ENDING)
}
