//! A room with every kind of record: copied between stores, and kept as each release wrote it.

use crate::scene::*;
use relayroom_core::ci::Attestation;
use relayroom_core::store::{MemoryStore, SqliteStore, Store, records::TABLES};
use relayroom_core::{Result, wake::ClaimWake};
use std::sync::Arc;

const ODD: &str = "nul\0 \\x00 마이그레이션을 用户 🦀";

fn fill(s: &Scene) -> Result<()> {
    let thread = s.ask("Totals", &format!("Cents? {ODD}"));
    s.web.claim_wake(ClaimWake {}).wait()?;
    s.web
        .attend(Attendance {
            connection: 1.try_into().unwrap(),
            client: Some("Codex".into()),
            wakes: true,
        })
        .wait()?;
    s.web.reply(ReplyRequest::new(thread, "Decision: totals are whole cents")).wait()?;
    s.api.close(CloseRequest::new(thread)).wait()?;

    let entries =
        [ODD, "Totals are cents, and cents are whole.", "Tax is part of the totals, in cents."]
            .map(|body| s.trusted("Totals", body));
    let (wrong, key) = (s.trusted("Tax", "It is added later."), s.owner.issue_ci_key().wait()?);
    s.recall("tax");
    for agent in [&s.api, &s.main] {
        contradict(agent, wrong);
    }
    s.owner.map_check("unit", entries.into()).wait()?;
    let claim = Attestation {
        issued_at: s.world.now().to_string(),
        ..Attestation::new(&key, "unit", "1", None)
    };
    s.room.ci().attest(claim.sign(&key.secret)).wait()?;
    s.reviewer("kim").open_session().wait()?;
    s.owner.issue_token("web").wait()?;

    let rows = every_row(&*s.store, s.owner.project().id());
    for table in TABLES {
        assert!(
            rows.iter().any(|row| row.starts_with(&format!("{} ", table.name))),
            "no {}",
            table.name
        );
    }
    Ok(())
}

/// What its owner and an agent can read.
fn contents(owner: &MemberHandle) -> Result<Value> {
    let web = owner.project().agent("web")?;
    let ranked = |query| web.recall(RecallRequest::new(query)).wait().map(|it| it.result.entries);
    let threads = web.search(SearchRequest::new("cents")).wait()?.result.threads;
    Ok(json!({
        "recalled": [ranked("totals in cents")?, ranked("마이그레이션")?],
        "thread": web.show(ShowRequest::new(threads[0].thread_id)).wait()?.result,
        "ledger": owner.ledger(None).wait()?,
        "health": owner.project().health().wait()?,
    }))
}

fn goes_there_and_back_unchanged(there: Arc<dyn Store>) -> Result<()> {
    let (s, folder) = (Scene::sqlite(), tempfile::tempdir().unwrap());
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
        owners.push(room.sign_in(&s.owner_key).wait()?);
    }
    let all = owners.iter().map(contents).collect::<Result<Vec<_>>>()?;
    assert!(all[0]["recalled"][0][1].is_object() && all.iter().all(|it| *it == all[0]));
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
    let (s, other) = (Scene::sqlite(), Room::in_memory());
    refused(s.reviewer("kim").copy_to(&other, || {}), Code::Forbidden);
    refused(s.owner.copy_to(&s.room, || {}), Code::Conflict);
    other.init("SHOP").wait().unwrap();
    refused(s.owner.copy_to(&other, || {}), Code::Conflict);

    let api = s.api.clone();
    let interrupt = move || drop(api.send(SendRequest::new("Late", "x")).wait().unwrap());
    assert!(s.owner.copy_to(&Room::in_memory(), interrupt).wait().unwrap().changed_meanwhile);
}
