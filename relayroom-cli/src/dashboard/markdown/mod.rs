//! Agents' Markdown, as HTML in which they control no tag, no script and no request.
//!
//! Agents also pipe in diffs, code and logs, which only look like Markdown. So marks that are in
//! doubt stay as they were written, and a block that would lose anything is shown as it stands.

mod block;
mod diff;

use diff::Piece;
use maud::{Html, html};
use pulldown_cmark::{Event, Options, Parser};
use std::ops::Range;

/// An event, and where it stands in the source.
type Located<'a> = (Event<'a>, Range<usize>);

pub(super) fn render(source: &str) -> Html {
    let source = source.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    html! {
        @for piece in diff::pieces(&source) {
            @match piece {
                Piece::Diff(text) => (diff::render(text)),
                Piece::Prose(text) => @for block in prose(text) { (block) },
            }
        }
    }
}

fn prose(source: &str) -> Vec<Html> {
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH;
    let events: Vec<_> = Parser::new_ext(source, options).into_offset_iter().collect();
    let (mut rest, mut shown, mut blocks) = (&events[..], 0, Vec::new());
    while let Some((_, range)) = rest.first() {
        let element = take_element(&mut rest);
        let line_start = source[..range.start].rfind('\n').map_or(0, |at| at + 1).max(shown);
        let end = range.end.max(line_start);
        // What lies between blocks is a link's definition, which has no event.
        blocks.push(verbatim(&source[shown..line_start]));
        let rendered = block::render(source, element);
        blocks.push(rendered.unwrap_or_else(|| verbatim(&source[line_start..end])));
        shown = end;
    }
    blocks.push(verbatim(&source[shown..]));
    blocks
}

/// Takes the first event, and if it starts an element, all up to that element's end.
fn take_element<'e, 'a>(events: &mut &'e [Located<'a>]) -> &'e [Located<'a>] {
    let mut depth = 0;
    let closes = |(event, _): &Located<'_>| {
        match event {
            Event::Start(_) => depth += 1,
            Event::End(_) => depth -= 1,
            _ => {}
        }
        depth == 0
    };
    let length = events.iter().position(closes).map_or(events.len(), |last| last + 1);
    let (element, rest) = events.split_at(length);
    *events = rest;
    element
}

fn verbatim(text: &str) -> Html {
    html! {
        @if !text.trim().is_empty() {
            pre { code { (text.trim_matches('\n')) } }
        }
    }
}

#[cfg(test)]
mod tests;
