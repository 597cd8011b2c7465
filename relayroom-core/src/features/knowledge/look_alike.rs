//! Candidates that say much the same as a blocked entry, and so may be a way around its block.

use super::index::{claim, numbered};
use crate::base::View;
use crate::base::text::{Passage, Query};
use crate::{EntryId, Result};
use relayroom_store::records::{Corpus, Entry};
use relayroom_trust::State;
use std::ops::Bound::{Excluded, Unbounded};

/// The share of two texts' terms that they must have in common to resemble each other.
const RESEMBLANCE: f32 = 0.5;
/// What is only shown is compared with this many of the latest blocked entries.
const LATEST: usize = 100;
/// Beyond those, it is compared with this many of the entries that the index ranks most like it.
const NEAREST: usize = 100;

/// Blocked entries, ready to be compared with.
#[derive(Default)]
pub(super) struct Blocked(Vec<(Passage, EntryId)>);

impl Blocked {
    /// For a decision, which must miss none.
    pub(super) fn all(view: &View<'_>) -> Result<Self> {
        Self::up_to(view, usize::MAX)
    }

    pub(super) fn latest(view: &View<'_>) -> Result<Self> {
        Self::up_to(view, LATEST)
    }

    /// Those that one entry is likely to resemble, at a cost that their number does not raise.
    pub(super) fn near(view: &View<'_>, entry: &Entry) -> Result<Self> {
        if !is_open(view, entry) {
            return Ok(Self::default());
        }
        let Self(mut blocked) = Self::latest(view)?;
        if blocked.len() == LATEST {
            let hits = view.rank(Corpus::Entries, &Query::like(&claim(entry)))?;
            for other in numbered(view, hits.take(NEAREST).map(|hit| hit.document))? {
                let is_new = blocked.iter().all(|&(_, id)| id != other.id);
                if is_new && other.blocked_until > Some(view.now) {
                    blocked.push((claim(&other), other.id));
                }
            }
        }
        Ok(Self(blocked))
    }

    fn up_to(view: &View<'_>, limit: usize) -> Result<Self> {
        let live = Entry::BY_BLOCK.within((Excluded(view.now), Unbounded));
        let mut blocked = Vec::new();
        view.each([live.descending().limit(limit)], |it| blocked.push((claim(&it), it.id)))?;
        Ok(Self(blocked))
    }

    /// Those that an entry resembles, if it is a candidate with no block of its own.
    pub(super) fn like(&self, view: &View<'_>, entry: &Entry) -> Vec<EntryId> {
        if self.0.is_empty() || !is_open(view, entry) {
            return Vec::new();
        }
        let own = claim(entry);
        let alike = self.0.iter().filter(|(other, _)| own.overlap(other) >= RESEMBLANCE);
        alike.map(|&(_, id)| id).collect()
    }
}

pub(super) fn is_open(view: &View<'_>, entry: &Entry) -> bool {
    entry.state == State::Candidate && entry.blocked_until <= Some(view.now)
}
