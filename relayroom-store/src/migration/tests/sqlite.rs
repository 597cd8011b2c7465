use super::*;
use crate::{SqliteStore, sql, sqlite::schema::DIALECT};
use std::{fs, path::PathBuf};

/// A column's place and default are left out: every statement names all of its columns.
const DESCRIBE: &str = r#"
    SELECT group_concat(line, char(10)) FROM (
        SELECT concat_ws(' ', t.name, t.wr, t.strict, c.name, c.type, c."notnull", c.pk) AS line
            FROM pragma_table_list t, pragma_table_info(t.name) c WHERE t.schema = 'main'
        UNION ALL SELECT sql FROM sqlite_schema WHERE type = 'index'
    )"#;

struct File(tempfile::TempDir);

impl File {
    fn path(&self) -> PathBuf {
        self.0.path().join("room.db")
    }
}

impl Database for File {
    type Store = SqliteStore;

    const VERSION_1: &str = include_str!(
        "../../sqlite/snapshots/relayroom_store__sqlite__schema__tests__version_1.snap"
    );

    fn empty() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn open(&self) -> Result<SqliteStore, StoreError> {
        SqliteStore::open(self.path())
    }

    fn open_current(&self) -> Result<SqliteStore, StoreError> {
        SqliteStore::open_current(self.path())
    }

    fn create(&self) -> Result<SqliteStore, StoreError> {
        SqliteStore::open_or_create(self.path())
    }

    fn create_version_1(&self, statements: &str) {
        let all = format!(
            "PRAGMA journal_mode = WAL; BEGIN; {statements}
             PRAGMA application_id = 0x52526f6f; PRAGMA user_version = 1; COMMIT"
        );
        rusqlite::Connection::open(self.path()).unwrap().execute_batch(&all).unwrap();
    }

    fn run(store: &SqliteStore, statements: &str) -> Outcome {
        store.run_sql(statements, "SELECT ''").map(drop)
    }

    fn set_version(store: &SqliteStore, version: u32) -> Outcome {
        Self::run(store, &format!("PRAGMA user_version = {version}"))
    }

    fn definition(table: &Table) -> String {
        sql::create(table, &DIALECT)
    }

    fn describe(store: &SqliteStore) -> Result<String, StoreError> {
        store.run_sql("", DESCRIBE)
    }

    fn migrate_by(store: &SqliteStore, steps: &[Step], rebuild: Rebuild<'_>) -> Outcome {
        store.migrate_by(&|_| steps.into(), rebuild)
    }
}

tests_on!(File);

#[test]
fn a_copy_of_the_old_room_replaces_what_a_killed_migration_left() -> Outcome {
    let file = File::version_1();
    let copy = file.path().with_added_extension("v1.backup");
    let draft = copy.with_added_extension("123.partial");
    fs::write(&copy, "out of date")?;
    fs::write(&draft, "half")?;
    file.open()?.migrate(&mut |_| Verdict::Commit)?;
    assert_eq!(SqliteStore::open_current(copy).err(), Some(StoreError::Older(1)));
    assert!(!draft.exists());
    Ok(())
}
