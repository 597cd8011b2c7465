use super::{Actor, Agent, Answer, Credential, Done, Reply, Request, Terms, wait_then_list};
use crate::context::{Change, View};
use crate::mail::{self, Sighting};
use crate::page::Page;
use crate::{Call, Name, ProjectHandle, Result, event, files, knowledge, roster, wake};

/// Bytes of a result that its list may not use: its cursor, its counts and a retraction.
const ENVELOPE: usize = 1_500;

/// A body of up to this many bytes is tokenised by its caller. That takes microseconds, and spares
/// the one thread that writes.
const SHORT_BODY: usize = 2_048;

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

type Performed = Call<Answer<Reply>>;

impl Agent for AgentHandle {
    fn perform(&self, request: Request, terms: Terms) -> Performed {
        if let Some(call) = wait_then_list(self, &request, terms) {
            return call;
        }
        let page = Page::new(terms.max_bytes.map(|bytes| bytes.saturating_sub(ENVELOPE)));
        let agent = self.clone();
        match request {
            Request::Whoami(_) => self.read(terms, Reply::Whoami, roster::whoami),
            Request::Roster(it) => {
                self.read(terms, Reply::Roster, move |view, me| roster::list(view, me, &it, page))
            }
            Request::Threads(it) => {
                self.read(terms, Reply::Threads, move |view, _| mail::threads(view, &it, page))
            }
            Request::Search(it) => {
                self.read(terms, Reply::Search, move |view, _| mail::search(view, &it, page))
            }
            Request::Inbox(it) => {
                self.list(terms, Reply::Inbox, move |view, me| mail::inbox(view, me, &it, page))
            }
            Request::Show(it) => {
                self.list(terms, Reply::Show, move |view, me| mail::show(view, me, &it, page))
            }

            Request::Send(it) => {
                self.post(terms, Reply::Send, it.body.len(), || mail::Letter::opening(it))
            }
            Request::Reply(it) => {
                self.post(terms, Reply::Reply, it.body.len(), || mail::Letter::replying(it))
            }
            Request::Ack(it) => {
                self.write(terms, Reply::Ack, |change, me| mail::ack(change, me, it))
            }
            Request::Close(it) => {
                self.write(terms, Reply::Close, |change, me| mail::close(change, me, it))
            }
            Request::Event(it) => {
                self.write(terms, Reply::Event, |change, me| event::record(change, me, it))
            }
            Request::Learn(it) => {
                self.prepare_and_write(terms, Reply::Learn, || it.draft(), knowledge::learn)
            }
            Request::RecallUsed(it) => self.write(terms, Reply::RecallUsed, move |change, me| {
                knowledge::mark_used(change, me, &it)
            }),
            Request::Recall(it) => Call::blocking(move || {
                // Ranking is the slow part, and needs no writer.
                let found = agent.view(|view, _| knowledge::find_trusted(view, &it))?;
                agent
                    .write(terms, Reply::Recall, move |change, me| {
                        knowledge::hand_out(change, me, found, page)
                    })
                    .wait()
            }),
            Request::CheckIn(_) => Call::blocking(move || agent.check_in_now(terms)),
            // A briefing has no room for retractions, so they wait for the next result.
            Request::Briefing(_) => {
                self.write(Terms { peek: true, ..terms }, Reply::Briefing, wake::brief)
            }

            Request::Consult(it) => Call::blocking(move || {
                // This follows most tool calls, and there is nearly always nothing to give.
                if agent.view(|view, me| knowledge::due(view, &me.part, &it))?.is_empty() {
                    return Ok(Answer::bare(Reply::Consult(Default::default())));
                }
                agent
                    .errand(Reply::Consult, move |change, me| {
                        knowledge::consult(change, &me.part, &it, page)
                    })
                    .wait()
            }),
            Request::ReportEdits(it) => Call::blocking(move || {
                if agent.view(|view, me| files::plan(view, &me.part, &it))?.is_empty() {
                    return Ok(Answer::bare(Reply::ReportEdits(Done { ok: false })));
                }
                let record = move |change: &mut Change<'_>, me: &Actor| {
                    files::record(change, files::plan(change, &me.part, &it)?)
                        .map(|()| Done { ok: true })
                };
                agent.errand(Reply::ReportEdits, record).wait()
            }),
            Request::Overlaps(it) if terms.peek => {
                self.read(terms, Reply::Overlaps, move |view, me| {
                    files::overlaps(view, &me.part, it)
                })
            }
            Request::Overlaps(it) => self.errand(Reply::Overlaps, move |change, me| {
                let overlaps = files::overlaps(change, &me.part, it)?;
                files::note_told(change, &me.part).map(|()| overlaps)
            }),

            Request::Attend(it) => {
                self.errand(Reply::Attend, move |change, me| roster::attend(change, me, &it))
            }
            Request::Depart(_) => {
                self.errand(Reply::Depart, |change, me| roster::depart(change, me))
            }
            Request::ReportUsage(it) => {
                self.errand(Reply::ReportUsage, |change, me| event::record_turn(change, me, it))
            }
            Request::ClaimWake(_) => Call::blocking(move || {
                match agent.view(|view, me| wake::standing(view, &me.part))?.wake() {
                    wake::Wake::Waking => agent.errand(Reply::ClaimWake, wake::claim).wait(),
                    _ => Ok(Answer::bare(Reply::ClaimWake(Done { ok: false }))),
                }
            }),
            Request::AwaitMail(it) => Call::future(async move {
                Ok(Answer::bare(Reply::AwaitMail(Done {
                    ok: agent.mail_arrives(it.seconds).await?,
                })))
            }),
            Request::AwaitWake(it) => Call::future(async move {
                Ok(Answer::bare(Reply::AwaitWake(Done {
                    ok: agent.wake_is_due(it.seconds).await?,
                })))
            }),
        }
    }
}

