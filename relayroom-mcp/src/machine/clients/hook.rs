//! A hook's input and answer, in terms that hold for every client.

use std::path::{Path, PathBuf};

/// Each word of a command costs a look at the disk, and a script can be long.
const MAX_WORDS: usize = 100;

/// What a client tells a hook.
#[derive(Debug)]
pub struct HookInput {
    /// What has happened.
    pub event: Event,
    /// The client's own name for the event, which an answer may have to repeat.
    pub event_name: String,
    /// The conversation's id.
    pub conversation: Option<String>,
    /// The sub-agent's id, if the hook runs for one.
    pub sub_agent: Option<String>,
    /// The agent's working directory.
    pub folder: Option<PathBuf>,
    /// The conversation's transcript.
    pub transcript: Option<PathBuf>,
}

/// Why a hook runs.
#[derive(Debug)]
pub enum Event {
    /// The agent needs a briefing.
    Start(StartCause),
    /// A turn begins, with this prompt. There is none if the turn is a wake or a client's notice.
    Prompt(Option<String>),
    /// A tool has run.
    AfterTool(ToolUse),
    /// The agent is about to go idle.
    EndOfTurn {
        /// Whether a hook has already kept this turn going.
        was_extended: bool,
    },
    /// An error of the model's API has ended the turn.
    TurnFailed {
        /// Whether the client is out of quota.
        is_rate_limited: bool,
    },
    /// A sub-agent has finished. This is its own transcript.
    SubAgentEnd(PathBuf),
    /// An event that RelayRoom does not act on.
    Other,
}

/// Why a conversation starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StartCause {
    /// It is new.
    New,
    /// The user cleared the one before.
    Cleared,
    /// An earlier one was resumed.
    Resumed,
    /// It has a copy of another's history.
    Forked,
    /// Its history was summarised, perhaps in the middle of a turn.
    Compacted,
}

/// One call of a tool.
#[derive(Debug)]
pub struct ToolUse {
    /// Where it ran. A relative path starts from the agent's working directory.
    pub folder: PathBuf,
    /// What it did.
    pub action: ToolAction,
}

/// What a tool did.
#[derive(Debug)]
pub enum ToolAction {
    /// It read these files, and changed none.
    Read(Vec<PathBuf>),
    /// It edited these files.
    Edit(Vec<PathBuf>),
    /// It ran this shell command, which may have changed any file.
    Command(String, Ending),
}

/// How a shell command ended.
#[derive(Debug, PartialEq, Eq)]
pub enum Ending {
    /// It succeeded, was interrupted, or goes on in the background.
    NotFailed,
    /// It failed, with this output.
    Failed(String),
    /// It gave this output. The client gives no status, or the command hides it.
    Unknown(String),
}

/// What a hook tells a client.
#[derive(Clone, Copy, Debug)]
pub enum HookAnswer<'a> {
    /// Add this text to the model's context.
    Context(&'a str),
    /// Do not end the turn, and give the model this text.
    Continue(&'a str),
}

impl ToolUse {
    /// The files that the tool's arguments name.
    pub fn files(&self, working_directory: &Path) -> Vec<PathBuf> {
        let folder = working_directory.join(&self.folder);
        match &self.action {
            ToolAction::Read(paths) | ToolAction::Edit(paths) => {
                paths.iter().map(|path| folder.join(path)).collect()
            }
            ToolAction::Command(command, _) => files_named_by(command, folder),
        }
    }
}

/// The words of a shell command that are files. Agents often read with `cat` and `sed`.
fn files_named_by(command: &str, mut folder: PathBuf) -> Vec<PathBuf> {
    let words: Vec<_> = shlex::Shlex::new(command).take(MAX_WORDS).collect();
    let pieces = words.iter().flat_map(|word| word.split([';', '|', '&', '<', '>', '(', ')', '=']));
    let mut files = Vec::new();
    let mut previous = "";
    for word in pieces.filter(|word| !word.is_empty()).take(MAX_WORDS) {
        let path = folder.join(word);
        if path.is_file() {
            files.push(path);
        } else if previous == "cd" && path.is_dir() {
            folder = path;
        }
        previous = word;
    }
    files
}
