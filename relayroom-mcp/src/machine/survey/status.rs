//! Which files git finds edited, and which of those are worth a warning.

use crate::machine::{clients::Client, locate::Worktree};
use relayroom_core::files::repository_path;
use std::collections::BTreeSet;
use std::process::{Command, Stdio};

/// Tools write these, and merging them is a matter of running the tool again.
const LOCK_FILES: [&str; 6] = [".lock", ".lockb", ".lockfile", "-lock.json", "-lock.yaml", ".sum"];
const NAMED_LOCK_FILES: [&str; 4] =
    ["npm-shrinkwrap.json", "packages.lock.json", ".terraform.lock.hcl", "Package.resolved"];

/// More paths than this might not fit on a command line.
const MAX_ARGUMENTS: usize = 500;

pub(super) fn is_lock_file(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    LOCK_FILES.iter().any(|ending| name.ends_with(ending)) || NAMED_LOCK_FILES.contains(&name)
}

/// The files with uncommitted edits, perhaps only among `paths` if any are given.
/// Git leaves out ignored ones.
pub(super) fn edited(worktree: &Worktree, paths: &[String]) -> Option<BTreeSet<String>> {
    let mut git = Command::new("git");
    // It must never hold the index's lock against the agent, nor take more than one core.
    git.args(["--no-optional-locks", "--literal-pathspecs", "-c", "core.preloadIndex=false"]);
    git.args(["status", "--porcelain", "-z", "--no-renames"]);
    git.args(["--untracked-files=all", "--ignore-submodules", "--"])
        .args(if paths.len() > MAX_ARGUMENTS { &[] } else { paths });
    git.current_dir(&worktree.root)
        .env("GIT_DIR", &worktree.git_dir)
        .env("GIT_WORK_TREE", &worktree.root)
        .env_remove("GIT_INDEX_FILE");
    let output = git.stdin(Stdio::null()).output().ok().filter(|it| it.status.success())?;

    // Every worktree has these until they are committed, since `connect` or a client wrote them.
    let settings = Client::ALL.iter().flat_map(|client| client.settings());
    let client_paths: Vec<_> = settings.map(|file| file.owned_prefix()).collect();
    let path_of = |line: &[u8]| {
        let (state, path) = str::from_utf8(line).ok()?.split_at_checked(3)?;
        // An untracked folder is another repository or worktree.
        let is_clutter = state == "?? "
            && (path.ends_with('/') || client_paths.iter().any(|it| path.starts_with(it)));
        repository_path(path).ok().filter(|path| !is_clutter && !is_lock_file(path))
    };
    let lines = output.stdout.split(|&byte| byte == 0);
    Some(lines.filter_map(path_of).collect())
}
