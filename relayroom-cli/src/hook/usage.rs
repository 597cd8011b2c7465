//! Recording a turn's tokens: what its transcript now holds, less what was recorded before.

use super::transcript;
use relayroom_core::oversight::TokenUse;
use relayroom_core::{Agent, event::Usage};
use relayroom_mcp::machine::{locate::Client, state_file, waker::Session};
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

fn read(client: Client, transcript: &Path) -> io::Result<(TokenUse, Option<String>)> {
    transcript::totals(client, io::BufReader::new(File::open(transcript)?))
}

pub(super) fn record(
    session: &Session,
    client: Client,
    transcript: Option<&Path>,
    agent: &dyn Agent,
) {
    let transcript = transcript.unwrap_or("".as_ref());
    let totals = read(client, transcript);
    let _ = state_file::edit(&session.file(FILE), |recorded: &mut Recorded| {
        recorded.problem = totals
            .as_ref()
            .err()
            .map(|error| format!("cannot read the transcript {transcript:?}: {error}"));
        let Ok((total, model)) = totals else { return };
        let before = recorded.take(transcript);
        let turn = total - before;
        let usage = Usage {
            input_tokens: turn.input,
            output_tokens: turn.output,
            cache_tokens: turn.cache,
            model,
            cost_usd: None,
        };
        // What cannot be reported now goes with the next turn.
        let reported = turn.total() == 0 || agent.report_usage(usage).wait().is_ok();
        recorded.put(transcript, if reported { total } else { before });
    });
}

/// A resumed conversation's earlier turns are not this one's.
pub(super) fn skip_history(session: &Session, client: Client, transcript: &Path) {
    let Ok((total, _)) = read(client, transcript) else { return };
    let _ = state_file::edit(&session.file(FILE), |recorded: &mut Recorded| {
        if recorded.conversations.iter().all(|(path, _)| path != transcript) {
            recorded.put(transcript, total);
        }
    });
}

pub(crate) fn problem(session: &Session) -> Option<String> {
    state_file::load(&session.file(FILE))
        .map_or_else(|error| Some(error.message), |recorded: Recorded| recorded.problem)
}
