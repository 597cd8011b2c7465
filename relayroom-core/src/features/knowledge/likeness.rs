//! Which differences between two texts are cosmetic. Texts with no other difference are twins.
//!
//! Only spacing, invisible characters, sentence punctuation and the case of plain words are
//! cosmetic. Anything else may be the whole point of a correction: `1` and `-1`, `/build` and
//! `./build`, `-r` and `-R`.

use crate::base::text::is_invisible;
use unicode_normalization::UnicodeNormalization;
use xxhash_rust::xxh3::xxh3_64;

/// Space around these says nothing.
const OPERATORS: [char; 8] = ['<', '>', '=', '+', '&', '|', '%', '^'];
/// Punctuation that parts words even with no space after it.
const SEPARATORS: [char; 8] = [',', ';', '、', '。', '—', '–', '¿', '¡'];
const SENTENCE_ENDS: [char; 4] = ['.', ':', '!', '?'];
const QUOTES: [char; 10] = ['"', '\'', '“', '”', '‘', '’', '«', '»', '「', '」'];

/// A hash that is equal for twins.
pub(super) fn likeness(title: &str, body: &str) -> i64 {
    let mut form = Form::default();
    for text in [title, body] {
        let text = visible(text);
        let has_code_spans = text.matches('`').count().is_multiple_of(2);
        for (position, span) in text.replace("```", "`").split('`').enumerate() {
            let is_code = has_code_spans && position % 2 == 1;
            let mut chunks = span.split_whitespace().peekable();
            while let Some(chunk) = chunks.next() {
                let is_negation = chunk == "!" && chunks.peek().is_some();
                if is_code || is_negation { form.push(chunk) } else { form.push_prose(chunk) }
            }
        }
    }
    xxh3_64(form.0.as_bytes()).cast_signed()
}

/// The words of a text without what is cosmetic in each, and one space between them.
pub(crate) fn bare_words(text: &str) -> String {
    let text = visible(text);
    let words = text.split(|c: char| c.is_whitespace() || c == '`' || SEPARATORS.contains(&c));
    // Code spans are not told apart here, so the full stop after one stands alone.
    let words = words.map(bare_word).filter(|word| !word.is_empty() && word != ".");
    words.collect::<Vec<_>>().join(" ")
}

fn visible(text: &str) -> String {
    text.nfkc().filter(|&c| c.is_whitespace() || !is_invisible(c)).collect()
}

fn bare_word(word: &str) -> String {
    match without_punctuation(word) {
        word if is_plain(word) => word.to_lowercase().replace('ς', "σ").replace('’', "'"),
        word => word.into(),
    }
}

/// A text without what is cosmetic.
#[derive(Default)]
struct Form(String);

impl Form {
    fn push_prose(&mut self, chunk: &str) {
        let mut start = 0;
        for (at, mark) in chunk.match_indices(|c| OPERATORS.contains(&c) || SEPARATORS.contains(&c))
        {
            let (before, after) = (&chunk[start..at], &chunk[at + mark.len()..]);
            let is_operator = mark.starts_with(OPERATORS);
            let is_in_number =
                before.ends_with(char::is_numeric) && after.starts_with(char::is_numeric);
            // The `!` of `!=` ends no sentence.
            let word = before.strip_suffix('!').filter(|_| is_operator);
            self.push_word(word.unwrap_or(before));
            if word.is_some() {
                self.0.push('!');
            }
            // A dash that starts a word is a minus sign, as a word processor writes it.
            if is_operator || is_in_number || (at == 0 && mark == "–" && !after.is_empty()) {
                self.0.push_str(mark);
            }
            start = at + mark.len();
        }
        self.push_word(&chunk[start..]);
    }

    fn push_word(&mut self, word: &str) {
        self.push(&bare_word(word));
    }

    fn push(&mut self, piece: &str) {
        if let (Some(last), Some(next)) = (self.0.chars().next_back(), piece.chars().next())
            && space_matters(last, next)
        {
            self.0.push(' ');
        }
        self.0.push_str(piece);
    }
}

/// `time out` is `timeout` and `x > 5` is `x>5`, but `1 5` is not `15`, nor `/ build` `/build`.
fn space_matters(before: char, after: char) -> bool {
    let is_operator = |c| OPERATORS.contains(&c) || c == '!';
    if before.is_alphanumeric() && after.is_alphanumeric() {
        return before.is_numeric() && after.is_numeric();
    }
    !is_operator(before) && !is_operator(after)
}

