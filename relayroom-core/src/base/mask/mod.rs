//! Masking secrets. Randomness alone is no sign of one, since commit hashes and UUIDs look the
//! same. So a secret is one of:
//!
//! - a [`token`] whose shape says who issued it;
//! - a password in a [`login`]: a URL, an `Authorization` header or a command's option;
//! - an [`assignment`] to a secret's [`name`], if the [`value`] is not a path or a reference.
//!
//! The text is read once, a word at a time, and nothing has to be compiled first.

mod assignment;
mod extent;
mod login;
mod name;
mod reference;
mod token;
mod value;
mod wording;

use serde_json::Value;
use std::{borrow::Cow, ops::Range};
use value::Syntax;

const MASK: &str = "[redacted]";

/// How many bytes are read to judge a value. The bound keeps the time linear.
const REACH: usize = 256;

/// A word of a text, and what is around it.
#[derive(Clone, Copy)]
struct Word<'a> {
    before: &'a str,
    text: &'a str,
    after: &'a str,
    /// The word and all that follows.
    onward: &'a str,
}

/// The text, with each secret in it replaced. Masking it again changes nothing.
pub(crate) fn mask(text: &str) -> Cow<'_, str> {
    mask_unless(text, |_| false)
}

/// The text, with each secret in it replaced unless `is_kept` says otherwise.
pub(crate) fn mask_unless(text: &str, mut is_kept: impl FnMut(&str) -> bool) -> Cow<'_, str> {
    let mut text = Cow::Borrowed(text);
    // Replacing one secret can change how its neighbour reads.
    while let Some(masked) = mask_once(&text, &mut is_kept) {
        text = Cow::Owned(masked);
    }
    text
}

/// What masking would take from the text.
pub(crate) fn secrets(text: &str) -> Vec<String> {
    let mut found = Vec::new();
    mask_unless(text, |secret| {
        found.push(secret.to_owned());
        true
    });
    found
}

/// `None` if there is nothing to replace.
fn mask_once(text: &str, is_kept: &mut impl FnMut(&str) -> bool) -> Option<String> {
    let mut masked = String::new();
    let mut copied = 0;
    let mut at = 0;
    while let Some(word) = next_word(text, at) {
        at = text.len() - word.after.len();
        let secret =
            token::find(word).or_else(|| login::find(word)).or_else(|| assignment::find(word));
        let Some(secret) = secret else { continue };
        let place = range_in(text, secret);
        at = at.max(place.end);
        if !is_kept(secret) {
            masked += &text[copied..place.start];
            masked += MASK;
            copied = place.end;
        }
    }
    (copied > 0).then(|| masked + &text[copied..])
}

/// A word is a name such as `DB_PASS` or `--api-key`, or a run of letters beyond ASCII.
fn next_word(text: &str, from: usize) -> Option<Word<'_>> {
    let start = from + text[from..].find(|c| is_name_char(c) || c.is_alphabetic())?;
    let (before, onward) = text.split_at(start);
    let word = if onward.starts_with(is_name_char) {
        leading(onward, |c| is_name_char(c) || matches!(c, 'À'..='ž'))
    } else {
        leading(onward, |c| !c.is_ascii() && c.is_alphabetic())
    };
    Some(Word { before, text: word, after: &onward[word.len()..], onward })
}

fn is_name_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || c == '-'
}

/// The start of the text, for as long as its characters are wanted.
fn leading(text: &str, is_wanted: impl Fn(char) -> bool) -> &str {
    &text[..text.find(|c| !is_wanted(c)).unwrap_or(text.len())]
}

/// As much of the text as is within [`REACH`].
fn near(text: &str) -> &str {
    let end = (0..=REACH.min(text.len())).rfind(|&end| text.is_char_boundary(end));
    &text[..end.unwrap_or_default()]
}

/// Where a slice of the text is in it.
fn range_in(text: &str, slice: &str) -> Range<usize> {
    let start = slice.as_ptr().addr() - text.as_ptr().addr();
    start..start + slice.len()
}

/// Masks every string. A field's name says what its value is, as that of an assignment does.
pub(crate) fn mask_json(value: &mut Value) {
    match value {
        Value::String(text) => {
            if let Cow::Owned(masked) = mask(text) {
                *text = masked;
            }
        }
        Value::Array(items) => items.iter_mut().for_each(mask_json),
        Value::Object(fields) => {
            for (field, value) in fields {
                let named = name::kind_of(field).zip(value.as_str());
                if named.is_some_and(|(kind, text)| value::is_secret(text, kind, Syntax::Quoted)) {
                    *value = MASK.into();
                } else {
                    mask_json(value);
                }
            }
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests;
