//! What threads and rule files both need from Markdown.

use crate::base::mask::mask;
use crate::base::text;
use crate::clip;

const TITLE_CHARS: usize = 120;

/// The text's first sentence, as a title.
pub(super) fn first_sentence(text: &str) -> String {
    // Masked before it is cut, or half a secret could escape its pattern.
    let text = mask(text);
    let lines = text.lines().map(str::trim).filter(|line| !line.starts_with("```"));
    let unlisted =
        lines.map(|line| without_bullet(line).map_or(line.into(), |item| format!("{item};")));
    let flat = text::one_line(&unlisted.collect::<Vec<String>>().join(" ").replace("**", ""));
    let ends_sentence = |&(at, _): &(usize, _)| {
        at > 12 && !["e.g", "i.e", " vs", "etc"].iter().any(|it| flat[..at].ends_with(it))
    };
    let end = flat.match_indices(". ").find(ends_sentence).map_or(flat.len(), |(at, _)| at);
    let sentence = flat[..end].trim_end_matches(['.', ';', ':']);
    clip(if sentence.is_empty() { text.trim() } else { sentence }, TITLE_CHARS).into_owned()
}

pub(super) fn without_bullet(line: &str) -> Option<&str> {
    let numbered = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let rest = if numbered.len() < line.len() {
        numbered.strip_prefix(['.', ')'])
    } else {
        line.strip_prefix(['-', '*', '+', '•'])
    }?;
    rest.starts_with(' ').then(|| rest.trim_start())
}
