//! Reading entries from Markdown, as a room wrote it or as a person has left it.

use super::portable::{Portable, Version};
use super::render::{ENTRY_MARK, INTRODUCTION, LAST_LINE, SECTION_MARK, WITHDRAWN_MARK, unescape};
use crate::features::knowledge::import::{FIRST_EXPORT_MARK, at_line, plain_lines};
use crate::features::knowledge::markdown::{first_sentence, without_bullet};
use crate::{Error, Result};
use relayroom_store::records::Kind;

pub(super) const ID_DIGITS: usize = 10;

#[derive(Debug)]
pub(super) struct Document {
    /// What stands above the entries. It is kept, and never taken in.
    pub(super) introduction: String,
    pub(super) blocks: Vec<Block>,
    /// Whether a room wrote any of it.
    pub(super) has_marks: bool,
}

/// An entry, or the line that one has left behind.
#[derive(Debug)]
pub(super) struct Block {
    pub(super) line: usize,
    pub(super) id: Option<String>,
    pub(super) version: Option<Version>,
    /// The revision at which a room took its entry out.
    pub(super) withdrawn: Option<u32>,
}

/// A block that is being read.
#[derive(Default)]
struct Open {
    line: usize,
    id: Option<String>,
    title: Option<String>,
    kind: Option<Kind>,
    when: Option<String>,
    paths: Vec<String>,
    pinned: bool,
    replaces: Vec<String>,
    revision: Option<u32>,
    withdrawn: Option<u32>,
    body: Vec<String>,
    /// The fence of unquoted code that has not ended yet.
    fence: Option<&'static str>,
}

pub(super) fn document(source: &str) -> Result<Document> {
    let source = plain_lines(source);
    refuse_merge_markers(&source)?;
    let (mut introduction, mut open, mut has_marks) = (String::new(), Vec::<Open>::new(), false);
    for (line, text) in (1..).zip(source.lines()) {
        if let Some(block) = Open::at_mark(line, text) {
            has_marks = true;
            open.push(block);
            continue;
        }
        if heading(text).is_some() && open.last().is_none_or(Open::ends_at_heading) {
            open.push(Open { line, ..Open::default() });
        }
        match open.last_mut() {
            Some(block) => block.add(text).map_err(|error| at_line(line, error))?,
            None => introduction.extend([text, "\n"]),
        }
    }
    let introduction = if introduction.trim().is_empty() { INTRODUCTION } else { &introduction };
    let mut blocks = open.into_iter().map(Open::finish).collect::<Result<Vec<_>>>()?;
    blocks.retain(|block| block.id.is_some() || block.version.is_some());
    Ok(Document { introduction: introduction.trim().into(), blocks, has_marks })
}

/// The exported entries of a text with their lines, and the text with those lines blank.
pub(in crate::features::knowledge) fn exported(
    source: &str,
) -> Result<(Vec<(usize, Portable)>, String)> {
    if source.lines().any(|text| text == LAST_LINE) {
        return synced(source);
    }
    let (mut open, mut rest, mut in_entry) = (Vec::<Open>::new(), String::new(), false);
    if source.lines().any(|text| text.starts_with(ENTRY_MARK)) {
        refuse_merge_markers(source)?;
    }
    for (line, text) in (1..).zip(source.lines()) {
        if text.starts_with(ENTRY_MARK) {
            open.extend(Open::at_mark(line, text));
            in_entry = true;
        } else if let Some(block) = open.last_mut().filter(|_| in_entry) {
            let has_ended = !block.body.is_empty() && !text.starts_with('>');
            in_entry = !has_ended && Open::at_mark(line, text).is_none();
            if in_entry {
                block.add(text).map_err(|error| at_line(line, error))?;
            }
        }
        rest.extend([if in_entry { "" } else { text }, "\n"]);
    }
    let mut entries = Vec::new();
    for block in open {
        let Block { line, version, .. } = block.finish()?;
        entries.extend(version.map(|version| (line, version.entry)));
    }
    Ok((entries, rest))
}

/// A knowledge file is read as a sync reads it, and only its introduction is left.
fn synced(source: &str) -> Result<(Vec<(usize, Portable)>, String)> {
    let blocks = document(source)?.blocks.into_iter();
    let entries = blocks.filter_map(|block| Some((block.line, block.version?.entry)));
    let starts_entries = |text: &str| heading(text).is_some() || Open::at_mark(0, text).is_some();
    let introduction: Vec<_> = source.lines().take_while(|text| !starts_entries(text)).collect();
    Ok((entries.collect(), introduction.join("\n")))
}

fn refuse_merge_markers(source: &str) -> Result<()> {
    let is_marker = |text: &str| {
        let word = text.split(' ').next().unwrap_or_default();
        let is_run = |c| word.len() >= 7 && word.chars().all(|it| it == c);
        // A longer row of equals signs underlines a heading.
        text == "=======" || ['<', '|', '>'].into_iter().any(is_run)
    };
    let markers = (1..).zip(source.lines()).filter(|(_, text)| is_marker(text));
    let lines: Vec<usize> = markers.map(|(line, _)| line).take(12).collect();
    let Some((&first, others)) = lines.split_first() else { return Ok(()) };
    let others: Vec<_> = others.iter().map(ToString::to_string).collect();
    let more =
        if others.is_empty() { String::new() } else { format!(" (also {})", others.join(", ")) };
    Err(at_line(first, Error::invalid(format!("a merge marker{more}; finish the merge first"))))
}

