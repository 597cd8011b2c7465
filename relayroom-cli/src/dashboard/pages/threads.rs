use crate::dashboard::Fields;
use crate::dashboard::layout::{Frame, Page};
use crate::dashboard::widgets::{older, search_box, tabs};
use maud::html;
use relayroom_core::mail::{ThreadStatus, ThreadsRequest};
use relayroom_core::{Agent, Result, roster::RosterRequest};

pub(super) fn page(frame: &Frame, query: &Fields) -> Result<Page> {
    let (status, q): (Option<ThreadStatus>, Option<String>) =
        (query.optional("status")?, query.optional("q")?);
    let human = frame.me.as_human();
    let found = human
        .threads(ThreadsRequest { status, q: q.clone(), cursor: query.optional("cursor")? })
        .wait()?
        .result;
    let roster = human.roster(RosterRequest::default()).wait()?.result;

    let word = |status: Option<ThreadStatus>| status.map(|it| it.to_string());
    let link = |status, cursor| {
        frame.link_with(
            "/threads",
            &[("status", word(status)), ("q", q.clone()), ("cursor", cursor)],
        )
    };
    let choices = [None].into_iter().chain(ThreadStatus::ALL.iter().copied().map(Some));
    Ok(Page::new(
        "/threads",
        "Threads",
        html! {
            div.toolbar {
                (tabs(choices.map(|it| (word(it).unwrap_or("all".into()), link(it, None), it == status))))
                (search_box("Search threads", q.as_deref(), ("status", word(status))))
            }
            details.fold {
                summary { "Start a thread" }
                (frame.form("send", "stack", html! {
                    div.row {
                        label { "To" select name="to" { @for row in &roster.parts { option selected[row.main] { (row.part) } } } }
                        label.grow { "Subject" input name="subject" required maxlength="200"; }
                    }
                    label { "Message" textarea name="body" rows="4" required {} }
                    div { button.primary { "Send as human" } }
                }))
            }
            div #threads data-live {
                (frame.thread_table(&found.threads, if q.is_some() { "No thread matches." } else { "No threads here." }))
                (older(found.next_cursor.map(|cursor| link(status, Some(cursor)))))
            }
        },
    ))
}
