//! The conclusions that a thread's messages mark, as drafts. A thread that marks none yields
//! none.

use super::draft::Draft;
use super::markdown::{first_sentence, without_bullet};
use crate::base::mask::mask;
use crate::base::{Actor, View};
use crate::{Result, clip, limits};
use pulldown_cmark::{Event, Parser, Tag};
use relayroom_store::records::{Kind, Message, Origin, Thread};
use std::collections::HashSet;
use unicode_normalization::UnicodeNormalization;

/// Each marker, the kind that it makes, and whether it explains the thread's subject.
const MARKERS: [(&str, Kind, bool); 13] = [
    ("decision", Kind::Decision, false),
    ("convention", Kind::Convention, false),
    ("pitfall", Kind::Pitfall, false),
    ("lesson", Kind::Pitfall, false),
    ("lesson learned", Kind::Pitfall, false),
    ("fact", Kind::Fact, false),
    ("root cause", Kind::Pitfall, true),
    ("결정", Kind::Decision, false),
    ("규칙", Kind::Convention, false),
    ("주의", Kind::Pitfall, false),
    ("교훈", Kind::Pitfall, false),
    ("사실", Kind::Fact, false),
    ("원인", Kind::Pitfall, true),
];

/// What follows a marker when there is no conclusion yet, or none that stands alone.
const NON_ANSWERS: [&str; 14] = [
    "", "tbd", "todo", "n/a", "none", "pending", "unknown", "unclear", "yes", "no", "ok", "agreed",
    "approved", "미정",
];

struct Conclusion {
    kind: Kind,
    explains_subject: bool,
    text: String,
}

/// Each conclusion once, with its author. The latest comes first, as the likeliest to stand.
pub(crate) fn extract(view: &View<'_>, thread: &Thread) -> Result<Vec<(Actor, Draft)>> {
    let (mut extracted, mut seen) = (Vec::new(), HashSet::new());
    for message in view.all(Message::KEY.is(&thread.id).descending())? {
        for Conclusion { kind, explains_subject, text } in
            conclusions(&message.body).into_iter().rev()
        {
            // Masked before it is cut, or half a secret could escape its pattern.
            let text = mask(&text);
            let symptom = if explains_subject {
                format!("\n\nSymptom: {}", thread.subject)
            } else {
                String::new()
            };
            let body = clip(&text, limits::ENTRY_BODY.0 - 2 * limits::TITLE.0) + symptom.as_str();
            let draft = Draft::new(Origin::Extracted, kind, &first_sentence(&text), &body)?;
            if seen.insert(draft.digest()) {
                let author = Actor::new(message.from.clone(), message.member.clone());
                extracted.push((author, draft));
            }
        }
    }
    Ok(extracted)
}

fn conclusions(body: &str) -> Vec<Conclusion> {
    let mut lines = own_lines(body).into_iter().peekable();
    let mut found = Vec::new();
    while let Some(line) = lines.next() {
        let Some(mut conclusion) = line.and_then(marked) else { continue };
        let indent = line.map_or(0, indent_of);
        // After a bare marker or a colon, the conclusion is the paragraph or list that follows.
        let introduces = conclusion.text.is_empty() || conclusion.text.ends_with(':');
        while introduces
            && lines.next_if(|next| next.is_some_and(|it| it.trim().is_empty())).is_some()
        {}
        let continues = |next: &str| {
            let is_sibling =
                without_bullet(next.trim()).is_some() && indent_of(next) <= indent && !introduces;
            !next.trim().is_empty()
                && !next.trim().starts_with('#')
                && !is_sibling
                && marked(next).is_none()
                && !is_labelled(next)
        };
        while let Some(next) = lines.next_if(|next| next.is_some_and(continues)).flatten() {
            conclusion.text += &format!("\n{}", next.trim());
        }
        conclusion.text = conclusion.text.trim().to_owned();
        let gist = conclusion.text.trim_matches(|c: char| !c.is_alphanumeric()).to_lowercase();
        if !NON_ANSWERS.contains(&gist.as_str()) && !conclusion.text.ends_with(['?', ':']) {
            found.push(conclusion);
        }
    }
    found
}

/// The message's lines, with `None` for those of code blocks and quotations.
fn own_lines(body: &str) -> Vec<Option<&str>> {
    let mut foreign = Parser::new(body)
        .into_offset_iter()
        .filter_map(|(event, range)| {
            matches!(event, Event::Start(Tag::CodeBlock(_) | Tag::BlockQuote(_))).then_some(range)
        })
        .peekable();
    let own = |line: &'_ str| {
        let start = line.as_ptr().addr() - body.as_ptr().addr();
        while foreign.next_if(|range| range.end <= start + indent_of(line)).is_some() {}
        foreign.peek().is_none_or(|range| range.start >= start + line.len())
    };
    body.lines().zip(body.lines().map(own)).map(|(line, is_own)| is_own.then_some(line)).collect()
}

fn indent_of(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

/// Whether the line starts with a label of its own that is about the work in hand.
fn is_labelled(line: &str) -> bool {
    let label = line
        .split_once(':')
        .map(|(label, _)| label.trim_matches(|c: char| !c.is_alphanumeric()).to_lowercase());
    label.is_some_and(|label| {
        ["next", "next steps", "todo", "status", "owner", "question"].contains(&label.as_str())
    })
}

fn marked(line: &str) -> Option<Conclusion> {
    const EMPHASIS: [char; 2] = ['*', '_'];
    let line = line.trim();
    let unheaded = line.trim_start_matches('#').trim_start();
    let text = without_bullet(unheaded).unwrap_or(unheaded);
    let is_heading =
        unheaded.len() < line.len() || (text.starts_with("**") && text.ends_with("**"));
    let (label, rest) = text.split_once([':', '：']).or(is_heading.then_some((text, "")))?;

    let name: String =
        label.trim().trim_matches(EMPHASIS).trim().nfc().flat_map(char::to_lowercase).collect();
    let &(_, kind, explains_subject) =
        MARKERS.iter().find(|(marker, ..)| *marker == name.replace('-', " "))?;
    // Emphasis that the label opens ends just after the colon, or else somewhere in the text.
    let opened = &label[..label.len() - label.trim_start_matches(EMPHASIS).len()];
    let text = if opened.is_empty() || label.trim_end().ends_with(EMPHASIS) {
        rest.into()
    } else {
        rest.replacen(opened, "", 1)
    };
    let mut text = text.trim().to_owned();
    // A heading is a sentence of its own, whatever follows it.
    if unheaded.len() < line.len() && text.ends_with(char::is_alphanumeric) {
        text.push('.');
    }
    Some(Conclusion { kind, explains_subject, text })
}
