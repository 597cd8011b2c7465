//! The tests that every [`Store`] must pass. [`conformance!`](crate::conformance!) runs them.

use crate::records::{Delivery, LedgerRow, Mailbox, Stage, TABLES};
use crate::*;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, mpsc};
use std::{thread, time::Duration};

/// Declares one test for each rule of the storage contract. The expression must give a new, empty
/// store and whatever has to outlive it, such as its temporary folder. Attributes for the tests,
/// such as `#[ignore]`, may follow it.
///
/// ```
/// mod in_memory {
///     relayroom_store::conformance!((relayroom_store::MemoryStore::new(), ()));
/// }
/// ```
#[macro_export]
macro_rules! conformance {
    ($new:expr $(, #[$attribute:meta])*) => {
        $crate::conformance!(@each [$(#[$attribute])*] $new;
            every_table_keeps_any_value
            a_put_replaces_the_row_in_every_index
            selects_follow_index_order_bounds_and_limits
            a_writer_finds_by_key_what_it_and_earlier_writers_left
            an_index_leaves_out_null
            a_delete_takes_exactly_its_range
            projects_are_apart
            a_failed_job_leaves_nothing
            a_failed_attempt_fails_alone
            a_failed_attempt_is_undone_whatever_it_has_read
            a_panicking_job_leaves_nothing
            writers_are_serial_and_fail_alone
            a_snapshot_never_sees_half_a_write
            hints_follow_commits_only
        );
    };
    (@each $attributes:tt $new:expr; $($rule:ident)+) => {
        $($crate::conformance!(@one $attributes $new; $rule);)+
    };
    (@one [$($attribute:tt)*] $new:expr; $rule:ident) => {
        #[test]
        $($attribute)*
        fn $rule() -> Result<(), $crate::StoreError> {
            let (store, _keep) = $new;
            $crate::conformance::$rule(&store)
        }
    };
}

type Outcome = Result<(), StoreError>;

const HERE: ProjectId = ProjectId::from_bits(1);
const THERE: ProjectId = ProjectId::from_bits(2);

fn delivery(number: u32, stage: Stage) -> Delivery {
    let (thread, message) = (ThreadId::new(1, 0), MessageId::new(number, 0));
    Delivery {
        fyi: false,
        given_to: None,
        reason: None,
        shown_to: Vec::new(),
        thread,
        position: number,
        part: Name::main(),
        message,
        stage,
    }
}

fn deliver(store: &dyn Store, project: ProjectId, numbers: &[u32]) -> Outcome {
    store.write(project, |tx| numbers.iter().try_for_each(|&n| tx.put(&delivery(n, Stage::Stored))))
}

fn positions<C>(store: &dyn Store, query: Query<Delivery, C>) -> Result<Vec<u32>, StoreError> {
    store.read(HERE, |tx| Ok(tx.all(query)?.iter().map(|row| row.position).collect()))
}

fn unread(tx: &Reader<'_>, part: &Name) -> Result<u32, StoreError> {
    Ok(tx.first(Mailbox::KEY.is(part))?.map_or(0, |mailbox| mailbox.unread))
}

fn count_one(tx: &Writer<'_>, part: &Name) -> Outcome {
    tx.put(&Mailbox { unread: unread(tx, part)? + 1, ..Mailbox::empty(part) })
}

/// Extreme numbers, NUL, non-ASCII text and arbitrary bytes come back as they went in.
pub fn every_table_keeps_any_value(store: &dyn Store) -> Outcome {
    for table in TABLES {
        let sample = |column: &ColumnSpec| match column.holds {
            ColumnType::Integer => Value::Integer(i64::MIN),
            ColumnType::Text => Value::Text("a\0b\r'\"; --\\x00 마이그레이션 🦀".into()),
            ColumnType::Bytes => Value::Bytes([0, 255, 1].as_slice().into()),
        };
        let row: Vec<_> = table.columns.iter().map(sample).collect();
        store.transact(HERE, &mut |rows| {
            assert_eq!(rows.put(HERE, table, &row), Ok(()));
            Verdict::Commit
        })?;
        let mut found = Vec::new();
        let selects: Vec<_> =
            (0..table.indexes.len()).map(|index| Select::all(table, index)).collect();
        store.snapshot(&mut |rows| {
            let mut keep =
                |row: &dyn Row| row.values(table.columns.len()).map(|values| found.push(values));
            assert_eq!(rows.select(HERE, &selects, &mut keep), Ok(()));
        })?;
        assert_eq!(found, vec![row; selects.len()], "{}", table.name);
    }
    Ok(())
}

/// The old row is gone from every index, also for the transaction that replaced it.
pub fn a_put_replaces_the_row_in_every_index(store: &dyn Store) -> Outcome {
    deliver(store, HERE, &[1])?;
    store.write(HERE, |tx| {
        tx.put(&delivery(1, Stage::Read))?;
        assert_eq!(tx.all(Delivery::KEY)?, [delivery(1, Stage::Read)]);
        assert_eq!(tx.all(Delivery::BY_PART)?, [delivery(1, Stage::Read)]);
        Ok(())
    })
}

/// Rows come in index order, within bounds, up to the limit, one select after another.
pub fn selects_follow_index_order_bounds_and_limits(store: &dyn Store) -> Outcome {
    use std::ops::Bound::{Excluded, Unbounded};
    deliver(store, HERE, &[3, 10, 1, 4, 2])?;
    let thread = || Delivery::KEY.is(&ThreadId::new(1, 0));
    assert_eq!(positions(store, thread())?, [1, 2, 3, 4, 10]);
    assert_eq!(positions(store, thread().descending().limit(2))?, [10, 4]);
    assert_eq!(positions(store, thread().within(2..4))?, [2, 3]);
    assert_eq!(positions(store, thread().within(2..=4).descending())?, [4, 3, 2]);
    assert_eq!(positions(store, thread().within((Excluded(3), Unbounded)))?, [4, 10]);
    assert_eq!(positions(store, thread().within((Excluded(9), Excluded(2))))?, [0; 0]);
    assert_eq!(positions(store, thread().limit(0))?, [0; 0]);
    let several = store.read(HERE, |tx| tx.gather([4, 7, 1].map(|n| thread().is(&n))))?;
    assert_eq!(several, [4, 1].map(|n| delivery(n, Stage::Stored)));
    Ok(())
}

/// However often a table has been looked at, and whether it is small or large.
pub fn a_writer_finds_by_key_what_it_and_earlier_writers_left(store: &dyn Store) -> Outcome {
    let thread = || Delivery::KEY.is(&ThreadId::new(1, 0));
    for rows in [10, 600] {
        deliver(store, HERE, &Vec::from_iter((0..rows).step_by(2)))?;
        store.write(HERE, |tx| -> Outcome {
            for number in (0..rows).rev() {
                let stored = (number % 2 == 0).then(|| delivery(number, Stage::Stored));
                assert_eq!(tx.first(thread().is(&number))?, stored);
                tx.put(&delivery(number, Stage::Read))?;
            }
            assert_eq!(
                tx.all(thread())?,
                Vec::from_iter((0..rows).map(|n| delivery(n, Stage::Read)))
            );
            tx.delete(thread())
        })?;
    }
    Ok(())
}

/// A row that is null in one of an index's columns is not in that index.
pub fn an_index_leaves_out_null(store: &dyn Store) -> Outcome {
    let row = |number, entry| LedgerRow {
        number,
        entry,
        at: Time::default(),
        action: String::new(),
        from: None,
        to: None,
        actor: String::new(),
        overridden: false,
        subject: None,
    };
    let rows = [row(1, None), row(2, Some(EntryId::new(1, 0)))];
    store.write(HERE, |tx| rows.iter().try_for_each(|row| tx.put(row)))?;
    assert_eq!(store.read(HERE, |tx| tx.all(LedgerRow::KEY))?, rows);
    assert_eq!(store.read(HERE, |tx| tx.all(LedgerRow::BY_ENTRY))?, rows[1..]);
    Ok(())
}

/// A delete through one index removes those rows, and no others, from all.
pub fn a_delete_takes_exactly_its_range(store: &dyn Store) -> Outcome {
    deliver(store, HERE, &[1, 2, 3])?;
    let stored = Delivery::BY_PART.is(&Name::main()).is(&Stage::Stored);
    store.write(HERE, |tx| tx.delete(stored.within(MessageId::numbered(2))))?;
    assert_eq!(positions(store, Delivery::KEY)?, [1, 3]);
    Ok(())
}

/// Equal keys in two projects are different rows.
pub fn projects_are_apart(store: &dyn Store) -> Outcome {
    deliver(store, HERE, &[1])?;
    deliver(store, THERE, &[1, 2])?;
    assert_eq!(positions(store, Delivery::BY_PART)?, [1]);
    store.write(THERE, |tx| tx.delete(Delivery::KEY))?;
    assert_eq!(positions(store, Delivery::KEY)?, [1]);
    Ok(())
}

fn change_everything(tx: &Writer<'_>) -> Outcome {
    tx.put(&delivery(1, Stage::Read))?;
    tx.put(&delivery(3, Stage::Stored))?;
    tx.delete(Delivery::KEY.is(&ThreadId::new(1, 0)).is(&2))
}

/// Inserts, updates and deletes are all undone.
pub fn a_failed_job_leaves_nothing(store: &dyn Store) -> Outcome {
    deliver(store, HERE, &[1, 2])?;
    let failed: Outcome = store.write(HERE, |tx| change_everything(tx).and(Err(StoreError::Busy)));
    assert_eq!(failed, Err(StoreError::Busy));
    assert_eq!(positions(store, Delivery::BY_PART.is(&Name::main()).is(&Stage::Stored))?, [1, 2]);
    Ok(())
}

/// What came before it and after it in the transaction is kept.
pub fn a_failed_attempt_fails_alone(store: &dyn Store) -> Outcome {
    deliver(store, HERE, &[1])?;
    store.write(HERE, |tx| {
        tx.attempt(|tx| tx.put(&delivery(2, Stage::Stored)))?;
        let failed: Outcome = tx.attempt(|tx| change_everything(tx).and(Err(StoreError::Busy)));
        assert_eq!(failed, Err(StoreError::Busy));
        tx.attempt(|tx| tx.put(&delivery(4, Stage::Stored)))
    })?;
    assert_eq!(
        positions(store, Delivery::BY_PART.is(&Name::main()).is(&Stage::Stored))?,
        [1, 2, 4]
    );
    Ok(())
}

/// Attempts nest, and reading between writes does not make any of them stick.
pub fn a_failed_attempt_is_undone_whatever_it_has_read(store: &dyn Store) -> Outcome {
    let part = Name::main();
    let count = |tx: &Writer<'_>| count_one(tx, &part);
    let look = |tx: &Writer<'_>| tx.all(Delivery::BY_PART).map(drop);
    let total = store.write(HERE, |tx| {
        for (outer, inner) in [(true, true), (true, false), (false, true), (false, false)] {
            let verdict = |keeps| if keeps { Ok(()) } else { Err(StoreError::Busy) };
            let outcome = tx.attempt(|tx| {
                let nested = tx.attempt(|tx| count(tx).and(look(tx)).and(verdict(inner)));
                assert_eq!(nested, verdict(inner));
                count(tx).and(verdict(outer))
            });
            assert_eq!(outcome, verdict(outer));
        }
        unread(tx, &part)
    })?;
    assert_eq!((total, store.read(HERE, |tx| unread(tx, &part))?), (3, 3));
    Ok(())
}

/// The panic reaches the caller, and the store goes on working.
pub fn a_panicking_job_leaves_nothing(store: &dyn Store) -> Outcome {
    deliver(store, HERE, &[1, 2])?;
    let job = || store.write(HERE, |tx| change_everything(tx).map(|()| panic!("on purpose")));
    assert!(catch_unwind(AssertUnwindSafe(job)).is_err());
    deliver(store, HERE, &[5])?;
    assert_eq!(
        positions(store, Delivery::BY_PART.is(&Name::main()).is(&Stage::Stored))?,
        [1, 2, 5]
    );
    Ok(())
}

/// No update is lost among threads, and a job that fails does not harm those beside it.
pub fn writers_are_serial_and_fail_alone(store: &dyn Store) -> Outcome {
    let writer = || {
        for round in 0..50 {
            let verdict = if round % 2 == 0 { Ok(()) } else { Err(StoreError::Busy) };
            let job = |tx: &Writer<'_>| count_one(tx, &Name::main()).and(verdict.clone());
            assert_eq!(store.write(HERE, job), verdict);
        }
    };
    thread::scope(|scope| (0..8).for_each(|_| drop(scope.spawn(writer))));
    assert_eq!(store.read(HERE, |tx| unread(tx, &Name::main()))?, 8 * 25);
    Ok(())
}

/// Two rows that are always written together are always read as equal.
pub fn a_snapshot_never_sees_half_a_write(store: &dyn Store) -> Outcome {
    let pair = [Name::main(), Name::human()];
    thread::scope(|scope| {
        let count_both = |tx: &Writer<'_>| pair.iter().try_for_each(|part| count_one(tx, part));
        let writer = scope.spawn(move || (0..200).try_for_each(|_| store.write(HERE, count_both)));
        while !writer.is_finished() {
            store.read(HERE, |tx| -> Outcome {
                let first = unread(tx, &pair[0])?;
                thread::yield_now();
                assert_eq!(first, unread(tx, &pair[1])?);
                Ok(())
            })?;
        }
        writer.join().expect("the writer does not panic")
    })
}

/// A listener hears of a commit, and not of a rollback.
pub fn hints_follow_commits_only(store: &dyn Store) -> Outcome {
    let (sender, heard) = mpsc::channel();
    store.listen(Arc::new(move |hint| drop(sender.send(hint.clone()))))?;
    for (part, verdict) in [(Name::human(), Err(StoreError::Busy)), (Name::main(), Ok(()))] {
        let job = |tx: &Writer<'_>| {
            tx.hint(Some(&part));
            verdict.clone()
        };
        assert_eq!(store.write(HERE, job), verdict);
    }
    let first = heard.recv_timeout(Duration::from_secs(10));
    assert_eq!(first, Ok(Hint { project: HERE, part: Some(Name::main()) }));
    Ok(())
}
