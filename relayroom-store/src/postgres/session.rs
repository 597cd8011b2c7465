//! One transaction. Its writes are held back until a read needs them or it commits, and then go in
//! the same trip.

use super::cache::Cache;
use super::connection::{Command, Connection, Fetched};
use super::{ANSWER_TIME, MIGRATION_TIME, PATIENCE, schema};
use crate::sql::{self, Shape};
use crate::{
    Column, Hint, ProjectId, Row, Select, Snapshot, StoreError, Table, Transaction, Value, Verdict,
};
use std::cell::RefCell;
use std::collections::BTreeSet;
use std::hash::{BuildHasher, RandomState};

/// The lock's number is the project's, mixed with the table's so that rooms in one database differ.
const LOCK: &str = "SELECT pg_advisory_xact_lock($1::int8 # 'room_format'::regclass::oid::int8)";
const LOOK: &str = "SELECT version, (SELECT stamp FROM stamps WHERE project = $1) FROM room_format";
const VERSION: &str = "SELECT version FROM room_format";
const STAMP: &str =
    "INSERT INTO stamps VALUES ($1, $2) ON CONFLICT (project) DO UPDATE SET stamp = $2";
const NOTIFY: &str = "SELECT pg_notify(current_schema(), convert_from($1, 'UTF8'))";

/// Bounds the memory of a transaction that only writes.
const MAX_HELD: usize = 256;
/// So many fit in the 8,000 bytes of a notification.
const HINTS_PER_NOTICE: usize = 128;

pub(super) struct Session<'a> {
    connection: &'a Connection,
    state: RefCell<State>,
}

#[derive(Default)]
struct State {
    held: Vec<Command>,
    /// How many commands came before those.
    sent: usize,
    /// For each open attempt that has written, the place of its savepoint among all commands.
    attempts: Vec<Option<usize>>,
    /// After any error, PostgreSQL refuses the rest of the transaction.
    failure: Option<StoreError>,
    /// The project whose lock it holds.
    locked: Option<ProjectId>,
    cache: Cache,
    written: BTreeSet<ProjectId>,
    hints: Vec<Hint>,
    is_committed: bool,
    /// The place among the held commands of one that reads the format version.
    version_check: Option<usize>,
    /// A migration's statements take as long as the room is large.
    is_migrating: bool,
}

impl<'a> Session<'a> {
    /// A later release may have migrated the room since this process opened it, so the version is
    /// checked in the same trip as the first read.
    pub(super) fn reading(connection: &'a Connection) -> Result<Self, StoreError> {
        let held = vec![
            connection.command("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY", [])?,
            connection.command(VERSION, [])?,
        ];
        let state = State { held, version_check: Some(1), ..State::default() };
        Ok(Self { connection, state: state.into() })
    }

    /// Begins at once, on a room of any version. It holds no lock and caches nothing.
    pub(super) fn migrating(connection: &'a Connection) -> Result<Self, StoreError> {
        connection.run("BEGIN ISOLATION LEVEL READ COMMITTED", ANSWER_TIME)?;
        let state = State { sent: 1, is_migrating: true, ..State::default() };
        Ok(Self { connection, state: state.into() })
    }

    /// Waits for a project's writer, and keeps out others until this transaction ends.
    pub(super) fn lock(&self, project: ProjectId) -> Result<(), StoreError> {
        let lock = slow(self.connection.command(LOCK, [project.to_value()])?);
        self.step(|state| state.send(self.connection, vec![lock], |_, _| Ok(())))
    }

    /// Waits for the project's lock, and only then asks for the cache that its last writer left.
    pub(super) fn writing(
        connection: &'a Connection,
        project: ProjectId,
        last_cache: impl FnOnce() -> Option<Cache>,
    ) -> Result<Self, StoreError> {
        let held = vec![
            connection.command("BEGIN ISOLATION LEVEL READ COMMITTED", [])?,
            slow(connection.command(LOCK, [project.to_value()])?),
        ];
        let mut session = Self {
            connection,
            state: State { held, locked: Some(project), ..State::default() }.into(),
        };
        let state = session.state.get_mut();
        let mut stamp = None;
        let look = connection.command(LOOK, [project.to_value()])?;
        let mut checked = Err(schema::no_version());
        state.send(connection, vec![look], |_, row| {
            checked = check_version(row);
            stamp = row.try_get(1).ok();
            Ok(())
        })?;
        // A later release may have migrated the room since this process opened it.
        checked?;
        state.cache = last_cache()
            .filter(|cache| stamp.is_some() && cache.stamp == stamp)
            .unwrap_or_default();
        state.cache.stamp = stamp;
        Ok(session)
    }

