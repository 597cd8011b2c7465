//! The record of every change to an entry's state, and to who and what can make one.

use crate::base::View;
use crate::{EntryId, Result, Time};
use relayroom_store::Query;
use relayroom_store::records::LedgerRow;

use serde::Serialize;

/// An excerpt looks through no more rows than this for those that meet several conditions.
const MAX_SIFTED: usize = 2_000;
const MAX_FACETS: usize = 300;

/// One row of the ledger.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Row {
    /// Its place in the ledger, from 1.
    pub number: u32,
    /// When.
    pub at: Time,
    /// What was done, such as `promote` or `member.add`.
    pub action: String,
    /// The entry concerned.
    pub entry: Option<EntryId>,
    /// The state or value before.
    pub from: Option<String>,
    /// The state or value after.
    pub to: Option<String>,
    /// Who did it: `member:NAME`, `part:NAME`, `ci`, or the command that needs no key.
    pub actor: String,
    /// Whether an owner decided alone.
    #[serde(rename = "override")]
    pub overridden: bool,
    /// What else it concerned, such as a setting or a member.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub subject: Option<String>,
}

impl Row {
    /// Its change in words, such as "candidate → trusted", or nothing.
    pub fn change(&self) -> String {
        match (&self.from, &self.to) {
            (Some(from), Some(to)) => format!("{from} → {to}"),
            (Some(only), None) | (None, Some(only)) => format!("({only})"),
            (None, None) => String::new(),
        }
    }
}

impl From<LedgerRow> for Row {
    fn from(row: LedgerRow) -> Self {
        let LedgerRow { number, at, action, entry, from, to, actor, overridden, subject } = row;
        Self { number, at, action, entry, from, to, actor, overridden, subject }
    }
}

/// Which rows to list. One that sets nothing lists them all.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Filter {
    /// Only those about this entry.
    pub entry: Option<EntryId>,
    /// Only those with this [action](Row::action).
    pub action: Option<String>,
    /// Only those with this [actor](Row::actor).
    pub actor: Option<String>,
    /// Only those where an owner decided alone.
    pub only_overrides: bool,
    /// Only those whose number is lower.
    pub before: Option<u32>,
}

impl Filter {
    fn admits(&self, row: &LedgerRow) -> bool {
        self.entry.is_none_or(|entry| row.entry == Some(entry))
            && self.action.as_ref().is_none_or(|action| *action == row.action)
            && self.actor.as_ref().is_none_or(|actor| *actor == row.actor)
            && (row.overridden || !self.only_overrides)
    }

    /// The rows before this one that have the most telling of its conditions.
    fn narrowed(&self, before: Option<u32>) -> Query<LedgerRow, ()> {
        match (&self.entry, &self.action, &self.actor) {
            (Some(entry), ..) => LedgerRow::BY_ENTRY.is(entry).before(before),
            (_, Some(action), _) => LedgerRow::BY_ACTION.is(action).before(before),
            (.., Some(actor)) => LedgerRow::BY_ACTOR.is(actor).before(before),
            _ => LedgerRow::KEY.before(before),
        }
    }
}

/// Some of the rows that a [`Filter`] admits, newest first.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Excerpt {
    /// The rows. With several conditions they may be fewer than were asked for, and not the last.
    pub rows: Vec<Row>,
    /// The [`before`](Filter::before) that continues it, if there may be more.
    pub next: Option<u32>,
}

/// The actions and actors that occur in the ledger, to filter it by.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Facets {
    /// The actions, by name.
    pub actions: Vec<String>,
    /// The actors, by name.
    pub actors: Vec<String>,
}

pub(crate) fn excerpt(view: &View<'_>, filter: &Filter, limit: usize) -> Result<Excerpt> {
    let (mut rows, mut before) = (Vec::<Row>::new(), filter.before);
    // Most filters are served by an index alone, and need no second batch.
    for size in [limit.saturating_add(1), MAX_SIFTED] {
        let batch = view.all(filter.narrowed(before).descending().limit(size))?;
        before = batch.last().filter(|_| batch.len() == size).map(|row| row.number);
        rows.extend(batch.into_iter().filter(|row| filter.admits(row)).map(Row::from));
        if rows.len() > limit {
            before = Some(rows[limit].number + 1);
            rows.truncate(limit);
        }
        if before.is_none() || rows.len() == limit {
            break;
        }
    }
    Ok(Excerpt { rows, next: before })
}

pub(crate) fn facets(view: &View<'_>) -> Result<Facets> {
    Ok(Facets {
        actions: view.distinct(|| LedgerRow::BY_ACTION, |row| row.action, MAX_FACETS)?,
        actors: view.distinct(|| LedgerRow::BY_ACTOR, |row| row.actor, MAX_FACETS)?,
    })
}

pub(crate) fn all(view: &View<'_>, entry: Option<EntryId>) -> Result<Vec<Row>> {
    let rows = match entry {
        Some(id) => view.all(LedgerRow::BY_ENTRY.is(&view.entry(id)?.id))?,
        None => view.all(LedgerRow::KEY)?,
    };
    Ok(rows.into_iter().map(Row::from).collect())
}
