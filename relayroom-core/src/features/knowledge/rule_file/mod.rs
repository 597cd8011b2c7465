//! The rules in a CLAUDE.md, an AGENTS.md or their like.
//!
//! A rule is read alone, so it carries whatever governs it in the file, and what may belong
//! together stays together. A line that no rule holds is reported.

mod blocks;
mod cues;
mod front_matter;
mod outline;
mod passage;

pub(super) use passage::Context;

use relayroom_store::records::Kind;
use serde::Serialize;
use std::ops::Range;

/// One rule, before it is checked and masked.
#[derive(Debug)]
pub(super) struct Rule {
    pub(super) line: usize,
    pub(super) kind: Kind,
    pub(super) title: String,
    pub(super) body: String,
    pub(super) when: Option<String>,
    pub(super) paths: Vec<String>,
    pub(super) pinned: bool,
    pub(super) replaces: Vec<String>,
}

/// A line of a file that is in no entry.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Skipped {
    /// Its number, from 1.
    pub line: usize,
    /// What it is, in words.
    pub reason: String,
}

/// An `@path` by which one file takes in another.
#[derive(Debug)]
pub(super) struct Include {
    pub(super) line: usize,
    pub(super) path: String,
    /// The prohibitions that it stands under.
    pub(super) context: Context,
}

/// All that a file holds.
#[derive(Debug, Default)]
pub(super) struct Reading {
    pub(super) rules: Vec<Rule>,
    pub(super) skipped: Vec<Skipped>,
    pub(super) includes: Vec<Include>,
    /// The paths that its front matter confines it to.
    pub(super) scope: Vec<String>,
}

/// The lines of a file, with what has become of each.
struct Lines<'a> {
    text: Vec<&'a str>,
    /// Why each is in no rule. It starts so for all, and so none can be dropped in silence.
    unused: Vec<Option<&'static str>>,
}

impl<'a> Lines<'a> {
    fn new(source: &'a str) -> Self {
        let text: Vec<_> = source.lines().collect();
        let unused = text.iter().map(|line| (!line.trim().is_empty()).then_some("no rule"));
        Self { unused: unused.collect(), text }
    }

    fn join(&self, lines: &Range<usize>) -> String {
        self.text[lines.clone()].join("\n")
    }

    fn take(&mut self, lines: &Range<usize>) {
        self.unused[lines.clone()].fill(None);
    }

    fn skip(&mut self, lines: &Range<usize>, reason: &'static str) {
        self.unused[lines.clone()].iter_mut().flatten().for_each(|it| *it = reason);
    }

    fn skipped(self) -> Vec<Skipped> {
        let skipped =
            |(line, reason): (_, Option<&str>)| Some(Skipped { line, reason: reason?.into() });
        (1..).zip(self.unused).filter_map(skipped).collect()
    }
}

pub(super) fn read(source: &str, context: &Context) -> Reading {
    let mut lines = Lines::new(source);
    let front = front_matter::read(&mut lines);
    let blocks = blocks::read(&lines.text, front.end..lines.text.len());
    let (mut rules, includes) = outline::read(&mut lines, &blocks, context);
    passage::tell_apart(&mut rules);
    for rule in &mut rules {
        rule.when.clone_from(&front.description);
    }
    if !rules.is_empty() {
        front.taken.iter().for_each(|&line| lines.take(&(line..line + 1)));
    }
    Reading { rules, skipped: lines.skipped(), includes, scope: front.paths }
}
