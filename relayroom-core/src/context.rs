//! What every use case works in: one project, at one moment, in one transaction.

use crate::text::{self, Unindexed};
use crate::{Code, Error, ProjectRef, Result, World};
use relayroom_store::records::{Day, Project, Tallies};
use relayroom_store::{Name, Query, Reader, Record, Time, Writer};
use std::ops::Deref;

pub(crate) struct View<'a> {
    tx: Reader<'a>,
    pub(crate) world: &'a dyn World,
    pub(crate) now: Time,
    pub(crate) project: Project,
}

impl<'a> View<'a> {
    pub(crate) fn open(tx: Reader<'a>, world: &'a dyn World) -> Result<Self> {
        let missing = || Error::new(Code::NotFound, "this room has no such project");
        Ok(Self {
            project: tx.first(Project::KEY)?.ok_or_else(missing)?,
            tx,
            world,
            now: world.now(),
        })
    }

    pub(crate) fn project_ref(&self) -> ProjectRef {
        ProjectRef { id: self.tx.project(), name: self.project.name.clone() }
    }

    /// The totals as stored. A [`Change`] keeps its own until it finishes.
    pub(crate) fn stored_tallies(&self) -> Result<Tallies> {
        self.first(Tallies::KEY)?.ok_or_else(|| Error::damaged("a project has no totals"))
    }
}

impl<'a> Deref for View<'a> {
    type Target = Reader<'a>;

    fn deref(&self) -> &Reader<'a> {
        &self.tx
    }
}

pub(crate) struct Change<'a> {
    view: View<'a>,
    tx: Writer<'a>,
    tallies: Option<Tallies>,
    /// Collected so that a thousand new entries are one write to the index.
    pub(crate) unindexed: Unindexed,
    /// Whether those who watch the whole project should hear of it.
    pub(crate) newsworthy: bool,
}

impl<'a> Change<'a> {
    pub(crate) fn open(tx: Writer<'a>, world: &'a dyn World) -> Result<Self> {
        let view = View::open(*tx, world)?;
        Ok(Self { view, tx, tallies: None, unindexed: Unindexed::default(), newsworthy: true })
    }

    pub(crate) fn finish(mut self) -> Result<()> {
        text::flush(&mut self)?;
        if self.newsworthy {
            self.tx.hint(None);
        }
        self.tallies.as_ref().map_or(Ok(()), |tallies| self.put(tallies))
    }

    /// Runs `job` so that an error undoes what it did, and nothing that came before it.
    pub(crate) fn attempt<T>(&mut self, job: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        // Loaded first, since that can write a row which the job's failure must not undo.
        let before = (self.tallies()?.clone(), self.unindexed.clone(), self.project.clone());
        let (tx, was_newsworthy) = (self.tx, std::mem::replace(&mut self.newsworthy, true));
        let outcome = tx.attempt(|_| job(self));
        self.newsworthy = was_newsworthy || (self.newsworthy && outcome.is_ok());
        if outcome.is_err() {
            (self.tallies, self.unindexed, self.view.project) =
                (Some(before.0), before.1, before.2);
        }
        outcome
    }

    pub(crate) fn put(&self, record: &impl Record) -> Result<()> {
        Ok(self.tx.put(record)?)
    }

    pub(crate) fn delete<R: Record, C>(&self, query: Query<R, C>) -> Result<()> {
        Ok(self.tx.delete(query)?)
    }

    /// Makes whoever waits as this part look again, once the change is committed.
    pub(crate) fn alert(&self, part: &Name) {
        self.tx.hint(Some(part));
    }

    pub(crate) fn edit_project(&mut self, edit: impl FnOnce(&mut Project)) -> Result<()> {
        edit(&mut self.view.project);
        self.put(&self.view.project)
    }

    pub(crate) fn tallies(&mut self) -> Result<&mut Tallies> {
        let mut tallies = self.tallies.take().map_or_else(|| self.stored_tallies(), Ok)?;
        let today = self.now.start_of_day();
        if tallies.day < today {
            tallies.day = today;
            self.put(&Day { start: today, before: tallies.totals() })?;
        }
        Ok(self.tallies.insert(tallies))
    }

    /// The next id from one of the project's counters.
    pub(crate) fn next_id<Id>(
        &mut self,
        make: fn(u32, u64) -> Id,
        counter: fn(&mut Tallies) -> &mut u32,
    ) -> Result<Id> {
        let random = self.world.random();
        let number = counter(self.tallies()?);
        *number += 1;
        Ok(make(*number, random))
    }
}

impl<'a> Deref for Change<'a> {
    type Target = View<'a>;

    fn deref(&self) -> &View<'a> {
        &self.view
    }
}
