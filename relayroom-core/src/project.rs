use crate::context::{Change, View};
use crate::{Call, Result, Room, Watch};
use relayroom_store::{Hint, Name, ProjectId, Writer};
use serde::{Deserialize, Serialize};

/// A project's id and name.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ProjectRef {
    /// The id.
    pub id: ProjectId,
    /// The name.
    pub name: String,
}

/// One project of a room, as its host sees it. It hands out the handles of agents and members, so
/// it is not for agents themselves.
#[derive(Clone)]
pub struct ProjectHandle {
    pub(crate) room: Room,
    pub(crate) id: ProjectId,
}

impl ProjectHandle {
    /// The project's id.
    pub fn id(&self) -> ProjectId {
        self.id
    }

    /// Subscribes to changes in the project.
    pub fn watch(&self) -> Call<Watch> {
        self.call(|project| project.watch_part(None))
    }

    pub(crate) fn watch_part(&self, part: Option<Name>) -> Result<Watch> {
        self.room.0.watchers.watch(&*self.room.0.store, Hint { project: self.id, part })
    }

    pub(crate) fn call<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Self) -> Result<T> + Send + 'static,
    ) -> Call<T> {
        let project = self.clone();
        Call::blocking(move || work(&project))
    }

    /// Runs a use case that only reads.
    pub(crate) fn view<T>(&self, job: impl FnOnce(&View<'_>) -> Result<T>) -> Result<T> {
        self.room.0.store.read(self.id, |tx| job(&View::open(*tx, &*self.room.0.world)?))
    }

    /// Runs a use case as one transaction.
    pub(crate) fn change<T>(&self, job: impl FnOnce(&mut Change<'_>) -> Result<T>) -> Result<T> {
        self.room.0.store.write(self.id, |tx| self.change_in(*tx, job))
    }

    pub(crate) fn change_in<T>(
        &self,
        tx: Writer<'_>,
        job: impl FnOnce(&mut Change<'_>) -> Result<T>,
    ) -> Result<T> {
        let mut change = Change::open(tx, &*self.room.0.world)?;
        let result = job(&mut change)?;
        change.finish()?;
        Ok(result)
    }
}
