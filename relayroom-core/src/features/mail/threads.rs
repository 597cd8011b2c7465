use super::{search, task};
use crate::base::page::{Cursor, Page};
use crate::base::{Actor, View, schema};
use crate::features::roster;
use crate::{Name, Result, ThreadId, Time};
use relayroom_store::records::{Part, Task, Thread, ThreadStatus};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

const PER_PAGE: usize = 50;

/// Threads, most recently changed first, and who owes a result in each.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct ThreadsRequest {
    /// Only these.
    #[serde(default)]
    #[schemars(schema_with = "schema::thread_status", description = "")]
    pub status: Option<ThreadStatus>,
    /// Only those with these words, best first.
    pub q: Option<String>,
    /// Only those that the caller takes part in.
    #[serde(default)]
    #[schemars(description = "")]
    pub mine: bool,
    /// Only those that this part takes part in.
    #[schemars(description = "")]
    pub part: Option<String>,
    /// Only those with this tag, in any case.
    #[schemars(description = "")]
    pub tag: Option<String>,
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
    /// Everyone who wrote in it or was written to.
    #[serde(default)]
    pub participants: Vec<Name>,
    /// Its starter's labels.
    #[serde(default)]
    pub tags: Vec<String>,
    /// Who last wrote in it.
    pub last_writer: Option<Name>,
    /// Those who owe a result.
    #[serde(default)]
    pub owed_by: Vec<Name>,
    /// Whether its lists of parts were cut to fit.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub shortened: bool,
}

pub(crate) fn threads(
    view: &View<'_>,
    me: &Actor,
    request: &ThreadsRequest,
    mut page: Page,
) -> Result<Threads> {
    let query = request.q.as_deref().and_then(search::query);
    let listing = if query.is_some() { 'q' } else { 't' };
    let cursor = Cursor::parse(listing, request.cursor.as_deref())?.map(|cursor| cursor.position);
    let part = given(&request.part).map(|part| participant(view, part)).transpose()?;
    let tag = given(&request.tag);
    let is_wanted = |thread: &Thread| {
        let mut parts = part.iter().chain(request.mine.then_some(&me.part));
        parts.all(|part| thread.participants.contains(part))
            && tag.is_none_or(|tag| has_tag(thread, tag))
    };
    let (count, status) = (PER_PAGE + 1, request.status);
    let (found, _) =
        search::find_where(view, query.as_ref(), cursor, count, status, usize::MAX, is_wanted)?;
    let (cursors, found): (Vec<_>, Vec<_>) =
        found.into_iter().take(PER_PAGE + 1).map(|it| (it.next, it.thread)).unzip();

    let tasks = view.gather(found.iter().map(|thread| Task::KEY.is(&thread.id)))?;
    let row = move |mut thread: Thread| {
        let mut owed_by = task::debtors(&tasks, thread.id);
        ThreadRow {
            shortened: page.shorten(&mut thread.participants) | page.shorten(&mut owed_by),
            thread_id: thread.id,
            subject: thread.subject,
            status: thread.status,
            updated_at: thread.updated_at,
            participants: thread.participants,
            tags: thread.tags,
            last_writer: thread.last_writer,
            owed_by,
        }
    };
    let (threads, more) = page.fill(found.into_iter().map(row), PER_PAGE);
    Ok(Threads {
        next_cursor: more.then(|| Cursor::at(cursors[threads.len() - 1]).text(listing)),
        threads,
    })
}

pub(super) fn has_tag(thread: &Thread, tag: &str) -> bool {
    thread.tags.iter().any(|it| it.to_lowercase() == tag.to_lowercase())
}

fn given(filter: &Option<String>) -> Option<&str> {
    filter.as_deref().map(str::trim).filter(|text| !text.is_empty())
}

/// A part that has left still has its threads, but a mistyped name is refused.
fn participant(view: &View<'_>, text: &str) -> Result<Name> {
    let name = roster::parse_name(text.trim_start_matches('@'))?;
    if !name.is_human() && view.first(Part::KEY.is(&name))?.is_none() {
        return Err(roster::unknown(view, text, "is not a part of this project"));
    }
    Ok(name)
}
