//! Merging a client's settings into its files, and taking them out again. What the settings are is
//! up to the client's module.

mod checks;
mod json;
mod toml;

pub(crate) use checks::{checks, configured_clients, path_check};

use crate::failure::cannot;
use relayroom_core::{Error, Result, store::ownership};
use relayroom_mcp::machine::clients::{Client, settings::SettingsFile};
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
    /// See [`SettingsFile::is_inherited`].
    is_inherited: bool,
    /// `None` deletes it, since nothing else was in it.
    pub(crate) content: Option<String>,
}

/// Works out every edit before any is made, so that one malformed file leaves them all untouched.
pub(crate) fn plan(root: &Path, client: Client, direction: Direction) -> Result<Vec<Edit>> {
    let mut edits = Vec::new();
    for settings in client.settings() {
        edits.extend(plan_file(root, &settings, direction)?);
    }
    Ok(edits)
}

fn plan_file(root: &Path, settings: &SettingsFile, direction: Direction) -> Result<Option<Edit>> {
    let file = settings.path;
    let path = root.join(file);
    let before = match fs::read_to_string(&path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => String::new(),
        read => read.map_err(cannot("read", &path))?,
    };
    let source = before.trim_start_matches(BOM);
    let bom = &before[..before.len() - source.len()];

    let merge = if file.ends_with(".toml") { toml::merge } else { json::merge };
    let merged = merge(source, &settings.additions, direction).map_err(|problem| {
        Error::invalid(format!(
            "{file} is malformed, so nothing was changed; mend it and try again: {problem}"
        ))
    })?;
    let Some(mut after) = merged else { return Ok(None) };
    if source.contains("\r\n") {
        after = after.replace("\r\n", "\n").replace('\n', "\r\n");
    }
    let is_blank = after.chars().all(|c| c.is_whitespace() || "{}".contains(c));
    let content = if is_blank { None } else { Some(format!("{bom}{after}")) };
    Ok(Some(Edit { file, path, is_inherited: settings.is_inherited, content }))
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