    /// Gives the cache, if it is still true.
    pub(super) fn finish(mut self, verdict: Verdict) -> Result<Option<Cache>, StoreError> {
        let state = self.state.get_mut();
        if verdict == Verdict::Commit {
            state.commit(self.connection)?;
        }
        Ok((state.is_committed || state.written.is_empty())
            .then(|| std::mem::take(&mut state.cache)))
    }

    fn step(
        &self,
        job: impl FnOnce(&mut State) -> Result<(), StoreError>,
    ) -> Result<(), StoreError> {
        let state = &mut *self.state.borrow_mut();
        if let Some(failure) = &state.failure {
            return Err(failure.clone());
        }
        job(state).inspect_err(|error| state.failure = Some(error.clone()))
    }

    fn commands(&self, project: ProjectId, selects: &[Select]) -> Result<Vec<Command>, StoreError> {
        let command = |select: &Select| {
            let select = &*schema::pinned(select);
            let shape = Shape::Select { rows: select.into(), descending: select.descending };
            let limit = Value::Integer(select.limit.try_into().unwrap_or(i64::MAX));
            self.connection.command_on(
                select.table,
                shape,
                sql::parameters(&project, select).chain([limit]),
            )
        };
        selects.iter().map(command).collect()
    }
}

/// Checks the format version, which is the row's first value.
fn check_version(row: &tokio_postgres::Row) -> Result<(), StoreError> {
    let version: i64 = row.try_get(0).map_err(|_| schema::no_version())?;
    sql::check_version(version as u32)
}

/// Allows for a wait on other writers, or on the disk.
fn slow(mut command: Command) -> Command {
    command.time = PATIENCE + ANSWER_TIME;
    command
}

impl State {
    /// Sends what is held, then `commands`, whose rows `visit` gets.
    fn send(
        &mut self,
        connection: &Connection,
        commands: Vec<Command>,
        mut visit: impl FnMut(usize, &tokio_postgres::Row) -> Result<(), StoreError>,
    ) -> Result<(), StoreError> {
        let mut all = std::mem::take(&mut self.held);
        let first = all.len();
        all.extend(commands);
        self.sent += all.len();
        if self.is_migrating {
            for command in &mut all {
                command.time = MIGRATION_TIME;
            }
        }
        let version_check = self.version_check.take();
        connection.exchange(&all, |position, row| match position.checked_sub(first) {
            Some(position) => visit(position, row),
            None if version_check == Some(position) => check_version(row),
            None => Ok(()),
        })
    }

    fn write(
        &mut self,
        connection: &Connection,
        project: ProjectId,
        command: Command,
    ) -> Result<(), StoreError> {
        for savepoint in self.attempts.iter_mut().filter(|it| it.is_none()) {
            *savepoint = Some(self.sent + self.held.len());
            self.held.push(connection.command("SAVEPOINT attempt", [])?);
        }
        self.written.insert(project);
        self.held.push(slow(command));
        if self.held.len() < MAX_HELD {
            Ok(())
        } else {
            self.send(connection, Vec::new(), |_, _| Ok(()))
        }
    }

    /// An attempt whose writes are all still held needs no savepoint after all.
    fn end_attempt(&mut self, connection: &Connection, verdict: Verdict) -> Result<(), StoreError> {
        let Some(savepoint) = self.attempts.pop().flatten() else { return Ok(()) };
        match (savepoint.checked_sub(self.sent), verdict) {
            (Some(held), Verdict::Commit) => drop(self.held.remove(held)),
            (Some(held), Verdict::Rollback) => self.held.truncate(held),
            (None, _) => {
                if verdict == Verdict::Rollback {
                    self.held.push(connection.command("ROLLBACK TO attempt", [])?);
                }
                self.held.push(connection.command("RELEASE attempt", [])?);
            }
        }
        if verdict == Verdict::Rollback {
            self.cache.clear();
        }
        Ok(())
    }

