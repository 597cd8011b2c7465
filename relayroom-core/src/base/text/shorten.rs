//! Making text fit on a line.

use std::borrow::Cow;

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

/// The text's start and its end, in at most `bytes` together. A short text is all in its start.
pub(crate) fn ends(text: &str, bytes: usize) -> [&str; 2] {
    if text.len() <= bytes {
        return [text, ""];
    }
    let start = &text[..text.floor_char_boundary(bytes / 2)];
    [start, &text[text.ceil_char_boundary(text.len() - bytes / 2)..]]
}
