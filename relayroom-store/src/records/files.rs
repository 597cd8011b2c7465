use crate::{EntryId, Name};
use serde::{Deserialize, Serialize};

/// A file that an entry is about, as it was then.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileMark {
    /// Its path from the top of the repository, after `//NAME/` unless that is the first one.
    pub path: String,
    /// A hash of its content, unless it could not be read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hash: Option<u64>,
}

table! {
    /// One of the repositories whose agents share a project. All of its clones are the same one.
    Repository in "repositories", wide: false {
        /// Its name.
        name: Name,
        /// Whether it was the first. That one's parts and paths do not carry its name.
        is_first: bool,
        /// What its clones are recognised by, the most recently seen first.
        marks: Vec<u64>,
    }
    KEY(name: Name);
}

table! {
    /// The fact that a trusted entry is about a file.
    Mention in "mentions", wide: false {
        /// The file or folder.
        path: String,
        /// The entry.
        entry: EntryId,
    }
    KEY(path: String, entry: EntryId);
}

table! {
    /// A part's uncommitted edit to a file.
    Edit in "edits", wide: false {
        /// The file.
        path: String,
        /// The part.
        part: Name,
        /// Tells the worktree from all others.
        worktree: u32,
        /// Whether the part's own editing tool made it, and not just anything in its worktree.
        by_tool: bool,
        /// The other parts that are editing the file.
        rivals: Vec<Name>,
        /// Those of them of which the part has been told.
        told: Vec<Name>,
        /// If it has rivals, whether any is news to the part.
        news: Option<bool>,
    }
    KEY(path: String, part: Name);
    BY_PART(part: Name, path: String);
    BY_NEWS(news: bool, part: Name, path: String);
}

table! {
    /// What a part has committed and the default branch lacks.
    Branch in "branches", wide: true {
        /// The part.
        part: Name,
        /// Tells its clone of the repository from all others.
        clone: u32,
        /// Tells its worktree from all others.
        worktree: u32,
        /// The files, by path.
        files: Vec<FileMark>,
    }
    KEY(part: Name);
}

table! {
    /// One side of a collision between two parts' commits.
    Rivalry in "rivalries", wide: true {
        /// The part.
        part: Name,
        /// The other part.
        rival: Name,
        /// Whether git has found a conflict, and they have not merely changed the same files.
        is_conflict: bool,
        /// The files.
        paths: Vec<String>,
        /// Those of them of which the part has been told.
        told: Vec<String>,
        /// Whether any is news to the part.
        has_news: bool,
    }
    KEY(part: Name, rival: Name);
    BY_NEWS(has_news: bool, part: Name, rival: Name);
}
