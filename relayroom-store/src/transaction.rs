//! Typed access to one project's records.

use crate::{
    Column, Hint, Name, ProjectId, Query, Record, Select, Snapshot, StoreError, Table, Transaction,
    Value, Verdict,
};
use std::ops::{Bound, Deref};

/// Reads one project's records. No query through it can reach another project's.
#[derive(Clone, Copy)]
pub struct Reader<'a> {
    rows: &'a dyn Snapshot,
    project: ProjectId,
}

impl<'a> Reader<'a> {
    pub(crate) fn new(rows: &'a dyn Snapshot, project: ProjectId) -> Self {
        Self { rows, project }
    }

    /// The project.
    pub fn project(&self) -> ProjectId {
        self.project
    }

    /// The first record that matches.
    pub fn first<R: Record, C>(&self, query: Query<R, C>) -> Result<Option<R>, StoreError> {
        Ok(self.all(query.limit(1))?.pop())
    }

    /// The records that match.
    pub fn all<R: Record, C>(&self, query: Query<R, C>) -> Result<Vec<R>, StoreError> {
        self.gather([query])
    }

    /// The records that match each query, in order, in one trip to the store.
    pub fn gather<R: Record, C>(
        &self,
        queries: impl IntoIterator<Item = Query<R, C>>,
    ) -> Result<Vec<R>, StoreError> {
        let mut records = Vec::new();
        self.each(queries, |record| records.push(record))?;
        Ok(records)
    }

    /// Like [`gather`](Self::gather), without holding all the records at once.
    pub fn each<R: Record, C>(
        &self,
        queries: impl IntoIterator<Item = Query<R, C>>,
        mut visit: impl FnMut(R),
    ) -> Result<(), StoreError> {
        let selects: Vec<_> = queries.into_iter().map(|query| query.select).collect();
        self.rows.select(self.project, &selects, &mut |row| R::from_row(row).map(&mut visit))
    }

    /// Up to `limit` of the different values in an index's next column, in order. It reads one
    /// record for each, however many share it.
    pub fn distinct<R: Record, Next: Column + Clone, Rest>(
        &self,
        index: impl Fn() -> Query<R, (Next, Rest)>,
        value_of: impl Fn(R) -> Next,
        limit: usize,
    ) -> Result<Vec<Next>, StoreError> {
        let mut values: Vec<Next> = Vec::new();
        while values.len() < limit {
            let start = values.last().cloned().map_or(Bound::Unbounded, Bound::Excluded);
            let Some(record) = self.first(index().within((start, Bound::Unbounded)))? else {
                break;
            };
            values.push(value_of(record));
        }
        Ok(values)
    }

    /// Visits every row of any table, in the order of its key.
    pub fn each_row(
        &self,
        table: &'static Table,
        mut visit: impl FnMut(&[Value<'_>]) -> Result<(), StoreError>,
    ) -> Result<(), StoreError> {
        self.rows.select(self.project, &[Select::all(table, 0)], &mut |row| {
            visit(&row.values(table.columns.len())?)
        })
    }
}

/// Reads and changes one project's records.
#[derive(Clone, Copy)]
pub struct Writer<'a> {
    reader: Reader<'a>,
    rows: &'a dyn Transaction,
}

impl<'a> Writer<'a> {
    pub(crate) fn new(rows: &'a dyn Transaction, project: ProjectId) -> Self {
        Self { reader: Reader::new(rows, project), rows }
    }

    /// The same transaction, on a project that it is creating and so shares with no other writer.
    pub fn of_new_project(&self, project: ProjectId) -> Self {
        Self::new(self.rows, project)
    }

    /// Stores a record, in place of any with the same key.
    pub fn put<R: Record>(&self, record: &R) -> Result<(), StoreError> {
        self.put_row(R::TABLE, &record.to_row())
    }

    /// Stores a row of any table.
    pub fn put_row(&self, table: &'static Table, row: &[Value<'_>]) -> Result<(), StoreError> {
        self.rows.put(self.project(), table, row)
    }

    /// Deletes every record that matches, whatever the query's limit.
    pub fn delete<R: Record, C>(&self, query: Query<R, C>) -> Result<(), StoreError> {
        self.rows.delete(self.project(), &query.select)
    }

    /// Runs `job` so that an error undoes its own writes and no others.
    pub fn attempt<T, E: From<StoreError>>(
        &self,
        job: impl FnOnce(&Self) -> Result<T, E>,
    ) -> Result<T, E> {
        let (mut job, mut outcome) = (Some(job), None);
        self.rows.attempt(&mut || {
            outcome = job.take().map(|job| job(self));
            Verdict::on(&outcome)
        })?;
        outcome.expect("a store runs each job once")
    }

    /// Tells listeners, after the commit, to look at one part or at the project at large.
    pub fn hint(&self, part: Option<&Name>) {
        self.rows.hint(Hint { project: self.project(), part: part.cloned() });
    }
}

impl<'a> Deref for Writer<'a> {
    type Target = Reader<'a>;

    fn deref(&self) -> &Reader<'a> {
        &self.reader
    }
}
