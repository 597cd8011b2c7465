//! Whether a text is English. To the model, all texts in another language look alike.
//!
//! Terse technical English has no grammar and many rare words, which misleads detectors that go by
//! letter frequencies. So a text counts as English until something in it says otherwise.

use std::{collections::HashSet, sync::LazyLock};
use unicode_normalization::UnicodeNormalization;

/// Common words of other languages that are rare in English. Each line starts with its language.
static FOREIGN_WORDS: LazyLock<HashSet<&str>> = LazyLock::new(|| {
    let lines = include_str!("foreign_words.txt").lines();
    lines.flat_map(|line| line.split_whitespace().skip(1)).collect()
});

/// Common words of English that are rare in other languages.
const ENGLISH_WORDS: &[&str] = &[
    "after", "always", "and", "are", "at", "be", "before", "by", "does", "from", "has", "have",
    "how", "if", "it", "its", "must", "never", "not", "of", "or", "our", "should", "that", "the",
    "this", "to", "we", "what", "when", "which", "why", "with", "you",
];

/// Whether there are words, and under a quarter are in other scripts. The bar is low because
/// programmers everywhere write their identifiers and terms in English.
pub(super) fn is_in_latin_script(text: &str) -> bool {
    let (mut latin, mut other) = (0, 0);
    for word in text.nfkc().collect::<String>().split_whitespace() {
        let letters = || word.chars().filter(|c| c.is_alphabetic());
        // From Thai onwards, most scripts put several words between two spaces.
        let unspaced = letters().filter(|&c| !is_latin(c) && c >= '\u{e00}').count();
        if letters().all(is_latin) {
            latin += usize::from(letters().next().is_some());
        } else {
            other += unspaced.div_ceil(2).max(1);
        }
    }
    other * 4 < latin + other
}

fn is_latin(letter: char) -> bool {
    matches!(letter, 'A'..='\u{2ff}' | '\u{1e00}'..='\u{1eff}')
}

/// Whether a text in Latin script has more signs of another language than of English, and the
/// model would miss a third of its plain words.
pub(super) fn is_foreign(text: &str, model_knows: impl Fn(&str) -> bool) -> bool {
    let (mut words, mut english, mut foreign, mut unknown) = (0, 0, 0, 0);
    for word in text.nfkc().collect::<String>().split_whitespace().filter_map(plain_word) {
        words += 1;
        if ENGLISH_WORDS.contains(&word.as_str()) {
            english += 1;
        } else if !word.is_ascii() || FOREIGN_WORDS.contains(word.as_str()) {
            foreign += 1;
        } else if !model_knows(&word) {
            unknown += 1;
        }
    }
    let missed = foreign + unknown;
    foreign > english && missed >= 2 && missed * 3 > words
}

/// The word in lower case, unless it is an identifier, a flag, a path or an acronym.
fn plain_word(text: &str) -> Option<String> {
    let word = text.trim_matches(|c| ".,;:!?¿¡()\"«»“”„".contains(c));
    let mut letters = word.chars();
    let is_plain = letters.next()?.is_alphabetic() && letters.all(char::is_lowercase);
    (is_plain && word.chars().all(is_latin)).then(|| word.to_lowercase())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn english_terms_do_not_make_another_script_english() {
        assert!(!is_in_latin_script("RunPython 안에서는 apps.get_model()만 사용"));
        assert!(!is_in_latin_script("Flyway migration checksum が変わると起動に失敗する"));
        assert!(is_in_latin_script("The label 注文 is cut off in the cart"));
    }

    #[test]
    fn unknown_words_alone_do_not_make_a_text_foreign() {
        assert!(!is_foreign("pnpm redis kubectl nginx", |_| false));
        assert!(is_foreign("pnpm no funciona con redis", |_| false));
    }
}
