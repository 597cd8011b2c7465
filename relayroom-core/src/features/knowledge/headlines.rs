//! Which trusted entries a briefing gives: the pinned ones in full, then titles while they fit.

use super::trusted::TrustedEntry;
use super::{consult, pin};
use crate::base::View;
use crate::{EntryId, Result};
use relayroom_store::records::{Entry, Kind};
use relayroom_trust::State;
use serde::{Deserialize, Serialize};
use std::cmp::Reverse;
use std::collections::BTreeSet;

/// The bytes of text that entries share with the part's note and tasks. The rest of a briefing's
/// 6,000 is for who is here.
pub(super) const BRIEFING_BYTES: usize = 5_100;
/// What a line needs for its punctuation.
const LINE_BYTES: usize = 6;
/// What a line needs to say that its entry is disputed, or that its files have changed.
const WARNING_BYTES: usize = 16;
/// More titles than this never fit, however short they are.
const MAX_TITLES: usize = 256;
/// No more entries about a branch's files than this are compared.
const MAX_NEARBY: usize = 512;

/// A trusted entry without its body.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Headline {
    /// Its id.
    pub id: EntryId,
    /// What sort it is.
    pub kind: Kind,
    /// Its title.
    pub title: String,
    /// Whether a report against it waits for a member.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub disputed: bool,
}

#[derive(Default)]
pub(crate) struct Selection {
    pub(crate) pinned: Vec<TrustedEntry>,
    pub(crate) headlines: Vec<Headline>,
    pub(crate) left_out: usize,
}

fn line_bytes(entry: &Entry) -> usize {
    entry.id.to_string().len() + entry.kind.as_str().len() + entry.title.len() + LINE_BYTES
}

fn title_bytes(entry: &Entry) -> usize {
    line_bytes(entry) + entry.disputed_at.map_or(0, |_| WARNING_BYTES)
}

/// With room for both warnings, so that neither can push a pinned entry out.
pub(super) fn whole_bytes(entry: &Entry) -> usize {
    line_bytes(entry) + 2 * WARNING_BYTES + entry.body.len()
}

/// Whether a briefing names every trusted entry, so that a branch's files make no difference.
pub(crate) fn titles_fit(view: &View<'_>, taken: usize) -> Result<bool> {
    Ok(trusted_count(view)? <= MAX_TITLES && select(view, &[], taken)?.left_out == 0)
}

/// Entries about `paths` come before others, and among each the most used. `taken` is the
/// bytes that the part's note and tasks need.
pub(crate) fn select(view: &View<'_>, paths: &[String], taken: usize) -> Result<Selection> {
    let mut selection = Selection::default();
    let mut left = BRIEFING_BYTES.saturating_sub(taken);
    let mut given = BTreeSet::new();

    // A note or a longer revision may have taken the room that a pin had. It then leads the
    // titles, so no other pin's body may take the room for its title.
    let pinned = pin::pinned(view)?;
    let mut titles: usize = pinned.iter().map(title_bytes).sum();
    let mut ranked = Vec::new();
    for entry in pinned {
        let other_titles = titles - title_bytes(&entry);
        if whole_bytes(&entry) + other_titles <= left {
            left -= whole_bytes(&entry);
            titles = other_titles;
            given.insert(entry.id);
            selection.pinned.push(TrustedEntry::with_files(entry));
        } else {
            ranked.push(entry);
        }
    }
    ranked.extend(about(view, paths)?);
    ranked.extend(view.all(Entry::BY_DEMAND.is(&State::Trusted).descending().limit(MAX_TITLES))?);

    for entry in ranked {
        if let Some(rest) = left.checked_sub(title_bytes(&entry))
            && given.insert(entry.id)
        {
            left = rest;
            let Entry { id, kind, title, disputed_at, .. } = entry;
            selection.headlines.push(Headline { id, kind, title, disputed: disputed_at.is_some() });
        }
    }
    selection.left_out = trusted_count(view)?.saturating_sub(given.len());
    Ok(selection)
}

/// The trusted entries about these files, and then those about their folders.
fn about(view: &View<'_>, paths: &[String]) -> Result<Vec<Entry>> {
    let files = BTreeSet::from_iter(paths);
    let mut of_files = BTreeSet::new();
    let mut of_folders = BTreeSet::new();
    for mention in consult::mentions(view, paths)? {
        let group = if files.contains(&mention.path) { &mut of_files } else { &mut of_folders };
        group.insert(mention.entry);
    }
    let ids = of_files.iter().rev().chain(of_folders.iter().rev()).take(MAX_NEARBY);
    let mut entries = view.gather(ids.map(|id| Entry::KEY.is(id)))?;
    entries.sort_by_key(|entry| Reverse((of_files.contains(&entry.id), entry.demand, entry.id)));
    Ok(entries)
}

fn trusted_count(view: &View<'_>) -> Result<usize> {
    Ok(view.stored_tallies()?.states.trusted as usize)
}
