//! Which candidates a person should see first: those that several parts wrote, and those that would
//! have answered a recall which found nothing.

use super::{EntryRow, State, numbered};
use crate::context::{Change, View};
use crate::text::{self, Passage, Query};
use crate::{Call, EntryId, MemberHandle, Result};
use relayroom_store::records::{Corpus, Entry, Recall};

const RECENT_MISSES: usize = 50;
const WANTED_PER_MISS: usize = 3;

/// The latest recalls that found nothing.
pub(super) struct Misses(Vec<Recall>);

impl Misses {
    pub(super) fn recent(view: &View<'_>) -> Result<Self> {
        Ok(Self(view.all(Recall::BY_MISS.descending().limit(RECENT_MISSES))?))
    }

    /// How many of them have at least half their terms in the passage.
    pub(super) fn answered_by(&self, passage: &Passage) -> u32 {
        let answered = |terms: &[u64]| {
            2 * terms.iter().filter(|&&term| passage.contains(term)).count() >= terms.len().max(1)
        };
        self.0.iter().filter(|miss| answered(&miss.missed_terms)).count() as u32
    }
}

pub(super) fn would_answer(view: &View<'_>, query: &Query) -> Result<Vec<EntryId>> {
    if view.stored_tallies()?.states.candidate == 0 {
        return Ok(Vec::new());
    }
    let best =
        text::rank(view, Corpus::Entries, query)?.take(WANTED_PER_MISS).map(|hit| hit.document);
    Ok(numbered(view, best)?.into_iter().map(|entry| entry.id).collect())
}

pub(super) fn raise(change: &Change<'_>, wanted: &[EntryId]) -> Result<()> {
    let entries = change.gather(wanted.iter().map(|id| Entry::KEY.is(id)))?;
    let mut candidates = entries.into_iter().filter(|entry| entry.state == State::Candidate);
    candidates.try_for_each(|entry| change.put(&Entry { demand: entry.demand + 1, ..entry }))
}

impl MemberHandle {
    /// Up to `limit` entries in one state: candidates by how much they are wanted, trusted ones by
    /// how much they are used, and then the newest first.
    pub fn most_wanted(&self, state: State, limit: usize) -> Call<Vec<EntryRow>> {
        self.view(move |view| {
            let entries = view.all(Entry::BY_DEMAND.is(&state).descending().limit(limit))?;
            Ok(entries.into_iter().map(|entry| EntryRow::new(view, entry)).collect())
        })
    }
}
