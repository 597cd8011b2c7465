//! The default branch's files, now and in the past. Nothing here changes the repository.

use crate::machine::locate::Worktree;
use crate::machine::survey::history::History;
use relayroom_core::Time;
use relayroom_core::files::{covers, hash_of_content, hash_of_folder, is_glob};
use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};

/// A version is looked for among this many of the latest commits to its path.
const MAX_VERSIONS: &str = "--max-count=50";
/// A larger file or folder is not read from git, and is judged by time alone.
const MAX_BYTES: u64 = 64 * 1024 * 1024;

/// Whether a file is the path, is in that folder, or matches that glob.
pub(super) fn is_within(file: &str, path: &str) -> bool {
    Path::new(file).starts_with(path) || (is_glob(path) && covers(path, file))
}

/// A file of a commit.
struct Blob {
    path: String,
    id: String,
    bytes: u64,
}

pub(super) struct Branch<'a> {
    git: History<'a>,
    /// Its latest commit.
    pub(super) tip: String,
    files: Vec<Blob>,
    /// The paths at which the worktree differs from the tip.
    edited: Vec<String>,
    /// By the ids of blobs.
    hashes: RefCell<HashMap<String, u64>>,
}

impl<'a> Branch<'a> {
    /// There is none before the first commit, or without git.
    pub(super) fn of(worktree: &'a Worktree) -> Option<Self> {
        let git = History(worktree);
        let tip = tip(&git)?;
        let edited = [
            git.text(&["diff", "--name-only", "--no-renames", "-z", &tip, "--"]),
            git.text(&["ls-files", "-z", "--others", "--exclude-standard"]),
        ];
        // The empty path stands for every file, if git cannot say.
        let edited = edited.map(|listing| listing.unwrap_or_else(|| "\0".into()));
        let edited = edited.iter().flat_map(|it| it.split_terminator('\0')).map(String::from);
        let files = blobs(&git, &tip, ".")?;
        Some(Self { git, tip, files, edited: edited.collect(), hashes: RefCell::default() })
    }

    pub(super) fn has(&self, path: &str) -> bool {
        self.files.iter().any(|file| is_within(&file.path, path))
    }

    /// Whether the worktree has the path just as the tip does.
    pub(super) fn is_checked_out(&self, path: &str) -> bool {
        !self.edited.iter().any(|file| file.is_empty() || is_within(file, path))
    }

    /// The hash of a file or a folder in a commit.
    pub(super) fn hash(&self, commit: &str, path: &str) -> Option<u64> {
        let mut files = blobs(&self.git, commit, path)?;
        if files.is_empty() || files.iter().map(|file| file.bytes).sum::<u64>() > MAX_BYTES {
            return None;
        }
        self.read(&files)?;
        let hashes = self.hashes.borrow();
        if files[0].path == path {
            return Some(hashes[&files[0].id]);
        }
        files.sort_by(|a, b| Path::new(&a.path).cmp(Path::new(&b.path)));
        Some(hash_of_folder(files.iter().map(|it| (&it.path[path.len() + 1..], hashes[&it.id]))))
    }

    /// Hashes those of the files that have not been hashed yet.
    fn read(&self, files: &[Blob]) -> Option<()> {
        let mut hashes = self.hashes.borrow_mut();
        let new: Vec<_> = files.iter().filter(|file| !hashes.contains_key(&file.id)).collect();
        let ids: String = new.iter().map(|file| format!("{}\n", file.id)).collect();
        let output = self.git.output(&["cat-file", "--batch"], ids.as_bytes())?;
        let mut rest = output.as_slice();
        for Blob { id, bytes, .. } in new {
            rest = rest.strip_prefix(format!("{id} blob {bytes}\n").as_bytes())?;
            let (content, after) = rest.split_at_checked(*bytes as usize)?;
            hashes.insert(id.clone(), hash_of_content(content).ok()?);
            rest = after.strip_prefix(b"\n")?;
        }
        Some(())
    }

