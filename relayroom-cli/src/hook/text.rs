//! What hooks say to an agent. It holds part names, trusted entries and the agent's own paths and
//! note, and nothing else that a peer wrote.

use crate::output::{count, list};
use relayroom_core::briefing::{Briefing, NAMED_TASKS};
use relayroom_core::files::{Collision, Overlap};
use relayroom_core::knowledge::{Consulted, Retraction, Suggested, TrustedEntry};
use relayroom_core::roster::Identity;
use relayroom_core::stats::Waiting;
use relayroom_core::wake::Notice;
use relayroom_core::{Answer, ThreadId};
use std::collections::BTreeSet;

/// With the library's bound on entries, this keeps a briefing within 6,000 bytes.
const NAME_BYTES: usize = 250;
const PATH_BYTES: usize = 300;
/// Overlaps with more parts than this share one warning.
const MAX_WARNINGS: usize = 3;

pub(super) const STOP_RELYING: &str = "stop relying on";
pub(super) const GUEST: &str =
    "Another conversation has this part, and reads its mail. Leave that mail to it.";
pub(super) const WOKEN_OFF_SCREEN: &str = "Mail woke the conversation that this one replaces, \
    perhaps off screen. To see that mail, call inbox with unreadOnly false.";

pub(super) fn numbered(part: &str) -> String {
    format!(
        "Another conversation has this folder's own name, so you are {part} until this one ends."
    )
}

/// As many of the items as fit, and how many do not.
fn some_of(items: Vec<String>, max_bytes: usize) -> String {
    let total = items.len();
    let mut shown = Vec::new();
    let mut bytes = 0;
    for item in items {
        bytes += item.len() + ", ".len();
        if bytes > max_bytes {
            shown.push(format!("{} more", total - shown.len()));
            break;
        }
        shown.push(item);
    }
    list(shown)
}

pub(super) fn briefing(answer: &Answer<Briefing>) -> String {
    let Briefing { you, others, waiting, .. } = &answer.result;
    let mut lines = vec![format!(
        "RelayRoom: you are the part \"{}\" in the project {}.",
        you.part,
        relayroom_core::clip(&you.project.name, 32)
    )];
    let others: Vec<_> = others
        .iter()
        .map(|(part, online)| format!("{part}{}", if *online { " (online)" } else { "" }))
        .collect();
    lines.push(if others.is_empty() {
        "No other part has joined yet.".into()
    } else {
        format!("Other parts: {}.", some_of(others, NAME_BYTES))
    });
    if answer.unread > 0 {
        let unread = count(answer.unread as usize, "unread message", "unread messages");
        let seen = answer.unread.saturating_sub(answer.new);
        let seen = if seen > 0 { format!(" ({seen} seen before)") } else { String::new() };
        lines.push(format!("You have {unread}{seen}: call inbox."));
    }
    lines.extend(trusted_knowledge(&answer.result));
    if *waiting != Waiting::default() {
        lines.push(format!("Waiting {waiting}."));
    }
    lines.join("\n")
}

/// The part's tasks, by id since peers wrote their subjects, and then its own note.
pub(super) fn work(you: &Identity) -> Vec<String> {
    let ids = |threads: &[ThreadId]| {
        let named = list(threads.iter().take(NAMED_TASKS));
        match threads.len().saturating_sub(NAMED_TASKS) {
            0 => named,
            more => format!("{named} and {more} more"),
        }
    };
    let mut lines = Vec::new();
    if !you.owes.is_empty() {
        lines.push(format!(
            "You owe a result in {}: read it with show, and reply with done when it is finished.",
            ids(&you.owes)
        ));
    }
    if !you.awaits.is_empty() {
        lines.push(format!("You wait for a result in {}.", ids(&you.awaits)));
    }
    if let Some(note) = &you.note {
        lines.push(format!("Your note, in your own earlier words:\n{note}"));
    }
    lines
}

fn trusted_knowledge(briefing: &Briefing) -> Vec<String> {
    let Briefing { pinned, knowledge, left_out, .. } = briefing;
    let warning = |applies: bool, text| if applies { text } else { "" };
    let mut lines = Vec::new();
    if !pinned.is_empty() {
        lines.push("Trusted knowledge that an owner has pinned:".into());
    }
    for it in pinned {
        let disputed = warning(it.disputed, " (disputed)");
        let stale = warning(!it.changed.is_empty() || !it.missing.is_empty(), " (files changed)");
        lines.push(format!("- {} {}{disputed}{stale}: {}\n{}", it.id, it.kind, it.title, it.body));
    }
    if !knowledge.is_empty() {
        lines.push("Trusted knowledge (recall an id before work that its title bears on):".into());
    }
    for it in knowledge {
        let disputed = warning(it.disputed, " (disputed)");
        lines.push(format!("- {} {}{disputed}: {}", it.id, it.kind, it.title));
    }
    if *left_out > 0 {
        let more = count(*left_out, "more trusted entry is", "more trusted entries are");
        lines.push(format!("{more} not listed: call recall with your task."));
    }
    lines
}

