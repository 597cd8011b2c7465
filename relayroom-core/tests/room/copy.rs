//! Copying a project between stores.

use crate::fixture::{contents, fill};
use crate::meaning::Topics;
use crate::scene::*;
use relayroom_core::Result;
use relayroom_core::store::{MemoryStore, SqliteStore, Store};
use std::sync::Arc;

fn goes_there_and_back_unchanged(there: Arc<dyn Store>) -> Result<()> {
    let s = Scene::sqlite();
    let folder = tempfile::tempdir().unwrap();
    fill(&s)?;
    let back: Arc<dyn Store> =
        Arc::new(SqliteStore::open_or_create(folder.path().join("room.db"))?);
    let rows = every_row(&*s.store, s.owner.project().id());
    let mut owners = vec![s.owner.clone()];
    for store in [there, back] {
        let room = Room::in_world(store.clone(), s.world.clone());
        let copied = owners[owners.len() - 1].copy_to(&room, || {}).wait()?;
        assert_eq!((copied.rows as usize + 1, copied.changed_meanwhile), (rows.len(), false));
        assert_eq!(every_row(&*store, copied.project.id), rows);
        refused(s.owner.copy_to(&room, || {}), Code::Conflict);
        room.set_embedder(Topics::default());
        owners.push(room.sign_in(&s.owner_key).wait()?);
    }
    let all = owners.iter().map(contents).collect::<Result<Vec<_>>>()?;
    assert!(all[0]["recalled"][0][1].is_object());
    assert!(all.iter().all(|it| *it == all[0]));
    Ok(())
}

#[test]
fn a_project_goes_to_memory_and_back_unchanged() {
    goes_there_and_back_unchanged(Arc::new(MemoryStore::new())).unwrap();
}

#[test]
#[cfg(feature = "postgres")]
#[ignore = "needs PostgreSQL"]
fn a_project_goes_to_postgres_and_back_unchanged() {
    goes_there_and_back_unchanged(new_postgres_room()()).unwrap();
}

#[test]
fn only_an_owner_copies_nothing_is_overwritten_and_a_late_write_is_reported() {
    let s = Scene::sqlite();
    let other = Room::in_memory();
    refused(s.reviewer("kim").copy_to(&other, || {}), Code::Forbidden);
    refused(s.owner.copy_to(&s.room, || {}), Code::Conflict);
    other.init("SHOP").wait().unwrap();
    refused(s.owner.copy_to(&other, || {}), Code::Conflict);

    let api = s.api.clone();
    let interrupt = move || drop(api.send(SendRequest::new("Late", "x")).wait().unwrap());
    assert!(s.owner.copy_to(&Room::in_memory(), interrupt).wait().unwrap().changed_meanwhile);
}
