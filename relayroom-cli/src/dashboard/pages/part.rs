//! One part: what it is doing, and why it is not answering.

use super::situation::Situation;
use super::{agents, compose, events, overlaps, threads};
use crate::dashboard::layout::{Frame, Page};
use crate::dashboard::widgets::{compact, fold, unknown};
use maud::{Html, html};
use relayroom_core::mail::ThreadFilter;
use relayroom_core::oversight::{Debt, EventFilter, Message, PartReport, Stage, TokenUse};
use relayroom_core::{Name, Result, clip, reveal};

/// The most rows of mail, threads and events.
const LATEST: usize = 8;
/// The most tasks, edits and tokens.
const MOST: usize = 50;

pub(super) fn page(frame: &Frame, name: Name) -> Result<Page> {
    let report = frame.me.part(name.clone(), MOST + 1).wait()?;
    let part = &report.detail;
    let situation = Situation::of(frame, part);
    let its_threads = ThreadFilter { part: Some(name.clone()), ..ThreadFilter::default() };
    let latest_threads = frame.me.threads(its_threads.clone(), LATEST).wait()?.threads;
    let its_events = EventFilter { part: Some(name.clone()), ..EventFilter::default() };
    let latest_events = frame.me.find_events(its_events.clone(), LATEST).wait()?;
    let write = compose::new_thread(frame, std::slice::from_ref(part), Some(&name));

    let body = html! {
        div.toolbar {
            div.who-is {
                (situation.badge())
                (agents::badges(part))
                p { (situation.explanation) }
            }
            (agents::actions(frame, part))
        }
        @if agents::is_listed(part) { (fold(&format!("Write to {name}"), write)) }
        div.dossier {
            (facts(frame, &report))
            div {
                @if let Some(note) = &part.note {
                    h2 { "Note" }
                    p.card.note { (reveal(note)) }
                }
                (section("Tasks", &report.debts, MOST, |it| debt(frame, &name, it)))
                (section("Uncommitted edits", &report.edits, MOST, |it| edit(frame, it)))
                @if !report.collisions.is_empty() {
                    h2 { "Colliding commits" }
                    (overlaps::list(frame, &overlaps::of_commits(report.collisions.clone())))
                }
                (section("Mail to it", &report.mail, LATEST, |it| letter(frame, it)))
                (heading("Threads", threads::link(frame, &its_threads)))
                (threads::list(frame, &latest_threads, "", "It takes part in no recent thread."))
                (heading("Events", events::link(frame, &its_events)))
                (events::list(frame, &latest_events, "It has reported no event."))
            }
        }
    };
    Ok(Page::new("/agents", name.as_str(), body))
}

fn heading(title: &str, url_of_all: String) -> Html {
    html! { h2 { (title) a.all href=(url_of_all) { "All its " (title.to_lowercase()) } } }
}

/// Nothing, if there are no items.
fn section<T>(title: &str, items: &[T], most: usize, item: impl Fn(&T) -> Html) -> Html {
    html! {
        @if !items.is_empty() {
            section id=(title.replace(' ', "-")) {
                h2 {
                    (title)
                    @if items.len() > most { span.all.meta { "The first " (most) } }
                }
                div.list { @for it in items.iter().take(most) { (item(it)) } }
            }
        }
    }
}

fn facts(frame: &Frame, report: &PartReport) -> Html {
    let PartReport { detail: part, wakes, urgent_wakes, .. } = report;
    html! {
        dl.facts {
            dt { "Client" }
            dd {
                @match &part.client {
                    Some(client) => {
                        (client.name)
                        div.meta { "connected " (frame.time(client.connected_at)) }
                    },
                    None => "none",
                }
            }
            dt { "Branch" }
            dd { (part.branch.as_ref().map_or_else(unknown, |it| html! { code { (reveal(it)) } })) }
            dt { "Last active" }
            dd { (agents::last_active(frame, part)) }
            dt { "Unread" }
            dd { (part.unread) }
            dt { "Last woken" }
            dd { (report.woken_at.map_or_else(|| html! { "never" }, |at| frame.time(at))) }
            dt { "Wakes" }
            dd {
                (wakes.used) " of " (wakes.limit) " in an hour"
                div.meta { "and " (urgent_wakes.used) " of " (urgent_wakes.limit) " urgent" }
            }
            dt { "Tokens used" }
            dd { (part.usage.map_or_else(unknown, usage)) }
            dt { "Hub tokens" }
            dd {
                (part.hub_tokens)
                @for (at, issuer) in &report.tokens {
                    div.meta {
                        "issued " (frame.time(*at))
                        @if let Some(issuer) = issuer { " by " (issuer) }
                    }
                }
            }
        }
    }
}

fn usage(usage: TokenUse) -> Html {
    html! { (compact(usage.total())) div.meta { (events::token_kinds(usage)) } }
}

fn debt(frame: &Frame, part: &Name, debt: &Debt) -> Html {
    html! {
        div.item.line data-row={ (debt.thread) " " (debt.debtor) " " (debt.sender) } {
            div.what { a.subject href=(frame.thread_url(debt.thread)) { (debt.subject) } }
            span.meta {
                @if debt.debtor == *part {
                    "owes it to " (frame.part_link(&debt.sender))
                } @else {
                    "waits for " (frame.part_link(&debt.debtor))
                }
            }
        }
    }
}

fn edit(frame: &Frame, (path, rivals): &(String, Vec<Name>)) -> Html {
    html! {
        div.item.line {
            code.what { (reveal(path)) }
            @if !rivals.is_empty() {
                span.meta { span.badge.warn { "overlaps" } " with " (frame.part_links(rivals)) }
            }
        }
    }
}

fn letter(frame: &Frame, (message, stage): &(Message, Stage)) -> Html {
    html! {
        div.item.line data-row=(message.id) {
            div.what {
                a.subject href=(frame.message_url(message.thread, message.position)) {
                    (message.subject)
                }
                p.excerpt { (message.from) ": " (reveal(&clip(&message.body, 120))) }
            }
            @match stage {
                Stage::Stored => span.badge.warn { "not seen" },
                Stage::Read => span.badge { "read" },
                _ => span.badge { "seen" },
            }
            span.meta.when { (frame.time(message.at)) }
        }
    }
}
