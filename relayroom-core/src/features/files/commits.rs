//! Collisions between what parts have committed.
//!
//! Within a clone git can try the merge, so a part reports what git found. Between clones the room
//! can only compare which files each has changed.

use super::overlaps::stopped;
use super::path::stored_path;
use crate::base::{Change, View};
use crate::{Name, Result, limits};
use relayroom_store::records::{Branch, FileMark, Rivalry};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

/// All that is known of the commits in this part's worktree. It replaces the last such report.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Commits {
    /// A number that tells the clone from all others, on any machine.
    pub clone: u32,
    /// The worktree's number, as in [`Edits`](super::Edits).
    pub worktree: u32,
    /// At most 1,000 files that it has changed since the default branch. Each has a hash that is
    /// the same for the same content in any clone.
    pub files: Vec<FileMark>,
    /// The other worktrees of the clone with which it collides, by number.
    pub clashes: BTreeMap<u32, Clash>,
}

/// Where two branches collide.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Clash {
    /// Whether git has tried the merge and failed. If not, it is only an overlap: both have changed
    /// the files, and they may well merge cleanly.
    pub is_conflict: bool,
    /// At most 1,000 files.
    pub paths: Vec<String>,
}

/// A clash between two parts' commits.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Collision {
    /// One part. An agent's own is this one.
    pub part: Name,
    /// The other.
    pub rival: Name,
    /// Where they collide.
    pub clash: Clash,
}

impl From<Rivalry> for Collision {
    fn from(Rivalry { part, rival, is_conflict, paths, .. }: Rivalry) -> Self {
        Self { part, rival, clash: Clash { is_conflict, paths } }
    }
}

/// What has to change.
pub(crate) struct Plan {
    part: Name,
    branch: Option<Branch>,
    /// By the other part. A clash with no paths has ended.
    clashes: Vec<(Name, Clash)>,
}

impl Plan {
    pub(crate) fn is_empty(&self) -> bool {
        self.branch.is_none() && self.clashes.is_empty()
    }
}

pub(crate) fn plan(view: &View<'_>, part: &Name, commits: &Commits) -> Result<Plan> {
    let mine = checked_branch(part, commits)?;
    let (before, others): (Vec<_>, Vec<_>) =
        view.all(Branch::KEY)?.into_iter().partition(|it| it.part == *part);
    let known = view.all(Rivalry::KEY.is(part))?.into_iter().map(Collision::from);
    let mut known: BTreeMap<_, _> = known.map(|it| (it.rival, it.clash)).collect();

    let mut clashes = Vec::new();
    for theirs in others {
        let clash = if theirs.clone != mine.clone {
            overlap(view, &mine, &theirs)?
        } else {
            commits
                .clashes
                .get(&theirs.worktree)
                .map(checked_clash)
                .transpose()?
                .unwrap_or_default()
        };
        if clash != known.remove(&theirs.part).unwrap_or_default() {
            clashes.push((theirs.part, clash));
        }
    }
    let branch = (!before.contains(&mine)).then_some(mine);
    Ok(Plan { part: part.clone(), branch, clashes })
}

fn checked_branch(part: &Name, commits: &Commits) -> Result<Branch> {
    limits::at_most("files", commits.files.len(), limits::EDITED_FILES, "items")?;
    let mut files = BTreeMap::new();
    for file in &commits.files {
        files.insert(stored_path(&file.path)?, file.hash);
    }
    let files = files.into_iter().map(|(path, hash)| FileMark { path, hash }).collect();
    Ok(Branch { part: part.clone(), clone: commits.clone, worktree: commits.worktree, files })
}

fn checked_clash(clash: &Clash) -> Result<Clash> {
    limits::at_most("paths", clash.paths.len(), limits::EDITED_FILES, "items")?;
    let paths: BTreeSet<_> = clash.paths.iter().map(|it| stored_path(it)).collect::<Result<_>>()?;
    let is_conflict = clash.is_conflict && !paths.is_empty();
    Ok(Clash { is_conflict, paths: Vec::from_iter(paths) })
}

