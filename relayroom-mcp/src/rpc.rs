//! What both transports need to know of JSON-RPC messages before rmcp reads them.

use rmcp::model::{ErrorData, RequestId};
use serde::Deserialize;
use serde_json::{Value, json};

const MAX_BATCH: usize = 64;

/// The messages of a batch, or `None` if the text is not one.
pub(crate) fn batch(json: &str) -> Option<Result<Vec<Value>, ErrorData>> {
    if !json.trim_start().starts_with('[') {
        return None;
    }
    Some(match serde_json::from_str::<Vec<Value>>(json) {
        Ok(messages) if (1..=MAX_BATCH).contains(&messages.len()) => Ok(messages),
        Ok(_) => {
            Err(ErrorData::invalid_request(format!("a batch has 1 to {MAX_BATCH} messages"), None))
        }
        Err(error) => Err(ErrorData::parse_error(format!("the batch is malformed: {error}"), None)),
    })
}

/// Whether it is a notification or a response, which JSON-RPC never answers.
pub(crate) fn needs_no_answer(message: &Value) -> bool {
    let has = |field| message.get(field).is_some();
    if has("method") { !has("id") } else { has("result") || has("error") }
}

/// The request that this message cancels.
pub(crate) fn canceled_by(message: &Value) -> Option<RequestId> {
    if message["method"] != "notifications/cancelled" {
        return None;
    }
    RequestId::deserialize(&message["params"]["requestId"]).ok()
}

/// The answer that refuses a message.
pub(crate) fn refusal(message: &Value, error: ErrorData) -> Value {
    json!({ "jsonrpc": "2.0", "id": message["id"], "error": error })
}
