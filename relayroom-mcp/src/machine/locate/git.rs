use super::reftable;
use super::{Database, jj, state_folder};
use relayroom_core::store::ownership;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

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
    /// The worktree that holds `folder`. A submodule is a folder of its superproject, unless it has
    /// a room or bindings of its own.
    pub fn around(folder: &Path) -> Option<Self> {
        let nearest = Self::nearest(folder)?;
        if state_folder::holds_state(&nearest.common_dir.join("relayroom")) {
            return Some(nearest);
        }
        match nearest.root.parent().and_then(Self::nearest) {
            Some(outer) if outer.has_submodule(&nearest.root) => Self::around(&outer.root),
            _ => Some(nearest),
        }
    }

    pub(super) fn nearest(folder: &Path) -> Option<Self> {
        let at = |root| Self::at(root).or_else(|| jj::workspace(root)).or_else(|| Self::bare(root));
        folder.ancestors().find_map(at)
    }

    fn has_submodule(&self, folder: &Path) -> bool {
        let listed = fs::read_to_string(self.root.join(".gitmodules")).unwrap_or_default();
        values(&listed, "path").any(|path| self.root.join(path) == folder)
    }

    /// A bare repository's own folder stands in for the main worktree that it lacks.
    fn bare(folder: &Path) -> Option<Self> {
        let is_named_by_parent =
            || folder.parent().and_then(Self::at).is_some_and(|it| it.git_dir == folder);
        (folder.join("HEAD").is_file() && says_bare(folder) && !is_named_by_parent()).then(|| {
            Self { root: folder.into(), git_dir: folder.into(), common_dir: folder.into() }
        })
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

    /// The folder that stands for the whole repository: its main worktree, if that can be found.
    pub fn main_root(&self) -> &Path {
        if self.git_dir == self.common_dir {
            return &self.root;
        }
        let holder = self.common_dir.parent().filter(|parent| {
            self.common_dir.ends_with(".git")
                || Self::at(parent).is_some_and(|it| it.git_dir == self.common_dir)
        });
        jj::main_root(&self.common_dir).or(holder).unwrap_or(&self.common_dir)
    }

    /// What people call the repository.
    pub fn repository_name(&self) -> String {
        let name = self.main_root().file_name().unwrap_or_default().to_string_lossy();
        name.trim_end_matches(".git").into()
    }

    /// Whether the repository has no main worktree.
    pub(super) fn is_bare(&self) -> bool {
        jj::main_root(&self.common_dir).is_none() && says_bare(&self.common_dir)
    }

    /// Git's record of a linked worktree. It lasts until git removes or prunes the worktree,
    /// whether or not this process can see the worktree's files.
    pub(super) fn record_of(&self, name: &str) -> PathBuf {
        self.common_dir.join("worktrees").join(name)
    }

    /// Git's names for the repository's linked worktrees, in order.
    pub(super) fn linked_names(&self) -> Vec<String> {
        let records = fs::read_dir(self.common_dir.join("worktrees")).into_iter().flatten();
        let records = records.flatten().filter(|it| it.path().join("gitdir").exists());
        let mut names: Vec<_> =
            records.filter_map(|it| it.file_name().into_string().ok()).collect();
        names.sort_unstable();
        names
    }

    /// The linked worktree that stands in for a bare repository's main one: that named `main`, or
    /// else that on the default branch.
    pub(super) fn leading_name(&self) -> Option<String> {
        let head = |git_dir: &Path| fs::read(git_dir.join("HEAD")).ok();
        let names = self.linked_names();
        let on_default =
            || names.iter().find(|it| head(&self.record_of(it)) == head(&self.common_dir));
        names.iter().find(|it| *it == "main").or_else(on_default).cloned()
    }

    /// Git's name for this worktree, unless it is the main one.
    pub fn linked_name(&self) -> Option<String> {
        let name = self.git_dir.file_name().filter(|_| self.git_dir != self.common_dir)?;
        jj::workspace_name(self).or_else(|| Some(name.to_string_lossy().into_owned()))
    }

    /// The branch that is checked out, or is being rebased.
    pub fn branch(&self) -> Option<String> {
        let named_in = |file: &str| {
            let text = fs::read_to_string(self.git_dir.join(file)).ok()?;
            Some(text.trim_start_matches("ref:").trim().strip_prefix("refs/heads/")?.to_owned())
        };
        let files = ["HEAD", "rebase-merge/head-name", "rebase-apply/head-name"];
        let in_table = || Some(reftable::head(&self.git_dir)?.strip_prefix("refs/heads/")?.into());
        // A repository that keeps its references in tables has this in place of a name.
        files.into_iter().filter_map(named_in).find(|name| name != ".invalid").or_else(in_table)
    }

    /// Whether git can say what has been edited here.
    pub(crate) fn has_status(&self) -> bool {
        self.root.join(".git").exists()
    }

    /// Whether a sparse checkout has been set up here.
    pub(super) fn is_sparse(&self) -> bool {
        self.git_dir.join("info/sparse-checkout").exists()
    }
}

fn says_bare(git_dir: &Path) -> bool {
    // With `extensions.worktreeConfig`, git moves the setting to the second file.
    let mut configs = ["config", "config.worktree"]
        .into_iter()
        .flat_map(|it| fs::read_to_string(git_dir.join(it)));
    configs.any(|config| values(&config, "bare").any(|it| it == "true"))
}

/// The values of a key in a file that git has written, whatever their section.
fn values<'a>(config: &'a str, key: &'a str) -> impl Iterator<Item = &'a str> {
    let pairs = config.lines().filter_map(|line| line.split_once('='));
    pairs.filter(move |(name, _)| name.trim() == key).map(|(_, it)| it.trim().trim_matches('"'))
}

/// What git prints in a folder, if it succeeds. It is too slow for a hook's usual work.
pub(super) fn ask(folder: &Path, arguments: &[&str]) -> Option<String> {
    let mut git = Command::new("git");
    git.args(["--no-optional-locks", "--literal-pathspecs"]).args(arguments).current_dir(folder);
    for inherited in ["GIT_DIR", "GIT_COMMON_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"] {
        git.env_remove(inherited);
    }
    let output = git.stdin(Stdio::null()).output().ok().filter(|it| it.status.success())?;
    Some(String::from_utf8_lossy(&output.stdout).trim().into())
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
    let Some(worktree) = path.parent().and_then(Worktree::nearest) else { return Ok(()) };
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
