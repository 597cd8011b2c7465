//! What a backend implements.

use crate::records::Listing;
use crate::{Name, ProjectId, Reader, Select, StoreError, Table, Value, Writer};
use std::{fmt, sync::Arc};

/// A place that keeps a room. Callers use [`read`](#method.read) and [`write`](#method.write).
///
/// Every method may block, and a job must not call back into the store.
pub trait Store: Send + Sync {
    /// Runs `job` once, on a view that no concurrent write changes.
    fn snapshot(&self, job: &mut dyn FnMut(&dyn Snapshot)) -> Result<(), StoreError>;

    /// Runs `job` once, while no other writer to `project` runs in any process. `Ok` means that
    /// what it read is durable and, if its verdict is to commit, so is what it wrote.
    fn transact(
        &self,
        project: ProjectId,
        job: &mut dyn FnMut(&dyn Transaction) -> Verdict,
    ) -> Result<(), StoreError>;

    /// Passes `listener` the hints of every later commit, by any process, while the store lives.
    fn listen(&self, listener: Listener) -> Result<(), StoreError>;

    /// Brings a room that an earlier release wrote up to [`SCHEMA_VERSION`](crate::SCHEMA_VERSION).
    /// A `Room` calls this before it first uses the store, so it must be quick on a current room.
    ///
    /// The default does nothing, which suits a store whose rooms do not outlive a release. Any
    /// other keeps the version with its rows, and does this in one transaction, while no other
    /// writer to any project runs:
    ///
    /// 1. Takes each of [`steps_from(version)`](crate::migration::steps_from). For
    ///    [`Rebuild`](crate::migration::Step::Rebuild), it runs `rebuild` on the transaction, and
    ///    keeps nothing unless the verdict is to commit.
    /// 2. Stores the new version, and commits.
    ///
    /// A store that kept no version has version 1. Reads and writes of a room of another version
    /// should fail with [`StoreError::Older`] or [`StoreError::Newer`].
    fn migrate(
        &self,
        _rebuild: &mut dyn FnMut(&dyn Transaction) -> Verdict,
    ) -> Result<(), StoreError> {
        Ok(())
    }

    /// Looks for damage below the level of records, and describes any that it finds.
    fn verify(&self) -> Result<Vec<String>, StoreError> {
        Ok(Vec::new())
    }

    /// Copies one moment of the room to a new file.
    fn backup(&self, _file: &std::path::Path) -> Result<(), StoreError> {
        Err(StoreError::Unavailable(
            "only a SQLite room has a backup of its own; use the database's tools, or copy the \
             project to a file"
                .into(),
        ))
    }

    /// The copies of the room that [migrating](Self::migrate) or replacing it has left.
    fn migration_backups(&self) -> Vec<std::path::PathBuf> {
        Vec::new()
    }

    /// The copies of the room that are made by routine, and can be made again.
    fn routine_backups(&self) -> Vec<std::path::PathBuf> {
        Vec::new()
    }

    /// Deletes a copy of either kind.
    fn delete_migration_backup(&self, _file: &std::path::Path) -> Result<(), StoreError> {
        Ok(())
    }

    /// Erases any trace that deleted or overwritten rows have left.
    fn scrub(&self) -> Result<(), StoreError> {
        Ok(())
    }
}

/// A consistent view of the rows.
pub trait Snapshot {
    /// Visits the project's rows that match each of `selects`, in order. `visit` must not use
    /// the snapshot.
    fn select(
        &self,
        project: ProjectId,
        selects: &[Select],
        visit: &mut dyn FnMut(&dyn Row) -> Result<(), StoreError>,
    ) -> Result<(), StoreError>;
}

