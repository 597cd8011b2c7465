//! Letting a project's agents go to another project or room. Whoever owns the place where they go
//! decides what they trust, so leaving is an owner's decision, and is on record.

use crate::base::{Action, Change, View};
use crate::{Code, Error, Result, clip};
use relayroom_store::records::{Connection, LedgerRow};

const ACTION: &str = "agents.move";
const MAX_DESTINATION_CHARS: usize = 500;

pub(crate) fn record(change: &mut Change<'_>, actor: &str, to: &str) -> Result<()> {
    change.log(actor, Action::on(ACTION, clip(to, MAX_DESTINATION_CHARS)))
}

/// A project in which nothing has happened has no agents to lose.
pub(crate) fn record_if_unused(change: &mut Change<'_>, to: &str) -> Result<()> {
    if is_used(change)? {
        let message = "the project is in use, so only an owner may let its agents go";
        return Err(Error::new(Code::Unauthorized, message));
    }
    record(change, "connect", to)
}

pub(crate) fn is_used(view: &View<'_>) -> Result<bool> {
    let tallies = view.stored_tallies()?;
    let has_content = tallies.threads > 0 || tallies.entries > 0 || tallies.events > 0;
    Ok(has_content || view.first(Connection::KEY)?.is_some())
}

pub(crate) fn is_recorded(view: &View<'_>) -> Result<bool> {
    Ok(view.all(LedgerRow::KEY)?.iter().any(|row| row.action == ACTION))
}
