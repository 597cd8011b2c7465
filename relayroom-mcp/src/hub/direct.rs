//! A plain `tools/call`, answered without rmcp's machinery, which starts a whole service for each
//! stateless request and so costs more than most calls do. Anything else is left to rmcp.

use super::visit::Visit;
use crate::tools;
use axum::http::{HeaderMap, header};
use axum::response::{IntoResponse, Response};
use rmcp::model::{JsonObject, RequestId};
use serde::Deserialize;

/// The revisions in which a call has no headers or metadata to check.
const PLAIN_REVISIONS: [&str; 3] = ["2025-03-26", "2025-06-18", "2025-11-25"];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Call<'a> {
    jsonrpc: &'a str,
    id: RequestId,
    method: &'a str,
    #[serde(borrow)]
    params: Params<'a>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Params<'a> {
    name: &'a str,
    #[serde(default)]
    arguments: JsonObject,
    #[serde(default, rename = "_meta")]
    meta: JsonObject,
}

pub(super) async fn answer(visit: &Visit, headers: &HeaderMap, body: &[u8]) -> Option<Response> {
    let text = |name| headers.get(name).and_then(|value| value.to_str().ok());
    let is_plain = text("content-type") == Some("application/json")
        && text("accept")
            .is_some_and(|it| it.contains("application/json") && it.contains("text/event-stream"))
        && text("mcp-protocol-version").is_none_or(|revision| PLAIN_REVISIONS.contains(&revision));
    let Call { jsonrpc: "2.0", id, method: "tools/call", params } =
        serde_json::from_slice(is_plain.then_some(body)?).ok()?
    else {
        return None;
    };
    let tool = tools::find(params.name)
        .filter(|_| !params.meta.keys().any(|key| key.starts_with("io.modelcontextprotocol/")))?;

    visit.show_online(None).await;
    let (text, is_error) = tools::to_text(visit.call_tool(&id, tool, params.arguments).await);
    let id = serde_json::json!(id);
    let text = serde_json::to_string(&text).unwrap_or_default();
    let response = format!(
        concat!(
            r#"{{"jsonrpc":"2.0","id":{},"#,
            r#""result":{{"content":[{{"type":"text","text":{}}}],"isError":{}}}}}"#
        ),
        id, text, is_error
    );
    Some(([(header::CONTENT_TYPE, "application/json")], response).into_response())
}
