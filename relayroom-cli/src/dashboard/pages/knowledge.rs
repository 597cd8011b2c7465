use crate::dashboard::Fields;
use crate::dashboard::layout::{Frame, Page};
use crate::dashboard::widgets::{PER_PAGE, Tab, empty, older, search_box, tabs};
use maud::{Html, html};
use relayroom_core::Result;
use relayroom_core::knowledge::{EntryFilter, EntryRow, State};

pub(super) fn page(frame: &Frame, query: &Fields) -> Result<Page> {
    let mut counts = frame.summary.entries;
    let default_state = if counts.candidate > 0 { State::Candidate } else { State::Trusted };
    let state = query.optional("state")?.unwrap_or(default_state);
    let search: Option<String> = query.optional("q")?;
    let before = query.optional("before")?;
    let by_age = query.optional::<String>("newest")?.is_some();
    let by_demand = state == State::Candidate && search.is_none() && !by_age;
    let entries = if by_demand {
        frame.me.most_wanted(state, PER_PAGE).wait()?
    } else {
        let filter = EntryFilter {
            state: Some(state),
            query: search.clone(),
            before,
            limit: Some(PER_PAGE),
        };
        frame.me.entries(filter).wait()?
    };

    let link = |state: State, paging: &[_]| {
        let filter = [("state", Some(state.to_string())), ("q", search.clone())];
        frame.link_with("/knowledge", &[&filter, paging].concat())
    };
    let states = State::ALL.map(|choice| Tab {
        label: format!("{choice} {}", counts.of(choice)),
        link: link(choice, &[]),
        is_current: choice == state,
    });
    let next = entries.get(PER_PAGE - 1).filter(|_| search.is_none()).map(|last| {
        // The most wanted are in no order of age, so the page after them starts at the newest.
        let before = (!by_demand).then(|| last.id.to_string());
        link(state, &[("newest", Some("1".into())), ("before", before)])
    });
    let if_empty = match search {
        Some(_) => format!("No {state} entry matches."),
        None => format!("No {state} entries."),
    };
    let can_confirm = frame.is_owner() && state == State::Candidate && !entries.is_empty();
    let body = html! {
        div.toolbar {
            div #states { (tabs(states)) }
            (search_box("Search knowledge", search.as_deref(), ("state", Some(state.to_string()))))
        }
        div #entries {
            @if entries.is_empty() {
                (empty(&if_empty))
            }
            @if can_confirm {
                (confirm_form(frame, &entries, by_demand))
            } @else {
                (entry_list(frame, &entries))
            }
            (older(next))
        }
    };
    Ok(Page::new("/knowledge", "Knowledge", body))
}

fn entry_list(frame: &Frame, entries: &[EntryRow]) -> Html {
    html! {
        div.list {
            @for entry in entries {
                div.item data-row=(entry.id) { (frame.entry(entry)) }
            }
        }
    }
}

/// The list with a box to tick for each entry.
fn confirm_form(frame: &Frame, entries: &[EntryRow], by_demand: bool) -> Html {
    let fields = html! {
        div.row.bulk {
            label.check {
                input type="checkbox" data-all;
                "All"
            }
            button.primary { "Confirm chosen" }
            span.hint {
                @if by_demand { "Most wanted first. " }
                "Agents will get exactly this text."
            }
        }
        @for entry in entries {
            div.item data-row=(entry.id) {
                input type="checkbox" name="entry" value=(entry.id)
                    disabled[entry.blocked_until.is_some()]
                    aria-label={ "Choose " (entry.id) };
                (frame.entry(entry))
            }
        }
    };
    frame.form("confirm-chosen", "list", fields)
}
