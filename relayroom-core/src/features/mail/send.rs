//! What `send` and `reply` take and give.

use crate::base::text::Passage;
use crate::features::wake::Wake;
use crate::{Error, MessageId, Name, Result, ThreadId, limits};
use relayroom_store::records::{Message, Thread};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Start a thread with other parts. To continue one, use reply.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SendRequest {
    /// At most 200 characters.
    pub subject: String,
    /// Markdown, at most 256 KiB.
    #[schemars(description = "")]
    pub body: String,
    /// Names from roster, or "*" for all. Default: the main part.
    #[serde(default)]
    pub to: Vec<String>,
    /// Labels.
    #[schemars(description = "")]
    #[serde(default)]
    pub tags: Vec<String>,
    /// Only if it cannot wait.
    #[serde(default)]
    pub urgent: bool,
    /// A person must decide.
    #[serde(default)]
    pub needs_human: bool,
    /// Each recipient owes a result until it replies with done.
    #[serde(default)]
    pub task: bool,
    /// Wakes nobody.
    #[serde(default)]
    pub fyi: bool,
}

impl SendRequest {
    /// A message for the main part.
    pub fn new(subject: impl Into<String>, body: impl Into<String>) -> Self {
        Self { subject: subject.into(), body: body.into(), ..Self::default() }
    }

    /// The same message, for these parts.
    pub fn to(self, parts: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { to: parts.into_iter().map(Into::into).collect(), ..self }
    }

    /// The same message, as a task for each recipient.
    pub fn task(self) -> Self {
        Self { task: true, ..self }
    }
}

/// Answer in a thread. Marks what you were shown of it as read.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ReplyRequest {
    /// From inbox.
    #[schemars(with = "String", description = "")]
    pub thread_id: ThreadId,
    /// Markdown, at most 256 KiB.
    #[schemars(description = "")]
    pub body: String,
    /// Default: the thread's participants, or a broadcast's sender.
    #[serde(default)]
    pub to: Vec<String>,
    /// Only if it cannot wait.
    #[serde(default)]
    #[schemars(description = "")]
    pub urgent: bool,
    /// A person must decide.
    #[serde(default)]
    #[schemars(description = "")]
    pub needs_human: bool,
    /// With done and to, passes the task on.
    #[serde(default)]
    pub task: bool,
    /// Your task is finished.
    #[serde(default)]
    pub done: bool,
    /// Wakes nobody.
    #[serde(default)]
    #[schemars(description = "")]
    pub fyi: bool,
}

impl ReplyRequest {
    /// A message for the thread's participants.
    pub fn new(thread_id: ThreadId, body: impl Into<String>) -> Self {
        Self {
            thread_id,
            body: body.into(),
            to: Vec::new(),
            urgent: false,
            needs_human: false,
            task: false,
            done: false,
            fyi: false,
        }
    }

    /// The same message, for these parts.
    pub fn to(self, parts: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { to: parts.into_iter().map(Into::into).collect(), ..self }
    }

    /// The same message, as a task for each recipient.
    pub fn task(self) -> Self {
        Self { task: true, ..self }
    }

    /// The same message, as the result of the sender's task.
    pub fn done(self) -> Self {
        Self { done: true, ..self }
    }
}

/// What sort of message one is. As JSON, each is left out unless it is true.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Marks {
    /// It gave a task.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub task: bool,
    /// It ended its sender's task.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub done: bool,
    /// It woke nobody.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub fyi: bool,
    /// The room wrote it, and not a part.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub notice: bool,
}

impl Marks {
    pub(crate) fn of(message: &Message) -> Self {
        let Message { task, done, fyi, is_notice, .. } = *message;
        Self { task, done, fyi, notice: is_notice }
    }
}

/// A message that is safely stored.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Sent {
    /// Its thread.
    pub thread_id: ThreadId,
    /// Its id.
    pub message_id: MessageId,
    /// Its recipients.
    pub delivery: Vec<Recipient>,
    /// How many more recipients it has than fit in that list.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub more_recipients: Option<usize>,
    /// Whether this was a retry, and the ids are those of the first attempt.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub duplicate: bool,
}

/// How a message stands with one recipient.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Recipient {
    /// The recipient.
    pub part: Name,
    /// Whether it is online.
    pub online: bool,
    /// Whether it is being woken, or why not.
    pub wake: Wake,
}

/// A message that is checked and tokenised, which needs no transaction.
pub(crate) struct Letter {
    /// `None` starts a thread, which takes the subject and tags.
    pub(super) thread: Option<ThreadId>,
    pub(super) subject: String,
    pub(super) tags: Vec<String>,
    pub(super) body: String,
    pub(super) to: Vec<String>,
    pub(super) urgent: bool,
    pub(super) needs_human: bool,
    pub(super) marks: Marks,
    pub(super) passage: Passage,
}

impl Letter {
    pub(crate) fn opening(request: SendRequest) -> Result<Self> {
        let SendRequest { subject, body, to, tags, urgent, needs_human, task, fyi } = request;
        let subject = limits::TITLE.text("subject", &subject)?;
        limits::at_most("tags", tags.len(), limits::LIST_ITEMS, "items")?;
        let tags =
            tags.iter().map(|tag| limits::LABEL.line("a tag", tag)).collect::<Result<Vec<_>>>()?;
        let passage = Passage::new(&heading(&subject, &tags), checked(&body)?);
        let marks = Marks { task, fyi, ..Marks::default() };
        Self { thread: None, subject, tags, body, to, urgent, needs_human, marks, passage }
            .consistent()
    }

    pub(crate) fn replying(request: ReplyRequest) -> Result<Self> {
        let ReplyRequest { thread_id, body, to, urgent, needs_human, task, done, fyi } = request;
        let passage = Passage::new("", checked(&body)?);
        Self {
            thread: Some(thread_id),
            subject: String::new(),
            tags: Vec::new(),
            body,
            to,
            urgent,
            needs_human,
            marks: Marks { task, done, fyi, notice: false },
            passage,
        }
        .consistent()
    }

    fn consistent(self) -> Result<Self> {
        if self.urgent && self.marks.fyi {
            return Err(Error::invalid("urgent asks for a wake and fyi for none; give only one"));
        }
        if self.marks.task && self.marks.done && self.to.is_empty() {
            return Err(Error::invalid(
                "task with done passes the task on, so name who takes it in `to`; to finish it, \
                 give only done",
            ));
        }
        Ok(self)
    }
}

/// What the index takes as the title of a thread's first message.
fn heading(subject: &str, tags: &[String]) -> String {
    format!("{subject} {}", tags.join(" "))
}

/// A stored message as the index has it.
pub(crate) fn passage(thread: &Thread, message: &Message) -> Passage {
    match message.position {
        0 => Passage::new(&heading(&thread.subject, &thread.tags), &message.body),
        _ => Passage::new("", &message.body),
    }
}

fn checked(body: &str) -> Result<&str> {
    limits::at_most("body", body.len(), limits::MESSAGE_BYTES, "bytes (256 KiB)")?;
    limits::present("body", body)
}
