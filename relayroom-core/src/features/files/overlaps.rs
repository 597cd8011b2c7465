//! Telling parts, once, that another has uncommitted edits to the same file.

use crate::base::{Change, View};
use crate::{Name, Result};
use relayroom_store::records::Edit;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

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
}

pub(crate) fn has_news(view: &View<'_>, part: &Name) -> Result<bool> {
    Ok(view.first(Edit::BY_NEWS.is(&true).is(part))?.is_some())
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
    let overlap = |Edit { path, part, worktree, .. }| Overlap { path, part, worktree };
    Ok(Overlaps { overlaps: view.gather(theirs)?.into_iter().map(overlap).collect() })
}

pub(crate) fn note_told(change: &Change<'_>, part: &Name) -> Result<()> {
    let told = |edit: Edit| Edit { told: edit.rivals.clone(), news: Some(false), ..edit };
    change
        .all(Edit::BY_NEWS.is(&true).is(part))?
        .into_iter()
        .try_for_each(|edit| change.put(&told(edit)))
}

pub(crate) fn contested(view: &View<'_>) -> Result<BTreeMap<String, Vec<Name>>> {
    let mut files = BTreeMap::<_, Vec<_>>::new();
    view.each([Edit::BY_NEWS], |edit| files.entry(edit.path).or_default().push(edit.part))?;
    files.values_mut().for_each(|parts| parts.sort_unstable());
    Ok(files)
}
