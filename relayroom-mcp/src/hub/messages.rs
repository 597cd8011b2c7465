//! The messages in a POST to `/mcp`: one, or a batch. The hub's own refusals keep their HTTP
//! status, which a client or a proxy must see, and have JSON-RPC's form.

use super::gate::{as_holder, read_body, too_slow};
use super::visit::{self, Visit};
use super::{Hub, direct};
use crate::{advice::advised, json, rpc};
use axum::extract::Request;
use axum::http::{StatusCode, header, request::Parts};
use axum::response::{IntoResponse, Response};
use axum::{Json, body::Body, middleware::Next};
use relayroom_core::{Code, Error, Result};
use rmcp::model::{ErrorCode, ErrorData};
use serde_json::{Value, json};
use tokio::task::JoinSet;

/// The first of the codes that JSON-RPC leaves to servers.
const REFUSED: ErrorCode = ErrorCode(-32000);

pub(super) async fn answer(
    hub: &Hub,
    token: &str,
    request: Request,
    next: Next,
) -> Result<Response> {
    let visit = match Visit::begin(hub, token).await {
        Err(stranger) if stranger.code == Code::Unauthorized => return Err(stranger),
        // Any other refusal needs the request's id.
        visit => visit,
    };
    let (head, body) = request.into_parts();
    let Some(body) = read_body(body).await? else { return Ok(too_slow()) };
    let body = json::mend(&body).into_owned();
    Ok(match rpc::batch(&body) {
        None => answer_one(hub, token, visit, head, body, next).await,
        Some(Ok(messages)) => answer_batch(hub, token, head, messages, next).await,
        Some(Err(error)) => {
            (StatusCode::BAD_REQUEST, Json(rpc::refusal(&Value::Null, error))).into_response()
        }
    })
}

async fn answer_one(
    hub: &Hub,
    token: &str,
    visit: Result<Visit>,
    mut head: Parts,
    body: String,
    next: Next,
) -> Response {
    let message = || serde_json::from_str(&body).unwrap_or(Value::Null);
    let visit = match visit {
        Ok(visit) => visit,
        Err(error) => return refusal(&message(), &error),
    };
    let uri = head.uri.clone();
    let respond = async {
        if let Some(response) = direct::answer(&visit, &head.headers, body.as_bytes()).await {
            return Ok(response);
        }
        if let Some(id) = rpc::canceled_by(&message()) {
            visit::cancel(hub, token, id);
        }
        head.extensions.insert(Some(visit.clone()));
        head.headers.remove(header::CONTENT_LENGTH);
        Ok(next.run(Request::from_parts(head, Body::from(body.clone()))).await)
    };
    as_holder(&visit, &uri, respond).await.unwrap_or_else(|error| refusal(&message(), &error))
}

/// Each message is a visit of its own, so that one refusal hides no other's result.
async fn answer_batch(
    hub: &Hub,
    token: &str,
    head: Parts,
    messages: Vec<Value>,
    next: Next,
) -> Response {
    let mut tasks = JoinSet::new();
    for (position, message) in messages.into_iter().enumerate() {
        let hub = hub.clone();
        let token = token.to_owned();
        let head = head.clone();
        let next = next.clone();
        tasks.spawn(async move {
            let visit = Visit::begin(&hub, &token).await;
            let response = answer_one(&hub, &token, visit, head, message.to_string(), next).await;
            (position, response.status(), batch_entry(&message, response).await)
        });
    }
    let mut outcomes = tasks.join_all().await;
    outcomes.sort_by_key(|&(position, ..)| position);
    let first = outcomes[0].1;
    let is_unanimous = outcomes.iter().all(|&(_, status, _)| status == first);
    let status = if is_unanimous { first } else { StatusCode::OK };
    let answers: Vec<_> = outcomes.into_iter().filter_map(|(.., answer)| answer).collect();
    if answers.is_empty() {
        status.into_response()
    } else {
        (status, Json(answers)).into_response()
    }
}

async fn batch_entry(message: &Value, response: Response) -> Option<Value> {
    if rpc::needs_no_answer(message) {
        return None;
    }
    let body = axum::body::to_bytes(response.into_body(), usize::MAX).await.unwrap_or_default();
    // rmcp refuses some messages in plain text.
    Some(serde_json::from_slice(&body).unwrap_or_else(|_| {
        let problem = String::from_utf8_lossy(&body).into_owned();
        rpc::refusal(message, ErrorData::invalid_request(problem, None))
    }))
}

/// The hub's refusal of a message.
pub(super) fn refusal(message: &Value, error: &Error) -> Response {
    let advised = advised(error.clone());
    let cause = ErrorData::new(REFUSED, advised.message.clone(), Some(json!(advised)));
    super::refusal(error).map(|_| rpc::refusal(message, cause).to_string().into())
}
