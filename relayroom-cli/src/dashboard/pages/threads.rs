//! The list of threads, with its filters and its search.

use super::compose;
use crate::dashboard::Fields;
use crate::dashboard::layout::{Frame, Page};
use crate::dashboard::widgets::{PER_PAGE, Tab, badge, empty, fold, older, part_picker, tabs};
use crate::output::count;
use maud::{Html, html};
use relayroom_core::mail::{ListedThread, ThreadFilter, ThreadStatus};
use relayroom_core::oversight::PartDetail;
use relayroom_core::waiting::Reason;
use relayroom_core::{Result, reveal};

pub(super) fn page(frame: &Frame, query: &Fields) -> Result<Page> {
    let filter = ThreadFilter {
        words: query.optional("q")?,
        status: query.optional("status")?,
        part: query.optional("part")?,
        tag: query.optional("tag")?,
        waiting: query.optional("waiting")?.unwrap_or(false),
        owed: query.optional("owed")?.unwrap_or(false),
        cursor: query.optional("cursor")?,
    };
    let found = frame.me.threads(filter.clone(), PER_PAGE).wait()?;
    let words = filter.words.as_deref().unwrap_or_default();
    let with_id = super::search::list_by_ids(frame, words)?;
    let parts = frame.me.parts().wait()?;
    let next =
        found.next.map(|at| link(frame, &ThreadFilter { cursor: Some(at), ..filter.clone() }));
    let if_empty = match found.next {
        Some(_) => "None among these threads. There are more to look through.",
        None if filter == ThreadFilter::default() => "Nobody has written yet.",
        None => "No thread matches.",
    };
    let body = html! {
        (fold("Start a thread", compose::new_thread(frame, &parts, None)))
        div.toolbar {
            (tabs(views(frame, &filter)))
            (filter_form(frame, &filter, &parts))
        }
        div #threads {
            @if let Some(hits) = &with_id { (hits) }
            @if with_id.is_none() || !found.threads.is_empty() {
                (list(frame, &found.threads, words, if_empty))
            }
            (older(next))
        }
    };
    Ok(Page::new("/threads", "Threads", body))
}

pub(super) fn link(frame: &Frame, filter: &ThreadFilter) -> String {
    frame.link_with("/threads", &parameters(filter))
}

fn parameters(filter: &ThreadFilter) -> [(&'static str, Option<String>); 7] {
    [
        ("status", filter.status.map(|it| it.to_string())),
        ("waiting", filter.waiting.then(|| "true".into())),
        ("owed", filter.owed.then(|| "true".into())),
        ("tag", filter.tag.clone()),
        ("part", filter.part.as_ref().map(ToString::to_string)),
        ("q", filter.words.clone()),
        ("cursor", filter.cursor.map(|it| it.to_string())),
    ]
}

/// Each keeps the search, the part and the tag.
fn views(frame: &Frame, filter: &ThreadFilter) -> Vec<Tab> {
    let current = ThreadFilter { cursor: None, ..filter.clone() };
    let all = || ThreadFilter { status: None, waiting: false, owed: false, ..current.clone() };
    let tab = |label: &str, view: ThreadFilter| Tab {
        label: label.into(),
        link: link(frame, &view),
        is_current: view == current,
    };
    let mut views = vec![
        tab("all", all()),
        tab("waiting", ThreadFilter { waiting: true, ..all() }),
        tab("tasks", ThreadFilter { owed: true, ..all() }),
    ];
    for &status in ThreadStatus::ALL {
        views.push(tab(&status.to_string(), ThreadFilter { status: Some(status), ..all() }));
    }
    views
}

fn filter_form(frame: &Frame, filter: &ThreadFilter, parts: &[PartDetail]) -> Html {
    let untagged = ThreadFilter { tag: None, cursor: None, ..filter.clone() };
    html! {
        form.filters role="search" aria-label="This list" {
            @for (name, value) in parameters(filter) {
                @if let Some(value) = value && !["part", "q", "cursor"].contains(&name) {
                    input type="hidden" name=(name) value=(value);
                }
            }
            @if let Some(tag) = &filter.tag {
                a.badge href=(link(frame, &untagged)) title="Show all tags" { (tag) " ✕" }
            }
            input type="search" name="q" value=[&filter.words] placeholder="Search threads"
                aria-label="Search threads" maxlength="500" data-key="f";
            (part_picker(parts, filter.part.as_ref()))
            button { "Filter" }
        }
    }
}

/// The `words` are marked where a thread's hit has them.
pub(super) fn list(frame: &Frame, threads: &[ListedThread], words: &str, if_empty: &str) -> Html {
    html! {
        @if threads.is_empty() {
            (empty(if_empty))
        } @else {
            div.list { @for thread in threads { (line(frame, thread, words)) } }
        }
    }
}

fn line(frame: &Frame, thread: &ListedThread, words: &str) -> Html {
    html! {
        div.item.line.waits[thread.waits.is_some()] data-row=(thread.id) {
            div.what {
                a.subject href=(frame.hit_url(thread)) { (thread.subject) }
                @if let Some(reason) = thread.waits { " " (reason_badge(reason)) }
                @for name in &thread.tags { " " (tag(frame, name)) }
                div.meta {
                    @if let Some((author, others)) = thread.participants.split_first() {
                        (frame.part_link(author)) " → " (frame.part_links(others)) " · "
                    }
                    (count(thread.length as usize, "message", "messages"))
                    @if !thread.owed_by.is_empty() {
                        " · owed by " (frame.part_links(&thread.owed_by))
                    }
                }
                @if let Some(hit) = &thread.hit {
                    p.excerpt { (hit.from) ": " (marked(&reveal(&hit.text), words)) }
                }
            }
            (badge(thread.status))
            span.meta.when { (frame.time(thread.updated_at)) }
        }
    }
}

/// Why something waits for a person.
pub(super) fn reason_badge(reason: Reason) -> Html {
    let (label, is_trouble) = match reason {
        Reason::Question => ("asks you", false),
        Reason::Answer => ("answers you", false),
        Reason::Runaway => ("ran away", true),
        Reason::Stuck => ("not answering", true),
        Reason::Withdrawn => ("withdrawn", true),
        Reason::Disputed => ("disputed", true),
        _ => ("waits", false),
    };
    html! { span.badge.warn[!is_trouble].bad[is_trouble] { (label) } }
}

pub(super) fn tag(frame: &Frame, tag: &str) -> Html {
    let filter = ThreadFilter { tag: Some(tag.into()), ..ThreadFilter::default() };
    html! { a.badge.tag href=(link(frame, &filter)) { (tag) } }
}

/// The text, with a mark on each word that starts with one of the `words`.
fn marked(text: &str, words: &str) -> Html {
    let words = words.to_lowercase();
    let words: Vec<_> =
        words.split(|c: char| !c.is_alphanumeric()).filter(|it| it.len() > 1).collect();
    html! {
        @for piece in text.split_inclusive(|c: char| !c.is_alphanumeric()) {
            @let word = piece.trim_end_matches(|c: char| !c.is_alphanumeric());
            @if words.iter().any(|it| word.to_lowercase().starts_with(it)) {
                mark { (word) } (&piece[word.len()..])
            } @else {
                (piece)
            }
        }
    }
}
