//! Each client's configuration files: what RelayRoom adds to them, and taking it out again.

mod json;
mod recipe;
mod toml;

pub(crate) use recipe::approvals;

use crate::failure::cannot;
use clap::ValueEnum;
use recipe::Addition;
use relayroom_core::{Error, Result, health::Check};
use relayroom_mcp::machine::locate::{Bindings, Client, Location};
use relayroom_mcp::machine::waker::{Session, Target};
use std::path::{Path, PathBuf};
use std::{fs, io};

const BOM: char = '\u{feff}';

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Direction {
    Add,
    Remove,
}

/// A file that has to change.
pub(crate) struct Edit {
    /// From the worktree's top.
    pub(crate) file: &'static str,
    path: PathBuf,
    /// `None` deletes it, since nothing else was in it.
    pub(crate) content: Option<String>,
}

/// Works out every edit before any is made, so that one malformed file leaves them all untouched.
pub(crate) fn plan(root: &Path, client: Client, direction: Direction) -> Result<Vec<Edit>> {
    let mut edits = Vec::new();
    for (file, additions) in recipe::files(client) {
        let path = root.join(file);
        let before = match fs::read_to_string(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => String::new(),
            read => read.map_err(cannot("read", &path))?,
        };
        let source = before.trim_start_matches(BOM);
        let merge: fn(&str, &[Addition], Direction) -> _ =
            if file.ends_with(".toml") { toml::merge } else { json::merge };
        let malformed = |problem| {
            Error::invalid(format!(
                "{file} is malformed, so nothing was changed; mend it and try again: {problem}"
            ))
        };
        if let Some(after) = merge(source, &additions, direction).map_err(malformed)? {
            let after = if source.contains("\r\n") {
                after.replace("\r\n", "\n").replace('\n', "\r\n")
            } else {
                after
            };
            let is_blank = after.chars().all(|c| c.is_whitespace() || "{}".contains(c));
            edits.push(Edit {
                file,
                path,
                content: (!is_blank)
                    .then(|| format!("{}{after}", &before[..before.len() - source.len()])),
            });
        }
    }
    Ok(edits)
}

impl Edit {
    pub(crate) fn apply(&self) -> Result<()> {
        let folder = self.path.parent().unwrap_or(&self.path);
        let applied = match &self.content {
            // In place, which keeps its permissions and any link to it.
            Some(content) => {
                fs::create_dir_all(folder).and_then(|()| fs::write(&self.path, content))
            }
            None => fs::remove_file(&self.path).map(|()| drop(fs::remove_dir(folder))),
        };
        applied.map_err(cannot("write", &self.path))
    }
}

fn is_on_path(program: &str) -> bool {
    std::env::var_os("PATH").is_some_and(|path| {
        std::env::split_paths(&path).any(|folder| folder.join(program).is_file())
    })
}

pub(crate) fn path_check() -> Check {
    match is_on_path("relayroom") {
        true => Check::pass("path", "clients can start relayroom"),
        false => Check::fail(
            "path",
            "relayroom is not on the PATH, so clients cannot start it",
            "add its folder to the PATH",
        ),
    }
}

/// For `doctor`: each client that has been connected in this worktree.
pub(crate) fn checks(location: &Location) -> Vec<Check> {
    let bindings = Bindings::load(&location.home).unwrap_or_default();
    let is_connected = |&&client: &&Client| {
        bindings.identity(location.worktree_name().as_deref(), Some(client)).is_some()
            || plan(location.root(), client, Direction::Remove).is_ok_and(|edits| !edits.is_empty())
    };
    let clients: Vec<_> = Client::value_variants()
        .iter()
        .filter(is_connected)
        .map(|&client| check(location, client))
        .collect();
    (!clients.is_empty()).then(path_check).into_iter().chain(clients).collect()
}

fn check(location: &Location, client: Client) -> Check {
    let (name, session) = (client.to_string(), Session::of(location, client));
    // Claude Code also reads the main worktree's local settings.
    let main_root = location
        .worktree
        .as_ref()
        .and_then(|it| it.common_dir.parent())
        .filter(|_| client == Client::Claude);
    let inherited = |file: &str| {
        file.contains(".local.")
            && main_root.is_some_and(|root| {
                plan(root, client, Direction::Add).is_ok_and(|it| it.is_empty())
            })
    };
    let missing = match plan(location.root(), client, Direction::Add) {
        Ok(edits) => {
            crate::output::list(edits.iter().map(|edit| edit.file).filter(|file| !inherited(file)))
        }
        Err(error) => return Check::fail(name, "its configuration cannot be read", error.message),
    };
    if !missing.is_empty() {
        return Check::fail(
            name,
            format!("its server or hooks are missing from {missing}"),
            format!("relayroom connect {client}"),
        );
    }
    if let Some(problem) = crate::hook::usage::problem(&session) {
        return Check::fail(
            name,
            format!("the last turn's tokens were not recorded: {problem}"),
            "if the next turn's are not either, upgrade RelayRoom",
        );
    }
    Check::pass(
        name,
        match (session.target(), client) {
            (Some(Target::Rewake), _) => "connected; woken by its hook",
            (Some(Target::Codex { .. }), _) => "connected; woken through `codex queue`",
            (Some(Target::Tmux(_)), _) => "connected; woken through tmux",
            (None, Client::Claude | Client::Codex) => {
                "connected; it can be woken once its hooks have run in an interactive session"
            }
            (None, Client::Gemini) => "connected; it can be woken once it runs inside tmux",
            (None, _) => "connected; it has no hooks, so it sees mail only when it looks",
        },
    )
}
