//! What a hook does when its room, or its client's waker, is of another release. No model reads a
//! hook's errors, so it tells the agent.

use super::answer;
use relayroom_core::store::{SCHEMA_VERSION, StoreError};
use relayroom_core::{Error, Result};
use relayroom_mcp::machine::clients::hook::{Event, HookAnswer, HookInput};
use relayroom_mcp::machine::{client_state::ClientState, state_file, store_error};
use std::thread::sleep;
use std::time::{Duration, Instant};

/// A client starts its server, which migrates the room, at the same time as its first hook.
const MIGRATION_WAIT: Duration = Duration::from_millis(1_500);
const POLL: Duration = Duration::from_millis(50);
/// The latest conversations that were told.
const TOLD_FILE: &str = "told-to-restart.json";
const MAX_TOLD: usize = 16;

pub(super) const UPGRADED: &str = "RelayRoom was upgraded. Tell the user to restart the client: \
    until then you may not be told of mail or woken by it. Nothing is lost.";
pub(super) const OVERTAKEN: &str = "RelayRoom's room was upgraded by a later release. Tell the \
    user to upgrade RelayRoom here and restart the client: until then its tools fail, and you are \
    not told of mail. Nothing is lost.";

/// Tries `connect` again for a moment, while the room has yet to be migrated.
pub(super) fn once_migrated<T>(connect: impl Fn() -> Result<T>) -> Result<T> {
    let deadline = Instant::now() + MIGRATION_WAIT;
    loop {
        let outcome = connect();
        let cause = outcome.as_ref().err().and_then(store_error);
        if !matches!(cause, Some(StoreError::Older(_))) || Instant::now() > deadline {
            return outcome;
        }
        sleep(POLL);
    }
}

/// If the error is that the room has another format version, tells each conversation so once.
pub(super) fn explain(error: &Error, state: &ClientState, input: &HookInput) {
    let notice = match store_error(error) {
        Some(StoreError::Older(_)) => UPGRADED,
        Some(StoreError::Newer(_)) => OVERTAKEN,
        _ => return,
    };
    let reply = match input.event {
        Event::Start(_) | Event::Prompt(_) | Event::AfterTool(_) => HookAnswer::Context(notice),
        // The last chance, since nothing will wake it.
        Event::EndOfTurn { was_extended: false } => HookAnswer::Continue(notice),
        _ => return,
    };
    if is_news(notice, state, input) {
        answer::set(state.client().format_answer(input, reply));
    }
}

/// Whether this conversation has yet to be given the notice. From here on it counts as told.
pub(super) fn is_news(notice: &str, state: &ClientState, input: &HookInput) -> bool {
    // A sub-agent cannot tell the user.
    if input.sub_agent.is_some() {
        return false;
    }
    let is_new = record_told(notice, state, input).unwrap_or_else(|error| {
        tracing::debug!(%error, "the notice of an upgrade was not recorded");
        matches!(input.event, Event::Prompt(_))
    });
    // A conversation that is resumed or compacted may have lost the notice.
    is_new || matches!(input.event, Event::Start(_))
}

/// Gives false if it was already recorded.
fn record_told(notice: &str, state: &ClientState, input: &HookInput) -> Result<bool> {
    let file = state.file(TOLD_FILE);
    // A conversation may be resumed for long enough to see another upgrade.
    let conversation = input.conversation.as_deref().unwrap_or_default();
    let telling = format!("{SCHEMA_VERSION} {conversation} {notice}");
    // Only the first time pays for a write.
    if state_file::load::<Vec<String>>(&file)?.contains(&telling) {
        return Ok(false);
    }
    state_file::edit(&file, |told: &mut Vec<String>| {
        let is_new = !told.contains(&telling);
        told.insert(0, telling);
        told.truncate(MAX_TOLD);
        is_new
    })
}
