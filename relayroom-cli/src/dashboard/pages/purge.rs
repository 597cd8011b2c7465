//! What a purge would erase and leave, shown before it does. For an entry that is purged, what
//! was left.

use crate::dashboard::Fields;
use crate::dashboard::entries::Titles;
use crate::dashboard::layout::{Frame, Page};
use crate::dashboard::widgets::{row, submit, table, warning};
use crate::output::{count, list};
use maud::{Html, html};
use relayroom_core::Result;
use relayroom_core::purge::{Link, Place, Purge, Trace};

pub(super) fn page(frame: &Frame, query: &Fields) -> Result<Page> {
    let asked = query.places()?;
    let plan = frame.me.erase(Purge::of(asked.clone()).dry_run(true)).wait()?;
    let titles = Titles::of(frame, plan.entries.iter().chain(&plan.remaining_entries).copied())?;
    let is_done =
        asked.iter().all(|place| matches!(*place, Place::Entry(id) if titles.is_purged(id)));

    let names = list(asked.iter().map(|place| match *place {
        Place::Entry(id) if !is_done => format!("“{}”", titles.text(id)),
        _ => place.to_string(),
    }));
    let form = |label: &str, everywhere: bool| {
        let scope = if everywhere { ", and the other places where its words stand" } else { "" };
        let question = format!("Purge {names}{scope}?");
        let fields = html! {
            @for place in &asked {
                input type="hidden" name="place" value=(place);
            }
            input type="hidden" name="everywhere" value=(everywhere);
            (submit(label, warning(question, "The text is erased for good.")))
        };
        frame.form("purge", "inline", fields)
    };
    let body = html! {
        @if !is_done {
            h2 { "This will be erased for good" }
            (places(frame, &plan.erased, &titles))
        }
        h2 { "Where else the words may stand" }
        @if !plan.remaining.is_empty() {
            p.remark {
                "A secret in it can still be read in "
                (count(plan.remaining.len(), "other place", "other places"))
                ", until you purge there too. Agents may have seen it, so replace it in any case."
            }
        }
        (places(frame, &plan.remaining, &titles))
        div.row.verdicts {
            @if !is_done {
                (form(if plan.could_go_further() { "Purge only this" } else { "Purge" }, false))
            }
            @if plan.could_go_further() {
                (form("Purge everywhere", true))
            }
        }
    };
    Ok(Page::new("/knowledge", if is_done { "What a purge left" } else { "Purge" }, body))
}

pub(in crate::dashboard) fn url(frame: &Frame, place: impl Into<Place>) -> String {
    frame.link_with("/purge", &[("place", Some(place.into().to_string()))])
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

fn places(frame: &Frame, traces: &[Trace], titles: &Titles<'_>) -> Html {
    let cells = |trace: &Trace| {
        html! {
            td.wide { (link(frame, &trace.place, titles)) " " span.meta { (trace.what) } }
            td { (reason(trace.link)) }
        }
    };
    let rows = traces.iter().map(|trace| row(&trace.place, cells(trace)));
    table(&["Where", "Why"], rows, "The words were found nowhere else.")
}

fn reason(link: Link) -> String {
    match link {
        Link::Asked => "You chose it".into(),
        Link::Derived => "It was written from this".into(),
        Link::LookAlike => "It has nearly the same text".into(),
        Link::Revision => "It is an earlier or later revision".into(),
        Link::Correction => "A trusted correction: purge it from its own page".into(),
        Link::Source => "The words came from it".into(),
        Link::Quote => "It has the words".into(),
        other => other.to_string(),
    }
}

fn link(frame: &Frame, place: &Place, titles: &Titles<'_>) -> Html {
    match *place {
        Place::Entry(id) => titles.link(id),
        Place::Evidence(id) => frame.entry_link(id),
        Place::Thread(id) => html! { a.id href=(frame.thread_url(id)) { (id) } },
        Place::Proposal(id) => html! { a.id href=(frame.proposal_url(id)) { (id) } },
        _ => html! { span.id { (place) } },
    }
}
