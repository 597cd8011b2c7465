use super::{TokenUse, Uses};
use crate::{MessageId, Name, ThreadId, Time};

table! {
    /// What waits for a part, as counts.
    Mailbox in "mailboxes", wide: false {
        /// The part.
        part: Name,
        /// Its deliveries that are not [`Stage::Read`].
        unread: u32,
        /// Its deliveries that are still [`Stage::Stored`].
        unseen: u32,
        /// Its handouts whose retraction it has not been told of.
        retractions: u32,
        /// When it last wrote anything or connected, to within a minute.
        last_active_at: Option<Time>,
        /// The model tokens that it has reported, if any.
        usage: Option<TokenUse>,
    }
    KEY(part: Name);
}

impl Mailbox {
    /// The mailbox of a part for which nothing waits.
    pub fn empty(part: &Name) -> Self {
        Self {
            part: part.clone(),
            unread: 0,
            unseen: 0,
            retractions: 0,
            last_active_at: None,
            usage: None,
        }
    }
}

words! {
    /// Where a conversation stands.
    ThreadStatus {
        /// Nobody but its starter has written.
        Open = "open",
        /// Somebody else has replied.
        Answered = "answered",
        /// Set aside for now.
        Holding = "holding",
        /// Finished.
        Closed = "closed",
        /// Abandoned.
        Canceled = "canceled",
    }
}

table! {
    /// A conversation.
    Thread in "threads", wide: false {
        /// Its id.
        id: ThreadId,
        /// Its subject.
        subject: String,
        /// Where it stands.
        status: ThreadStatus,
        /// The starter's labels.
        tags: Vec<String>,
        /// Everyone who wrote in it or was written to. The starter is first.
        participants: Vec<Name>,
        /// How many messages it has.
        length: u32,
        /// When it last changed.
        updated_at: Time,
        /// The project's count of thread changes at that moment.
        change: u32,
        /// The wakes that it has caused since a person last acted on it.
        wakes: Uses,
        /// When it ran away. From then it wakes nobody, until a person acts on it.
        quiet_since: Option<Time>,
        /// Who last wrote in it. A notice does not count.
        last_writer: Option<Name>,
        /// Who last wrote to every part in it. Replies go there.
        announcer: Option<Name>,
        /// The parts that a member has written to, and that have not written in it since.
        awaited: Vec<Name>,
        /// The member who put it on hold, while that lasts. No agent can end such a hold.
        held_by: Option<Name>,
    }
    KEY(id: ThreadId);
    BY_STATUS(status: ThreadStatus, change: u32);
    BY_QUIET(quiet_since: Time, id: ThreadId);
}

impl Thread {
    /// Whether it ran away, and waits for a person.
    pub fn is_quiet(&self) -> bool {
        self.quiet_since.is_some()
    }
}

table! {
    /// One part's words in a thread.
    Message in "messages", wide: true {
        /// Its thread.
        thread: ThreadId,
        /// Its place in the thread, from 0.
        position: u32,
        /// Its id.
        id: MessageId,
        /// Its sender.
        from: Name,
        /// The member who wrote it, if the sender is `human`.
        member: Option<Name>,
        /// Its recipients.
        to: Vec<Name>,
        /// Whether the sender marked it urgent.
        urgent: bool,
        /// Whether it gave a task.
        task: bool,
        /// Whether it ended its sender's task.
        done: bool,
        /// Whether it wakes nobody.
        fyi: bool,
        /// Whether it went to every part.
        is_broadcast: bool,
        /// Whether the room wrote it, and not a part.
        is_notice: bool,
        /// When it was stored.
        at: Time,
        /// Equal for one sender's messages in one minute, so that a retry finds the latest.
        retry_key: i64,
        /// Its thread's [`change`](Thread::change) once it was posted.
        thread_change: u32,
        /// Its thread's subject, so that listing an inbox reads no thread.
        subject: String,
        /// Its text.
        body: String,
    }
    KEY(thread: ThreadId, position: u32);
    BY_RETRY_KEY(retry_key: i64, id: MessageId);
}

words! {
    /// How far a message has got with one recipient.
    Stage {
        /// Never listed.
        Stored = "stored",
        /// Listed, but not whole.
        Glimpsed = "glimpsed",
        /// Given whole.
        Seen = "seen",
        /// Acknowledged.
        Read = "read",
    }
}

words! {
    /// Why something waits for a person, the most pressing first.
    WaitReason {
        /// An agent wrote to `human` by name, or said that it needs a person.
        Question = "question",
        /// An agent answered a member's message.
        Answer = "answer",
        /// A thread ran away, and wakes nobody until a person acts on it.
        Runaway = "runaway",
        /// An agent is online and was woken, and has not looked at its mail.
        Stuck = "stuck",
        /// An agent's report took a trusted entry out of use.
        Withdrawn = "withdrawn",
        /// An agent reported an entry as wrong, and a limit kept that from taking effect.
        Disputed = "disputed",
    }
}

table! {
    /// One message in one recipient's inbox.
    Delivery in "deliveries", wide: false {
        /// The message's thread.
        thread: ThreadId,
        /// The message's place in its thread.
        position: u32,
        /// The recipient.
        part: Name,
        /// The message.
        message: MessageId,
        /// How far it has got.
        stage: Stage,
        /// Whether the message wakes nobody, so that a wait need not read it.
        fyi: bool,
        /// The conversation that was given the whole message, for as long as it can have kept it.
        given_to: Option<i64>,
        /// Why it waits, if it is for `human`.
        reason: Option<WaitReason>,
        /// The members who were given the whole message, while it waits.
        shown_to: Vec<Name>,
    }
    KEY(thread: ThreadId, position: u32, part: Name);
    BY_PART(part: Name, stage: Stage, message: MessageId);
}

table! {
    /// A result that one part owes another. The row lasts as long as the debt.
    Task in "tasks", wide: false {
        /// The thread in which it was given.
        thread: ThreadId,
        /// Who owes it.
        debtor: Name,
        /// Who waits for it.
        sender: Name,
        /// When it was given, until the sender has been told that the debtor is absent.
        watched_since: Option<Time>,
    }
    KEY(thread: ThreadId, debtor: Name, sender: Name);
    BY_DEBTOR(debtor: Name, thread: ThreadId, sender: Name);
    BY_SENDER(sender: Name, thread: ThreadId, debtor: Name);
    BY_WATCH(sender: Name, watched_since: Time, thread: ThreadId, debtor: Name);
}
