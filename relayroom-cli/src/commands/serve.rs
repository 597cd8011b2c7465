use super::init;
use crate::Context;
use crate::failure::Outcome;
use relayroom_core::{Code, Error, Room};
use relayroom_mcp::hub::{Exposure, Hub};
use relayroom_mcp::machine::backups::Backups;
use relayroom_mcp::machine::locate::Location;
use relayroom_mcp::{machine::logging, stdio};
use std::net::SocketAddr;
use std::num::NonZeroUsize;

pub(super) const DEFAULT_ADDRESS: &str = "127.0.0.1:48801";

const KEY_ADVICE: &str =
    "Sign in with your owner's key. It is shown only this once: keep it in a password manager.";

/// Threads for reading the store. More would only wait for a connection, each with its own memory.
const STORE_THREADS: NonZeroUsize = NonZeroUsize::new(8).expect("it is not zero");

/// How often the hub looks at its own repository's worktrees.
const SWEEP_PAUSE: std::time::Duration = std::time::Duration::from_secs(1);

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  relayroom serve --open
  relayroom serve --init
  relayroom serve --public-url https://hub.example.com     Behind a proxy on this machine")]
pub(crate) struct Serve {
    /// Make the room if there is none, and show its owner's key
    #[arg(long)]
    init: bool,
    /// The project's name, for --init [default: the folder's]
    #[arg(long, requires = "init")]
    name: Option<String>,
    /// Open the dashboard in a browser
    #[arg(long)]
    open: bool,
    /// The address and port
    #[arg(long, value_name = "ADDR", default_value = DEFAULT_ADDRESS)]
    listen: SocketAddr,
    /// The URL of a proxy in front
    #[arg(long, value_name = "URL")]
    public_url: Option<String>,
    /// Serve other machines without HTTPS, so that tokens and keys cross the network unencrypted
    #[arg(long)]
    allow_plain_http: bool,
}

impl Serve {
    pub(super) fn run(self, context: &Context) -> Outcome {
        let expose =
            |address| Exposure::new(address, self.public_url.as_deref(), self.allow_plain_http);
        expose(self.listen)?;
        // Before a room is made, so that a failure cannot swallow its key.
        let listener = bind(self.listen)?;
        let location = context.location()?;
        let mut owner_key = None;
        if self.init {
            match init::create(&location, self.name.clone()) {
                Ok(new) => owner_key = Some((KEY_ADVICE, new.owner_key)),
                // The room is there already.
                Err(error) if error.code == Code::Conflict => {}
                Err(error) => return Err(error.into()),
            }
        }
        let room = location.room()?;
        let exposure = expose(listener.local_addr()?)?;
        if let Some(backups) = Backups::of(&location) {
            backups.keep_up_in_background();
        }
        let home = location.is_own_room().then(|| location.recognised());
        if let Some(home) = &home {
            follow_worktrees(home.clone());
        }
        // The port is listening already, so the browser cannot come too early.
        if self.open {
            crate::browser::show(exposure.url().to_string());
        }
        run_hub(context, room, home, listener, exposure, owner_key)
    }
}

/// Keeps this repository's worktrees on the roster, since agents elsewhere cannot see them.
fn follow_worktrees(location: Location) {
    std::thread::spawn(move || {
        loop {
            if let Err(error) = location.sweep() {
                tracing::debug!(%error, "the worktrees were not swept");
            }
            std::thread::sleep(SWEEP_PAUSE);
        }
    });
}

pub(super) fn bind(address: SocketAddr) -> Result<std::net::TcpListener, Error> {
    std::net::TcpListener::bind(address).map_err(|error| {
        Error::invalid(format!("cannot listen on {address}: {error}; choose another with --listen"))
    })
}

pub(super) fn run_hub(
    context: &Context,
    room: Room,
    home: Option<Location>,
    listener: std::net::TcpListener,
    exposure: Exposure,
    owner_key: Option<(&str, String)>,
) -> Outcome {
    logging::to_stderr();
    blocking::set_max_blocking_threads(STORE_THREADS);
    let mut ready = serde_json::json!({
        "url": format!("http://{}", listener.local_addr()?),
        "publicUrl": exposure.url(),
    });
    if let Some((_, key)) = &owner_key {
        ready["ownerKey"] = key.as_str().into();
    }
    // A burst of agents must not overflow the standard library's short queue of connections.
    nix::sys::socket::listen(&listener, nix::sys::socket::Backlog::MAXCONN)
        .map_err(std::io::Error::from)?;
    listener.set_nonblocking(true)?;
    tokio::runtime::Runtime::new()?.block_on(async {
        let listener = tokio::net::TcpListener::from_std(listener)?;
        let stop = stdio::stop_signal();
        let key = owner_key.map(|(advice, key)| format!("\n\n{advice}\n\n    {key}"));
        context.print(&ready, |_| {
            format!(
                "The dashboard and the hub are at {}{}",
                exposure.url(),
                key.unwrap_or_default()
            )
        })?;
        let hub = Hub::new(room.clone(), exposure.clone());
        let dashboard = crate::dashboard::router(room, hub.clone(), exposure, home);
        hub.serve(listener, Some(dashboard), stop).await;
        Ok(())
    })
}
