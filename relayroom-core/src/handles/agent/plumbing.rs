//! How each operation for hooks, presence and wakes runs on a local room.
//!
//! Hooks run after every tool call and nearly always have nothing to do. So their operations look
//! first, and take the writer only if there is something to record.

use super::answer::Answer;
use super::caller::Caller;
use super::operations::Runs;
use super::options::CallOptions;
use crate::Call;
use crate::base::Done;
use crate::features::{
    briefing, event, feed, files, health, knowledge, leaving, mail, roster, status, waiting, wake,
};

impl Runs<roster::Attendance> for Caller {
    fn run(self, request: roster::Attendance) -> Call<Answer<Done>> {
        self.write_without_news(move |change, me| {
            let attended = roster::attend(change, me, &request)?;
            waiting::report_if_stuck(change, &me.part)?;
            Ok(attended)
        })
    }
}

impl Runs<roster::Departure> for Caller {
    fn run(self, _: roster::Departure) -> Call<Answer<Done>> {
        let credential = self.agent.credential;
        self.agent.project.call(move |project| {
            let depart = project.change(|change| {
                let me = credential.check_even_if_paused(change)?;
                leaving::depart(change, &me.part)
            });
            depart.map(Answer::bare)
        })
    }
}

impl Runs<roster::WorkReport> for Caller {
    fn run(self, report: roster::WorkReport) -> Call<Answer<Done>> {
        Call::blocking(move || {
            if !self.agent.view(|view, me| roster::is_news(view, me, &report))? {
                return Ok(Answer::bare(Done { ok: false }));
            }
            self.write_without_news(move |change, me| roster::report_work(change, me, &report))
                .wait()
        })
    }
}

impl Runs<roster::Enrolment> for Caller {
    fn run(self, request: roster::Enrolment) -> Call<Answer<roster::Enrolled>> {
        self.write_without_news(move |change, _| roster::enrol(change, &request))
    }
}

impl Runs<knowledge::InventoryRequest> for Caller {
    fn run(self, _: knowledge::InventoryRequest) -> Call<Answer<knowledge::Inventory>> {
        Call::blocking(move || {
            self.agent.view(|view, _| knowledge::inventory(view)).map(Answer::bare)
        })
    }
}

impl Runs<health::TryWrite> for Caller {
    fn run(self, _: health::TryWrite) -> Call<Answer<Done>> {
        self.write_without_news(|change, _| health::try_write(change).map(|()| Done { ok: true }))
    }
}

impl Runs<event::Usage> for Caller {
    fn run(self, request: event::Usage) -> Call<Answer<Done>> {
        self.write_without_news(|change, me| event::record_turn(change, me, request))
    }
}

impl Runs<status::StatusRequest> for Caller {
    fn run(self, _: status::StatusRequest) -> Call<Answer<status::Status>> {
        Call::blocking(move || self.agent.view(|view, _| status::status(view)).map(Answer::bare))
    }
}

impl Runs<feed::FeedRequest> for Caller {
    fn run(self, request: feed::FeedRequest) -> Call<Answer<feed::Feed>> {
        let feed = self.agent.project.feed_for(Some(self.agent.credential), request);
        feed.and_then(|feed| Ok(Answer::bare(feed)))
    }
}

impl Runs<mail::AwaitMail> for Caller {
    fn run(self, request: mail::AwaitMail) -> Call<Answer<Done>> {
        Call::future(async move {
            let ok = self.agent.mail_arrives(request.seconds, self.options.peek).await?;
            Ok(Answer::bare(Done { ok }))
        })
    }
}

impl Runs<wake::AwaitWake> for Caller {
    fn run(self, request: wake::AwaitWake) -> Call<Answer<Done>> {
        Call::future(async move {
            let ok = self.agent.wake_is_due(request.seconds).await?;
            Ok(Answer::bare(Done { ok }))
        })
    }
}

impl Runs<wake::ClaimWake> for Caller {
    fn run(self, _: wake::ClaimWake) -> Call<Answer<Done>> {
        claim(self, None)
    }
}

impl Runs<wake::TicketedClaim> for Caller {
    fn run(self, request: wake::TicketedClaim) -> Call<Answer<Done>> {
        claim(self, Some(request.ticket))
    }
}

fn claim(caller: Caller, ticket: Option<u32>) -> Call<Answer<Done>> {
    Call::blocking(move || {
        if !caller.agent.view_mail(|view, me| wake::may_claim(view, me, ticket))? {
            return Ok(Answer::bare(Done { ok: false }));
        }
        caller.write_without_news(move |change, me| wake::claim(change, me, ticket)).wait()
    })
}

