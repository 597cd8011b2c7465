//! The stored vectors. Only trusted entries have one, so no candidate can move a result.

use super::vector::Vector;
use crate::base::{Change, View};
use crate::{EntryId, Result};
use relayroom_store::records::{Entry, Meaning};
use relayroom_trust::State;

/// One model's vectors for one project, as they were at one moment.
pub(super) struct Vectors {
    pub(super) model: i64,
    pub(super) stamp: i64,
    /// Ascending by entry. An entry that the model cannot judge has `None`.
    pub(super) entries: Vec<(EntryId, Option<Vector>)>,
}

impl Vectors {
    pub(super) fn load(view: &View<'_>, model: i64) -> Result<Self> {
        let mut entries = Vec::new();
        view.each([Meaning::KEY], |row| {
            if row.model == model {
                entries.push((row.entry, Vector::from_bytes(&row.vector)));
            }
        })?;
        Ok(Self { model, stamp: view.stored_tallies()?.meanings_stamp, entries })
    }

    /// The trusted entries that the model has not seen yet, each with its text.
    pub(super) fn missing(&self, view: &View<'_>) -> Result<Vec<(EntryId, String)>> {
        let mut missing = Vec::new();
        view.each([Entry::BY_STATE.is(&State::Trusted)], |entry| {
            if self.entries.binary_search_by_key(&entry.id, |(id, _)| *id).is_err() {
                missing.push((entry.id, text_of(&entry)));
            }
        })?;
        Ok(missing)
    }
}

/// What is embedded of an entry. Models read only the start, so the body comes last.
pub(in crate::features::knowledge) fn text_of(entry: &Entry) -> String {
    match &entry.when {
        Some(when) => format!("{when}. {}. {}", entry.title, entry.body),
        None => format!("{}. {}", entry.title, entry.body),
    }
}

/// Keeps the vectors of those entries that are still trusted and still have the embedded text.
pub(super) fn store(
    change: &mut Change<'_>,
    model: i64,
    embedded: &[(&(EntryId, String), Option<Vector>)],
) -> Result<()> {
    for ((id, text), vector) in embedded {
        let entry = change.entry(*id)?;
        if entry.state == State::Trusted && text_of(&entry) == *text {
            let vector = vector.as_ref().map(Vector::to_bytes).unwrap_or_default();
            change.put(&Meaning { entry: *id, model, vector })?;
        }
    }
    change.newsworthy = false;
    restamp(change)
}

/// The entry is no longer trusted, or its text has changed.
pub(in crate::features::knowledge) fn forget(
    change: &mut Change<'_>,
    entry: EntryId,
) -> Result<()> {
    if change.first(Meaning::KEY.is(&entry))?.is_none() {
        return Ok(());
    }
    change.delete(Meaning::KEY.is(&entry))?;
    restamp(change)
}

fn restamp(change: &mut Change<'_>) -> Result<()> {
    change.tallies()?.meanings_stamp = change.world.random().cast_signed();
    Ok(())
}
