//! What a part has not seen, and what it has been woken for.

use crate::base::{Actor, Change, View};
use crate::{MessageId, Name, Result, Time};
use relayroom_store::records::{Delivery, Stage, Thread, WakeState};
use std::time::Duration;

/// A wake whose mail is still unseen after this long has failed.
pub const CONFIRM_TIME: Duration = Duration::from_secs(90);

const MAX_PARKING: Duration = Duration::from_secs(24 * 60 * 60);

/// Only this many of the newest unseen messages are weighed.
pub(super) const MAX_WEIGHED: usize = 50;

pub(crate) fn state(view: &View<'_>, part: &Name) -> Result<WakeState> {
    let blank = || WakeState {
        part: part.clone(),
        woken_for: None,
        woken_at: Time::default(),
        unanswered_since: None,
        reported: None,
        dismissed: None,
        attempts: 0,
        noticed: None,
        parked_until: None,
        ticket: None,
    };
    Ok(view.first(WakeState::KEY.is(part))?.unwrap_or_else(blank))
}

/// The newest of the part's unseen mail that is not in a quiet thread, each with its thread.
pub(super) fn unseen(
    view: &View<'_>,
    part: &Name,
    limit: usize,
) -> Result<Vec<(Delivery, Thread)>> {
    unseen_where(view, part, limit, |_| true)
}

/// Like [`unseen`], without the mail that was sent to wake nobody.
pub(super) fn waking(
    view: &View<'_>,
    part: &Name,
    limit: usize,
) -> Result<Vec<(Delivery, Thread)>> {
    unseen_where(view, part, limit, |delivery| !delivery.fyi)
}

fn unseen_where(
    view: &View<'_>,
    part: &Name,
    limit: usize,
    is_wanted: fn(&Delivery) -> bool,
) -> Result<Vec<(Delivery, Thread)>> {
    let (mut found, mut before) = (Vec::new(), None);
    let mut size = limit;
    loop {
        let mut page = view.all(
            Delivery::BY_PART.is(part).is(&Stage::Stored).before(before).descending().limit(size),
        )?;
        before = page.get(size - 1).map(|last| last.message);
        size = size.max(MAX_WEIGHED);
        page.retain(is_wanted);
        let threads = view.gather(page.iter().map(|it| Thread::KEY.is(&it.thread)))?;
        found.extend(
            page.into_iter()
                .zip(threads)
                .filter(|(_, thread)| !thread.is_quiet() || part.is_human()),
        );
        if before.is_none() || found.len() >= limit {
            found.truncate(limit);
            return Ok(found);
        }
    }
}

pub(crate) fn parked_until(view: &View<'_>, state: &WakeState) -> Option<Time> {
    // One that ends implausibly late was written before the clock was set back.
    state.parked_until.filter(|&until| until > view.now && until <= view.now + MAX_PARKING)
}

/// Whether the mail that the part was last woken for has yet to be seen.
pub(super) fn is_unconfirmed(view: &View<'_>, state: &WakeState) -> Result<bool> {
    let Some(message) = &state.woken_for else { return Ok(false) };
    Ok(view.first(Delivery::BY_PART.is(&state.part).is(&Stage::Stored).is(message))?.is_some())
}

/// Whether the part has been woken, and has had time to look, and has not.
pub(crate) fn has_failed(view: &View<'_>, state: &WakeState) -> Result<bool> {
    Ok((state.attempts > 1 || !is_recent(view, state)) && is_unconfirmed(view, state)?)
}

/// Since when the part has been woken in vain, if it has.
pub(crate) fn unanswered_since(view: &View<'_>, part: &Name) -> Result<Option<Time>> {
    since_when(view, &state(view, part)?)
}

pub(crate) fn since_when(view: &View<'_>, state: &WakeState) -> Result<Option<Time>> {
    Ok(is_unconfirmed(view, state)?.then(|| state.unanswered_since.unwrap_or(state.woken_at)))
}

/// The state of a part that is being woken for a message.
pub(super) fn woken(view: &View<'_>, state: WakeState, message: MessageId) -> Result<WakeState> {
    Ok(WakeState {
        woken_for: Some(message),
        woken_at: view.now,
        unanswered_since: since_when(view, &state)?.or(Some(view.now)),
        attempts: if state.woken_for == Some(message) { state.attempts + 1 } else { 1 },
        ..state
    })
}

pub(super) fn is_recent(view: &View<'_>, state: &WakeState) -> bool {
    (state.woken_at..state.woken_at + CONFIRM_TIME).contains(&view.now)
}

/// The newest unseen message that ends a wait.
pub(crate) fn worth_a_look(view: &View<'_>, me: &Actor) -> Result<Option<Delivery>> {
    Ok(waking(view, &me.part, 1)?.pop().map(|(delivery, _)| delivery))
}

/// Holds the part's wakes until a time, since its client is out of quota.
pub(crate) fn park(change: &Change<'_>, part: &Name, until: Time) -> Result<()> {
    change.alert(part);
    let parked_until = Some(until.min(change.now + MAX_PARKING));
    // A wake that ran into the limit does not count as ignored.
    change.put(&WakeState { parked_until, attempts: 0, ..state(change, part)? })
}
