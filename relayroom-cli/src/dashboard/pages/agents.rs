use crate::dashboard::layout::{Frame, Page};
use crate::dashboard::widgets::{badge, compact, table, unknown};
use crate::output::list;
use maud::{Markup, html};
use relayroom_core::{Name, Result, oversight::PartDetail, reveal, roster::PartStatus, wake::Wake};
use std::collections::BTreeMap;

pub(super) fn page(frame: &Frame) -> Result<Page> {
    let mut parts = frame.me.parts().wait()?;
    parts.sort_by_key(|part| (part.status, part.client.is_none()));
    let overlaps = frame.me.overlaps().wait()?;
    let headings = ["Part", "Client", "Waking", "Last active", "Unread", "Tokens used", ""];
    Ok(Page::new(
        "/agents",
        "Agents",
        html! {
            div #agents data-live {
                (table(&headings, parts.iter().map(|part| row(frame, part)), ""))
            }
            (frame.form("add-part", "row", html! {
                input name="part" placeholder="New part's name" aria-label="New part's name" required maxlength="32";
                button { "Add part" }
            }))
            h2 { "Overlapping edits" }
            div #overlaps data-live { (overlap_table(&overlaps)) }
        },
    ))
}

pub(super) fn overlap_table(overlaps: &BTreeMap<String, Vec<Name>>) -> Markup {
    const SHOWN: usize = 100;
    let row = |(path, parts): (&String, &Vec<Name>)| html! { td.wide { code { (reveal(path)) } } td { (list(parts)) } };
    html! {
        (table(&["File", "Uncommitted edits by"], overlaps.iter().take(SHOWN).map(row), "No two parts have uncommitted edits to the same file."))
        @if overlaps.len() > SHOWN { p.meta { "And " (overlaps.len() - SHOWN) " more files." } }
    }
}

fn row(frame: &Frame, part: &PartDetail) -> Markup {
    html! {
        td.wide {
            span.dot.on[part.client.is_some()] {} strong { (part.name) } " "
            @if part.main { (badge("main")) " " }
            @if part.status != PartStatus::Active { (badge(part.status)) " " }
            @if let Some(servers) = part.connections { span.badge.warn title="They share one inbox" { (servers) " servers" } }
        }
        td { @if let Some(client) = &part.client { (client.name) } @else { span.meta { "offline" } } }
        td {
            @match part.wake {
                Wake::Unconfirmed => span.badge.bad { (part.wake) },
                Wake::Parked | Wake::OverBudget | Wake::Quiet => span.badge.warn { (part.wake) },
                Wake::None => span.meta { (part.wake) },
                Wake::Seen => "ready",
                _ => (part.wake),
            }
        }
        td.meta data-label="Active" { @if let Some(at) = part.last_active_at { (frame.time(at)) } @else { "never" } }
        td.number data-label="Unread" { (part.unread) }
        td.number data-label="Tokens" {
            @if let Some(usage) = part.usage {
                span title={ (usage.input) " input, " (usage.output) " output, " (usage.cache) " cache" } { (compact(usage.total())) }
            } @else { (unknown()) }
        }
        td.end { (actions(frame, part)) }
    }
}

fn actions(frame: &Frame, part: &PartDetail) -> Markup {
    let button =
        |action, label, warning| frame.button(action, label, &[("part", &part.name)], warning);
    let status = |status: PartStatus, label, warning| {
        frame.button("part-status", label, &[("part", &part.name), ("status", &status)], warning)
    };
    let is_listed = matches!(part.status, PartStatus::Active | PartStatus::Paused);
    let is_unused =
        is_listed && !part.main && part.last_active_at.is_none() && part.hub_tokens == 0;
    html! {
        @if frame.is_owner() {
            details.dropdown {
                summary aria-label={ "Manage " (part.name) } { "Manage" }
                div.menu {
                    @if is_listed { (button("issue-token", "Issue a token", None)) }
                    @if part.hub_tokens > 0 { (button("revoke-tokens", "Revoke its tokens", Some("Its tokens stop working at once."))) }
                    @if is_listed && !part.main { (button("make-main", "Make main", None)) }
                    @if part.status == PartStatus::Active { (status(PartStatus::Paused, "Pause", None)) } @else { (status(PartStatus::Active, "Resume", None)) }
                    @if is_listed && !part.main { (status(PartStatus::Removed, "Remove", Some("It leaves the roster and loses its tokens. Its history stays."))) }
                }
            }
        } @else if is_unused { (button("issue-token", "Issue a token", None)) }
    }
}