    /// The latest commit that gave the path this hash.
    pub(super) fn version(&self, path: &str, hash: u64) -> Option<String> {
        let commits = self.git.text(&["rev-list", MAX_VERSIONS, &self.tip, "--", path])?;
        commits.lines().find(|commit| self.hash(commit, path) == Some(hash)).map(String::from)
    }

    /// The commit that was the tip at that time, or else the first.
    pub(super) fn as_of(&self, time: Time) -> Option<String> {
        let first = |limit: &str| {
            let commit = self.git.text(&["rev-list", "--first-parent", limit, "-1", &self.tip])?;
            Some(commit).filter(|commit| !commit.is_empty())
        };
        first(&format!("--min-age={}", seconds(time))).or_else(|| first("--max-parents=0"))
    }

    /// The latest commit that removed any file of the path, if one has since that time.
    pub(super) fn removal(&self, path: &str, since: Option<Time>) -> Option<String> {
        let since = format!("--max-age={}", since.map_or(0, seconds));
        // A glob is not in git's dialect, so it is matched here.
        let limit = if is_glob(path) { "." } else { path };
        let list = ["rev-list", "--first-parent", &since, &self.tip, "--", limit];
        let commits = self.git.text(&list)?;
        let diff = ["diff-tree", "--stdin", "-m", "-r", "-z", "--name-status", "--diff-filter=D"];
        let listing = self.git.output(&diff, format!("{commits}\n").as_bytes())?;
        let listing = String::from_utf8_lossy(&listing);
        let (mut fields, mut commit) = (listing.split('\0'), None);
        while let Some(field) = fields.next() {
            if field != "D" {
                commit = Some(field);
            } else if is_within(fields.next()?, path) {
                return commit.map(String::from);
            }
        }
        None
    }

    /// The files that a commit renamed, each with its new name.
    pub(super) fn renames(&self, commit: &str) -> Option<BTreeMap<String, String>> {
        let diff = ["diff-tree", "-r", "-z", "-M", "--name-status", "--diff-filter=R"];
        let listing = self.git.text(&[&diff[..], &[&format!("{commit}^"), commit]].concat())?;
        let fields: Vec<_> = listing.split('\0').collect();
        Some(fields.as_chunks::<3>().0.iter().map(|it| (it[1].into(), it[2].into())).collect())
    }

    /// What has changed at the paths since a commit, as a patch.
    pub(super) fn difference(&self, since: &str, paths: &[&str]) -> Option<String> {
        let mut diff = vec!["-c", "core.quotePath=false", "diff-tree", "--patch", "-M"];
        diff.extend(["--ignore-cr-at-eol", since, &self.tip, "--"]);
        diff.extend(paths);
        self.git.text(&diff)
    }
}

/// The default branch here or at `origin`, whichever is ahead. Where no branch is known to be the
/// default, the main worktree's stands in.
fn tip(git: &History<'_>) -> Option<String> {
    let Some(trunk) = git.trunk() else {
        return git.text(&["rev-parse", "--quiet", "--verify", "main-worktree/HEAD"]);
    };
    match (trunk.local, trunk.remote) {
        (Some(local), Some(remote)) => {
            let is_behind = git.fork_point(&local, &[&remote]).as_ref() == Some(&local);
            Some(if is_behind { remote } else { local })
        }
        (local, remote) => local.or(remote),
    }
}

fn blobs(git: &History<'_>, commit: &str, path: &str) -> Option<Vec<Blob>> {
    let listing = git.text(&["ls-tree", "-r", "-z", "--long", commit, "--", path])?;
    let read = |line: &str| {
        let (facts, path) = line.split_once('\t')?;
        let mut facts = facts.split_whitespace().skip(2);
        // A submodule has no size.
        Some(Blob {
            path: path.into(),
            id: facts.next()?.into(),
            bytes: facts.next()?.parse().ok()?,
        })
    };
    Some(listing.split('\0').filter_map(read).collect())
}

fn seconds(time: Time) -> u64 {
    SystemTime::from(time).duration_since(UNIX_EPOCH).unwrap_or_default().as_secs()
}
