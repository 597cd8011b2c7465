//! Storing a message, once, and delivering it.

use super::address::{self, Addressees};
use super::send::{Letter, Marks, Recipient, Sent};
use super::thread::{is_finished, touch_thread};
use super::{delivery, people, task};
use crate::base::page::Page;
use crate::base::{Actor, Change, View};
use crate::features::roster::Presence;
use crate::features::wake::{self, Wake};
use crate::{Code, Error, MessageId, Name, Result, ThreadId, Time};
use relayroom_store::records::{Corpus, Message, Setting, Task, Thread, ThreadStatus, WaitReason};
use std::time::Duration;
use xxhash_rust::xxh3::xxh3_64;

/// A repeat of its sender's latest message can be a retry for this long.
const RETRY_WINDOW: Duration = Duration::from_secs(60);

pub(crate) fn post(
    change: &mut Change<'_>,
    me: &Actor,
    letter: Letter,
    page: Page,
) -> Result<Sent> {
    let thread = letter.thread.map(|id| change.thread(id)).transpose()?;
    let Addressees { parts: addressees, is_broadcast } =
        address::addressees(change, me, &letter, thread.as_ref())?;
    let ended = match &thread {
        Some(thread) if letter.marks.done => {
            task::ended_by(change, thread.id, &me.part, letter.marks, &addressees)?
        }
        _ => Vec::new(),
    };
    let to = recipients(change, me, &letter, &addressees, &ended)?;
    if let Some(first) = earlier_attempt(change, me, &letter, &to)? {
        return receipt(change, &first, thread.is_some_and(|it| it.is_quiet()), true, page);
    }
    let asks_a_person =
        letter.needs_human || (!letter.to.is_empty() && addressees.iter().any(Name::is_human));
    let mut thread = match thread {
        Some(thread) => continued(change, me, thread)?,
        None => opened(change, letter.subject, letter.tags)?,
    };
    me.spend(change, Setting::MessagesPerMinute)?;

    let position = thread.length;
    thread.length += 1;
    for part in [&me.part].into_iter().chain(&to) {
        if !thread.participants.contains(part) {
            thread.participants.push(part.clone());
        }
    }
    thread.last_writer = Some(me.part.clone());
    people::note_message(&mut thread.awaited, &me.part, &to);
    // The message that makes a thread go quiet also goes before the people.
    let runs_away = wake::runs_away(change, &thread);
    thread.quiet_since = thread.quiet_since.or(runs_away.then_some(change.now));
    if is_broadcast {
        thread.announcer = Some(me.part.clone());
        if me.member.is_none() && !letter.marks.fyi {
            wake::charge(change, &mut thread);
        }
    }
    touch_thread(change, &mut thread)?;

    let message = Message {
        thread: thread.id,
        position,
        id: change.next_id(MessageId::new, |tallies| &mut tallies.messages)?,
        from: me.part.clone(),
        member: me.member.clone(),
        to,
        urgent: letter.urgent,
        task: letter.marks.task,
        done: letter.marks.done,
        fyi: letter.marks.fyi,
        is_broadcast,
        is_notice: false,
        at: change.now,
        retry_key: retry_key(change.now, me),
        thread_change: thread.change,
        subject: thread.subject.clone(),
        body: letter.body,
    };
    change.put(&message)?;
    change.index(Corpus::Mail, thread.id.number(), position, &letter.passage)?;

    for part in message.to.iter().filter(|part| !part.is_human()) {
        delivery::deliver(change, &delivery::of(&message, part))?;
    }
    if message.to.iter().any(Name::is_human) {
        let reason = if asks_a_person { WaitReason::Question } else { WaitReason::Answer };
        people::refer(change, &message, reason)?;
    } else if runs_away {
        people::refer(change, &message, WaitReason::Runaway)?;
    }
    task::record(change, &message, &addressees, &ended)?;
    receipt(change, &message, thread.is_quiet(), false, page)
}

fn opened(change: &mut Change<'_>, subject: String, tags: Vec<String>) -> Result<Thread> {
    let id = change.next_id(ThreadId::new, |tallies| &mut tallies.threads)?;
    let (status, updated_at) = (ThreadStatus::Open, change.now);
    Ok(Thread {
        id,
        subject,
        status,
        tags,
        participants: Vec::new(),
        length: 0,
        updated_at,
        change: 0,
        wakes: Default::default(),
        quiet_since: None,
        last_writer: None,
        announcer: None,
        awaited: Vec::new(),
        held_by: None,
    })
}

