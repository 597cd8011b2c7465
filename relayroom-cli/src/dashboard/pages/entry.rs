use crate::dashboard::layout::{Frame, Page};
use crate::dashboard::widgets::{badge, empty, entry_fields, fold, table, warning, when_field};
use crate::output::{difference, list, time};
use maud::{Html, html};
use relayroom_core::knowledge::{Dossier, EntryRow, Original, SignalView, State};
use relayroom_core::{EntryId, Result, ledger, reveal};
use similar::ChangeTag;

pub(super) fn page(frame: &Frame, id: EntryId) -> Result<Page> {
    let dossier = frame.me.entry(id).wait()?;
    let ledger = frame.me.ledger(Some(id)).wait()?;
    let entry = &dossier.entry;
    let title = if entry.purged { "A purged entry".into() } else { reveal(&entry.title) };
    let body = html! {
        div #entry data-purged=[entry.purged.then_some(id)] {
            p.meta {
                (badge(entry.state)) " "
                @if entry.pinned { (badge("pinned")) " " }
                (entry.kind) " · "
                span.id { (id) }
            }
            @if !entry.purged {
                pre.raw.card { (reveal(&entry.body)) }
            }
            (facts(frame, &dossier))
            @for (other, block) in &dossier.resembles {
                div.problem { "It resembles an entry that is " (reveal(&block.to_string())) }
                div.item data-row=(other.id) { (frame.entry(other)) }
            }
            @for dispute in &dossier.disputes {
                div.problem { "Disputed by " (dispute.by) ": " (reveal(&dispute.evidence)) }
            }
            @if let Some(arrival) = &dossier.arrival {
                p { "From " (reveal(&arrival.to_string())) }
            }
            @for reason in &dossier.offered_for_retirement {
                div.problem { "Offered for retirement: " (reveal(reason)) }
            }
            @if let Some(original) = &dossier.original {
                (changes_from(frame, original, entry))
            }
            (related(frame, "Trusting it retires", &dossier.replaces))
            (verdicts(frame, &dossier))
            @if !dossier.revisions.is_empty() {
                h2 { "Revisions that wait" }
            }
            @for revision in &dossier.revisions {
                p.meta { (frame.entry_link(revision.id)) " by " (list(&revision.writers)) }
                (changes(entry, revision))
            }
        }
        @if entry.state != State::Retired {
            (fold("Contradict", contradict_form(frame, id)))
        }
        @if frame.is_owner() && !entry.purged {
            (fold("Revise", revise_form(frame, entry)))
        }
        @if frame.is_owner() && entry.state != State::Retired {
            (fold("Say when it is needed", when_form(frame, entry)))
        }
        div #history { (history(frame, &dossier, &ledger)) }
    };
    Ok(Page::new("/knowledge", title, body))
}

/// What a revision changes, beside what was said against the entry that it revises.
fn changes_from(frame: &Frame, original: &Original, revision: &EntryRow) -> Html {
    html! {
        h2 { "What it changes in " (frame.entry_link(original.entry.id)) }
        (changes(&original.entry, revision))
        @for report in &original.reports {
            div.problem { "Reported wrong by " (report.by) ": " (reveal(&report.evidence)) }
        }
    }
}

fn changes(old: &EntryRow, new: &EntryRow) -> Html {
    html! {
        pre.raw.card.difference {
            @for line in difference::lines(old, new) {
                @let text = html! {
                    (line.change) " "
                    @for (is_changed, piece) in &line.pieces {
                        @if *is_changed { mark { (piece) } } @else { (piece) }
                    }
                };
                @match line.change {
                    ChangeTag::Delete => del { (text) },
                    ChangeTag::Insert => ins { (text) },
                    ChangeTag::Equal => span { (text) },
                }
                "\n"
            }
        }
    }
}

fn related(frame: &Frame, heading: &str, entries: &[EntryRow]) -> Html {
    html! {
        @if !entries.is_empty() {
            h2 { (heading) }
            div.list {
                @for entry in entries {
                    div.item data-row=(entry.id) { (frame.entry(entry)) }
                }
            }
        }
    }
}

fn facts(frame: &Frame, dossier: &Dossier) -> Html {
    let entry = &dossier.entry;
    html! {
        dl {
            dt { "Written" }
            dd { (source(frame, dossier)) }
            @if let Some(when) = &entry.when {
                dt { "When" }
                dd { (reveal(when)) }
            }
            @if !entry.paths.is_empty() {
                dt { "Files" }
                dd { (reveal(&list(&entry.paths))) }
            }
            @if let Some(id) = dossier.predecessor {
                dt { "Revises" }
                dd { (frame.entry_link(id)) }
            }
            @if let Some(id) = dossier.successor {
                dt { "Replaced by" }
                dd { (frame.entry_link(id)) }
            }
            @if let Some(at) = entry.promoted_at {
                dt { "Promoted" }
                dd { (frame.time(at)) }
            }
            @if entry.state == State::Candidate {
                dt { "Support" }
                dd { (support(dossier)) }
            }
            dt { "Needs" }
            dd { (dossier.needs) }
            dt { "Handed to" }
            dd {
                @if dossier.handed_to.is_empty() { "nobody" } @else { (list(&dossier.handed_to)) }
            }
        }
    }
}

