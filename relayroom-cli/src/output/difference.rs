//! What a revision changes, for the terminal and the dashboard.

use super::{line, list};
use console::Style;
use relayroom_core::knowledge::EntryRow;
use similar::{ChangeTag, TextDiff};

/// One line of a difference.
pub(crate) struct Line {
    pub(crate) change: ChangeTag,
    /// Its text, with nothing invisible, in pieces. Each says whether it is what changed.
    pub(crate) pieces: Vec<(bool, String)>,
}

/// Every line of both entries, in order.
pub(crate) fn lines(old: &EntryRow, new: &EntryRow) -> Vec<Line> {
    let old = as_text(old);
    let new = as_text(new);
    let diff = TextDiff::from_lines(&old, &new);
    let mut lines = Vec::new();
    for change in diff.ops().iter().flat_map(|op| diff.iter_inline_changes(op)) {
        let pieces = change.values().iter();
        let pieces =
            pieces.map(|&(is_changed, text)| (is_changed, line(text.trim_end_matches('\n'))));
        lines.push(Line { change: change.tag(), pieces: pieces.collect() });
    }
    lines
}

/// The difference for a terminal: `-` before an old line, and `+` before a new one.
pub(super) fn text(old: &EntryRow, new: &EntryRow) -> String {
    let mut text = String::new();
    for Line { change, pieces } in lines(old, new) {
        let plain = match change {
            ChangeTag::Delete => Style::new().red(),
            ChangeTag::Insert => Style::new().green(),
            ChangeTag::Equal => Style::new(),
        };
        let marked = plain.clone().reverse();
        text += &format!("  {} ", plain.apply_to(change));
        for (is_changed, piece) in pieces {
            text += &if is_changed { &marked } else { &plain }.apply_to(piece).to_string();
        }
        text.push('\n');
    }
    text
}

fn as_text(entry: &EntryRow) -> String {
    if entry.purged {
        return "(purged)\n".into();
    }
    let mut text = format!("{}: {}\n", entry.kind, entry.title);
    text.extend(entry.body.lines().map(|line| format!("{line}\n")));
    if let Some(when) = &entry.when {
        text += &format!("When: {when}\n");
    }
    if !entry.paths.is_empty() {
        text += &format!("Files: {}\n", list(&entry.paths));
    }
    text
}
