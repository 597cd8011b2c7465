//! The list of operations, and all that is derived from it.

use super::answer::Answer;
use super::behaviour::{Behaviour, Retry};
use super::options::CallOptions;
use crate::base::Done;
use crate::features::{
    briefing, event, feed, files, health, knowledge, mail, roster, status, waiting, wake,
};
use crate::{Call, Code, Error};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// A request that an [`Agent`] can carry out. Only this crate's request types are operations.
pub trait Operation: sealed::Sealed + Into<Request> + DeserializeOwned + Send + 'static {
    /// Its result.
    type Output: Serialize + DeserializeOwned + Send + 'static;
    /// Its name, such as `recall_used`.
    const NAME: &str;
    /// How it behaves.
    const BEHAVIOUR: Behaviour;

    /// Its result, as one of all results.
    fn to_reply(output: Self::Output) -> Reply;

    /// Its result, unless the reply is to another operation.
    fn from_reply(reply: Reply) -> Option<Self::Output>;

    /// The same as [`Agent::call`], for when the agent is a `&dyn Agent`.
    fn call_on(
        self,
        agent: &(impl Agent + ?Sized),
        options: CallOptions,
    ) -> Call<Answer<Self::Output>> {
        let mismatch = || Error::new(Code::Unavailable, "the answer was to another request");
        agent.perform(self.into(), options).and_then(move |answer| {
            answer.try_map(|reply| Self::from_reply(reply).ok_or_else(mismatch))
        })
    }
}

/// An operation that a model calls. Its schema is the tool's.
pub trait Tool: Operation + JsonSchema {}

/// An operation that a host or a hook calls on an agent's behalf. No model is offered it.
pub trait Plumbing: Operation {}

/// Carries out one operation on a local room.
pub(super) trait Runs<O: Operation> {
    fn run(self, request: O) -> Call<Answer<O::Output>>;
}

mod sealed {
    pub trait Sealed {}
}

