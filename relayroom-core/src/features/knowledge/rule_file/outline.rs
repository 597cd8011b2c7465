//! Which blocks make one rule, and what governs them.

use super::super::markdown::without_bullet;
use super::blocks::{Block, Shape, included_paths, is_fence};
use super::passage::{self, Context};
use super::{Include, Lines, Rule, cues};
use crate::base::text::one_line;
use std::ops::Range;

/// A longer lead-in is not repeated for each bullet: its list stays whole.
const LEAD_CHARS: usize = 80;

pub(super) fn read(
    lines: &mut Lines<'_>,
    blocks: &[Block],
    context: &Context,
) -> (Vec<Rule>, Vec<Include>) {
    let mut reader = Reader { lines, rules: Vec::new(), includes: Vec::new() };
    let blocks = reader.without_comments(blocks);
    let blocks = reader.without_title(&blocks);
    reader.sections(&blocks, context);
    (reader.rules, reader.includes)
}

struct Reader<'a, 'text> {
    lines: &'a mut Lines<'text>,
    rules: Vec<Rule>,
    includes: Vec<Include>,
}

fn level(block: &Block) -> Option<usize> {
    if let Shape::Heading(level) = block.shape { Some(level) } else { None }
}

impl Reader<'_, '_> {
    fn text(&self, block: &Block) -> String {
        self.lines.join(&block.lines).trim().to_owned()
    }

    fn paragraph(&self, block: &Block) -> Option<String> {
        matches!(block.shape, Shape::Paragraph).then(|| self.text(block))
    }

    fn heading(&self, block: &Block) -> String {
        let mut lines = &self.lines.text[block.lines.clone()];
        if let [text @ .., _underline] = lines
            && !text.is_empty()
        {
            lines = text;
        }
        let text = one_line(&lines.join(" "));
        let closed = text.trim_end_matches('#').strip_suffix(' ');
        closed.unwrap_or(&text).trim_start_matches('#').trim().to_owned()
    }

