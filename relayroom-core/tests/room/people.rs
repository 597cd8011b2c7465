use crate::scene::*;
use relayroom_core::member::Recovery;

fn attend(
    agent: &AgentHandle,
    connection: u32,
) -> Call<relayroom_core::Answer<relayroom_core::agent::Done>> {
    agent.attend(Attendance {
        connection: connection.try_into().unwrap(),
        client: Some("Codex".into()),
        wakes: false,
    })
}

fn row(s: &Scene, part: &str) -> Option<RosterRow> {
    s.main
        .roster(RosterRequest::default())
        .wait()
        .unwrap()
        .result
        .parts
        .into_iter()
        .find(|row| row.part.as_str() == part)
}

on_every_store!(
    fn a_reviewers_handle_vouches_for_nobody_else_and_no_other_role(s: &Scene) {
        let reviewer = s.reviewer("kim");
        let project = reviewer.project();
        for (who, role) in [("me", Role::Owner), ("kim", Role::Owner), ("me", Role::Reviewer)] {
            refused(project.vouch(who, role), Code::Forbidden);
        }
        refused(project.vouch("owner", Role::Owner), Code::Forbidden);
        refused(project.recover(None), Code::Forbidden);
        assert_eq!(project.vouch("kim", Role::Reviewer).wait()?.role(), Role::Reviewer);
        assert_eq!(s.owner.members().wait()?.len(), 2);
    }

    fn vouching_never_demotes_the_last_owner(s: &Scene) {
        let host = s.room.project(None).wait()?;
        refused(host.vouch("owner", Role::Reviewer), Code::Conflict);
        host.vouch("ana", Role::Owner).wait()?;
        assert_eq!(host.vouch("owner", Role::Reviewer).wait()?.role(), Role::Reviewer);
    }

    fn a_handle_shows_who_it_is_and_no_secret(s: &Scene) {
        let shown = format!("{:?} {:?}", s.owner, s.api);
        assert!(shown.contains("owner"));
        assert!(shown.contains("api"));
        assert!(!shown.contains("hash"));
    }

    fn an_idle_agent_and_a_killed_one_look_different(s: &Scene) {
        attend(&s.web, 1).wait()?;
        for _ in 0..4 {
            attend(&s.api, 1).wait()?;
            s.pass(HEARTBEAT - Duration::from_millis(250));
        }
        assert_eq!(row(s, "api").unwrap().agent.unwrap().name, "Codex");
        assert!(!row(s, "web").unwrap().online);
        let delivery =
            s.main.send(SendRequest::new("Hi", "x").to(["api", "web"])).wait()?.result.delivery;
        assert_eq!((delivery[0].online, delivery[1].online), (true, false));
    }

    fn a_paused_or_removed_part_stops_and_its_traffic_does_not_revive_it(s: &Scene) {
        let waiting =
            s.web.inbox(InboxRequest { wait_seconds: Some(600), ..InboxRequest::default() });
        let waiter = std::thread::spawn(|| refused(waiting, Code::Paused));
        s.owner.set_part_status(name("web"), PartStatus::Paused).wait()?;
        waiter.join().unwrap();
        s.ask("While paused", "x");
        assert_eq!(row(s, "web").unwrap().status.as_deref(), Some("paused"));

        s.owner.set_part_status(name("web"), PartStatus::Removed).wait()?;
        refused(attend(&s.web, 1), Code::Removed);
        refused(s.join("web").whoami(WhoamiRequest {}), Code::Removed);
        refused(s.owner.project().add_parts(&["web"]), Code::Removed);
        refused(s.api.send(SendRequest::new("Hi", "x").to(["web"])), Code::UnknownPart);
        assert_eq!(row(s, "web"), None);

        s.owner.set_part_status(name("web"), PartStatus::Active).wait()?;
        assert_eq!(unread(&s.web), 1);
    }

    fn no_two_worktrees_derive_the_same_part(s: &Scene) {
        let derive =
            |worktree| s.owner.project().join_worktree(worktree).wait().unwrap().part().to_string();
        let worktrees = ["Fix.Login", "fix-login", "main", "Human", "기능", "작업", "web", "_-_"];
        let parts = worktrees.map(derive);
        assert_eq!((parts[0].as_str(), parts[6].as_str()), ("fix-login", "web"));
        assert_eq!(
            parts
                .iter()
                .map(String::as_str)
                .chain(["main", "human"])
                .collect::<std::collections::HashSet<_>>()
                .len(),
            10
        );
        assert_eq!(worktrees.map(derive), parts);
    }

    fn a_reviewer_cannot_do_what_an_owner_does(s: &Scene) {
        let kim = s.reviewer("kim");
        let id = s.candidate("Totals", "In cents.");
        refused(kim.confirm(vec![id]), Code::Forbidden);
        refused(kim.retire(vec![id]), Code::Forbidden);
        refused(kim.revise(id, Revision::default()), Code::Forbidden);
        refused(kim.set(Setting::IssuersRequired, 1), Code::Forbidden);
        refused(kim.add_member(name("lee"), Role::Owner), Code::Forbidden);
        refused(kim.add_project("other"), Code::Forbidden);
        refused(s.owner.remove_member(name("owner")), Code::Conflict);
        assert_eq!(
            s.owner.project().vouch("kim", Role::Owner).wait()?.confirm(vec![id]).wait()?[0].state,
            State::Trusted
        );
    }

    fn removing_a_member_lists_their_tokens_and_revokes_no_other(s: &Scene) {
        let kims = s.reviewer("kim").issue_token("docs").wait()?;
        let lees = s.reviewer("lee").issue_token("ops").wait()?;
        let owners = s.owner.issue_token("docs").wait()?;

        let removal = s.owner.remove_member(name("lee")).wait()?;
        assert_eq!(removal.tokens.iter().map(|it| it.part.as_str()).collect::<Vec<_>>(), ["ops"]);
        s.room.admit(&lees).wait()?;

        assert_eq!(s.owner.remove_member_and_tokens(name("kim")).wait()?.tokens.len(), 1);
        refused(s.room.admit(&kims), Code::Unauthorized);
        s.room.admit(&owners).wait()?;
    }

    fn projects_share_nothing(s: &Scene) {
        let thread = s.ask("Totals", "Cents?");
        let entry = s.trusted("Totals", "In cents.");
        let other = s.room.sign_in(&s.owner.add_project("other").wait()?.owner_key).wait()?;
        let stranger = other.project().join("web").wait()?;
        refused(stranger.show(ShowRequest::new(thread)), Code::NotFound);
        refused(other.retire(vec![entry]), Code::NotFound);
        assert!(!contradict(&stranger, entry).applied);
        assert!(stranger.recall(RecallRequest::new("totals")).wait()?.entries.is_empty());
        assert_eq!(unread(&stranger), 0);
        refused(s.room.project(None), Code::InvalidArgument);
        refused(s.room.init("again"), Code::Conflict);
    }

    fn a_lost_key_takes_two_requests_an_hour_apart_and_no_owner_between(s: &Scene) {
        let recover = || s.owner.project().recover(None).wait().unwrap();
        let waits = || matches!(recover(), Recovery::Waiting { .. });
        assert!(waits());
        assert!(s.owner.project().health().wait()?.iter().any(|check| !check.ok));
        s.pass(MINUTE * 61);
        s.room.sign_in(&s.owner_key).wait()?;
        assert!(waits());
        s.pass(MINUTE * 59);
        assert!(waits());
        s.pass(MINUTE);
        let Recovery::Replaced { owner_key, .. } = recover() else { panic!("still waiting") };
        refused(s.room.sign_in(&s.owner_key), Code::Unauthorized);
        refused(s.owner.members(), Code::Unauthorized);
        assert_eq!(s.room.sign_in(&owner_key).wait()?.role(), Role::Owner);
    }
);
