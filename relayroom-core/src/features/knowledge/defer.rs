//! What a closed thread taught, while its writer is at the limit on candidates.
//!
//! Nobody comes back to a closed thread to try again. So the text waits in the room, and the first
//! operation after the limit has passed writes it, as its writer and within their limit.

use super::draft::Draft;
use super::learn::{Learned, write};
use crate::base::{Actor, Change, View};
use crate::{Code, Error, Result, ThreadId, Time};
use relayroom_store::records::{Deferred, Origin};
use std::collections::BTreeMap;
use std::time::Duration;

/// An hourly limit passes sooner than this, so a longer wait was dated by a wrong clock.
const LONGEST_WAIT: Duration = Duration::from_secs(2 * 60 * 60);

/// What became of a draft.
pub(crate) enum Fate {
    Written(Learned),
    /// It is no entry yet. With a time, it will become one by itself from then on.
    Held {
        reason: String,
        until: Option<Time>,
    },
}

pub(crate) fn write_or_defer(
    change: &mut Change<'_>,
    writer: &Actor,
    thread: ThreadId,
    draft: Draft,
) -> Result<Fate> {
    let deferred = Deferred {
        thread,
        origin: draft.origin,
        digest: draft.digest(),
        part: writer.part.clone(),
        kind: draft.kind,
        files: draft.files.clone(),
        when: draft.when.clone(),
        title: draft.title.clone(),
        body: draft.body.clone(),
    };
    let until = match write(change, writer, Draft { thread: Some(thread), ..draft }) {
        Ok(learned) => return Ok(Fate::Written(learned)),
        Err(Error { code: Code::RateLimited, retry_at: Some(until), .. }) => until,
        Err(Error { code: Code::RateLimited, message, .. }) => {
            return Ok(Fate::Held { reason: message, until: None });
        }
        Err(other) => return Err(other),
    };
    let limit = format!("{} has reached its limit of candidates", writer.part);
    if is_second_lesson(change, &deferred)? {
        let reason =
            format!("{limit}, and another lesson of this thread waits; use learn after {until}");
        return Ok(Fate::Held { reason, until: None });
    }
    change.put(&deferred)?;
    if change.project.deferred_until.is_none_or(|earliest| until < earliest) {
        change.edit_project(|project| project.deferred_until = Some(until))?;
    }
    let reason = format!("{limit}; this is saved, and will be written once the limit allows");
    Ok(Fate::Held { reason, until: Some(until) })
}

/// Closing has no limit of its own, so a looping agent could pile up lessons without end.
fn is_second_lesson(view: &View<'_>, new: &Deferred) -> Result<bool> {
    if new.origin != Origin::Lesson {
        return Ok(false);
    }
    let lessons = view.all(Deferred::KEY.is(&new.thread).is(&Origin::Lesson))?;
    Ok(lessons.iter().any(|it| it.part == new.part && it.digest != new.digest))
}

/// Whether something deferred can be written now. This reads nothing, so every operation can ask.
pub(super) fn has_due_drafts(view: &View<'_>) -> bool {
    view.project.deferred_until.is_some_and(|at| at <= view.now || at > view.now + LONGEST_WAIT)
}

pub(super) fn write_due_drafts(change: &mut Change<'_>) -> Result<()> {
    if !has_due_drafts(change) {
        return Ok(());
    }
    let mut limited = BTreeMap::new();
    for deferred in change.all(Deferred::KEY)? {
        let Deferred { thread, origin, digest, part, kind, files, when, title, body } = deferred;
        if limited.contains_key(&part) {
            continue;
        }
        let draft =
            Draft { thread: Some(thread), files, when, ..Draft::new(origin, kind, &title, &body)? };
        let writer = Actor::new(part, None);
        match write(change, &writer, draft) {
            Ok(_) => change.delete(Deferred::KEY.is(&thread).is(&origin).is(&digest))?,
            Err(Error { code: Code::RateLimited, retry_at, .. }) => {
                limited.insert(writer.part, retry_at);
            }
            Err(other) => return Err(other),
        }
    }
    let earliest = limited.into_values().flatten().min();
    change.edit_project(|project| project.deferred_until = earliest)
}
