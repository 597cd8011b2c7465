//! Telling the words that people write from random characters.

/// A word, or several joined.
pub(super) fn is_name(text: &str) -> bool {
    is_word(text) || is_identifier(text)
}

/// Several words with separators: `db_password`, `settings.S3_API_KEY`, `ghcr-k8s-pull`.
pub(super) fn is_identifier(value: &str) -> bool {
    parts(value).count() > 1
        && parts(value).any(|part| part.len() > 1 && is_word(part))
        && parts(value).all(|part| is_word(part) || is_numbered_word(part))
}

pub(super) fn parts(value: &str) -> impl Iterator<Item = &str> {
    value.split(['_', '-', '.', '/', ':']).filter(|part| !part.is_empty())
}

/// Letters, cased as people case them.
pub(super) fn is_word(text: &str) -> bool {
    let mut tail = text.chars().skip(1);
    let has_one_case = tail.clone().all(char::is_lowercase) || text.chars().all(char::is_uppercase);
    !text.is_empty()
        && text.starts_with(char::is_alphabetic)
        && tail.all(char::is_alphabetic)
        && ((has_one_case && text.len() <= 24) || is_camel_case(text))
}

/// Random letters change case far more often than `dbPassword` does.
pub(super) fn is_camel_case(text: &str) -> bool {
    let is_hump = |pair: &&[u8]| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase();
    let humps = text.as_bytes().windows(2).filter(is_hump).count();
    let capitals = text.bytes().filter(u8::is_ascii_uppercase).count();
    humps > 0 && humps * 4 < text.len() && capitals * 3 <= text.len() + 2
}

/// `k8s`, `S3`, `ed25519`, `2024`.
fn is_numbered_word(text: &str) -> bool {
    let changes = |pair: &&[u8]| pair[0].is_ascii_digit() != pair[1].is_ascii_digit();
    let longest = if text.as_bytes().windows(2).filter(changes).count() > 1 { 4 } else { 8 };
    text.len() <= longest && text.bytes().all(|c| c.is_ascii_alphanumeric())
}
