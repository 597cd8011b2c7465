//! Real migrations of the version 1 fixture, and the rebuild of the text indexes.

use crate::fixture::{assert_opens_whole, fixture_file};
use crate::scene::*;
use relayroom_core::Result;
use relayroom_core::store::records::{Corpus, PostingRun, Tallies};
use relayroom_core::store::{
    Listener, ProjectId, Snapshot, SqliteStore, Store, StoreError, Transaction, Verdict,
};
use relayroom_core::waiting::Reason;
use rusqlite::types::ValueRef;
use std::collections::BTreeMap;
use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::{env, fs, sync::Arc, thread, time::Duration};

/// Set in the process that is to be killed: the room that it migrates.
const ROOM: &str = "MIGRATED_ROOM";
/// Set if that process is to stall between its rebuild and its commit.
const STALL: &str = "MIGRATION_STALLS";

/// Opens a file, or a `postgres://` URL.
fn open(room: &str) -> Arc<dyn Store> {
    #[cfg(feature = "postgres")]
    if let Ok(url) = room.parse() {
        return Arc::new(relayroom_core::store::PostgresStore::open(&url).unwrap());
    }
    Arc::new(SqliteStore::open(room).unwrap())
}

fn is_version_1(store: &dyn Store) -> bool {
    store.read(ProjectId::ROOM, |tx| tx.all(Tallies::KEY)) == Err(StoreError::Older(1))
}

/// A copy of a version 1 fixture.
trait Version1: Sized {
    fn of(fixture: PathBuf) -> Self;
    fn new() -> Self {
        Self::of(fixture_file(1, "db"))
    }
    fn room(&self) -> String;
    /// Every row, as a release of either version would find it.
    fn dump(&self) -> String;
}

struct File(tempfile::TempDir);

impl Version1 for File {
    fn of(fixture: PathBuf) -> Self {
        let file = Self(tempfile::tempdir().unwrap());
        fs::copy(fixture, file.room()).unwrap();
        file
    }

    fn room(&self) -> String {
        self.0.path().join("room.db").display().to_string()
    }

    fn dump(&self) -> String {
        inserts(&self.room())
    }
}

/// The rows of a SQLite room, as statements for PostgreSQL.
fn inserts(file: &str) -> String {
    let room = rusqlite::Connection::open(file).unwrap();
    let mut tables = room.prepare("SELECT name FROM sqlite_schema WHERE type = 'table'").unwrap();
    let mut statements = String::new();
    for table in tables.query_map([], |row| row.get::<_, String>(0)).unwrap() {
        let table = table.unwrap();
        let mut select = room.prepare(&format!("SELECT * FROM {table}")).unwrap();
        let columns = select.column_count();
        let mut rows = select.raw_query();
        while let Some(row) = rows.next().unwrap() {
            let values: Vec<_> = (0..columns).map(|n| literal(row.get_ref_unwrap(n))).collect();
            statements += &format!("INSERT INTO {table} VALUES ({});\n", values.join(", "));
        }
    }
    statements
}

fn literal(value: ValueRef<'_>) -> String {
    match value {
        ValueRef::Integer(number) => number.to_string(),
        ValueRef::Text(bytes) | ValueRef::Blob(bytes) => format!("'\\x{}'", hex::encode(bytes)),
        _ => "NULL".into(),
    }
}

/// Passes everything on to a store, but migrates in its own way.
struct Migrates<F>(Arc<dyn Store>, F);

type Rebuild<'a> = &'a mut dyn FnMut(&dyn Transaction) -> Verdict;

