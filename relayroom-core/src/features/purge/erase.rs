//! Erasing the places that a survey chose.

use super::{Link, Place, Purged, Trace};
use crate::base::{Action, Actor, Change, Storage, View};
use crate::features::knowledge::{Case, passage};
use crate::features::{mail, reflection, roster};
use crate::{EntryId, Error, Result};
use relayroom_store::StoreError;
use relayroom_store::records::{Corpus, Dispute, Entry, Event, LedgerRow, SignalRow, Thread};
use relayroom_trust::Signal;
use std::path::Path;

const PURGED: &str = "(purged)";
const LEFT_IN: &str = "words left in ";
const FILE: &str = "file:";

/// A thread or an event that was pruned since the survey is passed over.
pub(crate) fn erase(change: &mut Change<'_>, me: &Actor, purged: &Purged) -> Result<()> {
    let left = note_of_quotes(&purged.remaining);
    for Trace { place, .. } in &purged.erased {
        match *place {
            Place::Entry(id) => {
                erase_entry(change, me, id, left.clone())?;
                continue;
            }
            Place::Evidence(id) => erase_evidence(change, id)?,
            Place::Thread(id) => {
                let threads = change.all(Thread::KEY.is(&id))?;
                mail::erase(change, &threads)?;
            }
            Place::Proposal(id) => reflection::erase(change, id)?,
            Place::Event(id) => erase_details(change, change.all(Event::KEY.is(&id))?)?,
            Place::Note(ref part) => roster::set_note(change, part, None)?,
            // No transaction can delete a file, so that is left to `scrub`.
            Place::Backup(_) => {}
        }
        change.log(&me.label(), Action::on("purge", place))?;
    }
    Ok(())
}

/// Once the words are gone nothing can be found by them, so the ledger keeps where they were left.
fn note_of_quotes(remaining: &[Trace]) -> Option<String> {
    let name = |trace: &Trace| match &trace.place {
        Place::Backup(file) => Some(name_of(file)),
        place => (trace.link == Link::Quote).then(|| place.to_string()),
    };
    let places: Vec<_> = remaining.iter().filter_map(name).collect();
    (!places.is_empty()).then(|| format!("{LEFT_IN}{}", places.join(" ")))
}

/// A backup as one word, which stays the same if its folder is moved.
fn name_of(backup: &Path) -> String {
    let name = backup.file_name().unwrap_or_default().to_string_lossy();
    format!("{FILE}{}", name.replace(char::is_whitespace, "_"))
}

fn names_left(view: &View<'_>, id: EntryId) -> Result<Vec<String>> {
    let rows = view.all(LedgerRow::BY_ENTRY.is(&id))?;
    let notes = rows.iter().filter_map(|row| row.subject.as_ref()?.strip_prefix(LEFT_IN));
    Ok(notes.flat_map(str::split_whitespace).map(str::to_owned).collect())
}

/// The records in which an earlier purge of the entry left its words.
pub(super) fn quotes_left(view: &View<'_>, id: EntryId) -> Result<Vec<Place>> {
    names_left(view, id)?.iter().filter(|it| !it.starts_with(FILE)).map(|it| it.parse()).collect()
}

/// Whether an earlier purge of the entry left its words in this backup.
pub(super) fn was_left_in(view: &View<'_>, id: EntryId, backup: &Path) -> Result<bool> {
    Ok(names_left(view, id)?.contains(&name_of(backup)))
}

fn erase_entry(
    change: &mut Change<'_>,
    me: &Actor,
    id: EntryId,
    left: Option<String>,
) -> Result<()> {
    // Evidence against an entry often quotes it, even if it came after an earlier purge.
    erase_evidence(change, id)?;
    erase_details(change, change.all(Event::BY_ENTRY.is(&id))?)?;
    let mut case = Case::find(change, id)?;
    if case.entry.purged {
        return Ok(());
    }
    case.decide(change, &me.label(), |history, _, now| history.retire(now))?;
    change.unindex(Corpus::Entries, &[id.number()], &[passage(&case.entry)])?;
    change.delete(Dispute::KEY.is(&id))?;
    change.put(&Entry {
        title: String::new(),
        body: String::new(),
        when: None,
        files: Vec::new(),
        disputed_at: None,
        purged: true,
        ..case.entry
    })?;
    change.log(&me.label(), Action { subject: left, ..Action::on_entry("purge", id) })
}

/// Blocks and disputes stand without their words.
fn erase_evidence(change: &Change<'_>, id: EntryId) -> Result<()> {
    for mut row in change.all(SignalRow::KEY.is(&id))? {
        if let Signal::Contradiction(block) | Signal::SharedBlock(block) = &mut row.signal {
            block.evidence = PURGED.into();
            change.put(&row)?;
        }
    }
    for dispute in change.all(Dispute::KEY.is(&id))? {
        change.put(&Dispute { evidence: PURGED.into(), ..dispute })?;
    }
    Ok(())
}

fn erase_details(change: &Change<'_>, events: Vec<Event>) -> Result<()> {
    events.into_iter().try_for_each(|event| change.put(&Event { detail: None, ..event }))
}

/// Removes what erased rows have left on disk, and the backups if they are among the traces.
pub(crate) fn scrub(storage: &Storage, traces: &[Trace]) -> Result<()> {
    let scrub = || -> Result<(), StoreError> {
        storage.store.scrub()?;
        for trace in traces {
            if let Place::Backup(file) = &trace.place {
                storage.store.delete_migration_backup(file)?;
            }
        }
        Ok(())
    };
    scrub().map_err(|error| {
        Error::from(error).reworded(|cause| {
            format!(
                "the text is erased, but traces may remain on disk until a purge succeeds: {cause}"
            )
        })
    })
}
