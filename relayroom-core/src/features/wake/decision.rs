//! Whether a part should be woken now, and if not, why.

use super::state::{
    CONFIRM_TIME, MAX_WEIGHED, is_recent, is_unconfirmed, parked_until, state, waking,
};
use crate::base::View;
use crate::{MessageId, Name, Result, Time};
use relayroom_store::records::{Message, Setting, Thread};
use serde::{Deserialize, Serialize};
use std::fmt;

/// A part is woken for the same mail no more often than this.
const MAX_ATTEMPTS: u32 = 3;

/// Whether a recipient is being woken, or why not. Its mail is kept in every case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Wake {
    /// It is being woken, or will be told during its turn.
    Waking,
    /// It has just been woken for earlier mail, and will see this with it.
    Pending,
    /// It was woken for its mail, and has not looked.
    Unconfirmed,
    /// Its client is out of quota.
    Parked,
    /// It has had its wakes for the hour.
    OverBudget,
    /// The thread ran away, and wakes nobody until a person acts on it.
    Quiet,
    /// It has seen its mail.
    Seen,
    /// The message was sent to wake nobody. It is announced at the next turn.
    Fyi,
    /// It has no way to be woken.
    None,
}

impl fmt::Display for Wake {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Waking => "being woken",
            Self::Pending => "just woken",
            Self::Unconfirmed => "woken, but has not looked",
            Self::Parked => "parked",
            Self::OverBudget => "over its wake budget",
            Self::Quiet => "the thread is quiet",
            Self::Seen => "has seen its mail",
            Self::Fyi => "told at its next turn",
            Self::None => "cannot be woken",
        })
    }
}

pub(crate) enum WakeDecision {
    /// `budget` is what the wake spends, unless a member's message causes it. `thread` pays too,
    /// unless the message is a broadcast, for which it has paid once.
    Due { thread: Option<Box<Thread>>, budget: Option<Setting>, newest: MessageId },
    /// With when it may end by itself.
    Held(Wake, Option<Time>),
}

impl WakeDecision {
    pub(crate) fn wake(&self) -> Wake {
        match self {
            Self::Due { .. } => Wake::Waking,
            Self::Held(reason, _) => *reason,
        }
    }
}

pub(crate) fn decide(view: &View<'_>, part: &Name) -> Result<WakeDecision> {
    let mut unseen = waking(view, part, MAX_WEIGHED)?;
    let Some(newest) = unseen.first().map(|(it, _)| it.message) else {
        return Ok(WakeDecision::Held(Wake::Seen, None));
    };
    let state = state(view, part)?;
    let unconfirmed = is_unconfirmed(view, &state)?;
    if unconfirmed && is_recent(view, &state) {
        return Ok(WakeDecision::Held(Wake::Pending, Some(state.woken_at + CONFIRM_TIME)));
    }
    let is_repeatable = state.attempts < MAX_ATTEMPTS && parked_until(view, &state).is_none();
    if !(unconfirmed && is_repeatable) {
        unseen.retain(|(it, _)| Some(it.message) > state.woken_for);
    }

    let messages =
        view.gather(unseen.iter().map(|(it, _)| Message::KEY.is(&it.thread).is(&it.position)))?;
    let threads = unseen.into_iter().map(|(_, thread)| thread);
    let mut mail: Vec<_> = messages.into_iter().zip(threads).collect();
    mail.sort_by_key(|(message, _)| (message.member.is_none(), !message.urgent));

    let mut held = match parked_until(view, &state) {
        _ if !unconfirmed => WakeDecision::Held(Wake::Seen, None),
        None => WakeDecision::Held(Wake::Unconfirmed, None),
        until => WakeDecision::Held(Wake::Parked, until),
    };
    for (message, thread) in mail {
        match budget_for(view, part, &message, &thread, parked_until(view, &state))? {
            Ok(budget) => {
                let thread = (!message.is_broadcast).then(|| Box::new(thread));
                return Ok(WakeDecision::Due { thread, budget, newest });
            }
            Err(hold) => held = hold,
        }
    }
    Ok(held)
}

/// The budget that a wake for this message would spend, or why there can be none.
fn budget_for(
    view: &View<'_>,
    part: &Name,
    message: &Message,
    thread: &Thread,
    parked: Option<Time>,
) -> Result<Result<Option<Setting>, WakeDecision>> {
    let now = view.now.into();
    if message.member.is_some() {
        return Ok(Ok(None));
    } else if parked.is_some() {
        return Ok(Err(WakeDecision::Held(Wake::Parked, parked)));
    } else if !message.is_broadcast
        && let Err(until) =
            view.to_meter(&thread.wakes).check(view.rate(Setting::ThreadWakesPerHour), now)
    {
        return Ok(Err(WakeDecision::Held(Wake::OverBudget, Some(until.into()))));
    }
    let mut soonest = None::<Time>;
    for budget in [Setting::WakesPerHour]
        .into_iter()
        .chain(message.urgent.then_some(Setting::UrgentWakesPerHour))
    {
        match view.meter(part.as_str(), budget)?.check(view.rate(budget), now).map_err(Time::from) {
            Ok(()) => return Ok(Ok(Some(budget))),
            Err(until) => soonest = Some(soonest.map_or(until, |other| other.min(until))),
        }
    }
    Ok(Err(WakeDecision::Held(Wake::OverBudget, soonest)))
}
