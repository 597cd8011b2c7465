//! The small rows that a project's writer has looked up by key: tokens, parts, mailboxes, meters.
//!
//! Every commit leaves a random stamp on its project. A writer that takes the lock and finds its own
//! last stamp knows that nobody has written since, and so that these rows are still true.

use crate::memory::Values;
use crate::{Select, Table, Value};
use std::collections::HashMap;
use std::ops::Bound::Unbounded;

/// Past this many keys and rows, it starts afresh.
const CAPACITY: usize = 20_000;

type Key = Vec<Value<'static>>;

#[derive(Default)]
pub(super) struct Cache {
    pub(super) stamp: Option<i64>,
    /// For each table, all the rows whose key starts with these values.
    tables: HashMap<&'static str, HashMap<Key, Vec<Values>>>,
    size: usize,
}

impl Cache {
    pub(super) fn can_hold(select: &Select) -> bool {
        let Select { table, index, equal, range, descending, limit } = select;
        let gives_all = if equal.len() == table.indexes[0].columns.len() {
            *limit > 0
        } else {
            *limit == usize::MAX && !descending
        };
        gives_all && !table.wide && *index == 0 && *range == (Unbounded, Unbounded)
    }

    pub(super) fn get(&self, select: &Select) -> Option<&Vec<Values>> {
        self.tables.get(select.table.name)?.get(&select.equal)
    }

    pub(super) fn insert(&mut self, select: &Select, rows: Vec<Values>) {
        self.size += 1 + rows.len();
        self.tables.entry(select.table.name).or_default().insert(select.equal.clone(), rows);
    }

    pub(super) fn put(&mut self, table: &Table, row: &[Value<'_>]) {
        let Some(known) = self.tables.get_mut(table.name) else { return };
        let key: Key = table.indexes[0]
            .columns
            .iter()
            .map(|&column| row[column].clone().into_owned())
            .collect();
        for length in 0..key.len() {
            known.remove(&key[..length]);
        }
        if let Some(rows) = known.get_mut(&key) {
            *rows = vec![row.iter().cloned().map(Value::into_owned).collect()];
        }
    }

    pub(super) fn forget(&mut self, table: &Table) {
        self.tables.remove(table.name);
    }

    pub(super) fn clear(&mut self) {
        (self.tables, self.size) = Default::default();
    }

    pub(super) fn trim(&mut self) {
        if self.size > CAPACITY {
            self.clear();
        }
    }
}