    fn commit(&mut self, connection: &Connection) -> Result<(), StoreError> {
        if let Some(failure) = self.failure.take() {
            return Err(failure);
        }
        let stamp = RandomState::new().hash_one(self.locked).cast_signed();
        for project in &self.written {
            self.held.push(connection.command(STAMP, [project.to_value(), stamp.to_value()])?);
            self.cache.stamp = Some(stamp);
        }
        self.held.push(slow(connection.command("COMMIT", [])?));

        // After the commit: a transaction that notifies holds one lock for the whole server while
        // it syncs, and projects would wait for each other.
        self.hints.sort_unstable();
        self.hints.dedup();
        let notify = |hints: &[Hint]| {
            let lines: String = hints.iter().map(|hint| format!("{hint}\n")).collect();
            connection.command(NOTIFY, [lines.to_value()])
        };
        let notices: Vec<_> =
            self.hints.chunks(HINTS_PER_NOTICE).map(notify).collect::<Result<_, _>>()?;
        match self.send(connection, Vec::new(), |_, _| Ok(())) {
            Err(StoreError::Unreachable(_)) if !self.written.is_empty() => {
                return Err(StoreError::Unconfirmed);
            }
            outcome => outcome?,
        }
        self.is_committed = true;
        // A lost hint only delays.
        for notice in &notices {
            connection.post(notice);
        }
        Ok(())
    }
}

impl Drop for Session<'_> {
    fn drop(&mut self) {
        if let State { sent: 1.., is_committed: false, .. } = self.state.get_mut() {
            self.connection.abandon_transaction();
        }
    }
}

impl Snapshot for Session<'_> {
    fn select(
        &self,
        project: ProjectId,
        selects: &[Select],
        visit: &mut dyn FnMut(&dyn Row) -> Result<(), StoreError>,
    ) -> Result<(), StoreError> {
        self.step(|state| {
            if !selects
                .iter()
                .all(|select| state.locked == Some(project) && Cache::can_hold(select))
            {
                let commands = self.commands(project, selects);
                if commands.is_err() && state.version_check.is_some() {
                    // If another version's tables lack a column, the version is the cause.
                    state.send(self.connection, Vec::new(), |_, _| Ok(()))?;
                }
                return state.send(self.connection, commands?, |n, row| {
                    visit(&Fetched(selects[n].table, row))
                });
            }
            let lacking = state.cache.lacks(selects);
            if !lacking.is_empty() {
                let mut found = vec![Vec::new(); lacking.len()];
                state.send(self.connection, self.commands(project, &lacking)?, |n, row| {
                    let values = Fetched(lacking[n].table, row).values(row.len());
                    values.map(|values| found[n].push(values.into()))
                })?;
                lacking
                    .into_iter()
                    .zip(found)
                    .for_each(|(select, rows)| state.cache.learn(select, rows));
            }
            selects
                .iter()
                .flat_map(|select| state.cache.rows(select))
                .try_for_each(|row| visit(row))
        })
    }
}

impl Transaction for Session<'_> {
    fn put(
        &self,
        project: ProjectId,
        table: &'static Table,
        row: &[Value<'_>],
    ) -> Result<(), StoreError> {
        self.step(|state| {
            if state.locked == Some(project) {
                state.cache.put(table, row);
            }
            let parameters =
                [project.to_value()].into_iter().chain(row.iter().map(Value::borrowed));
            let command =
                self.connection.command_on(table, Shape::Put { table: table.name }, parameters)?;
            state.write(self.connection, project, command)
        })
    }

    fn delete(&self, project: ProjectId, select: &Select) -> Result<(), StoreError> {
        self.step(|state| {
            state.cache.forget(select.table);
            let shape = Shape::Delete { rows: select.into() };
            let command = self.connection.command_on(
                select.table,
                shape,
                sql::parameters(&project, select),
            )?;
            state.write(self.connection, project, command)
        })
    }

    fn attempt(&self, job: &mut dyn FnMut() -> Verdict) -> Result<(), StoreError> {
        let hints = self.state.borrow().hints.len();
        self.state.borrow_mut().attempts.push(None);
        let verdict = job();
        self.step(|state| {
            if verdict == Verdict::Rollback {
                state.hints.truncate(hints);
            }
            state.end_attempt(self.connection, verdict)
        })
    }

    fn hint(&self, hint: Hint) {
        self.state.borrow_mut().hints.push(hint);
    }
}
