use crate::dashboard::layout::{Frame, Page};
use crate::dashboard::widgets::{badge, empty, entry_fields, table};
use crate::output::{list, time};
use maud::{Markup, html};
use relayroom_core::knowledge::{Dossier, SignalView, State};
use relayroom_core::{EntryId, Result, reveal};

pub(super) fn page(frame: &Frame, id: EntryId) -> Result<Page> {
    let (it, ledger) = (frame.me.entry(id).wait()?, frame.me.ledger(Some(id)).wait()?);
    let entry = &it.entry;
    let signal = |it: &SignalView| {
        html! {
            td.meta { (frame.time(it.at)) }
            td { (it.kind) }
            td { (it.by.as_deref().unwrap_or_default()) }
            td { @if it.counted { "counted" } @else { span.badge.warn { "not counted" } } }
            td.wide { (reveal(&it.note)) }
        }
    };
    let title = if entry.purged { "A purged entry".into() } else { reveal(&entry.title) };
    Ok(Page::new(
        "/knowledge",
        title,
        html! {
            div #entry data-live {
                p.meta { (badge(entry.state)) " " (entry.kind) " · " span.id { (id) } }
                @if !entry.purged { pre.raw.card { (reveal(&entry.body)) } }
                (facts(frame, &it))
                @for (other, block) in &it.resembles {
                    div.problem { "It resembles an entry that is " (reveal(&block.to_string())) }
                    div.item { (frame.entry(other)) }
                }
                (verdicts(frame, &it))
            }
            @if entry.state != State::Retired {
                details.fold {
                    summary { "Contradict" }
                    (frame.form("contradict", "stack", html! {
                        input type="hidden" name="entry" value=(id);
                        label { "What did you see?" textarea name="reason" rows="2" required {} }
                        div.row { button.danger { "Contradict" } span.hint { "It is withdrawn at once, and nobody can dismiss the block." } }
                    }))
                }
            }
            @if frame.is_owner() && !entry.purged {
                details.fold {
                    summary { "Revise" }
                    (frame.form("revise", "stack", html! {
                        input type="hidden" name="entry" value=(id);
                        (entry_fields(entry.kind, &entry.title, &entry.body))
                        div.row { button.primary { "Write the revision" } span.hint { "A new candidate, which replaces this once it is trusted." } }
                    }))
                }
            }
            div #history data-live {
                h2 { "Signals" }
                (table(&["When", "Signal", "By", "Counts", "Note"], it.signals.iter().map(signal), "Nobody has vouched for it or contradicted it."))
                h2 { "Ledger" }
                (frame.ledger_table(&ledger, "Its state has never changed."))
                h2 { "Similar trusted entries" }
                @if it.similar.is_empty() { (empty("None is like it.")) }
                div.list { @for other in &it.similar { div.item { (frame.entry(other)) } } }
            }
        },
    ))
}

fn facts(frame: &Frame, it: &Dossier) -> Markup {
    html! {
        dl {
            dt { "Written" }
            dd {
                (frame.time(it.entry.created_at)) " by " (list(&it.entry.writers)) " (" (it.origin) ")"
                @if let Some(thread) = it.source_thread_id { ", from " a href=(frame.link(format_args!("/threads/{thread}"))) { "its source thread" } }
            }
            @if !it.entry.paths.is_empty() { dt { "Files" } dd { (reveal(&list(&it.entry.paths))) } }
            @if let Some(id) = it.predecessor { dt { "Revises" } dd { (frame.entry_link(id)) } }
            @if let Some(id) = it.successor { dt { "Replaced by" } dd { (frame.entry_link(id)) } }
            @if let Some(at) = it.entry.promoted_at { dt { "Promoted" } dd { (frame.time(at)) } }
            @if it.entry.state == State::Candidate {
                dt { "Support" }
                dd { progress value=(it.issuers.len()) max=(it.issuers_required) {} " " (it.issuers.len()) " of " (it.issuers_required) " issuers " span.meta { (list(&it.issuers)) } }
            }
            dt { "Needs" } dd { (it.needs) }
            dt { "Handed to" } dd { @if it.handed_to.is_empty() { "nobody" } @else { (list(&it.handed_to)) } }
        }
    }
}

fn verdicts(frame: &Frame, it: &Dossier) -> Markup {
    let state = it.entry.state;
    let button =
        |action, label, warning| frame.button(action, label, &[("entry", &it.entry.id)], warning);
    html! {
        div.row.verdicts {
            @if frame.is_owner() && matches!(state, State::Candidate | State::Contradicted) {
                @if let Some(block) = &it.block {
                    button.blocked type="button" aria-disabled="true" {
                        strong { "Confirm is blocked until " (time(block.until)) }
                        span { (block.by) " contradicted it: " (reveal(&block.evidence)) }
                    }
                } @else { (button("confirm", "Confirm", None)) }
            }
            @if state == State::Candidate { (button("support", "Support", None)) }
            @if frame.is_owner() && state != State::Retired { (button("retire", "Retire", Some("Retire it? That is final."))) }
            @if frame.is_owner() && !it.entry.purged { (button("purge", "Purge", Some("Erase its text from the room, for good?"))) }
        }
    }
}
