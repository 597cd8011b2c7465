//! From the room to the file: what each slot is to hold, and which entries somebody has removed.

use super::SyncReport;
use super::file::KnowledgeFile;
use super::intake::Found;
use super::memory::{Line, Memory, new_id};
use super::portable::{Content, Portable, Slots, Version, hash, replaced_words};
use super::render::SECTIONS;
use crate::base::{Actor, Change, View};
use crate::features::knowledge::offer;
use crate::{EntryId, Result};
use relayroom_store::records::{Entry, FileSlot, Offer, Origin};
use relayroom_trust::State;
use std::collections::{BTreeMap, HashSet};

struct Outflow<'a> {
    file: &'a KnowledgeFile,
    memory: &'a mut Memory,
    report: &'a mut SyncReport,
    slots: Slots,
    /// The entries that have a slot.
    written: HashSet<EntryId>,
    /// Those whose slot has a version that waits, and those that wait to be retired.
    held_back: HashSet<EntryId>,
}

pub(super) fn fill(
    change: &mut Change<'_>,
    me: &Actor,
    file: &KnowledgeFile,
    memory: &mut Memory,
    found: BTreeMap<String, Found>,
    report: &mut SyncReport,
) -> Result<Slots> {
    let (slots, written, held_back) = Default::default();
    let mut outflow = Outflow { file, memory, report, slots, written, held_back };
    let removals = Removals::new(file, outflow.memory, &found);
    for (id, found) in &found {
        outflow.update(change, id, found)?;
    }
    let is_absent = |slot: &&FileSlot| matches!(found.get(&slot.id), None | Some(Found::Empty(_)));
    let absent: Vec<_> = outflow.memory.slots.values().filter(is_absent).cloned().collect();
    for slot in absent {
        let was_removed = match found.get(&slot.id) {
            // The room has seen it revised since, so this copy of the file is an old one.
            Some(Found::Empty(Some(revision))) => *revision >= slot.revision,
            Some(_) => true,
            None => removals.include(&slot),
        };
        outflow.restore_or_offer(change, me, slot, was_removed)?;
    }
    outflow.add_the_rest(change)?;
    outflow.report.trusted = outflow.written.len();
    Ok(outflow.slots)
}

/// Tells an entry that somebody deleted from one that this copy of the file never had, as on an
/// older branch. In doubt it never had it, and the entry is written again.
struct Removals<'a> {
    file: &'a KnowledgeFile,
    /// The syncs of this room that added entries which the file has.
    syncs: HashSet<u32>,
}

impl<'a> Removals<'a> {
    fn new(file: &'a KnowledgeFile, memory: &Memory, found: &BTreeMap<String, Found>) -> Self {
        Self { file, syncs: found.keys().filter_map(|id| memory.slots.get(id)?.added_in).collect() }
    }

    fn include(&self, slot: &FileSlot) -> bool {
        let history = &self.file.history;
        // With no history there are no branches, and every copy descends from the first.
        let latest = history.is_empty().then(|| self.syncs.iter().max().unwrap_or(&1));
        let was_added = |sync| self.syncs.contains(&sync) || Some(&sync) <= latest;
        !self.file.is_blank() && (history.has_had(&slot.id) || slot.added_in.is_some_and(was_added))
    }
}

