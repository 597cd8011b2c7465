//! Each tool as a command.

use crate::Context;
use crate::failure::Outcome;
use crate::input::text;
use relayroom_core::event::EventRequest;
use relayroom_core::knowledge::{Kind, LearnRequest, RecallRequest, RecallUsedRequest};
use relayroom_core::mail::*;
use relayroom_core::roster::{NoteRequest, RosterRequest, WhoamiRequest};
use relayroom_core::{CallOptions, EntryId, Error, EventId, RecallId, Result, ThreadId, Time};

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub(crate) enum Tool {
    /// Say which part you are
    Whoami,
    /// List the parts, what each is doing and the tasks that it owes
    Roster,
    /// Keep what you are doing and what is left, for your next briefing and the roster
    #[command(after_help = "Example:\n  relayroom note \"Orders API: the tests are left\"")]
    Note {
        /// The note, or - for standard input; an empty one clears it
        #[arg(allow_hyphen_values = true)]
        text: String,
    },
    /// Start a thread
    #[command(after_help = "\
Examples:
  relayroom send --to web --subject \"Order API\" \"Is the total in cents?\"
  relayroom send --to api,web --task --subject \"Add tax\" \"Totals must include it.\"
  relayroom send --to all --fyi --subject \"Totals\" \"They are now in cents.\"
  git diff | relayroom send --to api,web --subject \"Please review\" -")]
    Send {
        /// What it is about
        #[arg(long, short, allow_hyphen_values = true)]
        subject: String,
        /// A label for the thread
        #[arg(long = "tag", alias = "tags", value_name = "TAG", value_delimiter = ',')]
        tags: Vec<String>,
        #[command(flatten)]
        message: Message,
    },
    /// Answer in a thread
    #[command(after_help = "Example:\n  relayroom reply thr_1x7k2mq \"Yes, in cents.\"")]
    Reply {
        thread: ThreadId,
        /// Your task is finished; with --task and --to, it is passed on
        #[arg(long)]
        done: bool,
        #[command(flatten)]
        message: Message,
    },
    /// List your unread mail, newest first
    #[command(after_help = "\
Examples:
  relayroom inbox --wait 30
  relayroom inbox --part human     Mail for people; needs a key")]
    Inbox {
        /// Wait this long for mail that you have not seen
        #[arg(long, value_name = "SECONDS")]
        wait: Option<u32>,
        /// Include mail that you have read
        #[arg(long)]
        all: bool,
        /// Mark nothing as seen
        #[arg(long)]
        peek: bool,
        #[command(flatten)]
        page: Page,
    },
    /// Mark mail as read
    Ack {
        /// Messages, or one thread
        #[arg(value_name = "ID", required_unless_present = "thread")]
        ids: Vec<String>,
        /// All that you were shown of this thread
        #[arg(long)]
        thread: Option<ThreadId>,
    },
    /// List threads, most recently changed first
    Threads {
        /// Only those that are open, answered, holding, closed or canceled
        #[arg(long)]
        status: Option<ThreadStatus>,
        /// Only those with these words
        #[arg(long, short, alias = "q", allow_hyphen_values = true)]
        query: Option<String>,
        /// Only those that you take part in
        #[arg(long)]
        mine: bool,
        /// Only those that this part takes part in
        #[arg(long, value_name = "PART")]
        with: Option<String>,
        /// Only those with this tag
        #[arg(long)]
        tag: Option<String>,
        /// Go on from an earlier page
        #[arg(long)]
        cursor: Option<String>,
    },
    /// Read a thread
    Show {
        thread: ThreadId,
        /// Mark nothing as seen
        #[arg(long)]
        peek: bool,
    },
    /// End a thread
    #[command(after_help = "\
Example:
  relayroom close thr_1x7k2mq --kind fact --title \"Totals are in cents\" \
--lesson \"Divide by 100 to show one.\"")]
    Close {
        thread: ThreadId,
        /// closed, canceled or holding [default: closed]
        #[arg(long)]
        status: Option<ThreadStatus>,
        /// What the thread taught
        #[arg(long, value_name = "BODY", requires = "title", allow_hyphen_values = true)]
        lesson: Option<String>,
        /// The lesson's title
        #[arg(long, requires = "lesson", allow_hyphen_values = true)]
        title: Option<String>,
        /// The lesson's kind: fact, convention, pitfall or decision
        #[arg(long, default_value = "fact")]
        kind: Kind,
        /// The tasks and symptoms for which an agent will need the lesson
        #[arg(long, value_name = "TEXT", requires = "lesson", allow_hyphen_values = true)]
        when: Option<String>,
        /// A file that the lesson is about, relative to the repository
        #[arg(long = "path", alias = "paths", value_name = "FILE", requires = "lesson")]
        paths: Vec<String>,
    },
    /// Find threads by their words
    Search {
        #[arg(allow_hyphen_values = true)]
        query: String,
        #[command(flatten)]
        page: Page,
    },
    /// Report an event; an error may contradict an entry
    #[command(after_help = "\
