//! Running a use case as one transaction.

use crate::base::change::Change;
use crate::base::view::View;
use crate::{ProjectId, Result, World};
use relayroom_store::{Store, Writer};
use std::sync::Arc;

/// A room's store, with its source of time and randomness.
#[derive(Clone)]
pub(crate) struct Storage {
    pub(crate) store: Arc<dyn Store>,
    pub(crate) world: Arc<dyn World>,
}

impl Storage {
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
        self.store.write(project, |tx| self.change_in(*tx, job))
    }

    /// Like [`change`](Self::change), in a transaction that is already open.
    pub(crate) fn change_in<T>(
        &self,
        tx: Writer<'_>,
        job: impl FnOnce(&mut Change<'_>) -> Result<T>,
    ) -> Result<T> {
        let mut change = Change::open(tx, &*self.world)?;
        let result = job(&mut change)?;
        change.finish()?;
        Ok(result)
    }
}
