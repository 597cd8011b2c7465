//! Which entries' files have changed or gone on the default branch.
//!
//! An agent is told how an entry's files differ in its own worktree. An owner should be asked only
//! about what has been merged, so this reads the branch from git, whatever is checked out.

mod branch;
mod renames;

use super::locate::Location;
use branch::Branch;
use relayroom_core::files::{Checkout, FileMark, is_glob};
use relayroom_core::knowledge::{Marks, Origin};
use relayroom_core::{EntryId, MemberHandle, Result};
use serde::Serialize;
use std::fmt;

/// An entry that may no longer hold for its files.
#[derive(Clone, Debug, Serialize)]
pub struct Stale {
    /// The entry.
    pub id: EntryId,
    /// What has become of them.
    pub files: Vec<Drift>,
    /// Its files as a recheck stores them: under their new names, and without those that are gone.
    #[serde(skip)]
    pub rechecked: Vec<FileMark>,
}

/// What has become of one of an entry's paths.
#[derive(Clone, Debug, Serialize)]
pub struct Drift {
    /// The path.
    pub path: String,
    /// What happened.
    #[serde(flatten)]
    pub fate: Fate,
    /// The change as a patch. It is empty if git cannot give one.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub difference: String,
}

impl Drift {
    /// The lines of its difference, without those that only git needs.
    pub fn lines(&self) -> Vec<&str> {
        let is_header = |it: &&str| it.starts_with("diff --git ") || it.starts_with("index ");
        self.difference.lines().filter(|it| !is_header(it)).collect()
    }
}

impl fmt::Display for Drift {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.fate {
            Fate::Changed => write!(f, "{} has changed", self.path),
            Fate::Renamed(to) => write!(f, "{} is now {to}", self.path),
            Fate::Gone => write!(f, "{} is gone", self.path),
        }
    }
}

/// What happened to a path.
#[derive(Clone, Debug, Serialize)]
#[serde(tag = "fate", content = "to", rename_all = "camelCase")]
pub enum Fate {
    /// Its content is different.
    Changed,
    /// It has this name now, and perhaps other content.
    Renamed(String),
    /// It was removed.
    Gone,
}

/// The trusted entries that are stale in this repository. Other repositories' paths are left alone.
pub fn stale_entries(location: &Location, member: &MemberHandle) -> Result<Vec<Stale>> {
    let entries = member.trusted_marks().wait()?;
    if entries.is_empty() {
        return Ok(Vec::new());
    }
    let Some(judge) = Judge::at(location) else { return Ok(Vec::new()) };
    Ok(entries.iter().filter_map(|marks| judge.entry(marks)).collect())
}

/// What has become of one entry's files, if it is stale.
pub fn stale_entry(
    location: &Location,
    member: &MemberHandle,
    id: EntryId,
) -> Result<Option<Stale>> {
    let marks = member.marks(id).wait()?;
    Ok(Judge::at(location).and_then(|judge| judge.entry(&marks)))
}

/// Has a new revision hold for its files as they are now, under their present names, so that only
/// later changes are flagged. The revision stands without this, so a failure is only logged.
pub fn start_afresh(location: &Location, owner: &MemberHandle, revised: EntryId, new: EntryId) {
    let start = || {
        let old = owner.marks(revised).wait()?;
        if old.files.is_empty() {
            return Ok(());
        }
        let Some(judge) = Judge::at(location) else { return Ok(()) };
        let mut files = judge.entry(&old).map_or_else(|| old.files.clone(), |it| it.rechecked);
        for file in files.iter_mut().filter(|file| old.files.contains(file)) {
            let path = judge.checkout.to_own(&file.path);
            file.hash = path.and_then(|path| judge.checkout.hash(path));
        }
        owner.set_files(new, files).wait()
    };
    if let Err(error) = start() {
        tracing::debug!(%error, "the revision's files have no hashes");
    }
}

struct Judge<'a> {
    checkout: Checkout,
    /// Without one, the files are judged as they are in the folder.
    branch: Option<Branch<'a>>,
}

impl<'a> Judge<'a> {
    fn at(location: &'a Location) -> Option<Self> {
        let branch = location.worktree.as_ref().and_then(Branch::of);
        let bare = || {
            let root = &location.worktree.as_ref().filter(|_| branch.is_some())?.root;
            Some(Checkout::new(root).in_repository(location.repository.clone()))
        };
        Some(Self { checkout: location.checkout().or_else(bare)?, branch })
    }

    fn entry(&self, marks: &Marks) -> Option<Stale> {
        let mut stale = Stale { id: marks.entry, files: Vec::new(), rechecked: Vec::new() };
        for mark in &marks.files {
            let path = self.checkout.to_own(&mark.path);
            let Some(drift) = path.and_then(|path| self.drift(path, mark.hash, marks)) else {
                stale.rechecked.push(mark.clone());
                continue;
            };
            let path = match &drift.fate {
                Fate::Changed => Some(&drift.path),
                Fate::Renamed(to) => Some(to),
                Fate::Gone => None,
            };
            stale.rechecked.extend(path.map(|path| FileMark {
                path: self.checkout.to_stored(path),
                hash: self.hash_now(path).filter(|_| follows_content(mark.hash, marks)),
            }));
            stale.files.push(drift);
        }
        (!stale.files.is_empty()).then_some(stale)
    }

    /// The worktree's hash is preferred, since it is the one that agents will compute.
    fn hash_now(&self, path: &str) -> Option<u64> {
        let Some(branch) = &self.branch else { return self.checkout.hash(path) };
        let here = branch.is_checked_out(path).then(|| self.checkout.hash(path)).flatten();
        here.or_else(|| branch.hash(&branch.tip, path))
    }

    fn drift(&self, path: &str, hash: Option<u64>, marks: &Marks) -> Option<Drift> {
        let drift = |fate, difference| Some(Drift { path: path.into(), fate, difference });
        let Some(branch) = &self.branch else {
            let then = hash?;
            let fate = if self.checkout.has(path) { Fate::Changed } else { Fate::Gone };
            return drift(fate, String::new()).filter(|_| self.hash_now(path) != Some(then));
        };
        let version = || branch.version(path, hash?);

        if branch.has(path) {
            let now = follows_content(hash, marks).then(|| self.hash_now(path))?;
            if (hash.is_some() && hash == now) || (now.is_none() && is_glob(path)) {
                return None;
            }
            // An entry may be about a version that was never merged as it stood.
            let since = version().or_else(|| branch.as_of(marks.at))?;
            let difference = branch.difference(&since, &[path]).filter(|it| !it.is_empty())?;
            return drift(Fate::Changed, difference);
        }

        // A path that the branch never had, or lost before, belongs to work that is not merged.
        let version = version();
        let removal = branch.removal(path, version.is_none().then_some(marks.at))?;
        let since = version.unwrap_or_else(|| format!("{removal}^"));
        let difference = |paths: &[&str]| branch.difference(&since, paths).unwrap_or_default();
        match renames::follow(branch, path, removal) {
            Some(to) => drift(Fate::Renamed(to.clone()), difference(&[path, &to])),
            None => drift(Fate::Gone, difference(&[path])),
        }
    }
}

/// The paths of an imported rule only say where it applies, until an owner gives them hashes.
fn follows_content(hash: Option<u64>, marks: &Marks) -> bool {
    hash.is_some() || marks.origin != Origin::Imported
}
