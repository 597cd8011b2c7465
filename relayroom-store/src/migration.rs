//! What takes a room from each format version to the next, on every database.
//!
//! A step names a part of a table's declaration, and each store derives its own statements from
//! that. [`Store::migrate`](crate::Store::migrate) says how a store of your own uses them.

#[cfg(test)]
#[cfg(any(feature = "sqlite", feature = "postgres"))]
mod tests;

use crate::records::*;
use crate::{Column, Query, Record, Table, Time, Value};

/// Every step, with the version that it leads to. Those of a released version never change.
fn history() -> Vec<(u32, Step)> {
    vec![
        (2, Step::add_table::<Dispute>()),
        (2, Step::add_column::<Entry>("disputed_at", None::<Time>)),
        (2, Step::add_column::<Entry>("pinned_at", None::<Time>)),
        (2, Step::add_column::<Entry>("when", None::<String>)),
        (2, Step::add_column::<Project>("last_block_at", None::<Time>)),
        (2, Step::add_column::<SignalRow>("first_end", None::<Time>)),
        (2, Step::add_column::<Token>("issued_by", None::<crate::Name>)),
        (2, Step::add_table::<CheckReport>()),
        (2, Step::add_table::<Offer>()),
        (2, Step::add_table::<SourcedRule>()),
        (2, Step::add_table::<FileSlot>()),
        (2, Step::add_table::<FileVersion>()),
        (2, Step::add_column::<Entry>("replaces", Vec::<String>::new())),
        (2, Step::add_table::<Deferred>()),
        (2, Step::add_column::<Project>("deferred_until", None::<Time>)),
        (2, Step::add_column::<Message>("thread_change", 0_u32)),
        (2, Step::add_column::<WakeState>("ticket", None::<u32>)),
        (2, Step::add_index(Entry::BY_DIGEST)),
        (2, Step::add_index(Entry::BY_PREDECESSOR)),
        (2, Step::add_index(Entry::BY_DISPUTE)),
        (2, Step::add_index(Entry::BY_PIN)),
        (2, Step::add_index(CheckMapping::BY_ENTRY)),
        (2, Step::add_index(LedgerRow::BY_ACTION)),
        (2, Step::add_index(LedgerRow::BY_ACTOR)),
        (2, Step::add_table::<Task>()),
        (2, Step::add_table::<Work>()),
        (2, Step::add_index(Event::BY_PART)),
        (2, Step::add_index(Event::BY_KIND)),
        (2, Step::add_index(Event::BY_KIND_AND_PART)),
        (2, Step::add_column::<Mailbox>("unseen", 0_u32)),
        (2, Step::add_column::<Thread>("last_writer", None::<crate::Name>)),
        (2, Step::add_column::<Thread>("announcer", None::<crate::Name>)),
        (2, Step::add_column::<Message>("task", false)),
        (2, Step::add_column::<Message>("done", false)),
        (2, Step::add_column::<Message>("fyi", false)),
        (2, Step::add_column::<Message>("is_broadcast", false)),
        (2, Step::add_column::<Message>("is_notice", false)),
        (2, Step::add_column::<Delivery>("fyi", false)),
        (2, Step::add_column::<Delivery>("given_to", None::<i64>)),
        (2, Step::add_column::<WakeState>("unanswered_since", None::<Time>)),
        (2, Step::add_column::<Thread>("awaited", Vec::<crate::Name>::new())),
        (2, Step::add_column::<Thread>("held_by", None::<crate::Name>)),
        (2, Step::add_column::<Delivery>("reason", None::<WaitReason>)),
        (2, Step::add_column::<Delivery>("shown_to", Vec::<crate::Name>::new())),
        (2, Step::add_column::<WakeState>("reported", None::<Time>)),
        (2, Step::add_column::<WakeState>("dismissed", None::<Time>)),
        (2, Step::add_column::<Entry>("withdrawn_at", None::<Time>)),
        (2, Step::add_index(Entry::BY_WITHDRAWAL)),
        (2, Step::add_table::<Meaning>()),
        (2, Step::add_column::<Tallies>("meanings_stamp", 0i64)),
        (2, Step::add_table::<Repository>()),
        (2, Step::add_table::<Branch>()),
        (2, Step::add_table::<Rivalry>()),
        (2, Step::add_column::<Part>("is_vacant", false)),
        (2, Step::add_column::<Part>("clone_mark", None::<i64>)),
        (2, Step::add_column::<Handout>("untold", Vec::<u64>::new())),
        (2, Step::Rebuild),
    ]
}