/// Each line gives an operation's method, its variant, its request, its result and its behaviour.
macro_rules! operations {
    ($($sort:ident {$(
        $(#[$doc:meta])*
        $method:ident: $variant:ident($module:ident::$request:ident) -> $output:ty, $behaviour:expr;
    )+})+) => {
        /// Any operation of an [`Agent`], with its arguments.
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[serde(rename_all = "snake_case")]
        #[non_exhaustive]
        pub enum Request {
            $($($(#[$doc])* $variant($module::$request),)+)+
        }

        /// The result of any [`Request`]. As JSON it is that result alone.
        #[derive(Clone, Debug, PartialEq, Serialize)]
        #[serde(untagged)]
        #[non_exhaustive]
        pub enum Reply {
            $($($(#[$doc])* $variant($output),)+)+
        }

        /// One part of one project, at work. No operation promotes an entry, or shows the text of
        /// one that is not trusted.
        ///
        /// An implementation supplies [`perform`](Self::perform). Callers use [`call`](Self::call),
        /// or a named method, which is `call` with the default options. The methods of the
        /// [tools](Tool) come first, and then those of the [plumbing](Plumbing).
        pub trait Agent: Send + Sync {
            /// Carries out any request. This is for transports and wrappers.
            fn perform(&self, request: Request, options: CallOptions) -> Call<Answer<Reply>>;

            /// Carries out a request, and gives that request's own type of result.
            fn call<O>(&self, request: O, options: CallOptions) -> Call<Answer<O::Output>>
            where
                O: Operation,
                Self: Sized,
            {
                request.call_on(self, options)
            }

            $($(
                #[doc = concat!("[`", stringify!($sort), "`]:")]
                $(#[$doc])*
                fn $method(&self, request: $module::$request) -> Call<Answer<$output>> {
                    request.call_on(self, CallOptions::default())
                }
            )+)+
        }

        impl Request {
            /// Its operation's name.
            pub fn name(&self) -> &'static str {
                match self {
                    $($(Self::$variant(_) => $module::$request::NAME,)+)+
                }
            }

            /// How its operation behaves.
            pub fn behaviour(&self) -> Behaviour {
                match self {
                    $($(Self::$variant(_) => $module::$request::BEHAVIOUR,)+)+
                }
            }

            /// Reads this request's answer from the JSON that it was written as.
            pub fn read_answer(&self, json: &[u8]) -> serde_json::Result<Answer<Reply>> {
                Ok(match self {
                    $($(Self::$variant(_) => {
                        serde_json::from_slice::<Answer<$output>>(json)?.map(Reply::$variant)
                    })+)+
                })
            }

            pub(super) fn run_by<R>(self, runner: R) -> Call<Answer<Reply>>
            where
                $($(R: Runs<$module::$request>,)+)+
            {
                match self {
                    $($(Self::$variant(request) => {
                        runner.run(request).and_then(|answer| Ok(answer.map(Reply::$variant)))
                    })+)+
                }
            }
        }

        $($(
            impl Operation for $module::$request {
                type Output = $output;
                const NAME: &str = stringify!($method);
                const BEHAVIOUR: Behaviour = $behaviour;

                fn to_reply(output: $output) -> Reply {
                    Reply::$variant(output)
                }

                fn from_reply(reply: Reply) -> Option<$output> {
                    match reply {
                        Reply::$variant(output) => Some(output),
                        _ => None,
                    }
                }
            }

            impl sealed::Sealed for $module::$request {}

            impl $sort for $module::$request {}

            impl From<$module::$request> for Request {
                fn from(request: $module::$request) -> Self {
                    Self::$variant(request)
                }
            }
        )+)+

        $(list_tools!($sort: $($module::$request),+);)+
    };
}

macro_rules! list_tools {
    (Tool: $($module:ident::$request:ident),+) => {
        /// The name of every [`Tool`].
        pub const TOOL_NAMES: &[&str] = &[$($module::$request::NAME),+];

        /// The array `[f::<T>(), …]`, for every tool's request type `T`. A front end builds its
        /// list with this, so it does not compile until it handles a new tool.
        #[doc(hidden)]
        #[macro_export]
        macro_rules! for_each_tool {
            ($function:ident) => {
                [$($function::<$crate::$module::$request>()),+]
            };
        }
    };
    (Plumbing: $($rest:tt)+) => {};
}

operations! {
    Tool {
        /// Says which part this is.
        whoami: Whoami(roster::WhoamiRequest) -> roster::Identity,
            Behaviour::reads();
        /// Lists the project's parts.
        roster: Roster(roster::RosterRequest) -> roster::Roster,
            Behaviour::reads().using_roster();
        /// Keeps what this part is doing, for its next briefing and the roster.
        note: Note(roster::NoteRequest) -> Done,
            Behaviour::writes(Retry::Safe);
        /// Starts a thread.
        send: Send(mail::SendRequest) -> mail::Sent,
            Behaviour::writes(Retry::Safe).using_roster();
        /// Adds a message to a thread.
        reply: Reply(mail::ReplyRequest) -> mail::Sent,
            Behaviour::writes(Retry::Safe).using_roster();
        /// Lists this part's mail, perhaps after waiting for some.
        inbox: Inbox(mail::InboxRequest) -> mail::Inbox,
            Behaviour::reads().waiting();
        /// Marks mail as read.
        ack: Ack(mail::AckRequest) -> mail::Acked,
            Behaviour::writes(Retry::Safe);
        /// Lists the project's threads.
        threads: Threads(mail::ThreadsRequest) -> mail::Threads,
            Behaviour::reads().using_roster();
        /// Reads a thread.
        show: Show(mail::ShowRequest) -> mail::Transcript,
            Behaviour::reads();
        /// Ends a thread, or sets it aside.
        close: Close(mail::CloseRequest) -> mail::Closed,
            Behaviour::writes(Retry::Safe);
        /// Finds threads by their words.
        search: Search(mail::SearchRequest) -> mail::Matches,
            Behaviour::reads();
        /// Reports an event, which may contradict an entry.
        event: Event(event::EventRequest) -> event::Recorded,
            Behaviour::writes(Retry::IfUnsent);
        /// Writes a candidate entry.
        learn: Learn(knowledge::LearnRequest) -> knowledge::Learned,
            Behaviour::writes(Retry::Safe);
        /// Finds trusted entries.
        recall: Recall(knowledge::RecallRequest) -> knowledge::Recalled,
            Behaviour::reads();
        /// Says that a recalled entry helped.
        recall_used: RecallUsed(knowledge::RecallUsedRequest) -> Done,
            Behaviour::writes(Retry::Safe);
    }

    Plumbing {
        /// Shows this part as online for a while, or ends that.
        attend: Attend(roster::Attendance) -> Done,
            Behaviour::writes(Retry::Never);
        /// Says which branch this part is on, and whether it is in a turn.
        report_work: ReportWork(roster::WorkReport) -> Done,
            Behaviour::writes(Retry::Safe);
        /// Waits for mail that has not been seen, and lists nothing.
        await_mail: AwaitMail(mail::AwaitMail) -> Done,
            Behaviour::reads().waiting();
        /// Waits until this part is due to be woken.
        await_wake: AwaitWake(wake::AwaitWake) -> Done,
            Behaviour::reads().waiting();
        /// Takes the wake that is due, for the caller to deliver.
        claim_wake: ClaimWake(wake::ClaimWake) -> Done,
            Behaviour::writes(Retry::Safe);
        /// Takes the wake that is due, or the one that this ticket has just taken.
        claim_with_ticket: ClaimWithTicket(wake::TicketedClaim) -> Done,
            Behaviour::writes(Retry::Safe);
        /// Says, once, that mail has arrived.
        check_in: CheckIn(wake::CheckIn) -> wake::Notice,
            Behaviour::writes(Retry::Safe);
        /// Gives, once in a conversation, the trusted entries about files that it has used.
        consult: Consult(knowledge::ConsultRequest) -> knowledge::Consulted,
            Behaviour::writes(Retry::Safe);
        /// Gives, once in a conversation, the trusted entries that bear on a prompt or a failure.
        suggest: Suggest(knowledge::SuggestRequest) -> knowledge::Suggested,
            Behaviour::writes(Retry::Safe);
        /// Makes retractions follow the entries in a history that a conversation has taken over.
        inherit: Inherit(knowledge::Inheritance) -> Done,
            Behaviour::writes(Retry::Safe);
        /// Says which files have uncommitted edits.
        report_edits: ReportEdits(files::Edits) -> Done,
            Behaviour::writes(Retry::Safe);
        /// Says what this part's branch has changed, and which others it conflicts with.
        report_commits: ReportCommits(files::Commits) -> Done,
            Behaviour::writes(Retry::Safe);
        /// Says, once, which other parts' edits or commits collide with this one's.
        overlaps: Overlaps(files::OverlapsRequest) -> files::Overlaps,
            Behaviour::writes(Retry::Safe);
        /// Gives this part its bearings.
        briefing: Briefing(briefing::BriefingRequest) -> briefing::Briefing,
            Behaviour::writes(Retry::Safe);
        /// Says whether a briefing would name every trusted entry.
        titles_fit: TitlesFit(briefing::TitlesFit) -> Done,
            Behaviour::reads();
        /// Lists what waits for a person.
        waiting_items: WaitingItems(waiting::ItemsRequest) -> waiting::Items,
            Behaviour::reads();
        /// Counts the parts that are online, and what waits for a person.
        status: Status(status::StatusRequest) -> status::Status,
            Behaviour::reads();
        /// Says what has happened in the project since a position, as soon as anything has.
        feed: Feed(feed::FeedRequest) -> feed::Feed,
            Behaviour::reads().waiting();
        /// Records a turn's token counts.
        report_usage: ReportUsage(event::Usage) -> Done,
            Behaviour::writes(Retry::IfUnsent);
        /// Says which of the project's repositories this part's clone belongs to.
        enrol: Enrol(roster::Enrolment) -> roster::Enrolled,
            Behaviour::writes(Retry::Safe);
        /// Gives hashes of the trusted entries, to compare a knowledge file with.
        inventory: Inventory(knowledge::InventoryRequest) -> knowledge::Inventory,
            Behaviour::reads();
        /// Makes a write that changes nothing, to learn whether the room can be written.
        try_write: TryWrite(health::TryWrite) -> Done,
            Behaviour::writes(Retry::Never);
        /// Takes this part off the roster, because its worktree is deleted.
        depart: Depart(roster::Departure) -> Done,
            Behaviour::writes(Retry::Safe);
    }
}

impl<A: Agent + ?Sized> Agent for std::sync::Arc<A> {
    fn perform(&self, request: Request, options: CallOptions) -> Call<Answer<Reply>> {
        A::perform(self, request, options)
    }
}

impl Reply {
    /// Whether it answers a wait that ran out of time.
    pub fn is_timed_out(&self) -> bool {
        matches!(self, Self::AwaitMail(done) | Self::AwaitWake(done) if !done.ok)
    }
}

impl Request {
    /// For a request that waits, its time-out.
    pub fn wait_seconds_mut(&mut self) -> Option<&mut u32> {
        match self {
            Self::Inbox(inbox) => inbox.wait_seconds.as_mut().filter(|seconds| **seconds > 0),
            Self::AwaitMail(wait) => Some(&mut wait.seconds),
            Self::AwaitWake(wait) => Some(&mut wait.seconds),
            Self::Feed(wait) => Some(&mut wait.seconds),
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
    options: CallOptions,
) -> Option<Call<Answer<Reply>>> {
    let Request::Inbox(inbox) = request else { return None };
    let seconds = inbox.wait_seconds?.min(options.max_wait_seconds.unwrap_or(u32::MAX));
    let agent = agent.clone();
    let listing = mail::InboxRequest { wait_seconds: None, previews_known: true, ..inbox.clone() };
    (seconds > 0).then(|| {
        Call::future(async move {
            agent.call(mail::AwaitMail { seconds }, options).await?;
            agent.perform(listing.into(), options).await
        })
    })
}
