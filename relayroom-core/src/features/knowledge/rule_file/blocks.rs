//! Markdown's top-level blocks, as runs of whole lines.

use super::super::markdown::without_bullet;
use pulldown_cmark::{Event, Options, Parser, Tag};
use std::ops::Range;

/// Tags within tags beyond this are read as text.
const MAX_DEPTH: usize = 8;

pub(super) struct Block {
    pub(super) shape: Shape,
    pub(super) lines: Range<usize>,
}

pub(super) enum Shape {
    Heading(usize),
    Paragraph,
    /// With the lines of each.
    Bullets(Vec<Range<usize>>),
    /// Code, a table or numbered steps, which make sense only whole and with what introduces them.
    Figure,
    /// What stands between two lines such as `<important>` and `</important>`.
    Tagged(Vec<Block>),
    /// Lines that are each only an `@path`.
    Includes,
    Comment,
    Divider,
}

pub(super) fn read(lines: &[&str], range: Range<usize>) -> Vec<Block> {
    nested(lines, range, 0)
}

/// Markdown does not pair tags, so they are found first, and the rest is read around them.
fn nested(lines: &[&str], range: Range<usize>, depth: usize) -> Vec<Block> {
    let (mut blocks, mut start, mut in_code) = (Vec::new(), range.start, false);
    let mut unclosed = std::collections::HashSet::new();
    for at in range.clone().filter(|_| depth < MAX_DEPTH) {
        if at < start {
            continue;
        }
        in_code ^= is_fence(lines[at]);
        let Some(name) = opened_tag(lines[at]).filter(|it| !in_code && !unclosed.contains(it))
        else {
            continue;
        };
        let Some(close) = closing_line(lines, at..range.end, name) else {
            unclosed.insert(name);
            continue;
        };
        blocks.extend(markdown(lines, start..at));
        let shape = Shape::Tagged(nested(lines, at + 1..close, depth + 1));
        blocks.push(Block { shape, lines: at..close + 1 });
        start = close + 1;
    }
    blocks.extend(markdown(lines, start..range.end));
    blocks
}

pub(super) fn is_fence(line: &str) -> bool {
    let line = line.trim_start();
    line.starts_with("~~~")
        || (line.starts_with("```") && !line.trim_start_matches('`').contains('`'))
}

fn opened_tag(line: &str) -> Option<&str> {
    let inside = line.strip_prefix('<')?.strip_suffix('>')?;
    let name = inside.split(' ').next()?;
    // The parts of these mean nothing apart.
    let is_layout = ["details", "table", "ul", "ol", "pre", "div", "p"].contains(&name);
    (name.starts_with(char::is_alphabetic) && !inside.contains('<') && !is_layout).then_some(name)
}

fn closing_line(lines: &[&str], mut range: Range<usize>, name: &str) -> Option<usize> {
    let (closing, mut open) = (format!("</{name}>"), 0);
    range.find(|&at| {
        open += i32::from(opened_tag(lines[at]) == Some(name));
        open -= i32::from(lines[at].trim() == closing);
        open == 0
    })
}

fn markdown(lines: &[&str], range: Range<usize>) -> Vec<Block> {
    let source = lines[range.clone()].join("\n");
    let breaks: Vec<_> = source.match_indices('\n').map(|(at, _)| at).collect();
    let lines_of = |bytes: Range<usize>| {
        let line_at = |byte| range.start + breaks.partition_point(|&it| it < byte);
        let text = &source[bytes.clone()];
        let end = bytes.start + text.trim_end().len();
        line_at((bytes.end - text.trim_start().len()).min(end))..line_at(end) + 1
    };
    let (mut blocks, mut depth) = (Vec::<Block>::new(), 0);
    for (event, bytes) in Parser::new_ext(&source, Options::ENABLE_TABLES).into_offset_iter() {
        let shape = match (&event, depth, blocks.last_mut()) {
            (Event::Start(Tag::Item), 1, Some(Block { shape: Shape::Bullets(items), .. })) => {
                items.push(lines_of(bytes.clone()));
                None
            }
            (Event::Start(tag), 0, _) => Some(shape_of(tag, source[bytes.clone()].trim())),
            (Event::Rule, 0, _) => Some(Shape::Divider),
            _ => None,
        };
        blocks.extend(shape.map(|shape| Block { shape, lines: lines_of(bytes) }));
        depth += i32::from(matches!(event, Event::Start(_)));
        depth -= i32::from(matches!(event, Event::End(_)));
    }
    without_gaps(lines, range, blocks)
}

/// The parser passes over link definitions. They join the bullet before them, or are a paragraph.
fn without_gaps(lines: &[&str], range: Range<usize>, blocks: Vec<Block>) -> Vec<Block> {
    let filled = |mut gap: Range<usize>| {
        let first = gap.find(|&at| !lines[at].is_empty())?;
        Some(first..gap.rfind(|&at| !lines[at].is_empty()).unwrap_or(first) + 1)
    };
    let paragraph = |gap| filled(gap).map(|lines| Block { shape: Shape::Paragraph, lines });
    let (mut all, mut end) = (Vec::new(), range.start);
    for mut block in blocks {
        if let Shape::Bullets(items) = &mut block.shape {
            let mut next = block.lines.end;
            for item in items.iter_mut().rev() {
                *item = filled(item.start..next).unwrap_or(item.clone());
                next = item.start;
            }
        }
        all.extend(paragraph(end..block.lines.start));
        end = block.lines.end;
        all.push(block);
    }
    all.extend(paragraph(end..range.end));
    all
}

fn shape_of(tag: &Tag<'_>, text: &str) -> Shape {
    let is_include = |line: &str| {
        let line = without_bullet(line.trim()).unwrap_or(line.trim());
        !line.contains(' ') && included_paths(line).next().is_some()
    };
    let is_comment = || text.starts_with("<!--") && text.find("-->") == Some(text.len() - 3);
    match tag {
        // Several lines above a `---` were meant as a paragraph and a divider.
        Tag::Heading { .. } if text.lines().count() > 2 => Shape::Paragraph,
        Tag::Heading { level, .. } => Shape::Heading(*level as usize),
        Tag::CodeBlock(_) | Tag::Table(_) | Tag::List(Some(_)) => Shape::Figure,
        _ if text.lines().all(is_include) => Shape::Includes,
        Tag::List(None) => Shape::Bullets(Vec::new()),
        Tag::HtmlBlock if is_comment() => Shape::Comment,
        _ => Shape::Paragraph,
    }
}

/// Each `@path` outside backticks that names a document, and not a person or a package.
pub(super) fn included_paths(line: &str) -> impl Iterator<Item = &str> {
    let words = line.split('`').step_by(2).flat_map(str::split_whitespace);
    let paths = words.filter_map(|word| word.trim_start_matches(['(', '*']).strip_prefix('@'));
    paths.map(|path| path.trim_end_matches(['.', ',', ';', ':', ')', '*', '。'])).filter(|path| {
        let lower = path.to_lowercase();
        [".md", ".mdc", ".markdown", ".txt", "rules", "readme"].iter().any(|it| lower.ends_with(it))
    })
}
