//! What needs a person, and what the agents are doing.

use super::situation::Situation;
use super::{agents, overlaps, threads};
use crate::dashboard::layout::{Frame, Page};
use crate::dashboard::widgets::empty;
use crate::output::count;
use maud::{Html, html};
use relayroom_core::knowledge::{EntryRow, State};
use relayroom_core::mail::{Excerpt, ThreadFilter};
use relayroom_core::oversight::PartDetail;
use relayroom_core::reflection::{ProposalRow, ProposalStatus};
use relayroom_core::waiting::{Item, Reason, Topic};
use relayroom_core::{Name, Result, reveal};

const ITEMS: usize = 25;
const AGENTS: usize = 12;
const THREADS: usize = 10;
const TO_REVIEW: usize = 5;

pub(super) fn page(frame: &Frame) -> Result<Page> {
    let parts = frame.me.parts().wait()?;
    let items = frame.me.first_waiting_items(ITEMS).wait()?;
    let latest = frame.me.threads(ThreadFilter::default(), THREADS).wait()?.threads;
    let overlaps = overlaps::of_project(frame)?;
    let body = html! {
        div #overview {
            @if parts.iter().all(|part| part.last_active_at.is_none()) {
                (first_agent(frame))
            }
            (needs_you(frame, &items)?)
            (online(frame, &parts))
            @if !overlaps.is_empty() {
                @let list = overlaps::list(frame, &overlaps);
                (section("Overlapping edits", 0, frame.link("/agents"), list))
            }
            (to_review(frame, &items)?)
            @let list = threads::list(frame, &latest, "", "Nobody has written yet.");
            (section("Latest threads", 0, frame.link("/threads"), list))
        }
    };
    Ok(Page::new("", "Overview", body))
}

fn section(title: &str, count: u32, url: String, content: Html) -> Html {
    html! {
        section id=(title.replace(' ', "-")) {
            h2 {
                a href=(url) { (title) }
                @if count > 0 { span.count { (count) } }
            }
            (content)
        }
    }
}

fn first_agent(frame: &Frame) -> Html {
    let (client, other_clients) = relayroom_mcp::machine::clients::Client::suggestions();
    html! {
        section.card {
            h2 { "Connect your first agent" }
            p { "On this machine, in the agent's worktree, then start the agent there:" }
            pre { "relayroom connect " (client) "   # or " (other_clients) }
            p {
                "For another machine, issue a token under "
                a href=(frame.link("/agents")) { "Agents" }
                " first."
            }
        }
    }
}

fn needs_you(frame: &Frame, items: &[Item]) -> Result<Html> {
    let thread_of = |item: &Item| match item.topic {
        Topic::Thread(id) => Some(id),
        _ => None,
    };
    let excerpts =
        frame.me.waiting_excerpts(items.iter().filter_map(thread_of).collect()).wait()?;
    let total = frame.summary.waiting.items();
    let content = html! {
        @if items.is_empty() { (empty("Nothing needs a person.")) }
        div.list {
            @for item in items {
                (waiting_line(frame, item, thread_of(item).and_then(|id| excerpts.get(&id))))
            }
        }
        @if total as usize > ITEMS {
            p.more.meta { "These are the " (ITEMS) " most pressing." }
        }
    };
    let waiting = ThreadFilter { waiting: true, ..ThreadFilter::default() };
    Ok(section("Needs you", total, threads::link(frame, &waiting), content))
}

