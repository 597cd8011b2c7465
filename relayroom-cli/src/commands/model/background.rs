//! Embeds what a command has made trusted, in a process that nobody waits for.

use super::{projects, unembedded};
use crate::commands::background;
use crate::failure::{Failure, Outcome};
use relayroom_core::{Embedder, ProjectHandle, Result};
use relayroom_mcp::machine::locate::{Database, OpenMode};
use relayroom_mcp::machine::state_file;
use relayroom_mcp::model::SentenceModel;
use std::fs::{File, TryLockError};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;

/// Starts that process, if the model is installed and any entry of the room waits for it.
pub(in crate::commands) fn start(room: impl FnOnce() -> Result<Database>) {
    let Some(model) = SentenceModel::of_user().filter(|it| it.model().is_some()) else { return };
    let attempt = || -> Outcome {
        let db = room()?;
        if unembedded(&open(&db, model)?)? > 0 {
            background::spawn(&["model", "catch-up"], &db)?;
        }
        Ok(())
    };
    if let Err(Failure::Refused(error)) = attempt() {
        tracing::debug!(%error, "new entries are left for a search to embed");
    }
}

/// The work of that process. It leaves at once if another is at work on the room.
pub(super) fn catch_up(model: SentenceModel) -> Outcome {
    let db = background::room()?;
    let lock = lock_file(&model, &db)?;
    match lock.try_lock() {
        Err(TryLockError::WouldBlock) => return Ok(()),
        locked => locked.map_err(io::Error::from)?,
    }
    let projects = open(&db, model)?;
    let embed = |project: &ProjectHandle| project.embed(|_, _| {}).wait();
    // Entries that are trusted meanwhile are this process's work too.
    while projects.iter().map(embed).sum::<Result<usize>>()? > 0 {}
    Ok(())
}

fn open(db: &Database, model: SentenceModel) -> Result<Vec<ProjectHandle>> {
    let room = db.open(OpenMode::Unchanged)?;
    room.set_embedder(model);
    projects(&room)
}

/// It is kept beside the model, since a room on a server has no folder.
fn lock_file(model: &SentenceModel, db: &Database) -> io::Result<File> {
    let mut room = DefaultHasher::new();
    match db {
        Database::File(file) => file.canonicalize()?.hash(&mut room),
        Database::Postgres(url) => url.to_string().hash(&mut room),
    }
    state_file::open(&model.folder().with_file_name(format!("{:016x}.lock", room.finish())))
}
