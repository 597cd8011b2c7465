//! The trusted entries as a file in git, and what teammates change in it.
//!
//! Each entry has a slot in the file, whose id outlasts revisions and is the same in every room.
//! The room remembers each slot and every version that it has seen there. So it can tell a
//! teammate's change from one of its own, and both from an older branch.
//!
//! ```
//! use relayroom_core::{Agent, Room, files::Checkout, knowledge::*};
//! # let room = Room::in_memory();
//! # let owner = room.sign_in(&room.init("shop").wait()?.owner_key).wait()?;
//! # let folder = tempfile::tempdir()?;
//! # let worktree = folder.path();
//! let lesson = LearnRequest::new(Kind::Pitfall, "Migrate first", "Seeding needs the tables.");
//! owner.confirm(vec![owner.as_human().learn(lesson).wait()?.result.id]).wait()?;
//!
//! let file = Checkout::new(worktree).knowledge_file(KNOWLEDGE_FILE)?;
//! assert!(owner.sync(file).wait()?.changed);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod compare;
mod file;
mod history;
mod intake;
mod memory;
mod outflow;
mod parse;
mod portable;
mod render;

pub use compare::{Difference, Inventory, InventoryRequest};
pub use file::{KNOWLEDGE_FILE, KnowledgeFile};
pub use history::{Commit, FileHistory};
pub use memory::Arrival;

pub(crate) use compare::inventory;
pub(super) use memory::arrival;
pub(super) use parse::exported;
pub(super) use portable::{Portable, replaced_by_words, replaced_words};
pub(super) use render::export;

use super::offer::RetirementOffer;
use super::row::EntryRow;
use crate::Result;
use crate::base::{Actor, Change};
use memory::Memory;
use serde::Serialize;

/// What came of a sync.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct SyncReport {
    /// The file.
    pub file: String,
    /// Whether it was written.
    pub changed: bool,
    /// How many of the room's trusted entries it holds.
    pub trusted: usize,
    /// Its entries that wait for review here.
    pub candidates: Vec<Incoming>,
    /// The entries that somebody has removed from it.
    pub offers: Vec<RetirementOffer>,
    /// The lines on which it had text that is blocked, retired or purged here.
    pub withdrawn: Vec<usize>,
}

/// An entry of the file that waits for review.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Incoming {
    /// The candidate.
    #[serde(flatten)]
    pub entry: EntryRow,
    /// Where it came from.
    #[serde(flatten)]
    pub arrival: Arrival,
    /// Whether this sync was the first to see it.
    pub new: bool,
    /// Whether a secret in it was masked. The file still has it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub redacted: bool,
}

/// Takes in the file's new and changed entries, and leaves the file as it is.
pub(crate) fn take_in(
    change: &mut Change<'_>,
    me: &Actor,
    file: &KnowledgeFile,
) -> Result<SyncReport> {
    let mut memory = Memory::load(change, &file.source)?;
    let (_, report) = intake::take_in(change, me, file, &mut memory)?;
    memory.save(change)?;
    Ok(report)
}

pub(crate) fn sync(
    change: &mut Change<'_>,
    me: &Actor,
    file: &KnowledgeFile,
) -> Result<SyncReport> {
    let mut memory = Memory::load(change, &file.source)?;
    let (found, mut report) = intake::take_in(change, me, file, &mut memory)?;
    let slots = outflow::fill(change, me, file, &mut memory, found, &mut report)?;
    memory.save(change)?;
    // Last, so that the room remembers nothing of a file that could not be written.
    report.changed = file.write(&render::file(&file.document.introduction, &slots))?;
    Ok(report)
}
