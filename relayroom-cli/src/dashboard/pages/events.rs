//! What agents have reported, newest first.

use crate::dashboard::Fields;
use crate::dashboard::layout::{Frame, Page};
use crate::dashboard::widgets::{PER_PAGE, compact, empty, older, part_picker};
use maud::{Html, html};
use relayroom_core::oversight::{Event, EventFilter, TokenUse};
use relayroom_core::{Result, reveal};
use serde_json::Value;
use std::collections::BTreeSet;

pub(super) fn page(frame: &Frame, query: &Fields) -> Result<Page> {
    let filter = EventFilter {
        part: query.optional("part")?,
        kind: query.optional::<String>("type")?.map(|it| it.to_ascii_lowercase()),
        before: query.optional("before")?,
    };
    let mut events = frame.me.find_events(filter.clone(), PER_PAGE + 1).wait()?;
    let before = (events.len() > PER_PAGE).then(|| events[PER_PAGE - 1].id);
    events.truncate(PER_PAGE);
    let next = before.map(|_| link(frame, &EventFilter { before, ..filter.clone() }));
    let is_filtered = filter != EventFilter::default();
    let if_empty =
        if is_filtered { "No event matches." } else { "No agent has reported an event." };
    let body = html! {
        div.toolbar { (filter_form(frame, &filter)?) }
        div #events {
            (list(frame, &events, if_empty))
            (older(next))
        }
    };
    Ok(Page::new("/events", "Events", body))
}

pub(super) fn link(frame: &Frame, filter: &EventFilter) -> String {
    let parameters = [
        ("type", filter.kind.clone()),
        ("part", filter.part.as_ref().map(ToString::to_string)),
        ("before", filter.before.map(|id| id.to_string())),
    ];
    frame.link_with("/events", &parameters)
}

fn filter_form(frame: &Frame, filter: &EventFilter) -> Result<Html> {
    let stored = frame.me.event_kinds().wait()?.into_iter().map(|it| it.to_ascii_lowercase());
    let kinds: BTreeSet<_> = stored.chain(filter.kind.clone()).chain(["error".into()]).collect();
    let parts = frame.me.parts().wait()?;
    Ok(html! {
        form.filters {
            select name="type" aria-label="Type" {
                option value="" { "Any type" }
                @for kind in &kinds {
                    option value=(kind) selected[Some(kind) == filter.kind.as_ref()] { (kind) }
                }
            }
            (part_picker(&parts, filter.part.as_ref()))
            button { "Filter" }
        }
    })
}

pub(super) fn list(frame: &Frame, events: &[Event], if_empty: &str) -> Html {
    html! {
        @if events.is_empty() {
            (empty(if_empty))
        } @else {
            div.list { @for event in events { (item(frame, event)) } }
        }
    }
}

pub(super) fn token_kinds(usage: TokenUse) -> String {
    let [input, output, cache] = [usage.input, usage.output, usage.cache].map(compact);
    format!("{input} in, {output} out, {cache} cached")
}

fn item(frame: &Frame, event: &Event) -> Html {
    html! {
        div.item.event id=(event.id) data-row=(event.id) {
            div.who-is {
                span.badge.bad[event.kind.eq_ignore_ascii_case("error")] { (event.kind) }
                strong { (frame.part_link(&event.part)) }
                @if let Some(label) = &event.label { span.meta { (reveal(label)) } }
                (cost(event))
                span.meta.when { (frame.time(event.at)) }
            }
            @if let Some(id) = event.contradicts {
                p { "Contradicts " (frame.entry_link(id)) }
            }
            @if let Some(refusal) = &event.refusal {
                p.blocked { "Not applied: " (refusal) }
            }
            @if let Some(detail) = &event.detail { (detail_of(event, detail)) }
        }
    }
}

fn cost(event: &Event) -> Html {
    let mut facts = Vec::new();
    if let Some(usage) = &event.usage {
        let tokens = TokenUse::from(usage);
        facts.push(format!("{} tokens ({})", compact(tokens.total()), token_kinds(tokens)));
        facts.extend(usage.cost_usd.map(|dollars| format!("${dollars:.2}")));
        facts.extend(usage.model.as_deref().map(reveal));
    }
    if let Some((start, end)) = event.started_at.zip(event.ended_at) {
        facts.push(format!("took {} s", end.since(start).as_secs()));
    }
    html! { @if !facts.is_empty() { span.meta { (facts.join(" · ")) } } }
}

/// Its message comes first, and what is already shown is left out.
fn detail_of(event: &Event, detail: &Value) -> Html {
    let Value::Object(all) = detail else { return readable(detail) };
    let is_shown =
        |name: &str| name == "message" || (name == "contradicts" && event.contradicts.is_some());
    html! {
        @if let Some(message) = all.get("message") { (readable(message)) }
        (fields(all.iter().filter(|(name, _)| !is_shown(name)).collect()))
    }
}

/// JSON with no quotes or escapes, and whole.
fn readable(value: &Value) -> Html {
    html! {
        @match value {
            Value::String(text) => pre { (reveal(text)) },
            Value::Array(items) if !items.is_empty() => @for item in items { (readable(item)) },
            Value::Object(all) if !all.is_empty() => (fields(all.iter().collect())),
            other => pre { (other) },
        }
    }
}

fn fields(fields: Vec<(&String, &Value)>) -> Html {
    html! {
        @if !fields.is_empty() {
            dl {
                @for (name, value) in fields {
                    div { dt { (reveal(name)) } dd { (readable(value)) } }
                }
            }
        }
    }
}
