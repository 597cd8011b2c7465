//! What the room remembers of a file.

use super::history::Commit;
use super::parse::ID_DIGITS;
use super::portable::{Portable, Version, hash};
use crate::base::{Change, View};
use crate::features::knowledge::Case;
use crate::{EntryId, Result};
use relayroom_store::records::{Entry, FileSlot, FileVersion, Origin};
use relayroom_trust::State;
use serde::Serialize;
use std::collections::{BTreeMap, HashMap};

/// How an entry came in from a knowledge file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Arrival {
    /// The file.
    pub file: String,
    /// The commit that brought it, unless it had not been committed.
    #[serde(flatten)]
    pub commit: Option<Commit>,
    /// Whether confirming it ends the pin of the entry that it revises.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub unpins: bool,
}

impl std::fmt::Display for Arrival {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match &self.commit {
            Some(commit) => write!(f, "{}, {commit}", self.file)?,
            None => write!(f, "{}, in no known commit", self.file)?,
        }
        f.write_str(if self.unpins { "; confirming it ends the pin" } else { "" })
    }
}

impl Arrival {
    pub(super) fn of(view: &View<'_>, entry: &Entry, seen: FileVersion) -> Result<Self> {
        let may_unpin = entry.state == State::Candidate && entry.pinned_at.is_none();
        let older = Case::of(view, entry.clone())?.forerunners(view)?;
        let was_pinned = older.iter().any(|it| it.pinned_at.is_some() && it.promoted_at.is_some());
        Ok(Self {
            file: seen.file,
            commit: seen.commit.zip(seen.author).map(|(hash, author)| Commit { hash, author }),
            unpins: entry.origin == Origin::Synced && may_unpin && was_pinned,
        })
    }
}

pub(in crate::features::knowledge) fn arrival(
    view: &View<'_>,
    entry: &Entry,
) -> Result<Option<Arrival>> {
    if entry.origin != Origin::Synced {
        return Ok(None);
    }
    let seen = view.all(FileVersion::BY_ENTRY.is(&entry.id))?;
    let seen = seen.into_iter().max_by_key(|seen| seen.commit.is_some());
    seen.map(|seen| Arrival::of(view, entry, seen)).transpose()
}

pub(super) struct Memory {
    file: String,
    pub(super) slots: BTreeMap<String, FileSlot>,
    /// By slot and hash.
    pub(super) versions: HashMap<(String, i64), FileVersion>,
}

impl Memory {
    pub(super) fn load(view: &View<'_>, file: &String) -> Result<Self> {
        let slots = view.all(FileSlot::KEY.is(file))?.into_iter();
        let versions = view.all(FileVersion::KEY.is(file))?.into_iter();
        Ok(Self {
            file: file.clone(),
            slots: slots.map(|slot| (slot.id.clone(), slot)).collect(),
            versions: versions.map(|it| ((it.slot.clone(), it.hash), it)).collect(),
        })
    }

    /// Stores the rows that have changed.
    pub(super) fn save(&self, change: &Change<'_>) -> Result<()> {
        let stored = Self::load(change, &self.file)?;
        for (id, slot) in &self.slots {
            if stored.slots.get(id) != Some(slot) {
                change.put(slot)?;
            }
        }
        for (key, version) in &self.versions {
            if stored.versions.get(key) != Some(version) {
                change.put(version)?;
            }
        }
        Ok(())
    }

    /// Notes that the slot has this version, and that it now stands for this entry.
    pub(super) fn note(&mut self, id: &str, version: &Version, entry: EntryId) {
        let (file, hash, revision) = (self.file.clone(), version.hash(), version.revision);
        let seen = FileVersion {
            file,
            slot: id.into(),
            hash,
            revision,
            entry,
            commit: None,
            author: None,
        };
        self.versions.entry((id.into(), hash)).or_insert(seen);
        let slot = self.slots.entry(id.into()).or_insert_with(|| FileSlot {
            file: self.file.clone(),
            id: id.into(),
            entry,
            revision: version.revision,
            fingerprint: version.entry.fingerprint(),
            pinned: false,
            added_in: None,
            is_out: false,
            kept_after: None,
        });
        if version.revision > slot.revision {
            slot.revision = version.revision;
            slot.fingerprint = version.entry.fingerprint();
        }
        slot.entry = entry;
        slot.pinned = version.entry.pinned;
    }

    /// The latest version in which the slot has held exactly this.
    pub(super) fn earlier(&self, id: &str, entry: &Portable) -> Option<Version> {
        let seen = self.versions.values().filter(|seen| seen.slot == id);
        let matching = seen.filter_map(|seen| {
            let version = Version { entry: entry.clone(), revision: seen.revision };
            (version.hash() == seen.hash).then_some(version)
        });
        matching.max_by_key(|version| version.revision)
    }
}

/// Ids for an entry's slot, of which the first that is free is taken. Every room derives the same.
pub(super) fn new_id(fingerprint: i64, section: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let mut attempt = 0;
    loop {
        let mut id = format!("{section}{:016x}", hash(&(fingerprint, attempt)));
        id.truncate(ID_DIGITS);
        if !is_taken(&id) {
            return id;
        }
        attempt += 1;
    }
}

/// What has become of the entry that a slot last stood for.
pub(super) struct Line {
    /// The entry, or the revision that replaced it.
    pub(super) latest: Entry,
    /// That one if it is trusted, or else the trusted one that it would revise.
    pub(super) in_force: Option<Entry>,
}

impl Line {
    pub(super) fn of(view: &View<'_>, id: EntryId) -> Result<Self> {
        let mut latest = view.entry(id)?;
        while let Some(successor) = latest.successor {
            latest = view.entry(successor)?;
        }
        if latest.state == State::Trusted {
            return Ok(Self { in_force: Some(latest.clone()), latest });
        }
        let older = Case::of(view, latest.clone())?.forerunners(view)?;
        Ok(Self { in_force: older.into_iter().find(|it| it.state == State::Trusted), latest })
    }

    /// Its entries that are trusted or wait to be, the latest first.
    pub(super) fn live(&self) -> impl Iterator<Item = &Entry> {
        let waiting = Some(&self.latest).filter(|it| it.state == State::Candidate);
        waiting.into_iter().chain(&self.in_force)
    }
}
