//! The ways in which an operation runs on a local room: as a read, or as a write with or without
//! the part's news.

use super::answer::Answer;
use super::handle::AgentHandle;
use super::operations::{Agent, Reply, Request, wait_then_list};
use super::options::CallOptions;
use crate::base::page::Page;
use crate::base::{Actor, Change, View};
use crate::features::knowledge;
use crate::features::mail::{self, Sighting};
use crate::{Call, Result};
use serde::Serialize;
use std::{sync::mpsc, time::Duration};

/// Bytes of a result that its list may not use: its cursor, its counts and a retraction.
const ENVELOPE: usize = 1_500;
/// The longest that a read waits for the writer, only to record that it happened.
const PATIENCE: Duration = Duration::from_secs(1);

impl Agent for AgentHandle {
    fn perform(&self, request: Request, options: CallOptions) -> Call<Answer<Reply>> {
        match wait_then_list(self, &request, options) {
            Some(call) => call,
            None => request.run_by(Caller { agent: self.clone(), options }),
        }
    }
}

/// An agent, with the options of one call.
pub(super) struct Caller {
    pub(super) agent: AgentHandle,
    pub(super) options: CallOptions,
}

impl Caller {
    /// The room that the result has for its list.
    pub(super) fn page(&self) -> Page {
        Page::new(self.options.reserving(ENVELOPE).max_bytes)
    }

    pub(super) fn read<T: Clone + Serialize + Send + 'static>(
        self,
        job: impl Fn(&View<'_>, &Actor) -> Result<T> + Send + 'static,
    ) -> Call<Answer<T>> {
        self.read_mail(move |view, me| Ok((job(view, me)?, Vec::new())))
    }

    /// A read that may show mail. It takes the writer only if some is seen for the first time, or
    /// there is a retraction to tell. In a read-only room, both wait for a later call.
    pub(super) fn read_mail<T: Clone + Serialize + Send + 'static>(
        self,
        job: impl Fn(&View<'_>, &Actor) -> Result<(T, Vec<Sighting>)> + Send + 'static,
    ) -> Call<Answer<T>> {
        Call::blocking(move || {
            let (result, seen, is_owed, is_due, mailbox) = self.agent.view_mail(|view, me| {
                let (result, mut seen) = job(view, me)?;
                if !me.listener.holds_part() {
                    seen.clear();
                }
                let mailbox = view.mailbox(&me.part)?;
                let is_owed = knowledge::is_owed_retraction(view, me, &mailbox)?;
                let is_own_call = me.member.is_none() && me.listener.holds_part();
                Ok((result, seen, is_owed, is_own_call && view.is_activity_due(&mailbox), mailbox))
            })?;
            let unmarked = Answer::counting(&mailbox, result);
            if self.options.peek {
                return Ok(unmarked);
            } else if seen.is_empty() && !is_owed {
                if is_due {
                    self.note_read();
                }
                return Ok(unmarked);
            }
            let result = unmarked.result.clone();
            match self
                .write(|change, me| mail::mark_seen(change, &me.part, seen).map(|()| result))
                .wait()
            {
                Err(error) if error.is_read_only() => Ok(unmarked),
                outcome => outcome,
            }
        })
    }

    /// Records that the part is in use. A read neither fails nor waits long for that.
    fn note_read(&self) {
        let write = self.agent.queue(|change, me| change.note_activity(&me.part).map(drop));
        let (sender, outcome) = mpsc::channel();
        blocking::unblock(move || sender.send(write.wait())).detach();
        if let Ok(Err(error)) = outcome.recv_timeout(PATIENCE) {
            tracing::debug!(%error, "a read was not recorded");
        }
    }

    /// A write whose answer carries the part's unread count and retractions.
    pub(super) fn write<T: Serialize + Send + 'static>(
        self,
        job: impl FnOnce(&mut Change<'_>, &Actor) -> Result<T> + Send + 'static,
    ) -> Call<Answer<T>> {
        self.prepare_and_write(|| Ok(()), |change, me, ()| job(change, me))
    }

    /// Like [`write`](Self::write), with a first step that runs before the transaction.
    pub(super) fn prepare_and_write<P: Send + 'static, T: Serialize + Send + 'static>(
        self,
        prepare: impl FnOnce() -> Result<P> + Send + 'static,
        job: impl FnOnce(&mut Change<'_>, &Actor, P) -> Result<T> + Send + 'static,
    ) -> Call<Answer<T>> {
        let options = self.options;
        self.agent.prepare_and_queue(prepare, move |change, me, prepared| {
            let result = job(change, me, prepared)?;
            with_news(change, me, result, options)
        })
    }

    /// A write whose answer no agent reads, and which therefore uses up no retraction.
    pub(super) fn write_without_news<T: Send + 'static>(
        self,
        job: impl FnOnce(&mut Change<'_>, &Actor) -> Result<T> + Send + 'static,
    ) -> Call<Answer<T>> {
        self.agent.queue(|change, me| job(change, me).map(Answer::bare))
    }
}

fn with_news<T: Serialize>(
    change: &Change<'_>,
    me: &Actor,
    result: T,
    options: CallOptions,
) -> Result<Answer<T>> {
    let mailbox = change.note_activity(&me.part)?;
    let mut answer = Answer::counting(&mailbox, result);
    if mailbox.retractions > 0 && !options.peek {
        let mut page = Page::new(options.max_bytes);
        page.reserve(&(&answer, "retracted", [(); 0]));
        answer.retracted = knowledge::tell_retractions(change, me, mailbox, page)?;
    }
    Ok(answer)
}
