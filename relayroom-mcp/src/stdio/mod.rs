//! The server that an MCP client starts. It is online for as long as its client keeps stdin open.

mod attendant;
mod batches;
mod lines;
mod lobby;

use crate::machine::locate::{Location, Options};
use crate::machine::{backups::Backups, clients, conversation::Host};
use crate::tools;
use attendant::{Attendant, Charge};
use relayroom_core::roster::HEARTBEAT;
use relayroom_core::{Agent, Call, Code, Error, RealWorld, Result, World};
use rmcp::model::*;
use rmcp::service::RequestContext;
use rmcp::{RoleServer, ServerHandler, ServiceExt};
use std::{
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
    Server::new(Served::Agent(Arc::new(agent)), input_closed).serve_on_stdio(closed).await;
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

/// Whom a server acts for.
enum Served {
    /// The one agent that a host has given it.
    Agent(Arc<dyn Agent>),
    /// The conversations of the client that started it.
    Conversations(Arc<Host>),
}

#[derive(Default)]
struct Presence {
    /// The name under which the parts are online.
    client: Option<String>,
    attendants: Vec<Attendant>,
}

struct Server {
    served: Served,
    /// When deleted worktrees were last looked for.
    swept: parking_lot::Mutex<Option<Instant>>,
    /// Held while presence is written, to keep its order.
    presence: Mutex<Presence>,
    input_closed: watch::Receiver<bool>,
}

impl Server {
    fn new(served: Served, input_closed: watch::Receiver<bool>) -> Arc<Self> {
        Arc::new(Self {
            served,
            swept: Default::default(),
            presence: Mutex::default(),
            input_closed,
        })
    }

    /// Joins the room for the conversation that started this process.
    fn start(
        options: &Options,
        location: Location,
        input_closed: watch::Receiver<bool>,
    ) -> Result<Arc<Self>> {
        let backups = Backups::of(&location);
        let host = Host::start(options, location.recognised())?;
        if let Some(backups) = backups {
            backups.keep_up_in_background();
        }
        Ok(Self::new(Served::Conversations(Arc::new(host)), input_closed))
    }

    async fn serve_on_stdio(self: Arc<Self>, closed: watch::Sender<bool>) {
        answer_on_stdio(self.clone(), closed, self.clone().stay_online()).await;
        self.leave().await;
    }

    /// The agent of the conversation that makes a call.
    async fn agent(&self, meta: &JsonObject) -> Result<Arc<dyn Agent>> {
        let host = match &self.served {
            Served::Agent(agent) => return Ok(agent.clone()),
            Served::Conversations(host) => host.clone(),
        };
        let id = host.client().and_then(|client| client.conversation_of_call(meta));
        match host.known_agent(&id) {
            Some(agent) => Ok(agent),
            None => Call::blocking(move || host.agent(id)).await,
        }
    }

    async fn greet(&self, client: Option<&Implementation>) {
        let mut presence = self.presence.lock().await;
        let known = presence.client.as_deref();
        let name = client.map(clients::roster_name).or(known).unwrap_or(UNKNOWN_CLIENT);
        if known != Some(name) {
            presence.client = Some(name.to_owned());
            self.update(&mut presence, true).await;
        }
    }

    async fn stay_online(self: Arc<Self>) {
        tokio::time::sleep(HANDSHAKE).await;
        self.greet(None).await;
        // By the wall clock, which unlike the timer's goes on while a laptop sleeps.
        let mut renewed = RealWorld.now();
        loop {
            let now = RealWorld.now();
            let is_due = !(renewed..renewed + HEARTBEAT).contains(&now);
            // A task of its own keeps the lock until the write ends, even if this one is dropped.
            let server = self.clone();
            let task = tokio::spawn(async move {
                server.update(&mut *server.presence.lock().await, is_due).await;
            });
            if let Err(error) = task.await {
                tracing::debug!(%error, "presence was not renewed");
            }
            if is_due {
                renewed = now;
                self.sweep().await;
            }
            tokio::time::sleep(TICK).await;
        }
    }

    /// Writes the presence that has changed or, if `renews`, all of it.
    async fn update(&self, presence: &mut Presence, renews: bool) {
        let has_new = self.staff(&mut presence.attendants).await;
        for attendant in &mut presence.attendants {
            if attendant.check_wakes().await || has_new || renews {
                attendant.attend(presence.client.clone()).await;
                attendant.report_work().await;
            }
        }
    }

    /// Gives each conversation that holds its part an attendant, and says whether any is new.
    async fn staff(&self, attendants: &mut Vec<Attendant>) -> bool {
        let host = match &self.served {
            Served::Conversations(host) => host,
            Served::Agent(agent) => {
                attendants.resize_with(1, || Attendant::new(agent.clone()));
                return false;
            }
        };
        let lister = host.clone();
        let Ok(locations) = Call::blocking(move || Ok(lister.conversations())).await else {
            return false;
        };
        let holders = locations.iter().filter(|it| it.listener.holds_part());
        let wanted: Vec<_> = holders.map(|it| (Charge::of(it, host.client()), it)).collect();
        let is_for = |it: &Attendant, charge: &Charge| it.charge.as_ref() == Some(charge);
        let is_done = |it: &mut Attendant| !wanted.iter().any(|(charge, _)| is_for(it, charge));
        for attendant in attendants.extract_if(.., is_done).collect::<Vec<_>>() {
            attendant.attend(None).await;
        }
        let staying = attendants.len();
        for (charge, location) in wanted {
            if !attendants.iter().any(|it| is_for(it, &charge))
                && let Ok(agent) = host.agent_at(location)
            {
                attendants.push(Attendant::start(agent, location, charge));
            }
        }
        attendants.len() > staying
    }

    async fn sweep(&self) {
        if self.swept.lock().is_some_and(|at| at.elapsed() < SWEEP_PAUSE) {
            return;
        }
        let Served::Conversations(host) = &self.served else { return };
        let host = host.clone();
        if let Err(error) = Call::blocking(move || host.location().sweep()).await {
            tracing::debug!(%error, "deleted worktrees were not swept");
        }
        *self.swept.lock() = Some(Instant::now());
    }

    async fn leave(&self) {
        // The lock is kept to the end, so that nothing takes up a conversation again.
        let mut presence = self.presence.lock().await;
        for attendant in std::mem::take(&mut presence.attendants) {
            attendant.attend(None).await;
        }
        let Served::Conversations(host) = &self.served else { return };
        let host = host.clone();
        if let Err(error) = Call::blocking(move || host.leave()).await {
            tracing::debug!(%error, "the conversation's end was not recorded");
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
        let config = tools::server_config();
        let Served::Conversations(host) = &self.served else { return config };
        let Some(part) = host.numbered_part() else { return config };
        config.with_instructions(format!(
            "{}\n- You are {part}, since another conversation has this folder's own name.",
            tools::INSTRUCTIONS
        ))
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
        if tool.behaviour().uses_roster {
            self.sweep().await;
        }
        let may_wait = request.name == "inbox";
        let agent = match self.agent(&context.meta).await {
            Ok(agent) => agent,
            Err(error) => return Ok(tools::to_result(Err(error)).into()),
        };
        let call = tool.call(&*agent, request.arguments.unwrap_or_default());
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