fn continued(change: &Change<'_>, me: &Actor, mut thread: Thread) -> Result<Thread> {
    let Thread { id, status, .. } = thread;
    // An agent can end a thread while its question waits. The answer opens it again.
    let reopens =
        is_finished(status) && me.member.is_some() && !people::waiting_in(change, id)?.is_empty();
    if is_finished(status) && !reopens {
        return Err(Error::new(
            Code::Conflict,
            format!("thread {id} is {status} and takes no replies; start a new one with send"),
        ));
    }
    delivery::read_thread(change, me, id)?;
    if me.member.is_some() {
        wake::revive(change, &mut thread);
        thread.held_by = None;
    }
    if thread.held_by.is_some() {
        return Ok(thread);
    }
    if thread.participants.first() != Some(&me.part) {
        thread.status = ThreadStatus::Answered;
    } else if status == ThreadStatus::Holding || reopens {
        thread.status = ThreadStatus::Open;
    }
    Ok(thread)
}

/// The addressees, and those who have to hear although the sender did not name them.
fn recipients(
    view: &View<'_>,
    me: &Actor,
    letter: &Letter,
    addressees: &[Name],
    ended: &[Task],
) -> Result<Vec<Name>> {
    let mut to = addressees.to_vec();
    let concerned = ended.iter().flat_map(|task| [&task.debtor, &task.sender]);
    to.extend(address::reachable(view, concerned.cloned().collect())?);
    to.extend(letter.needs_human.then(Name::human));
    to.retain(|name| *name != me.part);
    to.sort_unstable();
    to.dedup();
    // A task can be finished even if its sender has left.
    let has_no_reader = to.is_empty() && !letter.marks.done;
    let has_no_debtor = addressees.is_empty() && letter.marks.task;
    if has_no_reader || has_no_debtor {
        return Err(address::nobody(view, me));
    }
    Ok(to)
}

/// The minute goes above the sender's hash, so that the index grows at its end.
fn retry_key(at: Time, sender: &Actor) -> i64 {
    let minute = at.millis() / RETRY_WINDOW.as_millis() as i64;
    minute << 36 | (xxh3_64(sender.label().as_bytes()) >> 28) as i64
}

/// The sender's latest message, if it is recent enough to be retried.
fn latest_message(view: &View<'_>, me: &Actor) -> Result<Option<Message>> {
    let since = view.now - RETRY_WINDOW;
    let latest_in_minute = |at| Message::BY_RETRY_KEY.is(&retry_key(at, me)).descending().limit(1);
    let latest = view.gather([view.now, since].map(latest_in_minute))?;
    let latest = latest.into_iter().max_by_key(|it| it.id);
    Ok(latest.filter(|it| it.at > since && it.from == me.part && it.member == me.member))
}

/// A retry repeats its sender's latest message, with nothing posted or changed in its thread since.
/// Any other repeat is meant: "go", "stop", "go".
fn earlier_attempt(
    view: &View<'_>,
    me: &Actor,
    letter: &Letter,
    to: &[Name],
) -> Result<Option<Message>> {
    // A result also went to both sides of the debts that it ended, which are now gone.
    // An answer also went to the member who waited for it.
    let is_default_reply = letter.thread.is_some() && letter.to.is_empty();
    let reaches_the_same = |it: &Message| {
        let has_waited = |part: &Name| it.done || (is_default_reply && part.is_human());
        to.iter().all(|part| it.to.contains(part))
            && it.to.iter().all(|part| to.contains(part) || has_waited(part))
    };
    let says_the_same = |it: &Message| {
        it.body == letter.body
            && it.urgent >= letter.urgent
            && Marks::of(it) == letter.marks
            && reaches_the_same(it)
    };
    let Some(latest) = latest_message(view, me)?.filter(says_the_same) else { return Ok(None) };
    let thread = view.thread(latest.thread)?;
    let is_same_place = match letter.thread {
        Some(id) => id == thread.id && latest.position > 0,
        None => {
            latest.position == 0 && letter.subject == thread.subject && letter.tags == thread.tags
        }
    };
    Ok((is_same_place && thread.change == latest.thread_change).then_some(latest))
}

fn receipt(
    view: &View<'_>,
    message: &Message,
    quiet: bool,
    duplicate: bool,
    mut page: Page,
) -> Result<Sent> {
    let presence = Presence::of(view, &message.to)?;
    let recipient = |part: &Name| {
        let wake = match presence.wakes(part) {
            _ if message.fyi => Wake::Fyi,
            _ if quiet => Wake::Quiet,
            true => wake::decide(view, part)?.wake(),
            false => Wake::None,
        };
        Ok(Recipient { part: part.clone(), online: presence.client(part).is_some(), wake })
    };
    let all = message.to.iter().map(recipient).collect::<Result<Vec<_>>>()?;
    let (delivery, has_more) = page.fill(all, usize::MAX);
    let more_recipients = has_more.then(|| message.to.len() - delivery.len());
    Ok(Sent {
        thread_id: message.thread,
        message_id: message.id,
        delivery,
        more_recipients,
        duplicate,
    })
}