/// A thread or a dispute has to be read before it is dismissed, so those have no button here.
fn waiting_line(frame: &Frame, item: &Item, excerpt: Option<&Excerpt>) -> Html {
    let dismiss =
        |label, topic| frame.button("dismiss", label, &[topic, ("version", &item.version)], None);
    let (url, button) = match &item.topic {
        Topic::Thread(id) => (frame.thread_url(*id), None),
        Topic::Part(name) => (frame.part_url(name), Some(dismiss("Dismiss", ("part", name)))),
        Topic::Entry(id) if item.reason == Reason::Withdrawn => {
            (frame.entry_url(*id), Some(dismiss("Leave it out", ("entry", id))))
        }
        Topic::Entry(id) => (frame.entry_url(*id), None),
        _ => (frame.link(""), None),
    };
    html! {
        div.item.line.waits data-row=(url) {
            div.what {
                a.subject href=(url) { (reveal(&item.subject)) }
                " " (threads::reason_badge(item.reason))
                p.excerpt {
                    @match item.topic {
                        Topic::Entry(_) if item.from == Name::room() => "Its page says why",
                        Topic::Entry(_) => { "Reported by " (item.from) },
                        _ => (item.from),
                    }
                    @if let Some(excerpt) = excerpt { ": " (reveal(&excerpt.text)) }
                }
            }
            @if let Some(button) = button { (button) }
            span.meta.when { (frame.time(item.since)) }
        }
    }
}

fn online(frame: &Frame, parts: &[PartDetail]) -> Html {
    let online: Vec<_> = parts.iter().filter(|part| part.client.is_some()).collect();
    let content = html! {
        @if online.is_empty() { (empty("No agent is online.")) }
        div.list {
            @for part in online.iter().take(AGENTS) {
                @let situation = Situation::of(frame, part);
                div.item.line data-row=(part.name) {
                    div.what { (agents::summary(frame, part)) (situation.obstacle()) }
                    (situation.badge())
                    span.meta.when { (agents::last_active(frame, part)) }
                }
            }
        }
        @if online.len() > AGENTS {
            p.more { a href=(frame.link("/agents")) { (online.len() - AGENTS) " more →" } }
        }
    };
    section("Online", online.len() as u32, frame.link("/agents"), content)
}

/// The knowledge that can wait, without what is among the `items`.
fn to_review(frame: &Frame, items: &[Item]) -> Result<Html> {
    let entries = |state| -> Result<Vec<Html>> {
        let mut entries = frame.me.most_wanted(state, TO_REVIEW).wait()?;
        entries.retain(|entry| items.iter().all(|item| item.topic != Topic::Entry(entry.id)));
        Ok(entries.iter().map(|entry| entry_line(frame, entry)).collect())
    };
    let pending = frame.me.proposals(ProposalStatus::Pending, TO_REVIEW).wait()?;
    let proposals = pending.iter().map(|proposal| proposal_line(frame, proposal)).collect();
    let (contradicted, candidates) = (entries(State::Contradicted)?, entries(State::Candidate)?);
    let waiting = frame.summary.waiting;
    let groups = [
        ("Contradicted", waiting.contradicted, "/knowledge?state=contradicted", contradicted),
        ("Candidates", waiting.candidates, "/knowledge?state=candidate", candidates),
        ("Proposals", waiting.proposals, "/proposals", proposals),
    ];
    Ok(html! {
        @for (title, count, path, lines) in groups {
            @if !lines.is_empty() {
                @let list = html! { div.list { @for line in lines { (line) } } };
                (section(title, count, frame.link(path), list))
            }
        }
    })
}

fn entry_line(frame: &Frame, entry: &EntryRow) -> Html {
    html! {
        div.item.line data-row=(entry.id) {
            div.what {
                a.subject href=(frame.entry_url(entry.id)) { (reveal(&entry.title)) }
                @if let Some(until) = entry.blocked_until {
                    p.meta { "Blocked until " (frame.time(until)) }
                }
            }
            span.meta { (entry.kind) }
            span.meta.when { (frame.time(entry.created_at)) }
        }
    }
}

fn proposal_line(frame: &Frame, proposal: &ProposalRow) -> Html {
    html! {
        div.item.line data-row=(proposal.id) {
            div.what {
                a.subject href=(frame.proposal_url(proposal.id)) { (reveal(&proposal.title)) }
            }
            span.meta { (count(proposal.count as usize, "time", "times")) }
            span.meta.when { (frame.time(proposal.created_at)) }
        }
    }
}
