//! Token counts from a client's transcript, which is JSON Lines. No text is taken from it.

use super::Client;
use relayroom_core::oversight::TokenUse;
use serde_json::Value;
use std::collections::HashMap;
use std::io::{self, BufRead};

/// What one line of a transcript says.
#[derive(Debug)]
pub struct TranscriptLine {
    pub(super) model: Option<String>,
    pub(super) response: Option<Response>,
}

/// A response of the model. It is written again as it grows, so the last line with its id counts.
#[derive(Debug)]
pub(super) struct Response {
    pub(super) id: String,
    pub(super) tokens: TokenUse,
}

/// What a conversation has used so far.
#[derive(Debug, PartialEq, Eq)]
pub struct Totals {
    /// The tokens of all of its responses.
    pub tokens: TokenUse,
    /// Its latest model.
    pub model: Option<String>,
    /// Its responses' ids and tokens, in order.
    responses: Vec<(String, TokenUse)>,
}

impl Totals {
    /// The ids of those responses that have one, in order.
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.responses.iter().map(|(id, _)| id.as_str()).filter(|id| is_id(id))
    }

    /// Whether the context shrank by a third at one of the responses that `counted` leaves out.
    pub fn has_shrunk_since(&self, counted: TokenUse) -> bool {
        let context = |tokens: &TokenUse| tokens.input.saturating_add(tokens.cache);
        let mut sum = TokenUse::default();
        self.responses.array_windows().any(|[(_, earlier), (_, later)]| {
            sum = sum + *earlier;
            let shrunk = 1..context(earlier) / 3 * 2;
            sum.total() >= counted.total() && shrunk.contains(&context(later))
        })
    }

    /// The tokens of the history that it shares with another conversation: all up to the last
    /// response that is known from there.
    pub fn shared(&self, is_known: impl Fn(&str) -> bool) -> TokenUse {
        let history =
            self.responses.iter().rev().skip_while(|(id, _)| !(is_id(id) && is_known(id)));
        history.fold(TokenUse::default(), |sum, &(_, tokens)| sum + tokens)
    }
}

fn is_id(id: &str) -> bool {
    !matches!(id, "" | "null")
}

/// Adds up a transcript. One that holds no counts is an error, since its format may have changed.
pub fn totals(client: Client, transcript: impl BufRead) -> io::Result<Totals> {
    let mut responses = Vec::new();
    let mut positions = HashMap::new();
    let mut model = None;
    for bytes in transcript.split(b'\n') {
        let Some(line) = client.read_transcript_line(&bytes?) else { continue };
        if let Some(Response { id, tokens }) = line.response {
            let position = *positions.entry(id).or_insert_with_key(|id| {
                responses.push((id.clone(), tokens));
                responses.len() - 1
            });
            responses[position].1 = tokens;
        }
        model = line.model.or(model);
    }
    match responses.iter().map(|&(_, tokens)| tokens).reduce(|sum, response| sum + response) {
        Some(tokens) => Ok(Totals { tokens, model, responses }),
        None => Err(io::Error::other("it holds no token counts")),
    }
}

/// A count that a client may leave out.
pub(super) fn count(counts: &Value, name: &str) -> u64 {
    counts[name].as_u64().unwrap_or(0)
}
