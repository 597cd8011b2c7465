use super::FileMark;
use crate::column::{from_json, to_json};
use crate::{EntryId, Name, ProposalId, RecallId, SignalId, ThreadId, Time};
use relayroom_trust::{Contradiction, Issuer, Signal, State, Support, Witness};
use serde::{Deserialize, Serialize};

words! {
    /// What sort of knowledge an entry is.
    Kind {
        /// Something that is so.
        Fact = "fact",
        /// How things are done here.
        Convention = "convention",
        /// Something that goes wrong.
        Pitfall = "pitfall",
        /// Something that was chosen.
        Decision = "decision",
    }
}

words! {
    /// How an entry came to be written.
    Origin {
        /// Somebody called `learn`.
        Learned = "learn",
        /// It was the lesson of a closed thread.
        Lesson = "lesson",
        /// A closed thread marked it as a conclusion.
        Extracted = "extraction",
        /// A member approved a proposal.
        Proposal = "proposal",
        /// A member imported it from a file.
        Imported = "import",
        /// An owner revised another entry.
        Revision = "revision",
        /// Somebody called `learn` to replace another entry.
        Correction = "correction",
        /// It came in from a knowledge file that rooms share.
        Synced = "sync",
    }
}

table! {
    /// A piece of project knowledge. Its title and body never change, except to be purged.
    Entry in "entries", wide: true {
        /// Its id.
        id: EntryId,
        /// What its signals add up to.
        state: State,
        /// What sort it is.
        kind: Kind,
        /// How it came to be written.
        origin: Origin,
        /// The thread that it came from.
        thread: Option<ThreadId>,
        /// The proposal that it came from.
        proposal: Option<ProposalId>,
        /// The entry that it revises.
        predecessor: Option<EntryId>,
        /// The revision that retired it.
        successor: Option<EntryId>,
        /// For one that came from a file, hashes of the texts that it replaced in other rooms.
        replaces: Vec<String>,
        /// Everyone who wrote this text, in order.
        writers: Vec<String>,
        /// When it was first written.
        created_at: Time,
        /// When it last became trusted.
        promoted_at: Option<Time>,
        /// Whose word made it trusted.
        trusted_by: Vec<String>,
        /// When its last block ends.
        blocked_until: Option<Time>,
        /// Since when it has had a [`Dispute`].
        disputed_at: Option<Time>,
        /// When an agent's report took it out of use, until a member has dealt with that.
        withdrawn_at: Option<Time>,
        /// Since when briefings give it in full, as long as it is trusted. On a candidate it is
        /// a file's request, which only an owner's confirmation grants.
        pinned_at: Option<Time>,
        /// Orders entries of one state: for a candidate how much it is wanted, then how much used.
        demand: u32,
        /// Whether its text has been removed.
        purged: bool,
        /// A hash of its text, equal for the same entry.
        digest: [u8; 32],
        /// A hash of its text that also ignores cosmetic differences.
        likeness: i64,
        /// The files that it is about.
        files: Vec<FileMark>,
        /// The tasks and symptoms for which an agent will need it.
        when: Option<String>,
        /// Its title.
        title: String,
        /// Its body.
        body: String,
    }
    KEY(id: EntryId);
    BY_STATE(state: State, id: EntryId);
    BY_DEMAND(state: State, demand: u32, id: EntryId);
    BY_LIKENESS(likeness: i64, id: EntryId);
    BY_THREAD(thread: ThreadId, id: EntryId);
    BY_BLOCK(blocked_until: Time, id: EntryId);
    BY_DIGEST(digest: [u8; 32], id: EntryId);
    BY_PREDECESSOR(predecessor: EntryId, id: EntryId);
    BY_DISPUTE(disputed_at: Time, id: EntryId);
    BY_WITHDRAWAL(withdrawn_at: Time, id: EntryId);
    BY_PIN(pinned_at: Time, id: EntryId);
}

table! {
    /// A report against an entry that changed nothing, and so waits for a member.
    Dispute in "disputes", wide: false {
        /// The entry.
        entry: EntryId,
        /// Who reported it.
        by: String,
        /// When they last did.
        at: Time,
        /// What they saw.
        evidence: String,
    }
    KEY(entry: EntryId, by: String);
}

table! {
    /// The suggestion that an entry be retired, until a member decides.
    Offer in "offers", wide: false {
        /// The entry.
        entry: EntryId,
        /// What prompted it, such as a file.
        source: String,
        /// Why, in words.
        reason: String,
        /// Who made it.
        by: String,
        /// When.
        at: Time,
    }
    KEY(entry: EntryId, source: String);
}

table! {
    /// A rule that a file held when it was last imported.
    SourcedRule in "sourced_rules", wide: false {
        /// The file.
        source: String,
        /// The rule's place among the file's.
        position: u32,
        /// A hash of the rule as the file had it.
        fingerprint: i64,
        /// The entry that holds it.
        entry: EntryId,
    }
    KEY(source: String, position: u32);
    BY_ENTRY(entry: EntryId, source: String, position: u32);
}

