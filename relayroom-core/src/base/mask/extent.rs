//! Where a value starts and ends.

use super::name::Kind;
use super::value::{Syntax, is_secret};
use super::{REACH, leading, near};

/// The value that the text starts with, if it is a secret.
pub(super) fn secret_at(text: &str, kind: Kind, syntax: Syntax) -> Option<&str> {
    let text = text.strip_prefix("**").filter(|it| !it.starts_with('*')).unwrap_or(text);
    if let Some((value, inside)) = quoted(text) {
        let syntax = if syntax == Syntax::Prose { syntax } else { Syntax::Quoted };
        return is_secret(value, kind, syntax).then(|| to_its_end(value, inside));
    }
    let value = bare(near(text));
    let rest = near(&text[value.len()..]).trim_start_matches([' ', '*']);
    let ends_line = rest.is_empty() || rest.starts_with(['\r', '\n', '#', '-', '\\', '`']);
    let syntax = match syntax {
        Syntax::Field if !ends_line => Syntax::Loose,
        // An argument, as in `connect(password=chosen)`.
        Syntax::Tight if rest.starts_with([')', ',']) => Syntax::Loose,
        _ => syntax,
    };
    is_secret(value, kind, syntax).then(|| to_its_end(value, text))
}

/// A secret that is too long to be read whole is judged by its start, and masked whole.
fn to_its_end<'a>(value: &'a str, onward: &'a str) -> &'a str {
    let is_cut = value.len() + 4 >= REACH;
    if is_cut { &onward[..value.len() + bare(&onward[value.len()..]).len()] } else { value }
}

/// What is between the quotes, and the text from there on.
fn quoted(text: &str) -> Option<(&str, &str)> {
    const PAIRS: [(&str, &str); 7] = [
        ("\"", "\""),
        ("'", "'"),
        ("`", "`"),
        ("\\\"", "\\\""),
        ("b\"", "\""),
        ("b'", "'"),
        ("“", "”"),
    ];
    let (open, close) = PAIRS.iter().find(|(open, _)| text.starts_with(open))?;
    let inside = &text[open.len()..];
    let line = leading(near(inside), |c| c != '\n' && c != '\r');
    let mut ends = line.match_indices(close).map(|(at, _)| at);
    let end = ends.find(|&at| !line[..at].ends_with('\\'));
    Some((end.map_or_else(|| bare(line), |end| &line[..end]), inside))
}

/// A value with no quotes ends at a space, at the next field of a query or a connection string, or
/// at the punctuation of what is around it.
fn bare(text: &str) -> &str {
    let starts_field = |rest: &str| {
        let name = leading(near(rest), |c| c.is_ascii_alphabetic() || c == '_' || c == ' ');
        !name.is_empty() && rest[name.len()..].starts_with('=')
    };
    let ends_at = |&(at, c): &(usize, char)| match c {
        '&' | ';' | ',' => starts_field(&text[at + 1..]),
        '<' => text[at + 1..].starts_with('/'),
        '\\' => text[at + 1..].starts_with(['n', '"']),
        '\'' => !text[at + 1..].starts_with(char::is_alphanumeric),
        '"' | '`' => true,
        // Scripts from here on put no space after a word.
        _ => c.is_whitespace() || c >= '\u{2e80}',
    };
    let end = text.char_indices().find(ends_at).map_or(text.len(), |(at, _)| at);
    let mut value = text[..end].trim_end_matches([',', ';', '.', ':']);
    for (open, close) in [("(", ")"), ("[", "]"), ("{", "}"), ("**", "**")] {
        if !value.trim_end_matches(close).contains(open) {
            value = value.trim_end_matches(close);
        }
    }
    value
}
