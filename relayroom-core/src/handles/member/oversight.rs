//! What a member sees of a project.

use super::handle::MemberHandle;
use crate::features::files;
use crate::features::ledger::{self, Row};
use crate::features::mail::{self, ThreadFilter, ThreadList};
use crate::features::oversight::{
    self, Conversation, Event, EventFilter, PartDetail, PartReport, Summary,
};
use crate::features::stats::{self, Stats};
use crate::{Call, EntryId, EventId, MessageId, Name, ThreadId, Time};
use relayroom_store::records::Totals;
use std::collections::BTreeMap;

impl MemberHandle {
    /// The files to which several parts have uncommitted edits, each with those parts.
    pub fn overlaps(&self) -> Call<BTreeMap<String, Vec<Name>>> {
        self.first_overlaps(usize::MAX)
    }

    /// Those of the [`overlaps`](Self::overlaps) that are found by reading `limit` edits.
    pub fn first_overlaps(&self, limit: usize) -> Call<BTreeMap<String, Vec<Name>>> {
        self.view(move |view| files::contested(view, limit))
    }

    /// The pairs of parts whose commits conflict, or overlap where git cannot try the merge.
    pub fn collisions(&self) -> Call<Vec<files::Collision>> {
        self.view(files::commits::collisions)
    }

    /// The newest rows whose number is below `before`, newest first.
    pub fn latest_ledger(&self, before: Option<u32>, limit: usize) -> Call<Vec<Row>> {
        let filter = ledger::Filter { before, ..ledger::Filter::default() };
        self.view(move |view| Ok(ledger::excerpt(view, &filter, limit)?.rows))
    }

    /// Up to `limit` of the newest rows that a filter admits.
    pub fn ledger_excerpt(&self, filter: ledger::Filter, limit: usize) -> Call<ledger::Excerpt> {
        self.view(move |view| ledger::excerpt(view, &filter, limit))
    }

    /// What the ledger can be filtered by.
    pub fn ledger_facets(&self) -> Call<ledger::Facets> {
        self.view(ledger::facets)
    }

    /// The ledger, or one entry's part of it, oldest first.
    pub fn ledger(&self, entry: Option<EntryId>) -> Call<Vec<Row>> {
        self.view(move |view| ledger::all(view, entry))
    }

    /// How well knowledge is working.
    pub fn stats(&self) -> Call<Stats> {
        self.view(stats::stats)
    }

    /// The project at a glance.
    pub fn summary(&self) -> Call<Summary> {
        self.view(oversight::summary)
    }

    /// Every part, by name.
    pub fn parts(&self) -> Call<Vec<PartDetail>> {
        self.view(oversight::parts)
    }

    /// One part, with up to `limit` rows in each of its lists.
    pub fn part(&self, name: Name, limit: usize) -> Call<PartReport> {
        self.view(move |view| oversight::part(view, &name, limit))
    }

    /// Up to `limit` threads. It marks nothing.
    pub fn threads(&self, filter: ThreadFilter, limit: usize) -> Call<ThreadList> {
        self.view(move |view| mail::browse(view, &filter, limit))
    }

    /// Up to `count` messages of a thread, ending before the position `before`, or at its end.
    pub fn conversation(
        &self,
        id: ThreadId,
        before: Option<u32>,
        count: u32,
    ) -> Call<Conversation> {
        self.view(move |view| oversight::conversation(view, id, before, count))
    }

    /// A message's thread, and its position there.
    pub fn place_of(&self, id: MessageId) -> Call<Option<(ThreadId, u32)>> {
        self.view(move |view| oversight::place_of(view, id))
    }

    /// The newest events that are older than `before`.
    pub fn events(&self, before: Option<EventId>, limit: usize) -> Call<Vec<Event>> {
        self.find_events(EventFilter { before, ..EventFilter::default() }, limit)
    }

    /// The newest events that pass a filter.
    pub fn find_events(&self, filter: EventFilter, limit: usize) -> Call<Vec<Event>> {
        self.view(move |view| oversight::events(view, &filter, limit))
    }

    /// Up to 40 of the types that the stored events have.
    pub fn event_kinds(&self) -> Call<Vec<String>> {
        self.view(oversight::event_kinds)
    }

    /// What happened on each of the last `days` days in UTC, oldest first, with when each began.
    pub fn activity(&self, days: u32) -> Call<Vec<(Time, Totals)>> {
        self.view(move |view| oversight::activity(view, days))
    }
}
