//! Merging a client's settings into its files, and taking them out again. What the settings are is
//! up to the client's module.

mod checks;
mod json;
pub(crate) mod kept;
mod layers;
mod toml;

pub(crate) use checks::{checks, configured_clients, path_check};

use crate::failure::cannot;
use kept::{Kept, Places};
use relayroom_core::{Error, Result, store::ownership};
use relayroom_mcp::machine::clients::Client;
use relayroom_mcp::machine::clients::settings::{Addition, Content, SettingsFile};
use relayroom_mcp::machine::locate::Location;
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
    pub(crate) file: String,
    path: PathBuf,
    /// See [`SettingsFile::is_inherited`].
    is_inherited: bool,
    /// `None` deletes it, since nothing else was in it.
    pub(crate) content: Option<String>,
}

/// Works out every edit before any is made, so that one malformed file leaves them all untouched.
pub(crate) fn plan(root: &Path, client: Client, direction: Direction) -> Result<Vec<Edit>> {
    plan_keeping(root, client, direction, &Kept::new())
}

/// The edits that undo `connect`.
pub(crate) fn plan_undoing(location: &Location, client: Client) -> Result<Vec<Edit>> {
    plan_keeping(location.root(), client, Direction::Remove, &kept::load(location, client)?)
}

fn plan_keeping(
    root: &Path,
    client: Client,
    direction: Direction,
    kept: &Kept,
) -> Result<Vec<Edit>> {
    let mut edits = Vec::new();
    for mut settings in client.settings() {
        let file = settings.path;
        if let Some((other, its_file)) = layers::other_owner(root, &root.join(file), client) {
            if direction == Direction::Remove {
                continue;
            }
            return Err(Error::invalid(format!(
                "{file} and {its_file} are one file, which starts RelayRoom for {other}, so \
                 nothing was changed; replace the link with a copy and try again"
            )));
        }
        let mut siblings = client.settings_layers();
        if siblings.iter().all(|layer| layer != Path::new(file)) {
            siblings.clear();
        }
        siblings.retain(|layer| layer != Path::new(file));
        siblings.retain(|layer| !layers::is_same_file(&root.join(layer), &root.join(file)));
        match direction {
            // The client would run a hook twice if two of its files had it.
            Direction::Add => settings.additions.retain(|addition| {
                !siblings.iter().any(|layer| has_item(&root.join(layer), addition))
            }),
            Direction::Remove => {
                for layer in siblings.iter().filter(|layer| layer.is_relative()) {
                    let layer = layer.to_string_lossy();
                    edits.extend(plan_file(root, &layer, &settings, direction, &Places::new())?);
                }
            }
        }
        let places = kept.get(file).cloned().unwrap_or_default();
        edits.extend(plan_file(root, file, &settings, direction, &places)?);
    }
    Ok(edits)
}

fn has_item(path: &Path, addition: &Addition) -> bool {
    let additions = std::slice::from_ref(addition);
    matches!(addition.content, Content::Item(_))
        && layers::text_of(path).is_some_and(|text| {
            json::merge(&text, additions, Direction::Add, &Places::new()) == Ok(None)
        })
}

fn plan_file(
    root: &Path,
    file: &str,
    settings: &SettingsFile,
    direction: Direction,
    kept: &Places,
) -> Result<Option<Edit>> {
    let path = root.join(file);
    let before = match fs::read_to_string(&path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => String::new(),
        read => read.map_err(cannot("read", &path))?,
    };
    let source = before.trim_start_matches(BOM);
    let bom = &before[..before.len() - source.len()];

    let merged = if file.ends_with(".toml") {
        toml::merge(source, &settings.additions, direction)
    } else {
        json::merge(source, &settings.additions, direction, kept)
    };
    let merged = merged.map_err(|problem| {
        Error::invalid(format!(
            "{file} is malformed, so nothing was changed; mend it and try again: {problem}"
        ))
    })?;
    let Some(mut after) = merged else { return Ok(None) };
    if source.contains("\r\n") {
        after = after.replace("\r\n", "\n").replace('\n', "\r\n");
    }
    let is_blank = after.chars().all(|c| c.is_whitespace() || "{}".contains(c));
    // Deleting a link would leave our settings in the file that it points to.
    let stays = kept.contains(&Vec::new()) || path.is_symlink();
    let content = if is_blank && !stays { None } else { Some(format!("{bom}{after}")) };
    Ok(Some(Edit { file: file.into(), path, is_inherited: settings.is_inherited, content }))
}

impl Edit {
    pub(crate) fn apply(&self) -> Result<()> {
        self.write().map_err(cannot("write", &self.path))
    }

    fn write(&self) -> io::Result<()> {
        let folder = self.path.parent().unwrap_or(&self.path);
        if let Some(content) = &self.content {
            ownership::create_folders(folder, 0o777)?;
            let is_new = !self.path.exists();
            // In place, which keeps its permissions and any link to it.
            fs::write(&self.path, content)?;
            if is_new {
                ownership::inherit(&self.path);
            }
            return Ok(());
        }
        fs::remove_file(&self.path)?;
        // This succeeds only if nothing else is in the folder.
        if let Err(error) = fs::remove_dir(folder) {
            tracing::debug!(%error, "the settings folder stays");
        }
        Ok(())
    }
}
