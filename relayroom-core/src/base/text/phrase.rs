//! Words in a row. An entry that quotes an error has the error's words in the error's order, which
//! tells it from one that merely shares them.

use super::rank::Scores;
use super::term::Term;
use super::tokenize::{Sort, tokenize};
use std::collections::BTreeSet;

/// The pairs of neighbouring words in some lines.
pub(crate) struct Phrases(BTreeSet<(Term, Term)>);

impl Phrases {
    pub(crate) fn of<'a>(lines: impl IntoIterator<Item = &'a str>) -> Self {
        let mut pairs = BTreeSet::new();
        for line in lines {
            let mut previous = None;
            tokenize(line, &mut |token| {
                if !matches!(token.sort, Sort::Compound | Sort::EndCharacter) {
                    pairs.extend(previous.replace(token.term).map(|first| (first, token.term)));
                }
            });
        }
        Self(pairs)
    }

    /// The weight of the words in each pair that both have.
    pub(crate) fn shared_with(&self, other: &Self, scores: &Scores) -> f32 {
        let weight = |term| scores.weights.get(term).copied().unwrap_or_default();
        self.0.intersection(&other.0).map(|(first, second)| weight(first) + weight(second)).sum()
    }
}
