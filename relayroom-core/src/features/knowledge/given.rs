//! Which conversations have been given an entry unasked, so that it comes to each only once.

use super::retraction;
use crate::base::{Actor, Change, View};
use crate::{EntryId, Name, Result};
use relayroom_store::records::Handout;
use xxhash_rust::xxh3::xxh3_64;

/// An entry is remembered as given for this many of a part's conversations.
const MAX_CONVERSATIONS: usize = 16;

/// One of a part's conversations.
#[derive(Clone, Copy)]
pub(crate) struct Conversation(u64);

impl Conversation {
    pub(crate) fn new(name: &str) -> Self {
        Self(xxh3_64(name.as_bytes()))
    }

    /// An entry that was only named may still come with its body, so the two have different marks.
    fn mark(self, with_body: bool) -> u64 {
        if with_body { self.0 } else { !self.0 }
    }

    /// Whether the handout went here, with at least as much of the entry.
    pub(super) fn has(self, handout: &Handout, with_body: bool) -> bool {
        let marks = [self.mark(true), self.mark(with_body)];
        !handout.told && marks.iter().any(|mark| handout.conversations.contains(mark))
    }

    pub(super) fn lacks(
        self,
        view: &View<'_>,
        part: &Name,
        entry: EntryId,
        with_body: bool,
    ) -> Result<bool> {
        let handout = view.first(Handout::KEY.is(&entry).is(part))?;
        Ok(handout.is_none_or(|handout| !self.has(&handout, with_body)))
    }

    pub(crate) fn note_given(
        self,
        change: &Change<'_>,
        me: &Actor,
        entries: &[EntryId],
        with_body: bool,
    ) -> Result<()> {
        retraction::note_handouts(change, me, entries)?;
        let part = &me.part;
        for mut handout in change.gather(entries.iter().map(|it| Handout::KEY.is(it).is(part)))? {
            handout.conversations.insert(0, self.mark(with_body));
            handout.conversations.truncate(MAX_CONVERSATIONS);
            change.put(&handout)?;
        }
        Ok(())
    }
}
