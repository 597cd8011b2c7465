//! What a use case reads through.

use crate::base::text::{self, Hit, Query, Scores};
use crate::{Code, EntryId, Error, ProjectId, Result, ThreadId, Time, World};
use relayroom_store::Reader;
use relayroom_store::records::{Corpus, Entry, Project, Tallies, Thread};
use serde::{Deserialize, Serialize};
use std::ops::Deref;

/// A project's id and name.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ProjectRef {
    /// The id.
    pub id: ProjectId,
    /// The name.
    pub name: String,
}

/// One project at one moment. It dereferences to the store's reader.
pub(crate) struct View<'a> {
    tx: Reader<'a>,
    pub(crate) world: &'a dyn World,
    pub(crate) now: Time,
    pub(crate) project: Project,
}

impl<'a> View<'a> {
    pub(crate) fn open(tx: Reader<'a>, world: &'a dyn World) -> Result<Self> {
        let Some(project) = tx.first(Project::KEY)? else {
            let message = "this room has no such project; if the room was replaced, restart the \
                           program that has it open";
            return Err(Error::new(Code::NotFound, message));
        };
        Ok(Self { tx, world, now: world.now(), project })
    }

    pub(crate) fn project_ref(&self) -> ProjectRef {
        ProjectRef { id: self.tx.project(), name: self.project.name.clone() }
    }

    /// The totals as stored. A change keeps its own until it finishes.
    pub(crate) fn stored_tallies(&self) -> Result<Tallies> {
        self.first(Tallies::KEY)?.ok_or_else(|| Error::damaged("a project has no totals"))
    }

    pub(crate) fn thread(&self, id: ThreadId) -> Result<Thread> {
        self.first(Thread::KEY.is(&id))?.ok_or_else(|| {
            let message = format!("there is no thread {id}; find it with threads or search");
            Error::new(Code::NotFound, message)
        })
    }

    pub(crate) fn entry(&self, id: EntryId) -> Result<Entry> {
        self.first(Entry::KEY.is(&id))?.ok_or_else(|| {
            Error::new(Code::NotFound, format!("there is no entry {id} in this project"))
        })
    }

    /// The documents of a corpus that are on the query's subject, best first.
    pub(crate) fn rank(
        &self,
        corpus: Corpus,
        query: &Query,
    ) -> Result<impl Iterator<Item = Hit> + use<>> {
        Ok(self.score(corpus, query)?.ranked())
    }

    pub(crate) fn score(&self, corpus: Corpus, query: &Query) -> Result<Scores> {
        let size = self.stored_tallies()?.corpora[corpus as usize];
        text::score(&self.tx, corpus, size, query)
    }
}

impl<'a> Deref for View<'a> {
    type Target = Reader<'a>;

    fn deref(&self) -> &Reader<'a> {
        &self.tx
    }
}
