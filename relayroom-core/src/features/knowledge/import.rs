//! Knowledge in files: Markdown, or JSON Lines of `{title, body, kind, when, paths}`.

use super::draft::Draft;
use super::rule_file::{self, Context, Reading, Rule, Skipped};
use super::sync::{self, Portable};
use super::trusted::TrustedEntry;
use crate::features::files;
use crate::{Code, EntryId, Error, Result};
use relayroom_store::records::{Kind, Origin};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use std::str::FromStr;

/// Starts each entry of a Markdown file that the first release exported.
pub(super) const FIRST_EXPORT_MARK: &str = "<!-- relayroom: ";
/// Starts the line of such a file that holds an entry's `when`.
const WHEN_MARK: &str = "When:";

/// The form of a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// One rule per bullet, paragraph or procedure, with whatever governs it.
    Markdown,
    /// One `{title, body, kind, when, paths}` per line.
    JsonLines,
}

impl FromStr for Format {
    type Err = Error;

    /// Reads a format's name, or a file's extension.
    fn from_str(name: &str) -> Result<Self> {
        match name.to_ascii_lowercase().as_str() {
            "markdown" | "md" | "mdc" => Ok(Self::Markdown),
            "jsonl" | "ndjson" | "json" => Ok(Self::JsonLines),
            _ => Err(Error::invalid("expected markdown or jsonl")),
        }
    }
}

/// A file's rules, checked and ready to [import](crate::MemberHandle::import).
#[derive(Debug)]
pub struct Rules {
    pub(super) source: Option<String>,
    pub(super) drafts: Vec<Draft>,
    skipped: Vec<Skipped>,
}

/// The entry that holds one rule of a file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Imported {
    /// Its id.
    pub id: EntryId,
    /// Its title.
    pub title: String,
    /// Whether it was already there.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub duplicate: bool,
    /// Whether a secret in it was masked.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub redacted: bool,
    /// The entry that holds the rule as the file had it before.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub revises: Option<EntryId>,
    /// The file, if it is in the repository.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
}

impl Imported {
    pub(super) fn known(id: EntryId, title: String, redacted: bool) -> Self {
        Self { id, title, duplicate: true, redacted, revises: None, source: None }
    }
}

impl Rules {
    /// Reads a text. Given no format, it is JSON Lines if it starts with `{`. An error names its
    /// line. For a file of the repository use [`read_rules`](files::Checkout::read_rules), which
    /// follows includes and lets the room remember the source.
    pub fn parse(source: &str, format: Option<Format>) -> Result<Self> {
        let reading = read(source, format, &Context::default())?;
        if reading.rules.is_empty() {
            return Err(Error::invalid("the file holds no rules"));
        }
        Self::checked(reading, None)
    }

    pub(super) fn deleted(source: String) -> Self {
        Self { source: Some(source), drafts: Vec::new(), skipped: Vec::new() }
    }

    pub(super) fn checked(reading: Reading, source: Option<String>) -> Result<Self> {
        let Reading { rules, mut skipped, scope, .. } = reading;
        let mut drafts = Vec::new();
        for Rule { line, kind, title, body, when, paths, pinned, replaces } in rules {
            let paths = paths.iter().chain(&scope).map(|path| path.trim().into()).collect();
            let draft = files::packed(paths).and_then(|paths| {
                Portable { kind, title, body, when, paths, pinned, replaces }
                    .draft(Origin::Imported)
            });
            match draft {
                Ok(draft) => drafts.push(draft),
                Err(error) if error.code == Code::TooLarge => {
                    skipped.push(Skipped { line, reason: error.message });
                }
                Err(error) => return Err(at_line(line, error)),
            }
        }
        skipped.sort_by_key(|it| it.line);
        Ok(Self { source, drafts, skipped })
    }

    /// How many there are.
    pub fn count(&self) -> usize {
        self.drafts.len()
    }

    /// The file's path from the top of the repository, if it has one.
    pub fn source(&self) -> Option<&str> {
        self.source.as_deref()
    }

    /// Every line that is not blank and is in no rule.
    pub fn skipped(&self) -> &[Skipped] {
        &self.skipped
    }
}

/// The text without what depends on the editor that saved it.
pub(super) fn plain_lines(source: &str) -> String {
    let source = source.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\u{a0}', " ");
    source.split(['\n', '\r']).map(str::trim_end).collect::<Vec<_>>().join("\n")
}

