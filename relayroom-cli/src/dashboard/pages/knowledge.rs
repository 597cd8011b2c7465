//! The lists of entries: by state, by what stands out, and by a search.

use super::triage;
use crate::dashboard::home::StaleEntries;
use crate::dashboard::layout::{Frame, Page};
use crate::dashboard::widgets::{PER_PAGE, Tab, empty, older, search_box, tabs};
use crate::dashboard::{Fields, no_such_page};
use crate::output::count;
use maud::{Html, html};
use relayroom_core::Result;
use relayroom_core::knowledge::{Bookmark, Flagged, Listing, Shelf, State};
use std::collections::BTreeSet;

const ALL: &str = "all";

/// What one tab lists.
struct View {
    name: String,
    shelf: Shelf,
    count: Option<usize>,
    if_empty: String,
}

pub(super) fn page(frame: &Frame, query: &Fields) -> Result<Page> {
    let search = query.optional::<String>("q")?.filter(|text| !matches!(text.trim(), "" | "*"));
    let by_age = query.optional::<String>("newest")?.is_some();
    let after: Option<Bookmark> = query.optional("after")?;
    let stale = frame.stale();
    let (views, default) = match &search {
        Some(search) => (matches(search), ALL),
        None if frame.summary.entries.candidate > 0 => {
            (shelves(frame, stale.as_ref(), by_age)?, "candidate")
        }
        None => (shelves(frame, stale.as_ref(), by_age)?, "trusted"),
    };
    let name = query.optional("state")?.unwrap_or_else(|| default.to_owned());
    let view = views.iter().find(|view| view.name == name).ok_or_else(no_such_page)?;
    let listing = frame.me.browse(view.shelf.clone(), after, PER_PAGE).wait()?;

    let link = |name: &str, by_age: bool, after: Option<Bookmark>| {
        let parameters = [
            ("state", Some(name.to_owned())),
            ("q", search.clone()),
            ("newest", by_age.then(|| "1".into())),
            ("after", after.map(|it| it.to_string())),
        ];
        frame.link_with("/knowledge", &parameters)
    };
    let shown = views.iter().filter(|it| it.name == name || it.is_worth_a_tab());
    let choices = shown.map(|it| Tab {
        label: it.label(),
        link: link(&it.name, false, None),
        is_current: it.name == name,
    });
    let body = html! {
        div.toolbar {
            (tabs(choices))
            (search_box("Search by words or id", search.as_deref(), ("state", None)))
        }
        @if !listing.entries.is_empty() {
            p.caption.meta {
                span { (extent(view, &listing)) }
                @if name == "candidate" && search.is_none() {
                    a href=(link(&name, !by_age, None)) {
                        @if by_age { "Sort by most wanted" } @else { "Sort by newest" }
                    }
                }
                (keys())
            }
            (triage::list(frame, &listing.entries, stale.as_ref())?)
        } @else if after.is_some() || listing.next.is_some() {
            (empty("No entries in this part of the list."))
        } @else {
            (empty(&view.if_empty))
        }
        div.row.pages {
            @if after.is_some() { p.more { a href=(link(&name, by_age, None)) { "← First" } } }
            (older(listing.next.map(|next| link(&name, by_age, Some(next)))))
        }
    };
    Ok(Page::new("/knowledge", "Knowledge", body))
}

impl View {
    fn is_worth_a_tab(&self) -> bool {
        match &self.shelf {
            Shelf::These(ids) => !ids.is_empty(),
            shelf => *shelf != Shelf::Newest(None),
        }
    }

    fn label(&self) -> String {
        match (self.count, &self.shelf) {
            (Some(Flagged::MOST), Shelf::These(_)) => format!("{} {}+", self.name, Flagged::MOST),
            (Some(count), _) => format!("{} {count}", self.name),
            (None, _) => self.name.clone(),
        }
    }
}

fn matches(search: &str) -> Vec<View> {
    let view = |state: Option<State>| View {
        name: state.map_or(ALL.into(), |state| state.to_string()),
        shelf: Shelf::Matching(search.into(), state),
        count: None,
        if_empty: state.map_or("No entry matches.".into(), |it| format!("No {it} entry matches.")),
    };
    [None].into_iter().chain(State::ALL.map(Some)).map(view).collect()
}

fn shelves(frame: &Frame, stale: Option<&StaleEntries>, by_age: bool) -> Result<Vec<View>> {
    let mut counts = frame.summary.entries;
    let in_state = |state: State| View {
        name: state.to_string(),
        shelf: match state {
            State::Candidate if !by_age => Shelf::MostWanted(state),
            _ => Shelf::Newest(Some(state)),
        },
        count: Some(*counts.of(state) as usize),
        if_empty: format!("No {state} entries."),
    };
    let these = |name: &str, ids: BTreeSet<_>, if_empty: &str| View {
        name: name.into(),
        count: Some(ids.len()),
        shelf: Shelf::These(ids),
        if_empty: if_empty.into(),
    };
    let none_stale = match (frame.home(), stale) {
        (None, _) => "This hub does not run in the project's repository, so it cannot tell.",
        (_, None) => "Looking at the repository…",
        (_, Some(_)) => "No entry's files have changed on the default branch.",
    };
    let flagged = frame.me.flagged().wait()?;
    let others = [
        these("disputed", flagged.disputed, "No entry is disputed."),
        these("stale", stale.iter().flat_map(|it| it.keys().copied()).collect(), none_stale),
        these("offered", flagged.offered, "No entry is offered for retirement."),
        these("pinned", flagged.pinned, "No entry is pinned to briefings."),
        View { shelf: Shelf::Newest(None), count: None, ..these(ALL, [].into(), "No entries.") },
    ];
    Ok(State::ALL.map(in_state).into_iter().chain(others).collect())
}

/// Such as "50 of 120 entries, most wanted first".
fn extent(view: &View, listing: &Listing) -> String {
    let (one, many, order) = match view.shelf {
        Shelf::Matching(..) => ("match", "matches", "best"),
        Shelf::MostWanted(_) => ("entry", "entries", "most wanted"),
        _ => ("entry", "entries", "newest"),
    };
    let shown = listing.entries.len();
    match listing.total {
        Some(1) => count(1, one, many),
        Some(total) if total == shown => format!("{total} {many}, {order} first"),
        Some(total) => format!("{shown} of {total} {many}, {order} first"),
        None => format!("{shown} of the {many}, {order} first"),
    }
}

fn keys() -> Html {
    html! {
        span.keys.scripted {
            kbd { "j" } " " kbd { "k" } " move · " kbd { "x" } " choose · " kbd { "o" } " open"
        }
    }
}
