use crate::dashboard::Fields;
use crate::dashboard::layout::{Frame, Page};
use crate::dashboard::widgets::{Tab, fold, older, search_box, tabs};
use maud::{Html, html};
use relayroom_core::mail::{ThreadStatus, ThreadsRequest};
use relayroom_core::roster::{Roster, RosterRequest};
use relayroom_core::{Agent, Result};

pub(super) fn page(frame: &Frame, query: &Fields) -> Result<Page> {
    let status: Option<ThreadStatus> = query.optional("status")?;
    let search: Option<String> = query.optional("q")?;
    let request = ThreadsRequest {
        status,
        q: search.clone(),
        cursor: query.optional("cursor")?,
        ..ThreadsRequest::default()
    };
    let human = frame.me.as_human();
    let found = human.threads(request).wait()?.result;
    let roster = human.roster(RosterRequest::default()).wait()?.result;

    let word = |status: Option<ThreadStatus>| status.map(|status| status.to_string());
    let link = |status, cursor| {
        let parameters = [("status", word(status)), ("q", search.clone()), ("cursor", cursor)];
        frame.link_with("/threads", &parameters)
    };
    let choices = [None].into_iter().chain(ThreadStatus::ALL.iter().copied().map(Some));
    let statuses = choices.map(|choice| Tab {
        label: word(choice).unwrap_or("all".into()),
        link: link(choice, None),
        is_current: choice == status,
    });
    let if_empty = if search.is_some() { "No thread matches." } else { "No threads here." };
    let next = found.next_cursor.map(|cursor| link(status, Some(cursor)));
    let body = html! {
        div.toolbar {
            (tabs(statuses))
            (search_box("Search threads", search.as_deref(), ("status", word(status))))
        }
        (fold("Start a thread", send_form(frame, &roster)))
        div #threads {
            (frame.thread_table(&found.threads, if_empty))
            (older(next))
        }
    };
    Ok(Page::new("/threads", "Threads", body))
}

fn send_form(frame: &Frame, roster: &Roster) -> Html {
    let fields = html! {
        div.row {
            label {
                "To"
                select name="to" {
                    @for row in &roster.parts {
                        option selected[row.main] { (row.part) }
                    }
                }
            }
            label.grow {
                "Subject"
                input name="subject" required maxlength="200";
            }
        }
        label {
            "Message"
            textarea name="body" rows="4" required {}
        }
        div {
            button.primary { "Send as human" }
        }
    };
    frame.form("send", "stack", fields)
}