impl<F> Store for Migrates<F>
where
    F: Fn(&dyn Store, Rebuild<'_>) -> Result<(), StoreError> + Send + Sync,
{
    fn snapshot(&self, job: &mut dyn FnMut(&dyn Snapshot)) -> Result<(), StoreError> {
        self.0.snapshot(job)
    }

    fn transact(&self, project: ProjectId, job: Rebuild<'_>) -> Result<(), StoreError> {
        self.0.transact(project, job)
    }

    fn listen(&self, listener: Listener) -> Result<(), StoreError> {
        self.0.listen(listener)
    }

    fn migrate(&self, rebuild: Rebuild<'_>) -> Result<(), StoreError> {
        self.1(&*self.0, rebuild)
    }
}

/// What the process that is killed does. It says how far it has got.
fn migrate_and_wait(room: &str) -> ! {
    let stall = || loop {
        thread::park();
    };
    let store = Migrates(open(room), move |store: &dyn Store, rebuild: Rebuild<'_>| {
        println!("\nstarted");
        store.migrate(&mut |rows| {
            let verdict = rebuild(rows);
            println!("rebuilt");
            if env::var_os(STALL).is_some() {
                stall();
            }
            verdict
        })
    });
    Room::in_world(Arc::new(store), Scene::in_memory().world).projects().wait().unwrap();
    println!("committed");
    stall()
}

/// Runs the current test again as a process that migrates, and kills it a while after `line`.
fn kill_migration(room: &str, line: &str, delay: Option<Duration>) {
    let mut command = Command::new(env::current_exe().unwrap());
    command.args([thread::current().name().unwrap(), "--exact", "--include-ignored"]);
    command.arg("--nocapture").env_clear().env(ROOM, room).stdout(Stdio::piped());
    if delay.is_none() {
        command.env(STALL, "1");
    }
    let mut child = command.spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    assert!(lines.any(|said| said.unwrap() == line), "it never said {line:?}");
    thread::sleep(delay.unwrap_or_default());
    child.kill().unwrap();
    child.wait().unwrap();
}

fn kills_leave_one_version_whole<V: Version1>() -> Result<()> {
    if let Ok(room) = env::var(ROOM) {
        migrate_and_wait(&room);
    }
    let original = V::new().dump();
    let mut moments = vec![("rebuilt", None), ("committed", Some(Duration::ZERO))];
    for micros in [0, 200, 1_000, 3_000, 10_000] {
        let delay = Some(Duration::from_micros(micros));
        moments.extend([("started", delay), ("rebuilt", delay)]);
    }
    for (line, delay) in moments {
        let copy = V::new();
        kill_migration(&copy.room(), line, delay);
        // Read first: a commit that the server has received may still be under way.
        let rows = copy.dump();
        let store = open(&copy.room());
        let stayed = is_version_1(&*store);
        if stayed {
            assert_eq!(rows, original);
        }
        if delay.is_none() {
            assert!(stayed, "it was killed before its commit");
        }
        if line == "committed" {
            assert!(!stayed, "it was killed after its commit");
        }
        assert_opens_whole(store, 1)?;
    }
    Ok(())
}

#[test]
fn a_kill_leaves_a_file_whole_in_one_version_or_the_other() -> Result<()> {
    kills_leave_one_version_whole::<File>()
}

#[test]
fn every_way_to_open_a_file_migrates_it() -> Result<()> {
    let openers: [fn(String) -> Result<Room>; 3] =
        [Room::open, Room::open_or_create, |file| Ok(Room::new(SqliteStore::open(file)?))];
    for open in openers {
        let file = File::new();
        assert_eq!(open(file.room())?.projects().wait()?[0].name, "shop");
        SqliteStore::open_current(file.room())?;
    }
    Ok(())
}

#[test]
fn a_migration_derives_the_indexes_from_the_rows_alone() -> Result<()> {
    let file = File::new();
    let room = rusqlite::Connection::open(file.room()).unwrap();
    room.execute("UPDATE postings SET data = x''", []).unwrap();
    assert_opens_whole(open(&file.room()), 1)
}

