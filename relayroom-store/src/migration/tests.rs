//! Each test runs on both databases.

use super::{Step, in_order};
use crate::records::Mailbox;
use crate::{Name, ProjectId, Record, Store, StoreError, Table, Transaction, Verdict};
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
use std::thread;

type Outcome = Result<(), StoreError>;
type Rebuild<'a> = &'a mut dyn FnMut(&dyn Transaction) -> Verdict;

const PROJECT: ProjectId = ProjectId::from_bits(7);

/// An empty database, and what differs between the two.
trait Database: Sync + Sized {
    type Store: Store;

    /// The snapshot of what the first release created.
    const VERSION_1: &str;

    fn empty() -> Self;
    fn open(&self) -> Result<Self::Store, StoreError>;
    fn open_current(&self) -> Result<Self::Store, StoreError>;
    fn create(&self) -> Result<Self::Store, StoreError>;
    /// Creates a room of version 1 from these statements.
    fn create_version_1(&self, statements: &str);
    fn run(store: &Self::Store, statements: &str) -> Outcome;
    fn set_version(store: &Self::Store, version: u32) -> Outcome;
    fn definition(table: &Table) -> String;
    /// Every table, column and index, a line each.
    fn describe(store: &Self::Store) -> Result<String, StoreError>;
    fn migrate_by(store: &Self::Store, steps: &[Step], rebuild: Rebuild<'_>) -> Outcome;

    fn version_1() -> Self {
        let database = Self::empty();
        let (_header, statements) = Self::VERSION_1.rsplit_once("---\n").unwrap();
        database.create_version_1(statements);
        database
    }
}

#[allow(unreachable_pub, dead_code)]
mod before {
    table! {
        Note in "notes", wide: false {
            number: u32,
            topic: String,
            body: String,
        }
        KEY(number: u32);
        BY_NUMBER(number: u32);
    }
}

#[allow(unreachable_pub, dead_code)]
mod after {
    table! {
        Note in "notes", wide: false {
            number: u32,
            due: Option<u32>,
            label: String,
            topic: String,
            rank: i64,
            hash: Box<[u8]>,
            author: Option<String>,
            body: String,
        }
        KEY(number: u32);
        BY_TOPIC(topic: String, rank: i64, number: u32);
        BY_DUE(due: u32, number: u32);
        BY_NUMBER(number: u32);
    }

