//! What a part is working on: its branch, whether it is in a turn, and its note.

use crate::base::{Actor, Change, Done, View, text};
use crate::{Name, Result, Time, clip, limits};
use relayroom_store::records::{Work, WorkState};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Save what you are doing and what is left, for your next briefing. Roster shows its first line.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct NoteRequest {
    /// Replaces the last. At most 2500 bytes.
    pub text: String,
}

impl NoteRequest {
    /// A note in place of the part's last one.
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into() }
    }
}

/// Where a part's agent is, as its host or its hooks see it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct WorkReport {
    /// Its git branch, if it is on one.
    pub branch: Option<String>,
    /// Whether it is in a turn.
    pub state: WorkState,
}

impl WorkReport {
    fn stored_branch(&self) -> Option<String> {
        self.branch.as_ref().map(|name| text::one_line(&clip(name, limits::TITLE.0)))
    }
}

pub(super) fn of(view: &View<'_>, part: &Name) -> Result<Work> {
    let blank = || Work {
        part: part.clone(),
        branch: None,
        state: None,
        reported_at: Time::default(),
        note: None,
    };
    Ok(view.first(Work::KEY.is(part))?.unwrap_or_else(blank))
}

/// The part's last server has left, so it is neither busy nor idle.
pub(super) fn forget_state(change: &Change<'_>, part: &Name) -> Result<()> {
    match change.first(Work::KEY.is(part))? {
        Some(work) if work.state.is_some() => change.put(&Work { state: None, ..work }),
        _ => Ok(()),
    }
}

pub(crate) fn note(change: &Change<'_>, me: &Actor, request: &NoteRequest) -> Result<Done> {
    let text = request.text.trim_start_matches('\u{feff}').trim().replace("\r\n", "\n");
    limits::at_most("text", text.len(), limits::NOTE_BYTES, "bytes")?;
    set_note(change, &me.part, (!text.is_empty()).then_some(text))?;
    Ok(Done { ok: true })
}

pub(crate) fn set_note(change: &Change<'_>, part: &Name, note: Option<String>) -> Result<()> {
    change.put(&Work { note, ..of(change, part)? })
}

/// Whether the report says anything that is not stored.
pub(crate) fn is_news(view: &View<'_>, me: &Actor, report: &WorkReport) -> Result<bool> {
    let work = of(view, &me.part)?;
    Ok(work.state != Some(report.state) || work.branch != report.stored_branch())
}

pub(crate) fn report_work(change: &Change<'_>, me: &Actor, report: &WorkReport) -> Result<Done> {
    change.note_activity(&me.part)?;
    change.put(&Work {
        branch: report.stored_branch(),
        state: Some(report.state),
        reported_at: change.now,
        ..of(change, &me.part)?
    })?;
    Ok(Done { ok: true })
}
