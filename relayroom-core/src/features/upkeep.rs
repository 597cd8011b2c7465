//! Deleting a project's old records when an owner asks.

use crate::base::{Action, Change, Storage, View};
use crate::features::mail;
use crate::features::member::Pass;
use crate::{ProjectId, Result, ThreadId, Time};
use relayroom_store::records::{Deferred, Delivery, Entry, Event, Stage, Thread, ThreadStatus};
use relayroom_trust::State;
use serde::Serialize;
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
