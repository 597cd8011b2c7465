//! Deleting a project's old records when an owner asks, and telling when a backup is behind.

use crate::base::{Action, Change, Storage, View};
use crate::features::member::Pass;
use crate::features::{mail, projects};
use crate::{ProjectId, Result, ThreadId, Time};
use relayroom_store::records::{Deferred, Delivery, Entry, Event, Stage, Thread, ThreadStatus};
use relayroom_trust::State;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

/// Pruning takes this many records at a time, so that other writers get their turns.
const BATCH: usize = 200;

/// What a prune deleted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Pruned {
    /// Events.
    pub events: usize,
    /// Closed and canceled threads, with their messages.
    pub threads: usize,
}

/// How far a room's knowledge has come. It differs once an entry is written, or anything is done
/// that a ledger records, such as a promotion, a contradiction, a purge or a revocation.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Progress {
    /// The room's projects.
    pub projects: BTreeSet<ProjectId>,
    /// How many entries they have had.
    pub entries: u64,
    /// How many rows their ledgers have.
    pub ledger_rows: u64,
}

pub(crate) fn progress(storage: &Storage) -> Result<Progress> {
    let mut progress = Progress::default();
    for project in projects::list(storage)? {
        progress.projects.insert(project.id);
        storage.view(project.id, |view| {
            let tallies = view.stored_tallies()?;
            progress.entries += u64::from(tallies.entries);
            progress.ledger_rows += u64::from(tallies.ledger_rows);
            Ok(())
        })?;
    }
    Ok(progress)
}

fn prune_events(change: &Change<'_>, before: Time) -> Result<usize> {
    let oldest = change.all(Event::KEY.limit(BATCH))?;
    let old: Vec<_> = oldest.iter().take_while(|event| event.at < before).collect();
    old.last().map_or(Ok(()), |last| change.delete(Event::KEY.within(..=last.id)))?;
    Ok(old.len())
}

/// Those that have unread mail, or are the source of an entry that is live or yet to be written.
fn still_needed(view: &View<'_>, threads: &[Thread]) -> Result<BTreeSet<ThreadId>> {
    let ids = || threads.iter().map(|thread| &thread.id);
    let deliveries = view.gather(ids().map(|id| Delivery::KEY.is(id)))?;
    let entries = view.gather(ids().map(|id| Entry::BY_THREAD.is(id)))?;
    let deferred = view.gather(ids().map(|id| Deferred::KEY.is(id).limit(1)))?;

    let unread = deliveries.iter().filter(|it| it.stage != Stage::Read).map(|it| it.thread);
    let sources = entries.iter().filter(|it| it.state != State::Retired).filter_map(|it| it.thread);
    Ok(unread.chain(sources).chain(deferred.iter().map(|it| it.thread)).collect())
}

/// How many it deleted, and where the next batch starts.
fn prune_threads(
    change: &mut Change<'_>,
    status: ThreadStatus,
    from: u32,
    before: Time,
) -> Result<(usize, Option<u32>)> {
    let mut threads = change.all(Thread::BY_STATUS.is(&status).within(from..).limit(BATCH))?;
    threads.retain(|thread| thread.updated_at < before);
    let next = threads.last().map(|last| last.change + 1);
    let needed = still_needed(change, &threads)?;
    threads.retain(|thread| !needed.contains(&thread.id));
    mail::erase(change, &threads).map(|()| (threads.len(), next))
}

pub(crate) fn prune(
    storage: &Storage,
    project: ProjectId,
    owner: &Pass,
    before: Time,
) -> Result<Pruned> {
    let mut pruned = Pruned::default();
    storage.change(project, |change| {
        let me = owner.check_owner(change)?;
        change.log(&me.label(), Action::on("prune", before))
    })?;
    loop {
        let deleted = storage.change(project, |change| {
            owner.check_owner(change)?;
            prune_events(change, before)
        })?;
        if deleted == 0 {
            break;
        }
        pruned.events += deleted;
    }
    for status in [ThreadStatus::Closed, ThreadStatus::Canceled] {
        let mut next = Some(0);
        while let Some(from) = next {
            let deleted;
            (deleted, next) = storage.change(project, |change| {
                owner.check_owner(change)?;
                prune_threads(change, status, from, before)
            })?;
            pruned.threads += deleted;
        }
    }
    Ok(pruned)
}
