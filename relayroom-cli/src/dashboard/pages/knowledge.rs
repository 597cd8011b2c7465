use crate::dashboard::Fields;
use crate::dashboard::layout::{Frame, Page};
use crate::dashboard::widgets::{PER_PAGE, empty, older, search_box, tabs};
use maud::html;
use relayroom_core::Result;
use relayroom_core::knowledge::{EntryFilter, State};

pub(super) fn page(frame: &Frame, query: &Fields) -> Result<Page> {
    let mut counts = frame.summary.entries;
    let state = query.optional("state")?.unwrap_or(if counts.candidate > 0 {
        State::Candidate
    } else {
        State::Trusted
    });
    let (q, before, by_age): (Option<String>, _, Option<String>) =
        (query.optional("q")?, query.optional("before")?, query.optional("newest")?);
    let by_demand = state == State::Candidate && q.is_none() && by_age.is_none();
    let entries = match by_demand {
        true => frame.me.most_wanted(state, PER_PAGE),
        false => frame.me.entries(EntryFilter {
            state: Some(state),
            query: q.clone(),
            before,
            limit: Some(PER_PAGE),
        }),
    }
    .wait()?;

    let link = |state: State, more: &[_]| {
        frame.link_with(
            "/knowledge",
            &[&[("state", Some(state.to_string())), ("q", q.clone())], more].concat(),
        )
    };
    let next = entries.get(PER_PAGE - 1).filter(|_| q.is_none()).map(|last| {
        link(
            state,
            &[("newest", Some("1".into())), ("before", (!by_demand).then(|| last.id.to_string()))],
        )
    });
    let can_confirm = frame.is_owner() && state == State::Candidate && !entries.is_empty();
    let list = html! {
        @if can_confirm {
            div.row.bulk {
                label.check { input type="checkbox" data-all; "All" }
                button.primary { "Confirm chosen" }
                span.hint { @if by_demand { "Most wanted first. " } "Agents will get exactly this text." }
            }
        }
        @for entry in &entries {
            div.item {
                @if can_confirm { input type="checkbox" name="entry" value=(entry.id) disabled[entry.blocked_until.is_some()] aria-label={ "Choose " (entry.id) }; }
                (frame.entry(entry))
            }
        }
    };
    Ok(Page::new(
        "/knowledge",
        "Knowledge",
        html! {
            div.toolbar {
                div #states data-live { (tabs(State::ALL.map(|it| (format!("{it} {}", counts.of(it)), link(it, &[]), it == state)))) }
                (search_box("Search knowledge", q.as_deref(), ("state", Some(state.to_string()))))
            }
            div #entries data-live {
                @if entries.is_empty() { (empty(&if q.is_some() { format!("No {state} entry matches.") } else { format!("No {state} entries.") })) }
                @if can_confirm { (frame.form("confirm-chosen", "list", list)) } @else { div.list { (list) } }
                (older(next))
            }
        },
    ))
}
