use crate::{Column, Record, Table, Value};
use std::marker::PhantomData;
use std::ops::{Bound, RangeBounds};

/// A run of adjacent rows in one index: the only kind of query that a backend answers.
#[derive(Clone, Debug)]
pub struct Select {
    /// The table.
    pub table: &'static Table,
    /// The position of the index among the table's.
    pub index: usize,
    /// The values of the index's first columns.
    pub equal: Vec<Value<'static>>,
    /// Bounds on the column after those.
    pub range: (Bound<Value<'static>>, Bound<Value<'static>>),
    /// Whether to start from the end.
    pub descending: bool,
    /// The most rows to give.
    pub limit: usize,
}

impl Select {
    /// Every row of a table, in the order of one of its indexes.
    pub const fn all(table: &'static Table, index: usize) -> Self {
        let range = (Bound::Unbounded, Bound::Unbounded);
        Self { table, index, equal: Vec::new(), range, descending: false, limit: usize::MAX }
    }
}

/// A typed [`Select`] of records `R`. `Columns` lists the index's columns that are still free, so
/// a query that no index serves cannot be written.
///
/// ```
/// use relayroom_store::records::{Delivery, Stage};
/// # let web = "web".parse().unwrap();
/// let newest_unseen = Delivery::BY_PART.is(&web).is(&Stage::Stored).descending().limit(30);
/// ```
#[derive(Debug)]
#[must_use]
pub struct Query<R, Columns> {
    pub(crate) select: Select,
    types: PhantomData<fn() -> (R, Columns)>,
}

impl<R: Record, Columns> Query<R, Columns> {
    pub(crate) const fn new(index: usize) -> Self {
        Self { select: Select::all(R::TABLE, index), types: PhantomData }
    }

    /// Starts from the end of the index.
    pub fn descending(mut self) -> Self {
        self.select.descending = true;
        self
    }

    /// Stops after this many rows.
    pub fn limit(mut self, rows: usize) -> Self {
        self.select.limit = rows;
        self
    }
}

impl<R: Record, Next: Column, Rest> Query<R, (Next, Rest)> {
    /// Keeps the rows whose next column has this value.
    pub fn is(mut self, value: &Next) -> Query<R, Rest> {
        self.select.equal.push(value.to_value().into_owned());
        Query { select: self.select, types: PhantomData }
    }

    /// Keeps the rows whose next column is in this range.
    pub fn within(mut self, range: impl RangeBounds<Next>) -> Query<R, ()> {
        let value = |bound: &Next| bound.to_value().into_owned();
        self.select.range = (range.start_bound().map(value), range.end_bound().map(value));
        Query { select: self.select, types: PhantomData }
    }

    /// Keeps the rows whose next column is below this value, if there is one.
    pub fn before(self, value: Option<Next>) -> Query<R, ()> {
        self.within((Bound::Unbounded, value.map_or(Bound::Unbounded, Bound::Excluded)))
    }
}
