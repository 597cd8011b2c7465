use super::TokenUse;
use crate::{EntryId, Name, ProjectId, Time};
use relayroom_trust::State;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

table! {
    /// A project's line in the room's list, kept under [`ProjectId::ROOM`].
    Listing in "listings", wide: false {
        /// The project.
        id: ProjectId,
        /// Its name.
        name: String,
    }
    KEY(id: ProjectId);
}

table! {
    /// What a project is. It has one such row.
    Project in "projects", wide: false {
        /// Its name.
        name: String,
        /// When it was made.
        created_at: Time,
        /// The part that gets mail which names no recipient.
        main: Name,
        /// The settings that an owner has changed.
        settings: Settings,
        /// When somebody asked to replace a lost owner key, while that request stands.
        recovery_requested_at: Option<Time>,
        /// The latest date on any block, by which a clock that was wrong is noticed.
        last_block_at: Option<Time>,
        /// When the next [`Deferred`](super::Deferred) text can become an entry.
        deferred_until: Option<Time>,
    }
    KEY();
}

words! {
    /// A number that an owner can set for a project.
    Setting {
        /// Distinct issuers whose support promotes a candidate.
        IssuersRequired = "issuers-required",
        /// Days for which a contradiction blocks promotion.
        ContradictionWindowDays = "contradiction-window-days",
        /// Contradictions by one part.
        ContradictionsPerDay = "contradictions-per-day",
        /// Demotions by all parts together.
        ProjectContradictionsPerDay = "project-contradictions-per-day",
        /// New candidates from one part.
        CandidatesPerHour = "candidates-per-hour",
        /// Messages from one part.
        MessagesPerMinute = "messages-per-minute",
        /// Events from one part.
        EventsPerMinute = "events-per-minute",
        /// Recipients that one message may name.
        MaxRecipients = "max-recipients",
        /// Ordinary wakes of one part.
        WakesPerHour = "wakes-per-hour",
        /// Urgent wakes of one part, beyond its ordinary ones.
        UrgentWakesPerHour = "urgent-wakes-per-hour",
        /// Wakes that one thread may cause.
        ThreadWakesPerHour = "thread-wakes-per-hour",
    }
}

/// The settings that differ from their defaults.
pub type Settings = BTreeMap<Setting, u32>;

table! {
    /// A project's running totals. It has one such row, so no total needs a scan.
    #[derive(Default)]
    Tallies in "tallies", wide: false {
        /// The number of the latest thread.
        threads: u32,
        /// The number of the latest message.
        messages: u32,
        /// Rises whenever a thread changes, and so orders threads.
        thread_changes: u32,
        /// The number of the latest entry.
        entries: u32,
        /// The number of the latest signal.
        signals: u32,
        /// The number of the latest recall.
        recalls: u32,
        /// The number of the latest event.
        events: u32,
        /// The number of the latest proposal.
        proposals: u32,
        /// The number of the latest ledger row.
        ledger_rows: u32,
        /// Entries in each state.
        states: StateCounts,
        /// The size of each [`Corpus`](super::Corpus), in the order of its variants.
        corpora: [CorpusSize; 3],
        /// A random number that changes with every [`Meaning`](super::Meaning), for their caches.
        meanings_stamp: i64,
        /// Figures on how well knowledge works.
        learning: Learning,
        /// Model tokens that agents have reported.
        usage: TokenUse,
        /// The start of the latest [`Day`](super::Day).
        day: Time,
    }
    KEY();
}

/// How many entries are in each state.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct StateCounts {
    /// Candidates.
    pub candidate: u32,
    /// Trusted entries.
    pub trusted: u32,
    /// Contradicted entries.
    pub contradicted: u32,
    /// Retired entries.
    pub retired: u32,
}

impl StateCounts {
    /// The count for one state.
    pub fn of(&mut self, state: State) -> &mut u32 {
        match state {
            State::Candidate => &mut self.candidate,
            State::Trusted => &mut self.trusted,
            State::Contradicted => &mut self.contradicted,
            State::Retired => &mut self.retired,
        }
    }
}

/// What ranking needs to know of a whole corpus.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct CorpusSize {
    /// Entries, or messages.
    pub passages: u32,
    /// Terms in all of them.
    pub terms: u64,
    /// Bytes of postings at the root of the index.
    pub pending: u32,
}

/// Totals since the project began, which outlive the logs that they count.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Learning {
    /// Recalls with a query.
    pub asked: u32,
    /// Those that found something.
    pub found: u32,
    /// Those of which an agent then used an entry.
    pub used: u32,
    /// Promotions to trusted.
    pub promoted: u32,
    /// Trusted entries that were then contradicted.
    pub demoted: u32,
    /// Error events that describe a failure.
    pub errors: u32,
    /// Those whose failure had been seen before.
    pub repeated: u32,
}

json_columns!(Settings, StateCounts, [CorpusSize; 3], Learning);

words! {
    /// What a member may do.
    Role {
        /// Everything, including promoting alone.
        Owner = "owner",
        /// Read, support and contradict.
        Reviewer = "reviewer",
    }
}

table! {
    /// A person with a key.
    Member in "members", wide: false {
        /// Their name.
        name: Name,
        /// Their role.
        role: Role,
        /// The SHA-256 of their key.
        key_hash: [u8; 32],
        /// When they were added.
        added_at: Time,
    }
    KEY(name: Name);
}

table! {
    /// A member's sign-in from one browser.
    Session in "sessions", wide: false {
        /// The SHA-256 of its secret.
        hash: [u8; 32],
        /// The member.
        member: Name,
        /// The hash of the key that opened it.
        key_hash: [u8; 32],
        /// When it ends.
        expires_at: Time,
    }
    KEY(hash: [u8; 32]);
    BY_EXPIRY(expires_at: Time, hash: [u8; 32]);
}

table! {
    /// One change to an entry's state, or to who and what can make such a change.
    LedgerRow in "ledger", wide: false {
        /// Its place in the ledger, from 1.
        number: u32,
        /// When.
        at: Time,
        /// What was done, such as `promote` or `member.add`.
        action: String,
        /// The entry concerned.
        entry: Option<EntryId>,
        /// The state or value before.
        from: Option<String>,
        /// The state or value after.
        to: Option<String>,
        /// Who did it.
        actor: String,
        /// Whether an owner decided alone.
        overridden: bool,
        /// What else it concerned, such as a setting or a member. Never an entry's text.
        subject: Option<String>,
    }
    KEY(number: u32);
    BY_ENTRY(entry: EntryId, number: u32);
    BY_ACTION(action: String, number: u32);
    BY_ACTOR(actor: String, number: u32);
}
