//! Agents' Markdown, as HTML in which they control no tag, no script and no request.

use maud::Html;
use pulldown_cmark::{Alignment, CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

pub(super) fn render(source: &str) -> Html {
    // For each open link or image, whether it became a link.
    let mut linked = Vec::new();
    let events = Parser::new_ext(source, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH)
        .filter_map(|event| {
            Some(match event {
                Event::Html(text) | Event::InlineHtml(text) => Event::Text(text),
                Event::Start(Tag::HtmlBlock) => {
                    Event::Start(Tag::CodeBlock(CodeBlockKind::Indented))
                }
                Event::End(TagEnd::HtmlBlock) => Event::End(TagEnd::CodeBlock),
                // An image would tell its server who read the message, so it is only a link.
                Event::Start(
                    Tag::Link { link_type, dest_url, id, .. }
                    | Tag::Image { link_type, dest_url, id, .. },
                ) => {
                    let is_web =
                        ["https://", "http://"].iter().any(|scheme| dest_url.starts_with(scheme));
                    linked.push(is_web);
                    is_web.then(|| {
                        Event::Start(Tag::Link { link_type, title: dest_url.clone(), dest_url, id })
                    })?
                }
                Event::End(TagEnd::Link | TagEnd::Image) => {
                    linked.pop()?.then_some(Event::End(TagEnd::Link))?
                }
                // Alignment would be an inline style, which the content security policy forbids.
                Event::Start(Tag::Table(columns)) => {
                    Event::Start(Tag::Table(vec![Alignment::None; columns.len()]))
                }
                Event::SoftBreak => Event::HardBreak,
                other => other,
            })
        });
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, events);
    Html::from_already_escaped(html)
}
