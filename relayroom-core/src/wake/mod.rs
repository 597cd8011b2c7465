//! Deciding when mail wakes an agent. Wakes cost money, so they are governed, and mail is not.
//!
//! Nothing is queued. Whether a wake is due follows from the part's unseen mail, so a held wake goes
//! out as soon as its reason ends. Whatever can reach the agent does this, on the agent's machine:
//!
//! ```
//! use relayroom_core::{Agent, Room, mail::SendRequest, wake::*};
//! # let room = Room::in_memory();
//! # room.init("shop").wait()?;
//! # let project = room.project(None).wait()?;
//! # let (api, web) = (project.join("api").wait()?, project.join("web").wait()?);
//! # api.send(SendRequest::new("Totals", "Cents?").to(["web"])).wait()?;
//!
//! if web.await_wake(AwaitWake { seconds: 60 }).wait()?.ok && web.claim_wake(ClaimWake {}).wait()?.ok {
//!     println!("{NUDGE}"); // give this to the agent as a user's turn
//! }
//! # assert!(!web.claim_wake(ClaimWake {}).wait()?.ok);
//! # Ok::<(), relayroom_core::Error>(())
//! ```

mod briefing;
mod notice;
mod standing;

pub use briefing::{Briefing, BriefingRequest, Headline};
pub use notice::{CheckIn, Notice};
pub use standing::Wake;
pub(crate) use {briefing::brief, notice::check_in, notice::note_told, standing::standing};

use crate::agent::{Actor, Done};
use crate::context::{Change, View};
use crate::settings::Setting;
use crate::{Name, Result, Time, event, mail};
use relayroom_store::records::{Delivery, Event, Stage, Thread, WakeState};
use serde::{Deserialize, Serialize};
pub(crate) use standing::Standing;
use std::time::Duration;

/// What wakes an agent arrives as its user's words, so it never holds anything that a peer wrote.
pub const NUDGE: &str = "RelayRoom: you have unseen mail. Call the relayroom inbox tool now.";

/// A wake whose mail is still unseen after this long has failed.
pub const CONFIRM_TIME: Duration = Duration::from_secs(90);

const MAX_PARKING: Duration = Duration::from_secs(24 * 60 * 60);
/// Only this many of the newest unseen messages are weighed.
const MAX_WEIGHED: usize = 50;

/// A wait that ends when a wake is due.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct AwaitWake {
    /// The longest to wait.
    pub seconds: u32,
}

/// Takes the wake that is due, if one is. It spends the budgets, and no other caller gets it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ClaimWake {}

pub(crate) fn state(view: &View<'_>, part: &Name) -> Result<WakeState> {
    let blank = || WakeState {
        part: part.clone(),
        woken_for: None,
        woken_at: Time::default(),
        attempts: 0,
        noticed: None,
        parked_until: None,
    };
    Ok(view.first(WakeState::KEY.is(part))?.unwrap_or_else(blank))
}

/// The newest of the part's unseen mail that is not in a quiet thread, each with its thread.
fn unseen(view: &View<'_>, part: &Name, limit: usize) -> Result<Vec<(Delivery, Thread)>> {
    let (mut found, mut before) = (Vec::new(), None);
    loop {
        let page = view.all(
            Delivery::BY_PART.is(part).is(&Stage::Stored).before(before).descending().limit(limit),
        )?;
        let threads = view.gather(page.iter().map(|it| Thread::KEY.is(&it.thread)))?;
        before = page.get(limit - 1).map(|last| last.message);
        found.extend(
            page.into_iter()
                .zip(threads)
                .filter(|(_, thread)| !thread.is_quiet() || part.is_human()),
        );
        if before.is_none() || found.len() >= limit {
            return Ok(found);
        }
    }
}

pub(crate) fn parked_until(view: &View<'_>, state: &WakeState) -> Option<Time> {
    // One that ends implausibly late was written before the clock was set back.
    state.parked_until.filter(|&until| until > view.now && until <= view.now + MAX_PARKING)
}

