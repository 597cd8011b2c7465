//! The list of parts, and what an owner can do to each.

use super::overlaps;
use super::situation::Situation;
use crate::dashboard::layout::{Frame, Page};
use crate::dashboard::widgets::{badge, compact, row, table, unknown, warning};
use crate::output::count;
use maud::{Html, html};
use relayroom_core::oversight::PartDetail;
use relayroom_core::{Result, clip, reveal, roster::PartStatus};

const NOTE_CHARS: usize = 160;

pub(super) fn page(frame: &Frame) -> Result<Page> {
    let mut parts = frame.me.parts().wait()?;
    parts.sort_by_key(|part| (part.status, part.client.is_none()));
    let overlaps = overlaps::of_project(frame)?;
    let headings = ["Part", "State", "Last active", "Unread", "Tokens used", ""];
    let body = html! {
        div #agents {
            (table(&headings, parts.iter().map(|it| row(&it.name, part_row(frame, it))), ""))
        }
        (add_part_form(frame))
        h2 { "Overlapping edits" }
        div #overlaps { (overlaps::list(frame, &overlaps)) }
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

fn part_row(frame: &Frame, part: &PartDetail) -> Html {
    let situation = Situation::of(frame, part);
    html! {
        td.wide { (summary(frame, part)) (situation.obstacle()) }
        td { (situation.badge()) }
        td.meta data-label="Active" { (last_active(frame, part)) }
        td.number data-label="Unread" { (part.unread) }
        td.number data-label="Tokens" {
            @match part.usage {
                Some(usage) => (compact(usage.total())),
                None => (unknown()),
            }
        }
        td.end { (actions(frame, part)) }
    }
}

/// Who it is, and in a line what it is doing.
pub(super) fn summary(frame: &Frame, part: &PartDetail) -> Html {
    html! {
        div.who-is {
            span {
                span.dot.on[part.client.is_some()] {}
                a.subject href=(frame.part_url(&part.name)) { (part.name) }
            }
            (badges(part))
            @if let Some(client) = &part.client { span.meta { (client.name) } }
            @if let Some(branch) = &part.branch { code.branch { (reveal(branch)) } }
            @if !part.tasks.is_empty() {
                span.meta { "owes " (count(part.tasks.len(), "result", "results")) }
            }
        }
        @if let Some(line) = part.note.as_ref().and_then(|note| note.lines().next()) {
            p.excerpt { (reveal(&clip(line, NOTE_CHARS))) }
        }
    }
}

pub(super) fn badges(part: &PartDetail) -> Html {
    html! {
        @if part.main { (badge("main")) }
        @if let Some(servers) = part.connections {
            span.badge.warn title="They share one inbox" { (servers) " servers" }
        }
    }
}

pub(super) fn last_active(frame: &Frame, part: &PartDetail) -> Html {
    part.last_active_at.map_or_else(|| html! { "never" }, |at| frame.time(at))
}

pub(super) fn actions(frame: &Frame, part: &PartDetail) -> Html {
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

pub(super) fn is_listed(part: &PartDetail) -> bool {
    matches!(part.status, PartStatus::Active | PartStatus::Paused)
}
