//! The entries that an owner wants every agent to start with.
//!
//! A pin outlasts a contradiction, so that it can pass to the revision that puts the entry right.

use super::headlines::{BRIEFING_BYTES, whole_bytes};
use crate::base::{Action, Actor, Change, View};
use crate::{Code, EntryId, Error, Result};
use relayroom_store::records::Entry;
use relayroom_trust::State;

/// The pinned entries that are trusted, in the order in which they were pinned.
pub(super) fn pinned(view: &View<'_>) -> Result<Vec<Entry>> {
    let mut entries = view.all(Entry::BY_PIN)?;
    entries.retain(|entry| entry.state == State::Trusted);
    Ok(entries)
}

pub(crate) fn pin(change: &mut Change<'_>, me: &Actor, entries: &[EntryId]) -> Result<()> {
    let used: usize = pinned(change)?.iter().map(whole_bytes).sum();
    let mut left = BRIEFING_BYTES.saturating_sub(used);
    for &id in entries {
        let entry = change.entry(id)?;
        if entry.state != State::Trusted {
            let message =
                format!("only a trusted entry can be pinned, and {id} is {}", entry.state);
            return Err(Error::new(Code::Conflict, message));
        }
        if entry.pinned_at.is_some() {
            continue;
        }
        let bytes = whole_bytes(&entry);
        if bytes > left {
            let message = format!(
                "{id} needs {bytes} bytes, and the briefing has {left} left of {BRIEFING_BYTES}, \
                 so nothing was pinned; unpin another entry, or revise one to be shorter"
            );
            return Err(Error::new(Code::TooLarge, message));
        }
        left -= bytes;
        change.put(&Entry { pinned_at: Some(change.now), ..entry })?;
        change.log(&me.label(), Action::on_entry("pin", id))?;
    }
    Ok(())
}

pub(crate) fn unpin(change: &mut Change<'_>, me: &Actor, entries: &[EntryId]) -> Result<()> {
    for &id in entries {
        let entry = change.entry(id)?;
        if entry.pinned_at.is_some() {
            change.put(&Entry { pinned_at: None, ..entry })?;
            change.log(&me.label(), Action::on_entry("unpin", id))?;
        }
    }
    Ok(())
}
