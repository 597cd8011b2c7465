//! Recognising the words of what is purged in other text.

use crate::features::knowledge::bare_words;
use crate::{Error, Result};
use aho_corasick::AhoCorasick;

/// A shorter body, such as "Use tabs", says too little without its title.
const MIN_BODY: usize = 12;
/// Shorter messages, such as "Thanks, that works for me", recur by chance.
const MIN_MESSAGE: usize = 40;
const MIN_KEY: usize = 12;

/// The phrases to look for.
#[derive(Default)]
pub(super) struct Phrases(Vec<String>);

impl Phrases {
    pub(super) fn add_titled(&mut self, title: &str, body: &str) {
        let whole = format!("{title} {body}");
        self.add_keys(&whole);
        self.add(if body.len() < MIN_BODY { &whole } else { body });
    }

    pub(super) fn add_message(&mut self, text: &str) {
        self.add_keys(text);
        if text.len() >= MIN_MESSAGE {
            self.add(text);
        }
    }

    /// Whole words only, so that "port 3000" is not in "port 30001". Other scripts join words.
    fn add(&mut self, text: &str) {
        let words = bare_words(text);
        let edge = |c: Option<char>| if c.is_some_and(|c| c.is_ascii()) { " " } else { "" };
        if !words.is_empty() {
            let (start, end) = (edge(words.chars().next()), edge(words.chars().next_back()));
            self.0.push(format!("{start}{words}{end}"));
        }
    }

    /// A secret that masking missed travels without the sentence around it.
    pub(super) fn add_keys(&mut self, text: &str) {
        let is_key = |run: &&str| {
            run.len() >= MIN_KEY
                && run.contains(|c: char| c.is_ascii_digit())
                && run.contains(|c: char| c.is_ascii_alphabetic())
        };
        for key in text.split(|c: char| !c.is_ascii_alphanumeric()).filter(is_key) {
            // As a plain word it loses its case, and inside a URL it does not.
            self.0.extend([key.to_owned(), key.to_ascii_lowercase()]);
        }
    }

    pub(super) fn finder(self) -> Result<Finder> {
        AhoCorasick::new(self.0)
            .map(Finder)
            .map_err(|error| Error::invalid(format!("too much text to purge at once: {error}")))
    }
}

pub(super) struct Finder(AhoCorasick);

impl Finder {
    pub(super) fn is_in(&self, text: &str) -> bool {
        self.0.is_match(&format!(" {} ", bare_words(text)))
    }
}
