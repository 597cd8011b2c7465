//! How an entry is shown, wherever it is. Whoever vouches for one must see all that agents will get
//! or be matched by, so nothing of that is cut short or folded away.

use super::layout::Frame;
use super::widgets::badge;
use crate::output::{count, difference, list};
use maud::{Html, html};
use relayroom_core::knowledge::{DisputeView, EntryRow, State};
use relayroom_core::{EntryId, Result, clip, reveal};
use relayroom_mcp::machine::staleness::{Drift, Stale};
use similar::ChangeTag;
use std::collections::BTreeMap;

const PATCH_LINES: usize = 60;
const PATCH_COLUMNS: usize = 300;

/// Plain words for a label such as `member:kim`, `part:web` or `ci:unit`.
pub(super) fn who(label: &str) -> String {
    match label.split_once(':').unwrap_or((label, "")) {
        ("member", name) => name.into(),
        ("part", name) => format!("{name} (agent)"),
        ("ci", "") => "CI".into(),
        ("ci", check) => format!("CI’s check {}", reveal(check)),
        ("init" | "connect" | "recover" | "restore", "") => format!("The {label} command"),
        ("host", "") => "The host program".into(),
        ("clock", "") => "A change of the clock".into(),
        ("migration", "") => "An upgrade".into(),
        _ => reveal(label),
    }
}

pub(super) fn who_all(labels: &[String]) -> String {
    list(labels.iter().map(|label| who(label)))
}

pub(super) fn title(entry: &EntryRow) -> String {
    if entry.purged { "A purged entry".into() } else { reveal(&entry.title) }
}

/// The titles of the entries that a page names.
pub(super) struct Titles<'a> {
    frame: &'a Frame,
    titles: BTreeMap<EntryId, String>,
}

impl<'a> Titles<'a> {
    pub(super) fn of(frame: &'a Frame, ids: impl IntoIterator<Item = EntryId>) -> Result<Self> {
        Ok(Self { frame, titles: frame.me.titles(ids.into_iter().collect()).wait()? })
    }

    pub(super) fn is_purged(&self, id: EntryId) -> bool {
        !self.titles.contains_key(&id)
    }

    pub(super) fn text(&self, id: EntryId) -> String {
        self.titles.get(&id).map_or_else(|| "A purged entry".into(), |title| reveal(title))
    }

    pub(super) fn link(&self, id: EntryId) -> Html {
        html! { a href=(self.frame.entry_url(id)) { (self.text(id)) } }
    }
}

/// What sets an entry apart from others in its state.
pub(super) fn marks(entry: &EntryRow) -> Html {
    html! {
        @if entry.pinned && entry.promoted_at.is_none() {
            span.badge.warn { "asks to be pinned" }
        } @else if entry.pinned {
            (badge("pinned"))
        }
        @if entry.disputed { span.badge.warn { "disputed" } }
    }
}

/// What a revision changes.
pub(super) fn changes(old: &EntryRow, new: &EntryRow) -> Html {
    html! {
        pre.raw.difference {
            @for line in difference::lines(old, new) {
                @let text = html! {
                    (line.change) " "
                    @for (is_changed, piece) in &line.pieces {
                        @if *is_changed { mark { (piece) } } @else { (piece) }
                    }
                };
                (changed_line(line.change, &text))
            }
        }
    }
}

fn changed_line(change: ChangeTag, text: &Html) -> Html {
    html! {
        @match change {
            ChangeTag::Delete => del { (text) },
            ChangeTag::Insert => ins { (text) },
            ChangeTag::Equal => span { (text) },
        }
        "\n"
    }
}

/// What has become of an entry's files.
pub(super) fn drifts(stale: &Stale, is_open: bool) -> Html {
    html! {
        @for drift in &stale.files {
            @let heading = reveal(&drift.to_string());
            @if drift.difference.is_empty() {
                p.remark { (heading) }
            } @else {
                details.remark data-fold=(drift.path) open[is_open] {
                    summary { (heading) }
                    (patch(drift))
                }
            }
        }
    }
}

fn patch(drift: &Drift) -> Html {
    let lines = drift.lines();
    html! {
        pre.raw.difference {
            @for line in lines.iter().take(PATCH_LINES) {
                @let change = match line.chars().next() {
                    Some('-') => ChangeTag::Delete,
                    Some('+') => ChangeTag::Insert,
                    _ => ChangeTag::Equal,
                };
                (changed_line(change, &html! { (reveal(&clip(line, PATCH_COLUMNS))) }))
            }
            @if lines.len() > PATCH_LINES {
                "and " (count(lines.len() - PATCH_LINES, "more line", "more lines"))
            }
        }
    }
}

pub(super) fn offers(reasons: &[String]) -> Html {
    html! {
        @for reason in reasons {
            p.remark { strong { "Offered for retirement: " } (reveal(reason)) }
        }
    }
}

impl Frame {
    /// All that agents would get of an entry, as raw text.
    pub(super) fn entry(&self, entry: &EntryRow) -> Html {
        self.entry_with(entry, &html! {})
    }

    /// The same, with `remarks` under it.
    pub(super) fn entry_with(&self, entry: &EntryRow, remarks: &Html) -> Html {
        html! {
            div.entry {
                div.heading {
                    a href=(self.entry_url(entry.id)) { (title(entry)) }
                    span.marks { (marks(entry)) (badge(entry.state)) }
                }
                @if !entry.purged {
                    pre.raw { (reveal(&entry.body)) }
                }
                @if let Some(when) = &entry.when {
                    p.scope { span.meta { "When " } (reveal(when)) }
                }
                @if !entry.paths.is_empty() {
                    p.scope { span.meta { "Files " } code { (reveal(&list(&entry.paths))) } }
                }
                p.meta {
                    (entry.kind) " · " (who_all(&entry.writers)) " · " (self.time(entry.created_at))
                    @if let Some(until) = entry.blocked_until && entry.state != State::Retired {
                        " · " span.blocked { "blocked until " (self.time(until)) }
                    }
                }
                (remarks)
            }
        }
    }

    pub(super) fn title_link(&self, entry: &EntryRow) -> Html {
        html! { a href=(self.entry_url(entry.id)) { (title(entry)) } }
    }

    /// What was said against an entry, each after `lead` and who said it.
    pub(super) fn reports(&self, lead: &str, reports: &[DisputeView]) -> Html {
        html! {
            @for report in reports {
                p.remark.bad {
                    strong { (lead) " " (who(&report.by)) } " "
                    span.meta { (self.time(report.at)) } "\n"
                    (reveal(&report.evidence))
                }
            }
        }
    }
}