Example:
  relayroom event error --detail '{\"contradicts\": \"kno_1x7k2mq\", \
\"message\": \"totals came in dollars\"}'")]
    Event(Event),
    /// Write a candidate entry
    #[command(after_help = "\
Example:
  relayroom learn --kind pitfall --title \"Run migrations first\" \
\"The seed script needs the orders table.\"")]
    Learn {
        /// fact, convention, pitfall or decision
        #[arg(long)]
        kind: Kind,
        /// One line
        #[arg(long, allow_hyphen_values = true)]
        title: String,
        /// The tasks and symptoms for which an agent will need it
        #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
        when: Option<String>,
        /// An entry that this corrects, and retires once it is trusted
        #[arg(long, value_name = "ID")]
        replaces: Option<EntryId>,
        /// The thread that it came from
        #[arg(long)]
        thread: Option<ThreadId>,
        /// A file that it is about, relative to the repository
        #[arg(long = "path", alias = "paths", value_name = "FILE")]
        paths: Vec<String>,
        /// What to do and why, or - for standard input
        #[arg(allow_hyphen_values = true)]
        body: String,
    },
    /// Find trusted knowledge
    #[command(after_help = "\
Examples:
  relayroom recall \"why does the seed script fail\"
  relayroom recall --kind convention --limit 20")]
    Recall {
        /// Words, or an entry's id [default: list them all]
        #[arg(allow_hyphen_values = true)]
        query: Option<String>,
        /// Only facts, conventions, pitfalls or decisions
        #[arg(long)]
        kind: Option<Kind>,
        #[command(flatten)]
        page: Page,
    },
    /// Say that recalled entries helped
    #[command(name = "recall_used", alias = "recall-used")]
    RecallUsed {
        query_id: RecallId,
        #[arg(required = true, value_name = "ID")]
        entries: Vec<EntryId>,
    },
}

#[derive(clap::Args)]
pub(crate) struct Message {
    /// Recipients, or '*' for every part [default: the main part, or a thread's participants]
    #[arg(long, value_name = "PART", value_delimiter = ',')]
    to: Vec<String>,
    /// It cannot wait
    #[arg(long)]
    urgent: bool,
    /// A person must decide
    #[arg(long)]
    needs_human: bool,
    /// Each recipient owes a result, until it replies with --done
    #[arg(long)]
    task: bool,
    /// Wake nobody
    #[arg(long, conflicts_with = "urgent")]
    fyi: bool,
    /// The message, or - for standard input
    #[arg(allow_hyphen_values = true)]
    body: String,
}

#[derive(clap::Args)]
pub(crate) struct Page {
    /// List at most this many
    #[arg(long, value_name = "N")]
    limit: Option<u32>,
    /// Go on from an earlier page
    #[arg(long)]
    cursor: Option<String>,
}

#[derive(clap::Args)]
pub(crate) struct Event {
    /// Free text, such as error or limited
    #[arg(value_name = "TYPE", required_unless_present = "type_option")]
    kind: Option<String>,
    #[arg(long = "type", hide = true, conflicts_with = "kind")]
    type_option: Option<String>,
    /// A JSON object; for an error: message, code, area, file, contradicts
    #[arg(long, value_name = "JSON")]
    detail: Option<String>,
    /// A JSON object: input_tokens, output_tokens, cache_tokens, model, cost_usd
    #[arg(long, value_name = "JSON")]
    usage: Option<String>,
    /// The event that this is part of
    #[arg(long, value_name = "EVENT")]
    parent: Option<EventId>,
    /// The sub-agent concerned
    #[arg(long)]
    label: Option<String>,
    /// When the work began, in RFC 3339
    #[arg(long, value_name = "TIME")]
    started_at: Option<Time>,
    /// When the work ended
    #[arg(long, value_name = "TIME")]
    ended_at: Option<Time>,
}

