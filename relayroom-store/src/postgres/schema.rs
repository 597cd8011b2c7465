//! Recognising a room, and making a new one.

use super::{ANSWER_TIME, Connection, PATIENCE, PostgresUrl};
use crate::{ColumnType, SCHEMA_VERSION, Select, StoreError, Table, records::TABLES, sql};
use std::{borrow::Cow, ops::Bound};

/// "RRoo". Processes that make a room together queue on this lock.
pub(super) const CREATION_LOCK: u32 = 0x5252_6f6f;

pub(super) const DIALECT: sql::Dialect = sql::Dialect {
    type_name: |holds| if holds == ColumnType::Integer { "int8" } else { "bytea" },
    table_options: |_| "",
    pins_indexes: true,
};

/// A select that fixes every column has no order, and so could be planned as a walk of the whole
/// table. Giving its last column as a range makes it need its own index.
pub(super) fn pinned(select: &Select) -> Cow<'_, Select> {
    let mut select = Cow::Borrowed(select);
    if select.index > 0 && select.equal.len() == select.table.indexes[select.index].columns.len() {
        let Select { equal, range, .. } = select.to_mut();
        let last = equal.pop().map_or(Bound::Unbounded, Bound::Included);
        *range = (last.clone(), last);
    }
    select
}

fn exists(
    connection: &Connection,
    PostgresUrl { schema, .. }: &PostgresUrl,
) -> Result<bool, StoreError> {
    let look = format!(
        "SELECT 1 FROM pg_tables WHERE schemaname = '{schema}' AND tablename = 'room_format'"
    );
    Ok(connection.run(&look, ANSWER_TIME)?.is_some())
}

pub(super) fn version(connection: &Connection, url: &PostgresUrl) -> Result<u32, StoreError> {
    if !exists(connection, url)? {
        return Err(StoreError::Missing(url.to_string()));
    }
    // With the schema named, a role that may not use it is told so.
    let version = connection
        .run(&format!("SELECT version FROM \"{}\".room_format", url.schema), ANSWER_TIME)?;
    let version = version.and_then(|version| version.parse().ok());
    version.ok_or_else(no_version)
}

pub(super) fn no_version() -> StoreError {
    StoreError::Damaged("it has no format version".into())
}

pub(super) fn create_if_missing(
    connection: &Connection,
    url: &PostgresUrl,
) -> Result<(), StoreError> {
    let schema = &url.schema;
    let run = |sql: &str| connection.run(sql, PATIENCE + ANSWER_TIME);
    run(&format!(
        "BEGIN ISOLATION LEVEL READ COMMITTED; SELECT pg_advisory_xact_lock({CREATION_LOCK})"
    ))?;
    if !exists(connection, url)? {
        // Even with IF NOT EXISTS, it would need a right that the schema's owner may not have.
        if run(&format!("SELECT 1 FROM pg_namespace WHERE nspname = '{schema}'"))?.is_none() {
            run(&format!("CREATE SCHEMA \"{schema}\""))?;
        }
        run(&definitions())?;
    }
    run("COMMIT").map(drop)
}

fn definitions() -> String {
    TABLES.iter().copied().map(definition).collect::<String>()
        + "CREATE TABLE stamps (project int8 PRIMARY KEY, stamp int8 NOT NULL);\n"
        + &format!("CREATE TABLE room_format AS SELECT {SCHEMA_VERSION}::int8 AS version;\n")
}

pub(crate) fn definition(table: &Table) -> String {
    let mut statements = sql::create(table, &DIALECT);
    for column in 0..table.columns.len() {
        statements += &unsampled(table, column);
    }
    statements
}

/// The planner's statistics would keep samples of text, out of a purge's reach.
pub(super) fn unsampled(table: &Table, column: usize) -> String {
    let is_indexed = table.indexes.iter().any(|index| index.columns.contains(&column));
    if is_indexed || table.columns[column].holds == ColumnType::Integer {
        return String::new();
    }
    alter_column(table, column, "SET STATISTICS 0")
}

pub(super) fn alter_column(table: &Table, column: usize, action: &str) -> String {
    format!("ALTER TABLE {} ALTER \"{}\" {action};\n", table.name, table.columns[column].name)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{PostgresStore, ProjectId, Value, sql::Shape};

    /// A plan is kept for as long as its connection, so it must be right even on empty tables.
    #[test]
    #[ignore = "needs PostgreSQL"]
    fn every_select_walks_its_own_index_and_never_sorts() {
        let url = format!(
            "{}?schema=plans_{}",
            std::env::var("TEST_POSTGRES").unwrap(),
            std::process::id()
        );
        let store = PostgresStore::open_or_create(&url.parse().unwrap()).unwrap();
        let run = |sql: &str| store.pool.with(|it| it.run(sql, PATIENCE)).unwrap().unwrap();
        let mut wrong = Vec::new();
        for (table, is_measured) in TABLES.iter().flat_map(|table| [(table, false), (table, true)])
        {
            if is_measured {
                store
                    .pool
                    .with(|it| it.run(&format!("VACUUM ANALYZE {}", table.name), PATIENCE))
                    .unwrap();
            }
            for (position, index) in table.indexes.iter().enumerate() {
                for fixed in 0..=index.columns.len() {
                    let select =
                        Select { equal: vec![Value::Null; fixed], ..Select::all(table, position) };
                    let select = pinned(&select);
                    let sql = Shape::Select { rows: (&*select).into(), descending: true }
                        .sql(table, &DIALECT);
                    let nulls =
                        vec!["NULL"; sql::parameters(&ProjectId::ROOM, &select).count()].join(", ");
                    let plan = run(&format!(
                        "DEALLOCATE ALL; PREPARE it AS {sql}; EXPLAIN (FORMAT YAML) EXECUTE \
                         it({nulls})"
                    ));
                    let suffix =
                        if position == 0 { "pkey".into() } else { index.name.to_lowercase() };
                    if !plan.contains(&format!("{}_{suffix}", table.name)) || plan.contains("Sort")
                    {
                        wrong.push(format!("{} {} {fixed} {is_measured}", table.name, index.name));
                    }
                }
            }
        }
        assert_eq!(wrong, [""; 0]);
    }
}
