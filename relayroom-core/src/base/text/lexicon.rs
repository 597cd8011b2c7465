//! What is known of English words beforehand.
//!
//! A project's few entries cannot show that "make" says little, or that a "spec" is a "test". The
//! lists are model-written, and hold each word in one form.

use super::stem;
use super::term::Term;
use std::sync::LazyLock;

/// How much a word says about a text's subject.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Specificity {
    /// Any text may have it: "make", "way".
    Vague,
    /// Talk on other subjects has it too: "tree", "ticket".
    Everyday,
    /// All the rest: "redis", "idempotent".
    Specific,
}

#[derive(Clone, Copy)]
enum Fact {
    Is(Specificity),
    /// Every command's output has it, whatever went wrong.
    FillsOutput,
    /// The line of words that programmers use for the same thing.
    Synonyms(&'static str),
}

/// Sorted by word.
static FACTS: LazyLock<Vec<(&str, Fact)>> = LazyLock::new(|| {
    let mut lists = vec![
        (include_str!("words/vague.txt"), Fact::Is(Specificity::Vague)),
        (include_str!("words/everyday.txt"), Fact::Is(Specificity::Everyday)),
        (include_str!("words/output.txt"), Fact::FillsOutput),
    ];
    lists.extend(include_str!("words/synonyms.txt").lines().map(|it| (it, Fact::Synonyms(it))));
    let mut facts = Vec::new();
    for (list, fact) in lists {
        facts.extend(list.split_ascii_whitespace().map(|word| (word, fact)));
    }
    facts.sort_by_key(|&(word, _)| word);
    facts
});

pub(super) struct Known {
    pub(super) specificity: Specificity,
    pub(super) fills_output: bool,
    pub(super) synonyms: Vec<Term>,
}

/// `word` is in lower case, and `term` is its term.
pub(super) fn look_up(word: &str, term: Term) -> Known {
    let mut known =
        Known { specificity: Specificity::Specific, fills_output: false, synonyms: Vec::new() };
    // The forms of a word start alike, so only a few listed words need to be stemmed.
    let start = &word[..word.floor_char_boundary(2)];
    let near = FACTS[FACTS.partition_point(|&(listed, _)| listed < start)..]
        .iter()
        .take_while(|(listed, _)| listed.starts_with(start));
    for &(_, fact) in near.filter(|(listed, _)| stem::term_of(listed) == term) {
        match fact {
            Fact::Is(specificity) => known.specificity = known.specificity.min(specificity),
            Fact::FillsOutput => known.fills_output = true,
            Fact::Synonyms(line) => known.synonyms.extend(line.split(' ').map(stem::term_of)),
        }
    }
    known.synonyms.retain(|&synonym| synonym != term);
    known
}
