//! Token counts from a client's transcript, which is JSON Lines. No text is taken from it.

use relayroom_core::oversight::TokenUse;
use relayroom_mcp::machine::locate::Client;
use serde::Deserialize;
use serde_json::Value;
use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::Path;

/// The fields of a line that any client's counts are in. The rest is skipped without being built.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Line {
    #[serde(rename = "type")]
    kind: String,
    id: Value,
    model: Option<String>,
    tokens: Value,
    message: Option<Box<Line>>,
    usage: Value,
    payload: Option<Box<Line>>,
    info: Value,
    source: Value,
}

/// A conversation's tokens so far, and its latest model.
pub(super) fn totals(
    client: Client,
    transcript: impl BufRead,
) -> io::Result<(TokenUse, Option<String>)> {
    // A response is written again as it grows, so only the last line with its id counts.
    let (mut responses, mut model) = (HashMap::new(), None);
    for bytes in transcript.split(b'\n') {
        let Ok(mut line) = serde_json::from_slice::<Line>(&bytes?) else { continue };
        let inner = line.message.take().or(line.payload.take()).unwrap_or_default();
        responses.extend(counts(client, &line, &inner));
        model = inner.model.or(line.model).filter(|name| !name.starts_with('<')).or(model);
    }
    let total = responses.into_values().reduce(|sum, response| sum + response);
    Ok((total.ok_or_else(|| io::Error::other("it holds no token counts"))?, model))
}

/// A response's id, and its tokens.
fn counts(client: Client, line: &Line, inner: &Line) -> Option<(String, TokenUse)> {
    let number = |counts: &Value, name: &str| counts[name].as_u64().unwrap_or(0);
    let (id, input, output, cache) = match client {
        Client::Claude if line.kind == "assistant" => {
            let it = &inner.usage;
            let cache = number(it, "cache_creation_input_tokens")
                .saturating_add(number(it, "cache_read_input_tokens"));
            (&inner.id, it["input_tokens"].as_u64()?, number(it, "output_tokens"), cache)
        }
        // Each line has the running total, so all share one id.
        Client::Codex if inner.kind == "token_count" => {
            let it = &inner.info["total_token_usage"];
            let cache = number(it, "cached_input_tokens");
            (
                &Value::Null,
                it["input_tokens"].as_u64()?.saturating_sub(cache),
                number(it, "output_tokens"),
                cache,
            )
        }
        Client::Gemini if line.kind == "gemini" => {
            let (it, cache) = (&line.tokens, number(&line.tokens, "cached"));
            (
                &line.id,
                it["input"].as_u64()?.saturating_sub(cache),
                number(it, "output").saturating_add(number(it, "thoughts")),
                cache,
            )
        }
        _ => return None,
    };
    Some((id.to_string(), TokenUse { input, output, cache }))
}

pub(super) fn is_codex_exec(transcript: &Path) -> bool {
    let first =
        File::open(transcript).ok().and_then(|file| BufReader::new(file).lines().next()?.ok());
    first
        .and_then(|line| serde_json::from_str::<Line>(&line).ok()?.payload)
        .is_some_and(|meta| meta.source == "exec")
}
