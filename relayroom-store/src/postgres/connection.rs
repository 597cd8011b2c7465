//! One connection. It sends many statements before it reads the answer to the first.

use super::error::{silence, translate};
use super::server::Line;
use super::{ANSWER_TIME, schema::DIALECT};
use crate::pool::Pooled;
use crate::sql::Shape;
use crate::{ColumnType, Row, StoreError, Table, Value};
use futures_util::{FutureExt, TryStreamExt, stream::FuturesOrdered};
use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::task::{Context, Poll, Waker};
use std::time::{Duration, Instant};
use tokio_postgres::types::{ToSql, Type};
use tokio_postgres::{SimpleQueryMessage, Statement};

pub(super) struct Connection {
    line: Line,
    statements: RefCell<HashMap<Source, Statement>>,
    has_failed: Cell<bool>,
    losses: Arc<AtomicUsize>,
    losses_when_opened: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Source {
    Text(&'static str),
    Shape(Shape),
}

/// A statement that is ready to be sent.
pub(super) struct Command {
    statement: Statement,
    parameters: Vec<Value<'static>>,
    /// How long the server may be silent over it.
    pub(super) time: Duration,
}

impl Connection {
    pub(super) fn new(line: Line, losses: Arc<AtomicUsize>) -> Self {
        let losses_when_opened = losses.load(Relaxed);
        Self {
            line,
            statements: RefCell::default(),
            has_failed: false.into(),
            losses,
            losses_when_opened,
        }
    }

    pub(super) fn command<'a>(
        &self,
        sql: &'static str,
        parameters: impl IntoIterator<Item = Value<'a>>,
    ) -> Result<Command, StoreError> {
        self.prepare(Source::Text(sql), || sql.into(), parameters)
    }

    /// A select takes its limit as one more parameter.
    pub(super) fn command_on<'a>(
        &self,
        table: &Table,
        shape: Shape,
        parameters: impl Iterator<Item = Value<'a>>,
    ) -> Result<Command, StoreError> {
        let sql = || match (shape, shape.sql(table, &DIALECT)) {
            (Shape::Select { .. }, sql) => format!("{sql} LIMIT ${}", sql.matches('$').count() + 1),
            (_, sql) => sql,
        };
        self.prepare(Source::Shape(shape), sql, parameters)
    }

    fn prepare<'a>(
        &self,
        source: Source,
        sql: impl FnOnce() -> String,
        parameters: impl IntoIterator<Item = Value<'a>>,
    ) -> Result<Command, StoreError> {
        let mut statements = self.statements.borrow_mut();
        let statement = match statements.get(&source) {
            Some(statement) => statement.clone(),
            None => {
                let statement = self.wait(ANSWER_TIME, self.line.client.prepare(&sql()))?;
                statements.entry(source).or_insert(statement).clone()
            }
        };
        let parameters = parameters.into_iter().map(Value::into_owned).collect();
        Ok(Command { statement, parameters, time: ANSWER_TIME })
    }

    /// Runs the commands in one trip. `visit` gets each row, with the position of its command.
    pub(super) fn exchange(
        &self,
        commands: &[Command],
        mut visit: impl FnMut(usize, &tokio_postgres::Row) -> Result<(), StoreError>,
    ) -> Result<(), StoreError> {
        let mut answers: FuturesOrdered<_> = commands
            .iter()
            .map(|it| self.line.client.query_raw(&it.statement, it.bound()))
            .collect();
        for (position, command) in commands.iter().enumerate() {
            let mut rows = pin!(self.wait(command.time, answers.try_next())?.ok_or_else(silence)?);
            while let Some(row) = self.wait(command.time, rows.try_next())? {
                visit(position, &row)?;
            }
        }
        Ok(())
    }

    /// Runs statements that take no parameters, and gives the first value that any of them selects.
    pub(super) fn run(&self, sql: &str, time: Duration) -> Result<Option<String>, StoreError> {
        let answers = self.wait(time, self.line.client.simple_query(sql))?;
        Ok(answers.iter().find_map(|answer| match answer {
            SimpleQueryMessage::Row(row) => row.get(0).map(String::from),
            _ => None,
        }))
    }

    /// Sends a command whose answer does not matter.
    pub(super) fn post(&self, command: &Command) {
        self.line.client.query_raw(&command.statement, command.bound()).now_or_never();
    }

    pub(super) fn abandon_transaction(&self) {
        self.line.client.batch_execute("ROLLBACK").now_or_never();
    }

    fn wait<T>(
        &self,
        time: Duration,
        answer: impl Future<Output = Result<T, tokio_postgres::Error>>,
    ) -> Result<T, StoreError> {
        let answer =
            block_on(time, answer).ok_or_else(silence).and_then(|it| it.map_err(translate));
        answer.inspect_err(|error| {
            self.has_failed.set(true);
            self.losses.fetch_add(matches!(error, StoreError::Unreachable(_)).into(), Relaxed);
        })
    }
}

