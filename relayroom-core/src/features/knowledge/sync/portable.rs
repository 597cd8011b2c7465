//! An entry as it travels between rooms: all of it that means the same in each.

use crate::base::View;
use crate::features::files::{self, FileMark};
use crate::features::knowledge::{Draft, TrustedEntry};
use crate::{Error, Result, limits};
use relayroom_store::records::{Entry, Kind, Origin};
use relayroom_trust::State;
use serde::Serialize;
use std::collections::BTreeMap;
use xxhash_rust::xxh3::xxh3_64;

/// The bytes of a text's digest that name it in a file.
const MARK_BYTES: usize = 6;
/// An entry names this many of the texts that came before it.
const REPLACED: usize = 8;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub(in crate::features::knowledge) struct Portable {
    pub(crate) kind: Kind,
    pub(crate) title: String,
    pub(crate) body: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) when: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) paths: Vec<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) pinned: bool,
    /// The [marks](mark) of the texts that it replaces, the latest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) replaces: Vec<String>,
}

/// A version of an entry in a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Version {
    pub(super) entry: Portable,
    /// Rises whenever a room changes the entry, so that going back is not taken for an old file.
    pub(super) revision: u32,
}

/// What is written in a slot.
pub(super) enum Content {
    Entry(Version),
    /// Its entry has left, at this revision if a room took it out.
    Empty(Option<u32>),
}

/// A file's slots by their ids.
pub(super) type Slots = BTreeMap<String, Content>;

impl Portable {
    /// All but what it replaces, which takes a look at other entries.
    pub(super) fn of(entry: &Entry) -> Self {
        Self {
            kind: entry.kind,
            title: entry.title.clone(),
            body: entry.body.clone(),
            when: entry.when.clone(),
            paths: entry.files.iter().map(|file| file.path.clone()).collect(),
            pinned: entry.pinned_at.is_some(),
            replaces: Vec::new(),
        }
    }

    pub(crate) fn of_trusted(entry: &TrustedEntry) -> Self {
        let TrustedEntry { kind, title, body, when, paths, pinned, replaces, .. } = entry.clone();
        Self { kind, title, body, when, paths, pinned, replaces }
    }

    /// Checked and masked.
    pub(crate) fn draft(&self, origin: Origin) -> Result<Draft> {
        limits::at_most("replaces", self.replaces.len(), limits::LIST_ITEMS, "items")?;
        let is_mark = |it: &String| hex::decode(it).is_ok_and(|bytes| bytes.len() == MARK_BYTES);
        if !self.replaces.iter().all(is_mark) {
            return Err(Error::invalid(
                "what an entry replaces is a list of hashes that RelayRoom writes; remove it",
            ));
        }
        let marks = self.paths.iter().map(|path| FileMark { path: path.clone(), hash: None });
        let draft = Draft::new(origin, self.kind, &self.title, &self.body)?;
        Draft {
            files: files::for_entry(marks.collect())?,
            pinned: self.pinned,
            replaces: self.replaces.clone(),
            ..draft
        }
        .needed_when(self.when.as_deref())
    }

    /// Equal for two that agents would get and be matched by alike.
    pub(super) fn fingerprint(&self) -> i64 {
        hash(&(self.kind, &self.title, &self.body, &self.when, &self.paths, self.pinned))
    }

    /// Its fingerprint, and the one that it has once it is stored. An owner may have kept readable
    /// what another room masks, and both hold the same entry.
    pub(super) fn fingerprints(&self, draft: &Draft) -> [i64; 2] {
        let stored = Self {
            title: draft.title.clone(),
            body: draft.body.clone(),
            when: draft.when.clone(),
            paths: draft.files.iter().map(|file| file.path.clone()).collect(),
            ..self.clone()
        };
        [self.fingerprint(), stored.fingerprint()]
    }
}

impl Version {
    pub(super) fn hash(&self) -> i64 {
        hash(&(self.entry.fingerprint(), self.revision))
    }
}

pub(super) fn hash(value: &impl Serialize) -> i64 {
    xxh3_64(serde_json::json!(value).to_string().as_bytes()).cast_signed()
}

/// Names a text in every room, without showing words that were withdrawn.
pub(super) fn mark(digest: &[u8; 32]) -> String {
    hex::encode(&digest[..MARK_BYTES])
}

/// The marks of the texts that were in force before this entry, here or where it came from.
pub(in crate::features::knowledge) fn replaced_words(
    view: &View<'_>,
    entry: &Entry,
) -> Result<Vec<String>> {
    let (mut found, mut older) = (entry.replaces.clone(), entry.clone());
    while let Some(id) = older.predecessor.filter(|_| older.replaces.is_empty()) {
        older = view.entry(id)?;
        if older.promoted_at.is_some() && !older.purged {
            found.push(mark(&older.digest));
        }
        found.extend(older.replaces.iter().cloned());
    }
    let (own, mut marks) = (mark(&entry.digest), Vec::new());
    for mark in found {
        if mark != own && !marks.contains(&mark) && marks.len() < REPLACED {
            marks.push(mark);
        }
    }
    Ok(marks)
}

/// The trusted entry whose text a draft says that it replaces.
pub(in crate::features::knowledge) fn replaced_by_words(
    view: &View<'_>,
    draft: &Draft,
) -> Result<Option<Entry>> {
    for bytes in draft.replaces.iter().filter_map(|mark| hex::decode(mark).ok()) {
        let [first, last] = [0, u8::MAX].map(|rest| {
            std::array::from_fn::<u8, 32, _>(|at| bytes.get(at).copied().unwrap_or(rest))
        });
        let mut entries = view.all(Entry::BY_DIGEST.within(first..=last))?;
        entries.retain(|entry| entry.state == State::Trusted && entry.digest != draft.digest());
        // The same words may be several rules, each about other files.
        if let Some(entry) = entries.into_iter().max_by_key(|entry| draft.has_paths_of(entry)) {
            return Ok(Some(entry));
        }
    }
    Ok(None)
}
