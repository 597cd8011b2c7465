//! The small rows that a project's writer has looked up by key: tokens, parts, mailboxes, meters.
//!
//! Every commit leaves a random stamp on its project. A writer that takes the lock and finds its
//! own last stamp knows that nobody has written since, and so that these rows are still true.

use crate::memory::{Values, key_of};
use crate::{Select, Table, Value};
use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Bound::Unbounded;

/// Past this many keys and rows, it starts afresh.
const CAPACITY: usize = 20_000;
/// Where hubs take turns, each starts a batch with nothing. So after this many misses in a table,
/// it is fetched whole, which costs about as much again.
const MAX_MISSES: usize = 3;
/// A table with this many rows is not fetched whole.
const LARGE: usize = 256;

type Key = Vec<Value<'static>>;

#[derive(Default)]
pub(super) struct Cache {
    pub(super) stamp: Option<i64>,
    tables: HashMap<&'static str, Known>,
    size: usize,
}

#[derive(Default)]
struct Known {
    /// `rows` has every row whose key starts with one of these.
    prefixes: HashSet<Key>,
    rows: BTreeMap<Key, Values>,
    misses: usize,
}

impl Known {
    fn covers(&self, key: &[Value<'static>]) -> bool {
        (0..=key.len()).any(|length| self.prefixes.contains(&key[..length]))
    }
}

impl Cache {
    pub(super) fn can_hold(select: &Select) -> bool {
        let Select { table, index, equal, range, descending, limit } = select;
        let is_one_row = equal.len() == table.indexes[0].columns.len();
        let gives_all = if is_one_row { *limit > 0 } else { *limit == usize::MAX && !descending };
        gives_all && !table.wide && *index == 0 && *range == (Unbounded, Unbounded)
    }

    /// What has to be fetched and given to [`learn`](Self::learn) before it can answer `selects`.
    pub(super) fn lacks(&mut self, selects: &[Select]) -> Vec<Select> {
        if self.size > CAPACITY {
            self.clear();
        }
        let mut lacking = Vec::new();
        for select in selects {
            let known = self.tables.entry(select.table.name).or_default();
            if !known.covers(&select.equal) {
                known.misses += 1;
                lacking.push(Select { limit: usize::MAX, ..select.clone() });
                lacking.extend(
                    (known.misses == MAX_MISSES)
                        .then(|| Select { limit: LARGE, ..Select::all(select.table, 0) }),
                );
            }
        }
        lacking
    }

    pub(super) fn learn(&mut self, select: Select, rows: Vec<Values>) {
        if rows.len() < select.limit {
            self.size += 1 + rows.len();
            let known = self.tables.entry(select.table.name).or_default();
            known.rows.extend(rows.into_iter().map(|row| (key_of(select.table, 0, &row), row)));
            known.prefixes.insert(select.equal);
        }
    }

    pub(super) fn rows<'a>(&'a self, select: &'a Select) -> impl Iterator<Item = &'a Values> {
        let rows = self
            .tables
            .get(select.table.name)
            .into_iter()
            .flat_map(|known| known.rows.range::<Key, _>(&select.equal..));
        rows.take_while(|(key, _)| key.starts_with(&select.equal)).map(|(_, row)| row)
    }

    pub(super) fn put(&mut self, table: &Table, row: &[Value<'_>]) {
        let Some(known) = self.tables.get_mut(table.name) else { return };
        let key = key_of(table, 0, row);
        if known.covers(&key) {
            let row = row.iter().cloned().map(Value::into_owned).collect();
            self.size += usize::from(known.rows.insert(key, row).is_none());
        }
    }

    pub(super) fn forget(&mut self, table: &Table) {
        self.tables.remove(table.name);
    }

    pub(super) fn clear(&mut self) {
        (self.tables, self.size) = Default::default();
    }
}
