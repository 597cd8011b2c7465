//! The record of every change to an entry's state, and to who and what can make one.

use crate::base::View;
use crate::{EntryId, Result, Time};
use relayroom_store::records::LedgerRow;
use serde::Serialize;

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

pub(crate) fn latest(view: &View<'_>, before: Option<u32>, limit: usize) -> Result<Vec<Row>> {
    Ok(view
        .all(LedgerRow::KEY.before(before).descending().limit(limit))?
        .into_iter()
        .map(Row::from)
        .collect())
}

pub(crate) fn all(view: &View<'_>, entry: Option<EntryId>) -> Result<Vec<Row>> {
    let rows = match entry {
        Some(id) => view.all(LedgerRow::BY_ENTRY.is(&view.entry(id)?.id))?,
        None => view.all(LedgerRow::KEY)?,
    };
    Ok(rows.into_iter().map(Row::from).collect())
}
