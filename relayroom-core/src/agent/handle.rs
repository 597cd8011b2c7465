use super::{Actor, Agent, Answer, Credential, Done, Reply, Request, Terms, wait_then_list};
use crate::context::{Change, View};
use crate::mail::{self, Sighting};
use crate::page::Page;
use crate::{Call, Name, ProjectHandle, Result, event, knowledge, roster, wake};

/// Bytes of a result that its list may not use: its cursor, its counts and a retraction.
const ENVELOPE: usize = 1_500;

/// An [`Agent`] on a room that this process has open. This is what a host gives to an agent.
///
/// It has no way to promote an entry, nor to get a handle that can:
///
/// ```compile_fail,E0599
/// # use relayroom_core::{AgentHandle, EntryId};
/// fn promote(agent: AgentHandle, entry: EntryId) {
///     agent.confirm(vec![entry]).wait();
/// }
/// ```
///
/// ```compile_fail,E0616
/// # use relayroom_core::{AgentHandle, member::Role};
/// fn escalate(agent: AgentHandle) {
///     agent.project.vouch("me", Role::Owner).wait();
/// }
/// ```
#[derive(Clone)]
pub struct AgentHandle {
    pub(crate) project: ProjectHandle,
    pub(crate) credential: Credential,
}

impl Agent for AgentHandle {
    fn perform(&self, request: Request, terms: Terms) -> Call<Answer<Reply>> {
        if let Some(call) = wait_then_list(self, &request, terms) {
            return call;
        }
        let agent = self.clone();
        match request {
            Request::AwaitMail(wait) => Call::future(async move {
                agent
                    .mail_arrives(wait.seconds)
                    .await
                    .map(|ok| Answer::bare(Reply::AwaitMail(Done { ok })))
            }),
            Request::AwaitWake(wait) => Call::future(async move {
                agent
                    .wake_is_due(wait.seconds)
                    .await
                    .map(|ok| Answer::bare(Reply::AwaitWake(Done { ok })))
            }),
            request => Call::blocking(move || agent.dispatch(request, terms)),
        }
    }
}

impl AgentHandle {
    /// The part that this handle acts as.
    pub fn part(&self) -> Name {
        self.credential.part()
    }

