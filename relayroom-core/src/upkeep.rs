//! Backing a room up, and deleting its old records when an owner asks.

use crate::context::Change;
use crate::ledger::{self, Action};
use crate::mail::{self, ThreadStatus};
use crate::{Call, MemberHandle, Result, Room, Time};
use relayroom_store::records::{Delivery, Event, Stage, Thread};
use serde::Serialize;
use std::path::PathBuf;

/// Pruning takes this many records at a time, so that other writers get their turns.
const BATCH: usize = 200;

/// What a prune deleted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Pruned {
    /// Events.
    pub events: usize,
    /// Closed and canceled threads, with their messages.
    pub threads: usize,
}

impl Room {
    /// Copies the whole room, as it is at one moment, to a new file that opens as a room.
    pub fn backup(&self, file: impl Into<PathBuf>) -> Call<()> {
        let file = file.into();
        self.call(move |room| Ok(room.0.store.backup(&file)?))
    }
}

impl MemberHandle {
    /// Deletes the events from before a time, and the threads that were finished by then and that
    /// all their recipients have read. Knowledge and the ledger stay. Owners only.
    pub fn prune(&self, before: Time) -> Call<Pruned> {
        let owner = self.clone();
        Call::blocking(move || {
            owner
                .change_as_owner(move |change, me| {
                    ledger::record(change, &me.label(), Action::on("prune", before))
                })
                .wait()?;
            let mut pruned = Pruned::default();
            while let deleted @ 1.. =
                owner.change_as_owner(move |change, _| prune_events(change, before)).wait()?
            {
                pruned.events += deleted;
            }
            for status in [ThreadStatus::Closed, ThreadStatus::Canceled] {
                let mut next = Some(0);
                while let Some(from) = next {
                    let deleted;
                    (deleted, next) = owner
                        .change_as_owner(move |change, _| {
                            prune_threads(change, status, from, before)
                        })
                        .wait()?;
                    pruned.threads += deleted;
                }
            }
            Ok(pruned)
        })
    }
}

fn prune_events(change: &Change<'_>, before: Time) -> Result<usize> {
    let oldest = change.all(Event::KEY.limit(BATCH))?;
    let old: Vec<_> = oldest.iter().take_while(|event| event.at < before).collect();
    old.last().map_or(Ok(()), |last| change.delete(Event::KEY.within(..=last.id)))?;
    Ok(old.len())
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
    let deliveries = change.gather(threads.iter().map(|thread| Delivery::KEY.is(&thread.id)))?;
    threads.retain(|thread| {
        deliveries.iter().all(|it| it.thread != thread.id || it.stage == Stage::Read)
    });
    mail::erase(change, &threads).map(|()| (threads.len(), next))
}