/// The files that both have changed, and not in the same way.
fn overlap(view: &View<'_>, mine: &Branch, theirs: &Branch) -> Result<Clash> {
    let hashes: BTreeMap<_, _> = theirs.files.iter().map(|it| (&it.path, it.hash)).collect();
    let differs = |file: &&FileMark| hashes.get(&file.path).is_some_and(|it| *it != file.hash);
    let paths: Vec<_> = mine.files.iter().filter(differs).map(|it| it.path.clone()).collect();
    // A part that has stopped will never say that its branch was merged.
    if paths.is_empty() || !stopped(view, [&theirs.part].into_iter())?.is_empty() {
        return Ok(Clash::default());
    }
    Ok(Clash { is_conflict: false, paths })
}

pub(crate) fn record(change: &Change<'_>, Plan { part, branch, clashes }: Plan) -> Result<()> {
    if let Some(branch) = branch {
        change.put(&branch)?;
    }
    for (rival, clash) in &clashes {
        record_side(change, &part, rival, clash)?;
        record_side(change, rival, &part, clash)?;
    }
    Ok(())
}

fn record_side(change: &Change<'_>, part: &Name, rival: &Name, clash: &Clash) -> Result<()> {
    let key = || Rivalry::KEY.is(part).is(rival);
    let Clash { is_conflict, paths } = clash.clone();
    if paths.is_empty() {
        return change.delete(key());
    }
    // It is news that an overlap has turned out to be a conflict.
    let before = change.first(key())?.filter(|it| it.is_conflict || !is_conflict);
    let mut told = before.map(|it| it.told).unwrap_or_default();
    told.retain(|path| paths.contains(path));
    let has_news = told.len() < paths.len();
    let (part, rival) = (part.clone(), rival.clone());
    change.put(&Rivalry { part, rival, is_conflict, paths, told, has_news })
}

pub(super) fn forget(change: &Change<'_>, part: &Name) -> Result<()> {
    for Rivalry { rival, .. } in change.all(Rivalry::KEY.is(part))? {
        change.delete(Rivalry::KEY.is(&rival).is(part))?;
    }
    change.delete(Rivalry::KEY.is(part))?;
    change.delete(Branch::KEY.is(part))
}

pub(super) fn has_news(view: &View<'_>, part: &Name) -> Result<bool> {
    Ok(view.first(Rivalry::BY_NEWS.is(&true).is(part))?.is_some())
}

/// The part's collisions: whole if `all`, and otherwise as far as they are news.
pub(crate) fn of_part(view: &View<'_>, part: &Name, all: bool) -> Result<Vec<Collision>> {
    let mut sides = view.all(Rivalry::KEY.is(part))?;
    if !all {
        sides.retain(|side| side.has_news);
        for Rivalry { paths, told, .. } in &mut sides {
            paths.retain(|path| !told.contains(path));
        }
    }
    Ok(sides.into_iter().map(Collision::from).collect())
}

pub(super) fn note_told(change: &Change<'_>, part: &Name) -> Result<()> {
    for side in change.all(Rivalry::BY_NEWS.is(&true).is(part))? {
        change.put(&Rivalry { told: side.paths.clone(), has_news: false, ..side })?;
    }
    Ok(())
}

/// Each of the project's collisions once.
pub(crate) fn collisions(view: &View<'_>) -> Result<Vec<Collision>> {
    let mut sides = view.all(Rivalry::KEY)?;
    // Nobody is left to say when a collision between stopped parts ends.
    let stopped = stopped(view, sides.iter().map(|it| &it.part))?;
    sides.retain(|it| !(stopped.contains(&it.part) && stopped.contains(&it.rival)));
    Ok(sides.into_iter().filter(|it| it.part < it.rival).map(Collision::from).collect())
}
