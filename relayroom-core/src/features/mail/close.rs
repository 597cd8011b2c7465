use super::delivery;
use super::thread::{is_finished, touch_thread};
use crate::base::{Actor, Change, schema};
use crate::features::knowledge::{self, Draft, Fate, LearnRequest, State};
use crate::features::wake;
use crate::{Code, EntryId, Error, Result, ThreadId, Time, clip};
use relayroom_store::records::{FileMark, Kind, Origin, Task, Thread, ThreadStatus};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A result names so many of the conclusions that one reason held back, so that it stays short.
const MAX_NAMED: usize = 5;
const NAMED_CHARS: usize = 80;

/// End a thread you took part in. Add a lesson if it taught one.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CloseRequest {
    /// The thread.
    #[schemars(with = "String", description = "")]
    pub thread_id: ThreadId,
    /// Default closed.
    #[serde(default)]
    #[schemars(schema_with = "schema::closing_status")]
    pub status: Option<ThreadStatus>,
    /// As for learn.
    pub lesson: Option<Lesson>,
}

impl CloseRequest {
    /// Closes the thread, with no lesson.
    pub fn new(thread_id: ThreadId) -> Self {
        Self { thread_id, status: None, lesson: None }
    }
}

/// What a thread taught.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Lesson {
    /// One line.
    #[schemars(description = "")]
    pub title: String,
    /// What to do, and why.
    #[schemars(description = "")]
    pub body: String,
    /// What sort it is.
    #[schemars(schema_with = "schema::kind", description = "")]
    pub kind: Kind,
    /// The tasks and symptoms for which another agent will need it.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(description = "")]
    pub when: Option<String>,
    /// Files that it is about, relative to the repository.
    #[serde(default)]
    #[schemars(description = "")]
    pub paths: Vec<String>,
    /// More such files, with their hashes. A [`Checkout`](crate::files::Checkout) moves
    /// `paths` here.
    #[serde(default)]
    #[schemars(skip)]
    pub files: Vec<FileMark>,
}

impl Lesson {
    /// A lesson of this kind.
    pub fn new(kind: Kind, title: impl Into<String>, body: impl Into<String>) -> Self {
        Self {
            title: title.into(),
            body: body.into(),
            kind,
            when: None,
            paths: Vec::new(),
            files: Vec::new(),
        }
    }

    fn draft(self) -> Result<Draft> {
        let Self { title, body, kind, when, paths, files } = self;
        let request = LearnRequest { when, paths, files, ..LearnRequest::new(kind, title, body) };
        Ok(Draft { origin: Origin::Lesson, ..request.draft()? })
    }
}

/// The result of `close`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Closed {
    /// The thread.
    pub thread_id: ThreadId,
    /// Its status now.
    pub status: ThreadStatus,
    /// What became of the lesson.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lesson: Option<LessonOutcome>,
    /// Candidates made from the conclusions that the thread's messages mark.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub extracted: Vec<EntryId>,
    /// The conclusions that are no candidates, or not yet.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub not_extracted: Vec<NotExtracted>,
}

/// Conclusions that one reason kept from becoming candidates.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct NotExtracted {
    /// How many.
    pub count: u32,
    /// How the first few begin.
    pub titles: Vec<String>,
    /// Why.
    pub reason: String,
    /// From when they will become candidates by themselves, if they will.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub deferred_until: Option<Time>,
}

/// What became of a [`Lesson`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct LessonOutcome {
    /// Whether an entry now holds it.
    pub recorded: bool,
    /// That entry.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<EntryId>,
    /// Why it was not recorded, or not as given.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// From when it will become a candidate by itself, if a rate limit holds it back.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub deferred_until: Option<Time>,
    /// Those of its paths that are not in the writer's worktree.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub missing: Vec<String>,
}

