//! Bringing a room from an earlier release up to date.

use super::schema::{self, DIALECT};
use super::{Connection, MIGRATION_TIME, PATIENCE, PostgresStore, Session};
use crate::migration::Step;
use crate::records::Listing;
use crate::{
    ProjectId, Reader, SCHEMA_VERSION, StoreError, Table, Transaction, Value, Verdict, sql,
};

impl PostgresStore {
    /// Of several processes that start together, the first migrates the room in one transaction.
    /// The others wait for as long as that takes, and then find nothing to do.
    pub(crate) fn migrate_by(
        &self,
        steps_from: &dyn Fn(u32) -> Vec<Step>,
        rebuild: &mut dyn FnMut(&dyn Transaction) -> Verdict,
    ) -> Result<(), StoreError> {
        self.pool.with(|connection| {
            let session = Session::migrating(connection)?;
            wait_for_other_migrators(connection)?;
            let Some(version) = sql::outdated(schema::version(connection, &self.url)?)? else {
                return Ok(());
            };
            exclude_writers(&session)?;

            let steps = steps_from(version);
            let mut statements: String = steps.iter().map(statements).collect();
            // Without its stamp, no cache from before is trusted.
            statements += "DELETE FROM stamps;\n";
            statements += &format!("UPDATE room_format SET version = {SCHEMA_VERSION}");
            connection.run(&statements, MIGRATION_TIME)?;

            let needs_rebuild = steps.iter().any(Step::is_rebuild);
            let verdict = if needs_rebuild { rebuild(&session) } else { Verdict::Commit };
            session.finish(verdict).map(drop)
        })
    }
}

/// A lock with two keys is never a project's, which has one.
fn wait_for_other_migrators(connection: &Connection) -> Result<(), StoreError> {
    let wait = format!(
        "SET LOCAL statement_timeout = 0;
         SET LOCAL lock_timeout = 0;
         SELECT pg_advisory_xact_lock({}, 'room_format'::regclass::oid::int4);
         SET LOCAL lock_timeout = {}",
        schema::CREATION_LOCK,
        PATIENCE.as_millis(),
    );
    connection.run(&wait, MIGRATION_TIME).map(drop)
}

/// A writer of any release takes its project's lock and then reads the version, so it either ends
/// before the migration or is refused after it. A lock on `room_format` would do as much, but would
/// also stall every process that is opening the room.
fn exclude_writers(session: &Session<'_>) -> Result<(), StoreError> {
    // From here on, no project can be added.
    session.lock(ProjectId::ROOM)?;
    for listing in Reader::new(session, ProjectId::ROOM).all(Listing::KEY)? {
        session.lock(listing.id)?;
    }
    Ok(())
}

fn statements(step: &Step) -> String {
    match *step {
        Step::AddTable(table) => schema::definition(table),
        Step::AddColumn { table, column, ref value } => {
            sql::add_column(table, column, &literal(value), &DIALECT)
                + &schema::alter_column(table, column, "DROP DEFAULT")
                + &schema::unsampled(table, column)
        }
        Step::AddIndex { table, index } => add_index(table, index),
        Step::Rebuild => String::new(),
    }
}

fn add_index(table: &Table, index: usize) -> String {
    let mut statements = String::new();
    // An index is pinned by its position, so those that the new one displaces are made again.
    for position in index..table.indexes.len() {
        statements += &format!("DROP INDEX IF EXISTS {};\n", sql::index_name(table, position));
        statements += &sql::create_index(table, position, &DIALECT);
    }
    // As in a new room, the columns of an index are sampled.
    for &column in table.indexes[index].columns {
        statements += &schema::alter_column(table, column, "SET STATISTICS -1");
    }
    statements
}

fn literal(value: &Value<'_>) -> String {
    let bytea = |bytes: &[u8]| format!("decode('{}', 'hex')", sql::hex(bytes));
    match value {
        Value::Null => "NULL".into(),
        Value::Integer(number) => number.to_string(),
        Value::Text(text) => bytea(text.as_bytes()),
        Value::Bytes(bytes) => bytea(bytes),
    }
}
