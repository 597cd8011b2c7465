//! Copying a project to another room, row for row.

use crate::base::{Storage, View};
use crate::features::projects::same_name;
use crate::{Code, Error, ProjectId, ProjectRef, Result};
use relayroom_store::records::{Listing, TABLES};
use relayroom_store::{Reader, StoreError, Table, Value, Writer};
use serde::Serialize;
use std::hash::Hash;
use xxhash_rust::xxh3::Xxh3;

/// A copy that has been made, and read back.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Copied {
    /// The project, whose id is the same in both rooms.
    pub project: ProjectRef,
    /// How many rows it has.
    pub rows: u64,
    /// Whether the original gained mail, knowledge or events meanwhile, which the copy lacks.
    pub changed_meanwhile: bool,
}

fn check_vacant(room: &Reader<'_>, project: &ProjectRef) -> Result<()> {
    match room
        .all(Listing::KEY)?
        .iter()
        .find(|it| it.id == project.id || same_name(&it.name, &project.name))
    {
        None => Ok(()),
        Some(Listing { name, .. }) => Err(Error::new(
            Code::Conflict,
            format!(
                "that room already has the project {name:?}, and nothing is overwritten; copy to \
                 another"
            ),
        )),
    }
}

/// Counts that rise with everything but presence and reading.
fn activity(view: &View<'_>) -> Result<[u32; 5]> {
    let it = view.stored_tallies()?;
    Ok([it.thread_changes, it.entries, it.signals, it.events, it.ledger_rows])
}

fn copy(source: &Reader<'_>, target: &Writer<'_>, progress: &dyn Fn()) -> Result<u64> {
    let mut rows = 0;
    for &table in TABLES {
        let original = fingerprint(source, table, |row| {
            rows += 1;
            progress();
            target.put_row(table, row)
        })?;
        if fingerprint(target, table, |_| Ok(()))? != original {
            let message = format!(
                "the copy of {} differs from the original, so nothing was kept",
                table.name
            );
            return Err(Error::new(Code::Storage, message));
        }
    }
    Ok(rows)
}

fn fingerprint(
    project: &Reader<'_>,
    table: &'static Table,
    mut visit: impl FnMut(&[Value<'_>]) -> Result<(), StoreError>,
) -> Result<u128> {
    let mut hash = Xxh3::new();
    project.each_row(table, |row| {
        row.hash(&mut hash);
        visit(row)
    })?;
    Ok(hash.digest128())
}

pub(crate) fn copy_project(
    source: &Storage,
    target: &Storage,
    project: ProjectRef,
    progress: &dyn Fn(),
) -> Result<Copied> {
    // Also refuses a room's copy to itself, which could wait for ever on its own lock.
    target.store.read(ProjectId::ROOM, |room| check_vacant(room, &project))?;

    let (rows, before) = source.view(project.id, |view| {
        let rows = target.store.write(ProjectId::ROOM, |room| {
            check_vacant(room, &project)?;
            room.put(&Listing { id: project.id, name: project.name.clone() })?;
            copy(view, &room.of_new_project(project.id), progress)
        })?;
        Ok((rows, activity(view)?))
    })?;
    let changed_meanwhile = source.view(project.id, activity)? != before;
    Ok(Copied { project, rows, changed_meanwhile })
}