pub(crate) fn close(change: &mut Change<'_>, me: &Actor, request: CloseRequest) -> Result<Closed> {
    let mut thread = change.thread(request.thread_id)?;
    let (id, status) = (thread.id, request.status.unwrap_or(ThreadStatus::Closed));
    if me.member.is_none() {
        if !is_finished(status) && status != ThreadStatus::Holding {
            return Err(Error::invalid("status must be closed, canceled or holding"));
        } else if !thread.participants.contains(&me.part) {
            return Err(Error::new(
                Code::Forbidden,
                format!("only those who took part in {id}, and members, may change its status"),
            ));
        } else if is_finished(thread.status) && thread.status != status {
            return Err(Error::new(
                Code::Conflict,
                format!("thread {id} is already {}; only a member can change that", thread.status),
            ));
        } else if thread.held_by.is_some() && thread.status != status {
            return Err(Error::new(
                Code::Conflict,
                format!("a member has put thread {id} on hold; only a member can change that"),
            ));
        }
    }
    let lesson = request.lesson.map(Lesson::draft).transpose()?;

    // Setting a thread aside does not answer it, so it stays before the members.
    if me.member.is_none() || is_finished(status) || thread.is_quiet() {
        delivery::read_thread(change, me, id)?;
    }
    let is_repeat = thread.status == status;
    let is_revived = me.member.is_some() && thread.is_quiet();
    if me.member.is_some() {
        wake::revive(change, &mut thread);
        thread.held_by = me.member.clone().filter(|_| status == ThreadStatus::Holding);
        change.put(&thread)?;
    }
    if !is_repeat || is_revived {
        thread.status = status;
        touch_thread(change, &mut thread)?;
    }

    if is_finished(status) {
        change.delete(Task::KEY.is(&id))?;
    }

    // The lesson goes first, so that it is the last to be held back by a limit.
    let lesson = lesson.map(|draft| record(change, me, id, draft)).transpose()?;
    let mut closed =
        Closed { thread_id: id, status, lesson, extracted: Vec::new(), not_extracted: Vec::new() };
    if status == ThreadStatus::Closed {
        conclude(change, &thread, is_repeat, &mut closed)?;
    }
    Ok(closed)
}

/// A lesson over the rate limit does not keep its thread open.
fn record(
    change: &mut Change<'_>,
    me: &Actor,
    thread: ThreadId,
    draft: Draft,
) -> Result<LessonOutcome> {
    let (id, reason, deferred_until) = match knowledge::write_or_defer(change, me, thread, draft)? {
        Fate::Written(learned) => (Some(learned.id), learned.remark(), None),
        Fate::Held { reason, until } => (None, Some(reason), until),
    };
    Ok(LessonOutcome { recorded: id.is_some(), id, reason, deferred_until, missing: Vec::new() })
}

/// Writes the thread's conclusions. Closing it again reports only those that were still missing.
fn conclude(
    change: &mut Change<'_>,
    thread: &Thread,
    is_repeat: bool,
    closed: &mut Closed,
) -> Result<()> {
    for (author, draft) in knowledge::extract(change, thread)? {
        let title = clip(&draft.title, NAMED_CHARS).into_owned();
        match knowledge::write_or_defer(change, &author, thread.id, draft)? {
            Fate::Written(learned) if learned.duplicate && is_repeat => {}
            Fate::Written(learned) if learned.validation_state == State::Retired => {
                closed.leave_out(title, "an owner has retired this text".into(), None);
            }
            Fate::Written(learned) => closed.extracted.push(learned.id),
            Fate::Held { reason, until } => closed.leave_out(title, reason, until),
        }
    }
    Ok(())
}

impl Closed {
    fn leave_out(&mut self, title: String, reason: String, deferred_until: Option<Time>) {
        if let Some(group) = self.not_extracted.iter_mut().find(|it| it.reason == reason) {
            group.count += 1;
            group.titles.extend((group.titles.len() < MAX_NAMED).then_some(title));
        } else {
            let titles = vec![title];
            self.not_extracted.push(NotExtracted { count: 1, titles, reason, deferred_until });
        }
    }
}
