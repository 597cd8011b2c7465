//! Questions to git about commits. None changes a ref, an index, a file or git's objects.

use super::status::is_lock_file;
use crate::machine::locate::Worktree;
use relayroom_core::files::repository_path;
use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Seek, Write};
use std::path::PathBuf;
use std::{fs, process::Command};

/// What the default branch may be called, if the remote does not say.
const USUAL_NAMES: [&str; 3] = ["main", "master", "trunk"];
/// A squashed branch is looked for among this many of the later commits to its files.
const MAX_COMMITS: &str = "--max-count=500";
/// More paths than this might not fit on a command line.
const MAX_ARGUMENTS: usize = 500;

/// Changed files, each with the start of its new content's id, which is 0 if it is deleted.
pub(super) type Changes = BTreeMap<String, u64>;

/// What a worktree has checked out.
#[derive(Clone, Debug)]
pub(super) struct Head {
    pub(super) commit: String,
    /// In full, as in `refs/heads/main`.
    pub(super) branch: Option<String>,
}

/// The default branch.
#[derive(Debug, Default)]
pub(crate) struct Trunk {
    /// In full, as a local branch.
    pub(super) branch: String,
    /// Its commit here.
    pub(crate) local: Option<String>,
    /// Its commit at `origin`, when that was last fetched.
    pub(crate) remote: Option<String>,
}

/// The history of the repository that a worktree belongs to.
pub(crate) struct History<'a>(pub(crate) &'a Worktree);

