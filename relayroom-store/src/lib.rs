//! What a RelayRoom room remembers, and where. There are no rules here.
//!
//! Most hosts only choose a store, and give it to `relayroom_core::Room::new`. That crate
//! re-exports this one as `relayroom_core::store`.
//!
//! | Store | Feature | Keeps the room | Opened by |
//! | --- | --- | --- | --- |
//! | [`MemoryStore`] | | Until the process ends | `MemoryStore::new()` |
//! | `SqliteStore` | `sqlite`, the default | In a file | `SqliteStore::open_or_create(path)?` |
//! | `PostgresStore` | `postgres` | On a server | `PostgresStore::open_or_create(&url)?` |
//!
//! A `Room` migrates what an earlier release wrote before it first uses the store.
//!
//! # Records
//!
//! [`records`] declares each table once: its typed columns, its key and its indexes. A [`Store`]
//! runs a closure on a snapshot or in a transaction. The closure gets a [`Reader`] or a [`Writer`]
//! that is confined to one project and speaks in records.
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
//!
//! # A store of your own
//!
//! A store only selects, puts and deletes rows, so it holds no query of its own.
//!
//! 1. Create a table for each of [`records::TABLES`], and keep [`SCHEMA_VERSION`] with them.
//! 2. Implement [`Store`], [`Snapshot`] and [`Transaction`].
//! 3. If its rooms outlive a release, implement [`Store::migrate`].
//! 4. Call [`conformance!`] in its tests.

#[macro_use]
mod column;
#[macro_use]
mod table;

pub mod conformance;
mod error;
mod id;
mod memory;
pub mod migration;
mod name;
#[doc(hidden)]
pub mod ownership;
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
#[cfg(any(feature = "sqlite", feature = "postgres"))]
mod suspension;
mod time;
mod transaction;

pub use column::{Column, ColumnType, InvalidText, Value, state_as_text};
pub use error::{DriverError, StoreError};
pub use id::*;
pub use memory::MemoryStore;
pub use name::Name;
#[cfg(feature = "postgres")]
pub use postgres::{PostgresStore, PostgresUrl};
pub use query::{Query, Select};
#[cfg(feature = "sqlite")]
pub use sqlite::SqliteStore;
pub use store::{Hint, Listener, Row, Snapshot, Store, Transaction, Verdict};
#[cfg(any(feature = "sqlite", feature = "postgres"))]
pub use suspension::suspend_only_between_writes;
pub use table::{ColumnSpec, IndexSpec, Record, Table};
pub use time::Time;
pub use transaction::{Reader, Writer};

/// The version of the stored format. A room from a later version is refused untouched.
pub const SCHEMA_VERSION: u32 = 2;
