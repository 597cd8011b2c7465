//! Finding events by their part and their type.

use super::views::Event;
use crate::base::View;
use crate::{EventId, Name, Result};
use relayroom_store::records;
use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::ops::Bound::{Excluded, Unbounded};

/// A type is free text, so an agent may make up a new one for each event.
const MAX_KINDS: usize = 40;

/// Which events to list.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct EventFilter {
    /// Those that this part reported.
    pub part: Option<Name>,
    /// Those of this type, in any letter case.
    pub kind: Option<String>,
    /// Those that are older than this one.
    pub before: Option<EventId>,
}

pub(crate) fn events(view: &View<'_>, filter: &EventFilter, limit: usize) -> Result<Vec<Event>> {
    use records::Event as Row;
    let before = filter.before;
    let queries = match (&filter.kind, &filter.part) {
        (None, None) => vec![Row::KEY.before(before)],
        (None, Some(part)) => vec![Row::BY_PART.is(part).before(before)],
        (Some(kind), part) => {
            let of_spelling = |kind| match part {
                Some(part) => Row::BY_KIND_AND_PART.is(&kind).is(part).before(before),
                None => Row::BY_KIND.is(&kind).before(before),
            };
            spellings(view, kind)?.into_iter().map(of_spelling).collect()
        }
    };
    let mut rows = view.gather(queries.into_iter().map(|it| it.descending().limit(limit)))?;
    rows.sort_unstable_by_key(|row| Reverse(row.id));
    Ok(rows.into_iter().take(limit).map(Event::of).collect())
}

/// The first of the types that stored events have, each found with one step through the index.
pub(crate) fn event_kinds(view: &View<'_>) -> Result<Vec<String>> {
    let mut kinds: Vec<String> = Vec::new();
    while kinds.len() < MAX_KINDS {
        let after = kinds.last().cloned().map_or(Unbounded, Excluded);
        match view.first(records::Event::BY_KIND.within((after, Unbounded)))? {
            Some(event) => kinds.push(event.kind),
            None => break,
        }
    }
    Ok(kinds)
}

fn spellings(view: &View<'_>, kind: &str) -> Result<BTreeSet<String>> {
    let stored = event_kinds(view)?.into_iter().filter(|it| it.eq_ignore_ascii_case(kind));
    let usual = [kind.to_owned(), kind.to_ascii_lowercase(), kind.to_ascii_uppercase()];
    Ok(stored.chain(usual).collect())
}
