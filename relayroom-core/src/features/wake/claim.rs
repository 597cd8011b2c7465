//! Taking a wake, and what it costs its part and its thread.

use super::decision::{WakeDecision, decide};
use super::state::{is_recent, is_unconfirmed, state, woken};
use crate::Result;
use crate::base::{Actor, Change, Done, View};
use relayroom_store::records::{Delivery, Message, Setting, Thread, WakeState};
use serde::{Deserialize, Serialize};

/// What wakes an agent arrives as its user's words, so it never holds anything that a peer wrote.
pub const NUDGE: &str = "RelayRoom: you have unseen mail. Call the relayroom inbox tool now.";

/// A wait that ends when a wake is due.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct AwaitWake {
    /// The longest to wait.
    pub seconds: u32,
}

/// Takes the wake that is due, if one is. It spends the budgets, and no other caller gets it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ClaimWake {}

/// A [`ClaimWake`] that can be repeated if its answer is lost. The repeat succeeds, and is free.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TicketedClaim {
    /// A random number, the same for every attempt.
    pub ticket: u32,
}

pub(crate) fn may_claim(view: &View<'_>, me: &Actor, ticket: Option<u32>) -> Result<bool> {
    if !me.listener.holds_part() {
        return Ok(false);
    }
    Ok(matches!(decide(view, &me.part)?, WakeDecision::Due { .. }) || is_repeat(view, me, ticket)?)
}

fn is_repeat(view: &View<'_>, me: &Actor, ticket: Option<u32>) -> Result<bool> {
    let state = state(view, &me.part)?;
    let is_same = ticket.is_some() && state.ticket == ticket;
    Ok(is_same && is_recent(view, &state) && is_unconfirmed(view, &state)?)
}

pub(crate) fn claim(change: &mut Change<'_>, me: &Actor, ticket: Option<u32>) -> Result<Done> {
    let WakeDecision::Due { thread, budget, newest } = decide(change, &me.part)? else {
        return Ok(Done { ok: is_repeat(change, me, ticket)? });
    };
    if let Some(budget) = budget {
        change.spend(me.part.as_str(), budget)?;
        if let Some(thread) = thread {
            charge_thread(change, *thread)?;
        }
    }
    change.put(&WakeState { ticket, ..woken(change, state(change, &me.part)?, newest)? })?;
    Ok(Done { ok: true })
}

/// Counts one wake against the thread.
pub(crate) fn charge(view: &View<'_>, thread: &mut Thread) {
    let mut wakes = view.to_meter(&thread.wakes);
    wakes.record(view.rate(Setting::ThreadWakesPerHour), view.now.into());
    thread.wakes = view.to_uses(wakes);
}

fn charge_thread(change: &Change<'_>, mut thread: Thread) -> Result<()> {
    charge(change, &mut thread);
    change.put(&thread)
}

/// A wait that a reply has ended keeps a conversation going as a wake does, so its thread pays.
pub(crate) fn charge_wait(change: &Change<'_>, me: &Actor, delivery: &Delivery) -> Result<()> {
    let state = state(change, &me.part)?;
    if !me.listener.holds_part() || state.woken_for >= Some(delivery.message) {
        return Ok(());
    }
    let message = change.first(Message::KEY.is(&delivery.thread).is(&delivery.position))?;
    if message.is_some_and(|it| !it.is_broadcast) {
        charge_thread(change, change.thread(delivery.thread)?)?;
    }
    change.put(&woken(change, state, delivery.message)?)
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
