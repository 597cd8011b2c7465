//! Entries by id and title, for a member.

use super::line;
use relayroom_core::{EntryId, MemberHandle, Result};
use std::collections::{BTreeMap, BTreeSet};

pub(crate) struct Titles(BTreeMap<EntryId, String>);

impl Titles {
    pub(crate) fn of(me: &MemberHandle, ids: impl IntoIterator<Item = EntryId>) -> Result<Self> {
        let ids: BTreeSet<_> = ids.into_iter().collect();
        let mut titles = me.titles(ids.iter().copied().collect()).wait()?;
        for id in ids {
            titles.entry(id).or_insert_with(|| "(purged)".into());
        }
        Ok(Self(titles))
    }

    /// Only the ids.
    pub(crate) fn unknown(ids: Vec<EntryId>) -> Self {
        Self(ids.into_iter().map(|id| (id, String::new())).collect())
    }

    /// The title as it was written, for a table.
    pub(crate) fn get(&self, id: EntryId) -> String {
        self.0.get(&id).cloned().unwrap_or_default()
    }

    /// One line for each entry.
    pub(crate) fn lines(&self) -> String {
        self.0.iter().map(|(id, title)| format!("  {id}  {}\n", line(title))).collect()
    }
}
