//! Where RelayRoom keeps its own files: in git's common directory or, outside git, in `.relayroom`.

use super::git::{self, Worktree};
use super::{ROOM_FILE, bindings};
use relayroom_core::store::ownership;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{fs, io};

const OUTSIDE_GIT: &str = ".relayroom";

/// The state folder for `folder`. There may be none there yet.
pub(super) fn find(folder: &Path, worktree: Option<&Worktree>) -> PathBuf {
    let Some(worktree) = worktree else { return outside_git(folder) };
    let in_git = worktree.common_dir.join("relayroom");
    if holds_state(&in_git) {
        return in_git;
    }
    let main_root = worktree.main_root();
    let within = folder.ancestors().take_while(|it| it.starts_with(&worktree.root));
    let mut earlier = within.chain([main_root]).map(|it| it.join(OUTSIDE_GIT));
    let Some(earlier) = earlier.find(|it| was_made_here(it, worktree)) else { return in_git };
    hide(&earlier);
    if earlier.parent() == Some(main_root)
        && let Err(error) = move_into_git(&earlier, &in_git)
    {
        tracing::debug!(%error, "the room was not moved into git's folder");
    }
    if holds_state(&in_git) { in_git } else { earlier }
}

/// The nearest `.relayroom` at or above `folder`, or else the one that `init` would make there.
fn outside_git(folder: &Path) -> PathBuf {
    let mut candidates = folder.ancestors().map(|ancestor| ancestor.join(OUTSIDE_GIT));
    if let Some(found) = candidates.find(|candidate| candidate.is_dir()) {
        hide(&found);
        return found;
    }
    let new = folder.join(OUTSIDE_GIT);
    // A link into a `.git` that has since been deleted would be in the way of a new room.
    if fs::read_link(&new).is_ok_and(|target| target.ends_with(".git/relayroom"))
        && let Err(error) = fs::remove_file(&new)
    {
        tracing::debug!(%error, "the dead link stays");
    }
    new
}

pub(super) fn holds_state(folder: &Path) -> bool {
    [ROOM_FILE, bindings::FILE].iter().any(|file| folder.join(file).exists())
}

/// Whether it was made before `git init`. One that came with a checkout is a stranger's, whose
/// entries nobody here has vouched for. That one is tracked, and no older than the repository.
fn was_made_here(folder: &Path, worktree: &Worktree) -> bool {
    let is_private = |it: fs::Metadata| it.is_dir() && it.permissions().mode() & 0o077 == 0;
    let birth = |folder: &Path| folder.metadata().and_then(|it| it.created()).ok();
    let births = || birth(folder).zip(birth(&worktree.common_dir));
    folder.symlink_metadata().is_ok_and(is_private)
        && holds_state(folder)
        && (births().is_some_and(|(room, repository)| room < repository) || is_untracked(folder))
}

fn is_untracked(folder: &Path) -> bool {
    let mut git = Command::new("git");
    git.arg("ls-files").current_dir(folder).stdin(Stdio::null());
    git.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE").env_remove("GIT_INDEX_FILE");
    git.output().is_ok_and(|listed| listed.status.success() && listed.stdout.is_empty())
}

/// Out of reach of `git clean`. The link is for processes that are running.
fn move_into_git(earlier: &Path, in_git: &Path) -> io::Result<()> {
    fs::rename(earlier, in_git)?;
    let root = earlier.parent().unwrap_or(earlier);
    symlink(in_git.strip_prefix(root).unwrap_or(in_git), earlier)?;
    ownership::inherit(earlier);
    git::exclude(earlier, &[""])
}

/// Makes any repository, present or future, ignore the folder if it is a `.relayroom`.
pub(super) fn hide(folder: &Path) {
    let file = folder.join(".gitignore");
    if !folder.ends_with(OUTSIDE_GIT) || file.symlink_metadata().is_ok() {
        return;
    }
    match fs::write(&file, "*\n") {
        Ok(()) => ownership::inherit(&file),
        Err(error) => tracing::debug!(%error, "git was not told to ignore the room"),
    }
}
