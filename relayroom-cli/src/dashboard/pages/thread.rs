//! One thread, a page of messages at a time.

use super::compose;
use crate::dashboard::layout::{Frame, Page};
use crate::dashboard::widgets::{PER_PAGE, badge};
use crate::dashboard::{Fields, markdown, no_such_page};
use crate::output::{count, list, mark_names};
use maud::{Html, html};
use relayroom_core::mail::ThreadStatus::{self, Canceled, Closed, Holding, Open};
use relayroom_core::oversight::{Conversation, Message, Stage, Thread};
use relayroom_core::{Name, Result, ThreadId, reveal};
use std::ops::Range;

const LENGTH: u32 = PER_PAGE as u32;
/// So many messages are shown before the one that a link leads to.
const LEAD: u32 = 3;
/// More names than this are counted, and listed on request.
const FEW: usize = 6;

/// The messages that a page shows.
struct Window {
    positions: Range<u32>,
    /// The page opens at this one.
    start: u32,
}

impl Window {
    /// Unless the address says otherwise, it is at the first message that waits, or at the end.
    fn of(Conversation { thread, waiting, .. }: &Conversation, query: &Fields) -> Result<Self> {
        let last = thread.length.saturating_sub(1);
        let ending = |end: u32, start| Self { positions: end.saturating_sub(LENGTH)..end, start };
        let end_from = |first: u32| (first + LENGTH).min(thread.length);
        Ok(if let Some(before) = query.optional::<u32>("before")? {
            let end = before.min(thread.length).max(1);
            ending(end, end - 1)
        } else if let Some(from) = query.optional::<u32>("from")? {
            let start = from.min(last);
            Self { positions: start..end_from(start), start }
        } else {
            let start =
                query.optional("at")?.or(waiting.first().copied()).unwrap_or(last).min(last);
            ending(end_from(start.saturating_sub(LEAD)), start)
        })
    }

    /// How much of the thread a reply may clear. That stops at whatever waits and is not shown.
    fn version(&self, waiting: &[u32]) -> u32 {
        let unseen = waiting.iter().find(|position| !self.positions.contains(position));
        unseen.map_or(self.positions.end, |&first| first.min(self.positions.end))
    }
}

pub(super) fn page(frame: &Frame, id: ThreadId, query: &Fields) -> Result<Page> {
    if let Some(position) = query.optional("raw")? {
        return raw(frame, id, position);
    }
    let window = Window::of(&frame.me.conversation(id, None, 0).wait()?, query)?;
    let Range { start: first, end } = window.positions;
    let conversation = frame.me.conversation(id, Some(end), end - first).wait()?;
    let Conversation { thread, messages, waiting, .. } = &conversation;
    let version = window.version(waiting);
    let sought = query.optional("at")?;
    let parts = frame.me.parts().wait()?;

    let body = html! {
        div #thread-status.toolbar {
            div.meta { (description(frame, &conversation)) }
            div.row { (actions(frame, &conversation, version)) }
        }
        @if thread.is_quiet() {
            p.aside { "This thread ran away. It wakes nobody until you reply or let it go on." }
        }
        div #messages {
            @if first > 0 {
                p.more { a href={ "?before=" (first) } rel="prev" { "← " (first) " earlier" } }
            }
            @for (message, stages) in messages {
                @let position = message.position;
                article.message id=(message.id)
                    .human[message.member.is_some()]
                    .waits[waiting.contains(&position)]
                    .sought[sought == Some(position)]
                    data-start[position == window.start && position > 0]
                {
                    (heading(frame, message, stages))
                    div.markdown { (markdown::render(&message.body)) }
                }
            }
            @if end < thread.length {
                p.more.row {
                    a href={ "?from=" (end) } rel="next" { (thread.length - end) " later →" }
                    a href={ "?before=" (thread.length) } { "Go to the end" }
                }
            }
        }
        div #composer {
            (waiting_elsewhere(frame, &conversation, &window))
            @if is_finished(thread) && waiting.is_empty() {
                p.empty { "This thread is " (thread.status) ". Reopen it to reply." }
            } @else {
                (compose::reply(frame, &parts, &conversation, version))
            }
        }
    };
    Ok(Page::new("/threads", &thread.subject, body))
}

