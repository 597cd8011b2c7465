//! An entry as members see it in a list.

use crate::base::View;
use crate::{EntryId, Time};
use relayroom_store::records::{Entry, Kind};
use relayroom_store::state_as_text;
use relayroom_trust::State;
use serde::Serialize;

/// An entry, without its history.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct EntryRow {
    /// Its id.
    pub id: EntryId,
    /// What sort it is.
    pub kind: Kind,
    /// Its title.
    pub title: String,
    /// Its body.
    pub body: String,
    /// The tasks and symptoms by which agents will find it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub when: Option<String>,
    /// Its state.
    #[serde(with = "state_as_text")]
    pub state: State,
    /// The files that it is about.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub paths: Vec<String>,
    /// Everyone who wrote this text.
    pub writers: Vec<String>,
    /// When it was first written.
    pub created_at: Time,
    /// When it last became trusted.
    pub promoted_at: Option<Time>,
    /// When its live block ends.
    pub blocked_until: Option<Time>,
    /// Whether a report against it waits for a member.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub disputed: bool,
    /// Whether briefings give it in full while it is trusted.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub pinned: bool,
    /// The entry that it revises.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub revises: Option<EntryId>,
    /// Whether its text has been removed.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub purged: bool,
}

impl EntryRow {
    pub(crate) fn new(view: &View<'_>, entry: Entry) -> Self {
        Self {
            id: entry.id,
            kind: entry.kind,
            title: entry.title,
            body: entry.body,
            when: entry.when,
            state: entry.state,
            paths: entry.files.into_iter().map(|file| file.path).collect(),
            writers: entry.writers,
            created_at: entry.created_at,
            promoted_at: entry.promoted_at,
            blocked_until: entry.blocked_until.filter(|&until| until > view.now),
            disputed: entry.disputed_at.is_some(),
            pinned: entry.pinned_at.is_some(),
            revises: entry.predecessor,
            purged: entry.purged,
        }
    }

    pub(super) fn all(view: &View<'_>, entries: Vec<Entry>) -> Vec<Self> {
        entries.into_iter().map(|entry| Self::new(view, entry)).collect()
    }
}
