//! What each part is doing, and why it is not answering.

use super::views::Message;
use crate::base::View;
use crate::features::files::{self, Collision};
use crate::features::roster::{self, Client, Presence};
use crate::features::wake::{self, Wake, WakeDecision};
use crate::{Code, Error, Name, Result, ThreadId, Time};
use relayroom_store::records::{
    self, Delivery, Edit, Mailbox, Part, PartStatus, Setting, Stage, Task, Thread, Token, TokenUse,
    Work, WorkState,
};
use std::cmp::Reverse;
use std::collections::BTreeMap;

/// So many of the threads that last ran away are looked into, each for so many deliveries.
const RUNAWAYS: (usize, usize) = (30, 100);

/// One part, removed or not.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PartDetail {
    /// Its address.
    pub name: Name,
    /// Whether it may act.
    pub status: PartStatus,
    /// Whether it is the main part.
    pub main: bool,
    /// Its client, while it is online.
    pub client: Option<Client>,
    /// How many servers are live under its name, when more than one is.
    pub connections: Option<usize>,
    /// Whether its unseen mail is waking it, or why not.
    pub wake: Wake,
    /// When that reason ends by itself, if it does.
    pub wake_held_until: Option<Time>,
    /// A thread that ran away, in which it has mail for which it is therefore not woken.
    pub runaway: Option<ThreadId>,
    /// When it last read, wrote or connected, if it ever has.
    pub last_active_at: Option<Time>,
    /// Its unread messages.
    pub unread: u32,
    /// The model tokens that it has reported, if any.
    pub usage: Option<TokenUse>,
    /// How many hub tokens it has.
    pub hub_tokens: usize,
    /// Whether it is in a turn, while it is online.
    pub state: Option<WorkState>,
    /// The git branch that it was last on.
    pub branch: Option<String>,
    /// Its note, whole.
    pub note: Option<String>,
    /// The threads in which it owes a result.
    pub tasks: Vec<ThreadId>,
}

/// All that is known of one part. Each list holds at most as many rows as were asked for.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PartReport {
    /// Where it stands.
    pub detail: PartDetail,
    /// The results that it owes, and then those that it waits for.
    pub debts: Vec<Debt>,
    /// The newest messages that were sent to it, each with how far it has got.
    pub mail: Vec<(Message, Stage)>,
    /// Its uncommitted edits, each with the parts that edit the same file. Those come first.
    pub edits: Vec<(String, Vec<Name>)>,
    /// Where its commits collide with others'.
    pub collisions: Vec<Collision>,
    /// When it was last woken.
    pub woken_at: Option<Time>,
    /// The wakes that other agents have caused it in the last hour.
    pub wakes: Allowance,
    /// Those that urgent mail has caused beyond them.
    pub urgent_wakes: Allowance,
    /// When each of its hub tokens was issued, and by whom if that is known.
    pub tokens: Vec<(Time, Option<Name>)>,
}

/// A result that one part owes another.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Debt {
    /// The thread in which the task was given.
    pub thread: ThreadId,
    /// Its subject.
    pub subject: String,
    /// Who owes the result.
    pub debtor: Name,
    /// Who waits for it.
    pub sender: Name,
}

/// How much of a limit is in use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Allowance {
    /// The uses that count now.
    pub used: u32,
    /// The most that there may be.
    pub limit: u32,
}

pub(crate) fn parts(view: &View<'_>) -> Result<Vec<PartDetail>> {
    let presence = Presence::of_all(view)?;
    let runaways = runaways(view)?;
    let mailboxes = view.all(Mailbox::KEY)?;
    let tokens = view.all(Token::BY_PART)?;
    let of_part = |part: Part| {
        let mailbox = mailboxes
            .binary_search_by(|it| it.part.cmp(&part.name))
            .map_or_else(|_| Mailbox::empty(&part.name), |at| mailboxes[at].clone());
        detail(view, part, &mailbox, &presence, &runaways, &tokens)
    };
    view.all(Part::KEY)?.into_iter().map(of_part).collect()
}

pub(crate) fn part(view: &View<'_>, name: &Name, limit: usize) -> Result<PartReport> {
    let missing = || Error::new(Code::NotFound, format!("{name} is not a part of this project"));
    let part = view.first(Part::KEY.is(name))?.ok_or_else(missing)?;
    let (mailbox, presence) = (view.mailbox(name)?, Presence::of(view, [name])?);
    let state = wake::state(view, name)?;
    let mut tokens = view.all(Token::BY_PART.is(name))?;
    tokens.sort_by_key(|token| Reverse(token.created_at));
    Ok(PartReport {
        detail: detail(view, part, &mailbox, &presence, &runaways(view)?, &tokens)?,
        debts: debts(view, name, limit)?,
        mail: mail(view, name, limit)?,
        edits: edits(view, name, limit)?,
        collisions: files::commits::of_part(view, name, true)?,
        woken_at: state.woken_for.map(|_| state.woken_at),
        wakes: allowance(view, name, Setting::WakesPerHour)?,
        urgent_wakes: allowance(view, name, Setting::UrgentWakesPerHour)?,
        tokens: tokens.into_iter().take(limit).map(|it| (it.created_at, it.issued_by)).collect(),
    })
}

