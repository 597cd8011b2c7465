//! Running a use case as one transaction.

use crate::base::change::Change;
use crate::base::item::{Notification, Notifier};
use crate::base::view::View;
use crate::{ProjectId, Result, World};
use relayroom_store::{Store, Writer};
use std::sync::Arc;

/// A room's store, with its source of time and randomness.
#[derive(Clone)]
pub(crate) struct Storage {
    pub(crate) store: Arc<dyn Store>,
    pub(crate) world: Arc<dyn World>,
    pub(crate) notifier: Notifier,
}

impl Storage {
    pub(crate) fn new(store: Arc<dyn Store>, world: Arc<dyn World>) -> Self {
        Self { store, world, notifier: Notifier::default() }
    }

    /// Runs a use case that only reads.
    pub(crate) fn view<T>(
        &self,
        project: ProjectId,
        job: impl FnOnce(&View<'_>) -> Result<T>,
    ) -> Result<T> {
        self.store.read(project, |tx| job(&View::open(*tx, &*self.world)?))
    }

    /// Runs a use case that writes. An error keeps nothing of it.
    pub(crate) fn change<T>(
        &self,
        project: ProjectId,
        job: impl FnOnce(&mut Change<'_>) -> Result<T>,
    ) -> Result<T> {
        let (result, notifications) = self.store.write(project, |tx| self.run(*tx, job))?;
        for notification in notifications {
            self.notifier.notify(notification);
        }
        Ok(result)
    }

    /// Like [`change`](Self::change), in a transaction that is already open. It notifies nobody.
    pub(crate) fn change_in<T>(
        &self,
        tx: Writer<'_>,
        job: impl FnOnce(&mut Change<'_>) -> Result<T>,
    ) -> Result<T> {
        self.run(tx, job).map(|(result, _)| result)
    }

    fn run<T>(
        &self,
        tx: Writer<'_>,
        job: impl FnOnce(&mut Change<'_>) -> Result<T>,
    ) -> Result<(T, Vec<Notification>)> {
        let mut change = Change::open(tx, &*self.world)?;
        let result = job(&mut change)?;
        Ok((result, change.finish()?))
    }
}
