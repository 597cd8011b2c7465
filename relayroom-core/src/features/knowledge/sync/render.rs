//! Writing entries as Markdown.
//!
//! Git merges two changes only if an unchanged line lies between them. So the file has fixed
//! sections, of which each room adds to its own, and an entry that leaves keeps its first line.

use super::portable::{Content, Portable, Slots, Version};

/// Starts the line above each entry.
pub(super) const ENTRY_MARK: &str = "<!-- relayroom entry";
pub(super) const WITHDRAWN_MARK: &str = "<!-- withdrawn at revision ";
pub(super) const SECTION_MARK: &str = "<!-- section ";
pub(super) const LAST_LINE: &str = "<!-- end of the relayroom sections -->";
/// The first digit of a slot's id is its section.
pub(super) const SECTIONS: &str = "0123456789abcdef";

pub(super) const INTRODUCTION: &str = "\
# Project knowledge

<!--
Shared by RelayRoom. Change an entry, delete it, or add one as a `## Title` with text below it.
A person reviews each change before RelayRoom gives it to agents.
Leave the comment lines: they let git merge this file.
-->";

pub(super) fn file(introduction: &str, slots: &Slots) -> String {
    let mut text = format!("{introduction}\n\n");
    for section in SECTIONS.chars() {
        text += &format!("{SECTION_MARK}{section} -->\n");
        for (id, content) in slots.iter().filter(|(id, _)| id.starts_with(section)) {
            text += &format!("{ENTRY_MARK} {id} -->\n");
            match content {
                Content::Entry(Version { entry, revision }) => text += &markdown(entry, *revision),
                Content::Empty(Some(revision)) => {
                    text += &format!("{WITHDRAWN_MARK}{revision} -->\n")
                }
                Content::Empty(None) => {}
            }
            text.push('\n');
        }
    }
    text + LAST_LINE + "\n"
}

/// One entry, for a file that no room keeps in step.
pub(in crate::features::knowledge) fn export(entry: &Portable) -> String {
    format!("{ENTRY_MARK} -->\n{}\n", markdown(entry, 1))
}

/// The body is quoted, so that no line of it can pass for a heading or a marker.
fn markdown(entry: &Portable, revision: u32) -> String {
    let Portable { kind, title, body, when, paths, pinned, replaces } = entry;
    let mut fields = vec![("Kind", kind.to_string())];
    fields.extend(when.iter().map(|when| ("When", when.clone())));
    fields.extend(paths.iter().map(|path| ("Path", format!("`{path}`"))));
    fields.extend(pinned.then(|| ("Pinned", "yes".into())));
    fields.extend((!replaces.is_empty()).then(|| ("Replaces", replaces.join(" "))));
    fields.extend((revision > 1).then(|| ("Revision", revision.to_string())));

    let mut text = format!("## {}\n\n", escape(title));
    text.extend(fields.iter().map(|(name, value)| format!("- {name}: {}\n", escape(value))));
    text.push('\n');
    text.extend(body.split('\n').map(|line| match line {
        "" => ">\n".into(),
        line => format!("> {}\n", escape(line)),
    }));
    text
}

/// Writes as Markdown's `&#N;` whatever an editor or git might change or drop.
fn escape(line: &str) -> String {
    let mut escaped = String::with_capacity(line.len());
    for (at, c) in line.char_indices() {
        let rest = &line[at + c.len_utf8()..];
        let is_fragile = match c {
            '&' => character_reference(&line[at..]).is_some(),
            '\u{a0}' | '\u{feff}' => true,
            _ => (c.is_control() && c != '\t') || (c.is_whitespace() && rest.is_empty()),
        };
        if is_fragile { escaped += &format!("&#{};", u32::from(c)) } else { escaped.push(c) }
    }
    escaped
}

pub(super) fn unescape(mut line: &str) -> String {
    let mut text = String::with_capacity(line.len());
    while let Some(first) = line.chars().next() {
        let (c, rest) = character_reference(line).unwrap_or((first, &line[first.len_utf8()..]));
        text.push(c);
        line = rest;
    }
    text
}

/// The character that an opening `&#N;` stands for, and what follows it.
fn character_reference(text: &str) -> Option<(char, &str)> {
    let text = text.strip_prefix("&#")?;
    let rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
    let number = text[..text.len() - rest.len()].parse().ok()?;
    Some((char::from_u32(number)?, rest.strip_prefix(';')?))
}
