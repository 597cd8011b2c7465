//! A small room with every kind of record. `fixtures/` keeps it as each format version wrote it,
//! beside what was read from it then. Once a version is released, its two files never change.

use crate::files::{about, conflicting, report};
use crate::meaning::Topics;
use crate::scene::*;
use relayroom_core::ci::Attestation;
use relayroom_core::files::{Checkout, Finding};
use relayroom_core::reflection::ProposalStatus;
use relayroom_core::store::{SCHEMA_VERSION, SqliteStore, Store, records::TABLES};
use relayroom_core::{Result, wake::ClaimWake};
use std::path::{Path, PathBuf};
use std::{fs, sync::Arc};

/// The latest format version that a release has written.
const LAST_RELEASED: u32 = 1;
const ODD: &str = "nul\0 \\x00 마이그레이션을 用户 🦀";

/// Gives the secrets that it has issued.
pub(crate) fn fill(s: &Scene) -> Result<Value> {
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
    s.owner.set(Setting::ContradictionsPerDay, 1).wait()?;
    assert!(contradict(&s.api, entries[0]).disputed);
    s.owner.map_check("unit", entries.into()).wait()?;
    let claim = Attestation {
        issued_at: s.world.now().to_string(),
        ..Attestation::new(&key, "unit", "1", None)
    };
    s.room.ci().attest(claim.sign(&key.secret)).wait()?;
    let session = s.reviewer("kim").open_session().wait()?;
    let token = s.owner.issue_token("web").wait()?;
    s.owner.set(Setting::MaxRecipients, 12).wait()?;

    let files = tempfile::tempdir().unwrap();
    fs::write(files.path().join("seed.sql"), "SELECT 1;\n").unwrap();
    let lesson = Checkout::new(files.path())
        .attach(s.api.clone())
        .learn(about(&["seed.sql"], "Migrate first."));
    s.owner.confirm(vec![lesson.wait()?.id]).wait()?;
    report(&s.api, 1, Finding::Made, &["seed.sql"]);
    report(&s.web, 2, Finding::All, &["seed.sql"]);
    s.api.report_commits(conflicting(1, &[], &[])).wait()?;
    s.web.report_commits(conflicting(2, &[1], &["seed.sql"])).wait()?;

    s.owner.set(Setting::CandidatesPerHour, 1).wait()?;
    s.api.close(CloseRequest::new(s.ask("Limit", "Fact: this one has to wait"))).wait()?;
    s.web.enrol(crate::repositories::clone_of("shop", &[1, u64::MAX])).wait()?;
    s.main.send(SendRequest::new("Tax", "Add it.").to(["api"]).task()).wait()?;
    s.api.note(NoteRequest::new("Adding tax")).wait()?;
    s.room.set_embedder(Topics::default());
    s.owner.project().embed(|_, _| {}).wait()?;

    let repository = crate::importing::Repository::new(s);
    repository.import("CLAUDE.md", "- This one stays.\n- Soon gone.");
    repository.import("CLAUDE.md", "- This one stays.");
    let folder = tempfile::tempdir().unwrap();
    let checkout = relayroom_core::files::Checkout::new(folder.path());
    s.owner.sync(checkout.knowledge_file(KNOWLEDGE_FILE)?).wait()?;

    let rows = every_row(&*s.store, s.owner.project().id());
    for table in TABLES {
        assert!(
            rows.iter().any(|row| row.starts_with(&format!("{} ", table.name))),
            "no {}",
            table.name
        );
    }
    Ok(json!({ "ownerKey": s.owner_key, "token": token, "session": session }))
}

/// What its owner and an agent can read.
pub(crate) fn contents(owner: &MemberHandle) -> Result<Value> {
    let web = owner.project().agent("web")?;
    let ranked = |query| web.recall(RecallRequest::new(query)).wait().map(|it| it.result.entries);
    let threads = web.search(SearchRequest::new("cents")).wait()?.result.threads;
    let files = tempfile::tempdir().unwrap();
    fs::write(files.path().join("seed.sql"), "SELECT 1;\n").unwrap();
    let checked =
        Checkout::new(files.path()).attach(web.clone()).recall(RecallRequest::new("seed.sql"));
    let entries = owner.entries(EntryFilter::default()).wait()?;
    let events = owner.events(None, 10).wait()?;
    let settings = owner.project().settings().wait()?;
    Ok(json!({
        "entries": entries.iter().map(|it| owner.entry(it.id).wait()).collect::<Result<Vec<_>>>()?,
        "changed": checked.wait()?.entries[0].changed,
        "overlaps": owner.overlaps().wait()?,
        "roster": web.roster(RosterRequest::default()).wait()?.result,
        "events": events.iter().map(|it| json!([it.id, it.detail])).collect::<Value>(),
        "proposals": owner.proposals(ProposalStatus::Pending, 10).wait()?,
        "ci": owner.ci_setup().wait()?,
        "settings": settings.iter().map(|it| (it.name.as_str(), it.value)).collect::<Value>(),
        "recalled": [ranked("totals in cents")?, ranked("마이그레이션")?],
        "thread": web.show(ShowRequest::new(threads[0].thread_id)).wait()?.result,
        "ledger": owner.ledger(None).wait()?,
        "isSound": owner.project().health().wait()?.iter().all(|check| check.ok),
    }))
}

