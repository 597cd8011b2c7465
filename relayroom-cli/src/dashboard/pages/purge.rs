//! What a purge would erase and leave, shown before it does.

use crate::dashboard::Fields;
use crate::dashboard::layout::{Frame, Page};
use crate::dashboard::widgets::{submit, table, warning};
use maud::{Html, html};
use relayroom_core::Result;
use relayroom_core::purge::{Link, Place, Purge, Trace};

pub(super) fn page(frame: &Frame, query: &Fields) -> Result<Page> {
    let plan = frame.me.erase(Purge::of(query.places()?).dry_run(true)).wait()?;
    let asked = plan.erased.iter().filter(|it| it.link == Link::Asked);
    let asked = crate::output::list(asked.map(|it| &it.place));
    let form = |label: &str, everywhere: bool| {
        let scope = if everywhere { ", and the other places where its words stand" } else { "" };
        let question = format!("Purge {asked}{scope}?");
        let fields = html! {
            @for trace in plan.erased.iter().filter(|it| it.link == Link::Asked) {
                input type="hidden" name="place" value=(trace.place);
            }
            input type="hidden" name="everywhere" value=(everywhere);
            (submit(label, warning(question, "The text is erased for good.")))
        };
        frame.form("purge", "inline", fields)
    };
    let body = html! {
        h2 { "This will be erased for good" }
        (places(frame, &plan.erased))
        h2 { "Where else the words may stand" }
        (places(frame, &plan.remaining))
        @if plan.remaining.iter().any(|it| it.link == Link::Correction) {
            p.hint { "A trusted correction stays, unless you purge it from its own page." }
        }
        div.row {
            @if plan.could_go_further() {
                (form("Purge only this", false))
                (form("Purge everywhere", true))
            } @else {
                (form("Purge", false))
            }
        }
    };
    Ok(Page::new("/knowledge", "Purge", body))
}

/// The button that leads to this page.
pub(super) fn button(frame: &Frame, place: impl Into<Place>) -> Html {
    html! {
        form.inline method="get" action=(frame.link("/purge")) {
            input type="hidden" name="place" value=(place.into());
            button.danger { "Purge…" }
        }
    }
}

fn places(frame: &Frame, traces: &[Trace]) -> Html {
    let row = |trace: &Trace| {
        html! {
            td { (link(frame, &trace.place)) }
            td { (trace.what) }
            td { (trace.link) }
        }
    };
    table(&["Where", "What", "Why"], traces.iter().map(row), "The words were found nowhere else.")
}

fn link(frame: &Frame, place: &Place) -> Html {
    match *place {
        Place::Entry(id) | Place::Evidence(id) => frame.entry_link(id),
        Place::Thread(id) => {
            html! { a.id href=(frame.link(format_args!("/threads/{id}"))) { (id) } }
        }
        _ => html! { span.id { (place) } },
    }
}
