//! One SQLite connection, speaking in rows.

use super::{Files, PATIENCE, files::Identity, schema::DIALECT};
use crate::pool::Pooled;
use crate::sql::{self, Shape};
use crate::{
    Column, Hint, ProjectId, Row, Select, Snapshot, StoreError, Table, Transaction, Value, Verdict,
};
use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use rusqlite::backup::{Backup, StepResult};
use rusqlite::types::ValueRef;
use rusqlite::{CachedStatement, ErrorCode, OpenFlags, config::DbConfig};
use std::cell::{OnceCell, RefCell};
use std::{collections::HashMap, path::Path, sync::Arc, time::Duration};

const SETTINGS: &str = "
    PRAGMA synchronous = FULL;
    PRAGMA fullfsync = ON;              -- On macOS nothing less reaches the disk.
    PRAGMA temp_store = MEMORY;         -- Or each savepoint spills to a file.
    PRAGMA wal_autocheckpoint = 4000;   -- A hot page is then copied once for many commits.
    PRAGMA journal_size_limit = 20000000;
";

/// Long enough for ordinary reads to end, and no burden if one is a backup.
const READER_TIME: Duration = Duration::from_millis(100);

pub(super) struct Connection {
    is_frozen: bool,
    /// The log that it has open, once it has been used.
    pub(super) log: OnceCell<Arc<Identity>>,
    sqlite: rusqlite::Connection,
    statements: RefCell<HashMap<Shape, String>>,
    /// Hints from the open transaction.
    pub(super) hints: RefCell<Vec<Hint>>,
}

impl Connection {
    /// A connection to a room, which only reads if the room's folder cannot be written.
    pub(super) fn to(files: &Files) -> Result<Self, StoreError> {
        match Self::open(&files.room) {
            // SQLite could not make a log. With none, the file is the whole room.
            Err(StoreError::ReadOnly | StoreError::Failed { .. })
                if !files.log.exists() && files.turns().are_read_only() =>
            {
                Self::open_frozen(&files.room)
            }
            outcome => outcome,
        }
    }

    pub(super) fn open(path: &Path) -> Result<Self, StoreError> {
        let open = || {
            let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
            let sqlite = rusqlite::Connection::open_with_flags(path, flags)?;
            sqlite.busy_timeout(PATIENCE)?;
            sqlite.execute_batch(SETTINGS)?;
            Self::new(sqlite, false)
        };
        open().map_err(naming(path))
    }

    /// Reads the file as it is, with no lock and no log. It notices no change, so it is used once.
    pub(super) fn open_frozen(path: &Path) -> Result<Self, StoreError> {
        let open = || {
            let name = percent_encode(path.as_os_str().as_encoded_bytes(), NON_ALPHANUMERIC);
            let flags = OpenFlags::SQLITE_OPEN_READ_ONLY
                | OpenFlags::SQLITE_OPEN_URI
                | OpenFlags::SQLITE_OPEN_NO_MUTEX;
            let uri = format!("file:{name}?immutable=1");
            Self::new(rusqlite::Connection::open_with_flags(uri, flags)?, true)
        };
        open().map_err(naming(path))
    }

    fn new(sqlite: rusqlite::Connection, is_frozen: bool) -> rusqlite::Result<Self> {
        sqlite.set_prepared_statement_cache_capacity(128);
        // Otherwise binding a value can make SQLite plan the statement again.
        sqlite.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
        Ok(Self {
            is_frozen,
            log: OnceCell::new(),
            sqlite,
            statements: RefCell::default(),
            hints: RefCell::default(),
        })
    }

    pub(super) fn is_frozen(&self) -> bool {
        self.is_frozen
    }

    /// The number in the file's header that SQLite calls its schema cookie.
    pub(super) fn cookie_in(path: &Path) -> Result<u32, StoreError> {
        let sqlite = Self::open_frozen(path)?.sqlite;
        // In the middle of a checkpoint the header counts pages that are not there yet.
        sqlite.set_db_config(DbConfig::SQLITE_DBCONFIG_WRITABLE_SCHEMA, true)?;
        let cookie = sqlite.query_row("PRAGMA schema_version", [], |row| row.get(0));
        cookie.map(i32::cast_unsigned).map_err(naming(path))
    }

