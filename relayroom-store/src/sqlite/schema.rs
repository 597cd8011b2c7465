//! Recognising a room, and making a new one.

use super::{Connection, Files, generation::Generation};
use crate::{ColumnType, SCHEMA_VERSION, StoreError, records::TABLES, sql};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

/// "RRoo", in the header field that SQLite keeps for telling file formats apart.
const APPLICATION_ID: u32 = 0x5252_6f6f;

pub(crate) const DIALECT: sql::Dialect = sql::Dialect {
    type_name: |holds| match holds {
        ColumnType::Integer => "INTEGER",
        ColumnType::Text => "TEXT",
        ColumnType::Bytes => "BLOB",
    },
    table_options: |table| if table.wide { " STRICT" } else { " STRICT, WITHOUT ROWID" },
    pins_indexes: false,
};

pub(super) fn check_is_room(connection: &Connection, path: &Path) -> Result<(), StoreError> {
    if connection.number("PRAGMA application_id")? != APPLICATION_ID {
        return Err(StoreError::NotARoom(path.display().to_string()));
    }
    Ok(())
}

pub(super) fn version(connection: &Connection) -> Result<u32, StoreError> {
    match connection.number("PRAGMA user_version")? {
        0 => Err(StoreError::Damaged("it has no format version".into())),
        version => Ok(version),
    }
}

pub(super) fn check_version(connection: &Connection) -> Result<(), StoreError> {
    sql::check_version(version(connection)?)
}

pub(super) fn create_if_blank(connection: &Connection, files: &Files) -> Result<(), StoreError> {
    let is_blank =
        || connection.number("SELECT count(*) FROM sqlite_schema").map(|objects| objects == 0);
    if is_blank()? {
        let _turn = files.take_turn()?;
        if is_blank()? {
            std::fs::set_permissions(&files.room, PermissionsExt::from_mode(0o600))?;
            Generation::unrelated().store(connection)?;
            connection.run_all(&format!(
                "PRAGMA journal_mode = WAL; BEGIN IMMEDIATE; {}
                 PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {SCHEMA_VERSION}; \
                 COMMIT",
                definitions()
            ))?;
            // The next log then starts with a generation.
            connection.try_to_empty_log();
        }
    }
    Ok(())
}

fn definitions() -> String {
    TABLES.iter().map(|table| sql::create(table, &DIALECT)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Select, Value, sql::Shape};

    #[test]
    fn every_select_walks_its_own_index_and_never_sorts() {
        let database = rusqlite::Connection::open_in_memory().unwrap();
        database.execute_batch(&definitions()).unwrap();
        for table in TABLES {
            for (position, index) in table.indexes.iter().enumerate() {
                for fixed in 0..=index.columns.len() {
                    let select =
                        Select { equal: vec![Value::Null; fixed], ..Select::all(table, position) };
                    let sql = Shape::Select { rows: (&select).into(), descending: true }
                        .sql(table, &DIALECT);
                    let mut explain =
                        database.prepare(&format!("EXPLAIN QUERY PLAN {sql}")).unwrap();
                    let plan: Vec<String> =
                        explain.raw_query().mapped(|row| row.get(3)).map(Result::unwrap).collect();
                    assert!(
                        matches!(&plan[..], [step] if step.starts_with("SEARCH")),
                        "{sql}: {plan:?}"
                    );
                }
            }
        }
    }
}
