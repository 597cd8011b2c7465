use crate::dashboard::layout::{Frame, Page};
use crate::dashboard::widgets::{PER_PAGE, badge};
use crate::dashboard::{Fields, markdown};
use crate::output::list;
use maud::{Markup, html};
use relayroom_core::mail::ThreadStatus::{self, Canceled, Closed, Holding, Open};
use relayroom_core::oversight::{Conversation, Message, Stage};
use relayroom_core::{Name, Result, ThreadId};

pub(super) fn page(frame: &Frame, id: ThreadId, query: &Fields) -> Result<Page> {
    let Conversation { thread, messages } =
        frame.me.conversation(id, query.optional("before")?, PER_PAGE as u32).wait()?;
    let is_finished = matches!(thread.status, Closed | Canceled);
    let awaits_us = messages
        .iter()
        .flat_map(|(_, stages)| stages)
        .any(|(part, stage)| part.is_human() && *stage != Stage::Read);
    let set = |status: ThreadStatus, label| {
        frame.button("thread-status", label, &[("thread", &id), ("status", &status)], None)
    };
    let earlier =
        messages.first().map(|(first, _)| first.position).filter(|&position| position > 0);
    Ok(Page::new(
        "/threads",
        &thread.subject,
        html! {
            div #thread-status.toolbar data-live {
                p.meta { (badge(thread.status)) " " (list(&thread.participants)) @if thread.is_quiet() { " " span.badge.warn { "ran away: it wakes nobody until you reply or change its status" } } @for tag in &thread.tags { " " span.badge { (tag) } } }
                div.row {
                    @if thread.is_quiet() && !is_finished { (set(thread.status, "Let it go on")) }
                @if is_finished && awaits_us { (set(thread.status, "Mark as handled")) }
                    @if is_finished || thread.status == Holding { (set(Open, "Reopen")) } @else { (set(Holding, "Hold")) }
                    @if !is_finished { (set(Closed, "Close")) (set(Canceled, "Cancel")) }
                    @if frame.is_owner() {
                        (frame.button("purge", "Purge", &[("thread", &id)], Some("Erase this thread and every entry from it, for good?")))
                    }
                }
            }
            div #messages data-live {
                @if let Some(position) = earlier { p.more { a href={ "?before=" (position) } { "← " (position) " earlier" } } }
                @for (message, stages) in &messages { (bubble(frame, message, stages)) }
            }
            div #composer data-live {
                @if is_finished { p.empty { "This thread is " (thread.status) ". Reopen it to reply." } } @else {
                    (frame.form("reply", "stack", html! {
                        input type="hidden" name="thread" value=(id);
                        textarea name="body" rows="3" required placeholder="Reply as human" aria-label="Reply as human" data-key="r" {}
                        div.row { button.primary { "Reply" } span.hint { "Markdown. Ctrl+Enter sends." } }
                    }))
                }
            }
        },
    ))
}

fn bubble(frame: &Frame, message: &Message, stages: &[(Name, Stage)]) -> Markup {
    html! {
        article.message.human[message.member.is_some()] id=(message.id) {
            header {
                strong { (message.from) @if let Some(member) = &message.member { " (" (member) ")" } }
                span.meta { (frame.time(message.at)) }
                @if message.urgent { span.badge.warn { "urgent" } }
                span.receipts {
                    @for (part, stage) in stages {
                        @match stage {
                            Stage::Read => span.read { (part) ": read" },
                            _ if part.is_human() => span.unseen { "waits for a person" },
                            Stage::Stored => span.unseen { (part) ": not seen" },
                            Stage::Glimpsed | Stage::Seen => span { (part) ": seen" },
                        }
                    }
                }
            }
            div.markdown { (markdown::render(&message.body)) }
        }
    }
}
