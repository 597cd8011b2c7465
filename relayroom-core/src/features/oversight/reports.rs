//! The summaries and lists that a dashboard is made of.

use super::views::{Message, Thread};
use crate::base::View;
use crate::features::{mail, stats};
use crate::{MessageId, Name, ProjectRef, Result, ThreadId, Time};
use relayroom_store::records::{self, Day, Delivery, Stage, Task, Totals};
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

/// Some of a thread's messages, each with how far it has got with each recipient.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Conversation {
    /// The thread.
    pub thread: Thread,
    /// Those who owe a result.
    pub owed_by: Vec<Name>,
    /// The positions of the messages that wait for a person, in all of the thread and in order.
    pub waiting: Vec<u32>,
    /// The messages, oldest first.
    pub messages: Vec<(Message, Vec<(Name, Stage)>)>,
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
    let waiting = mail::waiting_threads(view)?.remove(&id).unwrap_or_default();
    Ok(Conversation {
        waiting: waiting.iter().map(|it| it.position).collect(),
        owed_by: mail::debtors(&view.all(Task::KEY.is(&id))?, id),
        messages: view
            .all(records::Message::KEY.is(&id).within(range))?
            .into_iter()
            .map(with_stages)
            .collect(),
        thread: Thread::of(thread),
    })
}

/// Messages are indexed by id only within an inbox, so this looks in each.
pub(crate) fn place_of(view: &View<'_>, id: MessageId) -> Result<Option<(ThreadId, u32)>> {
    let parts = view.all(records::Part::KEY)?.into_iter().map(|part| part.name);
    for part in parts.chain([Name::human()]) {
        let in_stage = |stage| Delivery::BY_PART.is(&part).is(stage).is(&id);
        if let Some(delivery) = view.gather(Stage::ALL.iter().map(in_stage))?.pop() {
            return Ok(Some((delivery.thread, delivery.position)));
        }
    }
    Ok(None)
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
