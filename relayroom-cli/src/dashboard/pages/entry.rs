//! One entry, with all that bears on whether to trust it.

use super::{checks, ledger};
use crate::dashboard::entries::{Titles, changes, drifts, marks, offers, title, who, who_all};
use crate::dashboard::layout::{Frame, Page};
use crate::dashboard::widgets::{badge, entry_fields, fold, table, warning, when_field};
use crate::output::{list, time};
use maud::{Html, html};
use relayroom_core::knowledge::{Dossier, EntryRow, Origin, SignalView, State};
use relayroom_core::{EntryId, Result, reveal};
use relayroom_mcp::machine::staleness::Stale;

pub(super) fn page(frame: &Frame, id: EntryId) -> Result<Page> {
    let dossier = frame.me.entry(id).wait()?;
    let entry = &dossier.entry;
    let stale = frame.stale().filter(|_| entry.state == State::Trusted);
    let stale = stale.as_ref().and_then(|stale| stale.get(&id));
    let is_live = entry.state != State::Retired;
    let body = html! {
        div #entry data-purged=[entry.purged.then_some(id)] {
            p.marks.meta { (badge(entry.state)) (marks(entry)) (entry.kind) " · " span.id { (id) } }
            @if !entry.purged {
                pre.raw.card { (reveal(&entry.body)) }
            }
            (facts(frame, &dossier)?)
            (doubts(frame, &dossier, stale))
            @if let Some(original) = &dossier.original && !entry.purged {
                h2 { "What it changes" }
                (changes(&original.entry, entry))
                (frame.reports("Reported wrong by", &original.reports))
            }
            (related(frame, "Trusting it retires", &dossier.replaces))
            (verdicts(frame, &dossier, stale.is_some()))
        }
        @if is_live {
            (fold("Contradict", contradict_form(frame, id)))
        }
        @if frame.is_owner() && !entry.purged {
            (fold("Revise", revise_form(frame, entry)))
        }
        @if frame.is_owner() && is_live {
            (fold("Say when it is needed", when_form(frame, entry)))
            (fold("Map a check", map_form(frame, id)?))
        }
        div #history {
            (revisions(frame, &dossier))
            (history(frame, &dossier)?)
        }
    };
    Ok(Page::new("/knowledge", title(entry), body))
}

/// What speaks against it.
fn doubts(frame: &Frame, dossier: &Dossier, stale: Option<&Stale>) -> Html {
    html! {
        @for (other, block) in &dossier.resembles {
            div.remark.bad data-row=(other.id) {
                p {
                    strong { "It resembles this entry, which " (who(&block.by)) " contradicted: " }
                    (reveal(&block.evidence))
                }
                div.list { div.item { (frame.entry(other)) } }
            }
        }
        (frame.reports("Disputed by", &dossier.disputes))
        (offers(&dossier.offered_for_retirement))
        @if let Some(stale) = stale { (drifts(stale, true)) }
    }
}

