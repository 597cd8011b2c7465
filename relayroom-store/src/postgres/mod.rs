//! A room in one schema of a PostgreSQL database, which any number of processes share as equals.
//!
//! A project's writers queue on an advisory lock that ends with their transaction, and a write is
//! answered only after the server has synced its commit. One thread moves the bytes of every
//! [connection](connection), and callers block on their answers. Trips to the server are few, since
//! a [session](session) holds its writes back and keeps small rows in a [cache](cache).

mod cache;
mod connection;
mod error;
mod schema;
mod scrub;
mod server;
mod session;
mod url;

pub use url::PostgresUrl;

use crate::pool::Pool;
use crate::{Listener, ProjectId, Snapshot, Store, StoreError, Transaction, Verdict};
use cache::Cache;
use connection::Connection;
use parking_lot::Mutex;
use server::Server;
use session::Session;
use std::{collections::HashMap, sync::Arc, time::Duration};

/// With one more for listening and one in a purge, this is what each process may take of `max_connections`.
const MAX_CONNECTIONS: usize = 10;
/// A server that owes an answer and is silent for this long counts as away.
const ANSWER_TIME: Duration = Duration::from_secs(5);
/// How long a writer waits for others before it reports [`StoreError::Busy`].
const PATIENCE: Duration = Duration::from_secs(20);

/// A room in PostgreSQL. It needs no superuser and no extension.
///
/// ```no_run
/// use relayroom_store::PostgresStore;
///
/// let url = "postgres://relayroom@db.example.com/shop".parse()?;
/// let store = PostgresStore::open_or_create(&url)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct PostgresStore {
    pool: Pool<Connection>,
    server: Arc<Server>,
    caches: Mutex<HashMap<ProjectId, Cache>>,
}

impl PostgresStore {
    /// Opens the room at `url`.
    pub fn open(url: &PostgresUrl) -> Result<Self, StoreError> {
        let store = Self::at(url)?;
        store.pool.with(|connection| schema::check(connection, url))?;
        Ok(store)
    }

    /// Opens the room at `url`, first creating its schema if there is none.
    pub fn open_or_create(url: &PostgresUrl) -> Result<Self, StoreError> {
        let store = Self::at(url)?;
        store.pool.with(|connection| {
            schema::create_if_missing(connection, url)?;
            schema::check(connection, url)
        })?;
        Ok(store)
    }

    fn at(url: &PostgresUrl) -> Result<Self, StoreError> {
        let server = Arc::new(Server::new(url)?);
        let connector = server.clone();
        let pool = Pool::new(MAX_CONNECTIONS, move || connector.connect());
        Ok(Self { pool, server, caches: Mutex::default() })
    }
}

impl Store for PostgresStore {
    fn snapshot(&self, job: &mut dyn FnMut(&dyn Snapshot)) -> Result<(), StoreError> {
        self.pool.with(|connection| Session::reading(connection).map(|session| job(&session)))
    }

    fn transact(
        &self,
        project: ProjectId,
        job: &mut dyn FnMut(&dyn Transaction) -> Verdict,
    ) -> Result<(), StoreError> {
        self.pool.with(|connection| {
            let session =
                Session::writing(connection, project, || self.caches.lock().remove(&project))?;
            let verdict = job(&session);
            let cache = session.finish(verdict)?;
            self.caches.lock().extend(cache.map(|cache| (project, cache)));
            Ok(())
        })
    }

    fn listen(&self, listener: Listener) -> Result<(), StoreError> {
        self.server.listen(listener)
    }

    fn scrub(&self) -> Result<(), StoreError> {
        scrub::rewrite_tables(self.server.connect()?)
    }
}
