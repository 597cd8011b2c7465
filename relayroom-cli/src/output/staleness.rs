//! What has become of an entry's files.

use super::{count, line};
use console::{Style, style};
use relayroom_core::reveal;
use relayroom_mcp::machine::staleness::{Drift, Stale};

/// The entry must stay in sight above the difference.
const MAX_LINES: usize = 40;
const MAX_COLUMNS: usize = 200;

pub(crate) fn stale(stale: &Stale) -> String {
    stale.files.iter().map(drift).collect()
}

fn drift(drift: &Drift) -> String {
    let mut text = format!("\n{}\n", style(line(&drift.to_string())).yellow().bold());
    let lines = drift.lines();
    for line in lines.iter().take(MAX_LINES) {
        let colour = match line.chars().next() {
            Some('-') => Style::new().red(),
            Some('+') => Style::new().green(),
            _ => Style::new().dim(),
        };
        let line = relayroom_core::clip(line, MAX_COLUMNS);
        text += &format!("  {}\n", colour.apply_to(reveal(&line)));
    }
    if lines.len() > MAX_LINES {
        text += &format!("  and {}\n", count(lines.len() - MAX_LINES, "more line", "more lines"));
    }
    text
}