impl Pooled for Connection {
    fn is_reusable(&self) -> bool {
        !self.has_failed.get()
            && !self.line.client.is_closed()
            && self.losses.load(Relaxed) == self.losses_when_opened
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        // Lets a last notification or rollback arrive.
        if self.is_reusable() {
            block_on(ANSWER_TIME / 10, self.line.client.check_connection());
        }
    }
}

impl Command {
    /// Text goes as bytes, since PostgreSQL's own text cannot hold NUL and does not sort bytewise.
    fn bound(&self) -> impl ExactSizeIterator<Item = Box<dyn ToSql + Sync + '_>> {
        self.parameters.iter().zip(self.statement.params()).map(
            |(value, wanted)| -> Box<dyn ToSql + Sync> {
                match value {
                    Value::Integer(number) => Box::new(number),
                    Value::Text(text) => Box::new(text.as_bytes()),
                    Value::Bytes(bytes) => Box::new(&**bytes),
                    Value::Null if *wanted == Type::INT8 => Box::new(None::<i64>),
                    Value::Null => Box::new(None::<&[u8]>),
                }
            },
        )
    }
}

/// A row of a table.
pub(super) struct Fetched<'a>(pub(super) &'a Table, pub(super) &'a tokio_postgres::Row);

impl Row for Fetched<'_> {
    fn column(&self, position: usize) -> Result<Value<'_>, StoreError> {
        let Self(table, row) = self;
        let bytes = || row.try_get::<_, Option<&[u8]>>(position).ok();
        let value = match table.columns[position].holds {
            ColumnType::Integer => {
                row.try_get::<_, Option<i64>>(position).ok().map(|it| it.map(Value::Integer))
            }
            ColumnType::Bytes => bytes().map(|it| it.map(|bytes| Value::Bytes(bytes.into()))),
            ColumnType::Text => bytes()
                .and_then(|it| it.map(str::from_utf8).transpose().ok())
                .map(|it| it.map(|text| Value::Text(text.into()))),
        };
        let damaged = || StoreError::Damaged("a column holds a value of the wrong type".into());
        Ok(value.ok_or_else(damaged)?.unwrap_or(Value::Null))
    }
}

/// Blocks this thread for at most `time`. Unlike a runtime's own, it may be called inside one.
pub(super) fn block_on<T>(time: Duration, future: impl Future<Output = T>) -> Option<T> {
    thread_local! {
        static PARKER: parking::Parker = parking::Parker::new();
    }
    let (mut future, deadline) = (pin!(tokio::task::unconstrained(future)), Instant::now() + time);
    PARKER.with(|parker| {
        let waker = Waker::from(parker.unparker());
        loop {
            match future.as_mut().poll(&mut Context::from_waker(&waker)) {
                Poll::Ready(output) => return Some(output),
                Poll::Pending if parker.park_deadline(deadline) => {}
                Poll::Pending => return None,
            }
        }
    })
}
