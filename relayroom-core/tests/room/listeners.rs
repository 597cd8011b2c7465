//! Several conversations and commands under one part's name.

use crate::scene::*;
use relayroom_core::agent::{ConversationId, Listener};
use relayroom_core::knowledge::Inheritance;
use relayroom_core::wake::{CheckIn, ClaimWake};

fn conversation(s: &Scene, name: &str) -> AgentHandle {
    s.web.heard_by(Listener::Conversation(ConversationId::new(name)))
}

fn retracted(agent: &AgentHandle) -> Vec<EntryId> {
    agent.check_in(CheckIn {}).wait().unwrap().retracted.iter().map(|it| it.id).collect()
}

on_every_store!(
    fn each_conversation_that_was_given_an_entry_hears_once_of_its_retraction(s: &Scene) {
        let entry = s.trusted("Totals", "In cents.");
        let guest = s.web.heard_by(Listener::Guest(ConversationId::new("child")));
        let given = [guest, conversation(s, "a"), conversation(s, "b")];
        for agent in &given {
            agent.recall(RecallRequest::default()).wait()?;
        }
        s.owner.retire(vec![entry]).wait()?;

        assert_eq!(retracted(&s.web.heard_by(Listener::Onlooker)), []);
        for agent in &given {
            assert_eq!(retracted(agent), [entry]);
            assert_eq!(retracted(agent), []);
        }
        assert_eq!(retracted(&conversation(s, "c")), []);
    }

    fn a_fork_hears_of_what_its_history_was_given_and_of_no_candidate(s: &Scene) {
        let entry = s.trusted("Totals", "In cents.");
        let candidate = s.web.learn(LearnRequest::new(Kind::Fact, "CANARY", "x")).wait()?.id;
        s.join("first").recall(RecallRequest::default()).wait()?;
        s.owner.retire(vec![entry]).wait()?;

        let fork = conversation(s, "fork");
        fork.inherit(Inheritance { entries: vec![entry, candidate] }).wait()?;
        assert_eq!(retracted(&fork), [entry]);
    }

    fn a_guest_and_an_onlooker_take_no_notice_or_wake_and_see_no_mail(s: &Scene) {
        let letter = SendRequest { to: vec!["web".into()], ..SendRequest::new("Totals", "Cents?") };
        s.join("first").send(letter).wait()?;
        for listener in [Listener::Guest(ConversationId::new("child")), Listener::Onlooker] {
            let beside = s.web.heard_by(listener);
            assert_eq!(beside.check_in(CheckIn {}).wait()?.messages, 0);
            assert!(!beside.claim_wake(ClaimWake {}).wait()?.ok);
            assert_eq!(beside.inbox(InboxRequest::default()).wait()?.messages.len(), 1);
        }
        assert_eq!(s.web.check_in(CheckIn {}).wait()?.messages, 1);
        assert!(s.web.claim_wake(ClaimWake {}).wait()?.ok);
    }
);
