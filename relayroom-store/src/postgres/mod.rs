//! A room in one schema of a PostgreSQL database, which any number of processes share as equals.
//!
//! A project's writers queue on an advisory lock that ends with their transaction, and a write is
//! answered only after the server has synced its commit. One thread moves the bytes of every
//! [connection](connection), and callers block on their answers. Trips to the server are few, since
//! a [session](session) holds its writes back and keeps small rows in a [cache](cache).

mod cache;
mod connection;
mod error;
mod migrate;
pub(crate) mod schema;
mod scrub;
mod server;
mod session;
mod url;

pub use url::PostgresUrl;

use crate::pool::Pool;
use crate::{
    Listener, ProjectId, Snapshot, Store, StoreError, Transaction, Verdict, migration, sql,
};
use cache::Cache;
use connection::Connection;
use parking_lot::Mutex;
use server::Server;
use session::Session;
use std::{collections::HashMap, fmt, sync::Arc, time::Duration};

/// A process takes this many of `max_connections`, one more for listening and one in a purge.
const MAX_CONNECTIONS: usize = 10;
/// A server that owes an answer and is silent for this long counts as away.
const ANSWER_TIME: Duration = Duration::from_secs(5);
/// How long a writer waits for others before it reports [`StoreError::Busy`].
const PATIENCE: Duration = Duration::from_secs(20);
/// How long one statement of a migration, or the wait for another's migration, may take.
const MIGRATION_TIME: Duration = Duration::from_hours(24);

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
    url: PostgresUrl,
    /// Whether an earlier release had written the room when it was opened.
    was_outdated: bool,
}

impl PostgresStore {
    /// Opens the room at `url`.
    ///
    /// A room from an earlier release cannot be used until it is [migrated](Store::migrate), which
    /// a `Room` sees to.
    pub fn open(url: &PostgresUrl) -> Result<Self, StoreError> {
        Self::at(url)?.recognised()
    }

    /// Like [`open`](Self::open), but refuses a room that needs migrating, which can take long.
    pub fn open_current(url: &PostgresUrl) -> Result<Self, StoreError> {
        let store = Self::at(url)?;
        sql::check_version(store.version()?)?;
        Ok(store)
    }

    /// Opens the room at `url`, first creating its schema if there is none.
    pub fn open_or_create(url: &PostgresUrl) -> Result<Self, StoreError> {
        let store = Self::at(url)?;
        store.pool.with(|connection| schema::create_if_missing(connection, url))?;
        store.recognised()
    }

    fn recognised(mut self) -> Result<Self, StoreError> {
        self.was_outdated = sql::outdated(self.version()?)?.is_some();
        Ok(self)
    }

    fn version(&self) -> Result<u32, StoreError> {
        self.pool.with(|connection| schema::version(connection, &self.url))
    }

    /// Runs statements, then gives the text that a query selects.
    #[cfg(test)]
    pub(crate) fn run_sql(&self, statements: &str, query: &str) -> Result<String, StoreError> {
        self.pool.with(|connection| {
            connection.run(statements, PATIENCE)?;
            Ok(connection.run(query, PATIENCE)?.unwrap_or_default())
        })
    }

    fn at(url: &PostgresUrl) -> Result<Self, StoreError> {
        let server = Arc::new(Server::new(url)?);
        let connector = server.clone();
        let pool = Pool::new(MAX_CONNECTIONS, move || connector.connect());
        Ok(Self { pool, server, caches: Mutex::default(), url: url.clone(), was_outdated: false })
    }
}

impl fmt::Debug for PostgresStore {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PostgresStore").field("url", &self.url).finish_non_exhaustive()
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

    fn migrate(
        &self,
        rebuild: &mut dyn FnMut(&dyn Transaction) -> Verdict,
    ) -> Result<(), StoreError> {
        if self.was_outdated { self.migrate_by(&migration::steps_from, rebuild) } else { Ok(()) }
    }

    fn scrub(&self) -> Result<(), StoreError> {
        scrub::rewrite_tables(self.server.connect()?)
    }
}
