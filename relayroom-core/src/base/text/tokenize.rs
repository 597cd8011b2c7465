//! Text to terms. Nothing in the text is syntax.
//!
//! - `src/getUserById.ts` gives its words (`src`, `get`, `user`, `id`, `ts`), the identifier
//!   (`getuserbyid`, as `get_user_by_id` does too) and the whole path.
//! - English words are stemmed, and stop words dropped unless they are written in capitals.
//! - Korean, Chinese and Japanese give overlapping pairs of characters, so a word is found inside a
//!   run that has particles or no spaces.

use super::stop_words::is_stop_word;
use rust_stemmers::{Algorithm, Stemmer};
use std::borrow::Cow;
use std::cell::RefCell;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;
use xxhash_rust::xxh3::xxh3_64;

/// A word as the index knows it: a hash of its normal form.
pub(crate) type Term = u64;

/// Longer words are hashes or data, which stemming would only slow down.
const MAX_STEMMED: usize = 32;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Token {
    /// A word, or a pair of characters.
    Word,
    /// Another view of words that are also given on their own. A match on it ranks a text higher,
    /// but its absence says nothing.
    Extra,
}

/// Calls `emit` with each term and about where it starts in `text`.
pub(super) fn tokenize(text: &str, emit: &mut dyn FnMut(Term, Token, usize)) {
    let mut tokenizer = Tokenizer { lower: String::new(), at: 0, emit };
    for chunk in text.split_whitespace() {
        let start = chunk.as_ptr().addr() - text.as_ptr().addr();
        let normal: Cow<'_, str> =
            if chunk.is_ascii() { chunk.into() } else { chunk.nfkc().collect::<String>().into() };
        if chunk.bytes().all(|c| c.is_ascii_lowercase()) {
            tokenizer.at = start;
            tokenizer.word(chunk, Token::Word);
            continue;
        }
        let mut rest = &*normal;
        while let Some(first) = rest.chars().next() {
            let class = Class::of(first);
            let (run, after) =
                rest.split_at(rest.find(|c| Class::of(c) != class).unwrap_or(rest.len()));
            tokenizer.at = start + (normal.len() - rest.len()).min(chunk.len());
            match class {
                Class::Spaced => tokenizer.path(run, after),
                Class::Unspaced => tokenizer.pairs(run),
                Class::Other => {}
            }
            rest = after;
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    /// Letters and digits of scripts that put spaces between words, and what joins them in code.
    Spaced,
    Unspaced,
    Other,
}

impl Class {
    fn of(c: char) -> Self {
        match c {
            'a'..='z' | 'A'..='Z' | '0'..='9' | '_' | '-' | '.' | '/' | '\\' | ':' | '\'' | '’' => {
                Self::Spaced
            }
            _ if c.is_ascii() || !(c.is_alphanumeric() || is_combining_mark(c)) => Self::Other,
            // Thai, kana, Han and Hangul.
            '\u{e00}'..='\u{e7f}'
            | '\u{3005}'
            | '\u{3040}'..='\u{9fff}'
            | '\u{ac00}'..='\u{d7af}'
            | '\u{20000}'..='\u{323af}' => Self::Unspaced,
            _ => Self::Spaced,
        }
    }
}

struct Tokenizer<'a> {
    lower: String,
    at: usize,
    emit: &'a mut dyn FnMut(Term, Token, usize),
}

impl Tokenizer<'_> {
    fn path(&mut self, run: &str, after: &str) {
        let is_name = |c: char| c.is_alphanumeric() || is_combining_mark(c);
        let path = run.trim_matches(|c| !is_name(c));
        let mut identifiers = 0;
        for identifier in path.split(['.', '/', '\\', ':']).filter(|it| it.contains(is_name)) {
            self.identifier(without_contraction(identifier));
            identifiers += 1;
        }
        if identifiers > 1 {
            self.give(&path.to_lowercase().replace('\\', "/"), Token::Extra);
        }
        // C++, g++, C# and F#.
        if let Some(suffix) = ["++", "#"]
            .into_iter()
            .find(|it| after.starts_with(it) && (1..=3).contains(&path.len()))
        {
            self.give(&(path.to_lowercase() + suffix), Token::Word);
        }
    }

    fn identifier(&mut self, identifier: &str) {
        let mut words = 0;
        for mut rest in identifier.split(['_', '-', '\'', '’']) {
            while !rest.is_empty() {
                let (word, after) = rest.split_at(first_word_len(rest));
                self.word(word, Token::Word);
                words += 1;
                rest = after;
            }
        }
        if words > 1 {
            self.word(&identifier.replace(['_', '-', '\'', '’'], ""), Token::Extra);
        }
    }

    fn word(&mut self, word: &str, token: Token) {
        self.lower.clear();
        self.lower.extend(word.chars().flat_map(char::to_lowercase));
        let lower = self.lower.as_str();
        let normal = if is_stop_word(lower) {
            // AND, NOT and IT are keywords and acronyms.
            if word.len() == 1 || !word.bytes().all(|c| c.is_ascii_uppercase()) {
                return;
            }
            word.into()
        } else if lower.len() <= MAX_STEMMED && lower.bytes().all(|c| c.is_ascii_lowercase()) {
            return (self.emit)(stem_of(lower), token, self.at);
        } else {
            Cow::Borrowed(lower)
        };
        (self.emit)(xxh3_64(normal.as_bytes()), token, self.at);
    }

    fn pairs(&mut self, run: &str) {
        let mut bounds = run.char_indices().map(|(at, _)| at).chain([run.len()]).skip(1);
        let (start, mut from, mut middle) = (self.at, 0, bounds.next().unwrap_or_default());
        // A Korean word starts with its stem, which may be one syllable.
        self.give(&run[..middle], if middle == run.len() { Token::Word } else { Token::Extra });
        for end in bounds {
            self.at = start + from;
            self.give(&run[from..end], Token::Word);
            (from, middle) = (middle, end);
        }
    }

    fn give(&mut self, normal: &str, token: Token) {
        (self.emit)(xxh3_64(normal.as_bytes()), token, self.at);
    }
}

/// Stemming costs more than all the rest, and most words have come by before.
fn stem_of(word: &str) -> Term {
    /// Each holds a word's hash, and its stem's.
    const SLOTS: usize = 4_096;
    thread_local!(static STEMS: RefCell<Vec<(u64, Term)>> = RefCell::new(vec![(0, 0); SLOTS]));

    let hash = xxh3_64(word.as_bytes());
    STEMS.with_borrow_mut(|stems| {
        let slot = &mut stems[hash as usize % SLOTS];
        if slot.0 != hash {
            *slot = (hash, xxh3_64(Stemmer::create(Algorithm::English).stem(word).as_bytes()));
        }
        slot.1
    })
}

fn without_contraction(word: &str) -> &str {
    match word.rsplit_once(['\'', '’']) {
        Some((stem, "s" | "t" | "d" | "m" | "ll" | "re" | "ve")) => stem,
        _ => word,
    }
}

/// Where the first word of a camel-case name ends: `get|User`, `HTTP|Server`, `s3|Client`, `URLs`.
fn first_word_len(name: &str) -> usize {
    let mut chars = name.char_indices().peekable();
    let mut previous = None::<char>;
    while let Some((at, c)) = chars.next() {
        if c.is_uppercase()
            && let Some(previous) = previous
        {
            let starts_word = chars
                .peek()
                .is_some_and(|&(next_at, next)| next.is_lowercase() && &name[next_at..] != "s");
            if previous.is_lowercase() || starts_word {
                return at;
            }
        }
        previous = Some(c);
    }
    name.len()
}
