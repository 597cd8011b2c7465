//! Erasing text for good. An entry's hashes stay, so that writing its text again stores nothing.

use crate::base::text::Query;
use crate::base::{Action, Actor, Change, Storage};
use crate::features::knowledge::{Case, numbered, passage};
use crate::features::{mail, reflection};
use crate::{EntryId, Error, Result, ThreadId};
use relayroom_store::records::{Corpus, Entry, Event, Thread};
use relayroom_trust::Signal;
use serde::Serialize;

/// How many similar entries are looked at for the same words.
const MAX_NAMED: usize = 20;

/// What a purge erased.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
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

/// Gives the thread that the entry came from.
fn erase(change: &mut Change<'_>, me: &Actor, id: EntryId) -> Result<Option<ThreadId>> {
    let mut case = Case::find(change, id)?;
    let thread = case.entry.thread;
    if case.entry.purged {
        return Ok(thread);
    }
    case.decide(change, &me.label(), |history, _, now| history.retire(now))?;
    change.unindex(Corpus::Entries, &[id.number()], &[passage(&case.entry)])?;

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
    change.log(&me.label(), Action::on_entry("purge", id))?;
    Ok(thread)
}

pub(crate) fn purge(
    change: &mut Change<'_>,
    me: &Actor,
    mut entries: Vec<EntryId>,
    thread: Option<ThreadId>,
) -> Result<Purged> {
    let mut purged = Purged::default();
    if let Some(thread) = thread {
        let doomed = change.thread(thread)?;
        purged.messages = doomed.length;
        mail::erase(change, &[doomed])?;
        change.log(&me.label(), Action::on("purge", thread))?;
        entries.extend(change.all(Entry::BY_THREAD.is(&thread))?.iter().map(|entry| entry.id));
    }
    let chosen = entries.iter().map(|&id| change.entry(id)).collect::<Result<Vec<_>>>()?;
    // The same words in another case or with other punctuation are the same text.
    entries.extend(
        change
            .gather(chosen.iter().map(|it| Entry::BY_LIKENESS.is(&it.likeness)))?
            .iter()
            .map(|it| it.id),
    );
    entries.sort_unstable();
    entries.dedup();
    let sources: Vec<_> = entries.iter().map(|&id| erase(change, me, id)).collect::<Result<_>>()?;
    let remaining = change.gather(sources.iter().flatten().map(|thread| Thread::KEY.is(thread)))?;
    purged.remaining_threads = remaining.into_iter().map(|thread| thread.id).collect();
    purged.remaining_threads.dedup();
    for entry in chosen.iter().filter(|entry| !entry.purged) {
        let alike = change
            .rank(Corpus::Entries, &Query::like(&passage(entry)))?
            .take(MAX_NAMED)
            .map(|hit| hit.document);
        let shares_words = |other: &Entry| {
            other.body.contains(&entry.body)
                || other.predecessor == Some(entry.id)
                || entry.predecessor == Some(other.id)
        };
        purged
            .remaining_entries
            .extend(numbered(change, alike)?.iter().filter(|it| shares_words(it)).map(|it| it.id));
    }
    Ok(Purged { entries, ..purged })
}

/// Removes the traces that erased rows have left on disk.
pub(crate) fn scrub(storage: &Storage) -> Result<()> {
    storage.store.scrub().map_err(|error| {
        Error::from(error).reworded(|cause| {
            format!(
                "the text is erased, but traces may remain on disk until a purge succeeds: {cause}"
            )
        })
    })
}
