use crate::{EntryId, EventId, Name, ProposalId, Time};
use serde::{Deserialize, Serialize};

table! {
    /// Something that an agent reported.
    Event in "events", wide: true {
        /// Its id.
        id: EventId,
        /// Who reported it.
        part: Name,
        /// When it was stored.
        at: Time,
        /// Its type, in the agent's words.
        kind: String,
        /// The event that it belongs under.
        parent: Option<EventId>,
        /// The sub-agent that it concerns.
        label: Option<String>,
        /// When the work began.
        started_at: Option<Time>,
        /// When the work ended.
        ended_at: Option<Time>,
        /// What it cost.
        usage: Option<Usage>,
        /// The entry that it contradicts.
        contradicts: Option<EntryId>,
        /// Why its contradiction was not applied.
        refusal: Option<String>,
        /// In format version 1, when a limit refused its contradiction. Migrating makes a dispute
        /// of that.
        refused_at: Option<Time>,
        /// Its [`Failure`].
        signature: Option<i64>,
        /// Anything else.
        detail: Option<serde_json::Value>,
    }
    KEY(id: EventId);
    BY_FAILURE(signature: i64, id: EventId);
    BY_ENTRY(contradicts: EntryId, id: EventId);
    BY_REFUSAL(refused_at: Time, id: EventId);
    BY_PART(part: Name, id: EventId);
    BY_KIND(kind: String, id: EventId);
    BY_KIND_AND_PART(kind: String, part: Name, id: EventId);
}

impl Event {
    /// Whether it has this type, in any letter case.
    pub fn is(&self, kind: &str) -> bool {
        self.kind.eq_ignore_ascii_case(kind)
    }

    /// A field of its detail as text, unless that is missing or blank.
    pub fn field(&self, name: &str) -> Option<String> {
        match &self.detail.as_ref()?[name] {
            serde_json::Value::Null => None,
            serde_json::Value::String(text) if text.trim().is_empty() => None,
            serde_json::Value::String(text) => Some(text.trim().to_owned()),
            other => Some(other.to_string()),
        }
    }
}

/// Tokens and money spent.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Usage {
    /// Input tokens that did not come from a cache.
    pub input_tokens: u64,
    /// Output tokens.
    pub output_tokens: u64,
    /// Input tokens read from or written to a cache.
    pub cache_tokens: u64,
    /// The model.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    /// The cost in US dollars.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cost_usd: Option<f64>,
}

json_columns!(Usage, serde_json::Value);

table! {
    /// Error events that say the same, but for numbers and ids.
    Failure in "failures", wide: false {
        /// A hash of what they have in common.
        signature: i64,
        /// How many there have been.
        count: u32,
        /// The latest few.
        sightings: Vec<Sighting>,
        /// Its proposal. A failure never gets a second.
        proposal: Option<ProposalId>,
    }
    KEY(signature: i64);
}

/// One event of a [`Failure`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sighting {
    /// The event.
    pub event: EventId,
    /// Who reported it.
    pub part: Name,
    /// When.
    pub at: Time,
}

words! {
    /// What members have made of a proposal.
    ProposalStatus {
        /// Nothing yet.
        Pending = "pending",
        /// It became a candidate.
        Approved = "approved",
        /// It was turned down for good.
        Rejected = "rejected",
    }
}

table! {
    /// A draft entry about a failure that keeps happening.
    Proposal in "proposals", wide: true {
        /// Its id.
        id: ProposalId,
        /// What became of it.
        status: ProposalStatus,
        /// Its failure.
        signature: i64,
        /// When it was drafted.
        created_at: Time,
        /// The draft's title.
        title: String,
        /// The draft's body.
        body: String,
    }
    KEY(id: ProposalId);
    BY_STATUS(status: ProposalStatus, id: ProposalId);
}
