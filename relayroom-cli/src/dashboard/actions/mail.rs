use super::Outcome;
use crate::dashboard::Fields;
use crate::dashboard::layout::{Frame, Page};
use crate::dashboard::notice::Notice;
use maud::html;
use relayroom_core::mail::{CloseRequest, Closed, ReplyRequest, SendRequest, Sent};
use relayroom_core::waiting::Topic;
use relayroom_core::{Agent, Result, reveal};

pub(super) fn send(frame: &Frame, form: &Fields) -> Result<Outcome> {
    let text = |name| form.required::<String>(name);
    let request = SendRequest {
        to: form.all("to")?,
        task: is_ticked(form, "task")?,
        fyi: is_ticked(form, "fyi")?,
        ..SendRequest::new(text("subject")?, text("body")?)
    };
    Ok(after_sending(frame, &frame.me.as_human().send(request).wait()?.result))
}

pub(super) fn reply(frame: &Frame, form: &Fields) -> Result<Outcome> {
    let request = ReplyRequest {
        to: form.all("to")?,
        task: is_ticked(form, "task")?,
        fyi: is_ticked(form, "fyi")?,
        done: is_ticked(form, "done")?,
        ..ReplyRequest::new(form.required("thread")?, form.required::<String>("body")?)
    };
    Ok(after_sending(frame, &frame.me.reply(request, thread_version(form)?).wait()?))
}

pub(super) fn dismiss(frame: &Frame, form: &Fields) -> Result<Outcome> {
    let topic = match (form.optional("thread")?, form.optional("entry")?) {
        (Some(thread), _) => Topic::Thread(thread),
        (_, Some(entry)) => Topic::Entry(entry),
        _ => Topic::Part(form.required("part")?),
    };
    Ok(Outcome::Stay(if frame.me.dismiss(topic, form.required("version")?).wait()? {
        Notice::done("It no longer waits.")
    } else {
        Notice::remark("Something that you were not shown still waits.")
    }))
}

fn is_ticked(form: &Fields, name: &str) -> Result<bool> {
    Ok(form.optional(name)?.unwrap_or(false))
}

/// How much of a thread the page showed. A form that does not say answers only its opening.
fn thread_version(form: &Fields) -> Result<i64> {
    Ok(form.optional("version")?.unwrap_or(1))
}

fn after_sending(frame: &Frame, sent: &Sent) -> Outcome {
    let notice = if sent.duplicate {
        Notice::unchanged("you had already sent this")
    } else {
        Notice::done("Sent.")
    };
    Outcome::Go(frame.thread_url(sent.thread_id), notice)
}

pub(super) fn set_status(frame: &Frame, form: &Fields) -> Result<Outcome> {
    let id = form.required("thread")?;
    let state = || -> Result<_> {
        let thread = frame.me.conversation(id, None, 0).wait()?.thread;
        Ok((
            thread.status,
            thread.is_quiet(),
            thread.held_by,
            frame.me.summary().wait()?.waiting.mail,
        ))
    };
    let before = state()?;
    let request = CloseRequest { status: form.optional("status")?, ..CloseRequest::new(id) };
    let closed = frame.me.close(request, thread_version(form)?).wait()?;
    if !closed.not_extracted.is_empty() {
        return Ok(partly_extracted(frame, &closed));
    }
    let status = closed.status;
    Ok(Outcome::Stay(match closed.extracted.len() {
        0 if state()? == before => Notice::unchanged(format!("the thread was already {status}")),
        0 => Notice::done(format!("The thread is {status}.")),
        count => {
            Notice::done(format!("The thread is {status}. Candidates drawn from it: {count}."))
        }
    }))
}

fn partly_extracted(frame: &Frame, closed: &Closed) -> Outcome {
    let body = html! {
        @if !closed.extracted.is_empty() {
            p {
                "These conclusions are entries:"
                @for &id in &closed.extracted { " " (frame.entry_link(id)) }
            }
        }
        @for left in &closed.not_extracted {
            p { (left.count) " not extracted: " (left.reason) "." }
            pre.raw { (reveal(&left.titles.join("\n"))) }
        }
        a href=(frame.thread_url(closed.thread_id)) { "Done" }
    };
    Outcome::Show(Page::new("/threads", "The thread is closed", body))
}
