//! `reply`, which on a terminal answers as `human` what waits for a person.

use crate::Context;
use crate::failure::{Failure, Outcome};
use crate::output::{self, Print};
use relayroom_core::Name;
use relayroom_core::mail::{ReplyRequest, ShowRequest};
use relayroom_core::waiting::{Item, ItemsRequest, Topic};
use relayroom_core::{Agent, CallOptions, Result, ThreadId};
use std::sync::Arc;

pub(super) fn run(
    context: &Context,
    thread: ThreadId,
    request: impl FnOnce() -> Result<ReplyRequest>,
) -> Outcome {
    let Some((question, text)) = question_for_typist(context, thread)? else {
        return context.call(CallOptions::default(), request);
    };
    // On standard error, which leaves `--json` whole.
    eprintln!(
        "{text}\nThis waits for a person, so you answer as human. To speak as an agent, add --part."
    );
    let me = context.member()?;
    context.print(&me.reply(request()?, question.version).wait()?, ReplyRequest::print)
}

/// What waits in the thread, and its text, if a person is typing and has named no part.
fn question_for_typist(
    context: &Context,
    thread: ThreadId,
) -> Result<Option<(Item, String)>, Failure> {
    if !context.options.is_typed_by_a_person() {
        return Ok(None);
    }
    let agent = context.agent()?;
    let items = agent.call(ItemsRequest {}, CallOptions::default()).wait()?.result.items;
    let Some(question) = items.into_iter().find(|it| it.topic == Topic::Thread(thread)) else {
        return Ok(None);
    };
    let text = output::waiting(&question) + &unanswered(&agent, thread)?;
    Ok(Some((question, text)))
}

/// The messages that the reply will clear, which its writer must therefore be shown.
fn unanswered(agent: &Arc<dyn Agent>, thread: ThreadId) -> Result<String> {
    let (mut text, mut request) = (String::new(), ShowRequest::new(thread));
    loop {
        let peek = CallOptions { peek: true, ..CallOptions::default() };
        let page = agent.call(request.clone(), peek).wait()?.result;
        for it in &page.messages {
            if it.shortened || it.unread_by.iter().any(Name::is_human) {
                text += &format!("\n{}:\n{}", it.from, output::quoted(&it.body));
            }
        }
        request.cursor = page.next_cursor;
        if request.cursor.is_none() {
            return Ok(text);
        }
    }
}
