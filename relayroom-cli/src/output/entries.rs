//! Knowledge, for a person.

use super::{line, list, quoted, table, time};
use console::style;
use relayroom_core::knowledge::{Dossier, EntryRow, Ruling, SignalView, State, TrustedEntry};
use relayroom_core::reflection::ProposalRow;

pub(crate) fn trusted_entry(entry: &TrustedEntry) -> String {
    let title = style(line(&entry.title)).bold();
    let doubt = |what, paths: &[String]| match paths {
        [] => String::new(),
        paths => format!("  {} {}\n", style(what).yellow(), line(&list(paths))),
    };
    format!(
        "{}  {}  {title}\n{}  trusted by {}\n{}{}",
        entry.id,
        entry.kind,
        quoted(&entry.body),
        list(&entry.trusted_by),
        doubt("changed since:", &entry.changed),
        doubt("missing here:", &entry.missing)
    )
}

fn entry(entry: &EntryRow) -> String {
    let heading = format!("{}  {}  {}", entry.id, entry.kind, entry.state);
    if entry.purged {
        return format!("{heading}  (purged)\n");
    }
    format!("{heading}  {}\n{}", style(line(&entry.title)).bold(), quoted(&entry.body))
}

pub(crate) fn dossier(it: &Dossier) -> String {
    let source = it.source_thread_id.map(|thread| format!(", from {thread}")).unwrap_or_default();
    let issuers =
        if it.issuers.is_empty() { String::new() } else { format!(" ({})", list(&it.issuers)) };
    let facts = [
        ("Files", (!it.entry.paths.is_empty()).then(|| list(&it.entry.paths))),
        (
            "Written",
            Some(format!(
                "{} by {} ({}{source})",
                time(it.entry.created_at),
                list(&it.entry.writers),
                it.origin
            )),
        ),
        ("Revises", it.predecessor.map(|id| id.to_string())),
        ("Replaced by", it.successor.map(|id| id.to_string())),
        ("Promoted", it.entry.promoted_at.map(time)),
        (
            "Support",
            (it.entry.state == State::Candidate).then(|| {
                format!("{} of {} issuers{issuers}", it.issuers.len(), it.issuers_required)
            }),
        ),
        (
            "Blocked",
            it.block.as_ref().map(|block| {
                format!("until {} by {}: {}", time(block.until), block.by, block.evidence)
            }),
        ),
        ("Needs", Some(it.needs.clone())),
        ("Handed to", (!it.handed_to.is_empty()).then(|| list(&it.handed_to))),
    ];
    let mut text = entry(&it.entry) + "\n";
    text.extend(
        facts.into_iter().filter_map(|(name, fact)| Some(format!("{name:<12} {}\n", line(&fact?)))),
    );
    if !it.signals.is_empty() {
        let row = |it: &SignalView| {
            [time(it.at), it.kind.into(), it.by.clone().unwrap_or_default(), it.note.clone()]
        };
        text += &format!(
            "\n{}",
            table(["WHEN", "SIGNAL", "BY", "NOTE"], it.signals.iter().map(row), "")
        );
    }
    for (other, block) in &it.resembles {
        text += &format!(
            "\n{} an entry that is {}\n{}",
            style("It resembles").red().bold(),
            line(&block.to_string()),
            entry(other)
        );
    }
    if let Some(similar) = it.similar.first() {
        text += &format!("\nThe most similar trusted entry:\n{}", entry(similar));
    }
    text
}

pub(crate) fn rulings(rulings: &[Ruling]) -> String {
    let ruling = |it: &Ruling| match (&it.error, it.state) {
        (Some(_), _) => format!("{}: refused.\n", it.id),
        (None, State::Trusted | State::Retired) => format!("{}: {}.\n", it.id, it.outcome),
        (None, _) => format!("{}: {}. It needs {}.\n", it.id, it.outcome, it.needs),
    };
    rulings.iter().map(ruling).collect()
}

pub(crate) fn proposal(it: &ProposalRow) -> String {
    let evidence: String = it
        .evidence
        .iter()
        .map(|seen| format!("  {}  {}  {}\n", time(seen.at), seen.event, seen.part))
        .collect();
    let title = style(line(&it.title)).bold();
    format!(
        "{}  {}  {title}\n{}  Reported {} times, most recently:\n{evidence}",
        it.id,
        it.status,
        quoted(&it.body),
        it.count
    )
}
