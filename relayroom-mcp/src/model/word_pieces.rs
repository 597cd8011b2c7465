//! The tokens of uncased BERT. The libraries for them bring a Unicode regex engine, which every
//! hook would have to load.

use relayroom_core::EmbedError;
use std::collections::HashMap;
use unicode_normalization::UnicodeNormalization;
use unicode_properties::{GeneralCategory, GeneralCategoryGroup, UnicodeGeneralCategory};

/// The model was trained on texts of this length, with the start and the end.
const MAX_TOKENS: usize = 128;
const MAX_WORD_CHARS: usize = 100;

pub(super) struct Vocabulary {
    /// A piece that continues a word starts with `##`.
    ids: HashMap<Box<str>, i32>,
    start: i32,
    end: i32,
    unknown: i32,
}

impl Vocabulary {
    /// Reads one piece a line.
    pub(super) fn parse(text: &str) -> Result<Self, EmbedError> {
        let pieces: Vec<_> = text.lines().collect();
        let ids: HashMap<_, _> =
            pieces.into_iter().map(Box::<str>::from).zip(0..i32::MAX).collect();
        let id = |piece| ids.get(piece).copied().ok_or(format!("its vocabulary lacks {piece}"));
        Ok(Self { start: id("[CLS]")?, end: id("[SEP]")?, unknown: id("[UNK]")?, ids })
    }

    /// Whether the model knows this lower-case word whole.
    pub(super) fn has(&self, word: &str) -> bool {
        self.ids.contains_key(word)
    }

    pub(super) fn tokens(&self, text: &str) -> Vec<i32> {
        let text = spaced_out(text);
        let pieces = text
            .split_whitespace()
            .flat_map(|word| self.pieces(word).unwrap_or_else(|| vec![self.unknown]));
        [self.start].into_iter().chain(pieces.take(MAX_TOKENS - 2)).chain([self.end]).collect()
    }

    /// Takes the longest known piece again and again. It is `None` if some of the word is left.
    fn pieces(&self, word: &str) -> Option<Vec<i32>> {
        if word.chars().count() > MAX_WORD_CHARS {
            return None;
        }
        let mut ids = Vec::new();
        let mut rest = word;
        while !rest.is_empty() {
            let prefix = if ids.is_empty() { "" } else { "##" };
            let marked = format!("{prefix}{rest}");
            let mut lengths = (1..=rest.len()).rev().filter(|&end| rest.is_char_boundary(end));
            let (length, id) = lengths.find_map(|length| {
                Some((length, self.ids.get(&marked[..prefix.len() + length])?))
            })?;
            ids.push(*id);
            rest = &rest[length..];
        }
        Some(ids)
    }
}

/// The text in lower case, without accents, and with spaces around whatever is a word by itself.
fn spaced_out(text: &str) -> String {
    let mut spaced = String::with_capacity(text.len());
    for c in text.nfd().filter(|&c| !is_dropped(c)).flat_map(char::to_lowercase) {
        if stands_alone(c) { spaced.extend([' ', c, ' ']) } else { spaced.push(c) }
    }
    spaced
}

fn is_dropped(c: char) -> bool {
    use GeneralCategory::{Control, Format, NonspacingMark, PrivateUse};
    match c {
        '\t' | '\n' | '\r' => false,
        char::REPLACEMENT_CHARACTER => true,
        _ => matches!(c.general_category(), Control | Format | NonspacingMark | PrivateUse),
    }
}

fn stands_alone(c: char) -> bool {
    let is_ideograph =
        matches!(u32::from(c), 0x3400..=0x9fff | 0xf900..=0xfaff | 0x20000..=0x2fa1f);
    is_ideograph
        || c.is_ascii_punctuation()
        || c.general_category_group() == GeneralCategoryGroup::Punctuation
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_is_its_longest_pieces_or_else_one_unknown_token() {
        let vocabulary = Vocabulary::parse("[UNK]\n[CLS]\n[SEP]\nre\nretry\n##ing\n!").unwrap();
        assert_eq!(vocabulary.tokens("Rétrying! retryx"), [1, 4, 5, 6, 0, 2]);
    }
}
