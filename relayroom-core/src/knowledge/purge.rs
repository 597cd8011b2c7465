//! Erasing text for good. An entry's hashes stay, so that writing its text again stores nothing.

use super::{Case, numbered, passage};
use crate::agent::Actor;
use crate::context::Change;
use crate::ledger::{self, Action};
use crate::text::Query;
use crate::{Call, EntryId, Error, MemberHandle, Result, ThreadId, mail, reflection, text};
use relayroom_store::records::{Corpus, Entry, Event, Thread};
use relayroom_trust::Signal;
use serde::Serialize;

/// How many similar entries are looked at for the same words.
const MAX_NAMED: usize = 20;

/// What a purge erased.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Purged {
    /// The entries, which are now retired and have no text.
    pub entries: Vec<EntryId>,
    /// How many messages.
    pub messages: u32,
    /// Threads that those entries came from, and that may still hold their words.
    pub remaining_threads: Vec<ThreadId>,
    /// Other entries that may, such as their revisions.
    pub remaining_entries: Vec<EntryId>,
}

impl MemberHandle {
    /// Erases entries with their cosmetic twins, and a thread with every entry that came from it.
    /// Owners only.
    ///
    /// It then rewrites the room's file, so that no trace is left. Other writers wait meanwhile.
    pub fn purge(&self, mut entries: Vec<EntryId>, thread: Option<ThreadId>) -> Call<Purged> {
        let room = self.project().room.clone();
        let erase = self.change_as_owner(move |change, me| {
            let mut purged = Purged::default();
            if let Some(thread) = thread {
                let doomed = mail::find_thread(change, thread)?;
                purged.messages = doomed.length;
                mail::erase(change, &[doomed])?;
                ledger::record(change, &me.label(), Action::on("purge", thread))?;
                entries
                    .extend(change.all(Entry::BY_THREAD.is(&thread))?.iter().map(|entry| entry.id));
            }
            let chosen =
                entries.iter().map(|&id| super::find(change, id)).collect::<Result<Vec<_>>>()?;
            // The same words in another case or with other punctuation are the same text.
            entries.extend(
                change
                    .gather(chosen.iter().map(|it| Entry::BY_LIKENESS.is(&it.likeness)))?
                    .iter()
                    .map(|it| it.id),
            );
            entries.sort_unstable();
            entries.dedup();
            let sources: Vec<_> =
                entries.iter().map(|&id| erase(change, me, id)).collect::<Result<_>>()?;
            let remaining =
                change.gather(sources.iter().flatten().map(|thread| Thread::KEY.is(thread)))?;
            purged.remaining_threads = remaining.into_iter().map(|thread| thread.id).collect();
            purged.remaining_threads.dedup();
            for entry in chosen.iter().filter(|entry| !entry.purged) {
                let alike = text::rank(change, Corpus::Entries, &Query::like(&passage(entry)))?
                    .take(MAX_NAMED)
                    .map(|hit| hit.document);
                let shares_words = |other: &Entry| {
                    other.body.contains(&entry.body)
                        || other.predecessor == Some(entry.id)
                        || entry.predecessor == Some(other.id)
                };
                purged.remaining_entries.extend(
                    numbered(change, alike)?.iter().filter(|it| shares_words(it)).map(|it| it.id),
                );
            }
            Ok(Purged { entries, ..purged })
        });
        Call::blocking(move || {
            let purged = erase.wait()?;
            room.0.store.scrub().map_err(Error::from).map_err(|error| {
                Error::new(
                    error.code,
                    format!(
                        "the text is erased, but traces may remain on disk until a purge \
                         succeeds: {error}"
                    ),
                )
            })?;
            Ok(purged)
        })
    }
}

/// Gives the thread that the entry came from.
fn erase(change: &mut Change<'_>, me: &Actor, id: EntryId) -> Result<Option<ThreadId>> {
    let mut case = Case::find(change, id)?;
    let thread = case.entry.thread;
    if case.entry.purged {
        return Ok(thread);
    }
    case.decide(change, &me.label(), |history, _, now| history.retire(now))?;
    text::remove(change, Corpus::Entries, &[id.number()], &[passage(&case.entry)])?;

    // Evidence against an entry often quotes it.
    for mut row in case.rows {
        if let Signal::Contradiction(block) | Signal::SharedBlock(block) = &mut row.signal {
            block.evidence = "(purged)".into();
            change.put(&row)?;
        }
    }
    for event in change.all(Event::BY_ENTRY.is(&id))? {
        event
            .signature
            .into_iter()
            .try_for_each(|signature| reflection::erase_failure(change, signature))?;
        change.put(&Event { detail: None, ..event })?;
    }
    if let Some(proposal) = case.entry.proposal {
        reflection::erase(change, proposal)?;
    }
    change.put(&Entry {
        title: String::new(),
        body: String::new(),
        files: Vec::new(),
        purged: true,
        ..case.entry
    })?;
    ledger::record(
        change,
        &me.label(),
        Action { name: "purge", entry: Some(id), ..Action::default() },
    )?;
    Ok(thread)
}
