//! Comparing a worktree's commits with those of the repository's other worktrees.

use super::history::{Changes, Head, History, Trunk};
use super::{id_in, id_of};
use crate::machine::{locate::Worktree, state_file};
use relayroom_core::files::{Clash, Commits, FileMark};
use relayroom_core::{Agent, Result, limits};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::collections::BTreeSet;
use std::path::PathBuf;

const CLONE_FILE: &str = "relayroom/clone.json";
/// Not `branches.lock`, which in the main worktree is the lock of the findings.
const LOCK_FILE: &str = "relayroom/comparison.lock";
const FINDINGS_FILE: &str = "branches.json";

/// What git last said. Surveys are many and commits few, so it mostly still holds.
#[derive(Default, PartialEq, Serialize, Deserialize)]
struct Findings {
    /// This worktree's head and the default branch's, without which none of it holds.
    basis: String,
    work: Work,
    /// By the other worktree's head.
    clashes: BTreeMap<String, Clash>,
}

/// A branch's own changes, as opposed to those that it has from the default branch.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Work {
    changes: Changes,
    /// On the default branch itself, or where there is none, every commit counts as its own.
    is_trunk: bool,
}

impl Work {
    fn is_empty(&self) -> bool {
        self.changes.is_empty() && !self.is_trunk
    }
}

/// Tells the room what the worktree's branch has changed, and with which others it collides.
pub(super) fn report(agent: &dyn Agent, worktree: &Worktree, id: u32) -> Result<()> {
    // One at a time, or a slow survey could end a conflict that a later one has just found.
    let _turn = state_file::lock(&worktree.common_dir.join(LOCK_FILE))?;
    let history = History(worktree);
    let Some(heads) = history.heads() else { return Ok(()) };
    let (own, others): (Vec<_>, Vec<_>) =
        heads.into_iter().partition(|(it, _)| it.git_dir == worktree.git_dir);
    let Some((_, head)) = own.first() else { return Ok(()) };
    let comparer = Comparer { trunk: history.trunk(), history };

    let basis = format!("{head:?} {:?}", comparer.trunk);
    let known = Some(recall(worktree)).filter(|it| it.basis == basis);
    let work = known.as_ref().map_or_else(|| comparer.work(head), |it| it.work.clone());
    let mut found = Findings { basis, work, clashes: BTreeMap::new() };
    let mut clashes = BTreeMap::new();
    for (other, their_head) in &others {
        let Some(other) = id_of(other) else { continue };
        let key = format!("{their_head:?}");
        let clash = known.as_ref().and_then(|it| it.clashes.get(&key)).cloned();
        let clash = clash.or_else(|| comparer.clash(head, &found.work, their_head));
        let clash = clash.unwrap_or_default();
        if !clash.paths.is_empty() {
            clashes.insert(other, clash.clone());
        }
        found.clashes.insert(key, clash);
    }

    let mark = |(path, &hash): (&String, &u64)| FileMark { path: path.clone(), hash: Some(hash) };
    let files = found.work.changes.iter().take(limits::EDITED_FILES).map(mark).collect();
    if known.as_ref() != Some(&found) {
        state_file::edit(&findings_file(worktree), |stored| *stored = found)?;
    }
    let clone = id_in(&worktree.common_dir.join(CLONE_FILE))?;
    agent.report_commits(Commits { clone, worktree: id, files, clashes }).wait().map(drop)
}

/// The files that the worktree's branch had changed at the last survey.
pub(super) fn changed_files(worktree: &Worktree) -> Changes {
    recall(worktree).work.changes
}

fn findings_file(worktree: &Worktree) -> PathBuf {
    worktree.private_folder().join(FINDINGS_FILE)
}

fn recall(worktree: &Worktree) -> Findings {
    state_file::load(&findings_file(worktree)).unwrap_or_else(|error| {
        tracing::debug!(%error, "branches are compared afresh");
        Findings::default()
    })
}

struct Comparer<'a> {
    history: History<'a>,
    trunk: Option<Trunk>,
}

impl Comparer<'_> {
    fn work(&self, head: &Head) -> Work {
        let Some(trunk) = &self.trunk else { return Work { is_trunk: true, ..Work::default() } };
        let is_trunk = head.branch.as_ref() == Some(&trunk.branch);
        let local = trunk.local.as_deref().filter(|_| !is_trunk);
        let trunks: Vec<_> = local.into_iter().chain(trunk.remote.as_deref()).collect();
        let unmerged = || {
            let fork = self.history.fork_point(&head.commit, &trunks)?;
            let changes = self.history.changes(&fork, &head.commit)?;
            let is_done = changes.is_empty()
                || self.history.has_landed(&head.commit, &fork, &changes, &trunks) == Some(true);
            (!is_done).then_some(changes)
        };
        Work { changes: unmerged().unwrap_or_default(), is_trunk }
    }

    fn clash(&self, head: &Head, work: &Work, their_head: &Head) -> Option<Clash> {
        if work.is_empty() {
            return None;
        }
        let (mine, theirs) = (&*head.commit, &*their_head.commit);
        let fork =
            self.history.fork_point(mine, &[theirs]).filter(|it| it != mine && it != theirs)?;
        let conflicts = self.history.conflicts(mine, theirs);
        if conflicts.as_ref().is_some_and(BTreeSet::is_empty) {
            return None;
        }
        let their_work = Some(self.work(their_head)).filter(|it| !it.is_empty())?;
        let my_changes = self.history.changes(&fork, mine)?;
        let their_changes = self.history.changes(&fork, theirs)?;

        let is_conflict = conflicts.is_some();
        let mut paths = conflicts.unwrap_or_else(|| {
            let differs = |path: &&String| {
                their_changes.get(*path).is_some_and(|content| *content != my_changes[*path])
            };
            my_changes.keys().filter(differs).cloned().collect()
        });
        // What a branch only has from a newer default branch is no collision with its part.
        for (work, changes) in [(work, &my_changes), (&their_work, &their_changes)] {
            paths.retain(|it| {
                work.is_trunk || work.changes.contains_key(it) || !changes.contains_key(it)
            });
        }
        Some(Clash { is_conflict, paths: paths.into_iter().take(limits::EDITED_FILES).collect() })
    }
}
