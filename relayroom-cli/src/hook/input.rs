//! What a client tells a hook, and which files that says its tool has used.

use serde::Deserialize;
use serde_json::Value;
use std::path::{Path, PathBuf};

/// Claude Code's, Codex's and Gemini CLI's.
const EDITING_TOOLS: [&str; 7] =
    ["Edit", "MultiEdit", "Write", "NotebookEdit", "apply_patch", "replace", "write_file"];
const PATH_ARGUMENTS: [&str; 2] = ["file_path", "notebook_path"];
const PATCH_HEADERS: [&str; 4] =
    ["*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: "];
/// Each word of a command costs a look at the disk, and a script can be long.
const MAX_WORDS: usize = 100;

#[derive(Deserialize)]
pub(super) struct Input {
    pub(super) hook_event_name: String,
    pub(super) session_id: Option<String>,
    pub(super) cwd: Option<PathBuf>,
    pub(super) transcript_path: Option<PathBuf>,
    pub(super) source: Option<String>,
    pub(super) stop_hook_active: Option<bool>,
    /// Set in a sub-agent.
    pub(super) agent_id: Option<String>,
    tool_name: Option<String>,
    #[serde(default)]
    tool_input: Value,
}

/// What a tool may have done to its files.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Access {
    Read,
    Edit,
    /// A command, or no tool at all: anything may have been done to any file.
    Unknown,
}

impl Input {
    pub(super) fn access(&self) -> Access {
        match self.tool_name.as_deref() {
            Some(tool) if EDITING_TOOLS.contains(&tool) => Access::Edit,
            Some(_) if self.tool_input.get("command").is_none() => Access::Read,
            _ => Access::Unknown,
        }
    }

    /// The files that the tool's arguments name. `root` stands in for a missing working directory.
    pub(super) fn files(&self, root: &Path) -> Vec<PathBuf> {
        let text = |name: &str| self.tool_input[name].as_str();
        let folder = self.cwd.as_deref().unwrap_or(root).join(text("dir_path").unwrap_or_default());
        let command = text("command").unwrap_or_default();
        if self.access() == Access::Unknown {
            return named_by(command, folder);
        }
        let patched = command
            .lines()
            .filter_map(|line| PATCH_HEADERS.iter().find_map(|header| line.strip_prefix(header)));
        PATH_ARGUMENTS
            .into_iter()
            .filter_map(text)
            .chain(patched)
            .map(|path| folder.join(path))
            .collect()
    }
}

/// The words of a shell command that are files. Agents read with `cat` and `sed` as often as with tools.
fn named_by(command: &str, mut folder: PathBuf) -> Vec<PathBuf> {
    let words: Vec<_> = shlex::Shlex::new(command).take(MAX_WORDS).collect();
    let pieces = words.iter().flat_map(|word| word.split([';', '|', '&', '<', '>', '(', ')', '=']));
    let (mut files, mut previous) = (Vec::new(), "");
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
