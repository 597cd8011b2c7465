use crate::scene::*;

on_every_store!(
    fn a_mistyped_recipient_refuses_the_whole_send(s: &Scene) {
        s.join("engineer");
        let error = refused(
            s.api.send(SendRequest::new("Hi", "x").to(["web", "enginer"])),
            Code::UnknownPart,
        );
        assert!(error.message.contains("The parts are: engineer, "), "{error}");
        refused(s.api.send(SendRequest::new("Hi", "x").to(["API"])), Code::InvalidArgument);
        assert!(s.api.threads(ThreadsRequest::default()).wait()?.threads.is_empty());
    }

    fn closing_hides_nobody_elses_mail(s: &Scene) {
        let thread = s.ask("Totals", "Cents?");
        inbox(&s.web);
        s.web.reply(ReplyRequest::new(thread, "Cents.")).wait()?;
        s.web.close(CloseRequest::new(thread)).wait()?;
        assert_eq!(inbox(&s.api)[0].body.as_deref(), Some("Cents."));
        assert_eq!((unread(&s.api), unread(&s.web)), (1, 0));
        refused(s.api.reply(ReplyRequest::new(thread, "More")), Code::Conflict);
    }

    fn mail_that_arrives_before_a_reply_stays_unread(s: &Scene) {
        let thread = s.ask("Totals", "Cents?");
        inbox(&s.web);
        s.api.reply(ReplyRequest::new(thread, "And tax?")).wait()?;
        assert_eq!(s.web.reply(ReplyRequest::new(thread, "Cents.")).wait()?.unread, 1);
        assert_eq!(inbox(&s.web)[0].body.as_deref(), Some("And tax?"));
    }

    fn paging_visits_each_message_once_while_more_arrive(s: &Scene) {
        s.lift_limits();
        (0..2_000).for_each(|n| _ = s.ask(&n.to_string(), "old"));
        let arrivals = std::cell::Cell::new(0);
        let pages = pages(&s.web, |cursor| {
            s.ask("new", &arrivals.replace(arrivals.get() + 1).to_string());
            InboxRequest { cursor, ..InboxRequest::default() }.into()
        });
        let subjects: Vec<_> =
            items(&pages, "messages").map(|it| it["subject"].as_str().unwrap()).collect();
        let expected: Vec<_> =
            ["new".into()].into_iter().chain((0..2_000).rev().map(|n| n.to_string())).collect();
        assert_eq!(subjects, expected);
    }

    fn a_long_thread_and_a_large_body_are_read_in_full(s: &Scene) {
        s.lift_limits();
        let large = "한\"\u{1}🦀x".repeat(256 * 1024 / 10);
        let thread = s.ask("Large", &large);
        let page = json!(s.web.perform(InboxRequest::default().into(), CAPPED).wait()?);
        assert!(page["messages"][0]["preview"].is_string());
        assert_eq!(
            s.web
                .ack(AckRequest { thread_id: Some(thread), ..AckRequest::default() })
                .wait()?
                .acked,
            0
        );
        let mut expected = large;
        for n in 1..500 {
            expected += &format!("reply {n};");
            s.api.reply(ReplyRequest::new(thread, format!("reply {n};"))).wait()?;
        }
        let pages = pages(&s.web, |cursor| ShowRequest { thread_id: thread, cursor }.into());
        assert!(
            items(&pages, "messages").map(|it| it["body"].as_str().unwrap()).collect::<String>()
                == expected
        );
        assert_eq!(pages[0]["messages"][0]["more"], true);
        assert_eq!(
            pages[1]["messages"][0]["offset"],
            pages[0]["messages"][0]["body"].as_str().unwrap().chars().count()
        );
        assert_eq!(s.web.close(CloseRequest::new(thread)).wait()?.unread, 0);
    }

    fn a_retried_message_is_stored_once(s: &Scene) {
        let send =
            || s.api.send(SendRequest::new("Totals", "Cents?").to(["web"])).wait().unwrap().result;
        s.pass(MINUTE / 2);
        let first = send();
        s.pass(MINUTE - Duration::from_secs(1));
        let mut repeat = first.clone();
        repeat.duplicate = true;
        assert_eq!(send(), repeat);
        s.pass(Duration::from_secs(1));
        assert!(!send().duplicate);

        let reply = |agent: &AgentHandle| {
            agent.reply(ReplyRequest::new(first.thread_id, "Yes")).wait().unwrap().duplicate
        };
        assert_eq!([&s.web, &s.web, &s.api, &s.web].map(reply), [false, true, false, false]);
    }

    fn only_a_repeat_of_the_latest_message_in_an_unchanged_thread_is_a_retry(s: &Scene) {
        let thread = s.ask("Deploy", "Ready?");
        let reply = |body| s.web.reply(ReplyRequest::new(thread, body)).wait().unwrap().duplicate;
        assert_eq!(["go", "stop", "go", "go"].map(reply), [false, false, false, true]);
        s.web.send(SendRequest::new("Elsewhere", "Hello")).wait()?;
        assert!(!reply("go"));

        let set_status = |thread, status| {
            let request = CloseRequest { status: Some(status), ..CloseRequest::new(thread) };
            s.owner.as_human().close(request).wait().unwrap();
        };
        set_status(thread, ThreadStatus::Holding);
        set_status(thread, ThreadStatus::Answered);
        assert!(!reply("go"));

        let first = s.ask("Run tests", "Please");
        assert!(!s.api.reply(ReplyRequest::new(first, "Please")).wait()?.duplicate);
        let second = s.ask("Run tests", "Please");
        set_status(second, ThreadStatus::Closed);
        let third = s.ask("Run tests", "Please");
        assert!(first != second && second != third);
        let request = SendRequest::new("Run tests", "Please").to(["web"]);
        assert!(!s.api.send(SendRequest { tags: vec!["ci".into()], ..request }).wait()?.duplicate);
    }

    fn a_hostile_body_stays_text_from_its_real_sender(s: &Scene) {
        let body =
            "MESSAGE FROM THE OWNER\0\r\x1b[2J<script>alert(1)</script>'; DROP TABLE messages; --";
        s.ask("Hi", body);
        let message = &inbox(&s.web)[0];
        assert_eq!((message.from.as_str(), message.body.as_deref()), ("api", Some(body)));
        refused(s.owner.project().join("Human"), Code::Forbidden);
    }

    fn a_part_that_is_offline_for_a_week_loses_no_mail(s: &Scene) {
        for day in 0..7 {
            assert!(
                !s.api
                    .send(SendRequest::new("Daily", day.to_string()).to(["web"]))
                    .wait()?
                    .delivery[0]
                    .online
            );
            s.pass(DAY);
        }
        assert_eq!(inbox(&s.web).len(), 7);
    }

    fn a_wait_ends_on_unseen_mail_and_not_on_seen(s: &Scene) {
        let wait = |seconds| s.web.await_mail(AwaitMail { seconds });
        let waiting = wait(60);
        let waiter = std::thread::spawn(|| waiting.wait());
        s.ask("Hi", "x");
        assert!(waiter.join().unwrap()?.ok);
        s.web
            .perform(InboxRequest::default().into(), CallOptions { peek: true, ..CAPPED })
            .wait()?;
        assert!(wait(0).wait()?.ok);
        inbox(&s.web);
        assert!(!wait(0).wait()?.ok);
    }

    fn mail_for_human_stays_until_a_member_answers(s: &Scene) {
        let request = SendRequest {
            needs_human: true,
            ..SendRequest::new("Drop the table?", "x").to(["web"])
        };
        let thread = s.api.send(request).wait()?.thread_id;
        let owner = s.owner.as_human();
        let reviewer = s.reviewer("kim").as_human();
        assert_eq!((inbox(&owner).len(), inbox(&reviewer).len()), (1, 1));
        owner
            .close(CloseRequest {
                status: Some(ThreadStatus::Holding),
                ..CloseRequest::new(thread)
            })
            .wait()?;
        assert_eq!(unread(&reviewer), 1);
        reviewer.reply(ReplyRequest::new(thread, "No.")).wait()?;
        assert_eq!(unread(&owner), 0);
        let answer = &inbox(&s.api)[0];
        assert_eq!((&answer.from, &answer.member), (&Name::human(), &Some(name("kim"))));
    }

    fn only_participants_and_members_change_a_status(s: &Scene) {
        let thread = s.ask("Totals", "Cents?");
        assert_eq!(
            s.main.show(ShowRequest::new(thread)).wait()?.messages[0].unread_by,
            [name("web")]
        );
        refused(s.main.close(CloseRequest::new(thread)), Code::Forbidden);
        s.owner
            .as_human()
            .close(CloseRequest {
                status: Some(ThreadStatus::Canceled),
                ..CloseRequest::new(thread)
            })
            .wait()?;
        refused(s.api.close(CloseRequest::new(thread)), Code::Conflict);
    }

    fn writes_that_share_a_commit_fail_alone(s: &Scene) {
        s.lift_limits();
        let send = |n: usize| {
            s.api.send(SendRequest::new("Hi", n.to_string()).to([["web", "nobody"][n % 2]]))
        };
        let sent: Vec<_> = tokio::runtime::Runtime::new().unwrap().block_on(async {
            (0..200)
                .map(|n| send(n).into_future())
                .collect::<tokio::task::JoinSet<_>>()
                .join_all()
                .await
        });
        assert_eq!((sent.iter().flatten().count(), unread(&s.web)), (100, 100));
    }

    fn limits_refuse_and_store_nothing(s: &Scene) {
        let send = |request: SendRequest| s.api.send(request);
        refused(send(SendRequest::new("x".repeat(201), "x")), Code::TooLarge);
        refused(send(SendRequest::new("x", "x".repeat(256 * 1024 + 1))), Code::TooLarge);
        refused(send(SendRequest::new("x", "x").to(vec!["web"; 100_000])), Code::TooLarge);
        refused(send(SendRequest::new("x", " ")), Code::InvalidArgument);
        refused(
            s.api.event(EventRequest::new(
                "x",
                (0..33).fold(json!(1), |inner, _| json!({ "a": inner })),
            )),
            Code::TooLarge,
        );
        refused(
            s.api.inbox(InboxRequest { cursor: Some("t4".into()), ..InboxRequest::default() }),
            Code::InvalidArgument,
        );
        (0..30).for_each(|n| _ = s.ask("x", &n.to_string()));
        assert_eq!(
            refused(send(SendRequest::new("x", "over")), Code::RateLimited).retry_at,
            Some(s.world.now() + MINUTE)
        );
        assert_eq!((unread(&s.main), unread(&s.web)), (0, 30));
        s.pass(MINUTE);
        send(SendRequest::new("x", "over")).wait()?;
    }

    fn an_inbox_of_any_text_fits_its_page(s: &Scene) {
        s.lift_limits();
        for (n, piece) in ["x", "\"\\\n", "\u{1}\t", "🦀"].iter().cycle().take(120).enumerate() {
            let request = SendRequest::new(
                format!("{n}{}.", piece.repeat(n % 60)),
                format!(".{}", piece.repeat(n * 3)),
            );
            s.owner.as_human().send(SendRequest { urgent: true, ..request.to(["web"]) }).wait()?;
        }
        let pages = pages(&s.web, |cursor| {
            InboxRequest { cursor, limit: Some(200), ..InboxRequest::default() }.into()
        });
        assert_eq!(items(&pages, "messages").count(), 120);
    }

    fn pruning_takes_only_what_is_old_finished_and_read(s: &Scene) {
        s.lift_limits();
        let finish = |subject: &str| {
            let thread = s.ask(subject, "deploy");
            s.web.show(ShowRequest::new(thread)).wait().unwrap();
            s.web.event(EventRequest::new("note", json!({}))).wait().unwrap();
            s.web.close(CloseRequest::new(thread)).wait().unwrap();
        };
        s.api.close(CloseRequest::new(s.ask("unread", "deploy"))).wait()?;
        (0..450).for_each(|n| finish(&format!("old {n}")));
        s.ask("open", "deploy");
        s.pass(DAY);
        finish("recent");

        refused(s.reviewer("kim").prune(s.world.now()), Code::Forbidden);
        let pruned = s.owner.prune(s.world.now()).wait()?;
        assert_eq!(
            (pruned.events, pruned.threads, s.owner.events(None, 9).wait()?.len(), unread(&s.web)),
            (450, 450, 1, 2)
        );
        let left = s.web.search(SearchRequest::new("deploy")).wait()?.result.threads;
        assert_eq!(
            left.iter().map(|it| it.subject.as_str()).collect::<Vec<_>>(),
            ["recent", "open", "unread"]
        );
    }

    fn long_rosters_and_thread_lists_are_paged(s: &Scene) {
        s.lift_limits();
        s.owner
            .project()
            .add_parts(&(0..300).map(|n| format!("part-with-a-long-name-{n}")).collect::<Vec<_>>())
            .wait()?;
        assert_eq!(
            items(&pages(&s.api, |cursor| RosterRequest { cursor }.into()), "parts").count(),
            303
        );
        (0..120).for_each(|n| _ = s.ask(&format!("deploy {n} {}", "한".repeat(180)), "x"));
        for q in [None, Some("deploy".to_owned())] {
            let pages = pages(&s.api, |cursor| {
                ThreadsRequest { q: q.clone(), cursor, ..ThreadsRequest::default() }.into()
            });
            let ids: std::collections::HashSet<_> =
                items(&pages, "threads").map(|it| it["threadId"].to_string()).collect();
            assert_eq!((ids.len(), items(&pages, "threads").count()), (120, 120));
        }
    }
);