    /// Keeps the log from being moved into a file that it does not belong to.
    pub(super) fn leave_log_on_close(&self) {
        let option = DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE;
        if let Err(error) = self.sqlite.set_db_config(option, true) {
            tracing::debug!(%error, "cannot turn off the last checkpoint");
        }
    }

    /// Replaces every page with those of `source`, in one transaction.
    pub(super) fn overwrite_with(&mut self, source: &Self) -> Result<(), StoreError> {
        match Backup::new(&source.sqlite, &mut self.sqlite)?.step(-1)? {
            StepResult::Done => Ok(()),
            _ => Err(StoreError::Busy),
        }
    }

    pub(super) fn run(&self, sql: &str) -> Result<(), StoreError> {
        self.sqlite.prepare_cached(sql)?.raw_execute()?;
        Ok(())
    }

    pub(super) fn run_all(&self, sql: &str) -> Result<(), StoreError> {
        Ok(self.sqlite.execute_batch(sql)?)
    }

    pub(super) fn number(&self, sql: &str) -> Result<u32, StoreError> {
        Ok(self.sqlite.prepare_cached(sql)?.query_row([], |row| row.get::<_, i64>(0))? as u32)
    }

    #[cfg(test)]
    pub(super) fn text(&self, sql: &str) -> Result<String, StoreError> {
        Ok(self.sqlite.query_row(sql, [], |row| row.get(0))?)
    }

    pub(super) fn in_transaction(&self) -> bool {
        !self.sqlite.is_autocommit()
    }

    /// If this fails, the pool closes the connection, which has the same effect.
    pub(super) fn roll_back(&self) {
        if let Err(error) = self.run("ROLLBACK") {
            tracing::debug!(%error, "cannot roll back");
        }
    }

    /// SQLite rolls a whole transaction back by itself when the disk fills or fails.
    pub(super) fn still_open(&self) -> Result<(), StoreError> {
        if self.in_transaction() {
            return Ok(());
        }
        Err(StoreError::Unavailable("a write failed; check the disk and its free space".into()))
    }

    pub(super) fn copy_into(&self, empty_file: &Path) -> Result<(), StoreError> {
        Ok(self
            .sqlite
            .execute("VACUUM INTO ?", [ValueRef::Text(empty_file.as_os_str().as_encoded_bytes())])
            .map(drop)?)
    }

    /// Moves the write-ahead log into the file and empties it, waiting this long for readers.
    pub(super) fn empty_log(&self, patience: Duration) -> Result<(), StoreError> {
        self.sqlite.busy_timeout(patience)?;
        let blocked = self.number("PRAGMA wal_checkpoint(TRUNCATE)");
        self.sqlite.busy_timeout(PATIENCE)?;
        if blocked? != 0 { Err(StoreError::Busy) } else { Ok(()) }
    }

    /// Like [`empty_log`](Self::empty_log), where that can as well be left for later.
    pub(super) fn try_to_empty_log(&self) -> bool {
        let emptied = self.empty_log(READER_TIME);
        emptied.inspect_err(|error| tracing::debug!(%error, "cannot empty the log")).is_ok()
    }

    pub(super) fn integrity_problems(&self) -> Result<Vec<String>, StoreError> {
        let mut check = self.sqlite.prepare("PRAGMA integrity_check(5)")?;
        let findings: Vec<String> =
            check.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?;
        Ok(findings.into_iter().filter(|finding| finding != "ok").collect())
    }

    fn bound<'a>(
        &self,
        shape: Shape,
        table: &Table,
        parameters: impl Iterator<Item = Value<'a>>,
    ) -> Result<CachedStatement<'_>, StoreError> {
        let mut statements = self.statements.borrow_mut();
        let mut statement = self.sqlite.prepare_cached(
            statements.entry(shape).or_insert_with(|| shape.sql(table, &DIALECT)),
        )?;
        for (value, position) in parameters.zip(1..) {
            let value = match &value {
                Value::Null => ValueRef::Null,
                Value::Integer(number) => ValueRef::Integer(*number),
                Value::Text(text) => ValueRef::Text(text.as_bytes()),
                Value::Bytes(bytes) => ValueRef::Blob(bytes),
            };
            statement.raw_bind_parameter(position, value)?;
        }
        Ok(statement)
    }
}

