//! What a use case writes through.

use crate::base::item::{Item, Notification};
use crate::base::text::{self, NewPostings, Passage};
use crate::base::view::View;
use crate::{Result, World};
use relayroom_store::records::{Corpus, CorpusSize, Day, Project, Tallies};
use relayroom_store::{Name, Query, Record, Writer};
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ops::Deref;

/// One transaction on one project. It dereferences to a [`View`] that sees its own writes.
pub(crate) struct Change<'a> {
    view: View<'a>,
    tx: Writer<'a>,
    tallies: Option<Tallies>,
    /// Collected so that a thousand new entries are one write to the index.
    unindexed: BTreeMap<Corpus, NewPostings>,
    /// For the host, once the change is committed.
    notifications: RefCell<Vec<Notification>>,
    /// Whether those who watch the whole project should hear of it.
    pub(crate) newsworthy: bool,
}

impl<'a> Change<'a> {
    pub(crate) fn open(tx: Writer<'a>, world: &'a dyn World) -> Result<Self> {
        let view = View::open(*tx, world)?;
        Ok(Self {
            view,
            tx,
            tallies: None,
            unindexed: BTreeMap::new(),
            notifications: RefCell::default(),
            newsworthy: true,
        })
    }

    /// Gives the notifications that are due if the transaction commits.
    pub(crate) fn finish(mut self) -> Result<Vec<Notification>> {
        self.flush_index()?;
        if self.newsworthy {
            self.tx.hint(None);
        }
        if let Some(tallies) = &self.tallies {
            self.put(tallies)?;
        }
        Ok(self.notifications.into_inner())
    }

    /// Runs `job` so that an error undoes what it did, and nothing that came before it.
    pub(crate) fn attempt<T>(&mut self, job: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        // Loaded first, since that can write a row which the job's failure must not undo.
        let tallies = self.tallies()?.clone();
        let unindexed = self.unindexed.clone();
        let project = self.project.clone();
        let notifications = self.notifications.get_mut().len();
        let was_newsworthy = std::mem::replace(&mut self.newsworthy, true);

        let tx = self.tx;
        let outcome = tx.attempt(|_| job(self));
        self.newsworthy = was_newsworthy || (self.newsworthy && outcome.is_ok());
        if outcome.is_err() {
            self.tallies = Some(tallies);
            self.unindexed = unindexed;
            self.view.project = project;
            self.notifications.get_mut().truncate(notifications);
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

    /// Tells the host that an item has begun to wait, once the change is committed. Only one
    /// transaction can see it begin, so it is announced once, however many processes there are.
    pub(crate) fn announce(&self, item: Item) {
        self.notifications.borrow_mut().push(Notification { project: self.project_ref(), item });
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

    /// Makes a passage findable. `position` is its place among its document's passages.
    pub(crate) fn index(
        &mut self,
        corpus: Corpus,
        document: u32,
        position: u32,
        passage: &Passage,
    ) -> Result<()> {
        text::count_in(self.size_of(corpus)?, passage);
        self.unindexed.entry(corpus).or_default().add(document, position, passage);
        Ok(())
    }

    /// Takes documents out of an index, given all of their passages.
    pub(crate) fn unindex(
        &mut self,
        corpus: Corpus,
        documents: &[u32],
        passages: &[Passage],
    ) -> Result<()> {
        self.flush_index()?;
        let tx = self.tx;
        text::remove(&tx, corpus, self.size_of(corpus)?, documents, passages)
    }

    /// Writes the postings that have been collected so far.
    pub(crate) fn flush_index(&mut self) -> Result<()> {
        let tx = self.tx;
        for (corpus, postings) in std::mem::take(&mut self.unindexed) {
            postings.write(&tx, corpus, self.size_of(corpus)?)?;
        }
        Ok(())
    }

    fn size_of(&mut self, corpus: Corpus) -> Result<&mut CorpusSize> {
        Ok(&mut self.tallies()?.corpora[corpus as usize])
    }
}

impl<'a> Deref for Change<'a> {
    type Target = View<'a>;

    fn deref(&self) -> &View<'a> {
        &self.view
    }
}