/// Whether the mail that the part was last woken for has yet to be seen.
fn is_unconfirmed(view: &View<'_>, state: &WakeState) -> Result<bool> {
    let Some(message) = &state.woken_for else { return Ok(false) };
    Ok(view.first(Delivery::BY_PART.is(&state.part).is(&Stage::Stored).is(message))?.is_some())
}

/// Whether the part has been woken, and has had time to look, and has not.
pub(crate) fn has_failed(view: &View<'_>, state: &WakeState) -> Result<bool> {
    Ok((state.attempts > 1 || !is_recent(view, state)) && is_unconfirmed(view, state)?)
}

fn is_recent(view: &View<'_>, state: &WakeState) -> bool {
    (state.woken_at..state.woken_at + CONFIRM_TIME).contains(&view.now)
}

pub(crate) fn claim(change: &mut Change<'_>, me: &Actor) -> Result<Done> {
    let Standing::Due { thread, budget, newest } = standing(change, &me.part)? else {
        return Ok(Done { ok: false });
    };
    if let Some(budget) = budget {
        change.spend(me.part.as_str(), budget)?;
        charge_thread(change, *thread)?;
    }
    let state = state(change, &me.part)?;
    let attempts = if state.woken_for == Some(newest) { state.attempts + 1 } else { 1 };
    change.put(&WakeState { woken_for: Some(newest), woken_at: change.now, attempts, ..state })?;
    Ok(Done { ok: true })
}

fn charge_thread(change: &Change<'_>, thread: Thread) -> Result<()> {
    let mut wakes = change.to_meter(&thread.wakes);
    wakes.record(change.rate(Setting::ThreadWakesPerHour), change.now.into());
    change.put(&Thread { wakes: change.to_uses(wakes), ..thread })
}

/// The newest unseen message that ends a wait.
pub(crate) fn worth_a_look(view: &View<'_>, me: &Actor) -> Result<Option<Delivery>> {
    Ok(unseen(view, &me.part, 1)?.pop().map(|(delivery, _)| delivery))
}

/// A wait that a reply has ended keeps a conversation going as a wake does, so its thread pays.
pub(crate) fn charge_wait(change: &Change<'_>, me: &Actor, delivery: &Delivery) -> Result<()> {
    let state = state(change, &me.part)?;
    if state.woken_for >= Some(delivery.message) {
        return Ok(());
    }
    charge_thread(change, mail::find_thread(change, delivery.thread)?)?;
    change.put(&WakeState {
        woken_for: Some(delivery.message),
        woken_at: change.now,
        attempts: 1,
        ..state
    })
}

/// Whether an agent's message has just made the thread go quiet.
pub(crate) fn runs_away(view: &View<'_>, thread: &Thread) -> bool {
    let rate = view.rate(Setting::ThreadWakesPerHour);
    !thread.is_quiet()
        && rate.limit > 0
        && view.to_meter(&thread.wakes).check(rate, view.now.into()).is_err()
}

/// A person has acted on the thread, so it may wake again.
pub(crate) fn revive(change: &Change<'_>, thread: &mut Thread) {
    if thread.is_quiet() {
        thread.participants.iter().for_each(|part| change.alert(part));
    }
    (thread.quiet_since, thread.wakes) = (None, Default::default());
}

/// A `limited` event holds the part's wakes until its `resetAt`: a time, or Unix seconds or milliseconds.
pub(crate) fn park(change: &Change<'_>, event: &Event) -> Result<()> {
    let Some(reset) =
        event::detail_text(event, "resetAt").filter(|_| event.kind.eq_ignore_ascii_case("limited"))
    else {
        return Ok(());
    };
    let until = match reset.parse::<i64>() {
        Ok(seconds @ ..100_000_000_000) => Time::from_millis(seconds.saturating_mul(1_000)),
        Ok(millis) => Time::from_millis(millis),
        Err(_) => reset
            .parse()
            .map_err(|form| crate::Error::invalid(format!("detail.resetAt: {form}")))?,
    };
    change.alert(&event.part);
    change.put(&WakeState {
        parked_until: Some(until.min(change.now + MAX_PARKING)),
        ..state(change, &event.part)?
    })
}