impl History<'_> {
    /// The repository's worktrees that have a commit.
    pub(super) fn heads(&self) -> Option<Vec<(Worktree, Head)>> {
        let listing = self.text(&["worktree", "list", "--porcelain"])?;
        let mut worktrees = self.0.all();
        worktrees.push(self.0.clone());
        let real = |it: &Worktree| it.root.canonicalize().ok();
        let mut by_root: BTreeMap<_, _> = worktrees.iter().map(|it| (real(it), it)).collect();
        let read = |(position, record): (usize, &str)| {
            let field = |name| record.lines().find_map(|line| line.strip_prefix(name));
            // The main one comes first, and git does not always know where its files are.
            let worktree = match position {
                0 => worktrees.iter().rfind(|it| it.git_dir == self.0.common_dir)?,
                _ => by_root
                    .remove(&Some(PathBuf::from(field("worktree ")?).canonicalize().ok()?))?,
            };
            let commit = field("HEAD ").filter(|id| id.bytes().any(|digit| digit != b'0'))?;
            let head = Head { commit: commit.into(), branch: field("branch ").map(String::from) };
            Some((worktree.clone(), before_rebase(worktree).unwrap_or(head)))
        };
        Some(listing.split("\n\n").enumerate().filter_map(read).collect())
    }

    /// The default branch, if there is one by the remote's word or by a usual name.
    pub(crate) fn trunk(&self) -> Option<Trunk> {
        let named = self.text(&["symbolic-ref", "--quiet", "refs/remotes/origin/HEAD"]);
        let named = named.as_deref().and_then(|it| it.strip_prefix("refs/remotes/origin/"));
        named.into_iter().chain(USUAL_NAMES).find_map(|name| {
            let branch = format!("refs/heads/{name}");
            let remote = format!("refs/remotes/origin/{name}");
            let format = "--format=%(refname) %(objectname)";
            let listing = self.text(&["for-each-ref", format, &branch, &remote])?;
            let commits: BTreeMap<_, _> =
                listing.lines().filter_map(|line| line.split_once(' ')).collect();
            let commit = |name: &str| commits.get(name).map(ToString::to_string);
            let trunk = Trunk { local: commit(&branch), remote: commit(&remote), branch };
            (trunk.local.is_some() || trunk.remote.is_some()).then_some(trunk)
        })
    }

    /// The latest commit that `commit` shares with any of `others`.
    pub(crate) fn fork_point(&self, commit: &str, others: &[&str]) -> Option<String> {
        self.text(&[&["merge-base", commit], others].concat())
    }

    pub(super) fn changes(&self, from: &str, to: &str) -> Option<Changes> {
        let listing = self.text(&["diff-tree", "-r", "-z", "--no-renames", from, to])?;
        let fields: Vec<_> = listing.split('\0').collect();
        let read = |[status, path]: &[&str; 2]| {
            let content = status.split(' ').nth(3)?.get(..16)?;
            Some((followed(path)?, u64::from_str_radix(content, 16).ok()?))
        };
        Some(fields.as_chunks().0.iter().filter_map(read).collect())
    }

    /// Whether `trunks` have what `commit` changed since `fork`, squashed or commit by commit.
    pub(super) fn has_landed(
        &self,
        commit: &str,
        fork: &str,
        changes: &Changes,
        trunks: &[&str],
    ) -> Option<bool> {
        let mut paths = vec!["--"];
        paths.extend(changes.keys().take(MAX_ARGUMENTS).map(String::as_str));
        let patches_up_to = |tips: &[&str]| {
            let list = ["rev-list", "--no-merges", "--full-history", MAX_COMMITS];
            let commits = self.text(&[&list, tips, &["--not", fork], &paths].concat())?;
            self.patch_ids(&commits, &paths)
        };
        let landed = patches_up_to(trunks)?;
        if landed.is_empty() {
            return Some(false);
        }
        let is_among = |ids: BTreeSet<String>| !ids.is_empty() && ids.is_subset(&landed);
        let squashed = self.patch_ids(&format!("{commit} {fork}"), &paths)?;
        Some(is_among(squashed) || is_among(patches_up_to(&[commit])?))
    }

    /// An id for the change that each line's commit makes, to the parent that follows it if any.
    fn patch_ids(&self, commits: &str, paths: &[&str]) -> Option<BTreeSet<String>> {
        // Without context, so that others' changes nearby make no difference.
        let diff = [&["diff-tree", "--stdin", "--patch", "--unified=0"], paths].concat();
        let patches = self.output(&diff, format!("{commits}\n").as_bytes())?;
        let ids = String::from_utf8(self.output(&["patch-id", "--stable"], &patches)?).ok()?;
        Some(ids.lines().filter_map(|line| Some(line.split_once(' ')?.0.into())).collect())
    }

    /// The files on which a merge would fail. It is `None` if git cannot try, as before 2.38.
    pub(super) fn conflicts(&self, one: &str, other: &str) -> Option<BTreeSet<String>> {
        let try_merge = || {
            // The merge makes objects, which go to a folder of their own.
            let objects = tempfile::tempdir()?;
            let existing = self.0.common_dir.join("objects");
            fs::create_dir(objects.path().join("info"))?;
            let alternates = objects.path().join("info/alternates");
            fs::write(alternates, existing.as_os_str().as_encoded_bytes())?;
            self.git(&["merge-tree", "--write-tree", "--name-only", "--no-messages", "-z"])
                .args([one, other])
                .env("GIT_OBJECT_DIRECTORY", objects.path())
                .output()
        };
        let output = try_merge().inspect_err(|error| tracing::debug!(%error, "no merge")).ok()?;
        let listing = String::from_utf8_lossy(&output.stdout);
        let (_tree, paths) = listing.split_once('\0')?;
        let is_answer = matches!(output.status.code(), Some(0 | 1));
        is_answer.then(|| paths.split('\0').filter_map(followed).collect())
    }

    pub(crate) fn text(&self, arguments: &[&str]) -> Option<String> {
        let output = self.git(arguments).output().ok().filter(|it| it.status.success())?;
        Some(String::from_utf8_lossy(&output.stdout).trim_end_matches('\n').into())
    }

    pub(crate) fn output(&self, arguments: &[&str], input: &[u8]) -> Option<Vec<u8>> {
        // From a file, since two pipes could each wait for the other.
        let run = || -> io::Result<_> {
            let mut file = tempfile::tempfile()?;
            file.write_all(input)?;
            file.rewind()?;
            self.git(arguments).stdin(file).output()
        };
        let output = run().inspect_err(|error| tracing::debug!(%error, "git did not run")).ok()?;
        output.status.success().then_some(output.stdout)
    }

    fn git(&self, arguments: &[&str]) -> Command {
        let mut git = super::status::git(self.0);
        // A partial clone must not go to the network for this.
        git.args(arguments).env("GIT_NO_LAZY_FETCH", "1");
        git
    }
}

fn followed(path: &str) -> Option<String> {
    repository_path(path).ok().filter(|path| !is_lock_file(path))
}

/// Half-way through a rebase a branch lacks some of its commits, so it counts as it was before.
fn before_rebase(worktree: &Worktree) -> Option<Head> {
    ["rebase-merge", "rebase-apply"].into_iter().find_map(|folder| {
        let read = |name| fs::read_to_string(worktree.git_dir.join(folder).join(name)).ok();
        let branch = read("head-name").map(|name| name.trim().into());
        Some(Head { commit: read("orig-head")?.trim().into(), branch })
    })
}
