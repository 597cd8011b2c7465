//! A hub's client: the same [`Agent`] as a local room's, over HTTP or HTTPS.

use crate::hub::{
    AGENT_PATH, ATTEST_PATH, LISTENER_HEADER, RELEASE_PATH, SIGNATURE_HEADER, UNSEEN_HEADER,
};
use crate::tools::MAX_WAIT_SECONDS;
use relayroom_core::agent::{CallOptions, Listener, Reply, Request, Retry, wait_then_list};
use relayroom_core::ci::{Attested, Signed};
use relayroom_core::{Agent, Answer, Call, Code, Error, Result};
use relayroom_core::{RealWorld, World, wake::TicketedClaim};
use serde::{Deserialize, Serialize};
use std::fmt;
use std::time::{Duration, Instant};
use ureq::http::Uri;
use ureq::tls::{RootCerts, TlsConfig};

const CONNECT_TIME: Duration = Duration::from_secs(5);
/// How long an answer may take, beyond any wait that was asked for.
const ANSWER_TIME: Duration = Duration::from_secs(30);
const RETRY_PAUSE: Duration = Duration::from_millis(200);
const MAX_ANSWER_BYTES: u64 = 1 << 30;

/// A hub's address.
#[derive(Clone)]
pub struct HubUrl {
    base: String,
    http: ureq::Agent,
}

/// An agent on a hub.
#[derive(Clone)]
pub struct RemoteAgent {
    hub: HubUrl,
    token: String,
    /// What the token must agree with.
    claims: Vec<(&'static str, String)>,
    listener: Listener,
    unseen: bool,
    patience: Duration,
}

enum Failed {
    Refused(Error),
    /// The hub did nothing, so trying again is safe.
    Untouched(Error),
    /// The hub may have done it.
    Unknown(Error),
}

impl Failed {
    fn error(self) -> Error {
        let (Self::Refused(error) | Self::Untouched(error) | Self::Unknown(error)) = self;
        error
    }

    fn allows(&self, retry: Retry) -> bool {
        match self {
            Self::Refused(_) => false,
            Self::Untouched(_) => matches!(retry, Retry::Safe | Retry::IfUnsent),
            Self::Unknown(_) => retry == Retry::Safe,
        }
    }
}

fn unconfirmed(mut error: Error) -> Error {
    error.code = Code::Unconfirmed;
    error.with_advice("it may or may not be stored, so look before you repeat it")
}

impl fmt::Debug for HubUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("HubUrl").field(&self.base).finish()
    }
}

impl fmt::Debug for RemoteAgent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RemoteAgent").field("hub", &self.hub).finish_non_exhaustive()
    }
}

impl HubUrl {
    /// Reads the hub's URL, or that of its MCP route.
    pub fn parse(url: &str) -> Result<Self> {
        let uri = url
            .trim()
            .parse::<Uri>()
            .ok()
            .filter(|uri| matches!(uri.scheme_str(), Some("http" | "https")));
        let parts = uri
            .as_ref()
            .and_then(|uri| uri.scheme().zip(uri.authority()))
            .filter(|(_, host)| !host.as_str().contains('@'));
        let (scheme, host) = parts.ok_or_else(|| {
            Error::invalid("a hub's URL is like https://hub.example.com, and holds no token")
        })?;
        let mut config = ureq::Agent::config_builder()
            .http_status_as_error(false)
            .max_redirects(0)
            .timeout_connect(Some(CONNECT_TIME))
            .max_idle_age(CONNECT_TIME)
            .tls_config(TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build());
        // A proxy from the environment would read a token that is sent in the clear.
        if scheme.as_str() == "http" {
            config = config.proxy(None);
        }
        Ok(Self { base: format!("{scheme}://{host}"), http: config.build().into() })
    }

    /// The URL, without a path.
    pub fn as_str(&self) -> &str {
        &self.base
    }

