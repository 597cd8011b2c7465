//! Knowledge in files: Markdown, or JSON Lines of `{title, body, kind, when}`.

use super::demand::Misses;
use super::draft::Draft;
use super::learn::write_knowing;
use super::markdown::{self, Rule};
use super::trusted::TrustedEntry;
use crate::base::{Actor, Change};
use crate::{EntryId, Error, Result};
use relayroom_store::records::{Kind, Origin};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use std::str::FromStr;

/// Starts each entry of an exported Markdown file, so that it is read back as it was.
const EXPORT_MARK: &str = "<!-- relayroom: ";
/// Starts the line of such a file that holds an entry's `when`.
const WHEN_MARK: &str = "When:";

/// The form of a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// One rule per bullet or paragraph, with its heading as context.
    Markdown,
    /// One `{title, body, kind, when}` per line.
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

/// A file's rules, checked and ready for [`MemberHandle::import`].
#[derive(Debug)]
pub struct Rules(Vec<Draft>);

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
}

impl Rules {
    /// Reads a file. Given no format, it is JSON Lines if it starts with `{`. An error names its
    /// line.
    pub fn parse(source: &str, format: Option<Format>) -> Result<Self> {
        let source =
            source.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\u{a0}', " ");
        let source = source.split(['\n', '\r']).map(str::trim_end).collect::<Vec<_>>().join("\n");
        let rules = match format {
            Some(Format::JsonLines) => json_lines(&source)?,
            None if source.trim_start().starts_with('{') => json_lines(&source)?,
            _ if source.lines().any(|line| line.starts_with(EXPORT_MARK)) => exported(&source)?,
            _ => markdown::rules(&source),
        };
        if rules.is_empty() {
            return Err(Error::invalid("the file holds no rules"));
        }
        let draft = |rule: Rule| {
            Draft::new(Origin::Imported, rule.kind, &rule.title, &rule.body)
                .and_then(|draft| draft.needed_when(rule.when.as_deref()))
                .map_err(|error| at_line(rule.line, error))
        };
        rules.into_iter().map(draft).collect::<Result<_>>().map(Self)
    }

    /// How many there are, which is at least one.
    pub fn count(&self) -> usize {
        self.0.len()
    }
}

fn at_line(line: usize, error: Error) -> Error {
    Error::new(error.code, format!("line {line}: {error}"))
}

fn json_lines(source: &str) -> Result<Vec<Rule>> {
    #[derive(Deserialize)]
    struct Line {
        title: String,
        body: String,
        kind: Option<Kind>,
        when: Option<String>,
    }
    let parse = |text| {
        let fields: Map<String, Value> = serde_json::from_str(text)
            .map_err(|error| format!("it is not one JSON object (column {})", error.column()))?;
        let fields = fields.into_iter().map(|(name, value)| (name.trim().to_lowercase(), value));
        Line::deserialize(Value::from_iter(fields)).map_err(|error| error.to_string())
    };
    let lines = (1..)
        .zip(source.lines())
        .filter(|(_, text)| !text.trim().is_empty() && !text.starts_with('#'));
    let rule = |(line, text)| {
        let Line { title, body, kind, when } =
            parse(text).map_err(|problem| at_line(line, Error::invalid(problem)))?;
        let body = if body.trim().is_empty() { title.clone() } else { body };
        Ok(Rule { line, kind: kind.unwrap_or(Kind::Fact), title, body, when })
    };
    lines.map(rule).collect()
}

fn exported(source: &str) -> Result<Vec<Rule>> {
    let mut rules: Vec<Rule> = Vec::new();
    for (line, text) in (1..).zip(source.lines()) {
        let refuse = |problem: String| at_line(line, Error::invalid(problem));
        if let Some(kind) = text.strip_prefix(EXPORT_MARK) {
            let kind = kind
                .trim_end_matches([' ', '-', '>'])
                .parse()
                .map_err(|form| refuse(format!("kind: {form}")))?;
            rules.push(Rule { line, kind, title: String::new(), body: String::new(), when: None });
        } else if let Some(rule) = rules.last_mut().filter(|_| !text.trim().is_empty()) {
            match (text.strip_prefix("## "), text.strip_prefix('>')) {
                (Some(title), _) if rule.title.is_empty() => rule.title = title.into(),
                (_, Some(quoted)) => {
                    rule.body += &format!("{}\n", quoted.strip_prefix(' ').unwrap_or(quoted))
                }
                _ if rule.when.is_none() && text.starts_with(WHEN_MARK) => {
                    rule.when = Some(text[WHEN_MARK.len()..].into());
                }
                _ => {
                    return Err(refuse(format!(
                        "in an exported file each entry is a `{EXPORT_MARK}KIND -->` line, a `## \
                         title`, a `> body` and at most one `{WHEN_MARK}` line"
                    )));
                }
            }
        }
    }
    Ok(rules)
}

/// Trusted entries as a file that [`Rules::parse`] reads back as the same entries.
pub fn export(entries: &[TrustedEntry], format: Format) -> String {
    let write = |TrustedEntry { id, kind, title, body, when, .. }: &TrustedEntry| match format {
        Format::JsonLines => {
            let mut line = json!({ "id": id, "kind": kind, "title": title, "body": body });
            if let Some(when) = when {
                line["when"] = json!(when);
            }
            format!("{line}\n")
        }
        Format::Markdown => {
            let quoted: String = body
                .replace("\r\n", "\n")
                .split(['\n', '\r'])
                .map(|line| format!("> {line}\n"))
                .collect();
            let when: String = when.iter().map(|when| format!("{WHEN_MARK} {when}\n\n")).collect();
            format!("{EXPORT_MARK}{kind} -->\n## {title}\n\n{when}{quoted}\n")
        }
    };
    entries.iter().map(write).collect()
}

pub(crate) fn import(
    change: &mut Change<'_>,
    me: &Actor,
    rules: Rules,
    progress: &dyn Fn(),
) -> Result<Vec<Imported>> {
    let misses = Misses::recent(change)?;
    let import = |draft: Draft| {
        let title = draft.title.clone();
        let learned = write_knowing(change, me, draft, &misses)?;
        progress();
        Ok(Imported {
            id: learned.id,
            title,
            duplicate: learned.duplicate,
            redacted: learned.redacted,
        })
    };
    rules.0.into_iter().map(import).collect()
}
