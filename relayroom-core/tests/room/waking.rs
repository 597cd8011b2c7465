use crate::scene::*;
use relayroom_core::wake::*;

const HOUR: Duration = Duration::from_secs(3_600);

fn claim(agent: &AgentHandle) -> bool {
    agent.claim_wake(ClaimWake {}).wait().unwrap().ok
}

/// Sends `web`, which can be woken, a new message, and says what that does.
fn write(s: &Scene, from: &AgentHandle, urgent: bool) -> Wake {
    s.web
        .attend(Attendance {
            connection: 1.try_into().unwrap(),
            client: Some("Codex".into()),
            wakes: true,
        })
        .wait()
        .unwrap();
    let request =
        SendRequest { urgent, ..SendRequest::new("Hi", s.world.random().to_string()).to(["web"]) };
    from.send(request).wait().unwrap().delivery[0].wake
}

fn web_row(s: &Scene) -> RosterRow {
    s.api.roster(RosterRequest::default()).wait().unwrap().result.parts.pop().unwrap()
}

/// Has the agents answer everything with "thanks" through a night, and says how many turns they
/// took.
fn thank_all_night(
    s: &Scene,
    agents: &[&AgentHandle],
    is_roused: fn(&AgentHandle) -> bool,
) -> (ThreadId, u32) {
    let to = agents[1..].iter().map(|agent| agent.part().to_string());
    let thread =
        agents[0].send(SendRequest::new("Done", "It is merged.").to(to)).wait().unwrap().thread_id;
    let mut turns = 0;
    for minute in 0..60 {
        for agent in agents.iter().filter(|agent| is_roused(agent)) {
            inbox(agent);
            turns += 1;
            agent.reply(ReplyRequest::new(thread, format!("thanks {turns}"))).wait().unwrap();
        }
        s.pass(if minute < 30 { MINUTE } else { MINUTE * 20 });
    }
    (thread, turns)
}

