//! From a lower-case word to the term that its other forms have too.

use super::term::{self, Term};
use rust_stemmers::{Algorithm, Stemmer};
use std::cell::RefCell;
use unicode_normalization::UnicodeNormalization;
use xxhash_rust::xxh3::xxh3_64;

/// Longer words are hashes or data, which stemming would only slow down.
const MAX_STEMMED_BYTES: usize = 48;

/// Stemming costs more than all the rest, and most words have come by before.
pub(super) fn term_of(word: &str) -> Term {
    /// Each holds a word's hash, and its term.
    const SLOTS: usize = 4_096;
    thread_local!(static STEMS: RefCell<Vec<(u64, Term)>> = RefCell::new(vec![(0, 0); SLOTS]));

    if word.len() > MAX_STEMMED_BYTES || word.bytes().any(|c| c.is_ascii_digit()) {
        return term::whole(word);
    }
    let hash = xxh3_64(word.as_bytes());
    STEMS.with_borrow_mut(|stems| {
        let slot = &mut stems[hash as usize % SLOTS];
        if slot.0 != hash {
            *slot = (hash, term::word(&stem(word)));
        }
        slot.1
    })
}

/// A word's script chooses its stemmer.
fn stem(word: &str) -> String {
    let by = |algorithm, word: &str| Stemmer::create(algorithm).stem(word).into_owned();
    match word.chars().next() {
        _ if word.is_ascii() => by(Algorithm::English, word),
        Some('\u{370}'..='\u{3ff}') => by(Algorithm::Greek, word),
        Some('\u{400}'..='\u{4ff}') => by(Algorithm::Russian, &word.replace('ё', "е")),
        Some('\u{600}'..='\u{6ff}') => by(Algorithm::Arabic, word),
        _ => by(Algorithm::English, &without_accents(word)),
    }
}

fn without_accents(word: &str) -> String {
    let mut plain = String::new();
    for letter in word.nfd() {
        match letter {
            '\u{300}'..='\u{36f}' => {}
            'ß' => plain.push_str("ss"),
            'đ' => plain.push('d'),
            'ı' => plain.push('i'),
            'ł' => plain.push('l'),
            'ø' => plain.push('o'),
            _ => plain.push(letter),
        }
    }
    plain
}

#[cfg(test)]
mod tests {
    /// Stored indexes hold these stems. If an update of the stemmer changes one, the format needs a
    /// migration that rebuilds them.
    #[test]
    fn stems_are_those_that_rooms_have_stored() {
        let cases = [
            ("authentication", "authent"),
            ("retries", "retri"),
            ("configuración", "configuracion"),
            ("миграции", "миграц"),
        ];
        for (word, stem) in cases {
            assert_eq!(super::stem(word), stem);
        }
    }
}