fn without_punctuation(word: &str) -> &str {
    let wraps = |c: char| QUOTES.contains(&c) || c == '(' || c == ')';
    let bare =
        word.trim_start_matches(wraps).trim_end_matches(|c| wraps(c) || SENTENCE_ENDS.contains(&c));
    let bare = bare
        .strip_prefix("**")
        .and_then(|it| it.strip_suffix("**"))
        .map_or(bare, without_punctuation);
    // `.`, `..` and `src/..` are paths, and `$?` is a name.
    let is_code = matches!(word, "." | "..") || bare.ends_with('$') || word.ends_with("/..");
    // Quotes around anything but words tell a shell what to do.
    let is_quoted_code =
        word.starts_with(QUOTES) && bare.starts_with(|c: char| !c.is_alphanumeric());
    if is_code {
        word
    } else if is_quoted_code {
        word.trim_end_matches(SENTENCE_ENDS)
    } else {
        bare
    }
}

/// Whether it is an ordinary word, and not a flag, a path or an identifier.
fn is_plain(word: &str) -> bool {
    let joins_words = |c| matches!(c, '-' | '\'' | '’' | '!' | '?' | ':');
    let is_camel_case = word.starts_with(|c: char| c.is_ascii_lowercase())
        && word.as_bytes().windows(3).any(|it| {
            it[0].is_ascii_lowercase() && it[1].is_ascii_uppercase() && it[2].is_ascii_alphabetic()
        });
    word.starts_with(char::is_alphanumeric)
        && word.chars().all(|c| c.is_alphanumeric() || !c.is_ascii() || joins_words(c))
        && !is_camel_case
}

#[cfg(test)]
mod tests {
    use super::likeness;

    #[test]
    fn spacing_invisibles_sentence_punctuation_and_plain_case_are_cosmetic() {
        for (one, other) in [
            ("Totals are in cents", "totals are in cents."),
            ("Totals are in cents", "TOTALS  are\tin ce\u{200b}nts !"),
            ("Cents, not dollars; always", "Cents not dollars: always..."),
            ("Cents,not dollars", "\"Cents\" — (not dollars)"),
            ("Use x > 5 and a != b", "use X>5 and a!=b"),
            ("Don't use PostgreSQL's well-known port", "don’t use postgresql's Well-Known port?"),
            ("Run `make db` in /srv/app.", "**Run** make  db in /srv/app"),
            ("합계는 센트 단위다.", "합계는 센트단위다"),
            ("金额，以分为单位。", "金额以分为单位"),
            ("Wait 5 s", "Wait 5s"),
        ] {
            assert_eq!(likeness("Rule", one), likeness("rule", other), "{one} / {other}");
        }
    }

    #[test]
    fn signs_operators_and_the_case_of_code_are_not() {
        for (one, other) in [
            ("timeout to 1", "timeout to -1"),
            ("timeout to 1", "timeout to –1"),
            ("rm -rf /build", "rm -rf ./build"),
            ("rm -rf /build", "rm -rf / build"),
            ("rm -rf .", "rm -rf .."),
            ("git add .", "git add"),
            ("cp -r a b", "cp -R a b"),
            ("pass -force", "pass --force"),
            ("use a && b", "use a || b"),
            ("use a * b", "use a / b"),
            ("use a = b", "use a != b"),
            ("if ready", "if !ready"),
            ("if grep -q x", "if ! grep -q x"),
            ("edit env", "edit .env"),
            ("pin ^1.2", "pin ~1.2"),
            ("wait 1.5 s", "wait 15 s"),
            ("wait 1,5 s", "wait 15 s"),
            ("call user_id", "call user-id"),
            ("call getUserId", "call getUserID"),
            ("branch `Main`", "branch `main`"),
            ("call `save!`", "call `save`"),
            ("echo '$x'", "echo \"$x\""),
            ("match *.ts", "match **/*.ts"),
            ("write C", "write C#"),
            ("open src/App.tsx", "open src/app.tsx"),
        ] {
            assert_ne!(likeness("Rule", one), likeness("Rule", other), "{one} / {other}");
        }
    }
}
