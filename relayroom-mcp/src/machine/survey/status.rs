//! Which files git finds edited, and which of those are worth a warning.

use crate::machine::{clients::Client, locate::Worktree};
use relayroom_core::files::repository_path;
use std::collections::BTreeSet;
use std::process::{Command, Stdio};

/// Tools write these, and merging them is a matter of running the tool again.
const LOCK_FILES: [&str; 6] = [".lock", ".lockb", ".lockfile", "-lock.json", "-lock.yaml", ".sum"];
const NAMED_LOCK_FILES: [&str; 4] =
    ["npm-shrinkwrap.json", "packages.lock.json", ".terraform.lock.hcl", "Package.resolved"];
/// The branches that others start from. Git passes over those that a repository lacks.
const TRUNKS: [&str; 6] =
    ["origin/HEAD", "origin/main", "origin/master", "main", "master", "trunk"];

/// More paths than this might not fit on a command line.
const MAX_ARGUMENTS: usize = 500;

pub(super) fn is_lock_file(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    LOCK_FILES.iter().any(|ending| name.ends_with(ending)) || NAMED_LOCK_FILES.contains(&name)
}

/// Git, in the worktree.
pub(super) fn git(worktree: &Worktree) -> Command {
    let mut git = Command::new("git");
    // It must never hold the index's lock against the agent, nor take more than one core.
    git.args(["--no-optional-locks", "--literal-pathspecs", "-c", "core.preloadIndex=false"]);
    git.current_dir(&worktree.root)
        .env("GIT_DIR", &worktree.git_dir)
        .env("GIT_WORK_TREE", &worktree.root)
        .env_remove("GIT_INDEX_FILE")
        .stdin(Stdio::null());
    git
}

/// What git prints, unless it fails.
fn ask_git(worktree: &Worktree, arguments: &[&str]) -> Option<Vec<u8>> {
    let output = git(worktree).args(arguments).output().ok()?;
    output.status.success().then_some(output.stdout)
}

/// The files of the branch's latest commits that no trunk has, newest first.
pub(super) fn committed(worktree: &Worktree) -> Option<Vec<String>> {
    let mut arguments = vec!["log", "--max-count=50", "--name-only", "--format=", "-z"];
    arguments.extend(["--no-renames", "--no-show-signature", "--ignore-missing", "HEAD", "--not"]);
    arguments.extend(TRUNKS);
    arguments.push("--");
    let output = ask_git(worktree, &arguments)?;
    let mut seen = BTreeSet::new();
    let lines = output.split(|&byte| byte == 0).filter(|line| seen.insert(*line));
    Some(lines.filter_map(|line| repository_path(str::from_utf8(line).ok()?).ok()).collect())
}

/// The files with uncommitted edits, perhaps only among `paths` if any are given.
/// Git leaves out ignored ones.
pub(super) fn edited(worktree: &Worktree, paths: &[String]) -> Option<BTreeSet<String>> {
    let mut arguments = vec!["status", "--porcelain", "-z", "--no-renames"];
    arguments.extend(["--untracked-files=all", "--ignore-submodules", "--"]);
    if paths.len() <= MAX_ARGUMENTS {
        arguments.extend(paths.iter().map(String::as_str));
    }
    let output = ask_git(worktree, &arguments)?;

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
    let lines = output.split(|&byte| byte == 0);
    Some(lines.filter_map(path_of).collect())
}
