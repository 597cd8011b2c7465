use crate::dashboard::layout::{Frame, Page};
use crate::dashboard::widgets::{empty, table};
use maud::{Markup, html};
use relayroom_core::agent::{Reply, Terms};
use relayroom_core::knowledge::{EntryRow, State};
use relayroom_core::mail::{InboxMessage, InboxRequest, ThreadsRequest};
use relayroom_core::oversight::Event;
use relayroom_core::reflection::{ProposalRow, ProposalStatus};
use relayroom_core::{Agent, Result, clip, reveal, stats::Waiting, wake::Wake};

const SHOWN: usize = 5;

pub(super) fn page(frame: &Frame) -> Result<Page> {
    let (parts, human) = (frame.me.parts().wait()?, frame.me.as_human());
    let threads = human.threads(ThreadsRequest::default()).wait()?.result.threads;
    let (needs_you, overlaps) = (needs_you(frame)?, frame.me.overlaps().wait()?);
    Ok(Page::new(
        "",
        "Overview",
        html! {
            div #overview data-live {
                @if parts.iter().all(|part| part.last_active_at.is_none()) { (first_agent(frame)) }
                @for part in parts.iter().filter(|part| part.wake == Wake::Unconfirmed) {
                    p.problem { strong { (part.name) } " was woken and has not looked at its mail. Run " code { "relayroom doctor" } " in its worktree." }
                }
                (needs_you)
                @if !overlaps.is_empty() { h2 { "Overlapping edits" } (super::agents::overlap_table(&overlaps)) }
                h2 { "Online" }
                @if parts.iter().all(|part| part.client.is_none()) { (empty("No agent is online.")) }
                p.chips {
                    @for (part, client) in parts.iter().filter_map(|part| Some((part, part.client.as_ref()?))) {
                        a.chip href=(frame.link("/agents")) { span.dot.on {} strong { (part.name) } span.meta { (client.name) } }
                    }
                }
                h2 { "Latest threads" }
                (frame.thread_table(&threads[..threads.len().min(10)], "Nobody has written yet."))
            }
        },
    ))
}

fn first_agent(frame: &Frame) -> Markup {
    html! {
        section.card {
            h2 { "Connect your first agent" }
            p { "On this machine, in the agent's worktree, then start the agent there:" }
            pre { "relayroom connect claude   # or codex, gemini" }
            p { "For another machine, issue a token under " a href=(frame.link("/agents")) { "Agents" } " first." }
        }
    }
}

fn needs_you(frame: &Frame) -> Result<Markup> {
    let (me, waiting) = (&frame.me, frame.summary.waiting);
    let unread = InboxRequest { limit: Some(4 * SHOWN as u32), ..InboxRequest::default() };
    let mail = match me
        .as_human()
        .perform(unread.into(), Terms { peek: true, ..Terms::default() })
        .wait()?
        .result
    {
        Reply::Inbox(inbox) => inbox.messages,
        _ => Vec::new(),
    };
    let message = |it: &InboxMessage| {
        html! {
            td.wide { a href=(frame.link(format_args!("/threads/{}", it.thread_id))) { (it.subject) } @if it.quiet { " " span.badge.warn { "ran away" } } p.meta { (clip(it.body.as_deref().unwrap_or_default(), 160)) } }
            td { (it.from) }
            td.meta { (frame.time(it.at)) }
        }
    };
    let entry = |it: &EntryRow| {
        html! {
            td.wide { a href=(frame.link(format_args!("/knowledge/{}", it.id))) { (reveal(&it.title)) } }
            td { (it.kind) }
            td.meta { @if let Some(until) = it.blocked_until { "blocked until " (frame.time(until)) } @else { (frame.time(it.created_at)) } }
        }
    };
    let refusal = |it: &Event| {
        html! {
            td.wide { @if let Some(id) = it.contradicts { (frame.entry_link(id)) } p.meta { (it.refusal.as_deref().unwrap_or_default()) } }
            td { (it.part) }
            td.meta { (frame.time(it.at)) }
        }
    };
    let proposal = |it: &ProposalRow| {
        html! {
            td.wide { a href=(frame.link("/proposals")) { (reveal(&it.title)) } }
            td { (it.count) " times" }
            td.meta { (frame.time(it.created_at)) }
        }
    };
    let groups: [(&str, u32, &str, Vec<Markup>); 5] = [
        ("Mail for you", waiting.mail, "/threads", mail.iter().map(message).collect()),
        (
            "Contradicted",
            waiting.contradicted,
            "/knowledge?state=contradicted",
            me.most_wanted(State::Contradicted, SHOWN).wait()?.iter().map(entry).collect(),
        ),
        (
            "Refused contradictions",
            waiting.refused_contradictions,
            "/events",
            me.refused_contradictions(SHOWN).wait()?.iter().map(refusal).collect(),
        ),
        (
            "Candidates",
            waiting.candidates,
            "/knowledge?state=candidate",
            me.most_wanted(State::Candidate, SHOWN).wait()?.iter().map(entry).collect(),
        ),
        (
            "Proposals",
            waiting.proposals,
            "/proposals",
            me.proposals(ProposalStatus::Pending, SHOWN).wait()?.iter().map(proposal).collect(),
        ),
    ];
    Ok(html! {
        @if waiting == Waiting::default() { h2 { "Needs you" } (empty("Nothing needs a person.")) }
        @for (name, count, path, rows) in groups.into_iter().filter(|(.., rows)| !rows.is_empty()) {
            h2 { a href=(frame.link(path)) { (name) } span.count { (count) } }
            div.headless { (table(&["What", "Source", "When"], rows, "")) }
        }
    })
}