impl AgentHandle {
    /// The part that this handle acts as.
    pub fn part(&self) -> Name {
        self.credential.part()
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

    /// A write that shares its commit with others.
    pub(crate) fn queue<T: Send + 'static>(
        &self,
        job: impl FnOnce(&mut Change<'_>, &Actor) -> Result<T> + Send + 'static,
    ) -> Call<T> {
        let credential = self.credential.clone();
        self.project.queue(|| {
            Ok(move |change: &mut Change<'_>| {
                let me = credential.check(change)?;
                job(change, &me)
            })
        })
    }

    fn read<T: Send + 'static>(
        &self,
        terms: Terms,
        reply: fn(T) -> Reply,
        job: impl FnOnce(&View<'_>, &Actor) -> Result<T> + Send + 'static,
    ) -> Performed {
        self.list(terms, reply, |view, me| Ok((job(view, me)?, Vec::new())))
    }

    /// Takes the writer only if mail was seen for the first time or there is a retraction to tell.
    fn list<T: Send + 'static>(
        &self,
        terms: Terms,
        reply: fn(T) -> Reply,
        job: impl FnOnce(&View<'_>, &Actor) -> Result<(T, Vec<Sighting>)> + Send + 'static,
    ) -> Performed {
        let agent = self.clone();
        Call::blocking(move || {
            let ((result, seen), mailbox) =
                agent.view(|view, me| Ok((job(view, me)?, mail::mailbox(view, &me.part)?)))?;
            if terms.peek || (seen.is_empty() && mailbox.retractions == 0) {
                return Ok(Answer { unread: mailbox.unread, ..Answer::bare(reply(result)) });
            }
            agent
                .write(terms, reply, |change, _| mail::mark_seen(change, seen).map(|()| result))
                .wait()
        })
    }

    fn post(
        &self,
        terms: Terms,
        reply: fn(mail::Sent) -> Reply,
        bytes: usize,
        letter: impl FnOnce() -> Result<mail::Letter> + Send + 'static,
    ) -> Performed {
        if bytes > SHORT_BODY {
            return self.prepare_and_write(terms, reply, letter, mail::post);
        }
        let letter = letter();
        self.prepare_and_write(terms, reply, || letter, mail::post)
    }

    fn check_in_now(&self, terms: Terms) -> Result<Answer<Reply>> {
        let (notice, mailbox) =
            self.view(|view, me| Ok((wake::check_in(view, me)?, mail::mailbox(view, &me.part)?)))?;
        if notice.messages == 0 && mailbox.retractions == 0 {
            return Ok(Answer { unread: mailbox.unread, ..Answer::bare(Reply::CheckIn(notice)) });
        }
        self.write(terms, Reply::CheckIn, move |change, me| wake::note_told(change, me, notice))
            .wait()
    }

    /// A write that a hook or a server makes by itself, and whose answer carries no news.
    fn errand<T: 'static>(
        &self,
        reply: fn(T) -> Reply,
        job: impl FnOnce(&mut Change<'_>, &Actor) -> Result<T> + Send + 'static,
    ) -> Performed {
        self.queue(move |change, me| job(change, me).map(reply).map(Answer::bare))
    }

    fn write<T: 'static>(
        &self,
        terms: Terms,
        reply: fn(T) -> Reply,
        job: impl FnOnce(&mut Change<'_>, &Actor) -> Result<T> + Send + 'static,
    ) -> Performed {
        self.prepare_and_write(terms, reply, || Ok(()), |change, me, ()| job(change, me))
    }

    fn prepare_and_write<P: 'static, T: 'static>(
        &self,
        terms: Terms,
        reply: fn(T) -> Reply,
        prepare: impl FnOnce() -> Result<P> + Send + 'static,
        job: impl FnOnce(&mut Change<'_>, &Actor, P) -> Result<T> + Send + 'static,
    ) -> Performed {
        let credential = self.credential.clone();
        self.project.queue(move || {
            let prepared = prepare()?;
            Ok(move |change: &mut Change<'_>| {
                let me = credential.check(change)?;
                let result = reply(job(change, &me, prepared)?);
                with_news(change, &me, result, terms)
            })
        })
    }
}

fn with_news(
    change: &Change<'_>,
    me: &Actor,
    result: Reply,
    terms: Terms,
) -> Result<Answer<Reply>> {
    let mailbox = mail::note_activity(change, &me.part)?;
    let mut answer = Answer { unread: mailbox.unread, ..Answer::bare(result) };
    if mailbox.retractions > 0 && !terms.peek {
        let mut page = Page::new(terms.max_bytes);
        page.reserve(&(&answer, "retracted", [(); 0]));
        answer.retracted = knowledge::tell_retractions(change, mailbox, page)?;
    }
    Ok(answer)
}
