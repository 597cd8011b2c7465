use super::fingerprint::{fingerprint, is_open_database};
use super::glob;
use super::path::{outside, qualified, repository_path, split};
use super::walk::walk;
use crate::{Error, Name, Result, limits};
use relayroom_store::records::FileMark;
use std::path::{Path, PathBuf};

/// A recall or a hook must not wait for a large tree, so a glob that matches none of this many
/// files is not called missing.
const SEARCHED_FILES: usize = 5_000;

/// The files of one worktree. Nothing outside it is ever read.
#[derive(Clone, Debug)]
pub struct Checkout {
    root: PathBuf,
    repository: Option<Name>,
    is_left_out: fn(&Path, &str) -> bool,
}

impl Checkout {
    /// The worktree whose top folder this is.
    pub fn new(root: impl Into<PathBuf>) -> Self {
        Self { root: root.into(), repository: None, is_left_out: |_, _| false }
    }

    /// The same worktree, as one of the repository that [`Enrolled`](crate::roster::Enrolled)
    /// names. Other repositories' files are never taken for its own.
    pub fn in_repository(self, repository: Option<Name>) -> Self {
        Self { repository, ..self }
    }

    /// The same worktree, as a sparse one. Given the top folder and a path, `is_left_out` says
    /// whether any of it is absent on purpose. It is then neither `missing` nor `changed`.
    pub fn sparse(self, is_left_out: fn(&Path, &str) -> bool) -> Self {
        Self { is_left_out, ..self }
    }

    pub(crate) fn root(&self) -> &Path {
        &self.root
    }

    /// A path from the top of this worktree, as the room stores it.
    pub fn to_stored(&self, path: &str) -> String {
        qualified(self.repository.as_ref(), path)
    }

    /// A stored path from the top of this worktree, unless it is another repository's.
    pub fn to_own<'a>(&self, stored: &'a str) -> Option<&'a str> {
        let (repository, path) = split(stored);
        (repository == self.repository).then_some(path)
    }

    /// Whether all of a file or folder should be here.
    pub(crate) fn expects(&self, path: &str) -> bool {
        !(self.is_left_out)(&self.root, path)
    }

    /// The path from the top of the worktree to where `path` leads, following links. The file need
    /// not exist. A path that leaves the worktree is refused.
    pub fn resolve(&self, path: impl AsRef<Path>) -> Result<String> {
        let resolve = || {
            let (root, whole) = (self.root.canonicalize().ok()?, self.root.join(&path));
            let existing = whole.ancestors().find(|it| it.symlink_metadata().is_ok())?;
            let real = existing.canonicalize().ok()?.join(whole.strip_prefix(existing).ok()?);
            real.strip_prefix(root).ok()?.to_str().filter(|it| !it.is_empty()).map(repository_path)
        };
        resolve().unwrap_or_else(|| Err(outside(&path.as_ref().to_string_lossy())))
    }

    /// The file or folder as it is now, under its stored path, and whether it is there.
    pub(crate) fn mark(&self, path: &str) -> Result<(FileMark, bool)> {
        let path = self.resolve(path)?;
        let file = self.root.join(&path);
        let hash = fingerprint(&file)
            .inspect_err(|error| tracing::debug!(%error, "a path has no hash"))
            .ok();
        let is_there =
            file.symlink_metadata().is_ok() || (glob::is_glob(&path) && self.may_match(&path));
        Ok((FileMark { path: self.to_stored(&path), hash }, is_there))
    }

    /// The hash of a file or folder as it is now, if all of it is here and can be read.
    pub fn hash(&self, path: &str) -> Option<u64> {
        self.mark(path).ok()?.0.hash.filter(|_| self.expects(path))
    }

    /// Whether the file or folder is here, or the glob matches something.
    pub fn has(&self, path: &str) -> bool {
        self.mark(path).is_ok_and(|(_, is_there)| is_there)
    }

    /// Whether the path leads to an ordinary file in the worktree.
    pub fn has_file(&self, path: &str) -> bool {
        self.resolve(path).is_ok_and(|path| self.root.join(path).is_file())
    }

    /// Every file and folder, but for what vendored folders hold.
    pub(crate) fn paths(&self) -> impl Iterator<Item = String> {
        walk(&self.root, String::new())
    }

    /// A rule file's text.
    pub(crate) fn text(&self, path: &str) -> Result<String> {
        Self::text_of(&self.root.join(self.resolve(path)?))
    }

    pub(crate) fn text_of(file: &Path) -> Result<String> {
        if !file.is_file() || is_open_database(file) {
            return Err(Error::invalid("there is no such text file"));
        }
        let unreadable =
            |error: std::io::Error| Error::invalid(format!("it cannot be read: {error}"));
        let size = file.metadata().map_err(unreadable)?.len();
        limits::at_most("the file", size as usize, limits::RULE_FILE_BYTES, "bytes")?;
        String::from_utf8(std::fs::read(file).map_err(unreadable)?)
            .map_err(|_| Error::invalid("it is not UTF-8 text; save it as UTF-8"))
    }

    fn may_match(&self, glob: &str) -> bool {
        let mut paths = walk(&self.root, glob::fixed_folder(glob)).enumerate();
        paths.any(|(seen, path)| seen >= SEARCHED_FILES || glob::covers(glob, &path))
    }
}
