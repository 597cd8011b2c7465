//! A deleted row stays in its table's file until the table is written anew.

use super::{ANSWER_TIME, Connection, PATIENCE};
use crate::{StoreError, records::TABLES};
use std::time::{Duration, Instant};

const REWRITE_TIME: Duration = Duration::from_hours(1);
const POLL: Duration = Duration::from_millis(50);

/// It changes the connection's settings, and so uses it up.
pub(super) fn rewrite_tables(connection: Connection) -> Result<(), StoreError> {
    outwait_older_snapshots(&connection)?;
    // Every query of a table queues behind this while it waits for that table's lock.
    connection.run("SET lock_timeout = '2s'", ANSWER_TIME)?;
    for table in TABLES.iter().map(|table| table.name) {
        let file =
            || connection.run(&format!("SELECT pg_relation_filenode('{table}')"), ANSWER_TIME);
        let before = file()?;
        connection.run(&format!("VACUUM FULL {table}"), REWRITE_TIME).map_err(
            |error| match error {
                StoreError::Busy => {
                    StoreError::Unavailable(format!("another session has locked the table {table}"))
                }
                error => error,
            },
        )?;
        // Without the right, it only warns.
        if file()? == before {
            let cause = "only the role that owns the room's tables can rewrite them";
            return Err(StoreError::Unavailable(cause.into()));
        }
    }
    Ok(())
}

/// A rewrite keeps every row that a running transaction, a standby or a slot may still want.
fn outwait_older_snapshots(connection: &Connection) -> Result<(), StoreError> {
    let now = connection.run("SELECT pg_current_xact_id()::xid", ANSWER_TIME)?.unwrap_or_default();
    let older = format!(
        "SELECT holder FROM (
            SELECT 'process ' || pid, backend_xid FROM pg_stat_activity
            UNION ALL SELECT 'process ' || pid, backend_xmin FROM pg_stat_activity
                WHERE datname IS NULL OR datname = current_database()
            UNION ALL SELECT 'prepared transaction ' || gid, transaction FROM pg_prepared_xacts
            UNION ALL SELECT 'replication slot ' || slot_name, xmin FROM pg_replication_slots
        ) AS holders (holder, oldest) WHERE oldest IS NOT NULL AND age(oldest) > age('{now}'::xid)"
    );
    let deadline = Instant::now() + PATIENCE;
    while let Some(holder) = connection.run(&older, ANSWER_TIME)? {
        if Instant::now() > deadline {
            let cause = format!("PostgreSQL keeps deleted rows for its {holder}, until that ends");
            return Err(StoreError::Unavailable(cause));
        }
        std::thread::sleep(POLL);
    }
    Ok(())
}