    fn without_comments<'b>(&mut self, blocks: &'b [Block]) -> Vec<&'b Block> {
        let (comments, rest): (Vec<_>, _) =
            blocks.iter().partition(|it| matches!(it.shape, Shape::Comment));
        comments.iter().for_each(|it| self.lines.skip(&it.lines, "a comment"));
        rest
    }

    /// Leaves out the document's title if it is only a name, and the line that Claude Code adds.
    fn without_title<'b>(&mut self, blocks: &[&'b Block]) -> Vec<&'b Block> {
        let mut rest = blocks;
        while let [block, later @ ..] = rest
            && self.is_title(block, later)
        {
            self.lines.skip(&block.lines, "the file's title");
            rest = later;
        }
        let is_preamble = |text: String| {
            text.starts_with("This file provides guidance to")
                && text.ends_with("in this repository.")
                && !text.contains(['\n', ';'])
                && !text.contains(". ")
        };
        let mut blocks = rest.to_vec();
        if let Some(at) = blocks.iter().position(|it| self.paragraph(it).is_some_and(is_preamble)) {
            self.lines.skip(&blocks.remove(at).lines, "the file's title");
        }
        blocks
    }

    fn is_title(&self, block: &Block, later: &[&Block]) -> bool {
        let text = match block.shape {
            Shape::Heading(1) => self.heading(block),
            Shape::Paragraph => return cues::own_words(&self.text(block)) == 0,
            _ => return false,
        };
        let is_only_one = later.iter().skip(1).all(|it| level(it) != Some(1));
        // One word right above a list may well say what to make of the list.
        let heads_list = later.first().is_some_and(|it| matches!(it.shape, Shape::Bullets(_)));
        match cues::own_words(&text) {
            0 => true,
            1 => is_only_one && !heads_list && text.is_ascii() && !cues::forbids(&text),
            _ => false,
        }
    }

    /// Reads what stands before the first heading, and then each section.
    fn sections(&mut self, blocks: &[&Block], context: &Context) {
        let first = blocks.iter().position(|it| level(it).is_some()).unwrap_or(blocks.len());
        let (mut own, mut rest) = blocks.split_at(first);
        let mut inner = context.clone();
        let last = own.iter().rposition(|it| !matches!(it.shape, Shape::Divider));
        if let Some(last) = last.filter(|_| !rest.is_empty())
            && let Some(lead) = self.paragraph(own[last]).filter(|it| cues::leads(it))
        {
            inner = context.under_heading(&lead, own[last].lines.clone());
            let is_also_rule = cues::length(&lead) > 2 && !cues::ends_with_colon(&lead);
            if !is_also_rule || cues::points_ahead(&lead) {
                own = &own[..last];
            }
        }
        self.prose(own, context);
        while let [heading, later @ ..] = rest {
            let ends = |it: &&Block| level(it).is_some() && level(it) <= level(heading);
            let (section, next) =
                later.split_at(later.iter().position(ends).unwrap_or(later.len()));
            self.section(heading, section, &inner);
            rest = next;
        }
    }

    fn section(&mut self, heading: &Block, blocks: &[&Block], outer: &Context) {
        let (text, before) = (self.heading(heading), self.rules.len());
        let context = outer.under_heading(&text, heading.lines.clone());
        let top = blocks.iter().filter_map(|it| level(it)).min();
        let subheadings = blocks.iter().filter(|it| top.is_some() && level(it) == top);
        let (steps, others): (Vec<&&Block>, Vec<_>) =
            subheadings.partition(|it| cues::is_step(&self.heading(it)));
        if steps.len() > others.len().max(1) {
            return self.whole(blocks, &context);
        }
        self.sections(blocks, &context);
        if self.rules.len() > before {
            return;
        }
        if cues::length(&text) > 2
            || cues::ends_sentence(&text)
            || outer.forbids()
            || (context.forbids() && cues::length(&text) > 1)
        {
            self.emit(&text, std::slice::from_ref(&heading.lines), outer);
        } else {
            self.lines.skip(&heading.lines, "a heading with no rules");
        }
    }

    /// Reads blocks among which is no heading.
    fn prose(&mut self, mut blocks: &[&Block], context: &Context) {
        while let [first, ..] = blocks {
            let (group, rest) = blocks.split_at(self.group_length(blocks));
            blocks = rest;
            match (group, &first.shape) {
                ([_], Shape::Divider) => self.lines.skip(&first.lines, "a divider"),
                ([_], Shape::Includes) => {
                    self.lines.skip(&first.lines, "an include");
                    self.note_includes(&first.lines, context);
                }
                ([_], Shape::Tagged(inner)) => self.tagged(first, inner, context),
                ([_], Shape::Bullets(items)) if self.stand_alone(items, context, false) => {
                    self.bullets(items, context);
                }
                ([_, Block { shape: Shape::Bullets(items), .. }], Shape::Paragraph) => {
                    let lead = self.text(first);
                    let led = context.after_lead(&lead, first.lines.clone());
                    let is_short = !lead.contains('\n') && lead.chars().count() <= LEAD_CHARS;
                    if is_short && cues::leads(&lead) && self.stand_alone(items, &led, true) {
                        self.bullets(items, &led);
                    } else {
                        self.whole(group, context);
                    }
                }
                _ => self.whole(group, context),
            }
        }
    }

    /// How many blocks belong with the first.
    fn group_length(&self, blocks: &[&Block]) -> usize {
        let says = |block: &Block, test: fn(&str) -> bool| {
            self.paragraph(block).is_some_and(|text| test(&text))
        };
        let until = |ends: &dyn Fn(&Block) -> bool| {
            let ends = |it: &&Block| matches!(it.shape, Shape::Divider) || ends(it);
            blocks[1..].iter().position(ends).map_or(blocks.len(), |at| at + 1)
        };
        let [first, second, ..] = blocks else { return 1 };
        let is_label = says(first, cues::is_label);
        if says(first, cues::leads) && says(second, cues::leads) {
            // Nothing shows where the outer lead-in stops governing.
            return until(&|_| false);
        }
        let leads_prose = says(first, cues::leads) && matches!(second.shape, Shape::Paragraph);
        if is_label || (leads_prose && says(first, cues::forbids)) {
            return until(&|it| says(it, cues::is_label) && !says(it, cues::continues));
        } else if leads_prose {
            return until(&|it| says(it, cues::leads) && !says(it, cues::continues));
        }
        let joins = |pair: &[&Block]| match (&pair[0].shape, &pair[1].shape) {
            (Shape::Divider | Shape::Includes, _) | (_, Shape::Divider) => false,
            _ if says(pair[0], cues::leads) => true,
            (Shape::Tagged(_), _) | (_, Shape::Tagged(_) | Shape::Includes) => false,
            (_, Shape::Figure | Shape::Bullets(_)) => true,
            (Shape::Figure, _) if !says(pair[1], cues::leads) => true,
            (Shape::Bullets(_), _) if says(pair[1], |it| it.starts_with(char::is_lowercase)) => {
                true
            }
            _ => says(pair[1], cues::continues),
        };
        1 + blocks.windows(2).take_while(|pair| joins(pair)).count()
    }

    /// Whether each bullet is a rule, and not a step, a name in an inventory or half a sentence.
    fn stand_alone(&self, items: &[Range<usize>], context: &Context, is_led: bool) -> bool {
        let governs_next = |item: &Range<usize>| {
            let last = self.lines.text[item.end - 1];
            let is_stray = item.len() > 1 && !last.starts_with([' ', '\t']);
            is_stray || cues::ends_with_colon(last) || cues::is_label(&self.bullet(item))
        };
        let texts: Vec<_> = items.iter().map(|item| self.bullet(item)).collect();
        if items.iter().any(governs_next) || texts.iter().skip(1).any(|it| cues::continues(it)) {
            return false;
        }
        let fragments = texts.iter().filter(|text| cues::is_fragment(text, is_led)).count();
        context.forbids() || texts.len() == 1 || fragments * 2 <= texts.len()
    }

    /// A bullet's text, without its mark, its checkbox or its blank lines.
    fn bullet(&self, item: &Range<usize>) -> String {
        let item = self.lines.join(item).trim_start().replacen('\t', " ", 1);
        let text = without_bullet(&item).unwrap_or(&item);
        let text = text.trim_start_matches("[ ] ").trim_start_matches("[x] ");
        let lines = text.lines().filter(|line| !line.trim().is_empty());
        lines.map(|line| line.strip_prefix("  ").unwrap_or(line)).collect::<Vec<_>>().join("\n")
    }

    fn bullets(&mut self, items: &[Range<usize>], context: &Context) {
        for item in items {
            self.emit(&self.bullet(item), std::slice::from_ref(item), context);
        }
    }

    fn tagged(&mut self, block: &Block, inner: &[Block], context: &Context) {
        let Range { start, end } = block.lines;
        let tag = self.lines.text[start].trim_matches(['<', '>']);
        let (inner, before) = (self.without_comments(inner), self.rules.len());
        self.sections(&inner, &context.under_heading(tag, start..start + 1));
        if self.rules.len() > before {
            self.lines.take(&(end - 1..end));
        }
    }

    fn whole(&mut self, blocks: &[&Block], context: &Context) {
        let ranges: Vec<_> = blocks.iter().map(|it| it.lines.clone()).collect();
        let texts: Vec<_> = blocks.iter().map(|block| self.spaced_evenly(block)).collect();
        self.emit(&texts.join("\n\n"), &ranges, context);
    }

    /// A list reads the same with or without blank lines between its items.
    fn spaced_evenly(&self, block: &Block) -> String {
        let Shape::Bullets(items) = &block.shape else { return self.lines.join(&block.lines) };
        items.iter().map(|item| self.lines.join(item)).collect::<Vec<_>>().join("\n")
    }

    fn emit(&mut self, text: &str, ranges: &[Range<usize>], context: &Context) {
        if !text.contains(char::is_alphanumeric) {
            return;
        }
        let filled = ranges.iter().cloned().flatten().filter(|&at| !self.lines.text[at].is_empty());
        let numbers: Vec<_> = filled.map(|at| at + 1).collect();
        self.rules.extend(passage::rules(text, &numbers, context));
        context.lines().for_each(|lines| self.lines.take(lines));
        for lines in ranges {
            self.lines.take(lines);
            self.note_includes(lines, context);
        }
    }

    fn note_includes(&mut self, lines: &Range<usize>, context: &Context) {
        let mut in_code = false;
        for at in lines.clone() {
            in_code ^= is_fence(self.lines.text[at]);
            for path in included_paths(self.lines.text[at]).filter(|_| !in_code) {
                let context = context.prohibitions();
                self.includes.push(Include { line: at + 1, path: path.into(), context });
            }
        }
    }
}
