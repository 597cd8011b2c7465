//! Group commit, for every store.
//!
//! Each project has one writer thread. It takes all the writes that are waiting, runs them in one
//! transaction, and answers their callers once that is durable. So many writes share one sync, and
//! a crash costs only writes that nobody was told of. Each write has its own savepoint, so it can
//! fail alone.

use crate::base::change::Change;
use crate::base::storage::Storage;
use crate::{Call, Code, Error, ProjectId, Result};
use async_channel::{Receiver, Sender};
use parking_lot::Mutex;
use std::collections::{HashMap, hash_map};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, mpsc};
use std::thread;

/// Bounds how long the first write of a batch, and other processes, wait for its commit.
const MAX_BATCH: usize = 64;

/// The part of a write that runs in the transaction.
pub(crate) type Job<T> = Box<dyn FnOnce(&mut Change<'_>) -> Result<T> + Send>;

/// The part of a write that needs no transaction, such as checking and tokenising. It gives the
/// rest.
type Prepare<T> = Box<dyn FnOnce() -> Result<Job<T>> + Send>;

/// The storage travels with each write, so that an idle thread does not keep the room open.
type Submission = (Storage, Box<dyn Queued>);

#[derive(Default)]
pub(crate) struct WriteQueue {
    writers: Mutex<HashMap<ProjectId, mpsc::Sender<Submission>>>,
    /// How many blocking callers are in the middle of a write.
    blocking_callers: AtomicUsize,
}

impl WriteQueue {
    /// The call that runs `prepare` outside any transaction, and then the job that it gives.
    pub(crate) fn write<T: Send + 'static>(
        self: Arc<Self>,
        storage: Storage,
        project: ProjectId,
        prepare: Prepare<T>,
    ) -> Call<T> {
        Call::either(move |caller_blocks| {
            if caller_blocks {
                Call::blocking(move || self.write_blocking(storage, project, prepare))
            } else {
                Call::future(async move {
                    let answer = self.submit(storage, project, prepare)?;
                    answer.recv().await.map_err(|_| lost())?
                })
            }
        })
    }

    fn write_blocking<T: Send + 'static>(
        &self,
        storage: Storage,
        project: ProjectId,
        prepare: Prepare<T>,
    ) -> Result<T> {
        let caller = Counted::among(&self.blocking_callers);
        if caller.is_alone {
            // With nobody to share a commit with, writing here saves two thread switches.
            return storage.change(project, prepare()?);
        }
        let answer = self.submit(storage, project, prepare)?;
        answer.recv_blocking().map_err(|_| lost())?
    }

    fn submit<T: Send + 'static>(
        &self,
        storage: Storage,
        project: ProjectId,
        prepare: Prepare<T>,
    ) -> Result<Receiver<Result<T>>> {
        let (caller, answer) = async_channel::bounded(1);
        let write = Write { stage: Stage::Submitted(prepare), caller };

        let mut writers = self.writers.lock();
        let writer = match writers.entry(project) {
            hash_map::Entry::Occupied(running) => running.into_mut(),
            hash_map::Entry::Vacant(vacant) => vacant.insert(start_writer(project)?),
        };
        if writer.send((storage, Box::new(write))).is_err() {
            writers.remove(&project);
            return Err(lost());
        }
        Ok(answer)
    }
}

/// The thread ends when the queue is dropped.
fn start_writer(project: ProjectId) -> Result<mpsc::Sender<Submission>> {
    let (sender, submissions) = mpsc::channel::<Submission>();
    let serve = move || {
        while let Ok((storage, first)) = submissions.recv() {
            let waiting = submissions.try_iter().map(|(_, write)| write);
            let batch = [first].into_iter().chain(waiting).take(MAX_BATCH);
            commit(&storage, project, batch.filter_map(Queued::prepare).collect());
        }
    };
    let started = thread::Builder::new().name("relayroom-writer".into()).spawn(serve);
    started.map_err(|error| lost().with_source(error))?;
    Ok(sender)
}

fn commit(storage: &Storage, project: ProjectId, mut batch: Vec<Box<dyn Queued>>) {
    if batch.is_empty() {
        return;
    }
    let committed = storage.change(project, |change| {
        // The batch is news only if one of its writes is.
        change.newsworthy = false;
        for write in &mut batch {
            write.run(change);
        }
        Ok(())
    });
    for write in batch {
        write.answer(committed.clone());
    }
}

/// A [`Write`] with any type of result, so that one batch can hold them all.
trait Queued: Send {
    /// Gives `None` if the write was refused, and its caller has been told.
    fn prepare(self: Box<Self>) -> Option<Box<dyn Queued>>;
    fn run(&mut self, change: &mut Change<'_>);
    fn answer(self: Box<Self>, committed: Result<()>);
}

struct Write<T> {
    stage: Stage<T>,
    caller: Sender<Result<T>>,
}

enum Stage<T> {
    Submitted(Prepare<T>),
    Prepared(Job<T>),
    Ran(Result<T>),
    /// It is between two stages.
    Taken,
}

impl<T: Send + 'static> Queued for Write<T> {
    fn prepare(mut self: Box<Self>) -> Option<Box<dyn Queued>> {
        if let Stage::Submitted(prepare) = std::mem::replace(&mut self.stage, Stage::Taken) {
            match prepare() {
                Ok(job) => self.stage = Stage::Prepared(job),
                Err(refusal) => {
                    self.answer(Err(refusal));
                    return None;
                }
            }
        }
        Some(self)
    }

    fn run(&mut self, change: &mut Change<'_>) {
        if let Stage::Prepared(job) = std::mem::replace(&mut self.stage, Stage::Taken) {
            // A panic must not take the rest of the batch with it.
            self.stage = Stage::Ran(change.attempt(|change| {
                catch_unwind(AssertUnwindSafe(|| job(change))).unwrap_or_else(|_| Err(lost()))
            }));
        }
    }

    fn answer(self: Box<Self>, committed: Result<()>) {
        let outcome = match (committed, self.stage) {
            (Err(error), _) => Err(error),
            (Ok(()), Stage::Ran(outcome)) => outcome,
            (Ok(()), _) => Err(lost()),
        };
        // This fails only if the caller has stopped waiting.
        self.caller.try_send(outcome).ok();
    }
}

fn lost() -> Error {
    Error::new(Code::Storage, "the write failed unexpectedly, and nothing was stored")
}

/// One of a count, until it is dropped.
struct Counted<'a> {
    count: &'a AtomicUsize,
    is_alone: bool,
}

impl<'a> Counted<'a> {
    fn among(count: &'a AtomicUsize) -> Self {
        Self { count, is_alone: count.fetch_add(1, Relaxed) == 0 }
    }
}

impl Drop for Counted<'_> {
    fn drop(&mut self) {
        self.count.fetch_sub(1, Relaxed);
    }
}