fn detail(
    view: &View<'_>,
    part: Part,
    mailbox: &Mailbox,
    presence: &Presence,
    runaways: &BTreeMap<Name, ThreadId>,
    tokens: &[Token],
) -> Result<PartDetail> {
    let name = &part.name;
    let work = view.first(Work::KEY.is(name))?;
    let runaway = runaways.get(name).copied();
    let (wake, wake_held_until) = match waking(view, &part, presence)? {
        (Wake::Seen, _) if runaway.is_some() => (Wake::Quiet, None),
        other => other,
    };
    Ok(PartDetail {
        state: work.as_ref().and_then(|it| presence.client(name).and(it.state)),
        branch: work.as_ref().and_then(|it| it.branch.clone()),
        note: work.and_then(|it| it.note),
        tasks: roster::threads_of(&view.all(Task::BY_DEBTOR.is(name))?),
        wake,
        wake_held_until,
        runaway,
        status: part.status,
        main: *name == view.project.main,
        client: presence.client(name),
        connections: presence.crowd(name),
        last_active_at: mailbox.last_active_at,
        unread: mailbox.unread,
        usage: mailbox.usage,
        hub_tokens: tokens.iter().filter(|token| token.part == *name).count(),
        name: part.name,
    })
}

/// Whether the part's mail is waking it, or else why not and until when.
fn waking(view: &View<'_>, part: &Part, presence: &Presence) -> Result<(Wake, Option<Time>)> {
    if part.status != PartStatus::Active {
        return Ok((Wake::None, None));
    }
    let state = wake::state(view, &part.name)?;
    Ok(if let Some(until) = wake::parked_until(view, &state) {
        (Wake::Parked, Some(until))
    } else if wake::has_failed(view, &state)? {
        (Wake::Unconfirmed, None)
    } else if !presence.wakes(&part.name) {
        (Wake::None, None)
    } else {
        match wake::decide(view, &part.name)? {
            WakeDecision::Held(reason, until) => (reason, until),
            due => (due.wake(), None),
        }
    })
}

/// The parts that have unseen mail in a thread that ran away, each with the latest such thread.
fn runaways(view: &View<'_>) -> Result<BTreeMap<Name, ThreadId>> {
    let (threads, deliveries) = RUNAWAYS;
    let quiet = view.all(Thread::BY_QUIET.descending().limit(threads))?;
    let latest = |thread: &Thread| Delivery::KEY.is(&thread.id).descending().limit(deliveries);
    let mut parts = BTreeMap::new();
    view.each(quiet.iter().map(latest), |delivery| {
        if delivery.stage == Stage::Stored && !delivery.fyi {
            parts.entry(delivery.part).or_insert(delivery.thread);
        }
    })?;
    Ok(parts)
}

fn debts(view: &View<'_>, part: &Name, limit: usize) -> Result<Vec<Debt>> {
    let mut tasks = view.all(Task::BY_DEBTOR.is(part).descending().limit(limit))?;
    tasks.extend(view.all(Task::BY_SENDER.is(part).descending().limit(limit - tasks.len()))?);
    let debt = |Task { thread, debtor, sender, .. }| {
        Ok(Debt { subject: view.thread(thread)?.subject, thread, debtor, sender })
    };
    tasks.into_iter().map(debt).collect()
}

fn mail(view: &View<'_>, part: &Name, limit: usize) -> Result<Vec<(Message, Stage)>> {
    let newest = |stage| Delivery::BY_PART.is(part).is(stage).descending().limit(limit);
    let mut deliveries = view.gather(Stage::ALL.iter().map(newest))?;
    deliveries.sort_unstable_by_key(|it| Reverse(it.message));
    deliveries.truncate(limit);
    let message = |it: &Delivery| records::Message::KEY.is(&it.thread).is(&it.position);
    let messages = view.gather(deliveries.iter().map(message))?.into_iter().map(Message::of);
    Ok(messages.zip(deliveries.iter().map(|it| it.stage)).collect())
}

fn edits(view: &View<'_>, part: &Name, limit: usize) -> Result<Vec<(String, Vec<Name>)>> {
    let contested = [true, false].map(|news| Edit::BY_NEWS.is(&news).is(part).limit(limit));
    let mut edits = view.gather(contested)?;
    let any = view.all(Edit::BY_PART.is(part).limit(limit))?;
    edits.extend(any.into_iter().filter(|edit| edit.news.is_none()));
    Ok(edits.into_iter().take(limit).map(|edit| (edit.path, edit.rivals)).collect())
}

fn allowance(view: &View<'_>, part: &Name, setting: Setting) -> Result<Allowance> {
    let rate = view.rate(setting);
    let used = view.meter(part.as_str(), setting)?.used(rate, view.now.into());
    Ok(Allowance { used, limit: rate.limit })
}
