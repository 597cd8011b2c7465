//! One search over ids, parts, threads and entries.

use crate::dashboard::Fields;
use crate::dashboard::layout::{Frame, Page};
use crate::dashboard::widgets::{badge, empty, older};
use maud::{Html, html};
use relayroom_core::knowledge::{EntryFilter, EntryRow};
use relayroom_core::mail::ThreadFilter;
use relayroom_core::roster::PartStatus;
use relayroom_core::{
    Code, EntryId, EventId, MessageId, ProposalId, Result, ThreadId, clip, reveal,
};

/// How many of one kind are shown at first, and how many more each time.
const STEP: usize = 10;
/// Threads are ranked only this far at once.
const MOST: usize = 100;
const DETAIL_CHARS: usize = 200;

struct Hit {
    url: String,
    title: String,
    badge: Html,
    detail: String,
}

pub(super) fn page(frame: &Frame, query: &Fields) -> Result<Page> {
    let text = query.optional::<String>("q")?.unwrap_or_default();
    let text = text.trim();
    if text.is_empty() {
        let hint = empty("Search for a thread, an entry, a part or an id.");
        return Ok(Page::new("/search", "Search", hint));
    }
    let shown = query.optional("shown")?.unwrap_or(STEP).clamp(STEP, MOST - STEP);
    let groups = [
        ("With this id", with_ids(frame, text)?),
        ("Parts", parts(frame, text)?),
        ("Threads", threads(frame, text, shown + 1)?),
        ("Knowledge", entries(frame, text, shown + 1)?),
    ];
    let more = [("q", Some(text.into())), ("shown", Some((shown + STEP).to_string()))];
    let body = html! {
        @if groups.iter().all(|(_, hits)| hits.is_empty()) {
            (empty("No thread, entry, part or id matches."))
        }
        @for (name, hits) in groups.iter().filter(|(_, hits)| !hits.is_empty()) {
            @let id = name.replace(' ', "-");
            section id=(id) {
                h2 { (name) }
                div.list { @for hit in hits.iter().take(shown) { (item(hit)) } }
                @if hits.len() > shown && shown + STEP < MOST {
                    (older(Some(format!("{}#{id}", frame.link_with("/search", &more)))))
                } @else if hits.len() > shown {
                    p.more.meta { "These are the best " (shown) ". Add a word to narrow it." }
                }
            }
        }
    };
    let title = format!("Search for “{}”", reveal(&clip(text, 60)));
    Ok(Page { search: Some(text.into()), ..Page::new("/search", title, body) })
}

fn item(hit: &Hit) -> Html {
    html! {
        div.item data-row=(hit.url) {
            div.entry {
                div.heading {
                    a href=(hit.url) { (reveal(&hit.title)) }
                    span { (hit.badge) }
                }
                p.meta { (reveal(&clip(&hit.detail, DETAIL_CHARS))) }
            }
        }
    }
}

/// A list of what the ids in the text name, if they name anything.
pub(super) fn list_by_ids(frame: &Frame, text: &str) -> Result<Option<Html>> {
    let hits = with_ids(frame, text)?;
    Ok((!hits.is_empty()).then(|| html! { div.list { @for hit in &hits { (item(hit)) } } }))
}

/// What each id in the text names. It may have been copied with the words around it.
fn with_ids(frame: &Frame, text: &str) -> Result<Vec<Hit>> {
    let text = text.to_ascii_lowercase();
    let mut hits: Vec<Hit> = Vec::new();
    for word in text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_') {
        match with_id(frame, word) {
            Ok(hit) => hits.extend(hit.filter(|hit| hits.iter().all(|it| it.url != hit.url))),
            Err(error) if error.code == Code::NotFound => {}
            Err(error) => return Err(error),
        }
    }
    Ok(hits)
}

fn with_id(frame: &Frame, word: &str) -> Result<Option<Hit>> {
    let me = &frame.me;
    Ok(if let Ok(id) = word.parse::<EntryId>() {
        me.entries_by_id(vec![id]).wait()?.pop().map(|entry| entry_hit(frame, entry))
    } else if let Ok(id) = word.parse::<ThreadId>() {
        Some(Hit { url: frame.thread_url(id), ..message_hit(frame, id, 0)? })
    } else if let Ok(id) = word.parse::<MessageId>() {
        let place = me.place_of(id).wait()?;
        place.map(|(thread, position)| message_hit(frame, thread, position)).transpose()?
    } else if let Ok(id) = word.parse::<ProposalId>() {
        let proposal = me.proposal(id).wait()?;
        let title = super::proposals::title(&proposal);
        let url = frame.proposal_url(id);
        Some(Hit { url, title, badge: badge(proposal.status), detail: proposal.body })
    } else if let Ok(id) = word.parse::<EventId>() {
        let next = EventId::new(id.number() + 1, 0);
        me.events(Some(next), 1).wait()?.pop().filter(|it| it.id == id).map(|event| Hit {
            url: frame.link(format_args!("/events?before={next}")),
            title: format!("{}: {}", event.part, event.kind),
            badge: badge("event"),
            detail: event.detail.map(|detail| detail.to_string()).unwrap_or_default(),
        })
    } else {
        None
    })
}

fn message_hit(frame: &Frame, id: ThreadId, position: u32) -> Result<Hit> {
    let end = position + 1;
    let mut conversation = frame.me.conversation(id, Some(end), 1).wait()?;
    let message = conversation.messages.pop().map(|(message, _)| message);

    Ok(Hit {
        url: frame.message_url(id, position),
        title: conversation.thread.subject,
        badge: badge(conversation.thread.status),
        detail: message.map(|it| it.body).unwrap_or_default(),
    })
}

fn parts(frame: &Frame, text: &str) -> Result<Vec<Hit>> {
    let text = text.trim_start_matches('@').to_lowercase();
    let mut parts = frame.me.parts().wait()?;
    parts.retain(|part| part.name.as_str().contains(&text));
    parts.sort_by_key(|part| (part.name.as_str() != text, part.status));
    let hits = parts.into_iter().map(|part| Hit {
        url: frame.part_url(&part.name),
        title: part.name.to_string(),
        badge: html! { @if part.status != PartStatus::Active { (badge(part.status)) } },
        detail: part.client.map_or("offline".into(), |it| format!("online in {}", it.name)),
    });
    Ok(hits.collect())
}

fn threads(frame: &Frame, text: &str, count: usize) -> Result<Vec<Hit>> {
    let filter = ThreadFilter { words: Some(text.into()), ..ThreadFilter::default() };
    let hits = frame.me.threads(filter, count).wait()?.threads.into_iter().map(|thread| Hit {
        url: frame.hit_url(&thread),
        title: thread.subject,
        badge: badge(thread.status),
        detail: thread.hit.map(|hit| hit.text).unwrap_or_default(),
    });
    Ok(hits.collect())
}

fn entries(frame: &Frame, text: &str, count: usize) -> Result<Vec<Hit>> {
    let filter =
        EntryFilter { query: Some(text.into()), limit: Some(count), ..EntryFilter::default() };
    let entries = frame.me.entries(filter).wait()?;
    Ok(entries.into_iter().map(|entry| entry_hit(frame, entry)).collect())
}

fn entry_hit(frame: &Frame, entry: EntryRow) -> Hit {
    Hit {
        url: frame.entry_url(entry.id),
        title: if entry.purged { "(purged)".into() } else { entry.title },
        badge: badge(entry.state),
        detail: entry.body,
    }
}
