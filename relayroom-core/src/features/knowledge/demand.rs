//! Which candidates a person should see first: those that several parts wrote, and those that would
//! have answered a recall, a prompt or a failure.

use super::index::numbered;
use crate::base::text::{Passage, Query};
use crate::base::{Change, View};
use crate::{EntryId, Result};
use relayroom_store::records::{Corpus, Entry, Recall};
use relayroom_trust::State;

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

/// The candidates that match the query better than any trusted entry does.
pub(super) fn would_answer(view: &View<'_>, query: &Query) -> Result<Vec<EntryId>> {
    if !has_candidates(view)? {
        return Ok(Vec::new());
    }
    let best = view.rank(Corpus::Entries, query)?.take(WANTED_PER_MISS).map(|hit| hit.document);
    Ok(leading_candidates(numbered(view, best)?))
}

pub(super) fn has_candidates(view: &View<'_>) -> Result<bool> {
    Ok(view.stored_tallies()?.states.candidate > 0)
}

/// The candidates that come before the first trusted entry.
pub(super) fn leading_candidates(best_first: impl IntoIterator<Item = Entry>) -> Vec<EntryId> {
    let leading = best_first.into_iter().take_while(|entry| entry.state != State::Trusted);
    leading.filter(|entry| entry.state == State::Candidate).map(|entry| entry.id).collect()
}

pub(super) fn raise(change: &Change<'_>, wanted: &[EntryId]) -> Result<()> {
    let entries = change.gather(wanted.iter().map(|id| Entry::KEY.is(id)))?;
    let mut candidates = entries.into_iter().filter(|entry| entry.state == State::Candidate);
    candidates.try_for_each(|entry| change.put(&Entry { demand: entry.demand + 1, ..entry }))
}