    table! {
        Tag in "tags", wide: true {
            number: u32,
            word: String,
            remark: String,
        }
        KEY(number: u32);
        BY_WORD(word: String, number: u32);
    }
}

/// Out of order, as the steps of several versions would be.
fn every_kind_of_step() -> Vec<Step> {
    use after::{Note, Tag};
    in_order(vec![
        Step::Rebuild,
        Step::add_index(Note::BY_DUE),
        Step::add_index(Note::BY_TOPIC),
        Step::add_table::<Tag>(),
        Step::add_column::<Tag>("remark", String::new()),
        Step::add_index(Tag::BY_WORD),
        Step::add_column::<Note>("due", None::<u32>),
        Step::add_column::<Note>("label", String::from("it's \\ 새")),
        Step::add_column::<Note>("rank", -1_i64),
        Step::add_column::<Note>("hash", Box::<[u8]>::from([0, 255])),
        Step::add_column::<Note>("author", String::from("nobody")),
        Step::Rebuild,
    ])
}

/// A room that says it has version 1, with one note in the table as it was before.
fn room_with_a_note<D: Database>(database: &D) -> Result<D::Store, StoreError> {
    let store = database.create()?;
    D::run(&store, &D::definition(before::Note::TABLE))?;
    let note = before::Note { number: 1, topic: "tax".into(), body: "Later.".into() };
    (&store as &dyn Store).write(PROJECT, |tx| tx.put(&note))?;
    D::set_version(&store, 1)?;
    Ok(store)
}

/// If this fails, a declaration has changed and `history` lacks its step.
fn a_migrated_version_1_room_has_the_schema_of_a_new_one<D: Database>() -> Outcome {
    let old = D::version_1();
    let migrated = old.open()?;
    migrated.migrate(&mut |_| Verdict::Commit)?;
    let new = D::empty();
    assert_same_lines(&D::describe(&migrated)?, &D::describe(&new.create()?)?);
    old.open_current().map(drop)
}

fn every_kind_of_step_gives_the_declared_schema<D: Database>() -> Outcome {
    let old = D::empty();
    let migrated = room_with_a_note(&old)?;
    D::migrate_by(&migrated, &every_kind_of_step(), &mut |_| Verdict::Commit)?;

    let new = D::empty();
    let declared = new.create()?;
    D::run(&declared, &D::definition(after::Note::TABLE))?;
    D::run(&declared, &D::definition(after::Tag::TABLE))?;
    assert_same_lines(&D::describe(&migrated)?, &D::describe(&declared)?);
    Ok(())
}

fn old_rows_get_the_values_of_new_columns_before_the_one_rebuild<D: Database>() -> Outcome {
    let database = D::empty();
    room_with_a_note(&database)?;
    let mut seen = Vec::new();
    D::migrate_by(&database.open()?, &every_kind_of_step(), &mut |rows| {
        let by_topic = after::Note::BY_TOPIC.is(&"tax".into());
        seen.extend(crate::Reader::new(rows, PROJECT).all(by_topic).unwrap());
        Verdict::Commit
    })?;
    let expected = after::Note {
        number: 1,
        due: None,
        label: "it's \\ 새".into(),
        topic: "tax".into(),
        rank: -1,
        hash: [0, 255].into(),
        author: Some("nobody".into()),
        body: "Later.".into(),
    };
    assert_eq!(seen, [expected]);
    Ok(())
}

fn a_failed_rebuild_undoes_every_step_and_can_be_run_again<D: Database>() -> Outcome {
    let database = D::empty();
    let store = room_with_a_note(&database)?;
    let before = D::describe(&store)?;
    D::migrate_by(&store, &every_kind_of_step(), &mut |_| Verdict::Rollback)?;
    assert_same_lines(&D::describe(&store)?, &before);
    assert_eq!(database.open_current().err(), Some(StoreError::Older(1)));

    D::migrate_by(&store, &every_kind_of_step(), &mut |_| Verdict::Commit)?;
    database.open_current().map(drop)
}

fn openers_that_start_together_migrate_once<D: Database>() -> Outcome {
    let database = D::version_1();
    let rebuilds = AtomicU32::new(0);
    let start = || {
        let store: &dyn Store = &database.open()?;
        store.migrate(&mut |_| {
            rebuilds.fetch_add(1, SeqCst);
            Verdict::Commit
        })?;
        store.write(PROJECT, |tx| tx.put(&Mailbox::empty(&Name::main())))
    };
    thread::scope(|scope| {
        let openers: Vec<_> = (0..6).map(|_| scope.spawn(start)).collect();
        openers.into_iter().try_for_each(|opener| opener.join().unwrap())
    })?;
    assert_eq!(rebuilds.into_inner(), 1);
    Ok(())
}

fn a_room_of_another_version_refuses_reads_and_writes<D: Database>() -> Outcome {
    let database = D::empty();
    let opened = database.create()?;
    let store: &dyn Store = &opened;
    for (version, refusal) in [(1, StoreError::Older(1)), (99, StoreError::Newer(99))] {
        D::set_version(&opened, version)?;
        assert_eq!(store.read(PROJECT, |tx| tx.all(Mailbox::KEY)), Err(refusal.clone()));
        let mailbox = Mailbox::empty(&Name::main());
        assert_eq!(store.write(PROJECT, |tx| tx.put(&mailbox)), Err(refusal));
    }
    Ok(())
}

#[track_caller]
fn assert_same_lines(migrated: &str, expected: &str) {
    let only_in = |one: &'_ str, other: &str| -> Vec<String> {
        one.lines().filter(|line| other.lines().all(|it| it != *line)).map(Into::into).collect()
    };
    assert!(expected.contains("postings"), "{expected}");
    assert_eq!(only_in(expected, migrated), [""; 0], "the migrated room lacks these");
    assert_eq!(only_in(migrated, expected), [""; 0], "only the migrated room has these");
}

#[test]
#[should_panic = "label cannot hold Null"]
fn a_new_column_needs_a_value_that_it_can_hold() {
    Step::add_column::<after::Note>("label", None::<String>);
}

macro_rules! tests_on {
    ($database:ty $(, #[$attribute:meta])?) => {
        tests_on!(@each [$(#[$attribute])?] $database;
            a_migrated_version_1_room_has_the_schema_of_a_new_one
            every_kind_of_step_gives_the_declared_schema
            old_rows_get_the_values_of_new_columns_before_the_one_rebuild
            a_failed_rebuild_undoes_every_step_and_can_be_run_again
            openers_that_start_together_migrate_once
            a_room_of_another_version_refuses_reads_and_writes
        );
    };
    (@each $attributes:tt $database:ty; $($test:ident)+) => {
        $(tests_on!(@one $attributes $database; $test);)+
    };
    (@one [$($attribute:tt)*] $database:ty; $test:ident) => {
        #[test]
        $($attribute)*
        fn $test() -> Outcome {
            super::$test::<$database>()
        }
    };
}

#[cfg(feature = "postgres")]
mod postgres;
#[cfg(feature = "sqlite")]
mod sqlite;
