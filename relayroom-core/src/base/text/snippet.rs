use super::query::Query;
use super::shorten::{clip, one_line};
use super::tokenize::tokenize;

const SNIPPET_CHARS: usize = 160;
/// Bytes of context before the first match.
const LEAD: usize = 40;
/// Matches count as together if they start within this many bytes.
const SPAN: usize = 110;

/// One line of `text`, from where most of the query's terms stand together.
pub(crate) fn snippet(text: &str, query: &Query) -> String {
    let mut matches = Vec::new();
    tokenize(text, &mut |token| {
        matches.extend(query.word_for(token.term).map(|index| (token.at, index)));
    });
    let distinct_from = |first: usize| {
        let near = matches[first..].iter().take_while(|(at, _)| *at <= matches[first].0 + SPAN);
        near.fold(0u128, |seen, (_, index)| seen | 1 << (index % 128)).count_ones()
    };
    let best = (0..matches.len())
        .rev()
        .max_by_key(|&first| distinct_from(first))
        .map_or(0, |first| matches[first].0);

    let best = text.floor_char_boundary(best);
    let mut start = text.floor_char_boundary(best.saturating_sub(LEAD));
    if start > 0 {
        start += text[start..best].find(char::is_whitespace).unwrap_or(0);
    }
    let shown = one_line(&clip(&text[start..], 4 * SNIPPET_CHARS));
    format!("{}{}", if start > 0 { "…" } else { "" }, clip(&shown, SNIPPET_CHARS))
}
