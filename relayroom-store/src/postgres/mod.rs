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
use crate::suspension::StayAwake;
use crate::{Column, Value};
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

    /// The error for having waited in vain for a project's lock.
    fn holder_of(&self, project: ProjectId) -> StoreError {
        let Value::Integer(project) = project.to_value() else { return StoreError::Busy };
        let query = format!(
            "SELECT format('the database''s session %s (%s, from %s)', pid, application_name,
                    coalesce(host(client_addr), 'its own machine'))
             FROM pg_locks JOIN pg_stat_activity USING (pid)
             WHERE locktype = 'advisory' AND granted AND datname = current_database()
                AND ((classid::int8 << 32) | objid::int8)
                    = ({project}::int8 # 'room_format'::regclass::oid::int8)"
        );
        let holder = self.pool.with(|connection| connection.run(&query, ANSWER_TIME));
        let holder = holder.inspect_err(|error| tracing::debug!(%error, "cannot name a holder"));
        holder.ok().flatten().map_or(StoreError::Busy, StoreError::Held)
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
        let _awake = StayAwake::begin();
        let outcome = self.pool.with(|connection| {
            let session =
                Session::writing(connection, project, || self.caches.lock().remove(&project))?;
            let verdict = job(&session);
            let cache = session.finish(verdict)?;
            self.caches.lock().extend(cache.map(|cache| (project, cache)));
            Ok(())
        });
        match outcome {
            Err(StoreError::Busy) => Err(self.holder_of(project)),
            outcome => outcome,
        }
    }

    fn listen(&self, listener: Listener) -> Result<(), StoreError> {
        self.server.listen(listener)
    }

    fn migrate(
        &self,
        rebuild: &mut dyn FnMut(&dyn Transaction) -> Verdict,
    ) -> Result<(), StoreError> {
        let _awake = StayAwake::begin();
        if self.was_outdated { self.migrate_by(&migration::steps_from, rebuild) } else { Ok(()) }
    }

    fn scrub(&self) -> Result<(), StoreError> {
        let _awake = StayAwake::begin();
        scrub::rewrite_tables(self.server.connect()?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[ignore = "needs PostgreSQL"]
    fn the_holder_of_a_projects_lock_is_named() -> Result<(), Box<dyn std::error::Error>> {
        let database = std::env::var("TEST_POSTGRES")?;
        let url = format!("{database}?schema=holder_{}", std::process::id()).parse()?;
        let (holder, waiter) = (PostgresStore::open_or_create(&url)?, PostgresStore::open(&url)?);
        let project = ProjectId::from_bits(1 << 59 | 7);
        (&holder as &dyn Store).write(project, |tx| {
            tx.all(crate::records::Mailbox::KEY)?;
            assert!(waiter.holder_of(project).to_string().contains("from 127.0.0.1"));
            assert_eq!(waiter.holder_of(ProjectId::from_bits(7)), StoreError::Busy);
            Ok::<_, StoreError>(())
        })?;
        Ok(())
    }
}
