use crate::dashboard::layout::{Frame, Page};
use crate::dashboard::widgets::{badge, compact, row, table, unknown, warning};
use crate::output::list;
use maud::{Html, html};
use relayroom_core::files::Collision;
use relayroom_core::oversight::{PartDetail, TokenUse};
use relayroom_core::{Name, Result, reveal, roster::PartStatus, wake::Wake};

pub(super) fn page(frame: &Frame) -> Result<Page> {
    let mut parts = frame.me.parts().wait()?;
    parts.sort_by_key(|part| (part.status, part.client.is_none()));
    let overlaps = overlaps(frame)?;
    let headings = ["Part", "Client", "Waking", "Last active", "Unread", "Tokens used", ""];
    let body = html! {
        div #agents {
            (table(&headings, parts.iter().map(|it| row(&it.name, part_row(frame, it))), ""))
        }
        (add_part_form(frame))
        h2 { "Overlapping edits" }
        div #overlaps { (overlap_table(&overlaps)) }
    };
    Ok(Page::new("/agents", "Agents", body))
}

fn add_part_form(frame: &Frame) -> Html {
    let fields = html! {
        input name="part" placeholder="New part's name" aria-label="New part's name"
            required maxlength="32";
        button { "Add part" }
    };
    frame.form("add-part", "row", fields)
}

/// A file on which parts collide.
pub(super) struct Overlap {
    path: String,
    parts: Vec<Name>,
    how: &'static str,
}

/// The conflicts come first.
pub(super) fn overlaps(frame: &Frame) -> Result<Vec<Overlap>> {
    let mut collisions = frame.me.collisions().wait()?;
    collisions.sort_by_key(|it| !it.clash.is_conflict);
    let mut overlaps = Vec::new();
    for Collision { part, rival, clash, .. } in collisions {
        let how = if clash.is_conflict { "Commits conflict" } else { "Commits overlap" };
        let parts = vec![part, rival];
        let overlap = |path| Overlap { path, parts: parts.clone(), how };
        overlaps.extend(clash.paths.into_iter().map(overlap));
    }
    for (path, parts) in frame.me.overlaps().wait()? {
        overlaps.push(Overlap { path, parts, how: "Uncommitted edits" });
    }
    Ok(overlaps)
}

pub(super) fn overlap_table(overlaps: &[Overlap]) -> Html {
    const SHOWN: usize = 100;
    let rows = overlaps.iter().take(SHOWN).map(overlap_row);
    html! {
        (table(&["File", "Parts", "How"], rows, "No two parts' edits or commits collide."))
        @if overlaps.len() > SHOWN {
            p.meta { "And " (overlaps.len() - SHOWN) " more files." }
        }
    }
}

fn overlap_row(overlap: &Overlap) -> Html {
    html! {
        td.wide {
            code { (reveal(&overlap.path)) }
        }
        td { (list(&overlap.parts)) }
        td { (overlap.how) }
    }
}

fn part_row(frame: &Frame, part: &PartDetail) -> Html {
    html! {
        td.wide id={ "part-" (part.name) } { (name_and_badges(part)) (work(frame, part)) }
        td {
            @match &part.client {
                Some(client) => (client.name),
                None => span.meta { "offline" },
            }
        }
        td { (waking(part.wake)) }
        td.meta data-label="Active" {
            @match part.last_active_at {
                Some(at) => (frame.time(at)),
                None => "never",
            }
        }
        td.number data-label="Unread" { (part.unread) }
        td.number data-label="Tokens" { (part.usage.map_or_else(unknown, token_use)) }
        td.end { (actions(frame, part)) }
    }
}

fn name_and_badges(part: &PartDetail) -> Html {
    html! {
        span.dot.on[part.client.is_some()] {}
        strong { (part.name) } " "
        @if part.main { (badge("main")) " " }
        @if part.status != PartStatus::Active { (badge(part.status)) " " }
        @if let Some(state) = part.state { (badge(state)) " " }
        @if let Some(servers) = part.connections {
            span.badge.warn title="They share one inbox" { (servers) " servers" }
        }
    }
}

fn work(frame: &Frame, part: &PartDetail) -> Html {
    html! {
        @if let Some(branch) = &part.branch {
            div.meta { "On " code { (reveal(branch)) } }
        }
        @if !part.tasks.is_empty() {
            div.meta {
                "Owes a result in"
                @for thread in &part.tasks {
                    " " a href=(frame.thread_url(*thread)) { (thread) }
                }
            }
        }
        @if let Some(note) = &part.note {
            @for line in reveal(note).lines() {
                div { (line) }
            }
        }
    }
}

fn waking(wake: Wake) -> Html {
    html! {
        @match wake {
            Wake::Unconfirmed => span.badge.bad { (wake) },
            Wake::Parked | Wake::OverBudget | Wake::Quiet => span.badge.warn { (wake) },
            Wake::None => span.meta { (wake) },
            Wake::Seen => "ready",
            _ => (wake),
        }
    }
}

fn token_use(usage: TokenUse) -> Html {
    let detail = format!("{} input, {} output, {} cache", usage.input, usage.output, usage.cache);
    html! { span title=(detail) { (compact(usage.total())) } }
}

fn actions(frame: &Frame, part: &PartDetail) -> Html {
    let is_unused =
        is_listed(part) && !part.main && part.last_active_at.is_none() && part.hub_tokens == 0;
    html! {
        @if frame.is_owner() {
            details.dropdown {
                summary aria-label={ "Manage " (part.name) } { "Manage" }
                div.menu { (owners_actions(frame, part)) }
            }
        } @else if is_unused {
            (frame.button("issue-token", "Issue a token", &[("part", &part.name)], None))
        }
    }
}

fn owners_actions(frame: &Frame, part: &PartDetail) -> Html {
    let button =
        |action, label, warning| frame.button(action, label, &[("part", &part.name)], warning);
    let set_status = |status: PartStatus, label, warning| {
        frame.button("part-status", label, &[("part", &part.name), ("status", &status)], warning)
    };
    html! {
        @if is_listed(part) {
            (button("issue-token", "Issue a token", None))
        }
        @if part.hub_tokens > 0 {
            @let question = format!("Revoke the tokens of {}?", part.name);
            @let consequence = "They stop working at once, and its agent will need a new one.";
            (button("revoke-tokens", "Revoke its tokens", warning(question, consequence)))
        }
        @if is_listed(part) && !part.main {
            (button("make-main", "Make main", None))
        }
        @if part.status == PartStatus::Active {
            (set_status(PartStatus::Paused, "Pause", None))
        } @else {
            (set_status(PartStatus::Active, "Resume", None))
        }
        @if is_listed(part) && !part.main {
            @let question = format!("Remove {}?", part.name);
            @let consequence = "It leaves the roster and loses its tokens. Its history stays.";
            (set_status(PartStatus::Removed, "Remove", warning(question, consequence)))
        }
    }
}

fn is_listed(part: &PartDetail) -> bool {
    matches!(part.status, PartStatus::Active | PartStatus::Paused)
}
