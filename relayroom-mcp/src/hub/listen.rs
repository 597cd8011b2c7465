//! Connections: accepting them, bounding them, and letting them finish.

use super::Hub;
use axum::Router;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::{server::graceful::GracefulShutdown, service::TowerToHyperService};
use nix::sys::resource::{Resource, getrlimit, setrlimit};
use std::{io::Write, sync::Arc, time::Duration};
use tokio::{net::TcpListener, sync::Semaphore};

const MAX_CONNECTIONS: u64 = 4_096;
/// Open files kept back for the store.
const RESERVED_FILES: u64 = 64;
/// How long a client may take over a request's head, or leave a connection idle.
const HEAD_TIME: Duration = Duration::from_secs(10);
const MAX_HEAD_BYTES: usize = 64 * 1024;
/// How long requests have to finish once the hub is asked to stop.
const GRACE: Duration = Duration::from_secs(5);
const FULL: &[u8] = b"HTTP/1.1 503 Service Unavailable\r\n\
    retry-after: 1\r\nconnection: close\r\ncontent-length: 0\r\n\r\n";

impl Hub {
    /// Serves [`router`](Self::router) until `stop` ends. Then it ends the waits, and lets other
    /// requests finish.
    pub async fn serve(
        &self,
        listener: TcpListener,
        people: Option<Router>,
        stop: impl Future<Output = ()>,
    ) {
        let service = TowerToHyperService::new(self.router(people));
        let (places, open) =
            (Arc::new(Semaphore::new(connection_limit())), GracefulShutdown::new());
        let mut http = http1::Builder::new();
        http.timer(TokioTimer::new()).header_read_timeout(HEAD_TIME).max_buf_size(MAX_HEAD_BYTES);

        let accept = async {
            loop {
                match (listener.accept().await, places.clone().try_acquire_owned()) {
                    (Ok((stream, _)), Ok(place)) => {
                        let _ = stream.set_nodelay(true);
                        let connection = open
                            .watch(http.serve_connection(TokioIo::new(stream), service.clone()));
                        tokio::spawn(async move { drop((connection.await, place)) });
                    }
                    (Ok((stream, _)), Err(_)) => {
                        drop(stream.into_std().and_then(|mut stream| stream.write_all(FULL)))
                    }
                    (Err(error), _) => {
                        tracing::warn!(%error, "cannot accept a connection");
                        tokio::time::sleep(Duration::from_millis(100)).await;
                    }
                }
            }
        };
        tokio::select! {
            () = stop => tracing::info!("stopping"),
            () = accept => {}
        }
        drop(listener);
        self.0.stopping.cancel();
        let _ = tokio::time::timeout(GRACE, open.shutdown()).await;
    }
}

/// Raises the process's limit on open files as far as the hub needs and may.
fn connection_limit() -> usize {
    let wanted = MAX_CONNECTIONS + RESERVED_FILES;
    let (soft, hard) = getrlimit(Resource::RLIMIT_NOFILE).unwrap_or((wanted, wanted));
    let raised = soft.max(wanted.min(hard));
    let files = setrlimit(Resource::RLIMIT_NOFILE, raised, hard).map_or(soft, |()| raised);
    files.saturating_sub(RESERVED_FILES).clamp(1, MAX_CONNECTIONS) as usize
}
