//! Writing to the ledger.

use crate::base::change::Change;
use crate::{EntryId, Result};
use relayroom_store::records::LedgerRow;
use relayroom_trust::{State, Transition};

/// What a row of the ledger says was done.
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
    pub(crate) fn named(name: &'static str) -> Self {
        Self { name, ..Self::default() }
    }

    pub(crate) fn on_entry(name: &'static str, entry: EntryId) -> Self {
        Self { name, entry: Some(entry), ..Self::default() }
    }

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

impl Change<'_> {
    /// Adds a row to the ledger.
    pub(crate) fn log(&mut self, actor: &str, action: Action) -> Result<()> {
        let number = self.next_id(|number, _| number, |tallies| &mut tallies.ledger_rows)?;
        self.put(&LedgerRow {
            number,
            at: self.now,
            action: action.name.into(),
            entry: action.entry,
            from: action.from,
            to: action.to,
            actor: actor.into(),
            overridden: action.overridden,
            subject: action.subject,
        })
    }
}
