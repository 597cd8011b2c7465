//! Telling a task's sender that its result may never come.
//!
//! Nothing runs in the background. The sender's own reads and waits look for debtors that are
//! absent, so the waker of an idle sender finds them too.

use super::address::reachable;

use super::thread::touch_thread;
use super::{delivery, people};
use crate::base::text::Passage;
use crate::base::{Change, View};
use crate::features::{roster, wake};
use crate::{MessageId, Name, Result, ThreadId};
use relayroom_store::records::{Corpus, Message, Task, WaitReason};
use std::collections::BTreeMap;
use std::time::Duration;

/// How long a debtor may be absent before its sender is told.
const PATIENCE: Duration = Duration::from_secs(10 * 60);

const OFFLINE: &str = "has been offline for ten minutes, and still owes you a result";
const UNRESPONSIVE: &str = "has not answered a wake for ten minutes, and still owes you a result";
const LEFT: &str = "has left the roster without finishing its task";
const ADVICE: &str =
    "To pass the task on, reply with `task` and `done`, and name in `to` all who should owe it.";

/// Whether the part has to be told of a debtor.
pub(crate) fn has_lapses(view: &View<'_>, sender: &Name) -> Result<bool> {
    Ok(!lapses(view, sender)?.is_empty())
}

/// Tells the part, once for each task, of its debtors that have been absent for too long.
pub(crate) fn report_lapses(change: &mut Change<'_>, sender: &Name) -> Result<()> {
    let mut lines: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (task, problem) in lapses(change, sender)? {
        lines.entry(task.thread).or_default().push(format!("{} {problem}.", task.debtor));
        change.put(&Task { watched_since: None, ..task })?;
    }
    for (thread, lines) in lines {
        notify(change, thread, sender, &lines.join("\n"))?;
    }
    Ok(())
}

/// Ends the debts of a part that has left, so that the next holder of its name has none, and tells
/// their senders.
pub(crate) fn report_departure(change: &mut Change<'_>, part: &Name) -> Result<()> {
    for Task { thread, sender, .. } in change.all(Task::BY_DEBTOR.is(part))? {
        change.delete(Task::KEY.is(&thread).is(part).is(&sender))?;
        for sender in reachable(change, vec![sender])? {
            notify(change, thread, &sender, &format!("{part} {LEFT}."))?;
        }
    }
    Ok(())
}

fn lapses(view: &View<'_>, sender: &Name) -> Result<Vec<(Task, &'static str)>> {
    let deadline = view.now - PATIENCE;
    let mut lapses = Vec::new();
    for task in view.all(Task::BY_WATCH.is(sender).within(..=deadline))? {
        if task.debtor.is_human() {
            continue;
        }
        if roster::last_seen(view, &task.debtor)?.is_none_or(|at| at <= deadline) {
            lapses.push((task, OFFLINE));
        } else if wake::unanswered_since(view, &task.debtor)?.is_some_and(|at| at <= deadline) {
            lapses.push((task, UNRESPONSIVE));
        }
    }
    Ok(lapses)
}

/// Adds the room's own message to a thread. It answers nothing, so the thread's status stays.
fn notify(change: &mut Change<'_>, thread: ThreadId, part: &Name, text: &str) -> Result<()> {
    let mut thread = change.thread(thread)?;
    let position = thread.length;
    thread.length += 1;
    touch_thread(change, &mut thread)?;
    let message = Message {
        thread: thread.id,
        position,
        id: change.next_id(MessageId::new, |tallies| &mut tallies.messages)?,
        from: Name::room(),
        member: None,
        to: vec![part.clone()],
        urgent: false,
        task: false,
        done: false,
        fyi: false,
        is_broadcast: false,
        is_notice: true,
        at: change.now,
        retry_key: 0,
        thread_change: thread.change,
        subject: thread.subject,
        body: format!("{text}\n{ADVICE}"),
    };
    change.put(&message)?;
    change.index(Corpus::Mail, thread.id.number(), position, &Passage::new("", &message.body))?;
    if part.is_human() {
        // It comes in place of the result that a member asked for.
        return people::refer(change, &message, WaitReason::Answer);
    }
    delivery::deliver(change, &delivery::of(&message, part))
}