    /// The agent that holds this token. Nothing is sent until its first call.
    pub fn agent(&self, token: &str) -> RemoteAgent {
        RemoteAgent {
            hub: self.clone(),
            token: token.trim().into(),
            claims: Vec::new(),
            listener: Listener::Part,
            unseen: false,
            patience: Duration::ZERO,
        }
    }

    /// Sends an attestation.
    pub fn attest(&self, signed: Signed) -> Call<Attested> {
        let hub = self.clone();
        Call::blocking(move || {
            let post =
                hub.post(ATTEST_PATH, ANSWER_TIME).header(SIGNATURE_HEADER, &signed.signature);
            serde_json::from_slice(&hub.send(post, &signed.attestation).map_err(Failed::error)?)
                .map_err(|_| hub.stranger())
        })
    }

    /// [`Room::release_agents`](relayroom_core::Room::release_agents), in the hub's room.
    pub fn release_agents(&self, name_or_id: &str, key: &str, to: &str) -> Call<()> {
        let post =
            self.post(RELEASE_PATH, ANSWER_TIME).header("authorization", format!("Bearer {key}"));
        let hub = self.clone();
        let body = (name_or_id.to_owned(), to.to_owned());
        Call::blocking(move || {
            let answer = hub.send(post, &body).map_err(Failed::error)?;
            serde_json::from_slice(&answer).map_err(|_| hub.stranger())
        })
    }

    /// Fails unless a hub answers here. It is asked with no credential, which a hub refuses.
    pub(crate) fn check_answers(&self) -> Result<()> {
        match self.send(self.post(AGENT_PATH, ANSWER_TIME), &()).map_err(Failed::error) {
            Err(error) if error.code == Code::Unauthorized => Ok(()),
            Err(error) => Err(error),
            Ok(_) => Err(self.stranger()),
        }
    }

    fn post(&self, path: &str, time: Duration) -> ureq::RequestBuilder<ureq::typestate::WithBody> {
        self.http
            .post(format!("{}{path}", self.base))
            .config()
            .timeout_global(Some(time))
            .build()
            .content_type("application/json")
    }

    fn send(
        &self,
        post: ureq::RequestBuilder<ureq::typestate::WithBody>,
        body: &impl Serialize,
    ) -> Result<Vec<u8>, Failed> {
        #[derive(Deserialize)]
        struct Refusal {
            error: Error,
        }
        let unreachable = |cause: &dyn fmt::Display| {
            Error::new(Code::Unavailable, format!("cannot reach the hub at {}: {cause}", self.base))
        };
        let body = serde_json::to_vec(body)
            .map_err(|error| Failed::Refused(Error::invalid(error.to_string())))?;
        if body.len() > crate::hub::MAX_BODY_BYTES {
            return Err(Failed::Refused(crate::hub::too_large()));
        }
        let exchange = post.send(body).and_then(|mut response| {
            Ok((
                response.status(),
                response.body_mut().with_config().limit(MAX_ANSWER_BYTES).read_to_vec()?,
            ))
        });
        let (status, answer) = exchange.map_err(|error| match &error {
            ureq::Error::Io(cause) if cause.kind() == std::io::ErrorKind::ConnectionRefused => {
                Failed::Untouched(unreachable(cause).with_source(error))
            }
            ureq::Error::HostNotFound
            | ureq::Error::ConnectionFailed
            | ureq::Error::Timeout(ureq::Timeout::Resolve | ureq::Timeout::Connect)
            | ureq::Error::Rustls(_)
            | ureq::Error::Tls(_) => Failed::Untouched(unreachable(&error).with_source(error)),
            _ => Failed::Unknown(unreachable(&error).with_source(error)),
        })?;
        if status.is_success() {
            return Ok(answer);
        }
        Err(match serde_json::from_slice(&answer) {
            Ok(Refusal { error }) if error.code == Code::Unavailable => Failed::Untouched(error),
            Ok(Refusal { error }) => Failed::Refused(error),
            Err(_) if status.is_server_error() => Failed::Unknown(unreachable(&status)),
            Err(_) => Failed::Refused(self.stranger()),
        })
    }

