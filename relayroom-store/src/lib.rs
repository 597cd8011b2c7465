//! What a RelayRoom room remembers, and where. There are no rules here.
//!
//! - [`records`] declares each table once: its typed columns, its key and its indexes.
//! - A [`Store`] runs a closure on a snapshot or in a transaction. The closure gets a [`Reader`] or
//!   a [`Writer`] that is confined to one project and speaks in records.
//! - A backend only selects, puts and deletes rows, so it holds no query of its own. To write one,
//!   implement [`Store`] and call [`conformance!`] in its tests.
//!
//! ```
//! use relayroom_store::{MemoryStore, ProjectId, Store, StoreError, records::Mailbox};
//!
//! let store: &dyn Store = &MemoryStore::new();
//! let (project, api) = (ProjectId::from_bits(7), "api".parse()?);
//!
//! store.write(project, |tx| tx.put(&Mailbox { unread: 2, ..Mailbox::empty(&api) }))?;
//! let mailbox = store.read(project, |tx| tx.first(Mailbox::KEY.is(&api)))?;
//! assert_eq!(mailbox.map(|mailbox| mailbox.unread), Some(2));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#[macro_use]
mod column;
#[macro_use]
mod table;

pub mod conformance;
mod error;
mod id;
mod memory;
mod name;
#[cfg(any(feature = "sqlite", feature = "postgres"))]
mod pool;
#[cfg(feature = "postgres")]
mod postgres;
mod query;
pub mod records;
#[cfg(any(feature = "sqlite", feature = "postgres"))]
mod sql;
#[cfg(feature = "sqlite")]
mod sqlite;
mod store;
mod time;
mod transaction;

pub use column::{Column, ColumnType, InvalidText, Value, state_as_text};
pub use error::StoreError;
pub use id::*;
pub use memory::MemoryStore;
pub use name::Name;
#[cfg(feature = "postgres")]
pub use postgres::{PostgresStore, PostgresUrl};
pub use query::{Query, Select};
#[cfg(feature = "sqlite")]
pub use sqlite::SqliteStore;
pub use store::{Hint, Listener, Row, Snapshot, Store, Transaction, Verdict};
pub use table::{ColumnSpec, IndexSpec, Record, Table};
pub use time::Time;
pub use transaction::{Reader, Writer};

/// The version of the stored format. A room from a later version is refused untouched.
pub const SCHEMA_VERSION: u32 = 1;
