use unicode_properties::{GeneralCategory, UnicodeGeneralCategory};

/// The text with every control and invisible character written as an escape, so that a person sees
/// all that a model would. Line feeds and tabs stay.
///
/// ```
/// assert_eq!(relayroom_core::reveal("a\u{200b}b\x1b[2J"), r"a\u{200b}b\u{1b}[2J");
/// ```
pub fn reveal(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.replace("\r\n", "\n").chars() {
        if is_invisible(c) { shown.extend(c.escape_default()) } else { shown.push(c) }
    }
    shown
}

pub(crate) fn is_invisible(c: char) -> bool {
    use GeneralCategory::{
        Control, Format, LineSeparator, ParagraphSeparator, PrivateUse, Unassigned,
    };
    match c {
        '\n' | '\t' | ' '..='~' => false,
        // Variation selectors, and letters and marks that draw nothing.
        '\u{fe00}'..='\u{fe0f}'
        | '\u{e0100}'..='\u{e01ef}'
        | '\u{180b}'..='\u{180f}'
        | '\u{34f}'
        | '\u{115f}'
        | '\u{1160}'
        | '\u{17b4}'
        | '\u{17b5}'
        | '\u{2800}'
        | '\u{3164}'
        | '\u{ffa0}' => true,
        _ => matches!(
            c.general_category(),
            Control | Format | LineSeparator | ParagraphSeparator | PrivateUse | Unassigned
        ),
    }
}