/// What follows the mark in a comment that starts with it.
fn inside<'a>(text: &'a str, mark: &str) -> Option<&'a str> {
    Some(text.trim_start().strip_prefix(mark)?.strip_suffix("-->")?.trim())
}

fn heading(text: &str) -> Option<&str> {
    text.strip_prefix("##").filter(|it| it.starts_with(char::is_whitespace)).map(str::trim)
}

impl Open {
    /// The block that this line starts, if it is one of our comments.
    fn at_mark(line: usize, text: &str) -> Option<Self> {
        let block = Self { line, ..Self::default() };
        if let Some(id) = inside(text, ENTRY_MARK) {
            let is_id = id.len() == ID_DIGITS && id.chars().all(|c| c.is_ascii_hexdigit());
            Some(Self { id: is_id.then(|| id.to_ascii_lowercase()), ..block })
        } else if let Some(kind) = inside(text, FIRST_EXPORT_MARK) {
            Some(Self { kind: kind.parse().ok(), ..block })
        } else {
            let is_divider = inside(text, SECTION_MARK).is_some() || text.trim_start() == LAST_LINE;
            is_divider.then_some(Self { line: line + 1, ..block })
        }
    }

    fn ends_at_heading(&self) -> bool {
        let has_begun = self.title.is_some() || self.withdrawn.is_some() || !self.body.is_empty();
        self.fence.is_none() && has_begun
    }

    fn add(&mut self, text: &str) -> Result<()> {
        if self.body.is_empty() {
            if let Some(title) = heading(text) {
                self.title = Some(unescape(title));
                return Ok(());
            } else if let Some(revision) = inside(text, WITHDRAWN_MARK) {
                self.withdrawn = revision.parse().ok();
                return Ok(());
            } else if text.is_empty() || self.read_field(text)? {
                return Ok(());
            }
        }
        if let Some(quoted) = text.strip_prefix('>').filter(|_| self.fence.is_none()) {
            self.body.push(unescape(quoted.strip_prefix(' ').unwrap_or(quoted)));
            return Ok(());
        }
        let fence = ["```", "~~~"].into_iter().find(|it| text.trim_start().starts_with(it));
        match self.fence {
            None => self.fence = fence,
            Some(_) if fence == self.fence => self.fence = None,
            Some(_) => {}
        }
        self.body.push(text.into());
        Ok(())
    }

    /// Takes the line if it is a field, such as `- Kind: pitfall`.
    fn read_field(&mut self, text: &str) -> Result<bool> {
        let text = text.trim_start();
        let Some((name, value)) = without_bullet(text).unwrap_or(text).split_once(':') else {
            return Ok(false);
        };
        let (name, value) = (name.trim().to_lowercase(), unescape(value.trim()));
        let expected = |form: &str| Error::invalid(format!("{name}: {form}"));
        match name.as_str() {
            "kind" => {
                let kind = value.to_lowercase().parse::<Kind>();
                self.kind = Some(kind.map_err(|form| expected(&form.to_string()))?);
            }
            "when" if self.when.is_none() => self.when = Some(value),
            "path" => self.paths.push(unquoted(&value)),
            "paths" => self.paths.extend(value.split(", ").map(unquoted)),
            "pinned" => {
                self.pinned = match value.to_lowercase().as_str() {
                    "yes" | "true" => true,
                    "no" | "false" => false,
                    _ => return Err(expected("expected yes or no")),
                }
            }
            "replaces" => self.replaces.extend(value.split_whitespace().map(str::to_lowercase)),
            "revision" => {
                self.revision = Some(value.parse().map_err(|_| expected("expected a number"))?);
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn finish(self) -> Result<Block> {
        let Self { line, id, title, kind, when, paths, pinned, replaces, withdrawn, .. } = self;
        let (title, body) = match (title, self.body.join("\n").trim()) {
            (None, "") if kind.is_none() => {
                return Ok(Block { line, id, version: None, withdrawn });
            }
            (None, "") => {
                let problem = "this entry has no title and no text; delete the rest of it too";
                return Err(at_line(line, Error::invalid(problem)));
            }
            (None, body) => (first_sentence(body), body.into()),
            (Some(title), "") => (title.clone(), title),
            (Some(title), body) => (title, body.into()),
        };
        let (kind, when) = (kind.unwrap_or(Kind::Fact), when.filter(|it| !it.is_empty()));
        let entry = Portable { kind, title, body, when, paths, pinned, replaces };
        let revision = self.revision.unwrap_or(1);
        Ok(Block { line, id, version: Some(Version { entry, revision }), withdrawn: None })
    }
}

fn unquoted(path: &str) -> String {
    path.strip_prefix('`').and_then(|it| it.strip_suffix('`')).unwrap_or(path).into()
}
