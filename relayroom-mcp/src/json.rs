//! JSON as clients really write it.

use std::borrow::Cow;

const ESCAPE_BYTES: usize = r"\ud83d".len();

/// The text without a byte-order mark, and with U+FFFD for each broken character. Clients cut text
/// in UTF-16, which can leave half an emoji, and that must not cost the whole message.
pub(crate) fn mend(bytes: &[u8]) -> Cow<'_, str> {
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    // `from_utf8` is several times as fast as `from_utf8_lossy` on valid text.
    let mut text =
        str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed);
    let mut from = 0;
    while let Some(at) = text[from..].find(r"\u").map(|found| from + found) {
        from = at + 2;
        let backslashes = text[..at].bytes().rev().take_while(|&byte| byte == b'\\').count();
        if backslashes % 2 == 1 {
            continue;
        }
        match (code_unit(&text, at), code_unit(&text, at + ESCAPE_BYTES)) {
            (Some(0xD800..0xDC00), Some(0xDC00..0xE000)) => from = at + 2 * ESCAPE_BYTES,
            (Some(0xD800..0xE000), _) => {
                text.to_mut().replace_range(at..at + ESCAPE_BYTES, r"\ufffd");
            }
            _ => {}
        }
    }
    text
}

fn code_unit(text: &str, at: usize) -> Option<u16> {
    u16::from_str_radix(text.get(at..at + ESCAPE_BYTES)?.strip_prefix(r"\u")?, 16).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_broken_characters_change() {
        let read = |json: &str| serde_json::from_str::<String>(&mend(json.as_bytes())).unwrap();
        assert_eq!(read(r#""\ud83d\ud83e\udd80\udd80 \\\ud83d""#), "\u{fffd}🦀\u{fffd} \\\u{fffd}");
        assert_eq!(read(r#""\\ud83d \u00e9""#), r"\ud83d é");
        assert_eq!(mend(b"\xef\xbb\xbfa\xff\\u"), "a\u{fffd}\\u");
    }
}
