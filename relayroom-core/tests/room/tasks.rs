//! Who owes a result to whom, and what a sender hears when it may never come.

use crate::scene::*;
use relayroom_core::wake::{AwaitWake, ClaimWake};

fn give(s: &Scene, to: &[&str]) -> ThreadId {
    let task = SendRequest::new("Tax", "Add it.").to(to.iter().copied()).task();
    s.main.send(task).wait().unwrap().thread_id
}

fn owed_by(s: &Scene, thread: ThreadId) -> Value {
    let threads = s.main.threads(ThreadsRequest::default()).wait().unwrap().result.threads;
    json!(threads.iter().find(|it| it.thread_id == thread).unwrap().owed_by)
}

fn notices(agent: &AgentHandle) -> Vec<String> {
    inbox(agent).into_iter().filter(|it| it.marks.notice).map(|it| it.body.unwrap()).collect()
}

fn is_woken(agent: &AgentHandle) -> bool {
    agent.await_wake(AwaitWake { seconds: 0 }).wait().unwrap().ok
}

on_every_store!(
    fn each_recipient_owes_a_result_until_it_is_done_or_the_thread_is_closed(s: &Scene) {
        let thread = give(s, &["api", "web"]);
        s.api.reply(ReplyRequest::new(thread, "On it.")).wait()?;
        assert_eq!(owed_by(s, thread), json!(["api", "web"]));

        // The same words with `done` are no retry.
        s.api.reply(ReplyRequest::new(thread, "On it.").done()).wait()?;
        assert_eq!(owed_by(s, thread), json!(["web"]));
        assert_eq!(s.web.whoami(WhoamiRequest {}).wait()?.owes, [thread]);
        assert_eq!(s.main.whoami(WhoamiRequest {}).wait()?.awaits, [thread]);

        s.main.close(CloseRequest::new(thread)).wait()?;
        assert_eq!(owed_by(s, thread), json!([]));
    }

    fn a_task_that_is_passed_on_is_owed_to_its_first_sender(s: &Scene) {
        let thread = give(s, &["api"]);
        refused(s.api.reply(ReplyRequest::new(thread, "?").task().done()), Code::InvalidArgument);
        let pass_on = || s.api.reply(ReplyRequest::new(thread, "Yours.").to(["web"]).task().done());
        assert_eq!(pass_on().wait()?.delivery.len(), 2, "the sender hears of it");
        assert!(pass_on().wait()?.duplicate);
        assert_eq!(owed_by(s, thread), json!(["web"]));
        assert_eq!(s.main.whoami(WhoamiRequest {}).wait()?.awaits, [thread]);
        assert!(s.api.whoami(WhoamiRequest {}).wait()?.awaits.is_empty());
    }

    fn a_sender_can_move_its_task_and_the_former_debtor_is_told(s: &Scene) {
        s.join("db");
        let thread = give(s, &["api", "web"]);
        let moving = ReplyRequest::new(thread, "db takes over.").to(["db", "web"]).task().done();
        s.main.reply(moving).wait()?;
        assert_eq!(owed_by(s, thread), json!(["db", "web"]));
        assert_eq!(inbox(&s.api)[0].body.as_deref(), Some("db takes over."));
    }

    fn a_debtor_that_asks_for_help_still_owes_its_own_result(s: &Scene) {
        let thread = give(s, &["api"]);
        let help = ReplyRequest::new(thread, "Do the form.").to(["web"]).task();
        s.api.reply(ReplyRequest { needs_human: true, ..help }).wait()?;
        assert_eq!(owed_by(s, thread), json!(["api", "web"]));
    }

    fn the_sender_is_woken_when_a_debtor_leaves_and_the_next_holder_owes_nothing(s: &Scene) {
        let thread = give(s, &["api", "web"]);
        s.api.note(NoteRequest::new("Half-way")).wait()?;
        s.api.depart(Departure {}).wait()?;
        assert!(is_woken(&s.main));
        assert!(notices(&s.main)[0].starts_with("api has left"));

        let successor = s.join("api").whoami(WhoamiRequest {}).wait()?.result;
        assert_eq!((successor.owes, successor.note), (vec![], None));
        s.owner.set_part_status(name("web"), PartStatus::Removed).wait()?;
        assert_eq!(notices(&s.main).len(), 2);
        assert_eq!(owed_by(s, thread), json!([]));
    }

    fn a_task_can_be_finished_after_its_sender_has_left(s: &Scene) {
        let thread =
            s.api.send(SendRequest::new("Tax", "Add it.").to(["web"]).task()).wait()?.thread_id;
        s.api.depart(Departure {}).wait()?;
        s.web.reply(ReplyRequest::new(thread, "Added.").done()).wait()?;
        assert_eq!(owed_by(s, thread), json!([]));
    }

    fn an_idle_sender_hears_once_that_a_debtor_has_been_offline_for_ten_minutes(s: &Scene) {
        let thread = give(s, &["api"]);
        for _ in 0..30 {
            s.pass(MINUTE);
            come_online(&s.api);
            assert!(!is_woken(&s.main));
        }
        let leaving = Attendance { connection: 7.try_into().unwrap(), client: None, wakes: false };
        s.api.attend(leaving).wait()?;
        s.pass(MINUTE * 10 - Duration::from_secs(1));
        assert!(!is_woken(&s.main));
        s.pass(Duration::from_secs(1));
        assert!(is_woken(&s.main));

        s.pass(DAY);
        assert_eq!(notices(&s.main).len(), 1);
        assert_eq!(owed_by(s, thread), json!(["api"]));
    }

    fn a_debtor_that_ignores_its_wakes_is_reported_however_often_it_is_woken(s: &Scene) {
        give(s, &["api"]);
        for round in 0..5 {
            assert!(notices(&s.main).is_empty());
            s.web.send(SendRequest::new("Hi", round.to_string()).to(["api"])).wait()?;
            assert!(s.api.claim_wake(ClaimWake {}).wait()?.ok);
            s.pass(MINUTE * 2);
            come_online(&s.api);
        }
        assert!(notices(&s.main)[0].starts_with("api has not answered"));
    }

    fn threads_are_filtered_by_part_and_tag_across_pages(s: &Scene) {
        s.lift_limits();
        let tagged = SendRequest { tags: vec!["Billing".into()], ..SendRequest::new("Tax", "x") };
        let oldest = s.api.send(tagged).wait()?.thread_id;
        for number in 0..120 {
            s.ask("Tax", &number.to_string());
        }
        let all = ThreadsRequest::default;
        for filter in [
            ThreadsRequest { mine: true, ..all() },
            ThreadsRequest { part: Some("main".into()), q: Some("tax".into()), ..all() },
            ThreadsRequest { tag: Some("billing".into()), ..all() },
        ] {
            let found = s.main.threads(filter).wait()?.result;
            assert_eq!(Vec::from_iter(found.threads.iter().map(|it| it.thread_id)), [oldest]);
            assert_eq!(found.threads[0].last_writer, Some(name("api")));
        }
        let mine = pages(&s.web, |cursor| ThreadsRequest { mine: true, cursor, ..all() }.into());
        assert_eq!(items(&mine, "threads").count(), 120);
        let mistyped = ThreadsRequest { part: Some("wbe".into()), ..all() };
        refused(s.main.threads(mistyped), Code::UnknownPart);
    }
);
