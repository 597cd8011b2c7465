//! Recording a turn's tokens: what its transcript now holds, less what was recorded before.

use relayroom_core::oversight::TokenUse;
use relayroom_core::{Agent, Result, event::Usage};
use relayroom_mcp::machine::clients::transcript::{self, Totals};
use relayroom_mcp::machine::{client_state::ClientState, state_file};
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};
use std::{collections::HashSet, fs::File, io};

const FILE: &str = "usage.json";
const MAX_CONVERSATIONS: usize = 50;
const MAX_TURN_ENDS: usize = 500;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Recorded {
    conversations: Counts,
    /// Apart, so that many of them do not push their parent out.
    sub_agents: Counts,
    /// The responses with which the latest turns ended. A fork's transcript repeats them.
    turn_ends: Vec<String>,
    /// Why the last turn could not be counted.
    problem: Option<String>,
}

/// What has been counted of each transcript, the latest last.
#[derive(Default, Serialize, Deserialize)]
struct Counts(Vec<(PathBuf, TokenUse)>);

impl Counts {
    fn take(&mut self, transcript: &Path) -> Option<TokenUse> {
        let known = self.0.iter().position(|(path, _)| path == transcript)?;
        Some(self.0.remove(known).1)
    }

    fn put(&mut self, transcript: &Path, total: TokenUse) {
        self.0.push((transcript.into(), total));
        self.0.drain(..self.0.len().saturating_sub(MAX_CONVERSATIONS));
    }

    /// Reports what is new in a transcript. If it is met for the first time, `history` is not.
    fn update(&mut self, transcript: &Path, totals: &Totals, history: TokenUse, agent: &dyn Agent) {
        let before = self.take(transcript).unwrap_or(history);
        match report(agent, totals.tokens - before, totals.model.clone()) {
            Ok(()) => self.put(transcript, totals.tokens),
            Err(error) => {
                tracing::debug!(%error, "the tokens will be reported with the next turn's");
                self.put(transcript, before);
            }
        }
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

/// Reports the tokens of the turn that has just ended, and says whether its context shrank.
pub(super) fn record(state: &ClientState, transcript: Option<&Path>, agent: &dyn Agent) -> bool {
    let transcript = transcript.unwrap_or("".as_ref());
    let totals = match read(state, transcript) {
        Ok(totals) => totals,
        Err(error) => {
            let problem = format!("cannot read the transcript {transcript:?}: {error}");
            edit(state, |recorded| recorded.problem = Some(problem));
            return false;
        }
    };
    let mut has_shrunk = false;
    edit(state, |recorded| {
        recorded.problem = None;
        let Recorded { conversations, turn_ends, .. } = recorded;
        let known: HashSet<_> = turn_ends.iter().map(String::as_str).collect();
        let history = totals.shared(|id| known.contains(id));
        has_shrunk = totals.has_shrunk_since(history);
        conversations.update(transcript, &totals, history, agent);
        if let Some(last) = totals.ids().next_back().filter(|id| !known.contains(id)) {
            turn_ends.push(last.into());
            turn_ends.drain(..turn_ends.len().saturating_sub(MAX_TURN_ENDS));
        }
    });
    has_shrunk
}

/// Reports a sub-agent's tokens, without any history that it was given by its parent.
pub(super) fn record_sub_agent(
    state: &ClientState,
    transcript: &Path,
    parent: Option<&Path>,
    agent: &dyn Agent,
) {
    let totals = match read(state, transcript) {
        Ok(totals) => totals,
        // A client's own helpers leave none.
        Err(error) => return tracing::debug!(%error, "a sub-agent's transcript was not read"),
    };
    let parent = parent.and_then(|parent| read(state, parent).ok());
    let known: HashSet<_> = parent.iter().flat_map(Totals::ids).collect();
    let history = totals.shared(|id| known.contains(id));
    edit(state, |recorded| recorded.sub_agents.update(transcript, &totals, history, agent));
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

/// Keeps the history of a resumed or forked conversation from being counted with its next turn.
pub(super) fn skip_history(state: &ClientState, transcript: &Path) {
    let Ok(totals) = read(state, transcript) else { return };
    edit(state, |recorded| {
        let counted = recorded.conversations.take(transcript);
        recorded.conversations.put(transcript, counted.unwrap_or(totals.tokens));
    });
}

/// Why the last turn's tokens could not be counted, if they could not.
pub(crate) fn problem(state: &ClientState) -> Option<String> {
    match state_file::load::<Recorded>(&state.file(FILE)) {
        Ok(recorded) => recorded.problem,
        Err(error) => Some(error.message),
    }
}
