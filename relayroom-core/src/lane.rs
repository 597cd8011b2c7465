//! Group commit, for every store. A project's queued writes run on one thread, each as an attempt
//! that can fail alone, in one transaction. No caller is answered until that is durable, so a crash
//! costs only writes that nobody was told of.

use crate::context::Change;
use crate::{Call, Code, Error, ProjectHandle, Result};
use async_channel::Receiver;
use parking_lot::Mutex;
use relayroom_store::ProjectId;
use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc;

/// Bounds how long the first write of a batch, and other processes, wait for its commit.
const MAX_BATCH: usize = 64;

/// A write, in the stages that it goes through. Each stage gives the next.
type Queued = Box<dyn FnOnce() -> Option<Prepared> + Send>;
type Prepared = Box<dyn FnOnce(Option<&mut Change<'_>>) -> Ran>;
type Ran = Box<dyn FnOnce(&Result<()>)>;

#[derive(Default)]
pub(crate) struct Lanes {
    queues: Mutex<HashMap<ProjectId, mpsc::Sender<(ProjectHandle, Queued)>>>,
    /// Blocking callers that are in the middle of a write.
    blocked: AtomicUsize,
}

impl ProjectHandle {
    /// A use case that shares its commit with others. `prepare` does what needs no transaction, and
    /// gives the rest.
    pub(crate) fn queue<T, Job>(
        &self,
        prepare: impl FnOnce() -> Result<Job> + Send + 'static,
    ) -> Call<T>
    where
        T: Send + 'static,
        Job: FnOnce(&mut Change<'_>) -> Result<T> + 'static,
    {
        let project = self.clone();
        Call::either(move |may_block| {
            if !may_block {
                return Call::future(async move {
                    project.enqueue(prepare)?.recv().await.map_err(|_| lost())?
                });
            }
            Call::blocking(move || {
                // A caller with nobody to share with saves two thread switches by doing it itself.
                let (is_alone, _blocked) = Blocked::enter(&project.room.0.lanes.blocked);
                if is_alone {
                    project.change(prepare()?)
                } else {
                    project.enqueue(prepare)?.recv_blocking().map_err(|_| lost())?
                }
            })
        })
    }

    fn enqueue<T, Job>(
        &self,
        prepare: impl FnOnce() -> Result<Job> + Send + 'static,
    ) -> Result<Receiver<Result<T>>>
    where
        T: Send + 'static,
        Job: FnOnce(&mut Change<'_>) -> Result<T> + 'static,
    {
        let (sender, receiver) = async_channel::bounded(1);
        let queued: Queued = Box::new(move || {
            let job = prepare().map_err(|refusal| sender.try_send(Err(refusal))).ok()?;
            Some(Box::new(move |change| {
                let run = |change: &mut Change<'_>| {
                    catch_unwind(AssertUnwindSafe(|| job(change))).unwrap_or_else(|_| Err(lost()))
                };
                let outcome = change.ok_or_else(lost).and_then(|change| change.attempt(run));
                Box::new(move |commit| drop(sender.try_send(commit.clone().and(outcome))))
            }))
        });

        let mut queues = self.room.0.lanes.queues.lock();
        let queue = queues.entry(self.id).or_insert_with(|| {
            let (queue, jobs) = mpsc::channel();
            // If it cannot start, sending to it fails below.
            let _ = std::thread::Builder::new()
                .name("relayroom-writer".into())
                .spawn(move || drain(&jobs));
            queue
        });
        queue.send((self.clone(), queued)).map(|()| receiver).map_err(|_| {
            queues.remove(&self.id);
            lost()
        })
    }
}

/// Ends when the room is dropped.
fn drain(jobs: &mpsc::Receiver<(ProjectHandle, Queued)>) {
    while let Ok((project, first)) = jobs.recv() {
        let batch =
            [first].into_iter().chain(jobs.try_iter().map(|(_, queued)| queued)).take(MAX_BATCH);
        let mut waiting: Vec<Prepared> = batch.filter_map(|prepare| prepare()).collect();
        if waiting.is_empty() {
            continue;
        }
        let mut ran: Vec<Ran> = Vec::new();
        let commit = project.change(|change| {
            change.newsworthy = false;
            ran.extend(waiting.drain(..).map(|run| run(Some(change))));
            Ok(())
        });
        ran.extend(waiting.into_iter().map(|never_ran| never_ran(None)));
        ran.into_iter().for_each(|answer| answer(&commit));
    }
}

fn lost() -> Error {
    Error::new(Code::Storage, "the write failed unexpectedly, and nothing was stored")
}

struct Blocked<'a>(&'a AtomicUsize);

impl<'a> Blocked<'a> {
    /// Also says whether it is the only one.
    fn enter(count: &'a AtomicUsize) -> (bool, Self) {
        (count.fetch_add(1, Relaxed) == 0, Self(count))
    }
}

impl Drop for Blocked<'_> {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Relaxed);
    }
}
