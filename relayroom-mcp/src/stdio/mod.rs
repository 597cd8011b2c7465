//! The server that an MCP client starts. It is online for as long as its client keeps stdin open.

mod lines;
mod lobby;

use crate::machine::locate::{Location, Options};
use crate::machine::{client_state::ClientState, clients, survey::Survey, waker::Waker};
use crate::tools;
use relayroom_core::roster::{Attendance, HEARTBEAT};
use relayroom_core::{Agent, Call, Code, Error, RealWorld, Result, World};
use rmcp::model::*;
use rmcp::service::RequestContext;
use rmcp::{RoleServer, ServerHandler, ServiceExt};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::{
    num::NonZeroU32,
    sync::Arc,
    task::Poll,
    time::{Duration, Instant},
};
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::{Mutex, watch};

/// What the roster calls a client that has not said who it is.
const UNKNOWN_CLIENT: &str = "MCP client";

/// How long a client has to name itself before the part shows as online without a name.
const HANDSHAKE: Duration = Duration::from_millis(100);

/// How often the server looks at whether its client can be woken.
const TICK: Duration = Duration::from_millis(500);

/// A burst of calls looks for deleted worktrees no more often than this.
const SWEEP_PAUSE: Duration = Duration::from_millis(20);

/// How long a call may go on after its client has closed stdin. It ends a wait, and little else.
const GRACE_PERIOD: Duration = Duration::from_millis(250);

/// Serves the tools as `agent` on this process's stdin and stdout, until the client closes stdin
/// or the process is [asked to stop](stop_signal). It needs a tokio runtime with I/O and timers.
pub async fn serve(agent: impl Agent + 'static) {
    let (closed, input_closed) = watch::channel(false);
    Server::new(Arc::new(agent), None, None, input_closed).serve_on_stdio(closed).await;
}

/// The whole of `relayroom mcp`: it finds the room and the part, and also wakes the client and
/// surveys its worktree. Like [`machine`](crate::machine), it is for our own binaries.
#[doc(hidden)]
pub fn run(options: &Options) -> Result<()> {
    let (closed, input_closed) = watch::channel(false);
    let server = options.locate().and_then(|it| Server::start(options, it, input_closed));
    let failed = |error| Error::new(Code::Unavailable, format!("cannot start: {error}"));
    let runtime =
        tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(failed)?;
    match server {
        Ok(server) => runtime.block_on(server.serve_on_stdio(closed)),
        Err(error) if lobby::lacks_room(&error) => runtime.block_on(lobby::serve(options, closed)),
        Err(error) => return Err(error),
    }
    // A read of stdin cannot be interrupted, so do not wait for it.
    runtime.shutdown_background();
    Ok(())
}

/// Answers requests until the client leaves, the process is asked to stop or `alongside` ends.
async fn answer_on_stdio(
    handler: Arc<impl ServerHandler>,
    closed: watch::Sender<bool>,
    alongside: impl Future<Output = ()>,
) {
    let answer_requests = async {
        let Ok(running) = handler.serve(lines::Lines::on_stdio(closed)).await else {
            tracing::debug!("the client left before its first request");
            return;
        };
        if let Err(error) = running.waiting().await {
            tracing::debug!(%error, "the server's task failed");
        }
    };
    tokio::select! {
        () = answer_requests => {}
        () = stop_signal() => {}
        () = alongside => {}
    }
}

/// Ends when the process is asked to stop, at any time after this call.
pub fn stop_signal() -> impl Future<Output = ()> {
    let kinds = [SignalKind::terminate(), SignalKind::interrupt(), SignalKind::hangup()];
    let mut signals: Vec<_> = kinds.into_iter().filter_map(|kind| signal(kind).ok()).collect();
    std::future::poll_fn(move |context| {
        if signals.iter_mut().any(|signal| signal.poll_recv(context).is_ready()) {
            Poll::Ready(())
        } else {
            Poll::Pending
        }
    })
}

struct Server {
    agent: Arc<dyn Agent>,
    /// A host's server has neither a location nor a waker.
    location: Option<Location>,
    waker: Option<Waker>,
    /// When deleted worktrees were last looked for.
    swept: parking_lot::Mutex<Option<Instant>>,
    /// Whether the client could be woken when that was last looked at.
    wakes: AtomicBool,
    connection: NonZeroU32,
    /// The name under which the part is online. Held while presence is written, to keep its order.
    client: Mutex<Option<String>>,
    input_closed: watch::Receiver<bool>,
}

impl Server {
    fn new(
        agent: Arc<dyn Agent>,
        location: Option<Location>,
        waker: Option<Waker>,
        input_closed: watch::Receiver<bool>,
    ) -> Arc<Self> {
        Arc::new(Self {
            agent,
            location,
            waker,
            swept: Default::default(),
            wakes: false.into(),
            connection: NonZeroU32::new(RealWorld.random() as u32).unwrap_or(NonZeroU32::MAX),
            client: Mutex::default(),
            input_closed,
        })
    }