#[test]
fn a_version_1_thread_full_of_chatter_is_one_item() -> Result<()> {
    let file = File::new();
    let room = rusqlite::Connection::open(file.room()).unwrap();
    let add_message = |position: u32, from: &str, to: [&str; 2]| {
        let member = (from == "human").then_some("owner");
        let id = i64::from(position + 1) << 30;
        let insert = "INSERT INTO messages SELECT project, thread, ?, ?, ?, ?, ?, 0, at, 0, \
                      subject, 'x' FROM messages WHERE position = 0";
        room.execute(insert, (position, id, from, member, json!(to).to_string())).unwrap();
    };
    add_message(2, "human", ["api", "web"]);
    for position in 3..28 {
        add_message(position, "api", ["human", "web"]);
    }
    room.execute_batch(
        r#"INSERT INTO deliveries
               SELECT project, thread, position, 'human', id, 'stored' FROM messages
               WHERE position > 2;
           INSERT INTO mailboxes SELECT project, 'human', 25, 0, NULL, NULL FROM threads;
           UPDATE threads SET status = 'open', length = 28,
               participants = '["api","web","human"]'"#,
    )
    .unwrap();

    let project = Room::in_world(open(&file.room()), Scene::in_memory().world).project(None);
    let owner = project.wait()?.vouch("owner", Role::Owner).wait()?;
    let items = owner.waiting_items().wait()?;
    let reasons = Vec::from_iter(items.iter().map(|item| item.reason));
    assert_eq!(reasons, [Reason::Answer, Reason::Withdrawn]);
    assert_eq!(unread(&owner.as_human()), 1);

    let thread = inbox(&owner.as_human())[0].thread_id;
    for (part, unread_after) in [("api", 1), ("web", 2)] {
        owner.project().agent(part)?.reply(ReplyRequest::new(thread, "More")).wait()?;
        assert_eq!(unread(&owner.as_human()), unread_after);
    }
    Ok(())
}

/// The first release wrote this room on 2027-01-04, with each flaw that its rules allowed.
fn flaws_are_mended<V: Version1>() -> Result<()> {
    let copy = V::of(fixture_file(1, "db").with_file_name("version_1_flaws.db"));
    let clock = Scene::in_memory();
    clock.set_clock("2027-01-05T09:00:00Z".parse().unwrap());
    let project = Room::in_world(open(&copy.room()), clock.world).project(None).wait()?;
    let (owner, agent) = (project.vouch("owner", Role::Owner).wait()?, project.agent("main")?);
    let id = |text: &str| text.parse::<EntryId>().unwrap();
    let confirm = |entry| owner.confirm(vec![id(entry)]).wait().map(|it| it[0].state);

    let twin_of_contradicted = "kno_2my7c8e";
    assert_eq!(confirm(twin_of_contradicted)?, State::Contradicted);
    let (minus_one, twin_of_one) = ("kno_4se0zt5", "kno_5m6exft");
    assert_eq!([confirm(twin_of_one)?, confirm(minus_one)?], [State::Candidate, State::Trusted]);

    let (rivals, reported) = (["kno_7b1gg6x", "kno_82bqhq2"], "kno_9wypjcp");
    let recalled = agent.recall(RecallRequest::default()).wait()?.result.entries;
    assert_eq!(
        BTreeMap::from_iter(recalled.iter().map(|it| (it.id, it.disputed))),
        BTreeMap::from(
            [(minus_one, false), (rivals[0], true), (rivals[1], true), (reported, true)]
                .map(|(entry, disputed)| (id(entry), disputed))
        )
    );
    assert!(owner.entry(id(reported)).wait()?.disputes[0].evidence.contains("it broke on Friday"));

    let purged = LearnRequest::new(Kind::Fact, "Secret", "The vault is in /srv/vault");
    let again = agent.learn(purged).wait()?;
    assert_eq!((again.id, again.validation_state), (id("kno_aswy96e"), State::Retired));
    assert!(project.health().wait()?.iter().all(|check| check.ok));
    Ok(())
}

#[test]
fn what_version_1_got_wrong_is_mended_in_a_file() -> Result<()> {
    flaws_are_mended::<File>()
}

