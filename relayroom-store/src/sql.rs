//! The SQL for every table, written once for all dialects. Values are always parameters: the
//! project is `$1`, and the rest follow in order.

use crate::{
    Column, ColumnSpec, ColumnType, IndexSpec, ProjectId, SCHEMA_VERSION, Select, StoreError,
    Table, Value,
};
use std::cmp::Ordering;
use std::ops::Bound::{self, Excluded, Included, Unbounded};

/// All that differs between databases.
pub(crate) struct Dialect {
    pub(crate) type_name: fn(ColumnType) -> &'static str,
    /// What follows a table's definition.
    pub(crate) table_options: fn(&Table) -> &'static str,
    /// For a planner that goes by guesses, and cannot be told which index to use. Each index but
    /// the key then starts with its own expression of the project, so it serves only its own
    /// statements.
    pub(crate) pins_indexes: bool,
}

impl Dialect {
    /// How an index, by its position, holds a project.
    fn lead(&self, project: &str, index: usize) -> String {
        if self.pins_indexes && index > 0 {
            format!("({project}::int8 + {index})")
        } else {
            project.into()
        }
    }
}

/// Everything about a statement but its parameters, so a cheap key for caching it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Shape {
    Put { table: &'static str },
    Select { rows: Rows, descending: bool },
    Delete { rows: Rows },
}

/// The shape of a `WHERE` clause.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Rows {
    table: &'static str,
    index: usize,
    equal: usize,
    range: (Bound<()>, Bound<()>),
}

impl From<&Select> for Rows {
    fn from(select: &Select) -> Self {
        let range = (select.range.0.as_ref().map(drop), select.range.1.as_ref().map(drop));
        Self { table: select.table.name, index: select.index, equal: select.equal.len(), range }
    }
}

impl Shape {
    pub(crate) fn sql(self, table: &Table, dialect: &Dialect) -> String {
        let name = table.name;
        let columns = quoted(table, 0..table.columns.len()).collect::<Vec<_>>().join(", ");
        match self {
            Self::Put { .. } => {
                let key = &table.indexes[0];
                let slots: Vec<_> =
                    (1..=table.columns.len() + 1).map(|n| format!("${n}")).collect();
                let others =
                    (0..table.columns.len()).filter(|column| !key.columns.contains(column));
                let updates: Vec<_> =
                    quoted(table, others).map(|c| format!("{c} = excluded.{c}")).collect();
                let action = if updates.is_empty() { "NOTHING" } else { "UPDATE SET " };
                format!(
                    "INSERT INTO {name} (project, {columns}) VALUES ({}) ON CONFLICT ({}) DO \
                     {action}{}",
                    slots.join(", "),
                    index_columns("project", table, key),
                    updates.join(", "),
                )
            }
            Self::Select { rows, descending } => {
                let direction = if descending { " DESC" } else { "" };
                let free = table.indexes[rows.index].columns[rows.equal..].iter().copied();
                let order: Vec<_> = quoted(table, free).map(|column| column + direction).collect();
                let order_by = if order.is_empty() { "" } else { " ORDER BY " };
                format!(
                    "SELECT {columns} FROM {name} WHERE {}{order_by}{}",
                    rows.sql(table, dialect),
                    order.join(", ")
                )
            }
            Self::Delete { rows } => {
                format!("DELETE FROM {name} WHERE {}", rows.sql(table, dialect))
            }
        }
    }
}

impl Rows {
    fn sql(self, table: &Table, dialect: &Dialect) -> String {
        let index = &table.indexes[self.index];
        let columns: Vec<_> = quoted(table, index.columns.iter().copied()).collect();
        let mut tests: Vec<_> = columns[..self.equal].iter().map(|column| (column, "=")).collect();
        for (bound, inclusive, exclusive) in [(self.range.0, ">=", ">"), (self.range.1, "<=", "<")]
        {
            match bound {
                Included(()) => tests.push((&columns[self.equal], inclusive)),
                Excluded(()) => tests.push((&columns[self.equal], exclusive)),
                Unbounded => {}
            }
        }
        let tests =
            tests.iter().zip(2..).map(|((column, test), n)| format!("{column} {test} ${n}"));
        let project = ["project", "$1"].map(|side| dialect.lead(side, self.index)).join(" = ");
        let all = [project].into_iter().chain(tests).chain(not_null(table, index));
        all.collect::<Vec<_>>().join(" AND ")
    }
}

