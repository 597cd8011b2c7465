//! Bringing a room from an earlier release up to date.

use super::{Connection, backup, schema, turn::Turns};
use crate::StoreError;
use std::path::Path;

/// The statements that take a room from each version to the next, starting at version 1.
pub(super) const MIGRATIONS: [&str; crate::SCHEMA_VERSION as usize - 1] = [];

/// Of several processes that start together, the first copies the room and migrates it in one
/// transaction, and the others then find nothing to do.
pub(super) fn migrate(
    connection: &Connection,
    path: &Path,
    turns: &Turns,
    migrations: &[&str],
) -> Result<(), StoreError> {
    let _turn = turns.take()?;
    let version = schema::version(connection)?;
    let pending = migrations.get(version as usize - 1..).ok_or(StoreError::Newer(version))?;
    if pending.is_empty() {
        return Ok(());
    }
    // One from an attempt that failed may be out of date by now.
    let copy = path.with_added_extension(format!("v{version}.backup"));
    let _ = std::fs::remove_file(&copy);
    backup::write(connection, &copy)?;

    let (steps, latest) = (pending.join(";\n"), migrations.len() + 1);
    connection
        .run_all(&format!("BEGIN IMMEDIATE; {steps}; PRAGMA user_version = {latest}; COMMIT"))
        .inspect_err(|_| drop(connection.run("ROLLBACK")))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::SqliteStore;

    const STEPS: [&str; 2] = ["CREATE TABLE runs (n)", "INSERT INTO runs VALUES (1)"];

    fn run(path: &Path, migrations: &[&str]) -> Result<(), StoreError> {
        migrate(
            &Connection::open(path)?,
            path,
            &Turns::new(&path.with_extension("db-sync")),
            migrations,
        )
    }

    fn number(path: &Path, sql: &str) -> Result<u32, StoreError> {
        Connection::open(path)?.number(sql)
    }

    #[test]
    fn openers_that_start_together_migrate_once_after_a_copy() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("room.db");
        drop(SqliteStore::open_or_create(&path).unwrap());
        std::thread::scope(|scope| {
            (0..8).for_each(|_| drop(scope.spawn(|| run(&path, &STEPS).unwrap())))
        });
        assert_eq!(
            (number(&path, "SELECT count(*) FROM runs"), number(&path, "PRAGMA user_version")),
            (Ok(1), Ok(3))
        );
        assert!(SqliteStore::open(folder.path().join("room.db.v1.backup")).is_ok());
        assert_eq!(run(&path, &STEPS[..1]), Err(StoreError::Newer(3)));
    }

    #[test]
    fn a_migration_that_fails_changes_nothing_and_can_be_run_again() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("room.db");
        drop(SqliteStore::open_or_create(&path).unwrap());
        assert!(run(&path, &[STEPS[0], "not sql"]).is_err());
        assert!(
            number(&path, "SELECT count(*) FROM runs").is_err() && SqliteStore::open(&path).is_ok()
        );
        assert_eq!(run(&path, &STEPS), Ok(()));
    }
}
