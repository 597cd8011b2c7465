//! The routes that are plain JSON.

use super::visit::Visit;
use super::{Hub, LISTENER_HEADER, SIGNATURE_HEADER, gate, refusal};
use axum::extract::State;
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json, body::Bytes, http::HeaderMap};
use relayroom_core::agent::{CallOptions, Request};
use relayroom_core::ci::{Attestation, Signed};
use relayroom_core::{Error, Result, clip};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::json;

fn parse<T: DeserializeOwned>(body: &[u8]) -> Result<T> {
    serde_json::from_slice(body).map_err(|error| {
        Error::invalid(format!("the body is malformed: {}", clip(&error.to_string(), 200)))
    })
}

fn respond(outcome: Result<impl Serialize>) -> Response {
    outcome.map_or_else(|error| refusal(&error), |value| Json(value).into_response())
}

pub(super) async fn agent(
    Extension(visit): Extension<Option<Visit>>,
    headers: HeaderMap,
    body: Bytes,
) -> Response {
    let perform = async {
        let (request, options): (Request, CallOptions) = parse(&body)?;
        let listener = headers.get(LISTENER_HEADER).map(|it| parse(it.as_bytes())).transpose()?;
        let visit = visit.ok_or_else(gate::no_credential)?;
        visit.run(request, options, listener.unwrap_or_default()).await
    };
    respond(perform.await)
}

pub(super) async fn attest(State(hub): State<Hub>, headers: HeaderMap, body: Bytes) -> Response {
    let accept = async {
        let attestation: Attestation = parse(&body)?;
        let signature = headers
            .get(SIGNATURE_HEADER)
            .and_then(|value| value.to_str().ok())
            .unwrap_or_default()
            .into();
        let attested = hub.0.room.ci().attest(Signed { attestation, signature }).await?;
        let attested = crate::advice::advised_attestation(attested);
        let mut answer = json!(attested);
        if let [only] = &attested.results[..] {
            answer["validationId"] = json!(only.validation_id);
        }
        Ok(answer)
    };
    respond(accept.await)
}

pub(super) async fn release(State(hub): State<Hub>, headers: HeaderMap, body: Bytes) -> Response {
    let release = async {
        let key = gate::bearer(&headers)?;
        let (project, to): (String, String) = parse(&body)?;
        hub.0.room.release_agents(&project, &key, &to).await
    };
    respond(release.await)
}

pub(super) async fn health(State(hub): State<Hub>) -> Response {
    // Anyone may ask, so the cause goes to the log and not to them.
    respond(hub.0.room.projects().await.map(|_| json!({ "ok": true })).map_err(|error| {
        tracing::error!(%error, "the store does not answer");
        Error::new(relayroom_core::Code::Unavailable, "the store does not answer")
    }))
}
