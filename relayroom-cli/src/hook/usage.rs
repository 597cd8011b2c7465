//! Recording a turn's tokens: what its transcript now holds, less what was recorded before.

use relayroom_core::oversight::TokenUse;
use relayroom_core::{Agent, Result, event::Usage};
use relayroom_mcp::machine::clients::transcript::{self, Totals};
use relayroom_mcp::machine::{client_state::ClientState, state_file};
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};
use std::{fs::File, io};

const FILE: &str = "usage.json";
const MAX_CONVERSATIONS: usize = 50;

#[derive(Default, Serialize, Deserialize)]
struct Recorded {
    /// The latest last.
    conversations: Vec<(PathBuf, TokenUse)>,
    /// Why the last turn could not be counted.
    problem: Option<String>,
}

impl Recorded {
    fn take(&mut self, transcript: &Path) -> TokenUse {
        let known = self.conversations.iter().position(|(path, _)| path == transcript);
        known.map(|position| self.conversations.remove(position).1).unwrap_or_default()
    }

    fn put(&mut self, transcript: &Path, total: TokenUse) {
        self.conversations.push((transcript.into(), total));
        self.conversations.drain(..self.conversations.len().saturating_sub(MAX_CONVERSATIONS));
    }
}

fn read(state: &ClientState, transcript: &Path) -> io::Result<Totals> {
    transcript::totals(state.client(), io::BufReader::new(File::open(transcript)?))
}

fn edit(state: &ClientState, change: impl FnOnce(&mut Recorded)) {
    if let Err(error) = state_file::edit(&state.file(FILE), change) {
        tracing::debug!(%error, "token counts were not saved");
    }
}

/// Reports the tokens of the turn that has just ended.
pub(super) fn record(state: &ClientState, transcript: Option<&Path>, agent: &dyn Agent) {
    let transcript = transcript.unwrap_or("".as_ref());
    let totals = match read(state, transcript) {
        Ok(totals) => totals,
        Err(error) => {
            let problem = format!("cannot read the transcript {transcript:?}: {error}");
            return edit(state, |recorded| recorded.problem = Some(problem));
        }
    };
    edit(state, |recorded| {
        recorded.problem = None;
        let before = recorded.take(transcript);
        match report(agent, totals.tokens - before, totals.model) {
            Ok(()) => recorded.put(transcript, totals.tokens),
            Err(error) => {
                tracing::debug!(%error, "the tokens will be reported with the next turn's");
                recorded.put(transcript, before);
            }
        }
    });
}

fn report(agent: &dyn Agent, turn: TokenUse, model: Option<String>) -> Result<()> {
    if turn.total() == 0 {
        return Ok(());
    }
    let usage = Usage {
        input_tokens: turn.input,
        output_tokens: turn.output,
        cache_tokens: turn.cache,
        model,
        cost_usd: None,
    };
    agent.report_usage(usage).wait()?;
    Ok(())
}

/// Keeps a resumed conversation's earlier turns from being counted as part of the next one.
pub(super) fn skip_history(state: &ClientState, transcript: &Path) {
    let Ok(totals) = read(state, transcript) else { return };
    edit(state, |recorded| {
        if recorded.conversations.iter().all(|(path, _)| path != transcript) {
            recorded.put(transcript, totals.tokens);
        }
    });
}

/// Why the last turn's tokens could not be counted, if they could not.
pub(crate) fn problem(state: &ClientState) -> Option<String> {
    match state_file::load::<Recorded>(&state.file(FILE)) {
        Ok(recorded) => recorded.problem,
        Err(error) => Some(error.message),
    }
}
