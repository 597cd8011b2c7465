use crate::base::View;
use crate::base::page::{Cursor, Page};
use crate::base::text::{self, Query};
use crate::{Result, ThreadId, limits};
use relayroom_store::records::{Corpus, Message, Thread, ThreadStatus};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::cmp::Reverse;
use std::collections::HashSet;

const DEFAULT_LIMIT: u32 = 10;
const MAX_LIMIT: u32 = 100;
/// A status with fewer threads than this is rare.
const RARE: usize = 2_000;
/// The most threads that are loaded at a time, to be filtered.
const MAX_BATCH: usize = 2_000;

/// Find past threads by words, identifiers or error text, best first.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct SearchRequest {
    /// Plain text.
    #[schemars(description = "")]
    pub query: String,
    /// Default 10.
    pub limit: Option<u32>,
    /// The last nextCursor.
    #[schemars(description = "")]
    pub cursor: Option<String>,
}

impl SearchRequest {
    /// A search for the ten best threads.
    pub fn new(query: impl Into<String>) -> Self {
        Self { query: query.into(), ..Self::default() }
    }
}

/// Threads that match a query.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Matches {
    /// The threads, best first.
    pub threads: Vec<Match>,
    /// Where the list goes on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_cursor: Option<String>,
}

/// One of the [`Matches`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Match {
    /// The thread.
    pub thread_id: ThreadId,
    /// Its subject.
    pub subject: String,
    /// Where it stands.
    pub status: ThreadStatus,
    /// The words around the match.
    pub snippet: String,
}

pub(super) struct Found {
    /// The cursor that follows it.
    pub(super) next: u32,
    pub(super) thread: Thread,
    /// The message that matches best.
    pub(super) position: u32,
}

/// `None` for a text that asks for every thread.
pub(super) fn query(text: &str) -> Option<Query> {
    (!matches!(text.trim(), "" | "*")).then(|| Query::new(text))
}

/// Like [`find`], among the threads that pass a test which no index serves. It gives up after
/// testing about `patience` threads, and then also gives the cursor at which it stopped.
pub(super) fn find_where(
    view: &View<'_>,
    query: Option<&Query>,
    mut cursor: Option<u32>,
    count: usize,
    status: Option<ThreadStatus>,
    mut patience: usize,
    is_wanted: impl Fn(&Thread) -> bool,
) -> Result<(Vec<Found>, Option<u32>)> {
    let mut found = Vec::new();
    let mut size = count;
    loop {
        let batch = find(view, query, cursor, size, status)?;
        let is_last = batch.len() < size;
        cursor = batch.last().map(|last| last.next);
        found.extend(batch.into_iter().filter(|it| is_wanted(&it.thread)));
        if is_last || found.len() >= count {
            return Ok((found, None));
        } else if patience <= size {
            return Ok((found, cursor));
        }
        patience -= size;
        // Each batch ranks the query anew, so they grow fast.
        size = (8 * size).min(MAX_BATCH).min(patience);
    }
}

/// Up to `count` threads: the best matches, or else the latest changed.
fn find(
    view: &View<'_>,
    query: Option<&Query>,
    cursor: Option<u32>,
    count: usize,
    status: Option<ThreadStatus>,
) -> Result<Vec<Found>> {
    if let Some(query) = query {
        return ranked(view, query, cursor.unwrap_or(0), count, status);
    }
    let statuses = status.as_ref().map_or(ThreadStatus::ALL, std::slice::from_ref);
    let latest = |status| Thread::BY_STATUS.is(status).before(cursor).descending().limit(count);
    let mut threads = view.gather(statuses.iter().map(latest))?;
    threads.sort_unstable_by_key(|thread| Reverse(thread.change));
    threads.truncate(count);
    Ok(threads
        .into_iter()
        .map(|thread| Found { next: thread.change, thread, position: 0 })
        .collect())
}

/// Up to `count` threads, from the rank `start` on.
fn ranked(
    view: &View<'_>,
    query: &Query,
    start: u32,
    count: usize,
    status: Option<ThreadStatus>,
) -> Result<Vec<Found>> {
    let wanted = |thread: &Thread| status.is_none_or(|status| status == thread.status);
    // With a rare status, nearly every hit would be loaded only to be passed over.
    let with_status = view.gather(status.iter().map(|it| Thread::BY_STATUS.is(it).limit(RARE)))?;
    let rare = (status.is_some() && with_status.len() < RARE)
        .then(|| with_status.iter().map(|it| it.id.number()).collect::<HashSet<_>>());
    let hits = (0..).zip(view.rank(Corpus::Mail, query)?).skip(start as usize);
    let possible =
        hits.filter(|(_, hit)| rare.as_ref().is_none_or(|it| it.contains(&hit.document)));
    let mut hits = possible.take(rare.as_ref().map_or(usize::MAX, HashSet::len));
    let mut found = Vec::new();
    while found.len() < count {
        let batch: Vec<_> = hits.by_ref().take(count - found.len()).collect();
        if batch.is_empty() {
            break;
        }
        for thread in view.gather(
            batch.iter().map(|(_, hit)| Thread::KEY.within(ThreadId::numbered(hit.document))),
        )? {
            let hit =
                batch.iter().find(|(_, hit)| hit.document == thread.id.number() && wanted(&thread));
            found.extend(hit.map(|&(rank, hit)| Found {
                next: rank + 1,
                thread,
                position: hit.passage,
            }));
        }
    }
    Ok(found)
}

pub(crate) fn search(view: &View<'_>, request: &SearchRequest, mut page: Page) -> Result<Matches> {
    let query = query(limits::present("query", &request.query)?);
    let limit = request.limit.unwrap_or(DEFAULT_LIMIT).clamp(1, MAX_LIMIT) as usize;
    let listing = if query.is_some() { 's' } else { 't' };
    let cursor = Cursor::parse(listing, request.cursor.as_deref())?.map(|cursor| cursor.position);
    let found = find(view, query.as_ref(), cursor, limit + 1, None)?;
    let query = query.unwrap_or_default();
    let messages =
        view.gather(found.iter().map(|it| Message::KEY.is(&it.thread.id).is(&it.position)))?;

    let rows = found.iter().map(|Found { thread, .. }| {
        let body =
            messages.iter().find(|message| message.thread == thread.id).map_or("", |it| &it.body);
        Match {
            thread_id: thread.id,
            subject: thread.subject.clone(),
            status: thread.status,
            snippet: text::snippet(body, &query),
        }
    });
    let (threads, more) = page.fill(rows, limit);
    Ok(Matches {
        next_cursor: more.then(|| Cursor::at(found[threads.len() - 1].next).text(listing)),
        threads,
    })
}
