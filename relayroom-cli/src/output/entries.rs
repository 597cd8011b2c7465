//! Knowledge, for a person.

use super::{difference, line, list, quoted, table, time};
use console::style;
use relayroom_core::knowledge::{
    Dossier, EntryRow, Original, RetirementOffer, Ruling, SignalView, State, TrustedEntry,
};
use relayroom_core::reflection::ProposalRow;

pub(crate) fn trusted_entry(entry: &TrustedEntry) -> String {
    let title = style(line(&entry.title)).bold();
    let disputed = if entry.disputed { ", but disputed: check it" } else { "" };
    let doubt = |what, paths: &[String]| match paths {
        [] => String::new(),
        paths => format!("  {} {}\n", style(what).yellow(), line(&list(paths))),
    };
    format!(
        "{}  {}  {title}\n{}  trusted by {}{disputed}\n{}{}",
        entry.id,
        entry.kind,
        quoted(&entry.body) + &when(entry.when.as_deref()),
        list(&entry.trusted_by),
        doubt("changed since:", &entry.changed),
        doubt("missing here:", &entry.missing)
    )
}

/// All that agents would get of an entry.
pub(crate) fn entry(entry: &EntryRow) -> String {
    let disputed = if entry.disputed { ", disputed" } else { "" };
    let pinned = if entry.pinned { ", pinned" } else { "" };
    let heading = format!("{}  {}  {}{pinned}{disputed}", entry.id, entry.kind, entry.state);
    if entry.purged {
        return format!("{heading}  (purged)\n");
    }
    format!("{heading}  {}\n{}", style(line(&entry.title)).bold(), content(entry))
}

fn when(when: Option<&str>) -> String {
    when.map(|when| format!("  When: {}\n", line(when))).unwrap_or_default()
}

fn content(entry: &EntryRow) -> String {
    let mut text = quoted(&entry.body) + &when(entry.when.as_deref());
    if !entry.paths.is_empty() {
        text += &format!("  Files: {}\n", line(&list(&entry.paths)));
    }
    if let Some(id) = entry.revises {
        text += &format!("  Revises: {id}\n");
    }
    text
}

pub(crate) fn dossier(it: &Dossier) -> String {
    let source = it.source_thread_id.map(|thread| format!(", from {thread}")).unwrap_or_default();
    let issuers =
        if it.issuers.is_empty() { String::new() } else { format!(" ({})", list(&it.issuers)) };
    let facts = [
        (
            "Written",
            Some(format!(
                "{} by {} ({}{source})",
                time(it.entry.created_at),
                list(&it.entry.writers),
                it.origin
            )),
        ),
        ("From", it.arrival.as_ref().map(ToString::to_string)),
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
        ("Checks", (!it.checks.is_empty()).then(|| list(&it.checks))),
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
    for dispute in &it.disputes {
        let heading = style("Disputed").red().bold();
        text += &format!(
            "\n{heading} by {}, {}:\n{}",
            dispute.by,
            time(dispute.at),
            quoted(&dispute.evidence)
        );
    }
    for reason in &it.offered_for_retirement {
        text += &format!("\n{}: {}\n", style("Offered for retirement").yellow(), line(reason));
    }
    if let Some(original) = &it.original {
        text += &changes_from(original, &it.entry);
    }
    let is_original = |other: &EntryRow| Some(other.id) == it.predecessor;
    for older in &it.replaces {
        text += &if is_original(older) {
            format!("\nTrusting it retires {}.\n", older.id)
        } else {
            format!("\nTrusting it retires:\n{}", entry(older))
        };
    }
    for revision in &it.revisions {
        text += &format!(
            "\nA revision waits, {} by {}:\n{}",
            revision.id,
            list(&revision.writers),
            difference::text(&it.entry, revision)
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
    if let Some(similar) = it.similar.first().filter(|similar| !it.replaces.contains(similar)) {
        text += &format!("\nThe most similar trusted entry:\n{}", entry(similar));
    }
    text
}

/// The checks of the entry that it revises, for an owner to map.
pub(crate) fn offered_checks(it: &Dossier) -> String {
    if it.offered_checks.is_empty() {
        return String::new();
    }
    format!(
        "\nWhat it revises is tested by: {}. If a check tests this too, run `relayroom ci map \
         CHECK {}`.\n",
        line(&list(&it.offered_checks)),
        it.entry.id
    )
}

/// What a revision changes, beside what was said against the entry that it revises.
fn changes_from(original: &Original, revision: &EntryRow) -> String {
    let EntryRow { id, state, .. } = original.entry;
    let mut text = format!("\nWhat it changes in {id}, which is {state}:\n");
    text += &difference::text(&original.entry, revision);
    for report in &original.reports {
        let heading = style("Reported wrong").red().bold();
        let evidence = quoted(&report.evidence);
        text += &format!("{heading} by {}, {}:\n{evidence}", report.by, time(report.at));
    }
    text
}

pub(crate) fn offer(offer: &RetirementOffer) -> String {
    let (reason, title) = (line(&offer.reason), line(&offer.entry.title));
    format!("{} is offered for retirement, as {reason}: {title}\n", offer.entry.id)
}

pub(crate) fn rulings(rulings: &[Ruling]) -> String {
    rulings.iter().map(ruling).collect()
}

/// Like [`rulings`], with each entry's title.
pub(crate) fn titled_rulings(rulings: &[Ruling]) -> String {
    let titled = |it: &Ruling| match it.error {
        None if !it.entry.purged => format!("{}  {}\n", ruling(it), line(&it.entry.title)),
        _ => ruling(it),
    };
    rulings.iter().map(titled).collect()
}

/// Like [`rulings`], with each entry whole, for somebody who gave only its id.
pub(crate) fn vouched(rulings: &[Ruling]) -> String {
    let whole = |it: &Ruling| match it.error {
        Some(_) => ruling(it),
        None => {
            let title = style(line(&it.entry.title)).bold();
            let pinned = if it.entry.pinned { ", pinned" } else { "" };
            format!("{}  {}{pinned}  {title}\n{}", ruling(it), it.entry.kind, content(&it.entry))
        }
    };
    rulings.iter().map(whole).collect()
}

fn ruling(ruling: &Ruling) -> String {
    if ruling.error.is_some() {
        return format!("{}: refused.\n", ruling.id);
    }
    let mut text = format!("{}: {}.", ruling.id, ruling.outcome);
    if !matches!(ruling.state, State::Trusted | State::Retired) {
        text += &format!(" It needs {}.", ruling.needs);
    }
    if !ruling.also_withdrawn.is_empty() {
        text += &format!(" No longer trusted with this: {}.", list(&ruling.also_withdrawn));
    }
    text + "\n"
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
