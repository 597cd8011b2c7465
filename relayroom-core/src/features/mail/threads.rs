use super::search;
use crate::base::page::{Cursor, Page};
use crate::base::{View, schema};
use crate::{Result, ThreadId, Time};
use relayroom_store::records::{Thread, ThreadStatus};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::cmp::Reverse;

const PER_PAGE: usize = 50;

/// The project's threads, most recently changed first.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct ThreadsRequest {
    /// Only these.
    #[serde(default)]
    #[schemars(schema_with = "schema::thread_status", description = "")]
    pub status: Option<ThreadStatus>,
    /// Only those with these words, best first.
    pub q: Option<String>,
    /// The last nextCursor.
    #[schemars(description = "")]
    pub cursor: Option<String>,
}

/// A page of threads.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Threads {
    /// The threads.
    pub threads: Vec<ThreadRow>,
    /// Where the list goes on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_cursor: Option<String>,
}

/// One thread in a list.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ThreadRow {
    /// Its id.
    pub thread_id: ThreadId,
    /// Its subject.
    pub subject: String,
    /// Where it stands.
    pub status: ThreadStatus,
    /// When it last changed.
    pub updated_at: Time,
}

pub(crate) fn threads(
    view: &View<'_>,
    request: &ThreadsRequest,
    mut page: Page,
) -> Result<Threads> {
    let query = request.q.as_deref().filter(|query| !query.trim().is_empty());
    let listing = if query.is_some() { 'q' } else { 't' };
    let cursor = Cursor::parse(listing, request.cursor.as_deref())?.map(|cursor| cursor.position);
    // Each thread, with the cursor that follows it.
    let found: Vec<(u32, Thread)> = match query {
        Some(query) => {
            let ranked = search::ranked(
                view,
                &search::query(query)?,
                cursor.unwrap_or(0),
                PER_PAGE + 1,
                request.status,
            )?;
            ranked.into_iter().map(|found| (found.rank + 1, found.thread)).collect()
        }
        None => {
            let statuses = request.status.as_ref().map_or(ThreadStatus::ALL, std::slice::from_ref);
            let latest = |status| {
                Thread::BY_STATUS.is(status).before(cursor).descending().limit(PER_PAGE + 1)
            };
            let mut threads = view.gather(statuses.iter().map(latest))?;
            threads.sort_unstable_by_key(|thread| Reverse(thread.change));
            threads.into_iter().map(|thread| (thread.change, thread)).collect()
        }
    };
    let (cursors, found): (Vec<_>, Vec<_>) = found.into_iter().unzip();
    let row = |Thread { id, subject, status, updated_at, .. }| ThreadRow {
        thread_id: id,
        subject,
        status,
        updated_at,
    };
    let (threads, more) = page.fill(found.into_iter().map(row), PER_PAGE);
    Ok(Threads {
        next_cursor: more.then(|| Cursor::at(cursors[threads.len() - 1]).text(listing)),
        threads,
    })
}