fn revisions(frame: &Frame, dossier: &Dossier) -> Html {
    html! {
        @if !dossier.revisions.is_empty() {
            h2 { "Revisions that wait" }
        }
        @for revision in &dossier.revisions {
            p.meta { (frame.title_link(revision)) " by " (who_all(&revision.writers)) }
            (changes(&dossier.entry, revision))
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

fn facts(frame: &Frame, dossier: &Dossier) -> Result<Html> {
    let entry = &dossier.entry;
    let titles = Titles::of(frame, dossier.predecessor.into_iter().chain(dossier.successor))?;
    Ok(html! {
        dl {
            dt { "Written" }
            dd { (source(frame, dossier)) }
            @if let Some(arrival) = &dossier.arrival {
                dt { "From" }
                dd { (reveal(&arrival.to_string())) }
            }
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
                dd { (titles.link(id)) }
            }
            @if let Some(id) = dossier.successor {
                dt { "Replaced by" }
                dd { (titles.link(id)) }
            }
            @if let Some(at) = entry.promoted_at {
                dt { "Promoted" }
                dd { (frame.time(at)) }
            }
            @if entry.state == State::Candidate {
                dt { "Support" }
                dd { (support(dossier)) }
            }
            @if matches!(entry.state, State::Candidate | State::Contradicted) {
                dt { "Needs" }
                dd { (dossier.needs) }
            }
            @for check in &dossier.checks {
                dt { "Tested by" }
                dd.row {
                    code { (reveal(check)) }
                    @if frame.is_owner() {
                        (checks::unmap_button(frame, check, entry.id, &title(entry)))
                    }
                }
            }
            dt { "Handed to" }
            dd {
                @if dossier.handed_to.is_empty() { "nobody" } @else { (list(&dossier.handed_to)) }
            }
        }
    })
}

fn source(frame: &Frame, dossier: &Dossier) -> Html {
    let entry = &dossier.entry;
    let how = match dossier.origin {
        Origin::Lesson => ", as a thread’s lesson",
        Origin::Extracted => ", as a thread’s conclusion",
        Origin::Proposal => ", from a proposal",
        Origin::Imported => ", from a file of rules",
        Origin::Revision => ", as a revision",
        Origin::Correction => ", as a correction",
        Origin::Synced => ", from the knowledge file",
        _ => "",
    };
    html! {
        (frame.time(entry.created_at)) " by " (who_all(&entry.writers)) (how)
        @if let Some(thread) = dossier.source_thread_id {
            " · " a href=(frame.thread_url(thread)) { "Source thread" }
        }
    }
}

fn support(dossier: &Dossier) -> Html {
    let issuers = dossier.issuers.len();
    html! {
        progress value=(issuers) max=(dossier.issuers_required) {}
        " " (issuers) " of " (dossier.issuers_required) " issuers "
        span.meta { (who_all(&dossier.issuers)) }
    }
}

fn verdicts(frame: &Frame, dossier: &Dossier, is_stale: bool) -> Html {
    let entry = &dossier.entry;
    let button =
        |action, label, warning| frame.button(action, label, &[("entry", &entry.id)], warning);
    html! {
        div.row.verdicts {
            @if frame.is_owner() && matches!(entry.state, State::Candidate | State::Contradicted) {
                @if let Some(block) = &dossier.block {
                    button.blocked type="button" aria-disabled="true" {
                        strong { "Confirm is blocked until " (time(block.until)) }
                        span { (who(&block.by)) " contradicted it: " (reveal(&block.evidence)) }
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
            @if !dossier.offered_for_retirement.is_empty() {
                (button("keep", "Keep", None))
            }
            @if frame.is_owner() && is_stale {
                (button("recheck", "It still holds", None))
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
            } @else if frame.is_owner() {
                a href=(super::purge::url(frame, entry.id)) { "Where its words may still stand" }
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

fn map_form(frame: &Frame, id: EntryId) -> Result<Html> {
    let fields = html! {
        input type="hidden" name="entry" value=(id);
        (checks::name_field(&frame.me.checks().wait()?))
        button.primary { "Map" }
    };
    Ok(frame.form("map", "row", fields))
}

fn history(frame: &Frame, dossier: &Dossier) -> Result<Html> {
    let headings = ["When", "Signal", "By", "Counts", "Note"];
    let signals = dossier.signals.iter().map(|signal| signal_row(frame, signal));
    Ok(html! {
        h2 { "Signals" }
        (table(&headings, signals, "Nobody has vouched for it or contradicted it."))
        h2 { "Ledger" }
        (ledger::of_entry(frame, dossier.entry.id)?)
        (related(frame, "Similar trusted entries", &dossier.similar))
    })
}

fn signal_row(frame: &Frame, signal: &SignalView) -> Html {
    html! {
        td.meta { (frame.time(signal.at)) }
        td { (signal.kind) }
        td { (signal.by.as_deref().map(who).unwrap_or_default()) }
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
