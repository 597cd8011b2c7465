//! A text as a bag of terms.

use super::term::Term;
use super::tokenize::tokenize;

/// How many times a word of a title counts.
const TITLE_WEIGHT: u32 = 2;

/// An entry or a message.
pub(crate) struct Passage {
    /// Sorted, each once.
    pub(super) terms: Vec<Counted>,
    /// The sum of the counts.
    pub(super) length: u32,
}

#[derive(Clone, Copy)]
pub(super) struct Counted {
    pub(super) term: Term,
    pub(super) count: u32,
    pub(super) in_title: bool,
}

impl Passage {
    pub(crate) fn new(title: &str, body: &str) -> Self {
        let mut terms = Vec::with_capacity(body.len() / 5);
        for (text, count, in_title) in [(title, TITLE_WEIGHT, true), (body, 1, false)] {
            tokenize(text, &mut |token| terms.push(Counted { term: token.term, count, in_title }));
        }
        terms.sort_unstable_by_key(|it| it.term);
        terms.dedup_by(|next, kept| {
            let is_same = next.term == kept.term;
            if is_same {
                kept.count += next.count;
                kept.in_title |= next.in_title;
            }
            is_same
        });
        Self { length: terms.iter().map(|it| it.count).sum(), terms }
    }

    pub(crate) fn contains(&self, term: Term) -> bool {
        self.terms.binary_search_by_key(&term, |it| it.term).is_ok()
    }

    /// The share of their terms that two passages have in common, from 0 to 1.
    pub(crate) fn overlap(&self, other: &Self) -> f32 {
        let shared = self.terms.iter().filter(|it| other.contains(it.term)).count();
        2.0 * shared as f32 / (self.terms.len() + other.terms.len()).max(1) as f32
    }
}