impl Runs<wake::CheckIn> for Caller {
    fn run(self, _: wake::CheckIn) -> Call<Answer<wake::Notice>> {
        Call::blocking(move || {
            let (notice, is_owed, mailbox) = self.agent.view_mail(|view, me| {
                let mailbox = view.mailbox(&me.part)?;
                let is_owed = knowledge::is_owed_retraction(view, me, &mailbox)?;
                Ok((wake::check_in(view, me)?, is_owed, mailbox))
            })?;
            if notice.messages == 0 && !is_owed {
                return Ok(Answer::counting(&mailbox, notice));
            }
            self.write(move |change, me| wake::note_told(change, me, notice)).wait()
        })
    }
}

impl Runs<briefing::BriefingRequest> for Caller {
    fn run(self, request: briefing::BriefingRequest) -> Call<Answer<briefing::Briefing>> {
        // A briefing has no room for retractions, so they wait for the next result.
        let options = CallOptions { peek: true, ..self.options };
        Caller { options, ..self }.write(move |change, me| briefing::brief(change, me, request))
    }
}

impl Runs<briefing::TitlesFit> for Caller {
    fn run(self, _: briefing::TitlesFit) -> Call<Answer<Done>> {
        Call::blocking(move || {
            let ok = self.agent.view(briefing::titles_fit)?;
            Ok(Answer::bare(Done { ok }))
        })
    }
}

impl Runs<waiting::ItemsRequest> for Caller {
    fn run(self, _: waiting::ItemsRequest) -> Call<Answer<waiting::Items>> {
        Call::blocking(move || self.agent.view(|view, _| waiting::items(view)).map(Answer::bare))
    }
}

impl Runs<knowledge::ConsultRequest> for Caller {
    fn run(self, request: knowledge::ConsultRequest) -> Call<Answer<knowledge::Consulted>> {
        let page = self.page();
        Call::blocking(move || {
            if self.agent.view(|view, me| knowledge::due(view, &me.part, &request))?.is_empty() {
                return Ok(Answer::bare(knowledge::Consulted::default()));
            }
            self.write_without_news(move |change, me| {
                knowledge::consult(change, me, &request, page)
            })
            .wait()
        })
    }
}

impl Runs<knowledge::SuggestRequest> for Caller {
    fn run(self, request: knowledge::SuggestRequest) -> Call<Answer<knowledge::Suggested>> {
        let page = self.page();
        Call::blocking(move || {
            let closeness = request.prompt().map(|text| self.agent.project.closeness(text));
            let closeness = closeness.unwrap_or_default();
            let due = self
                .agent
                .view(|view, me| knowledge::Due::find(view, &me.part, &request, &closeness))?;
            if due.is_empty() {
                return Ok(Answer::bare(knowledge::Suggested::default()));
            }
            self.write_without_news(move |change, me| due.hand_out(change, me, page)).wait()
        })
    }
}

impl Runs<knowledge::Inheritance> for Caller {
    fn run(self, request: knowledge::Inheritance) -> Call<Answer<Done>> {
        self.write_without_news(move |change, me| knowledge::inherit(change, me, &request))
    }
}

impl Runs<files::Edits> for Caller {
    fn run(self, request: files::Edits) -> Call<Answer<Done>> {
        Call::blocking(move || {
            if self.agent.view(|view, me| files::plan(view, &me.part, &request))?.is_empty() {
                return Ok(Answer::bare(Done { ok: false }));
            }
            self.write_without_news(move |change, me| {
                files::record(change, files::plan(change, &me.part, &request)?)?;
                change.note_activity(&me.part)?;
                Ok(Done { ok: true })
            })
            .wait()
        })
    }
}

impl Runs<files::Commits> for Caller {
    fn run(self, request: files::Commits) -> Call<Answer<Done>> {
        use files::commits::{plan, record};
        Call::blocking(move || {
            if self.agent.view(|view, me| plan(view, &me.part, &request))?.is_empty() {
                return Ok(Answer::bare(Done { ok: false }));
            }
            self.write_without_news(move |change, me| {
                record(change, plan(change, &me.part, &request)?)?;
                change.note_activity(&me.part)?;
                Ok(Done { ok: true })
            })
            .wait()
        })
    }
}

impl Runs<files::OverlapsRequest> for Caller {
    fn run(self, request: files::OverlapsRequest) -> Call<Answer<files::Overlaps>> {
        if self.options.peek {
            return self.read(move |view, me| files::overlaps(view, &me.part, request));
        }
        self.write_without_news(move |change, me| {
            let overlaps = files::overlaps(change, &me.part, request)?;
            files::note_told(change, &me.part)?;
            Ok(overlaps)
        })
    }
}
