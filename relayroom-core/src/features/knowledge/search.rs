//! A member's search among entries in any state, by words or by ids.

use super::index::numbered;
use crate::base::View;
use crate::base::text::Query;
use crate::{EntryId, Result, ThreadId};
use relayroom_store::records::{Corpus, Entry};
use relayroom_trust::State;
use std::collections::HashSet;

/// One search reads no more entries than this to find those in the wanted state.
const MAX_READ: usize = 2_000;

/// A run of a search's matches, best first.
pub(super) struct Matches {
    pub(super) entries: Vec<Entry>,
    /// What to skip for the next run, if there may be one.
    pub(super) next: Option<usize>,
    /// How many there are in all, if that is known without reading them.
    pub(super) total: Option<usize>,
}

pub(super) fn search(
    view: &View<'_>,
    query: &str,
    state: Option<State>,
    skip: usize,
    limit: usize,
) -> Result<Matches> {
    let is_wanted = |entry: &Entry| state.is_none_or(|state| state == entry.state);
    let mut named = named(view, query)?;
    let (numbers, total): (Box<dyn Iterator<Item = u32>>, _) = if named.is_empty() {
        ranked(view, query, state)?
    } else {
        named.retain(is_wanted);
        (Box::new(named.iter().map(|entry| entry.id.number())), Some(named.len()))
    };

    let mut numbers = numbers.skip(skip).peekable();
    let (mut entries, mut read) = (Vec::new(), 0);
    while entries.len() < limit && read < MAX_READ && numbers.peek().is_some() {
        let lacking = (limit - entries.len()).min(MAX_READ - read);
        let batch: Vec<_> = numbers.by_ref().take(lacking).collect();
        read += batch.len();
        entries.extend(numbered(view, batch)?.into_iter().filter(is_wanted));
    }
    Ok(Matches { entries, next: numbers.peek().map(|_| skip + read), total })
}

/// The entries whose ids the query has, and those that came from a thread whose id it has.
fn named(view: &View<'_>, query: &str) -> Result<Vec<Entry>> {
    let query = query.to_lowercase();
    let words = || query.split(|c: char| !c.is_alphanumeric() && c != '_');
    let ids = words().filter_map(|word| word.parse::<EntryId>().ok());
    let threads = words().filter_map(|word| word.parse::<ThreadId>().ok());
    let mut entries = view.gather(ids.map(|id| Entry::KEY.is(&id)))?;
    entries.extend(view.gather(threads.map(|id| Entry::BY_THREAD.is(&id).limit(MAX_READ)))?);
    let mut seen = HashSet::new();
    entries.retain(|entry| seen.insert(entry.id));
    Ok(entries)
}

/// The numbers of the entries that match, and their count if all of them are in the wanted state.
fn ranked(
    view: &View<'_>,
    query: &str,
    state: Option<State>,
) -> Result<(Box<dyn Iterator<Item = u32>>, Option<usize>)> {
    let corpus = if state == Some(State::Trusted) { Corpus::Trusted } else { Corpus::Entries };
    let mut scores = view.score(corpus, &Query::new(query))?;
    let is_exact = match state {
        None | Some(State::Trusted) => true,
        // A few candidates could otherwise lie too far down among many trusted entries.
        Some(state) if *view.stored_tallies()?.states.of(state) as usize <= MAX_READ => {
            let mut wanted = HashSet::new();
            view.each([Entry::BY_STATE.is(&state)], |entry| _ = wanted.insert(entry.id.number()))?;
            scores.hits.retain(|hit| wanted.contains(&hit.document));
            true
        }
        Some(_) => false,
    };
    let total = is_exact.then(|| scores.hits.iter().filter(|it| scores.is_on_subject(it)).count());
    Ok((Box::new(scores.ranked().map(|hit| hit.document)), total))
}
