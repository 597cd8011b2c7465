//! The hints in review: trusted entries that say much the same, and blocked ones that do.

use super::index::{numbered, passage};
use super::look_alike::is_open;
use super::meaning::{Closeness, text_of};
use super::relevance;
use crate::base::View;
use crate::base::text::Query;
use crate::{EntryId, Result};
use relayroom_store::records::{Corpus, Entry};

use std::ops::Bound::{Excluded, Unbounded};

pub(super) const MAX_SIMILAR: usize = 3;
/// Two texts are on the same matter if they share this much of their terms, or are this close.
const SIMILAR_TERMS: f32 = 0.2;
const SIMILAR_MEANING: f32 = 0.55;
/// Two texts this close may well say the same in other words.
const SAME_MEANING: f32 = 0.7;
/// Blocked entries have no stored vector, so only the latest are compared by meaning.
const MAX_BLOCKED_COMPARED: usize = 20;

/// What a sentence model says of one entry. Without a model it is empty.
#[derive(Default)]
pub(crate) struct Resemblance {
    pub(crate) to_trusted: Closeness,
    pub(crate) to_blocked: Vec<(EntryId, f32)>,
}

impl Resemblance {
    /// The blocked entries that may say the same.
    pub(super) fn paraphrases(&self) -> impl Iterator<Item = EntryId> {
        self.to_blocked.iter().filter(|(_, cosine)| *cosine >= SAME_MEANING).map(|(id, _)| *id)
    }
}

/// The entry's text and, if it is a candidate with no block, those of the latest blocked entries.
pub(crate) fn texts_to_compare(
    view: &View<'_>,
    id: EntryId,
) -> Result<(String, Vec<(EntryId, String)>)> {
    let entry = view.entry(id)?;
    let mut blocked = Vec::new();
    if is_open(view, &entry) {
        let latest = Entry::BY_BLOCK.within((Excluded(view.now), Unbounded)).descending();
        blocked = view.all(latest.limit(MAX_BLOCKED_COMPARED))?;
        blocked.retain(|other| !other.purged);
    }
    Ok((text_of(&entry), blocked.iter().map(|other| (other.id, text_of(other))).collect()))
}

/// The trusted entries most like this one, best first.
pub(super) fn trusted(view: &View<'_>, entry: &Entry, closeness: &Closeness) -> Result<Vec<Entry>> {
    let own = passage(entry);
    let hits = relevance::ranked(view.score(Corpus::Trusted, &Query::like(&own))?, closeness);
    let others = hits.map(|hit| hit.document).filter(|&number| number != entry.id.number());
    let mut similar = numbered(view, others.take(MAX_SIMILAR))?;
    similar.retain(|other| {
        own.overlap(&passage(other)) >= SIMILAR_TERMS
            || closeness.of(other.id.number()) >= Some(SIMILAR_MEANING)
    });
    Ok(similar)
}