    /// Joins the room, and starts to wake the client and to survey its worktree.
    fn start(
        options: &Options,
        location: Location,
        input_closed: watch::Receiver<bool>,
    ) -> Result<Arc<Self>> {
        let location = location.recognised();
        let agent = location.until_replaced(location.join()?);
        let waker = options.client.map(|client| Waker::new(ClientState::of(&location, client)));
        if let Some(waker) = waker.clone() {
            let agent = agent.clone();
            std::thread::spawn(move || waker.deliver_wakes(&*agent));
        }
        if let Some(survey) = options.client.and_then(|client| Survey::of(&location, client)) {
            let agent = agent.clone();
            std::thread::spawn(move || survey.follow_index(&*agent));
        }
        Ok(Self::new(agent, Some(location), waker, input_closed))
    }

    async fn serve_on_stdio(self: Arc<Self>, closed: watch::Sender<bool>) {
        answer_on_stdio(self.clone(), closed, self.clone().stay_online()).await;
        self.leave().await;
    }

    async fn attend(&self, client: Option<String>) {
        let wakes = self.wakes.load(Relaxed);
        let attendance = Attendance { connection: self.connection, client, wakes };
        // A paused part is refused here, and hears why from its next call.
        if let Err(error) = self.agent.attend(attendance).await {
            tracing::debug!(%error, "presence was not recorded");
        }
    }

    async fn greet(&self, client: Option<&Implementation>) {
        let mut known = self.client.lock().await;
        let name = client.map(clients::roster_name).or(known.as_deref()).unwrap_or(UNKNOWN_CLIENT);
        if known.as_deref() != Some(name) {
            *known = Some(name.to_owned());
            self.attend(known.clone()).await;
        }
    }

    async fn stay_online(self: Arc<Self>) {
        tokio::time::sleep(HANDSHAKE).await;
        self.greet(None).await;
        // By the wall clock, which unlike the timer's goes on while a laptop sleeps.
        let mut renewed = RealWorld.now();
        loop {
            let wakes = self.can_wake().await;
            let has_changed = self.wakes.swap(wakes, Relaxed) != wakes;
            let now = RealWorld.now();
            if has_changed || !(renewed..renewed + HEARTBEAT).contains(&now) {
                renewed = now;
                self.clone().renew_presence().await;
                self.sweep().await;
            }
            tokio::time::sleep(TICK).await;
        }
    }

    async fn can_wake(&self) -> bool {
        let Some(waker) = self.waker.clone() else { return false };
        Call::blocking(move || Ok(waker.can_wake())).await.unwrap_or_default()
    }

    async fn renew_presence(self: Arc<Self>) {
        // A task of its own keeps the lock until the write ends, even if the caller is dropped.
        let task = tokio::spawn(async move {
            let client = self.client.lock().await;
            self.attend(client.clone()).await;
        });
        if let Err(error) = task.await {
            tracing::debug!(%error, "presence was not renewed");
        }
    }

    async fn sweep(&self) {
        if self.swept.lock().is_some_and(|at| at.elapsed() < SWEEP_PAUSE) {
            return;
        }
        let Some(location) = self.location.clone() else { return };
        if let Err(error) = Call::blocking(move || location.sweep()).await {
            tracing::debug!(%error, "deleted worktrees were not swept");
        }
        *self.swept.lock() = Some(Instant::now());
    }

    async fn leave(&self) {
        if self.client.lock().await.is_some() {
            self.attend(None).await;
        }
    }

    async fn client_gone(&self) {
        if self.input_closed.clone().wait_for(|closed| *closed).await.is_err() {
            tracing::debug!("the transport ended before its input did");
        }
        tokio::time::sleep(GRACE_PERIOD).await;
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        tools::server_config()
    }

    async fn initialize(
        &self,
        request: InitializeRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<InitializeResult, ErrorData> {
        self.greet(Some(&request.client_info)).await;
        context.peer.set_peer_info(request.clone());
        self.negotiate_initialize(&request)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        context: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        self.greet(context.client_info().as_ref()).await;
        Ok(ListToolsResult::with_all_items(tools::list()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let tool = tools::find_or_refuse(&request.name)?;
        self.greet(context.client_info().as_ref()).await;
        if matches!(&*request.name, "roster" | "send" | "reply") {
            self.sweep().await;
        }
        let may_wait = request.name == "inbox";
        let call = tool.call(&*self.agent, request.arguments.unwrap_or_default());
        let outcome = tokio::select! {
            outcome = tools::unless_canceled(call, &context) => outcome,
            () = self.client_gone(), if may_wait => {
                Err(Error::new(Code::Unavailable, "the client has closed its connection"))
            }
        };
        tracing::trace!(tool = %request.name, refused = outcome.is_err(), "called");
        Ok(tools::to_result(outcome).into())
    }
}
