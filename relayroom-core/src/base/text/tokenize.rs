//! Text to terms. Nothing in the text is syntax.
//!
//! - `src/getUserById.ts` gives its words (`src`, `get`, `user`, `id`, `ts`), the identifier
//!   (`getuserbyid`, as `get_user_by_id` does too) and the whole path.
//! - Words are stemmed and lose their accents. Stop words are dropped, unless in capitals.
//! - Korean, Chinese and Japanese give overlapping pairs of characters, so a word is found inside a
//!   run that has particles or no spaces.

use super::stem;
use super::stop_words::is_stop_word;
use super::term::{self, Term};
use std::borrow::Cow;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

pub(super) struct Token<'a> {
    pub(super) term: Term,
    pub(super) sort: Sort,
    /// In lower case, before stemming.
    pub(super) text: &'a str,
    /// About where it starts in the whole text.
    pub(super) at: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sort {
    Word,
    /// A whole identifier or path, whose words are also given on their own.
    Compound,
    /// A character of a script without spaces that stands alone.
    LoneCharacter,
    /// The first or the last character of a run.
    EndCharacter,
    /// The pair of characters with which a run starts.
    FirstPair,
    LaterPair,
}

/// Calls `emit` with each token.
pub(super) fn tokenize(text: &str, emit: &mut dyn FnMut(Token<'_>)) {
    let mut tokenizer = Tokenizer { lower: String::new(), at: 0, emit };
    for chunk in text.split_whitespace() {
        let start = chunk.as_ptr().addr() - text.as_ptr().addr();
        let normal: Cow<'_, str> =
            if chunk.is_ascii() { chunk.into() } else { chunk.nfkc().collect::<String>().into() };
        if chunk.bytes().all(|c| c.is_ascii_lowercase()) {
            tokenizer.at = start;
            tokenizer.word(chunk, Sort::Word);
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
    emit: &'a mut dyn FnMut(Token<'_>),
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
            self.whole(&path.to_lowercase().replace('\\', "/"), Sort::Compound);
        }
        // C++, g++, C# and F#.
        if let Some(suffix) = ["++", "#"]
            .into_iter()
            .find(|it| after.starts_with(it) && (1..=3).contains(&path.len()))
        {
            self.whole(&(path.to_lowercase() + suffix), Sort::Word);
        }
    }

    fn identifier(&mut self, identifier: &str) {
        let mut words = 0;
        for mut rest in identifier.split(['_', '-', '\'', '’']) {
            while !rest.is_empty() {
                let (word, after) = rest.split_at(first_word_len(rest));
                self.word(word, Sort::Word);
                words += 1;
                rest = after;
            }
        }
        if words > 1 {
            self.word(&identifier.replace(['_', '-', '\'', '’'], ""), Sort::Compound);
        }
    }

    fn word(&mut self, word: &str, sort: Sort) {
        self.lower.clear();
        self.lower.extend(word.chars().flat_map(char::to_lowercase));
        let text = self.lower.as_str();
        let term = if is_stop_word(text) {
            // AND, NOT and IT are keywords and acronyms.
            if word.len() == 1 || !word.bytes().all(|c| c.is_ascii_uppercase()) {
                return;
            }
            term::whole(word)
        } else {
            stem::term_of(text)
        };
        (self.emit)(Token { term, sort, text, at: self.at });
    }

    fn pairs(&mut self, run: &str) {
        let mut bounds = run.char_indices().map(|(at, _)| at).chain([run.len()]).skip(1);
        let start = self.at;
        let (mut from, mut middle) = (0, bounds.next().unwrap_or_default());
        // A Korean word starts with its stem, which may be one syllable.
        let sort = if middle == run.len() { Sort::LoneCharacter } else { Sort::EndCharacter };
        self.give(term::character(&run[..middle]), sort, &run[..middle]);
        for end in bounds {
            self.at = start + from;
            let sort = if from == 0 { Sort::FirstPair } else { Sort::LaterPair };
            self.give(term::pair(&run[from..middle], &run[from..end]), sort, &run[from..end]);
            (from, middle) = (middle, end);
        }
        // No pair starts with the last character, and in Chinese it may be a word.
        let last = &run[from..];
        if from > 0 && last.starts_with(is_han) {
            self.give(term::character(last), Sort::EndCharacter, last);
        }
    }

    fn whole(&mut self, text: &str, sort: Sort) {
        self.give(term::whole(text), sort, text);
    }

    fn give(&mut self, term: Term, sort: Sort, text: &str) {
        (self.emit)(Token { term, sort, text, at: self.at });
    }
}

pub(super) fn is_han(character: char) -> bool {
    matches!(character, '\u{3400}'..='\u{9fff}' | '\u{20000}'..='\u{323af}')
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
