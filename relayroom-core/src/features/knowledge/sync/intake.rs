//! From the file to the room. Nothing here makes an entry trusted, or changes one that is.

use super::file::KnowledgeFile;
use super::memory::{Arrival, Line, Memory, new_id};
use super::portable::{Portable, Version, mark, replaced_by_words, replaced_words};
use super::{Incoming, SyncReport};
use crate::base::{Actor, Change, View};
use crate::features::knowledge::demand::Misses;
use crate::features::knowledge::{Draft, EntryRow, learn, likeness};
use crate::{EntryId, Result};
use relayroom_store::records::{Entry, Origin};
use relayroom_trust::State;
use std::cmp::Ordering;
use std::collections::{BTreeMap, HashMap, HashSet};

/// What a slot of the file holds.
pub(super) enum Found {
    /// Its entry has left, at this revision if a room took it out.
    Empty(Option<u32>),
    /// A version that waits for review here, and so stays as it is.
    Waiting(Version),
    /// A version on which the room has decided.
    Settled(Version),
}

pub(super) fn take_in(
    change: &mut Change<'_>,
    me: &Actor,
    file: &KnowledgeFile,
    memory: &mut Memory,
) -> Result<(BTreeMap<String, Found>, SyncReport)> {
    let mut report = SyncReport { file: file.source.clone(), ..SyncReport::default() };
    let empty = file.document.blocks.iter().filter(|block| block.version.is_none());
    let mut found: BTreeMap<_, _> = empty
        .filter_map(|block| Some((block.id.clone()?, Found::Empty(block.withdrawn))))
        .collect();
    let misses = Misses::recent(change)?;
    let mut intake = Intake { me, file, memory, misses };
    for (line, id, version) in identify(file, intake.memory) {
        let key = (id.clone(), version.hash());
        let known = intake.memory.versions.get(&key).map(|seen| seen.entry);
        let entry = match known {
            Some(entry) => Some(entry),
            None => intake.admit(change, &id, version)?,
        };
        let entry = entry.map(|id| change.entry(id)).transpose()?;
        if let Some(seen) = intake.memory.versions.get_mut(&key)
            && let Some(commit) = file.history.arrival(key.1)
            && seen.commit.is_none()
        {
            seen.commit = Some(commit.hash.clone());
            seen.author = Some(commit.author.clone());
        }
        // A branch from before the entry was put back must not look like a new removal.
        if let Some(slot) = intake.memory.slots.get_mut(&id)
            && let Some(commit) = file.history.undone_removal(&id)
        {
            slot.kept_after = Some(commit.hash.clone());
        }
        match entry.zip(intake.memory.versions.get(&key)) {
            Some((entry, seen)) if is_waiting(change, &entry) => {
                if report.candidates.iter().all(|other| other.entry.id != entry.id) {
                    report.candidates.push(Incoming {
                        arrival: Arrival::of(change, &entry, seen.clone())?,
                        entry: EntryRow::new(change, entry),
                        new: known.is_none(),
                        redacted: version.entry.draft(Origin::Synced)?.redacted,
                    });
                }
                found.insert(id, Found::Waiting(version.clone()));
            }
            decided => {
                if decided.is_none_or(|(entry, _)| entry.state != State::Trusted) {
                    report.withdrawn.push(line);
                }
                found.insert(id, Found::Settled(version.clone()));
            }
        }
    }
    report.withdrawn.sort_unstable();
    Ok((found, report))
}

fn is_waiting(view: &View<'_>, entry: &Entry) -> bool {
    entry.state == State::Candidate && entry.blocked_until <= Some(view.now)
}

/// The line and the slot of each entry. By hand, an id is easily lost, copied or left above the
/// next entry, so a version that the room knows goes back to its own slot.
fn identify<'a>(file: &'a KnowledgeFile, memory: &Memory) -> Vec<(usize, String, &'a Version)> {
    let mut homes: HashMap<i64, &String> = HashMap::new();
    for (id, hash) in memory.versions.keys() {
        homes.entry(*hash).and_modify(|home| *home = id.min(home)).or_insert(id);
    }
    let blocks = file.document.blocks.iter();
    let mut entries: Vec<_> =
        blocks.filter_map(|block| Some((block, block.version.as_ref()?, None))).collect();
    let mut taken = HashSet::new();
    for round in [Claim::Seen, Claim::Moved, Claim::Written] {
        for (block, version, slot) in entries.iter_mut().filter(|(.., slot)| slot.is_none()) {
            let is_seen =
                |id: &&String| memory.versions.contains_key(&((*id).clone(), version.hash()));
            let is_astray = block.id.as_ref().is_none_or(|id| memory.slots.contains_key(id));
            let id = match round {
                Claim::Seen => block.id.as_ref().filter(is_seen),
                Claim::Moved => homes.get(&version.hash()).copied().filter(|_| is_astray),
                Claim::Written => block.id.as_ref(),
            };
            *slot = id.filter(|&id| taken.insert(id.clone())).cloned();
        }
    }
    let mut identified = Vec::new();
    for (block, version, slot) in entries {
        let is_taken = |id: &str| taken.contains(id);
        let id = slot.unwrap_or_else(|| new_id(version.entry.fingerprint(), "", is_taken));
        taken.insert(id.clone());
        identified.push((block.line, id, version));
    }
    identified
}

