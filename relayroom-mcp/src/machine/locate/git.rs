use super::{Database, state_folder};
use relayroom_core::store::ownership;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// A git worktree. It is found by reading git's own files, since running `git` would cost more
/// than the whole of most commands.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Worktree {
    /// Its top folder.
    pub root: PathBuf,
    /// Git's folder for this worktree alone.
    pub git_dir: PathBuf,
    /// Git's folder that all of the repository's worktrees share.
    pub common_dir: PathBuf,
}

impl Worktree {
    /// The worktree that holds `folder`.
    pub fn around(folder: &Path) -> Option<Self> {
        folder.ancestors().find_map(Self::at)
    }

    fn at(root: &Path) -> Option<Self> {
        let dot_git = root.join(".git");
        let git_dir = match fs::read_to_string(&dot_git) {
            Ok(link) => root.join(link.strip_prefix("gitdir:")?.trim()).canonicalize().ok()?,
            Err(_) => dot_git.join("HEAD").exists().then_some(dot_git)?,
        };
        let common_dir = match fs::read_to_string(git_dir.join("commondir")) {
            Ok(link) => git_dir.join(link.trim()).canonicalize().ok()?,
            Err(_) => git_dir.clone(),
        };
        Some(Self { root: root.into(), git_dir, common_dir })
    }

    /// All of the repository's worktrees that are there.
    pub(crate) fn all(&self) -> Vec<Self> {
        let mut dot_gits = Vec::new();
        for record in fs::read_dir(self.common_dir.join("worktrees")).into_iter().flatten() {
            if let Ok(record) = record
                && let Ok(link) = fs::read_to_string(record.path().join("gitdir"))
            {
                dot_gits.push(record.path().join(link.trim()));
            }
        }
        dot_gits.push(self.common_dir.clone());
        dot_gits.iter().filter_map(|dot_git| Self::at(dot_git.parent()?)).collect()
    }

    /// RelayRoom's folder for this worktree alone.
    pub(crate) fn private_folder(&self) -> PathBuf {
        self.git_dir.join("relayroom")
    }

    /// Whether the repository still has a linked worktree of this name. A locked one may be on a
    /// drive that is away, and so counts.
    pub(super) fn has_sibling(&self, name: &str) -> bool {
        let record = self.common_dir.join("worktrees").join(name);
        fs::read_to_string(record.join("gitdir"))
            .is_ok_and(|link| record.join(link.trim()).exists())
            || record.join("locked").exists()
    }

    /// Git's name for this worktree, unless it is the main one.
    pub fn linked_name(&self) -> Option<String> {
        let name = self.git_dir.file_name().filter(|_| self.git_dir != self.common_dir)?;
        Some(name.to_string_lossy().into_owned())
    }
}

/// Keeps `git add` from staging a new room and the files beside it, since it holds secrets.
pub fn keep_out_of_git(room: &Database) {
    let Database::File(file) = room else { return };
    let excluded = file.canonicalize().and_then(|file| {
        state_folder::hide(file.parent().unwrap_or(&file));
        exclude(&file, &["", "-wal", "-shm", "-sync", ".v*.backup", ".replaced-*", "-wal.orphan"])
    });
    if let Err(error) = excluded {
        tracing::debug!(%error, "git was not told to ignore the room");
    }
}

/// Makes the repository around `path`, if any, ignore that name with each of the endings.
pub(super) fn exclude(path: &Path, endings: &[&str]) -> io::Result<()> {
    let Some(worktree) = path.parent().and_then(Worktree::around) else { return Ok(()) };
    if path.starts_with(&worktree.common_dir) {
        return Ok(());
    }
    let mut pattern = String::from("/");
    for c in path.strip_prefix(&worktree.root).unwrap_or(path).to_string_lossy().chars() {
        match c {
            '*' | '?' | '[' | '\\' | ' ' => pattern.extend(['\\', c]),
            '\n' | '\r' | char::REPLACEMENT_CHARACTER => pattern.push('*'),
            _ => pattern.push(c),
        }
    }
    let lines: String = endings.iter().map(|ending| format!("\n{pattern}{ending}")).collect();
    let folder = worktree.common_dir.join("info");
    let file = folder.join("exclude");
    if fs::read_to_string(&file).is_ok_and(|present| present.contains(&format!("{lines}\n"))) {
        return Ok(());
    }
    ownership::create_folders(&folder, 0o777)?;
    writeln!(fs::File::options().append(true).create(true).open(&file)?, "{lines}")?;
    ownership::inherit(&file);
    Ok(())
}
