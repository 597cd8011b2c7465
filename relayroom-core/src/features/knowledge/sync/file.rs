//! The file on disk.

use super::history::FileHistory;
use super::parse::{self, Document};
use crate::features::files::Checkout;
use crate::features::knowledge::import::{at_line, plain_lines};
use crate::features::knowledge::is_rule_file;
use crate::{Code, Error, Result};
use relayroom_store::ownership;
use relayroom_store::records::Origin;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// Where a repository keeps its knowledge, unless another file is named.
pub const KNOWLEDGE_FILE: &str = ".agents/knowledge.md";

/// A knowledge file, read and checked, and ready for [`sync`](crate::MemberHandle::sync).
#[derive(Debug)]
pub struct KnowledgeFile {
    pub(super) checkout: Checkout,
    /// The name under which the room remembers it.
    pub(super) source: String,
    pub(super) document: Document,
    pub(super) history: FileHistory,
    path: PathBuf,
    /// `None` if there is no file yet.
    text: Option<String>,
}

impl Checkout {
    /// Reads the knowledge file at a path from the top of the worktree. It need not exist. Only an
    /// absolute path may lead outside. An error names its line.
    pub fn knowledge_file(&self, path: impl AsRef<Path>) -> Result<KnowledgeFile> {
        let named = path.as_ref();
        let (source, path) = match self.resolve(named) {
            Ok(own) if is_rule_file(&own) => {
                return Err(Error::invalid(format!(
                    "agents would obey {own} before anybody had reviewed it; name another file"
                )));
            }
            Ok(own) => (self.to_stored(&own), self.root().join(own)),
            Err(_) if named.is_absolute() && !named.starts_with(self.root()) => {
                let path = named.canonicalize().unwrap_or_else(|_| named.into());
                (path.display().to_string(), path)
            }
            Err(error) => return Err(error),
        };
        let named = |error: Error| error.reworded(|cause| format!("{source}: {cause}"));
        let text = read(&path).map_err(named)?;
        let document = checked(text.as_deref().unwrap_or_default()).map_err(named)?;
        let history = FileHistory::default();
        let file = KnowledgeFile { checkout: self.clone(), source, document, history, path, text };
        if !file.is_blank() && !file.document.has_marks && !file.path.ends_with(KNOWLEDGE_FILE) {
            return Err(Error::invalid(format!(
                "{} is not a knowledge file, and would be rewritten; import it, or name a new file",
                file.source
            )));
        }
        Ok(file)
    }
}

fn read(path: &Path) -> Result<Option<String>> {
    path.exists().then(|| Checkout::text_of(path)).transpose()
}

fn checked(text: &str) -> Result<Document> {
    let document = parse::document(text)?;
    for block in &document.blocks {
        if let Some(version) = &block.version {
            version.entry.draft(Origin::Synced).map_err(|error| at_line(block.line, error))?;
        }
    }
    Ok(document)
}

impl KnowledgeFile {
    /// Where it is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The same file with its commits. They name who made each change, and tell an entry that was
    /// deleted from one that this branch never had.
    pub fn with_history(self, history: FileHistory) -> Self {
        Self { history, ..self }
    }

    /// How many entries it holds.
    pub fn count(&self) -> usize {
        self.document.blocks.iter().filter(|block| block.version.is_some()).count()
    }

    /// A file that is missing or empty says nothing about any entry.
    pub(super) fn is_blank(&self) -> bool {
        self.text.as_ref().is_none_or(|text| plain_lines(text).trim().is_empty())
    }

    /// Gives the file this text, with the line endings that it has, and says whether that changed
    /// it.
    pub(super) fn write(&self, text: &str) -> Result<bool> {
        let old = self.text.as_deref().unwrap_or_default();
        if plain_lines(old).trim_end() == text.trim_end() {
            return Ok(false);
        } else if read(&self.path)? != self.text {
            let message = format!("{} was changed meanwhile; try again", self.source);
            return Err(Error::new(Code::Conflict, message));
        }
        let text = if old.contains("\r\n") { text.replace('\n', "\r\n") } else { text.into() };
        replace(&self.path, &text).map_err(|error| {
            Error::new(Code::Storage, format!("cannot write {}: {error}", self.source))
        })?;
        Ok(true)
    }
}

/// A failure leaves the old file whole.
fn replace(path: &Path, text: &str) -> io::Result<()> {
    ownership::create_folders(path.parent().unwrap_or(path), 0o777)?;
    let draft = path.with_extension(format!("{}.tmp", std::process::id()));
    let mut file = fs::File::create_new(&draft)?;
    let mut write = || {
        file.write_all(text.as_bytes())?;
        if let Ok(old) = path.metadata() {
            file.set_permissions(old.permissions())?;
        }
        file.sync_data()?;
        ownership::inherit(&draft);
        fs::rename(&draft, path)
    };
    write().or_else(|error| fs::remove_file(&draft).and(Err(error)))
}