    fn stranger(&self) -> Error {
        Error::new(
            Code::NoRoom,
            format!("{} does not answer as a RelayRoom hub; check the URL", self.base),
        )
    }
}

impl RemoteAgent {
    /// Makes the hub refuse every call unless the token is for this part and this project.
    pub fn expecting(mut self, part: Option<String>, project: Option<String>) -> Self {
        self.claims = [("part", part), ("project", project)]
            .into_iter()
            .filter_map(|(name, claim)| Some((name, claim?)))
            .collect();
        self
    }

    /// Keeps its calls from showing the part as online, and keeps trying them for this long while
    /// the hub is away.
    pub fn in_background(self, patience: Duration) -> Self {
        Self { unseen: true, patience, ..self }
    }

    /// As [`AgentHandle::heard_by`](relayroom_core::AgentHandle::heard_by).
    pub fn heard_by(&self, listener: Listener) -> Self {
        Self { listener, ..self.clone() }
    }

    fn exchange(
        &self,
        request: &Request,
        options: CallOptions,
        wait: Duration,
    ) -> Result<Answer<Reply>, Failed> {
        let mut post = self
            .hub
            .post(AGENT_PATH, ANSWER_TIME + wait)
            .query_pairs(self.claims.iter().map(|(name, claim)| (name, claim)));
        if self.listener != Listener::Part {
            post = post.header(LISTENER_HEADER, serde_json::json!(self.listener).to_string());
        }
        if self.unseen {
            post = post.header(UNSEEN_HEADER, "1");
        }
        let answer = self.hub.send(
            post.header("authorization", format!("Bearer {}", self.token)),
            &(request, options),
        )?;
        request.read_answer(&answer).map_err(|_| Failed::Refused(self.hub.stranger()))
    }

    /// A long wait is several of the hub's short ones.
    fn persist(&self, mut request: Request, options: CallOptions) -> Result<Answer<Reply>> {
        if let Request::ClaimWake(_) = request {
            // So that a second attempt gets the wake that the first took.
            let claim = TicketedClaim { ticket: RealWorld.random() as u32 };
            let answer = self.persist(claim.into(), options)?;
            return Ok(answer.map(|reply| match reply {
                Reply::ClaimWithTicket(done) => Reply::ClaimWake(done),
                other => other,
            }));
        }
        let behaviour = request.behaviour();
        let asked = request.wait_seconds_mut().map_or(0, |seconds| *seconds);
        let wait_ends = Instant::now() + Duration::from_secs(asked.into());
        let mut failing_since = None;
        let mut may_be_stored = false;
        loop {
            let left = wait_ends.saturating_duration_since(Instant::now());
            let left = (left.as_secs_f64().round() as u32).min(MAX_WAIT_SECONDS);
            if let Some(seconds) = request.wait_seconds_mut() {
                *seconds = left;
            }
            let failed = match self.exchange(&request, options, Duration::from_secs(left.into())) {
                Ok(answer)
                    if answer.is_timed_out() && Instant::now() + RETRY_PAUSE * 3 < wait_ends =>
                {
                    failing_since = None;
                    continue;
                }
                Ok(answer) => return Ok(answer),
                Err(failed) => failed,
            };
            may_be_stored |= !behaviour.is_read_only && matches!(failed, Failed::Unknown(_));
            let failing_for = failing_since.get_or_insert_with(Instant::now).elapsed();
            if !failed.allows(behaviour.retry) || failing_for >= self.patience {
                return Err(match failed {
                    Failed::Refused(error) => error,
                    other if may_be_stored => unconfirmed(other.error()),
                    other => other.error(),
                });
            }
            std::thread::sleep(RETRY_PAUSE);
        }
    }
}

impl Agent for RemoteAgent {
    fn perform(&self, request: Request, options: CallOptions) -> Call<Answer<Reply>> {
        wait_then_list(self, &request, options).unwrap_or_else(|| {
            let agent = self.clone();
            Call::blocking(move || agent.persist(request, options))
        })
    }
}
