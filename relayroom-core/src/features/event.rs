//! Events: what an agent reports of its own work. An error event is its one way to demote.

use crate::base::page::json_len;
use crate::base::{Actor, Change, Done, mask, schema};
use crate::features::knowledge::{self, Case};
use crate::features::{reflection, wake};
use crate::{Code, EntryId, Error, EventId, Result, Time, limits};
pub use relayroom_store::records::Usage;
use relayroom_store::records::{Event, Setting, TokenUse};
use relayroom_trust::{Reason, State};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// Report a failure or milestone. If an entry proved wrong, send type "error" with
/// detail.contradicts = its id: that withdraws it from every agent.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct EventRequest {
    /// Free text. "error"; or "limited", with detail.resetAt, to pause your wakes.
    #[serde(rename = "type")]
    pub kind: String,
    /// For an error: message, code, area, file, contradicts.
    #[serde(default)]
    #[schemars(schema_with = "schema::object")]
    pub detail: Option<Value>,
    /// Tokens spent.
    #[serde(default)]
    #[schemars(schema_with = "schema::usage", description = "")]
    pub usage: Option<Usage>,
    /// The event this is part of.
    #[schemars(with = "Option<String>", description = "")]
    pub parent_event_id: Option<EventId>,
    /// The sub-agent concerned.
    #[schemars(description = "")]
    pub spawned_agent_label: Option<String>,
    /// RFC 3339.
    #[schemars(with = "Option<String>")]
    pub started_at: Option<Time>,
    /// RFC 3339.
    #[schemars(with = "Option<String>")]
    pub ended_at: Option<Time>,
}

impl EventRequest {
    /// An event of this type, with this detail.
    pub fn new(kind: impl Into<String>, detail: Value) -> Self {
        Self { kind: kind.into(), detail: Some(detail), ..Self::default() }
    }

    /// An error event that contradicts an entry.
    pub fn contradicting(entry: EntryId, evidence: &str) -> Self {
        Self::new("error", serde_json::json!({ "contradicts": entry, "message": evidence }))
    }
}

/// A stored event.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Recorded {
    /// Its id.
    pub event_id: EventId,
    /// What came of its contradiction, if it made one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub contradiction: Option<ContradictionOutcome>,
}

/// What came of a contradiction.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ContradictionOutcome {
    /// Whether it was recorded against the entry.
    pub applied: bool,
    /// Whether a limit kept it from that, so that the entry is marked and waits for a member.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub disputed: bool,
    /// Why not.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// Whether the entry was contradicted or retired before this report.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub already_withdrawn: bool,
    /// What the reporter can do next, in words.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next: Option<String>,
}

pub(crate) fn record(
    change: &mut Change<'_>,
    me: &Actor,
    request: EventRequest,
) -> Result<Recorded> {
    let kind = limits::LABEL.line("type", &request.kind)?;
    check(change, &request)?;
    me.spend(change, Setting::EventsPerMinute)?;
    let mut event = Event {
        id: change.next_id(EventId::new, |tallies| &mut tallies.events)?,
        part: me.part.clone(),
        at: change.now,
        kind,
        parent: request.parent_event_id,
        label: request.spawned_agent_label,
        started_at: request.started_at,
        ended_at: request.ended_at,
        usage: request.usage,
        contradicts: None,
        refusal: None,
        refused_at: None,
        signature: None,
        detail: request.detail,
    };
    if let Some(usage) = event.usage.as_ref().map(TokenUse::from) {
        let tallies = change.tallies()?;
        tallies.usage = tallies.usage + usage;
        change
            .edit_mailbox(&me.part, |it| it.usage = Some(it.usage.unwrap_or_default() + usage))?;
    }
    if event.is("error") {
        // Error text is where credentials turn up, and it goes on into proposals and signals.
        event.detail.iter_mut().for_each(mask::mask_json);
        event.signature = reflection::observe(change, &event)?;
    }
    if let Some(reset) = event.field("resetAt").filter(|_| event.is("limited")) {
        wake::park(change, &me.part, reset_time(&reset)?)?;
    }
    let claimed = event.detail.as_ref().is_some_and(|detail| !detail["contradicts"].is_null());
    let contradiction = claimed.then(|| contradict(change, me, &mut event)).transpose()?;
    event.refusal = contradiction.as_ref().and_then(|outcome| outcome.reason.clone());
    change.put(&event)?;
    Ok(Recorded { event_id: event.id, contradiction })
}

pub(crate) fn record_turn(change: &mut Change<'_>, me: &Actor, usage: Usage) -> Result<Done> {
    record(
        change,
        me,
        EventRequest { kind: "turn".into(), usage: Some(usage), ..EventRequest::default() },
    )
    .map(|_| Done { ok: true })
}

