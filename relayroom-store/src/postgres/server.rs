//! Connecting to the server, and hearing its notifications.

use super::connection::{Connection, block_on};
use super::error::{silence, translate};
use super::{ANSWER_TIME, PATIENCE, PostgresUrl};
use crate::{Hint, Listener, StoreError};
use parking_lot::Mutex;
use std::future::poll_fn;
use std::sync::{Arc, atomic::AtomicUsize};
use std::time::{Duration, Instant};
use tokio::runtime::{Builder, Handle, Runtime};
use tokio::task::JoinHandle;
use tokio_postgres::{AsyncMessage, Client};
use tokio_postgres_rustls::MakeRustlsConnect;

const RECONNECT_PAUSE: Duration = Duration::from_millis(200);

pub(super) struct Server {
    dialer: Arc<Dialer>,
    handle: Handle,
    runtime: Option<Runtime>,
    /// The last failure to connect, and until when it stands for further attempts.
    outage: Mutex<Option<(StoreError, Instant)>>,
    /// How many connections have found the server gone. Those opened before that are not reused.
    losses: Arc<AtomicUsize>,
}

struct Dialer {
    url: PostgresUrl,
    tls: MakeRustlsConnect,
}

/// A connection, and the task that moves its bytes. That ends when the connection is lost or this
/// is dropped.
pub(super) struct Line {
    pub(super) client: Client,
    task: JoinHandle<()>,
}

impl Drop for Line {
    fn drop(&mut self) {
        self.task.abort();
    }
}

impl Server {
    pub(super) fn new(url: &PostgresUrl) -> Result<Self, StoreError> {
        let dialer = Arc::new(Dialer { url: url.clone(), tls: MakeRustlsConnect::new(url.tls()?) });
        let runtime = Builder::new_multi_thread()
            .worker_threads(1)
            .thread_name("relayroom-postgres")
            .enable_all()
            .build()?;
        Ok(Self {
            dialer,
            handle: runtime.handle().clone(),
            runtime: Some(runtime),
            outage: Mutex::default(),
            losses: Arc::default(),
        })
    }

    pub(super) fn connect(&self) -> Result<Connection, StoreError> {
        let start = Instant::now();
        if let Some((error, _)) = self.outage.lock().as_ref().filter(|(_, until)| start < *until) {
            return Err(error.clone());
        }
        // A failure stands for as long as it took, so that a queue of calls does not wait it out
        // one by one.
        let line = self.dial(None).inspect_err(|error| {
            *self.outage.lock() = Some((error.clone(), Instant::now() + start.elapsed()));
        })?;
        Ok(Connection::new(line, self.losses.clone()))
    }

    pub(super) fn listen(&self, listener: Listener) -> Result<(), StoreError> {
        let (mut line, dialer) = (self.dial(Some(listener.clone()))?, self.dialer.clone());
        self.handle.spawn(async move {
            loop {
                let _ = (&mut line.task).await;
                line = loop {
                    tokio::time::sleep(RECONNECT_PAUSE).await;
                    if let Ok(line) = dialer.clone().dial(Some(listener.clone())).await {
                        break line;
                    }
                };
                listener(&Hint::ANYTHING);
            }
        });
        Ok(())
    }

    fn dial(&self, listener: Option<Listener>) -> Result<Line, StoreError> {
        let dialed = block_on(PATIENCE, self.handle.spawn(self.dialer.clone().dial(listener)));
        dialed.and_then(Result::ok).ok_or_else(silence)?
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        // Waiting for it would panic if the store is dropped inside the host's own runtime.
        self.runtime.take().into_iter().for_each(Runtime::shutdown_background);
    }
}

impl Dialer {
    async fn dial(self: Arc<Self>, listener: Option<Listener>) -> Result<Line, StoreError> {
        let PostgresUrl { config, schema, .. } = &self.url;
        let listen = listener.as_ref().map(|_| format!("LISTEN \"{schema}\"")).unwrap_or_default();
        let dial = async {
            let (client, mut connection) = config.connect(self.tls.clone()).await?;
            let task = tokio::spawn(async move {
                while let Some(Ok(message)) =
                    poll_fn(|context| connection.poll_message(context)).await
                {
                    if let (AsyncMessage::Notification(it), Some(listener)) = (message, &listener) {
                        it.payload()
                            .lines()
                            .filter_map(Hint::from_line)
                            .for_each(|hint| listener(&hint));
                    }
                }
            });
            let line = Line { client, task };
            line.client.batch_execute(&(settings(schema) + &listen)).await.map(|()| line)
        };
        let time = ANSWER_TIME.max(config.get_connect_timeout().copied().unwrap_or_default());
        tokio::time::timeout(time, dial).await.map_err(|_| silence())?.map_err(translate)
    }
}

fn settings(schema: &str) -> String {
    let patience = PATIENCE.as_millis();
    format!(
        r#"
        SET search_path = "{schema}";
        SELECT set_config('synchronous_commit', 'on', false)
            WHERE current_setting('synchronous_commit') = 'off';
        SET lock_timeout = {patience};
        -- A process that is frozen or cut off must not keep a project's lock.
        SET idle_in_transaction_session_timeout = {patience};
        -- Every statement walks one index in order, however small its table was when it was
        -- planned.
        SET plan_cache_mode = force_generic_plan;
        SET enable_seqscan = off;
        SET enable_bitmapscan = off;
        SET enable_sort = off;
        SET max_parallel_workers_per_gather = 0;
        SET jit = off;
        "#
    )
}