fn source(frame: &Frame, dossier: &Dossier) -> Html {
    let entry = &dossier.entry;
    html! {
        (frame.time(entry.created_at)) " by " (list(&entry.writers)) " (" (dossier.origin) ")"
        @if let Some(thread) = dossier.source_thread_id {
            ", from "
            a href=(frame.thread_url(thread)) { "its source thread" }
        }
    }
}

fn support(dossier: &Dossier) -> Html {
    let issuers = dossier.issuers.len();
    html! {
        progress value=(issuers) max=(dossier.issuers_required) {}
        " " (issuers) " of " (dossier.issuers_required) " issuers "
        span.meta { (list(&dossier.issuers)) }
    }
}

fn verdicts(frame: &Frame, dossier: &Dossier) -> Html {
    let entry = &dossier.entry;
    let button =
        |action, label, warning| frame.button(action, label, &[("entry", &entry.id)], warning);
    html! {
        div.row.verdicts {
            @if frame.is_owner() && matches!(entry.state, State::Candidate | State::Contradicted) {
                @if let Some(block) = &dossier.block {
                    button.blocked type="button" aria-disabled="true" {
                        strong { "Confirm is blocked until " (time(block.until)) }
                        span { (block.by) " contradicted it: " (reveal(&block.evidence)) }
                    }
                } @else {
                    (button("confirm", "Confirm", None))
                }
            }
            @if entry.state == State::Candidate {
                (button("support", "Support", None))
            }
            @if entry.disputed {
                (button("clear-dispute", "Clear the dispute", None))
            }
            @if frame.is_owner() && entry.state != State::Retired {
                @for check in &dossier.offered_checks {
                    @let label = format!("Map its predecessor's check {}", reveal(check));
                    (frame.button(
                        "map-offered", &label, &[("entry", &entry.id), ("check", check)], None
                    ))
                }
            }
            @if frame.is_owner() && entry.pinned {
                (button("unpin", "Unpin", None))
            } @else if frame.is_owner() && entry.state == State::Trusted {
                (button("pin", "Pin to briefings", None))
            }
            @if frame.is_owner() && entry.state != State::Retired {
                @let question = format!("Retire “{}”?", reveal(&entry.title));
                @let consequence = "No agent will be given it again. That is final.";
                (button("retire", "Retire", warning(question, consequence)))
            }
            @if frame.is_owner() && !entry.purged {
                (super::purge::button(frame, entry.id))
            }
        }
    }
}

fn contradict_form(frame: &Frame, id: EntryId) -> Html {
    let fields = html! {
        input type="hidden" name="entry" value=(id);
        label {
            "What did you see?"
            textarea name="reason" rows="2" required {}
        }
        div.row {
            button.danger { "Contradict" }
            span.hint { "It is withdrawn at once, and nobody can dismiss the block." }
        }
    };
    frame.form("contradict", "stack", fields)
}

fn revise_form(frame: &Frame, entry: &EntryRow) -> Html {
    let fields = html! {
        input type="hidden" name="entry" value=(entry.id);
        (entry_fields(entry.kind, &entry.title, &entry.body, entry.when.as_deref()))
        div.row {
            button.primary { "Write the revision" }
            span.hint { "A new candidate, which replaces this once it is trusted." }
        }
    };
    frame.form("revise", "stack", fields)
}

fn when_form(frame: &Frame, entry: &EntryRow) -> Html {
    let fields = html! {
        input type="hidden" name="entry" value=(entry.id);
        (when_field(entry.when.as_deref()))
        div.row {
            button.primary { "Save" }
            span.hint { "Use the words that an agent would use before it knows the entry." }
        }
    };
    frame.form("set-when", "stack", fields)
}

fn history(frame: &Frame, dossier: &Dossier, ledger: &[ledger::Row]) -> Html {
    let headings = ["When", "Signal", "By", "Counts", "Note"];
    let signals = dossier.signals.iter().map(|signal| signal_row(frame, signal));
    html! {
        h2 { "Signals" }
        (table(&headings, signals, "Nobody has vouched for it or contradicted it."))
        h2 { "Ledger" }
        (frame.ledger_table(ledger, "Its state has never changed."))
        h2 { "Similar trusted entries" }
        @if dossier.similar.is_empty() {
            (empty("None is like it."))
        }
        div.list {
            @for other in &dossier.similar {
                div.item data-row=(other.id) { (frame.entry(other)) }
            }
        }
    }
}

fn signal_row(frame: &Frame, signal: &SignalView) -> Html {
    html! {
        td.meta { (frame.time(signal.at)) }
        td { (signal.kind) }
        td { (signal.by.as_deref().unwrap_or_default()) }
        td {
            @if signal.counted {
                "counted"
            } @else {
                span.badge.warn { "not counted" }
            }
        }
        td.wide { (reveal(&signal.note)) }
    }
}