/// One message as it is stored, with even its invisible characters spelt out.
fn raw(frame: &Frame, id: ThreadId, position: u32) -> Result<Page> {
    let end = Some(position.saturating_add(1));
    let Conversation { thread, mut messages, .. } = frame.me.conversation(id, end, 1).wait()?;
    let found = messages.pop().filter(|(message, _)| message.position == position);
    let (message, _) = found.ok_or_else(no_such_page)?;
    let body = html! {
        article.message {
            header {
                strong { (sender(frame, &message)) }
                span.meta { (frame.time(message.at)) }
                span.meta { "to " (list(&message.to)) }
                code.meta { (message.id) }
                a.view href=(frame.message_url(id, position)) { "Back to the thread" }
            }
            pre.raw { code { (reveal(&message.body)) } }
        }
    };
    Ok(Page::new("/threads", thread.subject, body))
}

fn is_finished(thread: &Thread) -> bool {
    matches!(thread.status, Closed | Canceled)
}

fn description(frame: &Frame, Conversation { thread, owed_by, .. }: &Conversation) -> Html {
    html! {
        (badge(thread.status)) " "
        @if let Some(member) = &thread.held_by { "by " (member) " · " }
        (count(thread.length as usize, "message", "messages")) " · "
        (frame.part_links(&thread.participants))
        @if !owed_by.is_empty() { " · owed by " (frame.part_links(owed_by)) }
        @for tag in &thread.tags { " " (super::threads::tag(frame, tag)) }
    }
}

fn actions(
    frame: &Frame,
    Conversation { thread, waiting, .. }: &Conversation,
    version: u32,
) -> Html {
    let set_status = |status: ThreadStatus, label| {
        let fields =
            [("thread", &thread.id as _), ("status", &status as _), ("version", &version as _)];
        frame.button("thread-status", label, &fields, None)
    };
    let dismiss = |label| {
        frame.button("dismiss", label, &[("thread", &thread.id), ("version", &version)], None)
    };
    html! {
        @if thread.is_quiet() && !is_finished(thread) {
            (dismiss("Let it go on"))
        } @else if waiting.first().is_some_and(|&first| first < version) {
            (dismiss("Mark as handled"))
        }
        @if is_finished(thread) || thread.status == Holding {
            (set_status(Open, "Reopen"))
        } @else {
            (set_status(Holding, "Hold"))
        }
        @if !is_finished(thread) {
            (set_status(Closed, "Close"))
            (set_status(Canceled, "Cancel"))
        }
        @if frame.is_owner() {
            (super::purge::button(frame, thread.id))
        }
    }
}

fn waiting_elsewhere(frame: &Frame, conversation: &Conversation, window: &Window) -> Html {
    let waiting = conversation.waiting.iter();
    let elsewhere: Vec<_> = waiting.filter(|it| !window.positions.contains(it)).collect();
    html! {
        @if let Some(&&first) = elsewhere.first() {
            p.aside {
                a href=(frame.message_url(conversation.thread.id, first)) {
                    (count(elsewhere.len(), "message waits", "messages wait")) " on another page"
                }
                ". A reply here does not clear that."
            }
        }
    }
}

fn heading(frame: &Frame, message: &Message, stages: &[(Name, Stage)]) -> Html {
    html! {
        header {
            strong { (sender(frame, message)) }
            a.meta href=(frame.message_url(message.thread, message.position)) {
                (frame.time(message.at))
            }
            @if message.urgent { span.badge.warn { "urgent" } }
            @for mark in mark_names(message.marks) { span.badge { (mark) } }
            @if stages.len() <= FEW {
                span.receipts { (receipts(stages)) }
            } @else {
                @let seen = stages.iter().filter(|(_, stage)| *stage != Stage::Stored).count();
                details.receipts {
                    summary { "seen by " (seen) " of " (stages.len()) }
                    (receipts(stages))
                }
            }
            a.view href={ "?raw=" (message.position) } { "Raw" }
        }
    }
}

fn sender(frame: &Frame, message: &Message) -> Html {
    html! {
        @if message.marks.notice { (message.from) } @else { (frame.part_link(&message.from)) }
        @if let Some(member) = &message.member { " (" (member) ")" }
    }
}

fn receipts(stages: &[(Name, Stage)]) -> Html {
    html! {
        @for (part, stage) in stages {
            @match stage {
                Stage::Read => span.read { (part) ": read" },
                _ if part.is_human() => span.unseen { "waits for a person" },
                Stage::Stored => span.unseen { (part) ": not seen" },
                _ => span { (part) ": seen" },
            }
            " "
        }
    }
}
