//! The simulation's tasks, broadcasts and notes.

use super::*;

/// A thread, who owes a result in it, and to whom.
type Debt = (ThreadId, usize, usize);

#[derive(Default)]
pub(super) struct Tasks {
    open_threads: Vec<ThreadId>,
    /// Each with whether its sender has yet to hear that the debtor is absent.
    debts: BTreeMap<Debt, bool>,
}

impl Simulation {
    pub(super) fn work(&mut self, part: usize, step: usize) {
        let other = (part + self.rng.usize(1..PARTS.len())) % PARTS.len();
        let thread = self.tasks.open_threads.iter().rev().nth(self.rng.usize(..3)).copied();
        match (self.rng.u8(..8), thread) {
            (0, _) => self.write_note(part, step),
            (1, _) | (_, None) => self.broadcast(part, step),
            (2, Some(thread)) => self.close(thread),
            (_, Some(thread)) => self.reply(thread, part, other, step),
        }
        self.check_work(part);
    }

    fn write_note(&mut self, part: usize, step: usize) {
        let noted =
            self.agent(part).note(NoteRequest::new(format!("{step}\nmore"))).wait().unwrap();
        self.parts[part].note = Some(step.to_string());
        self.hear(part, &noted);
    }

    fn broadcast(&mut self, from: usize, step: usize) {
        let fyi = self.rng.bool();
        let task = SendRequest::new("Job", step.to_string()).to(["*"]).task();
        let sent = self.agent(from).send(SendRequest { fyi, ..task }).wait().unwrap();
        for to in (0..PARTS.len()).filter(|&to| to != from) {
            self.parts[to].receive(sent.message_id, !fyi);
            self.tasks.debts.insert((sent.thread_id, to, from), true);
        }
        self.tasks.open_threads.push(sent.thread_id);
        self.hear(from, &sent);
    }

    fn close(&mut self, thread: ThreadId) {
        self.scene.owner.as_human().close(CloseRequest::new(thread)).wait().unwrap();
        self.tasks.open_threads.retain(|&open| open != thread);
        self.tasks.debts.retain(|debt, _| debt.0 != thread);
    }

    /// A plain reply, a result, a new task or one that is passed on.
    fn reply(&mut self, thread: ThreadId, from: usize, to: usize, step: usize) {
        let shown = self.agent(from).show(ShowRequest::new(thread)).wait().unwrap();
        let ids: Vec<_> = shown.messages.iter().map(|it| it.message_id).collect();
        self.parts[from].unseen.retain(|id, _| !ids.contains(id));
        self.hear(from, &shown);

        let plain = ReplyRequest::new(thread, step.to_string()).to([PARTS[to]]);
        let request = ReplyRequest { task: self.rng.bool(), done: self.rng.bool(), ..plain };
        let sent = self.agent(from).reply(request.clone()).wait().unwrap();
        self.parts[from].unread.retain(|id| !ids.contains(id));

        let is_ended = |debt: &Debt| request.done && (debt.0, debt.1) == (thread, from);
        let is_moved = request.task && request.done && !self.tasks.debts.keys().any(is_ended);
        if is_moved {
            let is_released = |debt: &Debt| (debt.0, debt.2) == (thread, from) && debt.1 != to;
            for (debt, _) in self.tasks.debts.extract_if(.., |debt, _| is_released(debt)) {
                self.parts[debt.1].receive(sent.message_id, true);
            }
        }
        let ended = self.tasks.debts.keys().filter(|debt| is_ended(debt));
        let mut senders: Vec<_> = ended.map(|debt| debt.2).filter(|&it| it != to).collect();
        self.tasks.debts.retain(|debt, _| !is_ended(debt));
        for &recipient in senders.iter().chain([&to]) {
            self.parts[recipient].receive(sent.message_id, true);
        }
        if request.task {
            senders.extend(senders.is_empty().then_some(from));
            self.tasks.debts.extend(senders.iter().map(|&sender| ((thread, to, sender), true)));
        }
        self.hear(from, &sent);
    }

    /// No part is ever online, so after a long time each sender hears of each debtor, once.
    pub(super) fn pass(&mut self, time: Duration) {
        self.scene.pass(time);
        for part in 0..PARTS.len() {
            let mut due = BTreeSet::new();
            for (&(thread, _, sender), is_watched) in &mut self.tasks.debts {
                if sender == part && time > MINUTE * 10 && std::mem::take(is_watched) {
                    due.insert(thread);
                }
            }
            let all = InboxRequest { limit: Some(1_000), ..InboxRequest::default() };
            let inbox = self.agent(part).call(all, CallOptions::PEEK).wait().unwrap();
            for message in &inbox.messages {
                if !self.parts[part].unread.contains(&message.message_id) {
                    assert!(message.marks.notice);
                    assert!(due.remove(&message.thread_id), "a sender is told once");
                    self.parts[part].receive(message.message_id, true);
                }
            }
            assert!(due.is_empty(), "a sender is told");
        }
    }

    /// The roster and the list of threads agree with the model.
    fn check_work(&self, part: usize) {
        let agent = self.agent(part);
        let debts = || self.tasks.debts.keys();
        let roster = agent.call(RosterRequest::default(), CallOptions::PEEK).wait().unwrap();
        for row in roster.result.parts {
            let part = PARTS.iter().position(|it| *it == row.part.as_str()).unwrap();
            let owed: BTreeSet<_> = debts().filter(|it| it.1 == part).map(|it| it.0).collect();
            assert_eq!(row.tasks, Vec::from_iter(owed));
            assert_eq!(row.note, self.parts[part].note);
        }
        let threads = agent.call(ThreadsRequest::default(), CallOptions::PEEK).wait().unwrap();
        for row in threads.result.threads {
            let debts = debts().filter(|it| it.0 == row.thread_id);
            assert_eq!(json!(row.owed_by), json!(BTreeSet::from_iter(debts.map(|it| PARTS[it.1]))));
        }
    }
}
