//! One request by a token's holder, within the hub's limits.

use super::Hub;
use crate::tools::MAX_WAIT_SECONDS;
use parking_lot::Mutex;
use relayroom_core::agent::{Reply, Request, Terms};
use relayroom_core::roster::Admitted;
use relayroom_core::{Agent, Answer, Call, Code, Error, Name, ProjectId, Result};
use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

/// Calls that may be running or queued for the store.
const MAX_CALLS: usize = 2_048;
const MAX_WAITS_PER_PART: usize = 8;

/// A part's waits or, for `None`, everybody's other calls.
type Lane = Option<(ProjectId, Name)>;

/// How many requests are in each lane.
pub(super) type Load = Mutex<HashMap<Lane, usize>>;

struct Place(Hub, Lane);

impl Place {
    fn take(hub: &Hub, lane: Lane) -> Result<Self> {
        let mut load = hub.0.load.lock();
        match (load.entry(lane.clone()).or_default(), &lane) {
            (MAX_CALLS.., None) => {
                return Err(Error::new(
                    Code::Unavailable,
                    "the hub has too many calls queued; try again shortly",
                ));
            }
            (MAX_WAITS_PER_PART.., Some((_, part))) => {
                return Err(Error::new(
                    Code::RateLimited,
                    format!(
                        "{part} already has {MAX_WAITS_PER_PART} waits open; let one end first"
                    ),
                ));
            }
            (count, _) => *count += 1,
        }
        Ok(Self(hub.clone(), lane))
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        self.0.0.load.lock().entry(self.1.take()).and_modify(|count| *count -= 1);
    }
}

#[derive(Clone)]
pub(super) struct Visit(Arc<Inner>);

struct Inner {
    hub: Hub,
    admitted: Admitted,
    turned_away: OnceLock<Error>,
}

impl Visit {
    pub(super) fn new(hub: Hub, admitted: Admitted) -> Self {
        Self(Arc::new(Inner { hub, admitted, turned_away: OnceLock::new() }))
    }

    /// Why the hub itself refused the call, if it did.
    pub(super) fn turned_away(&self) -> Option<Error> {
        self.0.turned_away.get().cloned()
    }

    /// Writes presence only when it is about to lapse, or the client has a new name.
    pub(super) async fn show_online(&self, client: Option<&str>) {
        let Admitted { agent, online_as, .. } = &self.0.admitted;
        if online_as.as_deref().is_none_or(|known| client.is_some_and(|client| client != known))
            && let Err(error) = agent.note_call(client.map(str::to_owned)).await
        {
            tracing::debug!(%error, "presence was not recorded");
        }
    }

    async fn run(&self, mut request: Request, terms: Terms) -> Result<Answer<Reply>> {
        let Inner { hub, admitted, turned_away } = &*self.0;
        let turn_away = |error: Error| turned_away.get_or_init(|| error).clone();
        let waits = request
            .wait_seconds_mut()
            .map(|seconds| *seconds = (*seconds).min(MAX_WAIT_SECONDS))
            .is_some();
        let _place = Place::take(hub, waits.then(|| (admitted.project.id, admitted.agent.part())))
            .map_err(turn_away)?;
        let outcome = tokio::select! {
            outcome = admitted.agent.perform(request, terms).into_future() => outcome,
            () = hub.0.stopping.cancelled(), if waits => Err(Error::new(Code::Unavailable, "the hub is stopping; try again shortly")),
        };
        outcome.map_err(|error| match error.code {
            Code::Unauthorized | Code::Paused | Code::Removed | Code::Unavailable => {
                turn_away(error)
            }
            _ => error,
        })
    }
}

impl Agent for Visit {
    fn perform(&self, request: Request, terms: Terms) -> Call<Answer<Reply>> {
        let visit = self.clone();
        Call::future(async move { visit.run(request, terms).await })
    }
}