on_every_store!(
    fn three_messages_cause_one_wake_and_seen_mail_none(s: &Scene) {
        assert_eq!(
            s.web.send(SendRequest::new("Hi", "x").to(["api"])).wait()?.delivery[0].wake,
            Wake::None
        );
        assert_eq!(write(s, &s.api, false), Wake::Waking);
        assert!(s.web.await_wake(AwaitWake { seconds: 60 }).wait()?.ok);
        assert!(claim(&s.web));
        assert_eq!([write(s, &s.api, false), write(s, &s.main, true)], [Wake::Pending; 2]);
        assert!(!claim(&s.web));
        inbox(&s.web);
        s.pass(HOUR);
        assert!(!claim(&s.web));
        assert_eq!(s.web.check_in(CheckIn {}).wait()?.messages, 0);
    }

    fn agents_that_thank_each_other_go_quiet_until_a_person_acts(s: &Scene) {
        let by_waits =
            |agent: &AgentHandle| agent.await_mail(AwaitMail { seconds: 0 }).wait().unwrap().ok;
        for (round, (parts, is_roused)) in
            [(2, claim as fn(&AgentHandle) -> bool), (3, claim), (2, by_waits), (3, by_waits)]
                .into_iter()
                .enumerate()
        {
            let agents: Vec<_> = (0..parts).map(|n| s.join(&format!("p{round}-{n}"))).collect();
            let (thread, turns) = thank_all_night(s, &agents.iter().collect::<Vec<_>>(), is_roused);
            assert!((20..=21).contains(&turns), "{turns}");
            let told = inbox(&s.owner.as_human());
            assert_eq!(told.len(), 1);
            assert_eq!(told[0].thread_id, thread);
            assert!(told[0].quiet);

            s.owner
                .as_human()
                .close(CloseRequest {
                    status: Some(ThreadStatus::Open),
                    ..CloseRequest::new(thread)
                })
                .wait()?;
            assert!(agents.iter().any(is_roused));
        }
    }

    fn a_quiet_thread_hides_no_other_mail(s: &Scene) {
        s.lift_limits();
        s.owner.set(Setting::ThreadWakesPerHour, 1).wait()?;
        let thread = s.ask("Loop", "x");
        assert!(claim(&s.web));
        assert!(!inbox(&s.web).is_empty());
        write(s, &s.main, true);
        for n in 0..120 {
            s.api.reply(ReplyRequest::new(thread, n.to_string())).wait()?;
        }
        assert!(s.web.check_in(CheckIn {}).wait()?.urgent);
        assert!(s.web.await_mail(AwaitMail { seconds: 0 }).wait()?.ok);
        assert!(claim(&s.web));
    }

    fn a_held_wake_goes_out_when_its_budget_returns(s: &Scene) {
        s.owner.set(Setting::WakesPerHour, 1).wait()?;
        s.owner.set(Setting::UrgentWakesPerHour, 1).wait()?;
        let human = s.owner.as_human();
        let turn =
            |from, urgent| (write(s, from, urgent), claim(&s.web) && !inbox(&s.web).is_empty());
        let woken = (Wake::Waking, true);
        let held = (Wake::OverBudget, false);
        assert_eq!(
            [turn(&s.api, false), turn(&s.api, false), turn(&s.api, true), turn(&s.api, true)],
            [woken, held, woken, held]
        );
        assert_eq!([turn(&human, false), turn(&s.api, false)], [woken, held]);
        s.pass(HOUR);
        assert!(claim(&s.web));
    }

    fn a_parked_part_loses_no_mail_and_is_woken_within_a_day(s: &Scene) {
        s.web
            .event(EventRequest::new("limited", json!({ "resetAt": s.world.now() + DAY * 7 })))
            .wait()?;
        assert_eq!(
            (write(s, &s.api, true), web_row(s).status.as_deref()),
            (Wake::Parked, Some("parked"))
        );
        s.pass(DAY - MINUTE);
        assert!(!claim(&s.web));
        s.pass(MINUTE);
        assert!(claim(&s.web));
        assert_eq!(inbox(&s.web).len(), 1);
    }

    fn a_part_that_is_never_woken_loses_no_mail(s: &Scene) {
        s.owner.set(Setting::WakesPerHour, 0).wait()?;
        for _ in 0..7 {
            assert_eq!((write(s, &s.api, false), claim(&s.web)), (Wake::OverBudget, false));
            s.pass(DAY);
        }
        assert_eq!(inbox(&s.web).len(), 7);
    }

    fn an_unconfirmed_wake_is_retried_twice_and_turns_health_red(s: &Scene) {
        write(s, &s.api, false);
        assert!(claim(&s.web));
        assert!(!web_row(s).unresponsive);
        let retries = [(); 4].map(|()| {
            s.pass(CONFIRM_TIME);
            assert!(web_row(s).unresponsive);
            claim(&s.web)
        });
        assert_eq!(retries, [true, true, false, false]);
        assert_eq!(s.owner.parts().wait()?.pop().unwrap().wake, Wake::Unconfirmed);
        inbox(&s.web);
        assert!(!web_row(s).unresponsive);
    }

    fn after_a_long_sleep_the_roster_tells_the_truth(s: &Scene) {
        write(s, &s.api, false);
        s.pass(HOUR * 8);
        assert!(!web_row(s).online);
        assert_eq!(
            s.main.send(SendRequest::new("Hi", "x").to(["web"])).wait()?.delivery[0].wake,
            Wake::None
        );
        assert_eq!((write(s, &s.api, false), web_row(s).online), (Wake::Waking, true));
    }

    fn a_briefing_hands_out_the_most_used_knowledge(s: &Scene) {
        let used = s.trusted("Totals", "In cents.");
        s.trusted("Deploys", "On Fridays.");
        s.candidate("CANARY", "x");
        let query_id = s.web.recall(RecallRequest::new("totals")).wait()?.query_id;
        s.web.recall_used(RecallUsedRequest::new(query_id, [used])).wait()?;
        let briefing =
            s.main.briefing(relayroom_core::briefing::BriefingRequest::default()).wait()?;
        assert_eq!(
            (briefing.knowledge.len(), briefing.knowledge[0].id, briefing.waiting.candidates),
            (2, used, 1)
        );
        contradict(&s.api, used);
        assert_eq!(s.main.check_in(CheckIn {}).wait()?.retracted[0].id, used);
    }
);
