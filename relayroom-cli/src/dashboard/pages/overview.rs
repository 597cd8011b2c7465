use crate::dashboard::layout::{Frame, Page};
use crate::dashboard::widgets::{Row, empty, row, table};
use maud::{Html, html};
use relayroom_core::knowledge::{EntryRow, State};
use relayroom_core::mail::{InboxMessage, InboxRequest, ThreadsRequest};
use relayroom_core::oversight::PartDetail;
use relayroom_core::reflection::{ProposalRow, ProposalStatus};
use relayroom_core::stats::Waiting;
use relayroom_core::wake::Wake;
use relayroom_core::{Agent, CallOptions, Result, clip, reveal};

const SHOWN: usize = 5;
const LATEST_THREADS: usize = 10;

pub(super) fn page(frame: &Frame) -> Result<Page> {
    let parts = frame.me.parts().wait()?;
    let mut threads = frame.me.as_human().threads(ThreadsRequest::default()).wait()?.result.threads;
    threads.truncate(LATEST_THREADS);
    let needs_you = needs_you(frame)?;
    let overlaps = super::agents::overlaps(frame)?;
    let body = html! {
        div #overview {
            @if parts.iter().all(|part| part.last_active_at.is_none()) {
                (first_agent(frame))
            }
            (unconfirmed_wakes(&parts))
            (needs_you)
            @if !overlaps.is_empty() {
                h2 { "Overlapping edits" }
                (super::agents::overlap_table(&overlaps))
            }
            h2 { "Online" }
            (online(frame, &parts))
            h2 { "Latest threads" }
            (frame.thread_table(&threads, "Nobody has written yet."))
        }
    };
    Ok(Page::new("", "Overview", body))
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

fn unconfirmed_wakes(parts: &[PartDetail]) -> Html {
    html! {
        @for part in parts.iter().filter(|part| part.wake == Wake::Unconfirmed) {
            p.problem {
                strong { (part.name) }
                " was woken and has not looked at its mail. Run "
                code { "relayroom doctor" }
                " in its worktree."
            }
        }
    }
}

fn online(frame: &Frame, parts: &[PartDetail]) -> Html {
    html! {
        @if parts.iter().all(|part| part.client.is_none()) {
            (empty("No agent is online."))
        }
        p.chips {
            @for part in parts {
                @if let Some(client) = &part.client {
                    a.chip href=(frame.part_url(&part.name)) {
                        span.dot.on {}
                        strong { (part.name) }
                        span.meta { (client.name) }
                    }
                }
            }
        }
    }
}

fn needs_you(frame: &Frame) -> Result<Html> {
    let me = &frame.me;
    let waiting = frame.summary.waiting;
    let mail = rows(frame, &unread_mail(frame)?, message_row);
    let contradicted = rows(frame, &me.most_wanted(State::Contradicted, SHOWN).wait()?, entry_row);
    let disputed = rows(frame, &me.disputed(SHOWN).wait()?, entry_row);
    let candidates = rows(frame, &me.most_wanted(State::Candidate, SHOWN).wait()?, entry_row);
    let pending = me.proposals(ProposalStatus::Pending, SHOWN).wait()?;
    let proposals = rows(frame, &pending, proposal_row);
    let groups = [
        ("Mail for you", waiting.mail, "/threads", mail),
        ("Disputed", waiting.disputed, "/knowledge?state=trusted", disputed),
        ("Contradicted", waiting.contradicted, "/knowledge?state=contradicted", contradicted),
        ("Candidates", waiting.candidates, "/knowledge?state=candidate", candidates),
        ("Proposals", waiting.proposals, "/proposals", proposals),
    ];
    Ok(html! {
        @if waiting == Waiting::default() {
            h2 { "Needs you" }
            (empty("Nothing needs a person."))
        }
        @for (name, count, path, rows) in groups {
            @if !rows.is_empty() {
                section.headless id=(name.replace(' ', "-")) {
                    h2 {
                        a href=(frame.link(path)) { (name) }
                        span.count { (count) }
                    }
                    (table(&["What", "Source", "When"], rows, ""))
                }
            }
        }
    })
}

/// Marks nothing as seen.
fn unread_mail(frame: &Frame) -> Result<Vec<InboxMessage>> {
    let request = InboxRequest { limit: Some(4 * SHOWN as u32), ..InboxRequest::default() };
    Ok(frame.me.as_human().call(request, CallOptions::PEEK).wait()?.result.messages)
}

fn rows<T>(frame: &Frame, items: &[T], row: fn(&Frame, &T) -> Row) -> Vec<Row> {
    items.iter().map(|item| row(frame, item)).collect()
}

fn message_row(frame: &Frame, message: &InboxMessage) -> Row {
    let cells = html! {
        td.wide {
            a href=(frame.thread_url(message.thread_id)) { (message.subject) }
            @if message.quiet {
                " " span.badge.warn { "ran away" }
            }
            p.meta { (clip(message.body.as_deref().unwrap_or_default(), 160)) }
        }
        td { (message.from) }
        td.meta { (frame.time(message.at)) }
    };
    row(message.message_id, cells)
}

fn entry_row(frame: &Frame, entry: &EntryRow) -> Row {
    let cells = html! {
        td.wide {
            a href=(frame.entry_url(entry.id)) { (reveal(&entry.title)) }
        }
        td { (entry.kind) }
        td.meta {
            @if let Some(until) = entry.blocked_until {
                "blocked until " (frame.time(until))
            } @else {
                (frame.time(entry.created_at))
            }
        }
    };
    row(entry.id, cells)
}

fn proposal_row(frame: &Frame, proposal: &ProposalRow) -> Row {
    let cells = html! {
        td.wide {
            a href=(frame.proposal_url(proposal.id)) { (reveal(&proposal.title)) }
        }
        td { (proposal.count) " times" }
        td.meta { (frame.time(proposal.created_at)) }
    };
    row(proposal.id, cells)
}
