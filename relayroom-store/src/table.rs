//! How a record describes its table to a backend.

use crate::{Column, ColumnType, Row, StoreError, Value};

/// A table's shape. Backends derive their schema and statements from it.
///
/// Every table also has the project as its first column, and first in each index.
#[derive(Debug)]
pub struct Table {
    /// The table's name.
    pub name: &'static str,
    /// Its columns, in the order of a row's values.
    pub columns: &'static [ColumnSpec],
    /// Its indexes. The first is the primary key, and each puts the rows in a total order.
    pub indexes: &'static [IndexSpec],
    /// Whether rows may be large, and so are best kept apart from their keys.
    pub wide: bool,
}

/// One column of a [`Table`].
#[derive(Debug)]
pub struct ColumnSpec {
    /// The column's name.
    pub name: &'static str,
    /// What it holds.
    pub holds: ColumnType,
    /// Whether it may be null.
    pub nullable: bool,
}

impl ColumnSpec {
    pub(crate) fn can_hold(&self, value: &Value<'_>) -> bool {
        match value {
            Value::Null => self.nullable,
            Value::Integer(_) => self.holds == ColumnType::Integer,
            Value::Text(_) => self.holds == ColumnType::Text,
            Value::Bytes(_) => self.holds == ColumnType::Bytes,
        }
    }
}

/// One index of a [`Table`]. It leaves out rows that are null in any of its columns.
#[derive(Debug)]
pub struct IndexSpec {
    /// The index's name within its table.
    pub name: &'static str,
    /// The positions of its columns.
    pub columns: &'static [usize],
}

/// A struct that is a row of a [`Table`].
pub trait Record: Sized {
    /// Its table.
    const TABLE: &'static Table;

    /// Its values, in column order.
    fn to_row(&self) -> Vec<Value<'_>>;

    /// The record that a stored row holds.
    fn from_row(row: &dyn Row) -> Result<Self, StoreError>;
}

pub(crate) fn field<T: Column>(
    table: &Table,
    row: &dyn Row,
    column: usize,
) -> Result<T, StoreError> {
    T::from_value(row.column(column)?).ok_or_else(|| {
        StoreError::Damaged(format!("unreadable {} in {}", table.columns[column].name, table.name))
    })
}

/// The list `(A, (B, ()))`, from which [`Query::is`](crate::Query::is) takes one column at a time.
macro_rules! type_list {
    () => { () };
    ($first:ty $(, $rest:ty)*) => { ($first, type_list!($($rest),*)) };
}

/// Declares a record and its table. Each index becomes a constant from which queries start.
macro_rules! table {
    (
        $(#[$doc:meta])*
        $name:ident in $table:literal, wide: $wide:literal {
            $($(#[$field_doc:meta])* $field:ident: $type:ty,)+
        }
        $($index:ident($($column:ident: $column_type:ty),*);)+
    ) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq)]
        pub struct $name {
            $($(#[$field_doc])* pub $field: $type,)+
        }

        const _: () = {
            #[allow(non_camel_case_types)]
            enum Columns { $($field),+ }
            #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
            enum Indexes { $($index),+ }

            impl $name {$(
                #[doc = concat!("All rows, ordered by (", stringify!($($column),*), ").")]
                pub const $index: $crate::Query<Self, type_list!($($column_type),*)> =
                    $crate::Query::new(Indexes::$index as usize);
            )+}

            impl $crate::Record for $name {
                const TABLE: &'static $crate::Table = &$crate::Table {
                    name: $table,
                    wide: $wide,
                    columns: &[$($crate::ColumnSpec {
                        name: stringify!($field),
                        holds: <$type as $crate::Column>::TYPE,
                        nullable: <$type as $crate::Column>::NULLABLE,
                    }),+],
                    indexes: &[$($crate::IndexSpec {
                        name: stringify!($index),
                        columns: &[$(Columns::$column as usize),*],
                    }),+],
                };

                fn to_row(&self) -> Vec<$crate::Value<'_>> {
                    vec![$($crate::Column::to_value(&self.$field)),+]
                }

                fn from_row(row: &dyn $crate::Row) -> Result<Self, $crate::StoreError> {
                    Ok(Self {$(
                        $field: $crate::table::field(Self::TABLE, row, Columns::$field as usize)?,
                    )+})
                }
            }
        };
    };
}