pub(super) fn read(source: &str, format: Option<Format>, context: &Context) -> Result<Reading> {
    let source = plain_lines(source);
    match format {
        Some(Format::JsonLines) => json_lines(&source),
        None if source.trim_start().starts_with('{') => json_lines(&source),
        _ => {
            let (exported, rest) = sync::exported(&source)?;
            let (first_exported, rest) = first_exported(&rest)?;
            let mut reading = rule_file::read(&rest, context);
            reading.rules.extend(first_exported);
            for (line, Portable { kind, title, body, when, paths, pinned, replaces }) in exported {
                reading.rules.push(Rule { line, kind, title, body, when, paths, pinned, replaces });
            }
            reading.rules.sort_by_key(|rule| rule.line);
            Ok(reading)
        }
    }
}

pub(super) fn at_line(line: usize, error: Error) -> Error {
    Error::new(error.code, format!("line {line}: {error}"))
}

fn json_lines(source: &str) -> Result<Reading> {
    #[derive(Deserialize)]
    struct Line {
        title: String,
        body: String,
        kind: Option<Kind>,
        when: Option<String>,
        paths: Option<Vec<String>>,
        pinned: Option<bool>,
        replaces: Option<Vec<String>>,
    }
    let parse = |text| {
        let fields: Map<String, Value> = serde_json::from_str(text)
            .map_err(|error| format!("it is not one JSON object (column {})", error.column()))?;
        let fields = fields.into_iter().map(|(name, value)| (name.trim().to_lowercase(), value));
        Line::deserialize(Value::from_iter(fields)).map_err(|error| error.to_string())
    };
    let lines = (1..).zip(source.lines()).filter(|(_, text)| !text.trim().is_empty());
    let (comments, lines): (Vec<_>, Vec<_>) = lines.partition(|(_, text)| text.starts_with('#'));
    let rule = |(line, text)| {
        let Line { title, body, kind, when, paths, pinned, replaces } =
            parse(text).map_err(|problem| at_line(line, Error::invalid(problem)))?;
        let body = if body.trim().is_empty() { title.clone() } else { body };
        let paths = paths.unwrap_or_default();
        let (kind, pinned) = (kind.unwrap_or(Kind::Fact), pinned.unwrap_or_default());
        let replaces = replaces.unwrap_or_default();
        Ok(Rule { line, kind, title, body, when, paths, pinned, replaces })
    };
    let skipped = |(line, _)| Skipped { line, reason: "a comment".into() };
    Ok(Reading {
        rules: lines.into_iter().map(rule).collect::<Result<_>>()?,
        skipped: comments.into_iter().map(skipped).collect(),
        ..Reading::default()
    })
}

/// Entries as the first release exported them, and the text with their lines blank.
fn first_exported(source: &str) -> Result<(Vec<Rule>, String)> {
    let (mut rules, mut rest, mut in_entry) = (Vec::<Rule>::new(), String::new(), false);
    for (line, text) in (1..).zip(source.lines()) {
        let refuse = |problem: String| at_line(line, Error::invalid(problem));
        if let Some(kind) = text.strip_prefix(FIRST_EXPORT_MARK) {
            let kind = kind
                .trim_end_matches([' ', '-', '>'])
                .parse()
                .map_err(|form| refuse(format!("kind: {form}")))?;
            let (title, body, when, paths, pinned, replaces) = Default::default();
            rules.push(Rule { line, kind, title, body, when, paths, pinned, replaces });
            in_entry = true;
        } else if let Some(rule) = rules.last_mut().filter(|_| in_entry && !text.is_empty()) {
            match (text.strip_prefix("## "), text.strip_prefix('>')) {
                (Some(title), _) if rule.title.is_empty() => rule.title = title.into(),
                (_, Some(quoted)) => {
                    rule.body += &format!("{}\n", quoted.strip_prefix(' ').unwrap_or(quoted))
                }
                _ if rule.when.is_none() && text.starts_with(WHEN_MARK) => {
                    rule.when = Some(text[WHEN_MARK.len()..].into());
                }
                _ if !rule.body.is_empty() => in_entry = false,
                _ => {
                    return Err(refuse(format!(
                        "in an exported file each entry is a `{FIRST_EXPORT_MARK}KIND -->` line, \
                         a `## title`, a `> body` and at most one `{WHEN_MARK}` line"
                    )));
                }
            }
        }
        rest.extend([if in_entry { "" } else { text }, "\n"]);
    }
    Ok((rules, rest))
}

/// Trusted entries as a file that [`Rules::parse`] reads back as the same entries. Nothing is lost
/// if they were recalled [`whole`](super::RecallRequest::whole).
pub fn export(entries: &[TrustedEntry], format: Format) -> String {
    let write = |entry: &TrustedEntry| {
        let portable = Portable::of_trusted(entry);
        match format {
            Format::JsonLines => {
                let mut line = json!(portable);
                line["id"] = json!(entry.id);
                // A reader takes a bare no-break space for a typing slip.
                format!("{line}\n").replace('\u{a0}', "\\u00a0")
            }
            Format::Markdown => sync::export(&portable),
        }
    };
    entries.iter().map(write).collect()
}
