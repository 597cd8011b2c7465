//! Erasing text for good. A purge erases what it is asked to, and says where else the words stand.
//!
//! An entry's hashes stay, so that learning or importing its text again stores nothing.

mod erase;
mod place;
mod survey;
mod words;

pub use place::{Link, Place, Trace};

pub(crate) use erase::{erase, scrub};
pub(crate) use survey::{Backups, survey};

use crate::{EntryId, ThreadId};
use serde::Serialize;

/// What to erase.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Purge {
    /// The places that are asked for. A thread goes with the entries that were written from it.
    pub places: Vec<Place>,
    /// Whether to erase the other places where their words stand, too.
    pub everywhere: bool,
    /// Whether only to say what would be erased.
    pub dry_run: bool,
}

impl Purge {
    /// Erases these places and no others.
    pub fn of(places: impl IntoIterator<Item = impl Into<Place>>) -> Self {
        Self { places: places.into_iter().map(Into::into).collect(), ..Self::default() }
    }

    /// Sets [`everywhere`](Self#structfield.everywhere).
    pub fn everywhere(self, everywhere: bool) -> Self {
        Self { everywhere, ..self }
    }

    /// Sets [`dry_run`](Self#structfield.dry_run).
    pub fn dry_run(self, dry_run: bool) -> Self {
        Self { dry_run, ..self }
    }
}

/// What a purge erased, or would erase, and what it left.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Purged {
    /// Whether nothing was really erased.
    pub dry_run: bool,
    /// Everything that is erased.
    pub erased: Vec<Trace>,
    /// The other places where the words stand, or may.
    pub remaining: Vec<Trace>,
    /// The entries among `erased`, which are now retired and have no text.
    pub entries: Vec<EntryId>,
    /// How many messages the threads among `erased` had.
    pub messages: u32,
    /// The threads among `remaining`.
    pub remaining_threads: Vec<ThreadId>,
    /// The entries among `remaining`.
    pub remaining_entries: Vec<EntryId>,
}

impl Purged {
    /// Whether asking for [`everywhere`](Purge::everywhere) would erase more.
    pub fn could_go_further(&self) -> bool {
        self.remaining.iter().any(|trace| trace.link != Link::Correction)
    }
}
