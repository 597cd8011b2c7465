//! A hub: the room over HTTP, for agents on other machines. It is the hard trust boundary, so one
//! [gate](Hub::router) stands before every route and lets nothing in without a credential.
//!
//! ```no_run
//! use relayroom_mcp::hub::{Exposure, Hub};
//!
//! # async fn run(room: relayroom_core::Room) -> Result<(), Box<dyn std::error::Error>> {
//! let listener = tokio::net::TcpListener::bind("127.0.0.1:48801").await?;
//! let hub = Hub::new(room, Exposure::new(listener.local_addr()?, None, false)?);
//! hub.serve(listener, None, relayroom_mcp::stdio::stop_signal()).await;
//! # Ok(()) }
//! ```

mod api;
mod direct;
mod exposure;
mod gate;
mod listen;
mod mcp;
mod messages;
mod visit;

pub use exposure::Exposure;
pub(crate) use gate::too_large;
pub use gate::{refusal, status_of};

use axum::Router;
use axum::routing::{get, post};
use relayroom_core::Room;
use std::{fmt, sync::Arc};
use tokio_util::sync::CancellationToken;

/// The most bytes in a request's body.
pub const MAX_BODY_BYTES: usize = 1024 * 1024;

pub(crate) const AGENT_PATH: &str = "/api/agent";
pub(crate) const ATTEST_PATH: &str = "/api/knowledge/attest";
pub(crate) const RELEASE_PATH: &str = "/api/release";
pub(crate) const SIGNATURE_HEADER: &str = "x-rr-attest-signature";
/// Marks a call that does not show its part as online: one from a hook, or from a stdio server,
/// which says for itself when it comes and goes.
pub(crate) const UNSEEN_HEADER: &str = "x-rr-unseen";
/// Who reads the answer: a [`Listener`](relayroom_core::agent::Listener), as JSON.
pub(crate) const LISTENER_HEADER: &str = "x-rr-listener";

/// A room, ready to be served.
#[derive(Clone)]
pub struct Hub(Arc<Shared>);

struct Shared {
    room: Room,
    exposure: Exposure,
    load: visit::Load,
    recent: visit::Recent,
    waits: visit::Waits,
    stopping: CancellationToken,
}

impl fmt::Debug for Hub {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Hub").field("exposure", &self.0.exposure).finish_non_exhaustive()
    }
}

impl Hub {
    /// A hub for all of the room's projects.
    pub fn new(room: Room, exposure: Exposure) -> Self {
        Self(Arc::new(Shared {
            room,
            exposure,
            load: visit::Load::default(),
            recent: visit::Recent::default(),
            waits: visit::Waits::default(),
            stopping: CancellationToken::new(),
        }))
    }

    /// Ends when the hub begins to stop. A response that streams should end then too.
    pub fn stopping(&self) -> impl Future<Output = ()> + Send + use<> {
        self.0.stopping.clone().cancelled_owned()
    }

    /// Every route, behind the gate. `people` gets each path that is not an agent's or CI's, and
    /// must itself refuse all but members. Without it those paths are refused.
    pub fn router(&self, people: Option<Router>) -> Router {
        let mcp = mcp::service();
        Router::new()
            .route_service("/mcp", mcp.clone())
            .route_service("/mcp/", mcp.clone())
            .route_service("/mcp/{*anything}", mcp)
            .route(AGENT_PATH, post(api::agent))
            .route(ATTEST_PATH, post(api::attest))
            .route(RELEASE_PATH, post(api::release))
            .route("/health", get(api::health))
            .with_state(self.clone())
            .fallback_service(people.unwrap_or_else(|| {
                Router::new().fallback(async || refusal(&gate::no_credential()))
            }))
            .layer(axum::middleware::from_fn_with_state(self.clone(), gate::gate))
    }
}
