//! Everything that an agent can do: one trait, and its implementation on a local room.

mod actor;
mod answer;
mod handle;
mod wait;

pub use crate::page::Piece;
pub(crate) use actor::{Actor, Credential};
pub use answer::Answer;
pub use handle::AgentHandle;

use crate::{Call, Code, Error, event, files, knowledge, mail, roster, wake};
use serde::{Deserialize, Serialize};

/// How a caller wants its results.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Terms {
    /// The most bytes of JSON in a result. Lists and bodies are paged to fit.
    pub max_bytes: Option<usize>,
    /// The longest that `inbox` may wait.
    pub max_wait_seconds: Option<u32>,
    /// Whether to leave mail unseen and retractions untold.
    pub peek: bool,
}

macro_rules! operations {
    ($($(#[$doc:meta])* $method:ident: $variant:ident($request:ty) -> $reply:ty;)+) => {
        /// Any operation of an [`Agent`], with its arguments.
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[serde(rename_all = "snake_case")]
        pub enum Request {
            $($(#[$doc])* $variant($request),)+
        }

        /// The result of any [`Request`]. As JSON it is that result alone.
        #[derive(Clone, Debug, PartialEq, Serialize)]
        #[serde(untagged)]
        pub enum Reply {
            $($(#[$doc])* $variant($reply),)+
        }

        $(impl From<$request> for Request {
            fn from(request: $request) -> Self {
                Self::$variant(request)
            }
        })+

        impl Request {
            /// Reads this request's answer from the JSON that it was written as.
            pub fn read_answer(&self, json: &[u8]) -> serde_json::Result<Answer<Reply>> {
                Ok(match self {
                    $(Self::$variant(_) => serde_json::from_slice::<Answer<$reply>>(json)?.map(Reply::$variant),)+
                })
            }
        }

        /// One part of one project, at work. No operation promotes an entry, or shows the text of
        /// one that is not trusted.
        ///
        /// An implementation supplies [`perform`](Self::perform); the rest are typed ways to call it.
        pub trait Agent: Send + Sync {
            /// Carries out any request.
            fn perform(&self, request: Request, terms: Terms) -> Call<Answer<Reply>>;

            $($(#[$doc])*
            fn $method(&self, request: $request) -> Call<Answer<$reply>> {
                self.perform(request.into(), Terms::default()).and_then(|answer| match answer.result {
                    Reply::$variant(result) => Ok(Answer { result, unread: answer.unread, retracted: answer.retracted }),
                    _ => Err(Error::new(Code::Unavailable, "the answer was to another request")),
                })
            })+
        }
    };
}

operations! {
    /// Says which part this is.
    whoami: Whoami(roster::WhoamiRequest) -> roster::Identity;
    /// Lists the project's parts.
    roster: Roster(roster::RosterRequest) -> roster::Roster;
    /// Starts a thread.
    send: Send(mail::SendRequest) -> mail::Sent;
    /// Adds a message to a thread.
    reply: Reply(mail::ReplyRequest) -> mail::Sent;
    /// Lists this part's mail, perhaps after waiting for some.
    inbox: Inbox(mail::InboxRequest) -> mail::Inbox;
    /// Marks mail as read.
    ack: Ack(mail::AckRequest) -> mail::Acked;
    /// Lists the project's threads.
    threads: Threads(mail::ThreadsRequest) -> mail::Threads;
    /// Reads a thread.
    show: Show(mail::ShowRequest) -> mail::Transcript;
    /// Ends a thread, or sets it aside.
    close: Close(mail::CloseRequest) -> mail::Closed;
    /// Finds threads by their words.
    search: Search(mail::SearchRequest) -> mail::Matches;
    /// Reports an event, which may contradict an entry.
    event: Event(event::EventRequest) -> event::Recorded;
    /// Writes a candidate entry.
    learn: Learn(knowledge::LearnRequest) -> knowledge::Learned;
    /// Finds trusted entries.
    recall: Recall(knowledge::RecallRequest) -> knowledge::Recalled;
    /// Says that a recalled entry helped.
    recall_used: RecallUsed(knowledge::RecallUsedRequest) -> Done;
    /// Shows this part as online for a while, or ends that.
    attend: Attend(roster::Attendance) -> Done;
    /// Waits for mail that has not been seen, and lists nothing.
    await_mail: AwaitMail(mail::AwaitMail) -> Done;
    /// Waits until this part is due to be woken.
    await_wake: AwaitWake(wake::AwaitWake) -> Done;
    /// Takes the wake that is due, for the caller to deliver.
    claim_wake: ClaimWake(wake::ClaimWake) -> Done;
    /// Says, once, that mail has arrived.
    check_in: CheckIn(wake::CheckIn) -> wake::Notice;
    /// Gives, once in a conversation, the trusted entries about files that it has used.
    consult: Consult(knowledge::ConsultRequest) -> knowledge::Consulted;
    /// Says which files have uncommitted edits.
    report_edits: ReportEdits(files::Edits) -> Done;
    /// Says, once, which other parts are editing the same files.
    overlaps: Overlaps(files::OverlapsRequest) -> files::Overlaps;
    /// Gives this part its bearings.
    briefing: Briefing(wake::BriefingRequest) -> wake::Briefing;
    /// Records a turn's token counts. It tells no retraction, since no agent reads its answer.
    report_usage: ReportUsage(event::Usage) -> Done;
    /// Takes this part off the roster, because its worktree is deleted.
    depart: Depart(roster::Departure) -> Done;
}

/// The result of an operation that has nothing more to say.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Done {
    /// True, unless a wait ran out or there was nothing to do.
    pub ok: bool,
}

impl Request {
    /// For a request that waits, its time-out.
    pub fn wait_seconds_mut(&mut self) -> Option<&mut u32> {
        match self {
            Self::Inbox(inbox) => inbox.wait_seconds.as_mut().filter(|seconds| **seconds > 0),
            Self::AwaitMail(wait) => Some(&mut wait.seconds),
            Self::AwaitWake(wait) => Some(&mut wait.seconds),
            _ => None,
        }
    }
}

/// For implementations: performs an `inbox` that waits as a wait and then a listing. Any other
/// request gives `None`.
///
/// So a caller that gives up during the wait leaves its mail unseen.
pub fn wait_then_list(
    agent: &(impl Agent + Clone + 'static),
    request: &Request,
    terms: Terms,
) -> Option<Call<Answer<Reply>>> {
    let Request::Inbox(inbox) = request else { return None };
    let seconds = inbox.wait_seconds?.min(terms.max_wait_seconds.unwrap_or(u32::MAX));
    let (agent, listing) =
        (agent.clone(), mail::InboxRequest { wait_seconds: None, ..inbox.clone() });
    (seconds > 0).then(|| {
        Call::future(async move {
            agent.await_mail(mail::AwaitMail { seconds }).await?;
            agent.perform(listing.into(), terms).await
        })
    })
}
