//! The ways in which code, settings, markup and prose give a value to a name.

use super::name::{self, Kind, is_among};
use super::value::{Syntax, is_secret};
use super::{Word, extent, is_name_char, leading, near};

const QUOTES: [char; 3] = ['"', '\'', '`'];

pub(super) fn find(word: Word<'_>) -> Option<&str> {
    let kind = name::kind_of(word.text)?;
    let (rest, syntax) = after_separator(word)?;
    let secret = passphrase(word, rest, syntax)
        .or_else(|| extent::secret_at(rest, kind, syntax))
        .or_else(|| extent::secret_at(after_subject(word)?, kind, Syntax::Prose))?;
    (!is_ordinary_use(word, kind, syntax, secret)).then_some(secret)
}

/// A passphrase needs no quotes to be several words.
fn passphrase<'a>(word: Word<'_>, rest: &'a str, syntax: Syntax) -> Option<&'a str> {
    if syntax == Syntax::Prose || !name::ends_with_any(word.text, &["passphrase"]) {
        return None;
    }
    let line = leading(near(rest), |c| c != '\r' && c != '\n').trim_end();
    let is_words = line.chars().all(|c| c.is_ascii_lowercase() || c == ' ');
    let is_phrase = is_words && line.split(' ').count() >= 4;
    (is_phrase && is_secret(line, Kind::Password, Syntax::Quoted)).then_some(line)
}

/// Some names are everyday words too: `pass utf8mb4`, `PASS: TestV2`, `the key 9fceb02…`.
fn is_ordinary_use(word: Word<'_>, kind: Kind, syntax: Syntax, value: &str) -> bool {
    if is_among(word.text, &["pass", "pwd"]) {
        let is_verdict =
            word.onward.starts_with("PASS: ") && value.to_ascii_lowercase().starts_with("test");
        return syntax == Syntax::Prose || is_verdict;
    }
    if name::ends_with_any(word.text, &["pin"]) {
        return syntax == Syntax::Prose || !value.bytes().all(|c| c.is_ascii_digit());
    }
    let is_id = value.bytes().all(|c| c.is_ascii_hexdigit() || c == b'-');
    let is_lone_word = word.text.chars().all(char::is_lowercase);
    kind == Kind::Key && is_id && is_lone_word && syntax != Syntax::Tight
}

/// `the password for the staging database is X`
fn after_subject(word: Word<'_>) -> Option<&str> {
    let subject = strip_any(word.after, &[" for ", " of ", " to ", " on ", " ("])?;
    let line = leading(near(subject), |c| !"\n,;".contains(c));
    let sentence = line.split(". ").next()?;
    let ends = [" is ", ": "].iter().filter_map(|it| Some(sentence.find(it)? + it.len()));
    Some(&subject[ends.min()?..])
}

/// The text from the value on, and how firmly it is tied to the name.
fn after_separator(word: Word<'_>) -> Option<(&str, Syntax)> {
    // `<password>X`
    if word.before.ends_with('<') {
        let content = word.after.strip_prefix('>').filter(|it| !it.starts_with(['@', ':']))?;
        return Some((content, Syntax::Tight));
    }
    // `${PASSWORD:-X}`, but not the message in `${PASSWORD:?missing}`
    if word.before.ends_with("${") {
        let default = strip_any(word.after, &[":-", ":=", ":"])?;
        return (!default.starts_with(['?', '+'])).then_some((default, Syntax::Tight));
    }
    // A step of an address: `shop/auth:3f9a2b1c`, `arn:…:secret:prod`
    if word.before.ends_with(['/', ':']) && word.after.starts_with(':') {
        return None;
    }
    // `"password"`, `**Password**`, `['password']`
    let closing = leading(near(word.after), |c| "\"'`*]\\".contains(c));
    let after_name = &word.after[closing.len()..];
    let rest = skip_spaces(after_name);
    let is_spaced = rest.len() < after_name.len();

    if let Some(value) = after_value_field(rest) {
        return Some((value, Syntax::Field));
    }
    if rest.starts_with("==") || rest.starts_with("::") {
        return None;
    }
    if let Some(value) = strip_any(rest, &["=>", ":=", "?=", "="]) {
        let is_tight = !is_spaced && !value.starts_with(' ');
        // In `PASSWORD= make test`, the value is empty.
        let is_empty = !is_spaced && !is_tight && !skip_spaces(value).starts_with(QUOTES);
        let syntax = if is_tight { Syntax::Tight } else { Syntax::Loose };
        return Some((skip_spaces(value), if is_empty { Syntax::Prose } else { syntax }));
    }
    if let Some(value) = word.after.strip_prefix("'s ") {
        return Some((value, Syntax::Prose));
    }
    if let Some(value) = strip_any(rest, &[":**", ":__", ":*", ":</b>", ":", "："]) {
        let value = skip_spaces(value);
        if let Some(next_line) = strip_any(value, &["\n", "\r\n"]) {
            return alone_on_its_line(next_line).map(|value| (value, Syntax::Prose));
        }
        return Some(after_type(value).map_or((value, Syntax::Field), |it| (it, Syntax::Loose)));
    }
    // `define('PASSWORD', 'X')`, `setPassword("X")`
    if let Some(value) = strip_any(rest, &[",", "("]).map(skip_spaces) {
        let is_pair = word.before.ends_with("(\"") || word.before.ends_with("('");
        let is_setter = word.text.starts_with("set") && rest.starts_with('(');
        // A pair may be two names, as in `("password", "email")`.
        let syntax = if is_setter { Syntax::Loose } else { Syntax::Prose };
        return ((is_pair || is_setter) && value.starts_with(QUOTES)).then_some((value, syntax));
    }
    if let Some(value) =
        strip_any(rest, &["is: ", "is now ", "is ", "was ", "to ", "| ", "- ", "— ", "-> ", "→ "])
    {
        let is_stated = rest.starts_with("is") && value.starts_with(QUOTES);
        return Some((skip_spaces(value), if is_stated { Syntax::Loose } else { Syntax::Prose }));
    }
    // `--password X`, `ENV DB_PASSWORD X`
    let is_option = word.text.starts_with('-') && closing.is_empty() && !rest.starts_with('-');
    let needs_no_space = !word.text.is_ascii();
    (is_spaced || needs_no_space)
        .then_some((rest, if is_option { Syntax::Field } else { Syntax::Prose }))
}

/// `key="Password" value="X"`, or `name: PASSWORD` with `value: X` on the next line.
fn after_value_field(text: &str) -> Option<&str> {
    let gap = leading(near(text), |c| c.is_whitespace() || c == ',' || c == '"');
    strip_any(&text[gap.len()..], &["value=", "value:", "value\":"]).map(skip_spaces)
}

/// The text from its first word on, if that is all of a line, and is not another field's name.
fn alone_on_its_line(text: &str) -> Option<&str> {
    let text = skip_spaces(text);
    let line = leading(near(text), |c| c != '\n').trim_end();
    (!line.contains([' ', ':'])).then_some(text)
}

/// `password: str = "X"`
fn after_type(text: &str) -> Option<&str> {
    let annotation = leading(near(text), |c| is_name_char(c) || c == '&');
    text[annotation.len()..].strip_prefix(" = ")
}

fn strip_any<'a>(text: &'a str, starts: &[&str]) -> Option<&'a str> {
    starts.iter().find_map(|start| text.strip_prefix(start))
}

fn skip_spaces(text: &str) -> &str {
    &text[leading(near(text), |c| c == ' ' || c == '\t').len()..]
}
