//! How each tool runs on a local room.

use super::answer::Answer;
use super::caller::Caller;
use super::operations::Runs;
use crate::base::{Actor, Change, Done};
use crate::features::{event, knowledge, mail, roster};
use crate::{Call, Result};

/// A body of up to this many bytes is tokenised by its caller. That takes microseconds, and spares
/// the one thread that writes.
const SHORT_BODY: usize = 2_048;

impl Runs<roster::WhoamiRequest> for Caller {
    fn run(self, _: roster::WhoamiRequest) -> Call<Answer<roster::Identity>> {
        let page = self.page();
        self.read(move |view, me| roster::whoami(view, me, page))
    }
}

impl Runs<roster::RosterRequest> for Caller {
    fn run(self, request: roster::RosterRequest) -> Call<Answer<roster::Roster>> {
        let page = self.page();
        self.read(move |view, me| roster::list(view, me, &request, page))
    }
}

impl Runs<roster::NoteRequest> for Caller {
    fn run(self, request: roster::NoteRequest) -> Call<Answer<Done>> {
        self.write(move |change, me| roster::note(change, me, &request))
    }
}

impl Runs<mail::SendRequest> for Caller {
    fn run(self, request: mail::SendRequest) -> Call<Answer<mail::Sent>> {
        post(self, request.body.len(), || mail::Letter::opening(request))
    }
}

impl Runs<mail::ReplyRequest> for Caller {
    fn run(self, request: mail::ReplyRequest) -> Call<Answer<mail::Sent>> {
        post(self, request.body.len(), || mail::Letter::replying(request))
    }
}

impl Runs<mail::InboxRequest> for Caller {
    fn run(self, request: mail::InboxRequest) -> Call<Answer<mail::Inbox>> {
        let page = self.page();
        self.read_mail(move |view, me| mail::inbox(view, me, &request, page))
    }
}

impl Runs<mail::AckRequest> for Caller {
    fn run(self, request: mail::AckRequest) -> Call<Answer<mail::Acked>> {
        self.write(|change, me| mail::ack(change, me, request))
    }
}

impl Runs<mail::ThreadsRequest> for Caller {
    fn run(self, request: mail::ThreadsRequest) -> Call<Answer<mail::Threads>> {
        let page = self.page();
        self.read(move |view, me| mail::threads(view, me, &request, page))
    }
}

impl Runs<mail::ShowRequest> for Caller {
    fn run(self, request: mail::ShowRequest) -> Call<Answer<mail::Transcript>> {
        let page = self.page();
        self.read_mail(move |view, me| mail::show(view, me, &request, page))
    }
}

impl Runs<mail::CloseRequest> for Caller {
    fn run(self, request: mail::CloseRequest) -> Call<Answer<mail::Closed>> {
        self.write(|change, me| mail::close(change, me, request))
    }
}

impl Runs<mail::SearchRequest> for Caller {
    fn run(self, request: mail::SearchRequest) -> Call<Answer<mail::Matches>> {
        let page = self.page();
        self.read(move |view, _| mail::search(view, &request, page))
    }
}

impl Runs<event::EventRequest> for Caller {
    fn run(self, request: event::EventRequest) -> Call<Answer<event::Recorded>> {
        self.write(|change, me| event::record(change, me, request))
    }
}

impl Runs<knowledge::LearnRequest> for Caller {
    fn run(self, request: knowledge::LearnRequest) -> Call<Answer<knowledge::Learned>> {
        self.prepare_and_write(|| request.draft(), knowledge::learn)
    }
}

impl Runs<knowledge::RecallRequest> for Caller {
    fn run(self, request: knowledge::RecallRequest) -> Call<Answer<knowledge::Recalled>> {
        let page = self.page();
        Call::blocking(move || {
            // Ranking is the slow part, and needs no writer.
            let closeness = request.search_text().map(|text| self.agent.project.closeness(text));
            let closeness = closeness.unwrap_or_default();
            let found =
                self.agent.view(|view, _| knowledge::find_trusted(view, &request, &closeness))?;
            let reader = Self { agent: self.agent.clone(), options: self.options };
            match self.write(move |change, me| knowledge::hand_out(change, me, found, page)).wait()
            {
                Err(error) if error.is_read_only() => reader
                    .read(move |view, _| {
                        knowledge::recall_unrecorded(view, &request, &closeness, page)
                    })
                    .wait(),
                outcome => outcome,
            }
        })
    }
}

impl Runs<knowledge::RecallUsedRequest> for Caller {
    fn run(self, request: knowledge::RecallUsedRequest) -> Call<Answer<Done>> {
        self.write(move |change, me| knowledge::mark_used(change, me, &request))
    }
}

fn post(
    caller: Caller,
    body_bytes: usize,
    letter: impl FnOnce() -> Result<mail::Letter> + Send + 'static,
) -> Call<Answer<mail::Sent>> {
    let page = caller.page();
    let post =
        move |change: &mut Change<'_>, me: &Actor, letter| mail::post(change, me, letter, page);
    if body_bytes > SHORT_BODY {
        return caller.prepare_and_write(letter, post);
    }
    let letter = letter();
    caller.prepare_and_write(|| letter, post)
}
