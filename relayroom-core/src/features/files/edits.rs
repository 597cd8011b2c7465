//! Which files each part has edited and not committed.

use super::path::stored_path;
use crate::base::{Change, View};
use crate::{Name, Result, limits};
use relayroom_store::records::Edit;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound;

/// What has been found of some files in one worktree.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Edits {
    /// A number that tells the worktree from all others, on any machine.
    pub worktree: u32,
    /// What was found.
    pub finding: Finding,
    /// The files: at most 1,000, each from the top of the repository.
    pub paths: Vec<String>,
}

impl Edits {
    /// Reports of a size that the room takes, which together say this of any number of files.
    pub fn in_batches(worktree: u32, finding: Finding, mut paths: Vec<String>) -> Vec<Self> {
        paths.sort_unstable();
        // Each batch begins with the last file of the one before, so that no name falls between.
        let starts = (0..paths.len().saturating_sub(1).max(1)).step_by(limits::EDITED_FILES - 1);
        let batch = |start: usize| {
            let end = paths.len().min(start + limits::EDITED_FILES);
            let finding = match finding {
                Finding::All if end - start < paths.len() => {
                    Finding::Stretch { is_first: start == 0, is_last: end == paths.len() }
                }
                other => other,
            };
            Self { worktree, finding, paths: paths[start..end].to_vec() }
        };
        starts.map(batch).collect()
    }
}

/// What an [`Edits`] says of its files.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Finding {
    /// This part has just edited them with a tool.
    Made,
    /// They have uncommitted edits in this part's worktree.
    Some,
    /// The same, and no other file has.
    All,
    /// A stretch of a longer such list: no other file that sorts between them has.
    Stretch {
        /// Nor has any that sorts before them.
        is_first: bool,
        /// Nor has any that sorts after them.
        is_last: bool,
    },
    /// They have none. It may be another part's worktree.
    None,
}

/// The rows that have to change.
#[derive(Default)]
pub(crate) struct Plan {
    put: Vec<Edit>,
    delete: Vec<Edit>,
}

impl Plan {
    pub(crate) fn is_empty(&self) -> bool {
        self.put.is_empty() && self.delete.is_empty()
    }
}

pub(crate) fn plan(view: &View<'_>, part: &Name, edits: &Edits) -> Result<Plan> {
    let &Edits { worktree, finding, ref paths } = edits;
    limits::at_most("paths", paths.len(), limits::EDITED_FILES, "items")?;
    let paths: BTreeSet<_> = paths.iter().map(|path| stored_path(path)).collect::<Result<_>>()?;
    let mut plan = Plan::default();
    if finding == Finding::None {
        plan.delete = view.gather(paths.iter().map(|path| Edit::KEY.is(path)))?;
        plan.delete.retain(|edit| edit.worktree == worktree);
        return Ok(plan);
    }

    let end = |is_open: bool, path: Option<&String>| {
        path.filter(|_| !is_open).cloned().map_or(Bound::Unbounded, Bound::Included)
    };
    let rows = match finding {
        Finding::All => view.all(Edit::BY_PART.is(part))?,
        Finding::Stretch { is_first, is_last } => {
            let stretch = (end(is_first, paths.first()), end(is_last, paths.last()));
            view.all(Edit::BY_PART.is(part).within(stretch))?
        }
        _ => view.gather(paths.iter().map(|path| Edit::KEY.is(path).is(part)))?,
    };
    let mut known: BTreeMap<_, _> = rows.into_iter().map(|it| (it.path.clone(), it)).collect();
    let (by_tool, mut added) = (finding == Finding::Made, 0);
    for path in paths {
        match known.remove(&path) {
            Some(edit) if edit.worktree == worktree && edit.by_tool >= by_tool => {}
            Some(edit) => plan.put.push(Edit { worktree, by_tool, ..edit }),
            None => {
                added += 1;
                plan.put.push(Edit {
                    path,
                    part: part.clone(),
                    worktree,
                    by_tool,
                    rivals: Vec::new(),
                    told: Vec::new(),
                    news: None,
                });
            }
        }
    }
    plan.delete = known.into_values().collect();
    if added > plan.delete.len() {
        let mut followed = added - plan.delete.len();
        view.each([Edit::BY_PART.is(part)], |_| followed += 1)?;
        limits::at_most("the list of edits", followed, limits::FOLLOWED_FILES, "files")?;
    }
    Ok(plan)
}

pub(crate) fn record(change: &Change<'_>, Plan { put, delete }: Plan) -> Result<()> {
    put.iter().try_for_each(|edit| change.put(edit))?;
    delete.iter().try_for_each(|edit| change.delete(Edit::KEY.is(&edit.path).is(&edit.part)))?;
    let paths: BTreeSet<_> = put.iter().chain(&delete).map(|edit| &edit.path).collect();
    let edits = change.gather(paths.into_iter().map(|path| Edit::KEY.is(path)))?;
    edits.chunk_by(|a, b| a.path == b.path).try_for_each(|of_file| find_rivals(change, of_file))
}

/// The part has left.
pub(crate) fn forget(change: &Change<'_>, part: &Name) -> Result<()> {
    super::commits::forget(change, part)?;
    record(change, Plan { delete: change.all(Edit::BY_PART.is(part))?, ..Plan::default() })
}

/// Parts that share a worktree all see its edits, so there an edit belongs to whose tool made it.
fn find_rivals(change: &Change<'_>, edits: &[Edit]) -> Result<()> {
    let is_own = |edit: &Edit| {
        edit.by_tool || !edits.iter().any(|it| it.worktree == edit.worktree && it.by_tool)
    };
    let collide = |a: &Edit, b: &Edit| {
        a.part != b.part && is_own(a) && is_own(b) && (a.worktree != b.worktree || a.by_tool)
    };
    for edit in edits {
        let rivals: Vec<_> =
            edits.iter().filter(|it| collide(edit, it)).map(|it| it.part.clone()).collect();
        if rivals != edit.rivals {
            let told: Vec<_> = edit.told.iter().filter(|it| rivals.contains(it)).cloned().collect();
            let news = (!rivals.is_empty()).then_some(told != rivals);
            change.put(&Edit { rivals, told, news, ..edit.clone() })?;
        }
    }
    Ok(())
}
