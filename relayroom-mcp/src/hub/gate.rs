//! What every request passes through, in order: its host and origin, its declared size, its
//! credential, and only then its body.

use super::visit::Visit;
use super::{AGENT_PATH, ATTEST_PATH, Hub, MAX_BODY_BYTES, RELEASE_PATH, UNSEEN_HEADER, messages};
use axum::body::{Body, Bytes, HttpBody};
use axum::extract::{Query, Request, State};
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode, Uri, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use relayroom_core::agent;
use relayroom_core::{Code, Error, Result, agent::Admitted};
use serde::Deserialize;
use std::time::{Duration, Instant};

/// How long a client may take to send its body.
const BODY_TIME: Duration = Duration::from_secs(10);

/// What a path asks for. It is logged in place of the path, in which a user may have put a secret.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Door {
    /// Open to anyone.
    Health,
    /// The body's signature is the credential.
    Attest,
    /// An owner's key is the credential.
    Release,
    Mcp,
    Agent,
    /// The dashboard checks its own sessions.
    People,
}

impl Door {
    fn of(path: &str) -> Self {
        match path {
            "/health" => Self::Health,
            ATTEST_PATH => Self::Attest,
            RELEASE_PATH => Self::Release,
            AGENT_PATH => Self::Agent,
            _ if path == "/mcp" || path.starts_with("/mcp/") => Self::Mcp,
            _ => Self::People,
        }
    }
}

pub(super) async fn gate(State(hub): State<Hub>, request: Request, next: Next) -> Response {
    let (door, method, start) =
        (Door::of(request.uri().path()), request.method().clone(), Instant::now());
    let response = pass(&hub, door, request, next).await.unwrap_or_else(|error| match door {
        Door::Mcp => messages::refusal(&serde_json::Value::Null, &error),
        _ => refusal(&error),
    });
    let (status, ms) = (response.status().as_u16(), start.elapsed().as_millis());
    if status >= 400 {
        tracing::info!(?door, %method, status, ms, "refused");
    } else {
        tracing::debug!(?door, %method, status, ms, "served");
    }
    response
}

async fn pass(hub: &Hub, door: Door, request: Request, next: Next) -> Result<Response> {
    if !hub.0.exposure.allows(request.headers()) {
        return Err(Error::new(
            Code::Forbidden,
            "this hub does not answer to that Host or Origin; name a proxy with --public-url",
        ));
    }
    if request.body().size_hint().lower() > MAX_BODY_BYTES as u64 {
        return Err(too_large());
    }
    if door == Door::Mcp && request.method() != Method::POST {
        return Ok((StatusCode::METHOD_NOT_ALLOWED, [(header::ALLOW, "POST")]).into_response());
    }
    if !matches!(door, Door::Mcp | Door::Agent) {
        return enter(None, request, next).await;
    }
    let token = bearer(request.headers())?;
    if door == Door::Mcp {
        return messages::answer(hub, &token, request, next).await;
    }
    let visit = match Visit::begin(hub, &token).await {
        Err(paused) if paused.code == Code::Paused => {
            if !is_departure(request).await {
                return Err(paused);
            }
            return Ok(axum::Json(hub.0.room.depart(&token).await?).into_response());
        }
        visit => visit?,
    };
    let uri = request.uri().clone();
    as_holder(&visit, &uri, enter(Some(&visit), request, next)).await
}

/// Responds to a token's holder, unless the hub itself refuses the request.
pub(super) async fn as_holder(
    visit: &Visit,
    uri: &Uri,
    respond: impl Future<Output = Result<Response>>,
) -> Result<Response> {
    let response = match check_claims(visit.admitted(), uri) {
        Ok(()) => respond.await,
        Err(error) => Err(error),
    };
    visit.conclude().await.and(response)
}

