//! Every table of a room.

mod activity;
mod ci;
mod event;
mod files;
mod index;
mod knowledge;
mod mail;
mod project;
mod rate;
mod roster;
mod wake;

pub use {
    activity::*, ci::*, event::*, files::*, index::*, knowledge::*, mail::*, project::*, rate::*,
    roster::*, wake::*,
};

use crate::{Record, Table};

/// Every table, for creating a schema or copying a project.
pub const TABLES: &[&Table] = &[
    Listing::TABLE,
    Project::TABLE,
    Tallies::TABLE,
    Day::TABLE,
    Member::TABLE,
    Session::TABLE,
    RateMeter::TABLE,
    LedgerRow::TABLE,
    Part::TABLE,
    Connection::TABLE,
    Token::TABLE,
    Mailbox::TABLE,
    Thread::TABLE,
    Message::TABLE,
    Delivery::TABLE,
    Task::TABLE,
    Work::TABLE,
    WakeState::TABLE,
    Entry::TABLE,
    SignalRow::TABLE,
    Dispute::TABLE,
    Offer::TABLE,
    SourcedRule::TABLE,
    FileSlot::TABLE,
    FileVersion::TABLE,
    Deferred::TABLE,
    Mention::TABLE,
    Edit::TABLE,
    Handout::TABLE,
    Recall::TABLE,
    Event::TABLE,
    Failure::TABLE,
    Proposal::TABLE,
    CiKey::TABLE,
    CheckMapping::TABLE,
    CheckReport::TABLE,
    Nonce::TABLE,
    PostingRun::TABLE,
    Meaning::TABLE,
    Repository::TABLE,
    Branch::TABLE,
    Rivalry::TABLE,
];
