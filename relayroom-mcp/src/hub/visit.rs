//! One request by a token's holder, within the hub's limits.

use super::Hub;
use crate::tools::{self, MAX_WAIT_SECONDS, Tool};
use parking_lot::Mutex;
use relayroom_core::agent::Admitted;
use relayroom_core::agent::{CallOptions, Listener, Reply, Request};
use relayroom_core::{Agent, Answer, Call, Code, Error, Name, ProjectId, Result};
use rmcp::model::{JsonObject, RequestId};
use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock, Weak};
use std::time::{Duration, Instant};
use tokio_util::sync::CancellationToken;

/// Calls that may be running or queued for the store.
const MAX_CALLS: usize = 2_048;
const MAX_WAITS_PER_PART: usize = 8;

/// A part's waits or, for `None`, everybody's other calls. Waits on the feed are counted apart, so
/// that people who watch with a part's token cannot keep it from its mail.
type Queue = Option<(ProjectId, Name, IsFeed)>;
type IsFeed = bool;

/// How many requests are in each queue.
pub(super) type Load = Mutex<HashMap<Queue, usize>>;

/// The tokens that have worked, and when.
pub(super) type Recent = Mutex<HashMap<String, (Instant, Admitted)>>;

/// The calls that can be canceled, by token and request. The hub keeps no sessions, so clients that
/// share a token and use the same id cancel each other's waits, which loses nothing.
pub(super) type Waits = Mutex<HashMap<(String, RequestId), Weak<CancellationToken>>>;

/// Ends the wait that this token's holder began with this id.
pub(super) fn cancel(hub: &Hub, token: &str, id: RequestId) {
    let wait = hub.0.waits.lock().remove(&(token.into(), id));
    if let Some(wait) = wait.and_then(|wait| wait.upgrade()) {
        wait.cancel();
    }
}

const RECENT: Duration = Duration::from_secs(1);

async fn admit(hub: &Hub, token: &str) -> Result<Admitted> {
    let admitted = hub.0.room.admit(token).await;
    match &admitted {
        Ok(admitted) => {
            hub.0.recent.lock().insert(token.into(), (Instant::now(), admitted.clone()))
        }
        Err(_) => hub.0.recent.lock().remove(token),
    };
    admitted
}

struct Slot(Hub, Queue);

impl Slot {
    fn take(hub: &Hub, queue: Queue) -> Result<Self> {
        let mut load = hub.0.load.lock();
        match (load.entry(queue.clone()).or_default(), &queue) {
            (MAX_CALLS.., None) => {
                return Err(Error::new(
                    Code::Unavailable,
                    "the hub has too many calls queued; try again shortly",
                ));
            }
            (MAX_WAITS_PER_PART.., Some((_, part, _))) => {
                return Err(Error::new(
                    Code::RateLimited,
                    format!(
                        "{part} already has {MAX_WAITS_PER_PART} waits open; let one end first"
                    ),
                ));
            }
            (count, _) => *count += 1,
        }
        Ok(Self(hub.clone(), queue))
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        self.0.0.load.lock().entry(self.1.take()).and_modify(|count| *count -= 1);
    }
}

#[derive(Clone)]
pub(super) struct Visit(Arc<Inner>);

struct Inner {
    hub: Hub,
    token: String,
    admitted: Admitted,
    /// Whether the store has accepted the token during this request.
    is_proven: AtomicBool,
    turned_away: OnceLock<Error>,
}

impl Visit {
    /// A token that worked a moment ago is let in without a trip to the store, since the call that
    /// it makes checks it again. [`conclude`](Self::conclude) covers a request that makes none.
    pub(super) async fn begin(hub: &Hub, token: &str) -> Result<Self> {
        let recent = hub
            .0
            .recent
            .lock()
            .get(token)
            .filter(|(at, _)| at.elapsed() < RECENT)
            .map(|(_, it)| it.clone());
        let is_proven = recent.is_none().into();
        let admitted = match recent {
            Some(admitted) => admitted,
            None => admit(hub, token).await?,
        };
        Ok(Self(Arc::new(Inner {
            hub: hub.clone(),
            token: token.into(),
            admitted,
            is_proven,
            turned_away: OnceLock::new(),
        })))
    }

    pub(super) fn admitted(&self) -> &Admitted {
        &self.0.admitted
    }

    /// The hub's own refusal, if there is one. It takes the place of any response.
    pub(super) async fn conclude(&self) -> Result<()> {
        if !self.0.is_proven.load(Relaxed) {
            admit(&self.0.hub, &self.0.token).await?;
        }
        self.0.turned_away.get().cloned().map_or(Ok(()), Err)
    }

    /// Writes presence only when it is about to lapse, or the client has a new name.
    pub(super) async fn show_online(&self, client: Option<&str>) {
        let Admitted { agent, online_as, .. } = &self.0.admitted;
        if online_as.as_deref().is_none_or(|known| client.is_some_and(|client| client != known)) {
            if let Err(error) = agent.note_call(client.map(str::to_owned)).await {
                tracing::debug!(%error, "presence was not recorded");
            }
            self.0.hub.0.recent.lock().remove(&self.0.token);
        }
    }

    /// Calls a tool for the request with this id. One that waits ends if it is [canceled](cancel).
    pub(super) fn call_tool(&self, id: &RequestId, tool: &Tool, input: JsonObject) -> Call<String> {
        let call = tool.call(self, input);
        if !tool.behaviour().may_wait {
            return call;
        }
        let mut waits = self.0.hub.0.waits.lock();
        waits.retain(|_, wait| wait.strong_count() > 0);
        let known = waits.entry((self.0.token.clone(), id.clone())).or_default();
        let wait = known.upgrade().unwrap_or_default();
        *known = Arc::downgrade(&wait);
        Call::future(async move { tools::until(&wait, call).await })
    }

    pub(super) async fn run(
        &self,
        mut request: Request,
        options: CallOptions,
        listener: Listener,
    ) -> Result<Answer<Reply>> {
        let Inner { hub, admitted, is_proven, turned_away, .. } = &*self.0;
        let turn_away = |error: Error| turned_away.get_or_init(|| error).clone();
        let waits = request
            .wait_seconds_mut()
            .map(|seconds| *seconds = (*seconds).min(MAX_WAIT_SECONDS))
            .is_some();
        let is_feed = matches!(request, Request::Feed(_));
        let queue = waits.then(|| (admitted.project.id, admitted.agent.part(), is_feed));
        let _slot = Slot::take(hub, queue).map_err(turn_away)?;
        let agent = admitted.agent.heard_by(listener);
        let outcome = tokio::select! {
            outcome = agent.perform(request, options).into_future() => outcome,
            () = hub.0.stopping.cancelled(), if waits => {
                Err(Error::new(Code::Unavailable, "the hub is stopping; try again shortly"))
            }
        };
        is_proven.fetch_or(outcome.is_ok(), Relaxed);
        outcome.map_err(|error| match error.code {
            Code::Unauthorized | Code::Paused | Code::Removed | Code::Unavailable => {
                turn_away(error)
            }
            _ => error,
        })
    }
}

impl Agent for Visit {
    fn perform(&self, request: Request, options: CallOptions) -> Call<Answer<Reply>> {
        let visit = self.clone();
        Call::future(async move { visit.run(request, options, Listener::Part).await })
    }
}
