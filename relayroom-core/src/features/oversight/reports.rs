//! The summaries and lists that a dashboard is made of.

use super::views::{Event, Message, Thread};
use crate::base::View;
use crate::features::roster::{self, Client, Presence};
use crate::features::wake::{self, Wake};
use crate::features::{mail, stats};
use crate::{EventId, Name, ProjectRef, Result, ThreadId, Time};
use relayroom_store::records::{
    self, Day, Delivery, Mailbox, Part, PartStatus, Stage, Task, Token, TokenUse, Totals, Work,
    WorkState,
};
use std::ops::Range;
use std::time::Duration;

const DAY: Duration = Duration::from_secs(24 * 60 * 60);

/// A project at a glance.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Summary {
    /// The project.
    pub project: ProjectRef,
    /// The room's time.
    pub now: Time,
    /// What waits for a person.
    pub waiting: stats::Waiting,
    /// Entries in each state.
    pub entries: stats::StateCounts,
    /// When somebody asked to replace an owner's key, while that request stands.
    pub recovery_requested_at: Option<Time>,
}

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
    /// When it last wrote or connected, if it ever has.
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

/// Some of a thread's messages, each with how far it has got with each recipient.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Conversation {
    /// The thread.
    pub thread: Thread,
    /// Those who owe a result.
    pub owed_by: Vec<Name>,
    /// The messages, oldest first.
    pub messages: Vec<(Message, Vec<(Name, Stage)>)>,
}

pub(crate) fn parts(view: &View<'_>) -> Result<Vec<PartDetail>> {
    let presence = Presence::of_all(view)?;
    let mailboxes = view.all(Mailbox::KEY)?;
    let tokens = view.all(Token::BY_PART)?;
    let detail = |Part { name, status, .. }| {
        let mailbox = mailboxes
            .binary_search_by(|it| it.part.cmp(&name))
            .map_or_else(|_| Mailbox::empty(&name), |at| mailboxes[at].clone());
        let state = wake::state(view, &name)?;
        let work = view.first(Work::KEY.is(&name))?;
        Ok(PartDetail {
            state: work.as_ref().and_then(|it| presence.client(&name).and(it.state)),
            branch: work.as_ref().and_then(|it| it.branch.clone()),
            note: work.and_then(|it| it.note),
            tasks: roster::threads_of(&view.all(Task::BY_DEBTOR.is(&name))?),
            wake: match presence.wakes(&name) {
                _ if wake::has_failed(view, &state)? => Wake::Unconfirmed,
                _ if wake::parked_until(view, &state).is_some() => Wake::Parked,
                true => wake::decide(view, &name)?.wake(),
                false => Wake::None,
            },
            status,
            main: name == view.project.main,
            client: presence.client(&name),
            connections: presence.crowd(&name),
            last_active_at: mailbox.last_active_at,
            unread: mailbox.unread,
            usage: mailbox.usage,
            hub_tokens: tokens.iter().filter(|token| token.part == name).count(),
            name,
        })
    };
    view.all(Part::KEY)?.into_iter().map(detail).collect()
}

pub(crate) fn summary(view: &View<'_>) -> Result<Summary> {
    Ok(Summary {
        project: view.project_ref(),
        now: view.now,
        waiting: stats::waiting(view)?,
        entries: view.stored_tallies()?.states,
        recovery_requested_at: view.project.recovery_requested_at,
    })
}

pub(crate) fn conversation(
    view: &View<'_>,
    id: ThreadId,
    before: Option<u32>,
    count: u32,
) -> Result<Conversation> {
    let thread = view.thread(id)?;
    let end = before.unwrap_or(u32::MAX).min(thread.length);
    let range: Range<u32> = end.saturating_sub(count)..end;
    let deliveries = view.all(Delivery::KEY.is(&id).within(range.clone()))?;
    let with_stages = |message: records::Message| {
        let stages = deliveries
            .iter()
            .filter(|it| it.position == message.position)
            .map(|it| (it.part.clone(), it.stage))
            .collect();
        (Message::of(message), stages)
    };
    Ok(Conversation {
        owed_by: mail::debtors(&view.all(Task::KEY.is(&id))?, id),
        messages: view
            .all(records::Message::KEY.is(&id).within(range))?
            .into_iter()
            .map(with_stages)
            .collect(),
        thread: Thread::of(thread),
    })
}

pub(crate) fn events(view: &View<'_>, before: Option<EventId>, limit: usize) -> Result<Vec<Event>> {
    let rows = view.all(records::Event::KEY.before(before).descending().limit(limit))?;
    Ok(rows.into_iter().map(Event::of).collect())
}

pub(crate) fn activity(view: &View<'_>, days: u32) -> Result<Vec<(Time, Totals)>> {
    let today = view.now.start_of_day();
    let starts = (0..days).rev().map(|ago| today - DAY * ago);
    let (snapshots, latest) =
        (view.all(Day::KEY.within(today - DAY * days..))?, view.stored_tallies()?.totals());
    // A day with no snapshot had no change, so it began as the next one with a snapshot did.
    let totals_at =
        |time| snapshots.iter().find(|day| day.start >= time).map_or(latest, |day| day.before);
    Ok(starts.map(|start| (start, totals_at(start + DAY) - totals_at(start))).collect())
}
