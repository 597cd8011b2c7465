use crate::dashboard::layout::{Frame, Page};
use crate::dashboard::widgets::{PER_PAGE, badge};
use crate::dashboard::{Fields, markdown};
use crate::output::{list, mark_names};
use maud::{Html, html};
use relayroom_core::mail::ThreadStatus::{self, Canceled, Closed, Holding, Open};
use relayroom_core::oversight::{Conversation, Message, Stage, Thread};
use relayroom_core::{Name, Result, ThreadId};

pub(super) fn page(frame: &Frame, id: ThreadId, query: &Fields) -> Result<Page> {
    let Conversation { thread, messages, owed_by, .. } =
        frame.me.conversation(id, query.optional("before")?, PER_PAGE as u32).wait()?;
    let awaits_a_person = messages
        .iter()
        .flat_map(|(_, stages)| stages)
        .any(|(part, stage)| part.is_human() && *stage != Stage::Read);
    let earlier = messages.first().map_or(0, |(first, _)| first.position);
    let body = html! {
        div #thread-status.toolbar {
            p.meta { (description(&thread, &owed_by)) }
            div.row { (actions(frame, &thread, awaits_a_person)) }
        }
        div #messages {
            @if earlier > 0 {
                p.more {
                    a href={ "?before=" (earlier) } { "← " (earlier) " earlier" }
                }
            }
            @for (message, stages) in &messages {
                (bubble(frame, message, stages))
            }
        }
        div #composer {
            @if is_finished(&thread) {
                p.empty { "This thread is " (thread.status) ". Reopen it to reply." }
            } @else {
                (reply_form(frame, &thread, owed_by.contains(&Name::human())))
            }
        }
    };
    Ok(Page::new("/threads", &thread.subject, body))
}

fn is_finished(thread: &Thread) -> bool {
    matches!(thread.status, Closed | Canceled)
}

fn description(thread: &Thread, owed_by: &[Name]) -> Html {
    html! {
        (badge(thread.status)) " " (list(&thread.participants))
        @if !owed_by.is_empty() {
            " " span.badge.warn { "owed by " (list(owed_by)) }
        }
        @if thread.is_quiet() {
            " " span.badge.warn { "ran away: it wakes nobody until you reply or change its status" }
        }
        @for tag in &thread.tags {
            " " span.badge { (tag) }
        }
    }
}

fn actions(frame: &Frame, thread: &Thread, awaits_a_person: bool) -> Html {
    let is_finished = is_finished(thread);
    let set_status = |status: ThreadStatus, label| {
        frame.button(
            "thread-status",
            label,
            &[("thread", &thread.id), ("status", &status), ("version", &thread.length)],
            None,
        )
    };
    html! {
        @if thread.is_quiet() && !is_finished {
            (set_status(thread.status, "Let it go on"))
        }
        @if is_finished && awaits_a_person {
            (set_status(thread.status, "Mark as handled"))
        }
        @if is_finished || thread.status == Holding {
            (set_status(Open, "Reopen"))
        } @else {
            (set_status(Holding, "Hold"))
        }
        @if !is_finished {
            (set_status(Closed, "Close"))
            (set_status(Canceled, "Cancel"))
        }
        @if frame.is_owner() {
            (super::purge::button(frame, thread.id))
        }
    }
}

fn bubble(frame: &Frame, message: &Message, stages: &[(Name, Stage)]) -> Html {
    html! {
        article.message.human[message.member.is_some()] id=(message.id) data-row=(message.id) {
            header {
                strong {
                    (message.from)
                    @if let Some(member) = &message.member { " (" (member) ")" }
                }
                span.meta { (frame.time(message.at)) }
                @if message.urgent {
                    span.badge.warn { "urgent" }
                }
                @for mark in mark_names(message.marks) {
                    span.badge { (mark) }
                }
                (receipts(stages))
            }
            div.markdown { (markdown::render(&message.body)) }
        }
    }
}

fn receipts(stages: &[(Name, Stage)]) -> Html {
    html! {
        span.receipts {
            @for (part, stage) in stages {
                @match stage {
                    Stage::Read => span.read { (part) ": read" },
                    _ if part.is_human() => span.unseen { "waits for a person" },
                    Stage::Stored => span.unseen { (part) ": not seen" },
                    _ => span { (part) ": seen" },
                }
            }
        }
    }
}

fn reply_form(frame: &Frame, thread: &Thread, is_owed: bool) -> Html {
    let fields = html! {
        input type="hidden" name="thread" value=(thread.id);
        input type="hidden" name="version" value=(thread.length);
        textarea name="body" rows="3" required
            placeholder="Reply as human" aria-label="Reply as human" data-key="r" {}
        div.row {
            button.primary { "Reply" }
            @if is_owed {
                label { input type="checkbox" name="done" value="true"; " This finishes the task" }
            }
            span.hint { "Markdown. Ctrl+Enter sends." }
        }
    };
    frame.form("reply", "stack", fields)
}
