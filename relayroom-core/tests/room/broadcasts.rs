//! Mail for every part, and mail that wakes nobody.

use crate::scene::*;
use relayroom_core::wake::{CheckIn, ClaimWake, Wake};

fn to(address: &str) -> SendRequest {
    SendRequest::new("Totals", format!("They are now in cents, {address}.")).to([address])
}

fn reached(sent: &Sent) -> Value {
    sent.delivery.iter().map(|it| json!(it.part)).collect()
}

on_every_store!(
    fn a_broadcast_wakes_two_hundred_parts_and_their_replies_reach_one(s: &Scene) {
        let parts: Vec<_> = (0..198).map(|number| s.join(&format!("p{number}"))).collect();
        let sent = s.main.call(to("*"), CAPPED).wait()?;
        assert_eq!(sent.delivery.len(), 200);
        for part in &parts {
            assert!(part.claim_wake(ClaimWake {}).wait()?.ok);
        }
        let reply = |agent: &AgentHandle| agent.reply(ReplyRequest::new(sent.thread_id, "Why?"));
        assert_eq!(reached(&*reply(&s.api).wait()?), json!(["main"]));
        assert_eq!(reached(&*reply(&s.main).wait()?), json!(["api"]));
    }

    fn results_about_a_crowd_keep_to_their_size(s: &Scene) {
        let names: Vec<_> = (0..600).map(|number| format!("{number:032}")).collect();
        s.owner.project().add_parts(&names).wait()?;
        let sent = s.main.call(to("*").task(), CAPPED).wait()?;
        assert!(json!(sent).to_string().len() <= 16_000);
        assert_eq!(sent.delivery.len() + sent.more_recipients.unwrap(), 602);
        let threads = pages(&s.main, |_| ThreadsRequest::default().into());
        assert_eq!(threads[0]["threads"][0]["shortened"], true);
        pages(&s.main, |cursor| ShowRequest { thread_id: sent.thread_id, cursor }.into());
    }

    fn all_and_everyone_mean_every_part_unless_one_has_the_name(s: &Scene) {
        assert_eq!(reached(&*s.main.send(to("Everyone")).wait()?), json!(["api", "web"]));
        s.join("all");
        assert_eq!(reached(&*s.main.send(to("all")).wait()?), json!(["all"]));
    }

    fn broadcasts_spend_each_parts_budget_and_can_run_away(s: &Scene) {
        s.owner.set(Setting::WakesPerHour, 0).wait()?;
        s.owner.set(Setting::ThreadWakesPerHour, 2).wait()?;
        let thread = s.main.send(to("*")).wait()?.thread_id;
        assert!(!s.api.claim_wake(ClaimWake {}).wait()?.ok);
        s.api.reply(ReplyRequest::new(thread, "Ping").to(["*"])).wait()?;
        let third = s.web.reply(ReplyRequest::new(thread, "Pong").to(["*"])).wait()?;
        assert_eq!(third.delivery[0].wake, Wake::Quiet);
    }

    fn an_fyi_is_announced_and_wakes_nobody(s: &Scene) {
        come_online(&s.api);
        let sent = s.main.send(SendRequest { fyi: true, ..to("api") }).wait()?;
        assert_eq!(sent.delivery[0].wake, Wake::Fyi);
        assert!(!s.api.claim_wake(ClaimWake {}).wait()?.ok);
        assert!(!s.api.await_mail(AwaitMail { seconds: 0 }).wait()?.ok);
        assert_eq!(s.api.check_in(CheckIn {}).wait()?.messages, 1);
        let both = SendRequest { fyi: true, urgent: true, ..to("api") };
        refused(s.main.send(both), Code::InvalidArgument);
    }
);
