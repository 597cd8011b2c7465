use crate::{
    Hint, Listener, ProjectId, Row, Select, Snapshot, Store, StoreError, Table, Transaction, Value,
    Verdict,
};
use parking_lot::RwLock;
use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::ops::RangeBounds;
use std::sync::Arc;

pub(crate) type Values = Arc<[Value<'static>]>;
type Index = BTreeMap<Vec<Value<'static>>, Values>;

/// A store in plain Rust that lasts as long as its process. It is the model that the other stores
/// are compared with.
#[derive(Default)]
pub struct MemoryStore {
    indexes: RwLock<Indexes>,
    listeners: RwLock<Vec<Listener>>,
}

impl MemoryStore {
    /// An empty store.
    pub fn new() -> Self {
        Self::default()
    }
}

impl std::fmt::Debug for MemoryStore {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("MemoryStore").finish_non_exhaustive()
    }
}

impl Store for MemoryStore {
    fn snapshot(&self, job: &mut dyn FnMut(&dyn Snapshot)) -> Result<(), StoreError> {
        job(&*self.indexes.read());
        Ok(())
    }

    fn transact(
        &self,
        _: ProjectId,
        job: &mut dyn FnMut(&dyn Transaction) -> Verdict,
    ) -> Result<(), StoreError> {
        let hints = {
            let mut indexes = self.indexes.write();
            let draft = Draft {
                indexes: RefCell::new(&mut indexes),
                undo: RefCell::default(),
                hints: RefCell::default(),
            };
            if job(&draft) == Verdict::Rollback {
                return Ok(());
            }
            draft.undo.take();
            draft.hints.take()
        };
        for listener in self.listeners.read().iter() {
            hints.iter().for_each(&**listener);
        }
        Ok(())
    }

    fn listen(&self, listener: Listener) -> Result<(), StoreError> {
        self.listeners.write().push(listener);
        Ok(())
    }
}

#[derive(Default)]
struct Indexes(HashMap<(ProjectId, &'static str, usize), Index>);

impl Indexes {
    fn matching<'a>(
        &'a self,
        project: ProjectId,
        select: &'a Select,
    ) -> impl DoubleEndedIterator<Item = &'a Values> {
        let index = self.0.get(&(project, select.table.name, select.index));
        let rows = index.into_iter().flat_map(|index| {
            let (start, end) = span(select);
            (start <= end).then(|| index.range(start..=end)).into_iter().flatten()
        });
        let in_range = |key: &[Value<'static>]| {
            key.get(select.equal.len()).is_none_or(|next| select.range.contains(next))
        };
        rows.filter(move |(key, _)| in_range(key)).map(|(_, row)| row)
    }

    fn set(&mut self, project: ProjectId, table: &'static Table, row: &Values, present: bool) {
        for position in 0..table.indexes.len() {
            let key = key_of(table, position, row);
            let index = self.0.entry((project, table.name, position)).or_default();
            if present && !key.contains(&Value::Null) {
                index.insert(key, row.clone());
            } else {
                index.remove(&key);
            }
        }
    }
}

pub(crate) fn key_of(table: &Table, index: usize, row: &[Value<'_>]) -> Vec<Value<'static>> {
    table.indexes[index].columns.iter().map(|&column| row[column].clone().into_owned()).collect()
}

/// Two keys that enclose all those which the select matches.
fn span(select: &Select) -> (Vec<Value<'static>>, Vec<Value<'static>>) {
    use std::ops::Bound::{Excluded, Included};
    // Bytes sort last, and no key column holds more of them than a hash does.
    const ABOVE_ALL: Value<'static> = Value::Bytes(std::borrow::Cow::Borrowed(&[u8::MAX; 33]));

    let (mut start, mut end) = (select.equal.clone(), select.equal.clone());
    if let Included(low) | Excluded(low) = &select.range.0 {
        start.push(low.clone());
    }
    if let Included(high) | Excluded(high) = &select.range.1 {
        end.push(high.clone());
    }
    end.push(ABOVE_ALL);
    (start, end)
}

impl Row for Values {
    fn column(&self, position: usize) -> Result<Value<'_>, StoreError> {
        Ok(self[position].borrowed())
    }
}

impl Snapshot for Indexes {
    fn select(
        &self,
        project: ProjectId,
        selects: &[Select],
        visit: &mut dyn FnMut(&dyn Row) -> Result<(), StoreError>,
    ) -> Result<(), StoreError> {
        selects.iter().try_for_each(|select| {
            let mut rows = self.matching(project, select);
            let next = || if select.descending { rows.next_back() } else { rows.next() };
            std::iter::from_fn(next).take(select.limit).try_for_each(|row| visit(row))
        })
    }
}

/// A transaction. Dropping it undoes whatever is still in its log, so a panic rolls back too.
struct Draft<'a> {
    indexes: RefCell<&'a mut Indexes>,
    undo: RefCell<Vec<(ProjectId, &'static Table, Values, bool)>>,
    hints: RefCell<Vec<Hint>>,
}

impl Draft<'_> {
    fn set(&self, project: ProjectId, table: &'static Table, row: Values, present: bool) {
        self.indexes.borrow_mut().set(project, table, &row, present);
        self.undo.borrow_mut().push((project, table, row, !present));
    }

    fn undo_since(&self, mark: usize) {
        for (project, table, row, present) in self.undo.borrow_mut().drain(mark..).rev() {
            self.indexes.borrow_mut().set(project, table, &row, present);
        }
    }
}

impl Drop for Draft<'_> {
    fn drop(&mut self) {
        self.undo_since(0);
    }
}

impl Snapshot for Draft<'_> {
    fn select(
        &self,
        project: ProjectId,
        selects: &[Select],
        visit: &mut dyn FnMut(&dyn Row) -> Result<(), StoreError>,
    ) -> Result<(), StoreError> {
        self.indexes.borrow().select(project, selects, visit)
    }
}

impl Transaction for Draft<'_> {
    fn put(
        &self,
        project: ProjectId,
        table: &'static Table,
        row: &[Value<'_>],
    ) -> Result<(), StoreError> {
        let row: Values = row.iter().map(|value| value.clone().into_owned()).collect();
        self.delete(project, &Select { equal: key_of(table, 0, &row), ..Select::all(table, 0) })?;
        self.set(project, table, row, true);
        Ok(())
    }

    fn delete(&self, project: ProjectId, select: &Select) -> Result<(), StoreError> {
        let doomed: Vec<_> = self.indexes.borrow().matching(project, select).cloned().collect();
        for row in doomed {
            self.set(project, select.table, row, false);
        }
        Ok(())
    }

    fn attempt(&self, job: &mut dyn FnMut() -> Verdict) -> Result<(), StoreError> {
        let (writes, hints) = (self.undo.borrow().len(), self.hints.borrow().len());
        if job() == Verdict::Rollback {
            self.undo_since(writes);
            self.hints.borrow_mut().truncate(hints);
        }
        Ok(())
    }

    fn hint(&self, hint: Hint) {
        self.hints.borrow_mut().push(hint);
    }
}