on_every_store! {
    fn a_hosts_store_that_asks_for_a_rebuild_gets_the_indexes_that_it_had(s: &Scene) {
        crate::fixture::fill(s)?;
        s.lift_limits();
        // Each of these is more than one batch.
        let long = s.ask("Long", "It begins.");
        for n in 0..=300 {
            s.pass(10 * MINUTE);
            s.web.reply(ReplyRequest::new(long, format!("Reply word{n}"))).wait()?;
            let fact = LearnRequest::new(Kind::Fact, format!("Fact word{n}"), "It holds.");
            s.api.learn(fact).wait()?;
        }
        s.ask("After", "The word300 again.");
        let purged = s.trusted("Secret", "In cents.");
        s.owner.purge(vec![purged], None).wait()?;

        let project = s.owner.project().id();
        let indexes = || -> Result<_> {
            let sizes = s.store.read(project, |tx| tx.all(Tallies::KEY))?[0].corpora;
            let mut found = vec![json!(sizes.map(|size| (size.passages, size.terms)))];
            for words in ["cents", "long", "word0", "word255", "word300"] {
                found.push(json!(s.web.search(SearchRequest::new(words)).wait()?.result));
                found.push(json!(s.web.recall(RecallRequest::new(words)).wait()?.result.entries));
                let filter = EntryFilter { query: Some(words.into()), ..Default::default() };
                let entries = s.owner.entries(filter).wait()?;
                found.push(entries.iter().map(|entry| json!(entry.id)).collect());
            }
            Ok(found)
        };
        let before = indexes()?;
        s.store.write(project, |tx| tx.delete(PostingRun::KEY.is(&Corpus::Mail)))?;
        assert_ne!(indexes()?, before);

        let own = Migrates(s.store.clone(), move |store: &dyn Store, rebuild: Rebuild<'_>| {
            store.transact(project, rebuild)
        });
        Room::in_world(Arc::new(own), s.world.clone()).projects().wait()?;
        assert_eq!(indexes()?, before);
    }
}

#[cfg(feature = "postgres")]
mod postgres {
    use super::*;
    use std::io::Write;

    const SNAPSHOT: &str = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../relayroom-store/src/postgres/snapshots/",
        "relayroom_store__postgres__schema__tests__version_1.snap"
    );

    /// The fixture's rows, in the schema that version 1 made.
    struct Schema(String);

    impl Schema {
        fn psql(&self, statements: &str) -> String {
            let mut command = Command::new("psql");
            command.env_clear().env("PATH", env::var_os("PATH").unwrap());
            command.args(["-XqAt1", "-vON_ERROR_STOP=1", &env::var("TEST_POSTGRES").unwrap()]);
            let mut psql = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
            let input = format!("SET search_path = {}; {statements}", self.0);
            psql.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
            let output = psql.wait_with_output().unwrap();
            assert!(output.status.success());
            String::from_utf8(output.stdout).unwrap()
        }
    }

    impl Version1 for Schema {
        fn of(fixture: PathBuf) -> Self {
            let schema = Self(format!("old_{}", fastrand::u64(..)));
            let snapshot = fs::read_to_string(SNAPSHOT).unwrap();
            let (_header, tables) = snapshot.rsplit_once("---\n").unwrap();
            schema.psql(&format!(
                "CREATE SCHEMA {}; {tables} {}",
                schema.0,
                File::of(fixture).dump()
            ));
            schema
        }

        fn room(&self) -> String {
            format!("{}?schema={}", env::var("TEST_POSTGRES").unwrap(), self.0)
        }

        fn dump(&self) -> String {
            self.psql(
                r"SELECT format('SELECT t::text FROM %I t ORDER BY 1', tablename) FROM pg_tables
                  WHERE schemaname = current_schema() ORDER BY 1 \gexec",
            )
        }
    }

    #[test]
    #[ignore = "needs PostgreSQL"]
    fn hubs_that_start_together_all_open_the_version_1_room_whole() {
        let schema = Schema::new();
        let room = schema.room();
        thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| {
                    let hub = Room::in_world(open(&room), Scene::in_memory().world);
                    assert_eq!(hub.projects().wait().unwrap()[0].name, "shop");
                });
            }
        });
        assert_opens_whole(open(&room), 1).unwrap();
    }

    #[test]
    #[ignore = "needs PostgreSQL"]
    fn what_version_1_got_wrong_is_mended_in_a_schema() -> Result<()> {
        flaws_are_mended::<Schema>()
    }

    #[test]
    #[ignore = "needs PostgreSQL"]
    fn a_kill_leaves_a_schema_whole_in_one_version_or_the_other() -> Result<()> {
        kills_leave_one_version_whole::<Schema>()
    }
}