impl Outflow<'_> {
    /// Brings up to date a slot that the file has.
    fn update(&mut self, change: &Change<'_>, id: &str, found: &Found) -> Result<()> {
        let version = match found {
            Found::Waiting(version) | Found::Settled(version) => version,
            Found::Empty(revision) => {
                self.slots.insert(id.into(), Content::Empty(*revision));
                return Ok(());
            }
        };
        let slot = self.memory.slots.get_mut(id);
        let revision = version.revision.max(slot.as_ref().map_or(0, |slot| slot.revision));
        self.slots.insert(id.into(), Content::Empty(Some(revision)));
        let Some(slot) = slot else { return Ok(()) };
        let line = Line::of(change, slot.entry)?;
        if std::mem::take(&mut slot.is_out) {
            for entry in line.live() {
                offer::withdraw(change, entry.id, &self.file.source)?;
            }
        }
        match (found, &line.in_force) {
            (Found::Waiting(_), _) => {
                self.held_back.extend(line.live().map(|entry| entry.id));
                self.slots.insert(id.into(), Content::Entry(version.clone()));
            }
            (_, Some(entry)) if !self.written.contains(&entry.id) => {
                self.write(change, id, entry, Some(version))?
            }
            _ => slot.is_out = true,
        }
        Ok(())
    }

    /// Deals with a slot that the room knows, and that the file lacks or has empty.
    fn restore_or_offer(
        &mut self,
        change: &mut Change<'_>,
        me: &Actor,
        mut slot: FileSlot,
        was_removed: bool,
    ) -> Result<()> {
        let line = Line::of(change, slot.entry)?;
        let has_place = |id| self.written.contains(&id) || self.held_back.contains(&id);
        let live: Vec<_> = line.live().map(|entry| entry.id).filter(|&id| !has_place(id)).collect();
        let source = &self.file.source;
        let commit = self.file.history.removal(&slot.id);
        let hash = commit.map(|commit| commit.hash.clone());
        let was_kept = hash.is_some() && hash == slot.kept_after;

        let is_news = was_removed && !slot.is_out && !was_kept;
        if is_news {
            let reason = match commit {
                Some(commit) => format!("it was removed from {source} in {commit}"),
                None => format!("it was removed from {source}, which is not committed"),
            };
            for &id in &live {
                self.report
                    .offers
                    .extend(offer::offer_retirement(change, me, id, source, &reason)?);
            }
            slot.is_out = true;
        }
        let offers = change.gather(live.iter().map(|id| Offer::KEY.is(id).is(source)))?;
        let kept = line.in_force.filter(|entry| live.contains(&entry.id) && offers.is_empty());
        if kept.is_some() && std::mem::take(&mut slot.is_out) {
            slot.kept_after = hash;
        }
        let id = slot.id.clone();
        self.memory.slots.insert(id.clone(), slot);
        match kept {
            Some(entry) => self.write(change, &id, &entry, None)?,
            None => self.held_back.extend(live),
        }
        Ok(())
    }

    /// Gives a slot to each trusted entry that has none.
    fn add_the_rest(&mut self, view: &View<'_>) -> Result<()> {
        let added = self.memory.slots.values().filter_map(|slot| slot.added_in);
        let sync = added.max().unwrap_or(0) + 1;
        let section = self.own_section(view);
        for entry in view.all(Entry::BY_STATE.is(&State::Trusted))? {
            if !self.written.contains(&entry.id) && !self.held_back.contains(&entry.id) {
                let is_taken =
                    |id: &str| self.slots.contains_key(id) || self.memory.slots.contains_key(id);
                let id = new_id(Portable::of(&entry).fingerprint(), &section, is_taken);
                self.write(view, &id, &entry, None)?;
                self.memory.slots.entry(id).and_modify(|slot| slot.added_in = Some(sync));
            }
        }
        Ok(())
    }

    /// The section that this room has added to or, the first time, one that is least used.
    fn own_section(&self, view: &View<'_>) -> String {
        if let Some(own) = self.memory.slots.values().find(|slot| slot.added_in.is_some()) {
            return own.id[..1].into();
        }
        let used = |section| self.slots.keys().filter(|id| id.starts_with(section)).count();
        let rank = |&section: &char| (used(section), hash(&(view.project_ref().id, section)));
        SECTIONS.chars().min_by_key(rank).into_iter().collect()
    }

    /// Puts a trusted entry in a slot. If what was `found` there says the same, that stays.
    fn write(
        &mut self,
        view: &View<'_>,
        id: &str,
        entry: &Entry,
        found: Option<&Version>,
    ) -> Result<()> {
        let own = Portable { replaces: replaced_words(view, entry)?, ..Portable::of(entry) };
        let says_the_same = |found: &&Version| {
            let draft = found.entry.draft(Origin::Synced);
            draft.is_ok_and(|draft| found.entry.fingerprints(&draft).contains(&own.fingerprint()))
        };
        let found = found.filter(says_the_same).cloned();
        self.written.insert(entry.id);

        let Some(slot) = self.memory.slots.get(id) else {
            self.put(id, Version { entry: own, revision: 1 }, entry.id);
            return Ok(());
        };
        // While a later version waits, a higher revision of this one would undo it in a merge.
        if Line::of(view, slot.entry)?.latest.state == State::Candidate
            && let Some(earlier) = found.clone().or_else(|| self.memory.earlier(id, &own))
        {
            self.slots.insert(id.into(), Content::Entry(earlier));
            return Ok(());
        }
        let is_latest = |it: &Version| {
            (it.revision, it.entry.fingerprint()) == (slot.revision, slot.fingerprint)
        };
        let revision = slot.revision.saturating_add((own.fingerprint() != slot.fingerprint).into());
        let version = found.filter(is_latest).unwrap_or(Version { entry: own, revision });
        self.put(id, version, entry.id);
        Ok(())
    }

    fn put(&mut self, id: &str, version: Version, entry: EntryId) {
        self.memory.note(id, &version, entry);
        self.slots.insert(id.into(), Content::Entry(version));
    }
}
