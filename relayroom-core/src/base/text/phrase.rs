//! Words in a row. An entry that quotes an error has the error's words in the error's order, which
//! tells it from one that merely shares them.

use super::rank::Scores;
use super::term::Term;
use super::tokenize::{Sort, tokenize};
use std::collections::BTreeMap;

/// The pairs of neighbouring words in some lines, each with the weight of its weightiest line.
pub(crate) struct Phrases(BTreeMap<(Term, Term), f32>);

impl Phrases {
    pub(crate) fn of(lines: &[(&str, f32)]) -> Self {
        let mut pairs = BTreeMap::new();
        for &(line, weight) in lines {
            let mut previous = None;
            tokenize(line, &mut |token| {
                if !matches!(token.sort, Sort::Compound | Sort::EndCharacter)
                    && let Some(first) = previous.replace(token.term)
                {
                    let greatest: &mut f32 = pairs.entry((first, token.term)).or_default();
                    *greatest = greatest.max(weight);
                }
            });
        }
        Self(pairs)
    }

    /// The weight of those that the text has too.
    pub(crate) fn quoted_in(&self, text: &str, scores: &Scores) -> f32 {
        let weight = |term| scores.weights.get(term).copied().unwrap_or_default();
        let mut quoted = 0.0;
        for pair in Self::of(&[(text, 1.0)]).0.keys() {
            if let Some((words, line)) = self.0.get_key_value(pair) {
                quoted += line * (weight(&words.0) + weight(&words.1));
            }
        }
        quoted
    }
}
