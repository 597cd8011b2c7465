//! A word as the index knows it: 64 bits.
//!
//! ```text
//! hash of the first 3 letters: 23 | is a word: 1 | the next 5 letters: 25 | hash of all: 15
//! ```
//!
//! So the words that start alike lie side by side in the index, and finding "authentication" from
//! "auth" is one range, with nothing more to store.

use std::ops::RangeInclusive;
use xxhash_rust::xxh3::xxh3_64;

pub(crate) type Term = u64;

const HEAD_LETTERS: usize = 3;
const SPELLED_LETTERS: usize = 5;
const LETTER_BITS: usize = 5;
const IS_WORD: Term = 1 << 40;
const BELOW_HEAD: Term = IS_WORD - 1;
const CHECK_BITS: usize = 15;

/// A path, a number or anything else that is only found whole.
pub(super) fn whole(text: &str) -> Term {
    xxh3_64(text.as_bytes()) & !IS_WORD
}

pub(super) fn word(stem: &str) -> Term {
    let head_end = stem.char_indices().nth(HEAD_LETTERS).map_or(stem.len(), |(at, _)| at);
    let mut term = head(&stem[..head_end]) | xxh3_64(stem.as_bytes()) >> (64 - CHECK_BITS);
    for (place, letter) in stem[head_end..].chars().take(SPELLED_LETTERS).enumerate() {
        // Never zero, which stands for the end of the word.
        term |= (Term::from(letter) % 31 + 1) << shift_of(place);
    }
    term
}

pub(super) fn is_word(term: Term) -> bool {
    term & IS_WORD != 0
}

/// The longer words that start with this one. A word of three letters starts too many.
pub(super) fn completions(word: Term) -> Option<RangeInclusive<Term>> {
    let is_free = |&place: &usize| word >> shift_of(place) & 31 == 0;
    let next = (0..SPELLED_LETTERS).find(is_free).filter(|&next| next > 0)?;
    let rest = (1 << (shift_of(next) + LETTER_BITS)) - 1;
    is_word(word).then(|| word & !rest | 1 << shift_of(next)..=word | rest)
}

/// One character of a script that has no spaces.
pub(super) fn character(character: &str) -> Term {
    head(character)
}

/// Two such characters, which lie beside the first of them.
pub(super) fn pair(first: &str, both: &str) -> Term {
    head(first) | xxh3_64(both.as_bytes()) & BELOW_HEAD | 1
}

/// The pairs that start with a character.
pub(super) fn pairs_from(character: Term) -> RangeInclusive<Term> {
    character + 1..=character | BELOW_HEAD
}

fn head(letters: &str) -> Term {
    xxh3_64(letters.as_bytes()) & !BELOW_HEAD | IS_WORD
}

fn shift_of(place: usize) -> usize {
    CHECK_BITS + LETTER_BITS * (SPELLED_LETTERS - 1 - place)
}
