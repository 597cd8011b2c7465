//! What is known of the file on this branch: who wrote each version, and who removed an entry.

use super::parse;
use crate::base::mask::mask;
use crate::{clip, limits};
use serde::Serialize;
use std::collections::{HashMap, HashSet};

/// A commit that changed the file. Its author is whoever git was told, which proves nothing.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Commit {
    /// Its hash.
    #[serde(rename = "commit")]
    pub hash: String,
    /// Its author's name.
    pub author: String,
}

impl Commit {
    /// The author's name is masked and cut short, as anybody can choose it.
    pub fn new(hash: &str, author: &str) -> Self {
        Self { hash: hash.into(), author: clip(&mask(author), limits::LABEL.0).into_owned() }
    }
}

impl std::fmt::Display for Commit {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "commit {:.8} by {}", self.hash, self.author)
    }
}

/// The commits of a knowledge file on the current branch, which a host gets from git.
#[derive(Debug, Default)]
pub struct FileHistory {
    /// The slots that hold an entry in the latest commit.
    held: HashSet<String>,
    /// The commit that last emptied each slot.
    removals: HashMap<String, Commit>,
    /// The commit that brought each version, by the version's hash.
    arrivals: HashMap<i64, Commit>,
}

impl FileHistory {
    /// Starts from the file's text in the latest commit.
    pub fn new(committed: &str) -> Self {
        Self { held: Contents::of(committed).slots, ..Self::default() }
    }

    /// Adds a commit, with the file's text before and after it. A change is put down to the first
    /// one added that made it, so add the newest first, and merges last.
    pub fn add(&mut self, commit: &Commit, before: &str, after: &str) {
        let (before, after) = (Contents::of(before), Contents::of(after));
        for &version in after.versions.difference(&before.versions) {
            self.arrivals.entry(version).or_insert_with(|| commit.clone());
        }
        for slot in before.slots.difference(&after.slots) {
            self.removals.entry(slot.clone()).or_insert_with(|| commit.clone());
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.held.is_empty() && self.removals.is_empty()
    }

    pub(super) fn arrival(&self, version: i64) -> Option<&Commit> {
        self.arrivals.get(&version)
    }

    /// Whether the slot has ever held an entry on this branch.
    pub(super) fn has_had(&self, slot: &str) -> bool {
        self.held.contains(slot) || self.removals.contains_key(slot)
    }

    /// The commit that emptied the slot, if it is still empty.
    pub(super) fn removal(&self, slot: &str) -> Option<&Commit> {
        self.removals.get(slot).filter(|_| !self.held.contains(slot))
    }

    /// The commit that emptied the slot, if a later one has filled it again.
    pub(super) fn undone_removal(&self, slot: &str) -> Option<&Commit> {
        self.removals.get(slot).filter(|_| self.held.contains(slot))
    }
}

/// The entries of one state of the file.
#[derive(Default)]
struct Contents {
    versions: HashSet<i64>,
    slots: HashSet<String>,
}

impl Contents {
    /// A text that cannot be parsed holds nothing.
    fn of(text: &str) -> Self {
        let document = parse::document(text)
            .inspect_err(|error| tracing::debug!(%error, "a committed file is unreadable"));
        let mut contents = Self::default();
        for block in document.map(|it| it.blocks).unwrap_or_default() {
            if let Some(version) = block.version {
                contents.versions.insert(version.hash());
                contents.slots.extend(block.id);
            }
        }
        contents
    }
}
