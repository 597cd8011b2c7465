//! Logs go to stderr, since a stdio server's stdout is for JSON-RPC alone.

use tracing::level_filters::LevelFilter;
use tracing_subscriber::{filter::Targets, fmt, prelude::*};

/// Logs at the level that `RELAYROOM_LOG` names: `error`, `warn`, `info` (the default), `debug` or
/// `trace`. Only RelayRoom's own lines are written, and those hold no key, token or message text.
pub fn to_stderr() {
    let level = std::env::var("RELAYROOM_LOG").ok().and_then(|level| level.parse().ok());
    let ours = Targets::new().with_target("relayroom", level.unwrap_or(LevelFilter::INFO));
    let subscriber =
        tracing_subscriber::registry().with(fmt::layer().with_writer(std::io::stderr)).with(ours);
    if let Err(error) = subscriber.try_init() {
        tracing::debug!(%error, "logging was already set up");
    }
}