impl Pooled for Connection {
    /// One that a failure left in a transaction is closed, which ends the transaction.
    fn is_reusable(&self) -> bool {
        !self.in_transaction() && !self.is_frozen
    }
}

impl Snapshot for Connection {
    fn select(
        &self,
        project: ProjectId,
        selects: &[Select],
        visit: &mut dyn FnMut(&dyn Row) -> Result<(), StoreError>,
    ) -> Result<(), StoreError> {
        for select in selects {
            let shape = Shape::Select { rows: select.into(), descending: select.descending };
            let mut statement =
                self.bound(shape, select.table, sql::parameters(&project, select))?;
            let mut rows = statement.raw_query();
            for _ in 0..select.limit {
                let Some(row) = rows.next()? else { break };
                visit(row)?;
            }
        }
        Ok(())
    }
}

impl Transaction for Connection {
    fn put(
        &self,
        project: ProjectId,
        table: &'static Table,
        row: &[Value<'_>],
    ) -> Result<(), StoreError> {
        let parameters = [project.to_value()].into_iter().chain(row.iter().map(Value::borrowed));
        self.bound(Shape::Put { table: table.name }, table, parameters)?.raw_execute()?;
        Ok(())
    }

    fn delete(&self, project: ProjectId, select: &Select) -> Result<(), StoreError> {
        let shape = Shape::Delete { rows: select.into() };
        self.bound(shape, select.table, sql::parameters(&project, select))?.raw_execute()?;
        Ok(())
    }

    fn attempt(&self, job: &mut dyn FnMut() -> Verdict) -> Result<(), StoreError> {
        // Outside a transaction, a savepoint would begin one and its release would commit it.
        self.still_open()?;
        self.run("SAVEPOINT attempt")?;
        let hints = self.hints.borrow().len();
        if job() == Verdict::Rollback {
            self.hints.borrow_mut().truncate(hints);
            if self.run("ROLLBACK TO attempt").is_err() {
                // Half of it may be left, so nothing of this transaction may be committed.
                self.roll_back();
                return Ok(());
            }
        }
        self.run("RELEASE attempt").inspect_err(|_| self.roll_back())
    }

    fn hint(&self, hint: Hint) {
        self.hints.borrow_mut().push(hint);
    }
}

impl Row for rusqlite::Row<'_> {
    fn column(&self, position: usize) -> Result<Value<'_>, StoreError> {
        let damaged = || StoreError::Damaged("a column holds a value of the wrong type".into());
        Ok(match self.get_ref(position)? {
            ValueRef::Null => Value::Null,
            ValueRef::Integer(number) => Value::Integer(number),
            ValueRef::Text(text) => {
                Value::Text(str::from_utf8(text).map_err(|_| damaged())?.into())
            }
            ValueRef::Blob(bytes) => Value::Bytes(bytes.into()),
            ValueRef::Real(_) => return Err(damaged()),
        })
    }
}

/// For `map_err`, where a file is first read.
fn naming(path: &Path) -> impl Fn(rusqlite::Error) -> StoreError {
    move |error| match error.sqlite_error_code() {
        Some(ErrorCode::NotADatabase) => StoreError::NotARoom(path.display().to_string()),
        _ => error.into(),
    }
}

impl From<rusqlite::Error> for StoreError {
    fn from(error: rusqlite::Error) -> Self {
        // The library's own message may quote SQL, so only the meaning of its code is passed on.
        let Some(cause) = error.sqlite_error() else {
            return Self::Damaged("its tables are not as expected".into());
        };
        match cause.code {
            ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked => Self::Busy,
            ErrorCode::DiskFull => Self::Full,
            ErrorCode::ReadOnly | ErrorCode::PermissionDenied => Self::ReadOnly,
            ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase => {
                Self::Damaged("its file is malformed".into())
            }
            ErrorCode::Unknown => Self::Damaged("its tables are not as expected".into()),
            ErrorCode::CannotOpen => {
                Self::failed("cannot open its files; check their permissions", *cause)
            }
            _ => Self::failed(format!("{cause}; check the disk and its free space"), *cause),
        }
    }
}
