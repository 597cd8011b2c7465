//! Lists of entries for a member, a page at a time. No page reads more as the room grows.

use super::case::Case;
use super::contradict::{self, DisputeView};
use super::inspect::{Original, original, retired_by};
use super::look_alike::Blocked;
use super::row::EntryRow;
use super::search::search;
use crate::base::View;
use crate::{EntryId, Error, Result};
use relayroom_store::records::{Entry, Offer};
use relayroom_trust::State;
use std::collections::BTreeSet;
use std::{fmt, str::FromStr};

/// Which entries a list has, and in which order.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Shelf {
    /// Those in a state, or all, the newest first.
    Newest(Option<State>),
    /// Those in a state: candidates by how much they are wanted, trusted ones by their use.
    MostWanted(State),
    /// Those that match some words, best first. Ids of entries or of their threads also match.
    Matching(String, Option<State>),
    /// Just these, the newest first.
    These(BTreeSet<EntryId>),
}

/// Where a page of a [`Shelf`] ended. As text, it can go into an address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bookmark {
    /// The last entry's demand, or the number of matches that a search has passed.
    rank: u32,
    entry: Option<EntryId>,
}

impl fmt::Display for Bookmark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.entry {
            Some(entry) => write!(f, "{}-{entry}", self.rank),
            None => self.rank.fmt(f),
        }
    }
}

impl FromStr for Bookmark {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (rank, entry) = text.split_once('-').map_or((text, None), |(a, b)| (a, Some(b)));
        match (rank.parse(), entry.map(str::parse).transpose()) {
            (Ok(rank), Ok(entry)) => Ok(Self { rank, entry }),
            _ => Err(Error::invalid("this is not a place in the list")),
        }
    }
}

/// One page of a [`Shelf`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Listing {
    /// Its entries.
    pub entries: Vec<Listed>,
    /// Where the next page starts, if there may be one.
    pub next: Option<Bookmark>,
    /// How many the shelf has in all. A search within a large state does not count them.
    pub total: Option<usize>,
}

/// An entry, with what a member must know to decide on it from a list.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Listed {
    /// The entry.
    pub entry: EntryRow,
    /// For a candidate, the entry that it would correct.
    pub original: Option<Original>,
    /// The entries that trusting it would retire.
    pub replaces: Vec<EntryRow>,
    /// The issuers whose support counts.
    pub issuers: Vec<String>,
    /// Its disputes, or if it is contradicted or blocked, every report against it.
    pub reports: Vec<DisputeView>,
    /// Why it is offered for retirement, if it is.
    pub offered_for_retirement: Vec<String>,
    /// Those of the latest blocked entries that it resembles.
    pub resembles: Vec<EntryId>,
}

/// The entries that stand out, whatever their state.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Flagged {
    /// Those with a dispute.
    pub disputed: BTreeSet<EntryId>,
    /// Those that are offered for retirement.
    pub offered: BTreeSet<EntryId>,
    /// Those that briefings give in full.
    pub pinned: BTreeSet<EntryId>,
}

impl Flagged {
    /// No more than this many of each sort are read.
    pub const MOST: usize = 999;
}

pub(crate) fn flagged(view: &View<'_>) -> Result<Flagged> {
    let ids = |entries: Vec<Entry>| entries.iter().map(|entry| entry.id).collect();
    Ok(Flagged {
        disputed: ids(view.all(Entry::BY_DISPUTE.limit(Flagged::MOST))?),
        offered: view.all(Offer::KEY.limit(Flagged::MOST))?.iter().map(|it| it.entry).collect(),
        pinned: ids(super::pin::pinned(view)?),
    })
}

pub(crate) fn browse(
    view: &View<'_>,
    shelf: &Shelf,
    after: Option<Bookmark>,
    limit: usize,
) -> Result<Listing> {
    let before = after.and_then(|it| it.entry);
    // One more than is wanted says whether another page follows.
    let enough = limit.saturating_add(1);
    let (mut entries, total) = match shelf {
        Shelf::Newest(state) => (newest(view, *state, before, enough)?, count(view, *state)?),
        Shelf::MostWanted(state) => {
            (most_wanted(view, *state, after, enough)?, count(view, Some(*state))?)
        }
        Shelf::These(ids) => {
            let older = ids.iter().rev().filter(|&&id| before.is_none_or(|before| id < before));
            (view.gather(older.take(enough).map(|id| Entry::KEY.is(id)))?, ids.len())
        }
        Shelf::Matching(query, state) => {
            let skip = after.map_or(0, |it| it.rank as usize);
            let found = search(view, query, *state, skip, limit)?;
            let next = found.next.map(|rank| Bookmark { rank: rank as u32, entry: None });
            return Ok(Listing { entries: listed(view, found.entries)?, next, total: found.total });
        }
    };
    let has_more = entries.len() > limit;
    entries.truncate(limit);
    let last = entries.last().filter(|_| has_more);
    let next = last.map(|last| Bookmark { rank: last.demand, entry: Some(last.id) });
    Ok(Listing { entries: listed(view, entries)?, next, total: Some(total) })
}

fn count(view: &View<'_>, state: Option<State>) -> Result<usize> {
    let mut counts = view.stored_tallies()?.states;
    let states = State::ALL.into_iter().filter(|&it| state.is_none_or(|state| state == it));
    Ok(states.map(|state| *counts.of(state) as usize).sum())
}

pub(super) fn newest(
    view: &View<'_>,
    state: Option<State>,
    before: Option<EntryId>,
    limit: usize,
) -> Result<Vec<Entry>> {
    let query = match state {
        Some(state) => Entry::BY_STATE.is(&state).before(before),
        None => Entry::KEY.before(before),
    };
    Ok(view.all(query.descending().limit(limit))?)
}

pub(super) fn most_wanted(
    view: &View<'_>,
    state: State,
    after: Option<Bookmark>,
    limit: usize,
) -> Result<Vec<Entry>> {
    let in_state = || Entry::BY_DEMAND.is(&state).descending().limit(limit);
    let as_wanted = after.map(|last| in_state().is(&last.rank).before(last.entry));
    let less_wanted = in_state().before(after.map(|last| last.rank));
    Ok(view.gather(as_wanted.into_iter().chain([less_wanted]))?)
}

fn listed(view: &View<'_>, entries: Vec<Entry>) -> Result<Vec<Listed>> {
    let has_candidates = entries.iter().any(|entry| entry.state == State::Candidate);
    let blocked = if has_candidates { Blocked::latest(view)? } else { Blocked::default() };
    let offers = view.gather(entries.iter().map(|entry| Offer::KEY.is(&entry.id)))?;
    let list = |case: Case| {
        let entry = &case.entry;
        let has_reports =
            entry.state == State::Contradicted || entry.blocked_until > Some(view.now);
        let reports = if has_reports {
            contradict::reports_against(view, &case)?
        } else if entry.disputed_at.is_some() {
            contradict::disputes_of(view, entry.id)?
        } else {
            Vec::new()
        };
        let corrected = entry.predecessor.filter(|_| entry.state == State::Candidate);
        let offers = offers.iter().filter(|offer| offer.entry == entry.id);
        Ok(Listed {
            original: corrected.map(|id| original(view, id)).transpose()?,
            replaces: retired_by(view, &case)?,
            issuers: case.history.issuers().iter().map(ToString::to_string).collect(),
            reports,
            offered_for_retirement: offers.map(|offer| offer.reason.clone()).collect(),
            resembles: blocked.like(view, entry),
            entry: EntryRow::new(view, case.entry),
        })
    };
    Case::all(view, entries)?.into_iter().map(list).collect()
}