/// One change to the stored format.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Step {
    /// Creates a table as it is now declared, with its indexes.
    AddTable(&'static Table),
    /// Adds a column, which may lie anywhere among the table's columns.
    AddColumn {
        /// The table.
        table: &'static Table,
        /// The column's position among the table's.
        column: usize,
        /// What the rows that are already there hold in it.
        value: Value<'static>,
    },
    /// Adds an index, which may lie anywhere after the table's key.
    AddIndex {
        /// The table.
        table: &'static Table,
        /// The index's position among the table's.
        index: usize,
    },
    /// Derives again what follows from other rows, such as the text indexes.
    Rebuild,
}

impl Step {
    /// The step that creates the table of `R`.
    pub fn add_table<R: Record>() -> Self {
        Self::AddTable(R::TABLE)
    }

    /// The step that adds a field of `R`, with its value in the rows that are already there.
    ///
    /// # Panics
    ///
    /// If `R` has no such field, or the field cannot hold the value.
    pub fn add_column<R: Record>(field: &str, value: impl Column) -> Self {
        let table = R::TABLE;
        let Some(column) = table.columns.iter().position(|column| column.name == field) else {
            panic!("{} has no column {field}", table.name)
        };
        let value = value.to_value().into_owned();
        assert!(table.columns[column].can_hold(&value), "{field} cannot hold {value:?}");
        Self::AddColumn { table, column, value }
    }

    /// The step that adds the index from which `query` starts.
    pub fn add_index<R: Record, C>(query: Query<R, C>) -> Self {
        Self::AddIndex { table: R::TABLE, index: query.select.index }
    }

    /// Whether this is [`Rebuild`](Self::Rebuild).
    pub fn is_rebuild(&self) -> bool {
        matches!(self, Self::Rebuild)
    }
}

/// The steps that bring a room of this version up to date, in the order to take them: tables,
/// columns, indexes, and at most one rebuild.
///
/// ```
/// use relayroom_store::{SCHEMA_VERSION, migration};
///
/// assert!(migration::steps_from(1).last().is_some_and(migration::Step::is_rebuild));
/// assert!(migration::steps_from(SCHEMA_VERSION).is_empty());
/// ```
pub fn steps_from(version: u32) -> Vec<Step> {
    let pending = history().into_iter().filter(|&(leads_to, _)| leads_to > version);
    in_order(pending.map(|(_, step)| step).collect())
}

/// Steps follow today's declarations. So a new table already has the columns and indexes that later
/// steps add, and an index or a rebuild may need a column that comes later in the history.
fn in_order(mut steps: Vec<Step>) -> Vec<Step> {
    let mut new_tables = Vec::new();
    for step in &steps {
        if let Step::AddTable(table) = step {
            new_tables.push(table.name);
        }
    }
    steps.retain(|step| match step {
        Step::AddColumn { table, .. } | Step::AddIndex { table, .. } => {
            !new_tables.contains(&table.name)
        }
        Step::AddTable(_) | Step::Rebuild => true,
    });
    steps.sort_by_key(|step| match step {
        Step::AddTable(_) => 0,
        Step::AddColumn { .. } => 1,
        Step::AddIndex { .. } => 2,
        Step::Rebuild => 3,
    });
    steps.dedup_by(|a, b| a.is_rebuild() && b.is_rebuild());
    steps
}
