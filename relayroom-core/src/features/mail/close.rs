use super::delivery;
use super::thread::{is_finished, touch_thread};
use crate::base::{Actor, Change, schema};
use crate::features::knowledge::{self, Draft};
use crate::features::wake;
use crate::{Code, EntryId, Error, Result, ThreadId};
use relayroom_store::records::{Kind, Origin, ThreadStatus};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// End a thread you took part in. Add a lesson if it taught something that others should know.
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
    pub title: String,
    /// What to do, and why.
    pub body: String,
    /// What sort it is.
    #[schemars(schema_with = "schema::kind", description = "")]
    pub kind: Kind,
}

impl Lesson {
    /// A lesson of this kind.
    pub fn new(kind: Kind, title: impl Into<String>, body: impl Into<String>) -> Self {
        Self { title: title.into(), body: body.into(), kind }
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
}

/// What became of a [`Lesson`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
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
        }
    }
    let draft =
        |lesson: Lesson| Draft::new(Origin::Lesson, lesson.kind, &lesson.title, &lesson.body);
    let lesson = request.lesson.map(draft).transpose()?;

    // Setting a thread aside does not answer it, so it stays before the members.
    if me.member.is_none() || is_finished(status) || thread.is_quiet() {
        delivery::read_thread(change, me, id)?;
    }
    if me.member.is_some() {
        wake::revive(change, &mut thread);
        change.put(&thread)?;
    }
    let mut extracted = Vec::new();
    if thread.status != status {
        thread.status = status;
        touch_thread(change, &mut thread)?;
        if status == ThreadStatus::Closed && lesson.is_none() {
            extracted = knowledge::extract(change, &thread)?;
        }
    }
    let lesson =
        lesson.map(|draft| record(change, me, Draft { thread: Some(id), ..draft })).transpose()?;
    Ok(Closed { thread_id: id, status, lesson, extracted })
}

/// A lesson over the rate limit does not keep its thread open.
fn record(change: &mut Change<'_>, me: &Actor, draft: Draft) -> Result<LessonOutcome> {
    match knowledge::write(change, me, draft) {
        Ok(learned) => {
            Ok(LessonOutcome { recorded: true, id: Some(learned.id), reason: learned.remark() })
        }
        Err(Error { code: Code::RateLimited, message, .. }) => {
            Ok(LessonOutcome { recorded: false, id: None, reason: Some(message) })
        }
        Err(other) => Err(other),
    }
}
