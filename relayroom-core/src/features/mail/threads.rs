use super::search;
use crate::base::page::{Cursor, Page};
use crate::base::{View, schema};
use crate::{Result, ThreadId, Time};
use relayroom_store::records::{Thread, ThreadStatus};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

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
    let query = request.q.as_deref().and_then(search::query);
    let listing = if query.is_some() { 'q' } else { 't' };
    let cursor = Cursor::parse(listing, request.cursor.as_deref())?.map(|cursor| cursor.position);
    let found = search::find(view, query.as_ref(), cursor, PER_PAGE + 1, request.status)?;
    let (cursors, found): (Vec<_>, Vec<_>) =
        found.into_iter().map(|it| (it.next, it.thread)).unzip();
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