fn check(change: &Change<'_>, request: &EventRequest) -> Result<()> {
    if let Some(detail) = &request.detail {
        if !detail.is_object() {
            return Err(Error::invalid(r#"detail must be an object, such as {"message": "…"}"#));
        }
        limits::at_most(
            "detail",
            depth(detail, limits::DETAIL_DEPTH + 1),
            limits::DETAIL_DEPTH,
            "levels",
        )?;
        limits::at_most("detail", json_len(detail), limits::DETAIL_BYTES, "bytes")?;
    }
    if let Some(usage) = &request.usage {
        limits::TITLE.check("usage.model", usage.model.as_deref().unwrap_or_default())?;
        if usage.cost_usd.is_some_and(|cost| !cost.is_finite() || cost < 0.0) {
            return Err(Error::invalid("usage.cost_usd must be zero or more"));
        }
    }
    limits::TITLE
        .check("spawnedAgentLabel", request.spawned_agent_label.as_deref().unwrap_or_default())?;
    match request.parent_event_id {
        Some(parent) if change.first(Event::KEY.is(&parent))?.is_none() => Err(Error::new(
            Code::NotFound,
            format!("there is no event {parent}; pass an eventId, or leave parentEventId out"),
        )),
        _ => Ok(()),
    }
}

/// The levels of nesting, counted no further than `cap`.
fn depth(value: &Value, cap: usize) -> usize {
    let deepest = |children: &mut dyn Iterator<Item = &Value>| {
        children.map(|it| depth(it, cap - 1)).max().unwrap_or(0)
    };
    match value {
        Value::Array(items) if cap > 0 => 1 + deepest(&mut items.iter()),
        Value::Object(fields) if cap > 0 => 1 + deepest(&mut fields.values()),
        _ => 0,
    }
}

/// Applies the event's contradiction, or says why not.
fn contradict(
    change: &mut Change<'_>,
    me: &Actor,
    event: &mut Event,
) -> Result<ContradictionOutcome> {
    let refused = |reason: &str| ContradictionOutcome {
        reason: Some(reason.into()),
        ..ContradictionOutcome::default()
    };
    if !event.is("error") {
        return Ok(refused(r#"only an event of type "error" can contradict an entry"#));
    }
    let named = event.field("contradicts").and_then(|id| id.parse().ok());
    let Some(mut case) = named.map(|id| Case::look_up(change, id)).transpose()?.flatten() else {
        return Ok(refused("detail.contradicts names no entry; pass one id that recall gave"));
    };
    event.contradicts = Some(case.entry.id);
    let evidence = knowledge::evidence_of(event);
    let already_withdrawn = case.has_fallen();

    let outcome = match knowledge::contradict(change, &mut case, me.witness(), &evidence)? {
        Reason::Demoted | Reason::Noted => {
            ContradictionOutcome { applied: true, ..ContradictionOutcome::default() }
        }
        Reason::Repeat(_) => refused("this part has already contradicted the entry"),
        Reason::PartLimit(_) | Reason::ProjectLimit(_) if case.has_fallen() => {
            refused("the entry is already withdrawn")
        }
        limit @ (Reason::PartLimit(until) | Reason::ProjectLimit(until)) => {
            let until = Time::from(until);
            let reason = format!(
                "{limit} of contradictions until {until}; the entry is marked as \
                 disputed until a person looks at your report"
            );
            ContradictionOutcome { disputed: true, ..refused(&reason) }
        }
        other => refused(&other.to_string()),
    };
    Ok(ContradictionOutcome { already_withdrawn, next: Some(next_step(change, &case)?), ..outcome })
}

/// Whoever finds an entry wrong often knows what is right, and will not come back to say it.
fn next_step(change: &Change<'_>, case: &Case) -> Result<String> {
    let mut latest = case.entry.clone();
    while let Some(successor) = latest.successor {
        latest = change.entry(successor)?;
    }
    let id = latest.id;
    Ok(if id != case.entry.id && latest.state == State::Trusted {
        format!("recall {id}, which has replaced it")
    } else {
        format!("if you know what is right, call learn with replaces: {id}")
    })
}

/// Reads a time, or Unix seconds or milliseconds.
fn reset_time(text: &str) -> Result<Time> {
    match text.parse::<i64>() {
        Ok(seconds @ ..100_000_000_000) => Ok(Time::from_millis(seconds.saturating_mul(1_000))),
        Ok(millis) => Ok(Time::from_millis(millis)),
        Err(_) => text.parse().map_err(|form| Error::invalid(format!("detail.resetAt: {form}"))),
    }
}