/// With how many rows each table has.
fn everything(store: Arc<dyn Store>, world: Arc<FakeWorld>, secrets: &Value) -> Result<Value> {
    let (room, secret) =
        (Room::in_world(store.clone(), world), |name: &str| secrets[name].as_str().unwrap());
    let owner = room.sign_in(secret("ownerKey")).wait()?;
    let rows = every_row(&*store, owner.project().id());
    let count = |name: &str| rows.iter().filter(|row| row.starts_with(&format!("{name} "))).count();
    Ok(json!({
        "secrets": secrets,
        "rows": Value::from_iter(TABLES.iter().map(|table| (table.name, count(table.name)))),
        "token": room.admit(secret("token")).wait()?.agent.part(),
        "session": room.resume(secret("session")).wait()?.name(),
        "contents": contents(&owner)?,
    }))
}

/// A later release may add fields.
#[track_caller]
fn assert_holds(now: &Value, then: &Value) {
    match then {
        Value::Object(fields) => {
            fields.iter().for_each(|(name, field)| assert_holds(&now[name], field))
        }
        Value::Array(items) if now.as_array().is_some_and(|it| it.len() == items.len()) => {
            items.iter().enumerate().for_each(|(n, item)| assert_holds(&now[n], item))
        }
        _ => assert_eq!(now, then),
    }
}

pub(crate) fn fixture_file(version: u32, extension: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/room/fixtures");
    folder.join(format!("version_{version}.{extension}"))
}

/// Checks that the store holds all that was read from this version's fixture when it was written.
pub(crate) fn assert_opens_whole(store: Arc<dyn Store>, version: u32) -> Result<()> {
    let written = fs::read(fixture_file(version, "json")).unwrap();
    let mut then: Value = serde_json::from_slice(&written).unwrap();
    // A rebuild packs the same postings into other rows.
    then["rows"].as_object_mut().unwrap().remove("postings");
    if version == 1 {
        // The room had not set these, so it follows the defaults, which are lower now.
        let settings = &mut then["contents"]["settings"];
        settings["contradictions-per-day"] = json!(5);
        settings["project-contradictions-per-day"] = json!(10);
    }
    let world = Scene::in_memory().world;
    assert_holds(&everything(store.clone(), world.clone(), &then["secrets"])?, &then);

    // Version 1 kept a token's issuer only in the ledger.
    let key = then["secrets"]["ownerKey"].as_str().unwrap();
    let owner = Room::in_world(store, world).sign_in(key).wait()?;
    for part in ["api", "web"] {
        let agent = owner.project().agent(part)?;
        let mail = agent.call(InboxRequest::default(), CallOptions::PEEK).wait()?;
        assert_eq!(mail.new as usize, mail.messages.iter().filter(|it| it.new).count());
        let threads = agent.threads(ThreadsRequest::default()).wait()?;
        assert!(threads.threads.iter().all(|it| it.last_writer.is_some()));
    }
    for member in owner.members().wait()? {
        assert_eq!(member.tokens.len(), usize::from(member.name == *owner.name()));
    }
    Ok(())
}

#[test]
fn the_room_of_every_released_version_opens_whole() -> Result<()> {
    if std::env::var_os("WRITE_FIXTURE").is_some() {
        write_fixture()?;
    }
    let folder = tempfile::tempdir().unwrap();
    for version in 1..=LAST_RELEASED {
        let copy = folder.path().join(format!("{version}.db"));
        fs::copy(fixture_file(version, "db"), &copy)
            .expect("a released version needs its fixture: set WRITE_FIXTURE");
        assert_opens_whole(Arc::new(SqliteStore::open(copy)?), version)?;
    }
    Ok(())
}

fn write_fixture() -> Result<()> {
    let s = Scene::sqlite();
    let secrets = fill(&s)?;
    s.room.backup(fixture_file(SCHEMA_VERSION, "db")).wait()?;
    let read = everything(s.store.clone(), s.world.clone(), &secrets)?;
    fs::write(fixture_file(SCHEMA_VERSION, "json"), format!("{read:#}\n")).unwrap();
    Ok(())
}
