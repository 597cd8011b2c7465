//! The events, newest first.

use crate::dashboard::Fields;
use crate::dashboard::layout::{Frame, Page};
use crate::dashboard::widgets::{PER_PAGE, compact, older, row, table};
use maud::{Html, html};
use relayroom_core::oversight::{Event, TokenUse};
use relayroom_core::{Result, clip, reveal};

pub(super) fn events(frame: &Frame, query: &Fields) -> Result<Page> {
    let events = frame.me.events(query.optional("before")?, PER_PAGE).wait()?;
    let rows = events.iter().map(|event| row(event.id, event_row(frame, event)));
    let next = events.get(PER_PAGE - 1).map(|last| format!("?before={}", last.id));
    let body = html! {
        div #events {
            (table(&["When", "Part", "Type", "Detail"], rows, "No agent has reported an event."))
            (older(next))
        }
    };
    Ok(Page::new("/events", "Events", body))
}

fn event_row(frame: &Frame, event: &Event) -> Html {
    html! {
        td.meta { (frame.time(event.at)) }
        td {
            (event.part)
            @if let Some(label) = &event.label {
                " " span.meta { (label) }
            }
        }
        td {
            span.badge.contradicted[event.kind.eq_ignore_ascii_case("error")] { (event.kind) }
        }
        td.wide { (event_detail(frame, event)) }
    }
}

fn event_detail(frame: &Frame, event: &Event) -> Html {
    html! {
        @if let Some(id) = event.contradicts {
            p { "Contradicts " (frame.entry_link(id)) }
        }
        @if let Some(refusal) = &event.refusal {
            p.blocked { "Not applied: " (refusal) }
        }
        @if let Some(usage) = &event.usage {
            p {
                (compact(TokenUse::from(usage).total())) " tokens "
                span.meta { (usage.model.as_deref().unwrap_or_default()) }
            }
        }
        @if let Some(detail) = &event.detail {
            pre.raw { (reveal(&clip(&detail.to_string(), 1_000))) }
        }
    }
}
