//! One top-level block of Markdown, rendered only if none of its text is lost.

use super::{Located, diff, take_element, verbatim};
use maud::{Html, html};
use pulldown_cmark::{Alignment, CodeBlockKind, Event, LinkType, Tag, TagEnd};
use std::ops::Range;

pub(super) fn render(source: &str, mut events: &[Located<'_>]) -> Option<Html> {
    let (first, whole) = events.first()?.clone();
    let is_paragraph = first == Event::Start(Tag::Paragraph);
    let mut block = Block { source, is_paragraph, covered: whole.start, events: Vec::new() };
    while let Some((event, range)) = events.first() {
        match as_a_whole(source, events) {
            Some(html) => {
                block.cover(range.clone())?;
                block.push_html(html);
                take_element(&mut events);
            }
            None => {
                block.add(event, range.clone())?;
                events = &events[1..];
            }
        }
    }
    block.cover(whole.end..whole.end)?;
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, block.events.into_iter());
    Some(Html::from_already_escaped(html))
}

/// The element that starts the `events`, if it is of a kind that is written out from its source.
fn as_a_whole(source: &str, mut events: &[Located<'_>]) -> Option<Html> {
    let (Event::Start(tag), range) = events.first()? else { return None };
    let written = &source[range.clone()];
    Some(match tag {
        // It may as well be a script's comment, so it keeps its signs.
        Tag::Heading { .. } => html! { p.title { (written.trim_end()) } },
        Tag::HtmlBlock => verbatim(written),
        Tag::CodeBlock(CodeBlockKind::Fenced(language)) => {
            let code = text_of(take_element(&mut events));
            let is_diff = ["diff", "patch"].contains(&&**language) || diff::is_diff(&code);
            html! {
                @if is_diff {
                    (diff::render(&code))
                } @else {
                    pre data-language=(&**language) { code { (code) } }
                }
            }
        }
        Tag::Link { link_type: LinkType::Autolink, dest_url, .. } if is_web(dest_url) => {
            html! { a href=(&**dest_url) { (&**dest_url) } }
        }
        // An image would tell its server who read the message, so it is only a link.
        Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. } if is_web(dest_url) => {
            html! { a href=(&**dest_url) title=(&**dest_url) { (written) } }
        }
        Tag::Link { .. } | Tag::Image { .. } => html! { (written) },
        _ => return None,
    })
}

fn text_of(events: &[Located<'_>]) -> String {
    let texts = events.iter().filter_map(|(event, _)| match event {
        Event::Text(text) => Some(&**text),
        _ => None,
    });
    texts.collect()
}

fn is_web(url: &str) -> bool {
    ["https://", "http://"].iter().any(|scheme| url.starts_with(scheme))
}

/// Each method gives `None` if the block cannot be rendered without a loss.
struct Block<'a> {
    source: &'a str,
    is_paragraph: bool,
    /// The source up to here is accounted for.
    covered: usize,
    events: Vec<Event<'a>>,
}

impl<'a> Block<'a> {
    fn add(&mut self, event: &Event<'a>, range: Range<usize>) -> Option<()> {
        let written = &self.source[range.clone()];
        match event {
            // The source has entities as they were typed.
            Event::Text(_) | Event::Html(_) | Event::InlineHtml(_) => self.copy(range)?,
            Event::Code(_) => {
                self.cover(range)?;
                self.events.push(event.clone());
            }
            Event::SoftBreak | Event::HardBreak => self.break_line(range)?,
            Event::Start(Tag::Item) => self.start_item(range)?,
            // Alignment would be an inline style, which the content security policy forbids.
            Event::Start(Tag::Table(columns)) => {
                self.events.push(Event::Start(Tag::Table(vec![Alignment::None; columns.len()])));
            }
            Event::Start(Tag::CodeBlock(_)) => return None,
            Event::Start(Tag::BlockQuote(_)) if written.starts_with(">>") => return None,
            Event::Start(tag) if let Some(width) = self.doubtful_marks(tag.to_end(), &range) => {
                self.copy(range.start..range.start + width)?;
            }
            Event::End(tag) if let Some(width) = self.doubtful_marks(*tag, &range) => {
                self.copy(range.end - width..range.end)?;
            }
            _ => self.events.push(event.clone()),
        }
        Some(())
    }

    /// How wide an emphasis's marks are, if they may be text, as in `__init__.py` or `a*b*c`.
    fn doubtful_marks(&self, tag: TagEnd, range: &Range<usize>) -> Option<usize> {
        let written = &self.source[range.clone()];
        let width = match tag {
            TagEnd::Strong => 2,
            TagEnd::Strikethrough if written.starts_with("~~") => 2,
            TagEnd::Emphasis | TagEnd::Strikethrough => return Some(1),
            _ => return None,
        };
        let joins = |c: char| c.is_ascii_alphanumeric() || "/_\\".contains(c);
        let is_in_a_word = self.source[..range.start].ends_with(joins)
            || self.source[range.end..].starts_with(joins);
        let inner = &written[width..written.len() - width];
        let is_glob = inner.starts_with(['/', '.']) || inner.ends_with('/');
        (written.starts_with('_') || is_in_a_word || is_glob).then_some(width)
    }

    fn start_item(&mut self, range: Range<usize>) -> Option<()> {
        let item = self.source[range.clone()].trim_start();
        if item.starts_with('+') {
            return None;
        }
        let rest = item.trim_start_matches(|c: char| c.is_ascii_digit());
        let number = &item[..item.len() - rest.len()];
        self.cover(range.start..range.end - rest.len())?;
        let start = if number.is_empty() { "<li>".into() } else { format!("<li value={number}>") };
        self.events.push(Event::InlineHtml(start.into()));
        Some(())
    }

    /// Keeps a `\` at the line's end and, in a plain paragraph, the next line's indentation.
    fn break_line(&mut self, range: Range<usize>) -> Option<()> {
        let (written, next) = (&self.source[range.clone()], &self.source[range.end..]);
        let indentation = next.len() - next.trim_start_matches([' ', '\t']).len();
        let indentation = if self.is_paragraph { &next[..indentation] } else { "" };
        self.cover(range)?;
        self.push_html(html! { (written.trim()) br; (indentation) });
        Some(())
    }

    fn copy(&mut self, range: Range<usize>) -> Option<()> {
        self.cover(range.clone())?;
        self.events.push(Event::Text(self.source[range].into()));
        Some(())
    }

    /// Moves on to the end of `range`. What is passed over before it may be only layout.
    fn cover(&mut self, range: Range<usize>) -> Option<()> {
        let passed = self.source.get(self.covered..range.start).unwrap_or_default();
        if passed.contains(char::is_alphanumeric) {
            return None;
        } else if passed.ends_with('\\') {
            self.events.push(Event::Text("\\".into()));
        }
        self.covered = self.covered.max(range.end);
        Some(())
    }

    fn push_html(&mut self, html: Html) {
        self.events.push(Event::InlineHtml(html.into_string().into()));
    }
}