table! {
    /// An entry's place in a knowledge file, which outlasts its revisions.
    FileSlot in "file_slots", wide: false {
        /// The file.
        file: String,
        /// Its id in the file.
        id: String,
        /// The entry that it last stood for.
        entry: EntryId,
        /// The highest revision that was seen in it.
        revision: u32,
        /// A hash of what that revision first said.
        fingerprint: i64,
        /// Whether the file last had it pinned.
        pinned: bool,
        /// If this room made it, the number of the sync that did.
        added_in: Option<u32>,
        /// Whether the room knows that its entry has left the file.
        is_out: bool,
        /// The commit that removed its entry, if the entry was kept or put back.
        kept_after: Option<String>,
    }
    KEY(file: String, id: String);
}

table! {
    /// Something that a [`FileSlot`] has held.
    FileVersion in "file_versions", wide: false {
        /// The file.
        file: String,
        /// The slot.
        slot: String,
        /// A hash of what it held.
        hash: i64,
        /// Its number in the slot.
        revision: u32,
        /// The entry that holds it here.
        entry: EntryId,
        /// The commit that brought it.
        commit: Option<String>,
        /// That commit's author.
        author: Option<String>,
    }
    KEY(file: String, slot: String, hash: i64);
    BY_ENTRY(entry: EntryId, file: String, slot: String, hash: i64);
}

table! {
    /// A closed thread's lesson or conclusion, until its writer's rate limit lets it be an entry.
    Deferred in "deferred", wide: true {
        /// The thread.
        thread: ThreadId,
        /// Whether it is a lesson or a conclusion.
        origin: Origin,
        /// The hash of its text, as an [`Entry`] has it.
        digest: [u8; 32],
        /// Its writer.
        part: Name,
        /// What sort it is.
        kind: Kind,
        /// The files that it is about.
        files: Vec<FileMark>,
        /// The tasks and symptoms for which an agent will need it.
        when: Option<String>,
        /// Its title.
        title: String,
        /// Its body.
        body: String,
    }
    KEY(thread: ThreadId, origin: Origin, digest: [u8; 32]);
}

table! {
    /// One signal of an entry's history.
    SignalRow in "signals", wide: false {
        /// Its entry, or the id with no bits for a CI check that was mapped to none.
        entry: EntryId,
        /// Its id.
        id: SignalId,
        /// When it was given.
        at: Time,
        /// For support, its issuer, by which it is found when that issuer is removed.
        issuer: Option<String>,
        /// For an attestation, the CI run.
        run: Option<String>,
        /// For a block that was dated in the future and has been moved, the end that it had.
        first_end: Option<Time>,
        /// What it says.
        signal: Signal,
    }
    KEY(entry: EntryId, id: SignalId);
    BY_ISSUER(issuer: String, id: SignalId);
}

table! {
    /// The fact that a part was given an entry, so that a retraction can follow it.
    Handout in "handouts", wide: false {
        /// The entry.
        entry: EntryId,
        /// The part.
        part: Name,
        /// When it was first given since the entry became trusted.
        at: Time,
        /// When the entry stopped being trusted, until the part and its conversations are told.
        retracted_at: Option<Time>,
        /// Whether the part has been told.
        told: bool,
        /// Hashes of the latest conversations that were given it for a file.
        conversations: Vec<u64>,
        /// The conversations that were given it by any route, and have heard of no retraction.
        untold: Vec<u64>,
    }
    KEY(entry: EntryId, part: Name);
    BY_RETRACTION(part: Name, retracted_at: Time, entry: EntryId);
}

table! {
    /// One use of `recall`.
    Recall in "recalls", wide: false {
        /// Its id.
        id: RecallId,
        /// Who asked.
        part: Name,
        /// When.
        at: Time,
        /// Whether it was a search, and not a listing or a fetch by id.
        searched: bool,
        /// When, again, if it was a search that found nothing.
        missed_at: Option<Time>,
        /// For such a search, the hashes of its terms.
        missed_terms: Vec<u64>,
        /// What it gave.
        entries: Vec<EntryId>,
        /// Which of those the part then used.
        used: Vec<EntryId>,
    }
    KEY(id: RecallId);
    BY_MISS(missed_at: Time, id: RecallId);
}

column!(Signal as Text, |signal| to_json(&StoredSignal(signal.clone())).into(), |value| from_json(
    &value
)
.map(|StoredSignal(signal)| signal));

// The engine has no dependencies, so the stored form of its types is declared here.

#[derive(Serialize, Deserialize)]
struct StoredSignal(#[serde(with = "SignalForm")] Signal);

#[derive(Serialize, Deserialize)]
#[serde(remote = "Signal", rename_all = "camelCase")]
enum SignalForm {
    Support(#[serde(with = "SupportForm")] Support, u32),
    Recount(u32),
    Withdrawal(#[serde(with = "IssuerForm")] Issuer, Option<String>),
    Confirmation(String),
    Contradiction(#[serde(with = "ContradictionForm")] Contradiction),
    SharedBlock(#[serde(with = "ContradictionForm")] Contradiction),
    Retirement,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Support")]
struct SupportForm {
    #[serde(with = "IssuerForm")]
    issuer: Issuer,
    source: String,
    counted: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Issuer", rename_all = "camelCase")]
enum IssuerForm {
    Ci,
    Member(String),
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Contradiction")]
struct ContradictionForm {
    #[serde(with = "WitnessForm")]
    by: Witness,
    evidence: String,
    until: std::time::SystemTime,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Witness", rename_all = "camelCase")]
enum WitnessForm {
    Part(String),
    Member(String),
}
