//! The places where text stands, and how each is tied to what a purge was asked for.

use crate::{EntryId, Error, EventId, Name, ProposalId, Result, ThreadId};
use serde::{Serialize, Serializer};
use std::path::PathBuf;
use std::{fmt, str::FromStr};

const EVIDENCE: &str = "evidence:";
const NOTE: &str = "note:";

/// Something that holds text. As text it is its id, or a backup's path.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Place {
    /// An entry, with the evidence against it.
    Entry(EntryId),
    /// Only the evidence against an entry: `evidence:` and its id.
    Evidence(EntryId),
    /// A thread and its messages.
    Thread(ThreadId),
    /// A proposal. Once erased it cannot be approved.
    Proposal(ProposalId),
    /// An event's detail.
    Event(EventId),
    /// A part's note: `note:` and its name.
    Note(Name),
    /// The copy of the whole room that a migration or a restore left. Erasing deletes the file.
    Backup(PathBuf),
}

impl Place {
    pub(super) fn entry(&self) -> Option<EntryId> {
        if let Self::Entry(id) = *self { Some(id) } else { None }
    }

    pub(super) fn thread(&self) -> Option<ThreadId> {
        if let Self::Thread(id) = *self { Some(id) } else { None }
    }
}

impl From<EntryId> for Place {
    fn from(id: EntryId) -> Self {
        Self::Entry(id)
    }
}

impl From<ThreadId> for Place {
    fn from(id: ThreadId) -> Self {
        Self::Thread(id)
    }
}

impl From<ProposalId> for Place {
    fn from(id: ProposalId) -> Self {
        Self::Proposal(id)
    }
}

impl From<EventId> for Place {
    fn from(id: EventId) -> Self {
        Self::Event(id)
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Entry(id) => id.fmt(f),
            Self::Evidence(id) => write!(f, "{EVIDENCE}{id}"),
            Self::Thread(id) => id.fmt(f),
            Self::Proposal(id) => id.fmt(f),
            Self::Event(id) => id.fmt(f),
            Self::Note(part) => write!(f, "{NOTE}{part}"),
            Self::Backup(file) => file.display().fmt(f),
        }
    }
}

impl FromStr for Place {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let evidence = text.strip_prefix(EVIDENCE).and_then(|id| id.parse().ok());
        evidence
            .map(Self::Evidence)
            .or(text.strip_prefix(NOTE).and_then(|part| part.parse().ok()).map(Self::Note))
            .or(text.parse().ok().map(Self::Entry))
            .or(text.parse().ok().map(Self::Thread))
            .or(text.parse().ok().map(Self::Proposal))
            .or(text.parse().ok().map(Self::Event))
            .ok_or_else(|| {
                Error::invalid(
                    "expected the id of an entry, a thread, a proposal or an event, or note:PART",
                )
            })
    }
}

impl Serialize for Place {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// How a place is tied to what a purge was asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Link {
    /// It was asked for.
    Asked,
    /// It was written from that: an entry from a thread or a proposal, or a proposal from the
    /// reports against an entry.
    Derived,
    /// It is an entry that differs only cosmetically.
    LookAlike,
    /// It is an earlier or later revision.
    Revision,
    /// It is a later revision that is trusted and says something else. It is erased only by its id.
    Correction,
    /// The words came from it.
    Source,
    /// It has the words, or a key-like string from them.
    Quote,
    /// It is a copy of the room that has the words, or that cannot be searched.
    Backup,
}

impl fmt::Display for Link {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Asked => "asked for",
            Self::Derived => "written from it",
            Self::LookAlike => "look-alike",
            Self::Revision => "revision",
            Self::Correction => "trusted correction",
            Self::Source => "source",
            Self::Quote => "has the words",
            Self::Backup => "backup of the room",
        })
    }
}

/// One place where the words stand. It repeats none of them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Trace {
    /// Where.
    pub place: Place,
    /// Why it is named.
    pub link: Link,
    /// What it is, such as "trusted entry" or "thread of 3 messages".
    pub what: String,
}
