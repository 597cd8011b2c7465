//! Migrating a room from an earlier release. The store changes the tables, and in the same
//! transaction [`rebuild`] derives again what follows from their rows.

use crate::base::{Change, Storage};
use crate::features::{knowledge, mail};
use crate::{Error, Result};
use parking_lot::Mutex;
use relayroom_store::records::{Corpus, Entry, Message, PostingRun, Thread};
use relayroom_store::{Listener, ProjectId, Snapshot, Store, StoreError, Transaction, Verdict};
use relayroom_trust::State;
use std::ops::Bound::{Excluded, Unbounded};
use std::sync::OnceLock;

/// So many records, and their postings, are in memory at a time. A message may be 256 KiB.
const BATCH: usize = 256;

/// Runs on each project, once its tables are as they are declared today. It must give the same
/// result whichever version the room had.
fn rebuild(change: &mut Change<'_>) -> Result<()> {
    change.delete(PostingRun::KEY)?;
    change.tallies()?.corpora = Default::default();
    index_mail(change)?;
    mail::upgrade(change)?;
    index_entries(change)?;
    knowledge::upgrade(change)
}

fn index_mail(change: &mut Change<'_>) -> Result<()> {
    let mut messages = change.all(Message::KEY.limit(BATCH))?;
    while let Some(last) = messages.last() {
        let of_threads: Vec<_> = messages.chunk_by(|a, b| a.thread == b.thread).collect();
        let threads = change.gather(of_threads.iter().map(|it| Thread::KEY.is(&it[0].thread)))?;
        if threads.len() != of_threads.len() {
            return Err(Error::damaged("a message has no thread"));
        }
        for (thread, messages) in threads.iter().zip(of_threads) {
            for message in messages {
                let passage = mail::passage(thread, message);
                change.index(Corpus::Mail, thread.id.number(), message.position, &passage)?;
            }
        }
        change.flush_index()?;
        messages = messages_after(change, last)?;
    }
    Ok(())
}

/// The rest of its thread, which may be longer than a batch, and then later threads.
fn messages_after(change: &Change<'_>, last: &Message) -> Result<Vec<Message>> {
    let same_thread = Message::KEY.is(&last.thread).within(last.position + 1..);
    let mut messages = change.all(same_thread.limit(BATCH))?;
    let later_threads = Message::KEY.within((Excluded(last.thread), Unbounded));
    messages.extend(change.all(later_threads.limit(BATCH - messages.len()))?);
    Ok(messages)
}

fn index_entries(change: &mut Change<'_>) -> Result<()> {
    let mut entries = change.all(Entry::KEY.limit(BATCH))?;
    while let Some(last) = entries.last() {
        for entry in entries.iter().filter(|entry| !entry.purged) {
            let passage = knowledge::passage(entry);
            change.index(Corpus::Entries, entry.id.number(), 0, &passage)?;
            if entry.state == State::Trusted {
                change.index(Corpus::Trusted, entry.id.number(), 0, &passage)?;
            }
        }
        change.flush_index()?;
        entries = change.all(Entry::KEY.within((Excluded(last.id), Unbounded)).limit(BATCH))?;
    }
    Ok(())
}

/// A store that is migrated before its first read or write. So making a room from a store neither
/// blocks nor fails, and a migration that fails is tried again by the next call.
pub(crate) struct MigratingStore {
    storage: Storage,
    migrated: OnceLock<()>,
    /// Calls that come during the migration wait here, and not for a connection each.
    migrating: Mutex<()>,
}

impl MigratingStore {
    pub(crate) fn new(storage: Storage) -> Self {
        Self { storage, migrated: OnceLock::new(), migrating: Mutex::new(()) }
    }

    fn current(&self) -> Result<&dyn Store, StoreError> {
        if self.migrated.get().is_none() {
            let _migrating = self.migrating.lock();
            if self.migrated.get().is_none() {
                self.bring_up_to_date().map_err(as_store_error)?;
                self.migrated.get_or_init(|| ());
            }
        }
        Ok(&*self.storage.store)
    }

    fn bring_up_to_date(&self) -> Result<()> {
        self.storage.store.bring_up_to_date(|tx| self.storage.change_in(*tx, rebuild))
    }
}

/// A rebuild fails only if the store does, or if its rows make no sense.
fn as_store_error(error: Error) -> StoreError {
    match error.of_store() {
        Some(source) => source.clone(),
        None => StoreError::Damaged(error.message),
    }
}

impl Store for MigratingStore {
    fn snapshot(&self, job: &mut dyn FnMut(&dyn Snapshot)) -> Result<(), StoreError> {
        self.current()?.snapshot(job)
    }

    fn transact(
        &self,
        project: ProjectId,
        job: &mut dyn FnMut(&dyn Transaction) -> Verdict,
    ) -> Result<(), StoreError> {
        self.current()?.transact(project, job)
    }

    fn listen(&self, listener: Listener) -> Result<(), StoreError> {
        self.storage.store.listen(listener)
    }

    fn verify(&self) -> Result<Vec<String>, StoreError> {
        self.storage.store.verify()
    }

    fn backup(&self, file: &std::path::Path) -> Result<(), StoreError> {
        self.storage.store.backup(file)
    }

    fn migration_backups(&self) -> Vec<std::path::PathBuf> {
        // The first call may be the one that migrates, and so makes a backup.
        self.current().map(Store::migration_backups).unwrap_or_default()
    }

    fn routine_backups(&self) -> Vec<std::path::PathBuf> {
        self.storage.store.routine_backups()
    }

    fn delete_migration_backup(&self, file: &std::path::Path) -> Result<(), StoreError> {
        self.storage.store.delete_migration_backup(file)
    }

    fn scrub(&self) -> Result<(), StoreError> {
        self.storage.store.scrub()
    }
}
