//! Storing a message, once, and delivering it.

use super::delivery;
use super::send::{Letter, Recipient, Sent};
use super::thread::{is_finished, touch_thread};
use crate::base::{Actor, Change, View};
use crate::features::roster::{self, Presence};
use crate::features::wake::{self, Wake};
use crate::{Code, Error, MessageId, Name, Result, ThreadId, Time, limits};
use relayroom_store::records::{Corpus, Message, Part, Setting, Thread, ThreadStatus};
use std::time::Duration;
use xxhash_rust::xxh3::xxh3_64;

/// A repeat of its sender's latest message can be a retry for this long.
const RETRY_WINDOW: Duration = Duration::from_secs(60);

pub(crate) fn post(change: &mut Change<'_>, me: &Actor, letter: Letter) -> Result<Sent> {
    let thread = letter.thread.map(|id| change.thread(id)).transpose()?;
    let to = recipients(change, me, &letter, thread.as_ref())?;
    if let Some(first) = earlier_attempt(change, me, &letter, &to)? {
        return receipt(change, &first, thread.is_some_and(|it| it.is_quiet()), true);
    }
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
    // The message that makes a thread go quiet also goes before the people.
    let alarm = wake::runs_away(change, &thread).then(Name::human);
    thread.quiet_since = thread.quiet_since.or(alarm.as_ref().map(|_| change.now));
    touch_thread(change, &mut thread)?;

    let message = Message {
        thread: thread.id,
        position,
        id: change.next_id(MessageId::new, |tallies| &mut tallies.messages)?,
        from: me.part.clone(),
        member: me.member.clone(),
        to,
        urgent: letter.urgent,
        at: change.now,
        retry_key: retry_key(change.now, me),
        thread_change: thread.change,
        subject: thread.subject.clone(),
        body: letter.body,
    };
    change.put(&message)?;
    change.index(Corpus::Mail, thread.id.number(), position, &letter.passage)?;

    for part in message.to.iter().chain(alarm.iter().filter(|human| !message.to.contains(human))) {
        super::delivery::deliver(change, &message, part)?;
    }
    receipt(change, &message, thread.is_quiet(), false)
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
    })
}

fn continued(change: &Change<'_>, me: &Actor, mut thread: Thread) -> Result<Thread> {
    let Thread { id, status, .. } = thread;
    if is_finished(status) {
        return Err(Error::new(
            Code::Conflict,
            format!("thread {id} is {status} and takes no replies; start a new one with send"),
        ));
    }
    delivery::read_thread(change, me, id)?;
    if me.member.is_some() {
        wake::revive(change, &mut thread);
    }
    if thread.participants.first() != Some(&me.part) {
        thread.status = ThreadStatus::Answered;
    } else if status == ThreadStatus::Holding {
        thread.status = ThreadStatus::Open;
    }
    Ok(thread)
}

/// Everyone that the letter goes to, sorted, without its sender.
fn recipients(
    view: &View<'_>,
    me: &Actor,
    letter: &Letter,
    thread: Option<&Thread>,
) -> Result<Vec<Name>> {
    let most = view.setting(Setting::MaxRecipients) as usize;
    limits::at_most("to", letter.to.len(), most, "recipients (max-recipients)")?;
    let unknown =
        |name: &str| roster::unknown(view, name, "is not on the roster, so nothing was sent");
    let parse =
        |name: &String| name.trim().trim_start_matches('@').parse().map_err(|_| unknown(name));
    let mut to: Vec<Name> = match thread {
        _ if !letter.to.is_empty() => letter.to.iter().map(parse).collect::<Result<_>>()?,
        Some(thread) => thread.participants.clone(),
        None => vec![view.project.main.clone()],
    };
    to.extend(letter.needs_human.then(Name::human));
    to.retain(|name| *name != me.part);

    let parts = view.gather(to.iter().map(|name| Part::KEY.is(name)))?;
    if thread.is_none() && letter.to.is_empty() {
        for main in &parts {
            if roster::is_unattended(view, main)? {
                let problem = "is the main part, but no worktree holds it, so nothing was sent; \
                               name a recipient in `to`";
                return Err(roster::unknown(view, main.name.as_str(), problem));
            }
        }
    }
    let reachable = |name: &Name| {
        name.is_human() || parts.iter().any(|part| part.name == *name && roster::is_listed(part))
    };
    // A participant who has left is passed over, but one who is asked for by name is not.
    match to.iter().find(|name| !reachable(name)) {
        Some(name) if !letter.to.is_empty() => return Err(unknown(name.as_str())),
        _ => to.retain(reachable),
    }
    if to.is_empty() {
        let error = roster::unknown(
            view,
            me.part.as_str(),
            "is you, and no other recipient is on the roster; name one in `to`",
        );
        return Err(Error::invalid(error.message));
    }
    to.sort_unstable();
    to.dedup();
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
    let says_the_same =
        |it: &Message| it.body == letter.body && it.to == to && it.urgent >= letter.urgent;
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

fn receipt(view: &View<'_>, message: &Message, quiet: bool, duplicate: bool) -> Result<Sent> {
    let presence = Presence::of(view, &message.to)?;
    let recipient = |part: &Name| {
        let wake = match presence.wakes(part) {
            _ if quiet => Wake::Quiet,
            true => wake::decide(view, part)?.wake(),
            false => Wake::None,
        };
        Ok(Recipient { part: part.clone(), online: presence.client(part).is_some(), wake })
    };
    let delivery = message.to.iter().map(recipient).collect::<Result<_>>()?;
    Ok(Sent { thread_id: message.thread, message_id: message.id, delivery, duplicate })
}
