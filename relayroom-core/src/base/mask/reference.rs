//! Values that only say where a secret is: placeholders, paths, variables and code.

use super::name::{self, is_among};
use super::wording::{is_identifier, is_name, is_word, parts};
use super::{MASK, is_name_char, leading};

/// Words by which a name says that it is a stand-in.
const STAND_INS: &[&str] = &["your", "here", "example", "placeholder", "replace", "insert"];
const EXTENSIONS: &[&str] = &["txt", "env", "json", "yml", "yaml", "toml", "pem", "key", "md"];

/// Whether it only marks where a secret goes: `$VAR`, `{{ var }}`, `<yours>`, `%s`, `****`.
pub(super) fn is_placeholder(value: &str) -> bool {
    let is_upper = |name: &str| !name.contains(char::is_lowercase);
    let is_variable = value.strip_prefix('$').is_some_and(|name| {
        name.starts_with(['{', '('])
            || name.len() < 2
            || is_word(name.trim_end_matches(|c: char| c.is_ascii_digit() && is_upper(name)))
            || is_identifier(name)
            || name.starts_with("env:")
    });
    let is_format = value.strip_prefix('%').is_some_and(|rest| {
        rest.starts_with(['(', '{'])
            || rest.starts_with("s:%")
            || rest.split_once('%').is_some_and(|(name, _)| is_name(name))
            || rest.len() < 2
    });
    let is_bracketed = [('<', '>'), ('{', '}'), ('[', ']')].iter().any(|&(open, close)| {
        value.starts_with(open) && (value.ends_with(close) || !value.contains(char::is_numeric))
    });
    let is_elided = ["***", "xxxx", "XXXX", "...", "…", "••"].iter().any(|it| value.contains(it));
    is_variable
        || is_format
        || is_bracketed
        || is_elided
        || ["${", "#{", "{{", "{}", MASK].iter().any(|it| value.contains(it))
        || is_among(value, &["password", "pass", "passwd", "pwd", "token"])
        || (is_identifier(value) && parts(value).any(|part| is_among(part, STAND_INS)))
}

/// A file, or the address of something. Base64 may start with a slash too, but is not words.
pub(super) fn is_path(value: &str) -> bool {
    let is_rooted = ["~/", "./", "../", "arn:"].iter().any(|start| value.starts_with(start));
    let is_absolute = value.strip_prefix('/').is_some_and(|it| parts(it).take(2).all(is_word));
    let place = value.split_once('#').map_or(value, |(place, _)| place);
    let is_relative = is_identifier(place) && (place.contains('/') || has_extension(place));
    is_rooted
        || is_absolute
        || is_relative
        || value.contains("://")
        || value.get(1..3) == Some(":\\")
}

/// A call, an index, a type or a symbol: `get_password(`, `env[`, `Option<String>`, `&str`. It may
/// have been cut at a space or a quote.
pub(super) fn is_code(value: &str) -> bool {
    let operand = value.trim_start_matches(['&', '*', '!', ':', '@', '(', ')', '.']);
    let head = leading(operand, |c| is_name_char(c) || ".:!?$".contains(c));
    let rest = &operand[head.len()..];
    // `env.KEY!`, `user?.token`, `env!(`
    let name = head.replace(['!', '?'], "");
    if rest.is_empty() {
        let has_sigil = operand.len() < value.len() && is_name(head);
        let is_marked_field = name != head && name.contains('.') && is_identifier(&name);
        return has_sigil || is_marked_field;
    }
    if !rest.starts_with(['(', '[', '<', '>']) {
        return false;
    }
    let is_closed = rest.len() == 1 || rest.contains([')', ']', '>']);
    let reads_as_arguments = is_closed || rest.contains("::") || !rest.contains(char::is_numeric);
    let is_named = name.is_empty() || is_word(&name);
    is_identifier(&name)
        || (is_named && reads_as_arguments)
        || (is_closed && !name.contains(char::is_uppercase))
}

pub(super) fn is_about_a_secret(word: &str) -> bool {
    !word.contains(char::is_numeric) && name::kind_of(word).is_some()
}

/// A variable that is named for what it holds: `db_password`, `config.s3AccessKey`.
pub(super) fn names_a_secret(value: &str) -> bool {
    let is_plain = value.chars().all(|c| is_name_char(c) || "./:#?".contains(c));
    let is_compound = parts(value).count() > 1
        || (value.starts_with(char::is_lowercase) && value.contains(char::is_uppercase));
    is_plain
        && is_compound
        && value.ends_with(char::is_alphabetic)
        && name::kind_of(value).is_some()
}

fn has_extension(value: &str) -> bool {
    value.rsplit_once('.').is_some_and(|(_, extension)| is_among(extension, EXTENSIONS))
}