impl Tool {
    pub(super) fn run(self, context: &Context) -> Outcome {
        let plain = CallOptions::default();
        match self {
            Self::Whoami => context.call(plain, || Ok(WhoamiRequest {})),
            Self::Roster => context.call(plain, || Ok(RosterRequest::default())),
            Self::Note { text: note } => context.call(plain, || Ok(NoteRequest::new(text(note)?))),
            Self::Send { subject, tags, message } => context.call(plain, || {
                let Message { to, urgent, needs_human, task, fyi, body } = message;
                Ok(SendRequest {
                    subject,
                    body: text(body)?,
                    to,
                    tags,
                    urgent,
                    needs_human,
                    task,
                    fyi,
                })
            }),
            Self::Reply { thread, done, message } => super::reply::run(context, thread, || {
                let Message { to, urgent, needs_human, task, fyi, body } = message;
                Ok(ReplyRequest {
                    thread_id: thread,
                    body: text(body)?,
                    to,
                    urgent,
                    needs_human,
                    task,
                    done,
                    fyi,
                })
            }),
            Self::Inbox { wait, all, peek, page: Page { limit, cursor } } => {
                let request = InboxRequest {
                    unread_only: Some(!all),
                    limit,
                    cursor,
                    wait_seconds: wait,
                    ..InboxRequest::default()
                };
                context.call(CallOptions { peek, ..plain }, || Ok(request))
            }
            Self::Ack { ids, thread } => context.call(plain, || ack(&ids, thread)),
            Self::Threads { status, query, mine, with, tag, cursor } => context.call(plain, || {
                Ok(ThreadsRequest { status, q: query, mine, part: with, tag, cursor })
            }),
            Self::Show { thread, peek } => {
                context.call(CallOptions { peek, ..plain }, || Ok(ShowRequest::new(thread)))
            }
            Self::Close { thread, status, lesson, title, kind, when, paths } => {
                context.call(plain, || {
                    let body = lesson.map(text).transpose()?;
                    let lesson = title.zip(body).map(|(title, body)| Lesson {
                        when,
                        paths,
                        ..Lesson::new(kind, title, body)
                    });
                    Ok(CloseRequest { thread_id: thread, status, lesson })
                })
            }
            Self::Search { query, page: Page { limit, cursor } } => {
                context.call(plain, || Ok(SearchRequest { query, limit, cursor }))
            }
            Self::Event(event) => context.call(plain, || event.request()),
            Self::Learn { kind, title, when, replaces, thread, paths, body } => {
                context.call(plain, || {
                    let lesson = LearnRequest::new(kind, title, text(body)?);
                    Ok(LearnRequest { when, replaces, source_thread_id: thread, paths, ..lesson })
                })
            }
            Self::Recall { query, kind, page: Page { limit, cursor } } => context
                .call(plain, || {
                    Ok(RecallRequest { query, kind, limit, cursor, ..RecallRequest::default() })
                }),
            Self::RecallUsed { query_id, entries } => {
                context.call(plain, || Ok(RecallUsedRequest::new(query_id, entries)))
            }
        }
    }
}

impl Event {
    fn request(self) -> Result<EventRequest> {
        Ok(EventRequest {
            kind: self.kind.or(self.type_option).unwrap_or_default(),
            detail: json("--detail", self.detail)?,
            usage: json("--usage", self.usage)?,
            parent_event_id: self.parent,
            spawned_agent_label: self.label,
            started_at: self.started_at,
            ended_at: self.ended_at,
        })
    }
}

fn ack(ids: &[String], thread: Option<ThreadId>) -> Result<AckRequest> {
    let mut request = AckRequest { thread_id: thread, ..AckRequest::default() };
    for id in ids {
        match (id.parse(), id.parse()) {
            (Ok(message), _) => request.message_ids.push(message),
            (_, Ok(thread)) if request.thread_id.is_none() => request.thread_id = Some(thread),
            _ => {
                return Err(Error::invalid(format!(
                    "cannot mark {id:?} as read; give messages (msg_…) and at most one thread \
                     (thr_…)"
                )));
            }
        }
    }
    Ok(request)
}

fn json<T: serde::de::DeserializeOwned>(
    option: &str,
    argument: Option<String>,
) -> Result<Option<T>> {
    let parse = |argument| {
        serde_json::from_str(&text(argument)?)
            .map_err(|error| Error::invalid(format!("{option} must be a JSON object: {error}")))
    };
    argument.map(parse).transpose()
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    #[test]
    fn every_tool_is_a_command_and_is_in_the_manual() {
        let cli = crate::Cli::command();
        let manual = std::fs::read_to_string("../docs/tools.md").unwrap();
        for name in relayroom_core::agent::TOOL_NAMES {
            assert!(cli.find_subcommand(name).is_some(), "{name} has no command");
            assert!(manual.contains(&format!("`{name}`")), "{name} is not in docs/tools.md");
        }
    }
}
