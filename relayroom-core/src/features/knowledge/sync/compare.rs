//! Whether a file and the room say the same. This needs no key, so it deals in hashes and counts.

use super::file::KNOWLEDGE_FILE;
use super::portable::Portable;
use crate::Result;
use crate::base::View;
use crate::features::files::Checkout;
use relayroom_store::records::{Entry, FileSlot, Origin};
use relayroom_trust::State;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeSet, HashSet};

/// Asks for the room's [`Inventory`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct InventoryRequest {}

/// What a [`Checkout`] needs to compare its knowledge files with the room.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Inventory {
    files: BTreeSet<String>,
    trusted: BTreeSet<i64>,
}

/// How a knowledge file differs from the room. A changed entry counts on both sides.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Difference {
    /// The file, from the top of the repository.
    pub file: String,
    /// How many of its entries are not trusted in the room.
    pub only_in_file: usize,
    /// How many trusted entries it lacks.
    pub only_in_room: usize,
    /// Why it cannot be read, if it cannot.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub problem: Option<String>,
}

impl Difference {
    /// Whether the file and the room agree.
    pub fn is_none(&self) -> bool {
        self.only_in_file + self.only_in_room == 0 && self.problem.is_none()
    }
}

pub(crate) fn inventory(view: &View<'_>) -> Result<Inventory> {
    let (mut files, mut trusted) = (BTreeSet::new(), BTreeSet::new());
    view.each([FileSlot::KEY], |slot| _ = files.insert(slot.file))?;
    view.each([Entry::BY_STATE.is(&State::Trusted)], |entry| {
        trusted.insert(Portable::of(&entry).fingerprint());
    })?;
    Ok(Inventory { files, trusted })
}

impl Checkout {
    /// Compares the room with each knowledge file here: the usual one, and any that was synced.
    pub fn differences(&self, room: &Inventory) -> Vec<Difference> {
        let synced = room.files.iter().filter_map(|file| self.to_own(file));
        let files: BTreeSet<_> = synced.chain([KNOWLEDGE_FILE]).collect();
        let compare = |file: &str| {
            let ((only_in_file, only_in_room), problem) = match self.count_differences(file, room) {
                Ok(counts) => (counts, None),
                Err(error) => ((0, 0), Some(error.message)),
            };
            Difference { file: file.into(), only_in_file, only_in_room, problem }
        };
        files.into_iter().filter(|file| self.has_file(file)).map(compare).collect()
    }

    fn count_differences(&self, path: &str, room: &Inventory) -> Result<(usize, usize)> {
        let (mut only_in_file, mut shared) = (0, HashSet::new());
        let blocks = self.knowledge_file(path)?.document.blocks;
        for entry in blocks.into_iter().filter_map(|block| Some(block.version?.entry)) {
            let fingerprints = entry.fingerprints(&entry.draft(Origin::Synced)?);
            match fingerprints.into_iter().find(|it| room.trusted.contains(it)) {
                Some(fingerprint) => _ = shared.insert(fingerprint),
                None => only_in_file += 1,
            }
        }
        Ok((only_in_file, room.trusted.len() - shared.len()))
    }
}