    fn dispatch(&self, request: Request, terms: Terms) -> Result<Answer<Reply>> {
        let page = Page::new(terms.max_bytes.map(|bytes| bytes.saturating_sub(ENVELOPE)));
        let nothing_seen = |reply| (reply, Vec::new());
        match request {
            Request::Whoami(_) => self.read(terms, |view, me| {
                roster::whoami(view, me).map(Reply::Whoami).map(nothing_seen)
            }),
            Request::Roster(it) => self.read(terms, |view, me| {
                roster::list(view, me, &it, page).map(Reply::Roster).map(nothing_seen)
            }),
            Request::Threads(it) => self.read(terms, |view, _| {
                mail::threads(view, &it, page).map(Reply::Threads).map(nothing_seen)
            }),
            Request::Search(it) => self.read(terms, |view, _| {
                mail::search(view, &it, page).map(Reply::Search).map(nothing_seen)
            }),
            Request::Inbox(it) => self.read(terms, |view, me| {
                mail::inbox(view, me, &it, page).map(|(it, seen)| (Reply::Inbox(it), seen))
            }),
            Request::Show(it) => self.read(terms, |view, me| {
                mail::show(view, me, &it, page).map(|(it, seen)| (Reply::Show(it), seen))
            }),
            Request::Send(it) => {
                let letter = mail::Letter::opening(it)?;
                self.write(terms, |change, me| mail::post(change, me, letter).map(Reply::Send))
            }
            Request::Reply(it) => {
                let letter = mail::Letter::replying(it)?;
                self.write(terms, |change, me| mail::post(change, me, letter).map(Reply::Reply))
            }
            Request::Ack(it) => {
                self.write(terms, |change, me| mail::ack(change, me, it).map(Reply::Ack))
            }
            Request::Close(it) => {
                self.write(terms, |change, me| mail::close(change, me, it).map(Reply::Close))
            }
            Request::Event(it) => {
                self.write(terms, |change, me| event::record(change, me, it).map(Reply::Event))
            }
            Request::Learn(it) => {
                self.write(terms, |change, me| knowledge::learn(change, me, it).map(Reply::Learn))
            }
            Request::Recall(it) => {
                // Ranking is the slow part, and needs no writer.
                let found = self.view(|view, _| knowledge::find_trusted(view, &it))?;
                self.write(terms, |change, me| {
                    knowledge::hand_out(change, me, found, page).map(Reply::Recall)
                })
            }
            Request::RecallUsed(it) => self.write(terms, |change, me| {
                knowledge::mark_used(change, me, &it).map(Reply::RecallUsed)
            }),
            Request::Attend(it) => self
                .change(|change, me| roster::attend(change, me, &it))
                .map(Reply::Attend)
                .map(Answer::bare),
            Request::Depart(_) => self
                .change(|change, me| roster::depart(change, me))
                .map(Reply::Depart)
                .map(Answer::bare),
            Request::ReportUsage(it) => self
                .change(|change, me| event::record_turn(change, me, it))
                .map(Reply::ReportUsage)
                .map(Answer::bare),
            Request::ClaimWake(_) => {
                let is_due = self.view(|view, me| {
                    Ok(wake::standing(view, &me.part)?.wake() == wake::Wake::Waking)
                })?;
                Ok(Answer::bare(Reply::ClaimWake(if is_due {
                    self.change(wake::claim)?
                } else {
                    Done { ok: false }
                })))
            }
            Request::CheckIn(_) => {
                let (notice, mailbox) = self.view(|view, me| {
                    Ok((wake::check_in(view, me)?, mail::mailbox(view, &me.part)?))
                })?;
                if notice.messages == 0 && mailbox.retractions == 0 {
                    return Ok(Answer {
                        unread: mailbox.unread,
                        ..Answer::bare(Reply::CheckIn(notice))
                    });
                }
                self.write(terms, |change, me| {
                    wake::note_told(change, me, notice).map(Reply::CheckIn)
                })
            }
            Request::Briefing(_) => {
                self.write(terms, |change, me| wake::brief(change, me).map(Reply::Briefing))
            }
            Request::AwaitMail(_) | Request::AwaitWake(_) => self.perform(request, terms).wait(),
        }
    }

    pub(crate) fn view<T>(&self, job: impl FnOnce(&View<'_>, &Actor) -> Result<T>) -> Result<T> {
        self.project.view(|view| job(view, &self.credential.check(view)?))
    }

    pub(crate) fn change<T>(
        &self,
        job: impl FnOnce(&mut Change<'_>, &Actor) -> Result<T>,
    ) -> Result<T> {
        self.project.change(|change| {
            let me = self.credential.check(change)?;
            job(change, &me)
        })
    }

    /// Takes the writer only if mail was seen for the first time or there is a retraction to tell.
    fn read(
        &self,
        terms: Terms,
        job: impl FnOnce(&View<'_>, &Actor) -> Result<(Reply, Vec<Sighting>)>,
    ) -> Result<Answer<Reply>> {
        let ((result, seen), mailbox) =
            self.view(|view, me| Ok((job(view, me)?, mail::mailbox(view, &me.part)?)))?;
        if terms.peek || (seen.is_empty() && mailbox.retractions == 0) {
            return Ok(Answer { result, unread: mailbox.unread, retracted: Vec::new() });
        }
        self.write(terms, |change, _| mail::mark_seen(change, seen).map(|()| result))
    }

    fn write(
        &self,
        terms: Terms,
        job: impl FnOnce(&mut Change<'_>, &Actor) -> Result<Reply>,
    ) -> Result<Answer<Reply>> {
        self.change(|change, me| {
            let result = job(change, me)?;
            let mailbox = mail::note_activity(change, &me.part)?;
            let mut answer = Answer { result, unread: mailbox.unread, retracted: Vec::new() };
            if mailbox.retractions > 0 && !terms.peek {
                let mut page = Page::new(terms.max_bytes);
                page.reserve(&(&answer, "retracted", [(); 0]));
                answer.retracted = knowledge::tell_retractions(change, mailbox, page)?;
            }
            Ok(answer)
        })
    }
}