/// An entry's grounds for having a slot, the best first.
#[derive(Clone, Copy)]
enum Claim {
    Seen,
    Moved,
    Written,
}

struct Intake<'a> {
    me: &'a Actor,
    file: &'a KnowledgeFile,
    memory: &'a mut Memory,
    misses: Misses,
}

impl Intake<'_> {
    /// The entry that holds a version which the room has not seen, unless it is turned away.
    fn admit(
        &mut self,
        change: &mut Change<'_>,
        id: &str,
        version: &Version,
    ) -> Result<Option<EntryId>> {
        let mut draft = version.entry.draft(Origin::Synced)?;
        let slot = self.memory.slots.get(id).cloned();
        let line = slot.as_ref().map(|slot| Line::of(change, slot.entry)).transpose()?;
        let current = line.as_ref().map(|line| line.live().next().unwrap_or(&line.latest));
        let age = slot.as_ref().map(|slot| version.revision.cmp(&slot.revision));
        if let Some(current) = current
            && age.is_some_and(Ordering::is_lt)
            && is_earlier_form(change, &draft, current)?
        {
            return Ok(None);
        }

        let same_words = change.all(Entry::BY_DIGEST.is(&draft.digest()))?;
        let predecessor = match current {
            Some(current) => Some(current.clone()),
            None => counterpart(change, &draft, &same_words)?,
        };
        draft.predecessor = predecessor.as_ref().map(|it| it.id);
        let fingerprints = version.entry.fingerprints(&draft);
        let stands_for_it = |entry: &&Entry| {
            let follows = [Some(entry.id), entry.predecessor].contains(&draft.predecessor);
            fingerprints.contains(&Portable::of(entry).fingerprint())
                && (entry.state == State::Trusted || (is_waiting(change, entry) && follows))
        };
        if let Some(entry) = same_words.iter().find(stands_for_it) {
            self.memory.note(id, version, entry.id);
            return Ok(Some(entry.id));
        }

        let is_from_a_room = age.is_some_and(Ordering::is_gt);
        if is_withdrawn(change, &draft, &same_words, is_from_a_room)? {
            return Ok(None);
        }
        if let Some((slot, old)) = slot.zip(predecessor) {
            // What was pinned or unpinned here since stays so, unless the file changes it too.
            if version.entry.pinned == slot.pinned {
                draft.pinned = old.pinned_at.is_some();
            }
            // An edit by hand does not say what it replaces.
            if !is_from_a_room && !old.purged {
                draft.replaces.insert(0, mark(&old.digest));
            }
        }
        for file in &mut draft.files {
            let own = self.file.checkout.to_own(&file.path);
            file.hash = own.and_then(|path| self.file.checkout.mark(path).ok()?.0.hash);
        }
        let entry = learn::create(change, self.me, draft, &self.misses)?;
        self.memory.note(id, version, entry);
        Ok(Some(entry))
    }
}

fn is_earlier_form(view: &View<'_>, draft: &Draft, entry: &Entry) -> Result<bool> {
    let digest = draft.digest();
    Ok(digest == entry.digest || replaced_words(view, entry)?.contains(&mark(&digest)))
}

/// The trusted entry that a new slot's entry revises. Two rooms may have had it before they shared.
fn counterpart(view: &View<'_>, draft: &Draft, same_words: &[Entry]) -> Result<Option<Entry>> {
    match same_words.iter().find(|it| it.state == State::Trusted && draft.has_paths_of(it)) {
        Some(entry) => Ok(Some(entry.clone())),
        None => replaced_by_words(view, draft),
    }
}

/// Whether the text, or one that differs only cosmetically, is blocked, retired or purged here.
/// Only another room's revision may go back to words that were merely replaced.
fn is_withdrawn(
    view: &View<'_>,
    draft: &Draft,
    same_words: &[Entry],
    is_from_a_room: bool,
) -> Result<bool> {
    let alike = view.all(Entry::BY_LIKENESS.is(&likeness::likeness(&draft.title, &draft.body)))?;
    let entries = || same_words.iter().chain(&alike);
    let is_barred = |it: &Entry| it.purged || it.blocked_until > Some(view.now);
    let is_live = |it: &Entry| matches!(it.state, State::Trusted | State::Candidate);
    let has_fallen = |it: &Entry| !is_live(it) && (it.successor.is_none() || !is_from_a_room);
    Ok(entries().any(is_barred) || (!entries().any(is_live) && entries().any(has_fallen)))
}