/// A paused part can do nothing but leave, when its worktree has been removed.
async fn is_departure(request: Request) -> bool {
    let Ok(Some(body)) = read_body(request.into_body()).await else { return false };
    let call = serde_json::from_slice::<(agent::Request, agent::CallOptions)>(&body);
    matches!(call, Ok((agent::Request::Depart(_), _)))
}

/// `None` if the client is too slow to send it.
pub(super) async fn read_body(body: Body) -> Result<Option<Bytes>> {
    let read = tokio::time::timeout(BODY_TIME, axum::body::to_bytes(body, MAX_BODY_BYTES));
    read.await.ok().transpose().map_err(|_| too_large())
}

pub(super) fn too_slow() -> Response {
    (StatusCode::REQUEST_TIMEOUT, [(header::CONNECTION, "close")]).into_response()
}

async fn enter(visit: Option<&Visit>, request: Request, next: Next) -> Result<Response> {
    let (mut head, body) = request.into_parts();
    let Some(body) = read_body(body).await? else { return Ok(too_slow()) };
    if let Some(visit) = visit
        && !head.headers.contains_key(UNSEEN_HEADER)
    {
        visit.show_online(None).await;
    }
    head.extensions.insert(visit.cloned());
    Ok(next.run(Request::from_parts(head, Body::from(body))).await)
}

pub(super) fn bearer(headers: &HeaderMap) -> Result<String> {
    let credential =
        headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
    let (_, token) = credential
        .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
        .ok_or_else(no_credential)?;
    Ok(token.trim().into())
}

#[derive(Default, Deserialize)]
struct Claims {
    part: Option<String>,
    project: Option<String>,
}

fn check_claims(admitted: &Admitted, uri: &Uri) -> Result<()> {
    let Query(claims): Query<Claims> =
        Query::try_from_uri(uri).map_err(|_| Error::invalid("the query string is malformed"))?;
    let (part, project) = (admitted.agent.part(), &admitted.project);
    if claims.part.is_some_and(|claimed| !claimed.eq_ignore_ascii_case(part.as_str()))
        || claims.project.is_some_and(|claimed| {
            claimed.to_lowercase() != project.name.to_lowercase()
                && claimed.parse() != Ok(project.id)
        })
    {
        return Err(Error::new(
            Code::Forbidden,
            format!(
                "this token is {part} of {}, and cannot act as another part or project",
                project.name
            ),
        ));
    }
    Ok(())
}

pub(super) fn no_credential() -> Error {
    Error::new(
        Code::Unauthorized,
        "this needs a credential; an agent sends `Authorization: Bearer TOKEN`",
    )
}

pub(crate) fn too_large() -> Error {
    Error::new(
        Code::TooLarge,
        format!("the request is over the limit of {MAX_BODY_BYTES} bytes (1 MiB)"),
    )
}

/// The HTTP status that stands for a kind of error.
pub fn status_of(code: Code) -> StatusCode {
    match code {
        Code::InvalidArgument | Code::UnknownPart => StatusCode::BAD_REQUEST,
        Code::Unauthorized => StatusCode::UNAUTHORIZED,
        Code::Forbidden | Code::Paused | Code::Removed => StatusCode::FORBIDDEN,
        Code::NotFound => StatusCode::NOT_FOUND,
        Code::Conflict | Code::Blocked => StatusCode::CONFLICT,
        Code::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
        Code::RateLimited => StatusCode::TOO_MANY_REQUESTS,
        _ => StatusCode::SERVICE_UNAVAILABLE,
    }
}

/// An error as a response: its status, and `{"error":…}`.
pub fn refusal(error: &Error) -> Response {
    let error = crate::advice::advised(error.clone());
    let mut response =
        (status_of(error.code), axum::Json(serde_json::json!({ "error": error }))).into_response();
    match error.code {
        Code::Unauthorized => response
            .headers_mut()
            .insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer")),
        Code::Unavailable => {
            response.headers_mut().insert(header::RETRY_AFTER, HeaderValue::from(1))
        }
        _ => None,
    };
    response
}
