//! Tasks: who owes a result in a thread, and to whom.

use super::send::Marks;
use crate::base::{Change, View};
use crate::{Name, Result, ThreadId};
use relayroom_store::records::{Message, Task};
use std::collections::BTreeSet;

/// The debts that a message with `done` ends: its writer's own. A writer who owes nothing passes
/// on the task that it gave, so those who are not among the `addressees` no longer owe it.
pub(super) fn ended_by(
    view: &View<'_>,
    thread: ThreadId,
    writer: &Name,
    marks: Marks,
    addressees: &[Name],
) -> Result<Vec<Task>> {
    let mut tasks = view.all(Task::KEY.is(&thread).is(writer))?;
    if tasks.is_empty() && marks.task {
        tasks = view.all(Task::BY_SENDER.is(writer).is(&thread))?;
        tasks.retain(|task| !addressees.contains(&task.debtor));
    }
    Ok(tasks)
}

/// Those who owe a result in a thread, given tasks in the order of their key.
pub(crate) fn debtors(tasks: &[Task], thread: ThreadId) -> Vec<Name> {
    let mut debtors: Vec<_> =
        tasks.iter().filter(|it| it.thread == thread).map(|it| it.debtor.clone()).collect();
    debtors.dedup();
    debtors
}

/// Ends and starts the debts that a message does. If it does both it passes a task on, and whoever
/// waited for an `ended` debt waits for the addressees.
pub(super) fn record(
    change: &Change<'_>,
    message: &Message,
    addressees: &[Name],
    ended: &[Task],
) -> Result<()> {
    let thread = message.thread;
    for Task { debtor, sender, .. } in ended {
        change.delete(Task::KEY.is(&thread).is(debtor).is(sender))?;
    }
    if !message.task {
        return Ok(());
    }
    for debtor in addressees {
        let mut senders: BTreeSet<_> = ended.iter().map(|task| &task.sender).collect();
        senders.remove(debtor);
        if senders.is_empty() {
            senders.insert(&message.from);
        }
        for sender in senders.into_iter().cloned() {
            let watched_since = Some(change.now);
            change.put(&Task { thread, debtor: debtor.clone(), sender, watched_since })?;
        }
    }
    Ok(())
}
