//! Printing. Text that others wrote goes through [`line()`], [`quoted`] or a [`table`], which leave
//! nothing in it for a terminal to obey.

mod answers;
mod clock;
pub(crate) mod difference;
mod entries;
mod feed;
mod questions;
mod staleness;
mod titles;

pub(crate) use answers::{Print, answer, answer_from_json, mark_names, retractions};
pub(crate) use clock::{time, time_of_day};
pub(crate) use entries::{
    dossier, entry, offer, offered_checks, proposal, rulings, titled_rulings, trusted_entry,
    vouched,
};
pub(crate) use feed::happening;
pub(crate) use questions::{conversation, excerpt, waiting};
pub(crate) use staleness::stale;
pub(crate) use titles::Titles;

use comfy_table::{ContentArrangement, Table, presets};
use relayroom_core::reveal;
use serde::Serialize;
use std::io::{self, Write};

pub(crate) fn print(text: &str) -> io::Result<()> {
    io::stdout().lock().write_all(format!("{}\n", text.trim_end()).as_bytes())
}

pub(crate) fn print_json(value: &impl Serialize) -> io::Result<()> {
    let mut json = String::new();
    // JSON leaves DEL and the C1 controls as they are, and terminals act on those too.
    for c in serde_json::to_string(value)?.chars() {
        if c.is_control() { json += &format!("\\u{:04x}", u32::from(c)) } else { json.push(c) }
    }
    print(&json)
}

/// The text on one line.
pub(crate) fn line(text: &str) -> String {
    reveal(text).replace('\n', "\\n").replace('\t', " ")
}

/// The text with a bar before each line, so that none can pass for ours.
pub(crate) fn quoted(text: &str) -> String {
    let bar = console::style("│").dim();
    reveal(text.trim_end()).lines().map(|line| format!("  {bar} {line}\n")).collect()
}

pub(crate) fn count(number: usize, one: &str, many: &str) -> String {
    format!("{number} {}", if number == 1 { one } else { many })
}

pub(crate) fn list(items: impl IntoIterator<Item = impl ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

/// A table whose last column wraps to the terminal, or `if_empty`.
pub(crate) fn table<const N: usize>(
    headings: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
    if_empty: &str,
) -> String {
    let mut table = Table::new();
    table.load_style(presets::NOTHING).set_header(headings);
    table.add_rows(rows.into_iter().map(|row| row.map(|cell| line(&cell))));
    if table.is_empty() {
        return format!("{if_empty}\n");
    }
    if let Some((_, width)) = console::Term::stdout().size_checked() {
        table.set_width(width).set_content_arrangement(ContentArrangement::Dynamic);
    }
    for (position, column) in table.column_iter_mut().enumerate() {
        column.set_padding((0, 2));
        if position + 1 < N {
            column.set_constraint(comfy_table::ColumnConstraint::ContentWidth);
        }
    }
    table.trim_fmt() + "\n"
}

/// What an issuer that is gone has left trusted, on lines of its own, if anything.
pub(crate) fn still_trusted(issuer: &str, entries: &Titles) -> String {
    let lines = entries.lines();
    if lines.is_empty() {
        return lines;
    }
    format!(
        "\nWhat {issuer} helped to promote is still trusted:\n{lines}Read each with `relayroom \
         knowledge show ID`, and contradict or retire any that you doubt."
    )
}
