//! The record of every change to an entry's state, and to who and what can make one.

use crate::context::Change;
use crate::{Call, EntryId, MemberHandle, Result, Time, knowledge};
use relayroom_store::records::LedgerRow;
use relayroom_trust::{State, Transition};
use serde::Serialize;

/// One row of the ledger.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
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

#[derive(Default)]
pub(crate) struct Action {
    pub(crate) name: &'static str,
    pub(crate) entry: Option<EntryId>,
    pub(crate) from: Option<String>,
    pub(crate) to: Option<String>,
    pub(crate) overridden: bool,
    pub(crate) subject: Option<String>,
}

impl Action {
    pub(crate) fn on(name: &'static str, subject: impl ToString) -> Self {
        Self { name, subject: Some(subject.to_string()), ..Self::default() }
    }

    pub(crate) fn transition(
        entry: EntryId,
        Transition { from, to, overridden }: Transition,
    ) -> Self {
        Self { name: transition_name(to), entry: Some(entry), overridden, ..Self::default() }
            .values(from, to)
    }

    pub(crate) fn values(self, from: impl ToString, to: impl ToString) -> Self {
        Self { from: Some(from.to_string()), to: Some(to.to_string()), ..self }
    }
}

pub(crate) fn transition_name(to: State) -> &'static str {
    match to {
        State::Candidate => "reopen",
        State::Trusted => "promote",
        State::Contradicted => "demote",
        State::Retired => "retire",
    }
}

pub(crate) fn record(change: &mut Change<'_>, actor: &str, action: Action) -> Result<()> {
    let number = change.next_id(|number, _| number, |tallies| &mut tallies.ledger_rows)?;
    let Action { name, entry, from, to, overridden, subject } = action;
    let (at, action, actor) = (change.now, name.into(), actor.into());
    change.put(&LedgerRow { number, at, action, entry, from, to, actor, overridden, subject })
}

impl MemberHandle {
    /// The newest rows whose number is below `before`, newest first.
    pub fn latest_ledger(&self, before: Option<u32>, limit: usize) -> Call<Vec<Row>> {
        self.view(move |view| {
            Ok(view
                .all(LedgerRow::KEY.before(before).descending().limit(limit))?
                .into_iter()
                .map(Row::from)
                .collect())
        })
    }

    /// The ledger, or one entry's part of it, oldest first.
    pub fn ledger(&self, entry: Option<EntryId>) -> Call<Vec<Row>> {
        self.view(move |view| {
            let rows = match entry {
                Some(id) => view.all(LedgerRow::BY_ENTRY.is(&knowledge::find(view, id)?.id))?,
                None => view.all(LedgerRow::KEY)?,
            };
            Ok(rows.into_iter().map(Row::from).collect())
        })
    }
}
