//! The ledger and the events, newest first.

use crate::dashboard::Fields;
use crate::dashboard::layout::{Frame, Page};
use crate::dashboard::widgets::{PER_PAGE, compact, older, table};
use maud::html;
use relayroom_core::oversight::{Event, TokenUse};
use relayroom_core::{Result, clip, reveal};

pub(super) fn ledger(frame: &Frame, query: &Fields) -> Result<Page> {
    let rows = frame.me.latest_ledger(query.optional("before")?, PER_PAGE).wait()?;
    Ok(Page::new(
        "/ledger",
        "Ledger",
        html! {
            div #ledger data-live {
                (frame.ledger_table(&rows, "No earlier rows."))
                (older(rows.get(PER_PAGE - 1).map(|last| format!("?before={}", last.number))))
            }
        },
    ))
}

pub(super) fn events(frame: &Frame, query: &Fields) -> Result<Page> {
    let events = frame.me.events(query.optional("before")?, PER_PAGE).wait()?;
    let row = |it: &Event| {
        html! {
            td.meta { (frame.time(it.at)) }
            td { (it.part) @if let Some(label) = &it.label { " " span.meta { (label) } } }
            td { span.badge.contradicted[it.kind.eq_ignore_ascii_case("error")] { (it.kind) } }
            td.wide {
                @if let Some(id) = it.contradicts { p { "Contradicts " (frame.entry_link(id)) } }
                @if let Some(refusal) = &it.refusal { p.blocked { "Not applied: " (refusal) } }
                @if let Some(usage) = &it.usage { p { (compact(TokenUse::from(usage).total())) " tokens " span.meta { (usage.model.as_deref().unwrap_or_default()) } } }
                @if let Some(detail) = &it.detail { pre.raw { (reveal(&clip(&detail.to_string(), 1_000))) } }
            }
        }
    };
    Ok(Page::new(
        "/events",
        "Events",
        html! {
            div #events data-live {
                (table(&["When", "Part", "Type", "Detail"], events.iter().map(row), "No agent has reported an event."))
                (older(events.get(PER_PAGE - 1).map(|last| format!("?before={}", last.id))))
            }
        },
    ))
}