/// The parameters of a select or a delete.
pub(crate) fn parameters<'a>(
    project: &'a ProjectId,
    select: &'a Select,
) -> impl Iterator<Item = Value<'a>> {
    let bounds = [&select.range.0, &select.range.1].into_iter().filter_map(|bound| match bound {
        Included(value) | Excluded(value) => Some(value),
        Unbounded => None,
    });
    [project.to_value()].into_iter().chain(select.equal.iter().chain(bounds).map(Value::borrowed))
}

pub(crate) fn check_version(version: u32) -> Result<(), StoreError> {
    match version.cmp(&SCHEMA_VERSION) {
        Ordering::Less => Err(StoreError::Older(version)),
        Ordering::Equal => Ok(()),
        Ordering::Greater => Err(StoreError::Newer(version)),
    }
}

/// The version, if it is an earlier one. A later one is an error.
pub(crate) fn outdated(version: u32) -> Result<Option<u32>, StoreError> {
    match check_version(version) {
        Ok(()) => Ok(None),
        Err(StoreError::Older(version)) => Ok(Some(version)),
        Err(error) => Err(error),
    }
}

/// The statements that create a table and its indexes.
pub(crate) fn create(table: &Table, dialect: &Dialect) -> String {
    let project_type = (dialect.type_name)(ProjectId::TYPE);
    let mut sql = format!("CREATE TABLE {} (project {project_type} NOT NULL", table.name);
    for column in table.columns {
        sql += &format!(", {}", column_definition(column, dialect));
    }
    let key = index_columns("project", table, &table.indexes[0]);
    sql += &format!(", PRIMARY KEY ({key})){};\n", (dialect.table_options)(table));
    for position in 1..table.indexes.len() {
        sql += &create_index(table, position, dialect);
    }
    sql
}

/// The statement that adds a column, and gives the rows that are already there this literal.
pub(crate) fn add_column(table: &Table, column: usize, literal: &str, dialect: &Dialect) -> String {
    let definition = column_definition(&table.columns[column], dialect);
    format!("ALTER TABLE {} ADD COLUMN {definition} DEFAULT {literal};\n", table.name)
}

pub(crate) fn create_index(table: &Table, position: usize, dialect: &Dialect) -> String {
    let index = &table.indexes[position];
    let lead = dialect.lead("project", position);
    let pin = dialect.pins_indexes.then(|| format!("{lead} IS NOT NULL"));
    let filter = pin.into_iter().chain(not_null(table, index)).collect::<Vec<_>>().join(" AND ");
    let partial = if filter.is_empty() { "" } else { " WHERE " };
    let name = index_name(table, position);
    let columns = index_columns(&lead, table, index);
    format!("CREATE INDEX {name} ON {} ({columns}){partial}{filter};\n", table.name)
}

pub(crate) fn index_name(table: &Table, position: usize) -> String {
    format!("{}_{}", table.name, table.indexes[position].name.to_lowercase())
}

pub(crate) fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

fn column_definition(column: &ColumnSpec, dialect: &Dialect) -> String {
    let null = if column.nullable { "" } else { " NOT NULL" };
    format!("\"{}\" {}{null}", column.name, (dialect.type_name)(column.holds))
}

fn index_columns(lead: &str, table: &Table, index: &IndexSpec) -> String {
    quoted(table, index.columns.iter().copied())
        .fold(lead.into(), |list, column| list + ", " + &column)
}

fn not_null(table: &Table, index: &IndexSpec) -> impl Iterator<Item = String> {
    let nullable = index.columns.iter().copied().filter(|&column| table.columns[column].nullable);
    quoted(table, nullable).map(|column| column + " IS NOT NULL")
}

fn quoted(table: &Table, columns: impl Iterator<Item = usize>) -> impl Iterator<Item = String> {
    columns.map(|column| format!("\"{}\"", table.columns[column].name))
}
