//! The rules in a CLAUDE.md or an AGENTS.md.

use crate::base::mask::mask;
use crate::base::text;
use crate::clip;
use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag};
use relayroom_store::records::Kind;
use std::ops::Range;

const TITLE_CHARS: usize = 120;

/// The text's first sentence, as a title.
pub(super) fn first_sentence(text: &str) -> String {
    // Masked before it is cut, or half a secret could escape its pattern.
    let text = mask(text);
    let lines = text.lines().map(str::trim).filter(|line| !line.starts_with("```"));
    let unlisted =
        lines.map(|line| without_bullet(line).map_or(line.into(), |item| format!("{item};")));
    let flat = text::one_line(&unlisted.collect::<Vec<String>>().join(" ").replace("**", ""));
    let ends_sentence = |&(at, _): &(usize, _)| {
        at > 12 && !["e.g", "i.e", " vs", "etc"].iter().any(|it| flat[..at].ends_with(it))
    };
    let end = flat.match_indices(". ").find(ends_sentence).map_or(flat.len(), |(at, _)| at);
    let sentence = flat[..end].trim_end_matches(['.', ';', ':']);
    clip(if sentence.is_empty() { text.trim() } else { sentence }, TITLE_CHARS).into_owned()
}

#[derive(Clone, Copy, PartialEq)]
enum Block {
    Heading(HeadingLevel),
    Paragraph,
    Bullet,
    /// Code, a table or numbered steps, which make sense only whole and with what introduces them.
    Figure,
}

/// The document's top-level blocks, with each bullet of a list as one.
fn blocks(source: &str) -> Vec<(Block, Range<usize>)> {
    let options = Options::ENABLE_TABLES | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS;
    let (mut blocks, mut depth, mut itemised) = (Vec::<(Block, Range<usize>)>::new(), 0, false);
    for (event, range) in Parser::new_ext(source, options).into_offset_iter() {
        let tag = match event {
            Event::Start(tag) => tag,
            Event::End(_) => {
                depth -= 1;
                continue;
            }
            _ => continue,
        };
        let block = match (depth, tag) {
            (0, Tag::Heading { level, .. }) => Some(Block::Heading(level)),
            (0, Tag::Paragraph | Tag::BlockQuote(_)) => Some(Block::Paragraph),
            (0, Tag::CodeBlock(_) | Tag::Table(_)) => Some(Block::Figure),
            (0, Tag::List(first_number)) => {
                let introduced = blocks.last().is_some_and(|(block, last)| {
                    *block == Block::Paragraph && introduces(&source[last.clone()])
                });
                itemised = first_number.is_none() || !introduced;
                (!itemised).then_some(Block::Figure)
            }
            (1, Tag::Item) if itemised => Some(Block::Bullet),
            _ => None,
        };
        blocks.extend(block.map(|block| (block, range)));
        depth += 1;
    }
    blocks
}

fn introduces(paragraph: &str) -> bool {
    paragraph.trim_end().trim_end_matches('*').ends_with(':')
}

/// How many blocks at the start are the document's title, and so neither a rule nor its context.
fn title_blocks(source: &str, blocks: &[(Block, Range<usize>)]) -> usize {
    const TOP: Block = Block::Heading(HeadingLevel::H1);
    let mut headed = false;
    let titles = blocks.iter().enumerate().take_while(|&(at, (block, range))| {
        let text = source[range.clone()].trim();
        let mut later = blocks[at + 1..].iter().map(|(block, _)| *block).peekable();
        headed |= *block == TOP;
        match *block {
            TOP => later.peek() == Some(&TOP) || !later.any(|block| block == TOP),
            // The preamble that Claude Code writes.
            Block::Paragraph if text.starts_with("This file provides guidance") => true,
            Block::Paragraph if headed || text.ends_with(['.', '!', ':', '`', '。']) => false,
            Block::Paragraph => {
                later.any(|block| matches!(block, Block::Heading(_) | Block::Bullet))
            }
            _ => false,
        }
    });
    titles.count()
}

pub(super) fn rules(source: &str) -> Vec<Rule> {
    let blocks = blocks(source);
    let (mut rules, mut heading, mut lead) = (Vec::<Rule>::new(), String::new(), String::new());
    let (mut line, mut counted, mut previous) = (1, 0, None);
    for (at, (block, range)) in blocks.iter().enumerate().skip(title_blocks(source, &blocks)) {
        line += source[counted..range.start].matches('\n').count();
        counted = range.start;
        let (text, next) =
            (source[range.clone()].trim(), blocks.get(at + 1).map(|(block, _)| *block));
        let mut push = |text: String, lead: &str| rules.push(rule(line, &heading, lead, text));
        match block {
            Block::Heading(_) => {
                heading = text
                    .lines()
                    .next()
                    .unwrap_or_default()
                    .trim_matches(['#', '*', ':', ' '])
                    .to_owned()
            }
            Block::Paragraph if next == Some(Block::Bullet) && introduces(text) => {
                lead = text::one_line(text)
            }
            Block::Bullet => push(unindented(text), &lead),
            Block::Figure if matches!(previous, Some(Block::Paragraph | Block::Bullet)) => {
                rules.last_mut().into_iter().for_each(|rule| rule.body += &format!("\n\n{text}"));
            }
            Block::Paragraph | Block::Figure => push(text.to_owned(), ""),
        }
        if next != Some(Block::Bullet) {
            lead.clear();
        }
        previous = Some(*block);
    }
    rules.retain(|rule| rule.body.contains(char::is_alphanumeric));
    rules
}

/// A bullet's text, without its mark, its checkbox or its blank lines.
fn unindented(item: &str) -> String {
    let item =
        without_bullet(item).unwrap_or(item).trim_start_matches("[ ] ").trim_start_matches("[x] ");
    let lines = item.lines().filter(|line| !line.trim().is_empty());
    lines
        .map(|line| line.strip_prefix("  ").unwrap_or(line).trim_end())
        .collect::<Vec<_>>()
        .join("\n")
}

fn rule(line: usize, heading: &str, lead: &str, text: String) -> Rule {
    let says = |words: &[&str]| words.iter().any(|word| heading.to_lowercase().contains(word));
    let kind = match () {
        () if says(&["pitfall", "gotcha", "caveat", "troubleshoot", "known issue"]) => {
            Kind::Pitfall
        }
        () if says(&["decision"]) => Kind::Decision,
        () if says(&["architecture", "overview", "structure", "layout"]) => Kind::Fact,
        () => Kind::Convention,
    };
    let body = format!("{lead} {text}").trim().to_owned();
    let title = if heading.is_empty() {
        first_sentence(&body)
    } else {
        format!("{}: {}", clip(heading, 60), first_sentence(&body))
    };
    Rule { line, kind, title, body, when: None }
}

pub(super) struct Rule {
    pub(super) line: usize,
    pub(super) kind: Kind,
    pub(super) title: String,
    pub(super) body: String,
    pub(super) when: Option<String>,
}

pub(super) fn without_bullet(line: &str) -> Option<&str> {
    let numbered = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let rest = if numbered.len() < line.len() {
        numbered.strip_prefix(['.', ')'])
    } else {
        line.strip_prefix(['-', '*', '+', '•'])
    }?;
    rest.starts_with(' ').then(|| rest.trim_start())
}
