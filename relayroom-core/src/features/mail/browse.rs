//! Threads as a person browses them. What a list reads does not grow with the room's history.

use super::search::{self, Found};
use super::{people, task, threads::has_tag};
use crate::base::View;
use crate::base::text::{self, Query};
use crate::{Name, Result, ThreadId, Time};
use relayroom_store::records::{Message, Task, Thread, ThreadStatus, WaitReason};
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

/// The most threads that are tested for one list, against the filters that no index serves.
const PATIENCE: usize = 1_500;

/// Which threads to list. A thread must pass every filter that is given.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ThreadFilter {
    /// Those with these words, best first. Otherwise the latest changed come first.
    pub words: Option<String>,
    /// Those with this status.
    pub status: Option<ThreadStatus>,
    /// Those that this part takes part in.
    pub part: Option<Name>,
    /// Those with this tag, in any case.
    pub tag: Option<String>,
    /// Those that wait for a person.
    pub waiting: bool,
    /// Those in which a result is owed.
    pub owed: bool,
    /// The last list's [`next`](ThreadList::next).
    pub cursor: Option<u32>,
}

/// Some of the threads that pass a [`ThreadFilter`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ThreadList {
    /// The threads. Where few pass among many, there can be fewer than asked for, and yet more.
    pub threads: Vec<ListedThread>,
    /// Where the list goes on.
    pub next: Option<u32>,
}

/// One thread of a [`ThreadList`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ListedThread {
    /// Its id.
    pub id: ThreadId,
    /// Its subject.
    pub subject: String,
    /// Where it stands.
    pub status: ThreadStatus,
    /// Its starter's labels.
    pub tags: Vec<String>,
    /// Everyone who wrote in it or was written to. The starter is first.
    pub participants: Vec<Name>,
    /// How many messages it has.
    pub length: u32,
    /// When it last changed.
    pub updated_at: Time,
    /// Those who owe a result.
    pub owed_by: Vec<Name>,
    /// Why it waits for a person, if it does.
    pub waits: Option<WaitReason>,
    /// Its best match for the filter's words.
    pub hit: Option<Excerpt>,
}

/// A line of a message.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Excerpt {
    /// The message's place in its thread.
    pub position: u32,
    /// Its sender.
    pub from: Name,
    /// The words around a match, or else its first.
    pub text: String,
}

pub(crate) fn browse(view: &View<'_>, filter: &ThreadFilter, limit: usize) -> Result<ThreadList> {
    let query = filter.words.as_deref().and_then(search::query);
    let waiting = people::waiting_threads(view)?;
    let mut among = filter.waiting.then(|| waiting.keys().copied().collect::<BTreeSet<_>>());
    if filter.owed {
        let tasks = view.all(Task::KEY)?;
        let owed = tasks.iter().map(|task| task.thread);
        among = Some(owed.filter(|id| !filter.waiting || waiting.contains_key(id)).collect());
    }
    let (found, next) = find(view, filter, query.as_ref(), among.as_ref(), limit)?;

    let tasks = view.gather(found.iter().map(|it| Task::KEY.is(&it.thread.id)))?;
    let listed = |Found { thread, position, .. }| {
        let waiting = waiting.get(&thread.id).into_iter().flatten();
        Ok(ListedThread {
            hit: query.as_ref().map_or(Ok(None), |it| excerpt(view, thread.id, position, it))?,
            waits: waiting.map(|it| it.reason.unwrap_or(WaitReason::Question)).min(),
            owed_by: task::debtors(&tasks, thread.id),
            id: thread.id,
            subject: thread.subject,
            status: thread.status,
            tags: thread.tags,
            participants: thread.participants,
            length: thread.length,
            updated_at: thread.updated_at,
        })
    };
    Ok(ThreadList { threads: found.into_iter().map(listed).collect::<Result<_>>()?, next })
}

/// Up to `limit` threads, and the cursor that follows them.
fn find(
    view: &View<'_>,
    filter: &ThreadFilter,
    query: Option<&Query>,
    among: Option<&BTreeSet<ThreadId>>,
    limit: usize,
) -> Result<(Vec<Found>, Option<u32>)> {
    let ThreadFilter { status, cursor, .. } = *filter;
    let is_wanted = |thread: &Thread| {
        status.is_none_or(|status| status == thread.status)
            && among.is_none_or(|ids| ids.contains(&thread.id))
            && filter.part.as_ref().is_none_or(|part| thread.participants.contains(part))
            && filter.tag.as_ref().is_none_or(|tag| has_tag(thread, tag))
    };
    let (mut found, stop) = match among {
        // However old these are, they are found at once.
        Some(ids) if query.is_none() && ids.len() < PATIENCE => {
            let mut threads = view.gather(ids.iter().map(|id| Thread::KEY.is(id)))?;
            threads.retain(|it| is_wanted(it) && cursor.is_none_or(|cursor| it.change < cursor));
            threads.sort_unstable_by_key(|thread| Reverse(thread.change));
            let found = |thread: Thread| Found { next: thread.change, thread, position: 0 };
            (threads.into_iter().map(found).collect(), None)
        }
        _ => search::find_where(view, query, cursor, limit + 1, status, PATIENCE, is_wanted)?,
    };
    if found.len() <= limit {
        return Ok((found, stop));
    }
    found.truncate(limit);
    let next = found.last().map(|last| last.next);
    Ok((found, next))
}

/// How the most pressing message begins, in each of these threads that waits for a person.
pub(crate) fn waiting_excerpts(
    view: &View<'_>,
    threads: &[ThreadId],
) -> Result<BTreeMap<ThreadId, Excerpt>> {
    let mut excerpts = BTreeMap::new();
    for (id, waiting) in people::waiting_threads(view)? {
        if threads.contains(&id)
            && let Some(pressing) = waiting.iter().min_by_key(|it| it.reason)
            && let Some(excerpt) = excerpt(view, id, pressing.position, &Query::default())?
        {
            excerpts.insert(id, excerpt);
        }
    }
    Ok(excerpts)
}

fn excerpt(
    view: &View<'_>,
    thread: ThreadId,
    position: u32,
    query: &Query,
) -> Result<Option<Excerpt>> {
    let message = view.first(Message::KEY.is(&thread).is(&position))?;
    Ok(message.map(|it| Excerpt { position, from: it.from, text: text::snippet(&it.body, query) }))
}