pub(super) fn news(answer: &Answer<Notice>) -> Vec<String> {
    let mut lines = Vec::new();
    if answer.messages > 0 {
        let mail = count(answer.messages, "new message", "new messages");
        let when = if answer.urgent {
            "It is urgent: call inbox now."
        } else {
            "Call inbox before you go on."
        };
        lines.push(format!("RelayRoom: {mail}. {when}"));
    }
    for Retraction { id, title, state, .. } in &answer.retracted {
        let title = title.as_ref().map(|title| format!(" ({title})")).unwrap_or_default();
        lines.push(format!("RelayRoom: {STOP_RELYING} {id}{title}. It is now {state}."));
    }
    lines
}

pub(super) fn overlaps(all: &[Overlap]) -> Vec<String> {
    let distinct = |field: fn(&Overlap) -> String, overlaps: &[Overlap]| {
        Vec::from_iter(overlaps.iter().map(field).collect::<BTreeSet<_>>())
    };
    let warning = |overlaps: &[Overlap]| {
        let parts = distinct(|it| it.part.to_string(), overlaps);
        format!(
            "RelayRoom: you and {} have uncommitted edits to {}. Agree with send on who changes \
             what.",
            some_of(parts, NAME_BYTES),
            some_of(distinct(|it| it.path.clone(), overlaps), PATH_BYTES),
        )
    };
    let mut sorted = all.to_vec();
    sorted.sort_by(|a, b| a.part.cmp(&b.part));
    let by_part: Vec<_> = sorted.chunk_by(|a, b| a.part == b.part).collect();
    if by_part.len() > MAX_WARNINGS {
        vec![warning(all)]
    } else {
        by_part.into_iter().map(warning).collect()
    }
}

pub(super) fn collisions(all: &[Collision]) -> Vec<String> {
    let (conflicts, overlaps): (Vec<_>, Vec<_>) = all.iter().partition(|it| it.clash.is_conflict);
    let mut lines = Vec::new();
    for kind in [conflicts, overlaps] {
        let per_warning = if all.len() > MAX_WARNINGS { all.len() } else { 1 };
        lines.extend(kind.chunks(per_warning).map(collision));
    }
    lines
}

/// One warning of collisions that are all conflicts, or all overlaps.
fn collision(alike: &[&Collision]) -> String {
    let parts = some_of(alike.iter().map(|it| it.rival.to_string()).collect(), NAME_BYTES);
    let paths: BTreeSet<_> = alike.iter().flat_map(|it| it.clash.paths.clone()).collect();
    let files = if paths.is_empty() {
        "a file that was renamed or deleted".into()
    } else {
        some_of(Vec::from_iter(paths), PATH_BYTES)
    };
    if alike.iter().all(|it| it.clash.is_conflict) {
        format!(
            "RelayRoom: your commits and those of {parts} will conflict in {files}. Agree with \
             send on who changes what."
        )
    } else {
        format!(
            "RelayRoom: you and {parts} have committed changes to {files}. It is only an overlap, \
             and may merge cleanly."
        )
    }
}

pub(super) fn knowledge(consulted: &Consulted) -> Vec<String> {
    let about = |(path, it): &(String, TrustedEntry)| entry(it, &format!("about {path}"), true);
    let mut lines: Vec<_> = consulted.entries.iter().map(about).collect();
    if consulted.more > 0 {
        lines.push(format!("RelayRoom: recall the path for {} more.", consulted.more));
    }
    lines
}

pub(super) fn suggestions(suggested: &Suggested, occasion: &str) -> Vec<String> {
    suggested.entries.iter().map(|it| entry(&it.entry, occasion, it.has_body)).collect()
}

/// An entry that comes unasked, with the reason why it does.
fn entry(entry: &TrustedEntry, reason: &str, with_body: bool) -> String {
    let TrustedEntry { id, kind, title, body, piece, changed, missing, .. } = entry;
    let mut text = format!("RelayRoom: a trusted {kind} {reason} ({id}): {title}");
    if with_body {
        text += &format!("\n{body}");
    } else {
        text += " (recall its id for the text)";
    }
    if piece.more {
        text += "… (recall its id for the rest)";
    }
    if entry.disputed {
        text += "\nIt is disputed, so check it.";
    }
    for (what, paths) in [("Changed since it was written", changed), ("Missing here", missing)] {
        if !paths.is_empty() {
            text += &format!("\n{what}, so check it: {}.", some_of(paths.clone(), PATH_BYTES));
        }
    }
    text
}
