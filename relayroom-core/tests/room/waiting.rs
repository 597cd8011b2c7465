//! What waits for a person, who can clear it, and when the host is told.

use crate::scene::*;
use relayroom_core::waiting::{Item, Notification, Reason, Topic};
use relayroom_core::wake::{CONFIRM_TIME, ClaimWake};
use std::sync::mpsc::{self, Receiver};

fn items(s: &Scene) -> Vec<Item> {
    let items = s.owner.waiting_items().wait().unwrap();
    assert_eq!(s.owner.project().waiting().wait().unwrap().items() as usize, items.len());
    items
}

fn reasons(s: &Scene) -> Vec<Reason> {
    items(s).iter().map(|item| item.reason).collect()
}

fn listen(s: &Scene) -> Receiver<Notification> {
    let (sender, notifications) = mpsc::channel();
    s.room.set_notifier(move |notification| drop(sender.send(notification)));
    notifications
}

fn told(notifications: &Receiver<Notification>) -> Vec<Reason> {
    notifications.try_iter().map(|it| it.item.reason).collect()
}

fn ask_a_person(s: &Scene) -> ThreadId {
    let request = SendRequest::new("Old tables", "Drop orders?").to(["human", "web"]);
    s.api.send(request).wait().unwrap().thread_id
}

fn ask_again(s: &Scene, thread: ThreadId, body: &str) {
    let request = ReplyRequest { needs_human: true, ..ReplyRequest::new(thread, body) };
    s.api.reply(request).wait().unwrap();
}

fn say(agent: &AgentHandle, thread: ThreadId, body: &str) -> Sent {
    agent.reply(ReplyRequest::new(thread, body)).wait().unwrap().result
}

fn dismiss(s: &Scene, item: &Item) -> bool {
    s.owner.dismiss(item.topic.clone(), item.version).wait().unwrap()
}

on_every_store!(
    fn a_thread_is_one_item_and_notifies_once_until_it_is_cleared(s: &Scene) {
        let notifications = listen(s);
        let thread = ask_a_person(s);
        ask_again(s, thread, "And users?");
        let [item] = &items(s)[..] else { panic!("not one item") };
        assert_eq!(item.topic, Topic::Thread(thread));
        assert_eq!((item.from.as_str(), item.subject.as_str()), ("api", "Old tables"));
        assert_eq!(told(&notifications), [Reason::Question]);

        assert!(dismiss(s, item));
        assert_eq!(items(s), []);
        ask_again(s, thread, "And carts?");
        assert_eq!(told(&notifications), [Reason::Question]);
    }

    fn only_a_direct_answer_to_a_member_waits(s: &Scene) {
        s.lift_limits();
        let thread = s.ask("Totals", "Cents?");
        say(&s.owner.as_human(), thread, "Why?");
        say(&s.api, thread, "Floats drift.");
        assert!(say(&s.api, thread, "Floats drift.").duplicate);
        say(&s.web, thread, "They do.");
        assert_eq!(reasons(s), [Reason::Answer]);
        assert!(dismiss(s, &items(s)[0]));

        for n in 0..25 {
            say([&s.api, &s.web][n % 2], thread, &n.to_string());
        }
        assert_eq!(items(s), []);
        assert_eq!(unread(&s.owner.as_human()), 0);
    }

    fn an_answer_to_an_older_view_leaves_a_newer_question_waiting(s: &Scene) {
        let thread = ask_a_person(s);
        let old = items(s).remove(0);
        ask_again(s, thread, "And users?");
        s.owner.reply(ReplyRequest::new(thread, "Yes."), old.version).wait()?;
        assert!(!dismiss(s, &old));
        s.owner.close(CloseRequest::new(thread), old.version).wait()?;
        assert_eq!(reasons(s), [Reason::Question]);

        s.owner.reply(ReplyRequest::new(thread, "Not those."), items(s)[0].version).wait()?;
        assert_eq!(items(s), []);
        assert_eq!(inbox(&s.api)[0].body.as_deref(), Some("Not those."));
    }

    fn a_member_does_not_clear_what_only_another_was_shown(s: &Scene) {
        let thread = s.ask("Totals", "Cents?");
        ask_again(s, thread, "May I change the column?");
        let [kim, lee] = ["kim", "lee"].map(|who| s.reviewer(who).as_human());
        inbox(&kim);
        inbox(&lee);
        say(&s.owner.as_human(), thread, "Cents.");
        assert_eq!(reasons(s), [Reason::Question]);
        say(&kim, thread, "You may.");
        assert_eq!(items(s), []);
    }

    fn a_dismissed_runaway_thread_goes_on(s: &Scene) {
        let notifications = listen(s);
        s.owner.set(Setting::ThreadWakesPerHour, 1).wait()?;
        let thread = s.ask("Loop", "Thanks.");
        assert!(s.web.claim_wake(ClaimWake {}).wait()?.ok);
        say(&s.web, thread, "Thank you.");
        say(&s.main, thread, "Thanks to both.");
        assert_eq!(told(&notifications), [Reason::Runaway]);
        assert!(!s.api.claim_wake(ClaimWake {}).wait()?.ok);

        assert!(dismiss(s, &items(s)[0]));
        assert!(s.api.claim_wake(ClaimWake {}).wait()?.ok);
    }

    fn an_agent_that_is_woken_in_vain_is_stuck_until_it_looks(s: &Scene) {
        let notifications = listen(s);
        let wake_in_vain = |subject| {
            s.ask(subject, "Cents?");
            assert!(s.web.claim_wake(ClaimWake {}).wait().unwrap().ok);
            come_online(&s.web);
            assert_eq!(items(s), []);
            for _ in 0..2 {
                s.pass(CONFIRM_TIME);
                come_online(&s.web);
            }
            assert_eq!(told(&notifications), [Reason::Stuck]);
            items(s).remove(0)
        };
        let first = wake_in_vain("Totals");
        inbox(&s.web);
        let second = wake_in_vain("Tax");
        assert!(!dismiss(s, &first));
        assert!(dismiss(s, &second));
        assert_eq!(items(s), []);
    }

    fn reported_entries_wait_and_only_a_member_gets_untrusted_text(s: &Scene) {
        let notifications = listen(s);
        s.owner.contradict(s.trusted("Ports", "It is 80."), "I checked").wait()?;
        s.owner.set(Setting::ContradictionsPerDay, 1).wait()?;
        contradict(&s.web, s.trusted("Secret tax", "It is added later."));
        contradict(&s.web, s.candidate("Secret totals", "They are floats."));

        let sent = Vec::from_iter(notifications.try_iter().map(|it| it.item));
        assert_eq!(sent, s.owner.project().waiting_items().wait()?);
        assert!(!json!(sent).to_string().contains("Secret"));
        assert_eq!(reasons(s), [Reason::Withdrawn, Reason::Disputed]);
        let listed = items(s);
        assert!(listed.iter().all(|it| it.subject.starts_with("Secret") && it.from == name("web")));

        assert!(listed.iter().all(|item| dismiss(s, item)));
        assert_eq!(items(s), []);
    }
);
