//! Which of CI's checks tests which entry.

use crate::dashboard::Fields;
use crate::dashboard::entries::{Titles, title};
use crate::dashboard::layout::{Frame, Page};
use crate::dashboard::widgets::{PER_PAGE, empty, older, row, search_box, table, warning};
use maud::{Html, html};
use relayroom_core::ci::Mapping;
use relayroom_core::knowledge::{EntryFilter, State};
use relayroom_core::{EntryId, Result, reveal};
use std::collections::BTreeSet;

/// How many entries the picker offers at once.
const OFFERED: usize = 8;

pub(super) fn page(frame: &Frame, query: &Fields) -> Result<Page> {
    let only: Option<String> = query.optional("check")?;
    let after = query.optional("after-check")?.zip(query.optional("after")?);
    let mut mappings = frame.me.mappings(only.clone(), after, PER_PAGE + 1).wait()?;
    let has_more = mappings.len() > PER_PAGE;
    mappings.truncate(PER_PAGE);
    let checks = frame.me.checks().wait()?;
    let titles = Titles::of(frame, mappings.iter().map(|it| it.entry))?;

    let next = mappings.last().filter(|_| has_more).map(|last| {
        let parameters = [
            ("check", only.clone()),
            ("after-check", Some(last.check.clone())),
            ("after", Some(last.entry.to_string())),
        ];
        frame.link_with("/checks", &parameters)
    });
    let rows = mappings
        .iter()
        .map(|it| row(format_args!("{} {}", it.entry, it.check), cells(frame, it, &titles)));
    let if_empty = match only {
        Some(_) => "This check is mapped to no entry.",
        None => "No check is mapped to an entry, so CI has no vote.",
    };
    let body = html! {
        p.caption.meta { "A check that passes supports its entries. One that fails disputes them." }
        @if !checks.is_empty() { (filter(&checks, only.as_ref())) }
        div #mappings {
            (table(&["Entry", "Check", "Mapped", ""], rows, if_empty))
            (older(next))
        }
        @if frame.is_owner() {
            h2 { "Map a check" }
            (picker(frame, &checks, query.optional("q")?, only)?)
        }
    };
    Ok(Page::new("/settings", "Checks", body))
}

fn filter(checks: &BTreeSet<String>, chosen: Option<&String>) -> Html {
    html! {
        form.row.filters aria-label="Filter" {
            select name="check" aria-label="Check to show" {
                option value="" { "Every check" }
                @for check in checks {
                    option value=(check) selected[Some(check) == chosen] { (reveal(check)) }
                }
            }
            button { "Filter" }
        }
    }
}

fn cells(frame: &Frame, Mapping { check, entry, at, .. }: &Mapping, titles: &Titles<'_>) -> Html {
    html! {
        td.wide { (titles.link(*entry)) }
        td { code { (reveal(check)) } }
        td.meta { (frame.time(*at)) }
        td.end {
            @if frame.is_owner() { (unmap_button(frame, check, *entry, &titles.text(*entry))) }
        }
    }
}

pub(super) fn unmap_button(frame: &Frame, check: &str, entry: EntryId, title: &str) -> Html {
    let warning = warning(
        format!("Unmap {} from “{title}”?", reveal(check)),
        "The check loses its vote on this entry. If that is a candidate, it loses this support.",
    );
    frame.button("unmap", "Unmap", &[("check", &check), ("entry", &entry)], warning)
}

/// A field that suggests the checks that are known, and takes any other.
pub(super) fn name_field(checks: &BTreeSet<String>) -> Html {
    html! {
        input.grow name="check" list="checks" placeholder="Check's name" aria-label="Check's name"
            autocomplete="off" maxlength="200" required;
        datalist #checks { @for check in checks { option value=(check) {} } }
    }
}

/// A mapped check can promote an entry, so each is shown whole.
fn picker(
    frame: &Frame,
    checks: &BTreeSet<String>,
    search: Option<String>,
    shown_check: Option<String>,
) -> Result<Html> {
    let mut entries = Vec::new();
    for state in [State::Candidate, State::Trusted] {
        let filter = EntryFilter {
            state: Some(state),
            query: search.clone(),
            limit: Some(OFFERED),
            before: None,
        };
        entries.extend(frame.me.entries(filter).wait()?);
    }
    let fields = html! {
        div.row.bulk {
            (name_field(checks))
            span.meta data-ticked data-local {}
            button.primary { "Map" }
        }
        @for entry in &entries {
            div.item data-row=(entry.id) {
                input type="checkbox" name="entry" value=(entry.id)
                    aria-label={ "Choose " (title(entry)) };
                (frame.entry(entry))
            }
        }
    };
    Ok(html! {
        div.toolbar {
            span.hint {
                "Choose the entries that it tests. These are the "
                @if search.is_some() { "best matches." } @else { "latest." }
            }
            (search_box("Find an entry", search.as_deref(), ("check", shown_check)))
        }
        @if entries.is_empty() {
            (empty("No candidate or trusted entry was found."))
        } @else {
            (frame.form("map", "list", fields))
        }
    })
}
