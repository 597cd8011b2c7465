//! Whether a value that stands where a secret would is one.

use super::name::{Kind, is_among};
use super::reference::{is_about_a_secret, is_code, is_path, is_placeholder, names_a_secret};
use super::wording::{is_camel_case, is_identifier, is_name, is_word};

/// How a value is tied to its name. The firmer the tie, the plainer a password may be.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Syntax {
    /// `password = "X"`
    Quoted,
    /// `PASSWORD=X`
    Tight,
    /// `password: X` and `--password X`, where a word may also begin a sentence.
    Field,
    /// `password = X`, where a word is a variable.
    Loose,
    /// `the password is X`
    Prose,
}

impl Syntax {
    /// Whether even a plain word is the value itself.
    fn is_firm(self) -> bool {
        matches!(self, Self::Quoted | Self::Tight | Self::Field)
    }
}

/// Words that describe a secret, or stand in for one.
const DESCRIPTIONS: &[&str] = &[
    "required",
    "optional",
    "string",
    "text",
    "varchar",
    "bytes",
    "none",
    "null",
    "undefined",
    "true",
    "false",
    "empty",
    "blank",
    "unset",
    "missing",
    "hidden",
    "masked",
    "redacted",
    "invalid",
    "incorrect",
    "wrong",
    "expired",
    "unchanged",
    "disabled",
    "enabled",
    "prompt",
    "value",
    "todo",
    "example",
    "placeholder",
    "boolean",
    "denied",
    "failed",
    "passed",
    "input",
    "self",
    "this",
    "auto",
    "never",
    "always",
    "same",
    "stdin",
    "file",
    "encrypted",
    "hashed",
    "option",
    "argument",
    "ignored",
    "default",
    "generated",
    "unknown",
    "changed",
    "rotated",
];
const ALGORITHMS: &[&str] = &["argon2", "pbkdf2", "sha1", "sha2", "sha5", "base64", "aes", "utf"];

/// Words that make a phrase a message about a password.
const GRAMMAR: &[&str] = &[
    "is", "must", "be", "not", "the", "at", "to", "your", "see", "from", "for", "in", "ask", "of",
    "it", "if", "with",
];

pub(super) fn is_secret(value: &str, kind: Kind, syntax: Syntax) -> bool {
    if value.len() < 4 || is_placeholder(value) || is_path(value) || is_among(value, DESCRIPTIONS) {
        return false;
    }
    let may_be_code = syntax != Syntax::Quoted || value.ends_with([')', ']']);
    if may_be_code && is_code(value) {
        return false;
    }
    // The next attribute of a tag, or a cookie, which has a name of its own.
    let is_assignment = value.split_once('=').is_some_and(|(name, _)| is_name(name));
    if is_assignment && (syntax == Syntax::Prose || kind == Kind::Key) {
        return false;
    }
    match kind {
        Kind::Password => is_password(value, syntax),
        _ if names_a_secret(value) => false,
        Kind::Credential if syntax == Syntax::Prose => is_generated(value, 16) || is_salt(value),
        Kind::Credential => {
            let is_phrase = value.len() >= 14 && value.bytes().all(|c| c.is_ascii_alphanumeric());
            is_generated(value, 8)
                || is_salt(value)
                || (is_phrase && syntax.is_firm() && !is_camel_case(value))
        }
        Kind::Key => {
            let has_long_run = value.split('-').any(|run| run.len() >= 12);
            let is_file = value.rsplit_once('.').is_some_and(|(_, ending)| ending.len() <= 5);
            is_generated(value, 20) && has_long_run && !is_file && !value.contains(':')
        }
    }
}

fn is_password(value: &str, syntax: Syntax) -> bool {
    if value.contains(char::is_whitespace) {
        let is_message =
            value.split(' ').any(|word| is_about_a_secret(word) || is_among(word, GRAMMAR));
        // In `"Password: " + chosen + "!"`, the quotes are around the code's own text.
        let is_between_strings = value.starts_with([' ', ',', ')']);
        return syntax == Syntax::Quoted && value.is_ascii() && !is_message && !is_between_strings;
    }
    let has_digit = value.contains(|c: char| c.is_ascii_digit());
    let has_letter = value.contains(|c: char| c.is_ascii_alphabetic());
    if names_a_secret(value) && (!has_digit || value.contains(['.', '_', '/'])) {
        return false;
    }
    if is_identifier(value) {
        let is_variable = value.contains(['_', '.']) && syntax != Syntax::Quoted && !has_digit;
        let is_constant = !value.contains(char::is_lowercase) && !value.contains('-');
        // As in `Summer_2024`, which no program would call a variable.
        let is_dated = value.starts_with(char::is_uppercase) && value.ends_with(char::is_numeric);
        return (syntax.is_firm() || is_dated) && !is_variable && !is_constant;
    }
    if has_letter && (has_digit || value.contains(is_symbol)) {
        let is_algorithm = ALGORITHMS.iter().any(|it| value.to_ascii_lowercase().starts_with(it));
        let is_exclaimed = is_word(value.trim_end_matches(['?', '!']));
        return syntax.is_firm() || (value.len() >= 6 && !is_algorithm && !is_exclaimed);
    }
    let is_variable = syntax != Syntax::Quoted && is_camel_case(value);
    let fewest = if syntax == Syntax::Field { 6 } else { 4 };
    let is_plain = (has_letter || has_digit) && value.len() >= fewest && !is_variable;
    (syntax.is_firm() && is_plain) || is_generated(value, 10)
}

/// Whether it looks made by a machine.
fn is_generated(value: &str, fewest: usize) -> bool {
    let has_letter = value.contains(|c: char| c.is_ascii_alphabetic());
    let is_mixed = has_letter && value.contains(|c: char| c.is_ascii_digit() || is_symbol(c));
    let is_scrambled = value.bytes().all(|c| c.is_ascii_alphabetic()) && !is_word(value);
    value.len() >= fewest
        && !value.contains(char::is_whitespace)
        && !is_identifier(value)
        && (is_mixed || is_scrambled)
}

/// Random punctuation, which may hold spaces.
fn is_salt(value: &str) -> bool {
    value.len() >= 20 && value.matches(is_symbol).count() >= 4 && !value.split(' ').any(is_word)
}

fn is_symbol(c: char) -> bool {
    "!@#$%^&*+=~?".contains(c)
}
