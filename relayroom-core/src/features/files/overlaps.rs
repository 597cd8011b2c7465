//! Telling parts, once, that another has uncommitted edits to the same file, or commits that
//! collide with theirs.

use super::commits::{self, Collision};
use crate::base::{Change, View};
use crate::{Name, Result};
use relayroom_store::records::Edit;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

/// A part that has done nothing for this long has stopped, and no longer corrects its edits.
const SILENCE: Duration = Duration::from_secs(24 * 60 * 60);

/// Asks for the overlaps of which this part has not been told. Unless it peeks, it has been then.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct OverlapsRequest {
    /// Also list those of which it has been told.
    pub all: bool,
}

/// The result of an [`OverlapsRequest`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Overlaps {
    /// By path.
    pub overlaps: Vec<Overlap>,
    /// Where this part's commits collide with others', by the other part.
    #[serde(default)]
    pub collisions: Vec<Collision>,
}

/// Another part's uncommitted edit to a file that this part has edited too.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Overlap {
    /// The file.
    pub path: String,
    /// The other part.
    pub part: Name,
    /// Its worktree.
    pub worktree: u32,
    /// Whether it has done nothing for a day, so that the edit may be long committed.
    #[serde(default)]
    pub stale: bool,
}

pub(crate) fn has_news(view: &View<'_>, part: &Name) -> Result<bool> {
    Ok(view.first(Edit::BY_NEWS.is(&true).is(part))?.is_some() || commits::has_news(view, part)?)
}

pub(crate) fn overlaps(view: &View<'_>, part: &Name, request: OverlapsRequest) -> Result<Overlaps> {
    let news = [true].into_iter().chain(request.all.then_some(false));
    let mine = view.gather(news.map(|news| Edit::BY_NEWS.is(&news).is(part)))?;
    let theirs = mine.iter().flat_map(|edit| {
        edit.rivals
            .iter()
            .filter(|it| request.all || !edit.told.contains(it))
            .map(|rival| Edit::KEY.is(&edit.path).is(rival))
    });
    let theirs = view.gather(theirs)?;
    let stopped = stopped(view, theirs.iter().map(|edit| &edit.part))?;
    let overlap = |Edit { path, part, worktree, .. }| Overlap {
        stale: stopped.contains(&part),
        path,
        part,
        worktree,
    };
    let collisions = commits::of_part(view, part, request.all)?;
    Ok(Overlaps { overlaps: theirs.into_iter().map(overlap).collect(), collisions })
}

pub(super) fn stopped<'a>(
    view: &View<'_>,
    parts: impl Iterator<Item = &'a Name>,
) -> Result<BTreeSet<Name>> {
    let mut stopped = BTreeSet::new();
    for part in parts.collect::<BTreeSet<_>>() {
        if view.mailbox(part)?.last_active_at.is_some_and(|at| view.now.since(at) >= SILENCE) {
            stopped.insert(part.clone());
        }
    }
    Ok(stopped)
}

pub(crate) fn note_told(change: &Change<'_>, part: &Name) -> Result<()> {
    commits::note_told(change, part)?;
    let told = |edit: Edit| Edit { told: edit.rivals.clone(), news: Some(false), ..edit };
    change
        .all(Edit::BY_NEWS.is(&true).is(part))?
        .into_iter()
        .try_for_each(|edit| change.put(&told(edit)))
}

/// The contested files among the first `limit` edits that have a rival.
pub(crate) fn contested(view: &View<'_>, limit: usize) -> Result<BTreeMap<String, Vec<Name>>> {
    let mut edits = view.all(Edit::BY_NEWS.limit(limit))?;
    if edits.len() == limit {
        // The limit may have fallen between the two sides of an overlap.
        let paths: BTreeSet<_> = edits.into_iter().map(|edit| edit.path).collect();
        edits = view.gather(paths.iter().map(|path| Edit::KEY.is(path)))?;
    }
    let mut files = BTreeMap::<_, Vec<_>>::new();
    for edit in edits.into_iter().filter(|edit| edit.news.is_some()) {
        files.entry(edit.path).or_default().push(edit.part);
    }
    // Nobody is left to say when an overlap between stopped parts ends.
    let stopped = stopped(view, files.values().flatten())?;
    files.retain(|_, parts| !parts.iter().all(|part| stopped.contains(part)));
    files.values_mut().for_each(|parts| parts.sort_unstable());
    Ok(files)
}
