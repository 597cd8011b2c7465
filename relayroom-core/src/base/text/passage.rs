//! A text, and a query, as bags of terms.

use super::tokenize::{Term, Token, tokenize};
use std::cmp::Reverse;

/// How many times a word of a title counts.
const TITLE_WEIGHT: u32 = 2;

/// A query made from a whole text keeps only this many of its weightiest terms.
const MAX_LIKENESS_TERMS: usize = 16;

/// An entry or a message.
pub(crate) struct Passage {
    /// Each term with its weighted count, sorted.
    pub(super) terms: Vec<(Term, u32)>,
    /// The sum of the counts.
    pub(super) length: u32,
}

impl Passage {
    pub(crate) fn new(title: &str, body: &str) -> Self {
        let mut terms = Vec::with_capacity(body.len() / 5);
        tokenize(title, &mut |term, _, _| terms.push((term, TITLE_WEIGHT)));
        tokenize(body, &mut |term, _, _| terms.push((term, 1)));
        terms.sort_unstable();
        terms.dedup_by(|next, kept| {
            kept.1 += if next.0 == kept.0 { next.1 } else { 0 };
            next.0 == kept.0
        });
        Self { length: terms.iter().map(|(_, count)| count).sum(), terms }
    }

    pub(crate) fn contains(&self, term: Term) -> bool {
        self.terms.binary_search_by_key(&term, |&(term, _)| term).is_ok()
    }

    /// The share of their terms that two passages have in common, from 0 to 1.
    pub(crate) fn overlap(&self, other: &Self) -> f32 {
        let shared = self.terms.iter().filter(|&&(term, _)| other.contains(term)).count();
        2.0 * shared as f32 / (self.terms.len() + other.terms.len()).max(1) as f32
    }
}

pub(crate) struct Query {
    /// Sorted, each once.
    pub(super) terms: Vec<Term>,
    /// For each term, what sort it is.
    pub(super) tokens: Vec<Token>,
}

impl Query {
    pub(crate) fn new(text: &str) -> Self {
        let mut terms = Vec::new();
        tokenize(text, &mut |term, token, _| terms.push((term, token)));
        Self::of(terms)
    }

    /// A query for texts like this one.
    pub(crate) fn like(passage: &Passage) -> Self {
        let mut terms = passage.terms.clone();
        terms.sort_by_key(|&(_, count)| Reverse(count));
        Self::of(
            terms
                .into_iter()
                .take(MAX_LIKENESS_TERMS)
                .map(|(term, _)| (term, Token::Extra))
                .collect(),
        )
    }

    fn of(mut terms: Vec<(Term, Token)>) -> Self {
        terms.sort_unstable();
        terms.dedup_by_key(|&mut (term, _)| term);
        let (terms, tokens) = terms.into_iter().unzip();
        Self { terms, tokens }
    }

    pub(crate) fn terms(&self) -> &[Term] {
        &self.terms
    }
}
