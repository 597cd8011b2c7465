//! Finding text: one tokeniser, one index and one ranking, above every store.

mod index;
mod passage;
mod rank;
mod reveal;
mod run;
mod snippet;
mod stop_words;
mod tokenize;

pub(crate) use index::{Unindexed, add, flush, remove};
pub(crate) use passage::{Passage, Query};
pub(crate) use rank::rank;
pub use reveal::reveal;
pub(crate) use snippet::snippet;

use std::borrow::Cow;

/// A word as the index knows it: a hash of its normal form.
type Term = u64;

/// The text if it has at most `chars` characters, or else its start and an ellipsis, within that.
pub fn clip(text: &str, chars: usize) -> Cow<'_, str> {
    let mut rest = text.char_indices().skip(chars.saturating_sub(1));
    match (rest.next(), rest.next()) {
        (Some((end, _)), Some(_)) => format!("{}…", text[..end].trim_end()).into(),
        _ => text.into(),
    }
}

/// The text with each run of white space as one space, and none at its ends.
pub(crate) fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