/// A view that also changes rows, and sees its own changes.
pub trait Transaction: Snapshot {
    /// Stores a row, in place of any with the same key.
    fn put(
        &self,
        project: ProjectId,
        table: &'static Table,
        row: &[Value<'_>],
    ) -> Result<(), StoreError>;

    /// Deletes every row that matches. The select's limit and direction play no part.
    fn delete(&self, project: ProjectId, select: &Select) -> Result<(), StoreError>;

    /// Runs `job` once. Unless its verdict is to commit, its writes and hints are undone and the
    /// transaction goes on without them.
    fn attempt(&self, job: &mut dyn FnMut() -> Verdict) -> Result<(), StoreError>;

    /// Sends a hint to the listeners, if this transaction commits.
    fn hint(&self, hint: Hint);
}

/// One stored row.
pub trait Row {
    /// The value at this position of the table's columns.
    fn column(&self, position: usize) -> Result<Value<'_>, StoreError>;

    /// The values of its first `columns` columns.
    fn values(&self, columns: usize) -> Result<Vec<Value<'static>>, StoreError> {
        (0..columns).map(|position| self.column(position).map(Value::into_owned)).collect()
    }
}

/// What becomes of a job's writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// Keep them all.
    Commit,
    /// Keep none.
    Rollback,
}

impl Verdict {
    pub(crate) fn on<T, E>(outcome: &Option<Result<T, E>>) -> Self {
        if let Some(Ok(_)) = outcome { Self::Commit } else { Self::Rollback }
    }
}

/// A reason to look at the store again. State is in the store, so a lost hint only delays.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Hint {
    /// The project that changed.
    pub project: ProjectId,
    /// The part whose mail or standing changed, or `None` for the project at large.
    pub part: Option<Name>,
}

impl Hint {
    /// Stands for any number of hints that may have been lost.
    pub const ANYTHING: Self = Self { project: ProjectId::ROOM, part: None };

    /// Reads what [`Display`](fmt::Display) wrote, for a backend that sends hints as text.
    pub fn from_line(line: &str) -> Option<Self> {
        let (project, part) = line.split_once(' ')?;
        Some(Self { project: project.parse().ok()?, part: part.parse().ok() })
    }
}

impl fmt::Display for Hint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.project, self.part.as_ref().map_or("*", Name::as_str))
    }
}

/// Receives hints, on any thread. It must return quickly and not call into the store.
pub type Listener = Arc<dyn Fn(&Hint) + Send + Sync>;

impl dyn Store + '_ {
    /// Runs `job` on a snapshot of one project.
    pub fn read<T, E: From<StoreError>>(
        &self,
        project: ProjectId,
        job: impl FnOnce(&Reader<'_>) -> Result<T, E>,
    ) -> Result<T, E> {
        let mut job = Some(job);
        let mut outcome = None;
        self.snapshot(&mut |rows| {
            outcome = job.take().map(|job| job(&Reader::new(rows, project)))
        })?;
        outcome.expect("a store runs each job once")
    }

    /// Runs `job` in a transaction on one project. An error keeps none of its writes; `Ok` means
    /// that they are all durable.
    pub fn write<T, E: From<StoreError>>(
        &self,
        project: ProjectId,
        job: impl FnOnce(&Writer<'_>) -> Result<T, E>,
    ) -> Result<T, E> {
        let mut job = Some(job);
        let mut outcome = None;
        self.transact(project, &mut |rows| {
            outcome = job.take().map(|job| job(&Writer::new(rows, project)));
            Verdict::on(&outcome)
        })?;
        outcome.expect("a store runs each job once")
    }

    /// Migrates the room, if an earlier release wrote it. If that calls for a rebuild, `rebuild`
    /// runs on each project in the same transaction. An error leaves the room as it was.
    pub fn bring_up_to_date<E: From<StoreError>>(
        &self,
        mut rebuild: impl FnMut(&Writer<'_>) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut rebuild_all = |rows: &dyn Transaction| {
            for listing in Reader::new(rows, ProjectId::ROOM).all(Listing::KEY)? {
                rebuild(&Writer::new(rows, listing.id))?;
            }
            Ok(())
        };
        let mut outcome = None;
        self.migrate(&mut |rows| {
            outcome = Some(rebuild_all(rows));
            Verdict::on(&outcome)
        })?;
        outcome.unwrap_or(Ok(()))
    }
}
