//! Bringing a room from an earlier release up to date.

use super::schema::{self, DIALECT};
use super::writer::Open;
use super::{Connection, SqliteStore, backup};
use crate::migration::Step;
use crate::{SCHEMA_VERSION, StoreError, Transaction, Value, Verdict, ownership, sql};

impl SqliteStore {
    /// Where the room is copied before it is migrated from this version.
    fn backup_of(&self, version: u32) -> std::path::PathBuf {
        self.files.room.with_added_extension(format!("v{version}.backup"))
    }

    /// Of several processes that start together, the first copies the room and migrates it in one
    /// transaction. The others wait for as long as that takes, and then find nothing to do.
    pub(crate) fn migrate_by(
        &self,
        steps_from: &dyn Fn(u32) -> Vec<Step>,
        rebuild: &mut dyn FnMut(&dyn Transaction) -> Verdict,
    ) -> Result<(), StoreError> {
        let _migrator = self.files.turns().take_migration()?;
        self.with_connection(|connection| {
            let Some(version) = sql::outdated(schema::version(connection)?)? else {
                return Ok(());
            };
            // Taken before the copy, so that the copy lacks no write of the earlier release.
            let _turn = self.files.take_turn()?;
            backup::replace(connection, &self.backup_of(version))?;
            ownership::copy(&self.files.room, &self.backup_of(version));
            apply(connection, &steps_from(version), rebuild)
        })
    }
}

fn apply(
    connection: &Connection,
    steps: &[Step],
    rebuild: &mut dyn FnMut(&dyn Transaction) -> Verdict,
) -> Result<(), StoreError> {
    let _open = Open::begin(connection)?;
    for step in steps {
        match *step {
            Step::AddTable(table) => connection.run_all(&sql::create(table, &DIALECT))?,
            Step::AddColumn { table, column, ref value } => {
                connection.run_all(&sql::add_column(table, column, &literal(value), &DIALECT))?
            }
            Step::AddIndex { table, index } => {
                connection.run_all(&sql::create_index(table, index, &DIALECT))?
            }
            Step::Rebuild => {
                if rebuild(connection) == Verdict::Rollback {
                    return Ok(());
                }
            }
        }
    }
    connection.still_open()?;
    connection.run_all(&format!("PRAGMA user_version = {SCHEMA_VERSION}; COMMIT"))
}

fn literal(value: &Value<'_>) -> String {
    match value {
        Value::Null => "NULL".into(),
        Value::Integer(number) => number.to_string(),
        Value::Text(text) => format!("'{}'", text.replace('\'', "''")),
        Value::Bytes(bytes) => format!("x'{}'", sql::hex(bytes)),
    }
}
