//! Every way in which text becomes a candidate, and how it leaves again.

use crate::scene::*;
use relayroom_core::files::Checkout;
use relayroom_core::purge::{Place, Purge};
use relayroom_core::reflection::{ProposalRow, ProposalStatus};

fn close(s: &Scene, thread: ThreadId) -> Vec<EntryId> {
    s.api.close(CloseRequest::new(thread)).wait().unwrap().result.extracted
}

fn fail(agent: &AgentHandle, message: &str) {
    agent.event(EventRequest::new("error", json!({ "message": message }))).wait().unwrap();
}

fn proposals(s: &Scene) -> Vec<ProposalRow> {
    s.owner.proposals(ProposalStatus::Pending, 100).wait().unwrap()
}

fn import(s: &Scene, file: &str) -> Vec<EntryId> {
    s.owner
        .import(Rules::parse(file, None).unwrap(), || {})
        .wait()
        .unwrap()
        .iter()
        .map(|it| it.id)
        .collect()
}

fn described(s: &Scene, ids: &[EntryId]) -> String {
    let entries = ids.iter().map(|&id| s.owner.entry(id).wait().unwrap().entry);
    entries.map(|it| format!("  [{}] {}\n    {:?}\n", it.kind, it.title, it.body)).collect()
}

on_every_store!(
    fn law_01_every_way_of_writing_makes_a_candidate(s: &Scene) {
        s.owner.set(Setting::IssuersRequired, 1).wait()?;
        let learned =
            s.owner.as_human().learn(LearnRequest::new(Kind::Fact, "Learned", "x")).wait()?.id;
        let lesson = Some(Lesson::new(Kind::Fact, "Lesson", "x"));
        s.api
            .close(CloseRequest { lesson, ..CloseRequest::new(s.ask("a", "Nothing is marked.")) })
            .wait()?;
        close(s, s.ask("b", "Decision: use cents"));
        [&s.api, &s.web].into_iter().for_each(|agent| fail(agent, "disk full"));
        s.owner.approve(proposals(s)[0].id, Revision::default()).wait()?;
        import(s, r#"{"title": "Imported", "body": "x", "state": "trusted"}"#);
        s.owner
            .revise(learned, Revision { body: Some("y".into()), ..Revision::default() })
            .wait()?;
        let correction = LearnRequest::new(Kind::Fact, "Corrected", "z");
        s.api.learn(LearnRequest { replaces: Some(learned), ..correction }).wait()?;
        let folder = tempfile::tempdir().unwrap();
        let shared = "<!-- relayroom entry -->\n## Synced\n- Pinned: yes\n\n> x";
        std::fs::write(folder.path().join("shared.md"), shared).unwrap();
        s.owner.sync(Checkout::new(folder.path()).knowledge_file("shared.md")?).wait()?;

        let entries = s.owner.entries(EntryFilter::default()).wait()?;
        let origins: Vec<_> =
            entries.iter().rev().map(|it| s.owner.entry(it.id).wait().unwrap().origin).collect();
        assert_eq!(origins, Origin::ALL);
        assert!(entries.iter().all(|entry| entry.state == State::Candidate));
    }

    fn a_rival_claim_demotes_nothing_and_is_shown_beside_it(s: &Scene) {
        let trusted = s.trusted("Test runner", "Tests use nextest.");
        let rival = s.candidate("Test runner", "Tests use cargo test.");
        assert_eq!(s.recall("test runner"), [trusted]);
        assert_eq!(s.owner.entry(rival).wait()?.similar[0].id, trusted);
    }

    fn the_most_useful_of_a_hundred_candidates_come_first(s: &Scene) {
        s.lift_limits();
        s.recall("stripe webhook retries");
        let answers_earlier_miss =
            s.candidate("Stripe webhooks", "They are retried for three days.");
        let answers_later_miss = s.candidate("Flaky login", "Mock the clock.");
        let shared = s.candidate("Tabs", "Use them.");
        (0..97).for_each(|n| _ = s.candidate(&format!("Note {n}"), "Filler."));
        s.recall("login is flaky");
        [&s.web, &s.main].into_iter().for_each(|agent| {
            _ = agent.learn(LearnRequest::new(Kind::Fact, "Tabs", "Use them.")).wait().unwrap()
        });

        assert_eq!(s.owner.project().waiting().wait()?.to_string(), "for a person: 100 candidates");
        let queue: Vec<_> =
            s.owner.most_wanted(State::Candidate, 100).wait()?.iter().map(|it| it.id).collect();
        assert_eq!(queue[..3], [shared, answers_later_miss, answers_earlier_miss]);
        s.owner.confirm(queue).wait()?;
        assert_eq!(s.owner.stats().wait()?.entries.trusted, 100);
    }

    fn only_marked_conclusions_of_closed_threads_become_entries(s: &Scene) {
        assert_eq!(close(s, s.ask("Totals", "We decided on cents. Thanks!")), []);
        let canceled = CloseRequest {
            status: Some(ThreadStatus::Canceled),
            ..CloseRequest::new(s.ask("Tax", "Decision: drop VAT"))
        };
        assert_eq!(s.api.close(canceled).wait()?.extracted, []);
        let thread = s.ask("Cache", "Decision: cache for a minute");
        assert_eq!(s.owner.entry(close(s, thread)[0]).wait()?.source_thread_id, Some(thread));
        assert_eq!(close(s, thread), []);
    }

    fn a_failure_is_proposed_once_it_recurs_within_a_week(s: &Scene) {
        for _ in 0..4 {
            fail(&s.api, "disk full");
            s.pass(DAY * 4);
        }
        assert_eq!(proposals(s), []);
        (0..5).for_each(|_| fail(&s.api, "disk full"));
        assert_eq!(proposals(s).len(), 1);
    }

    fn what_is_rejected_or_purged_does_not_come_back(s: &Scene) {
        (0..3).for_each(|_| fail(&s.api, "disk full"));
        s.owner.reject(vec![proposals(s)[0].id]).wait()?;
        (0..3).for_each(|_| fail(&s.web, "disk full"));
        assert_eq!(proposals(s), []);

        s.lift_limits();
        let thread = s.ask("ZEBRA subject", "Decision: ZEBRA stays here");
        let alone = s.trusted("ZEBRA title", &"ZEBRA ".repeat(600));
        (0..200).for_each(|n| _ = s.candidate(&format!("Note {n}"), &"filler ".repeat(n + 1)));
        s.recall("zebra");
        let twin = s.trusted("zebra, title", &"zebra ".repeat(600));
        for agent in [&s.api, &s.main] {
            agent.event(EventRequest::contradicting(alone, "ZEBRA is wrong")).wait()?;
        }
        let extracted = close(s, thread);
        let purge = Purge::of([Place::from(alone), thread.into()]).everywhere(true);
        assert_eq!(s.owner.erase(purge).wait()?.entries, [alone, extracted[0], twin]);

        assert_eq!(s.candidate("Zebra title!", &"ZEBRA ".repeat(600)), twin);
        let told = s.web.search(SearchRequest::new("zebra")).wait()?;
        assert_eq!((told.threads.len(), told.unread, &told.retracted[0].title), (0, 0, &None));
        assert_eq!(
            s.owner
                .entries(EntryFilter { query: Some("zebra".into()), ..EntryFilter::default() })
                .wait()?,
            []
        );
        assert_eq!(s.owner.ledger(Some(alone)).wait()?.pop().unwrap().action, "purge");
        for file in s.folder.iter().flat_map(|folder| folder.path().read_dir().unwrap()) {
            let bytes = std::fs::read(file.unwrap().path()).unwrap_or_default();
            assert!(!bytes.windows(5).any(|window| window.eq_ignore_ascii_case(b"zebra")));
        }
    }
);

#[test]
fn secrets_are_masked_and_ordinary_text_is_not() {
    let s = Scene::in_memory();
    s.lift_limits();
    let learn = |body: &str| {
        let learned = s.api.learn(LearnRequest::new(Kind::Fact, "Note", body)).wait().unwrap();
        (learned.redacted, s.owner.entry(learned.id).wait().unwrap().entry.body)
    };
    // Joined here, so that secret scanners pass over this file.
    let secrets = [
        ("use ", ["AKIA", "IOSFODNN7EXAMPLE"].concat(), " for S3"),
        ("aws_secret_access_key = ", ["wJalrXUtnFEMI/K7MDENG/", "bPxRfiCYEXAMPLEKEY"].concat(), ""),
        ("key ", ["AIza", &"Sy1".repeat(12)].concat(), "."),
        ("", ["ghp_", &"a1".repeat(18)].concat(), " works"),
        ("", ["sk-ant-", &"api03-x".repeat(6)].concat(), ""),
        ("jwt ", ["eyJhbGciOiJIUzI1NiJ9", "eyJzdWIiOiIxIn0", "c2lnbmF0dXJl"].join("."), ""),
        (
            "a\n",
            ["-----BEGIN RSA PRIVATE", " KEY-----\r\nMIIEow\n-----END RSA PRIVATE KEY-----"]
                .concat(),
            "\nb",
        ),
        (
            "cut ",
            ["-----BEGIN OPENSSH PRIVATE", " KEY-----\nb3BlbnNzaC1rZXktdjEAAAAA"].concat(),
            "",
        ),
        ("postgres://app:", "p@ss:w0rd".into(), "@db.example.com/shop"),
        ("postgres://app:", "Xy9/abcDEF12".into(), "@db/x"),
        ("mysql://root:", "%40bcD3fgh".into(), "@db/x"),
        ("redis://me@example.com:", "Sup3rS3cret".into(), "@host/x"),
        ("DB_PASSWORD=", "Xk9(a8s7d6f5".into(), ""),
        ("password: ", "correcthorsebattery".into(), ""),
        ("SECRET_KEY_BASE=", "abc123def456ghi789".into(), ""),
        ("redis://:", "hunter".into(), "@localhost"),
        ("DB_PASSWORD=", "correcthorse".into(), " in .env"),
        ("Authorization: Bearer ", "a1".repeat(12), ""),
        ("owner key ", s.owner_key.clone(), ""),
    ];
    for (before, secret, after) in secrets {
        assert_eq!(
            learn(&format!("{before}{secret}{after}")),
            (true, format!("{before}[redacted]{after}"))
        );
    }
    s.api
        .event(EventRequest::new(
            "error",
            json!({ "password": "Hunter2Hunter2", "token": "expired" }),
        ))
        .wait()
        .unwrap();
    assert_eq!(
        s.owner.events(None, 1).wait().unwrap()[0].detail,
        Some(json!({ "password": "[redacted]", "token": "expired" }))
    );
    for ordinary in [
        "Use password=get_password(user) and token = base64decode(raw), \
         see https://host:8443/a/b@c",
        "Fixed in 9fceb02d0ae598e95dc970b74767f19372d61af8, \
         see 550e8400-e29b-41d4-a716-446655440000.",
        "The password is hashed with argon2id. Password: required. Reset token: expires hourly.",
        "Set DB_PASSWORD=$SECRET, or password=<yours>, \
         or token = os.environ['T1'], or secret: process.env.S3_KEY",
        "Clone git@github.com:shop/api.git or ssh://git@host:22/api; \
         open http://localhost:3000/@me",
        "postgres://user:password@host and max_tokens=100000000 \
         and task-runner-for-integration-tests",
        "A PEM file starts with -----BEGIN PRIVATE KEY----- on its own line. \
         Send a Bearer authentication-header.",
    ] {
        assert_eq!(learn(ordinary), (false, ordinary.into()));
    }
}

/// The threads and errors in `samples/` are model-written.
#[test]
fn what_realistic_threads_and_errors_yield() {
    let s = Scene::in_memory();
    let mut report = String::new();
    s.lift_limits();
    for thread in include_str!("samples/threads.txt").split("=== ").skip(1) {
        let (subject, messages) = thread.split_once('\n').unwrap();
        let mut messages = messages.split("\n~~~ reply\n");
        let id = s.ask(subject, messages.next().unwrap());
        messages.for_each(|body| _ = s.web.reply(ReplyRequest::new(id, body)).wait().unwrap());
        report += &format!("{subject}\n{}", described(&s, &close(&s, id)));
    }
    for line in include_str!("samples/errors.txt").lines() {
        let (part, detail) = line.split_once(' ').unwrap();
        s.join(part)
            .event(EventRequest::new("error", serde_json::from_str(detail).unwrap()))
            .wait()
            .unwrap();
    }
    report.extend(
        proposals(&s)
            .iter()
            .rev()
            .map(|it| format!("proposal ×{}: {}\n    {:?}\n", it.count, it.title, it.body)),
    );
    insta::assert_snapshot!(report);
}

#[test]
fn a_rules_file_gives_the_same_entries_however_it_is_saved() {
    let s = Scene::in_memory();
    let file = include_str!("samples/rules.md");
    let ids = import(&s, file);
    insta::assert_snapshot!(described(&s, &ids));
    let titled = ["# Shop\n\n", "Team rules\n\n", "---\nscope: all\n---\n# Shop\n"]
        .map(|title| format!("{title}{file}"));
    let saved = [
        file.replace('\n', "\r\n"),
        format!("\u{feff}{file}"),
        format!("\n\n{}\n\n", file.replace("\n-", "\n\n\n-")),
    ];
    for variant in titled.iter().chain(&saved) {
        assert_eq!(import(&s, variant), ids, "{variant}");
    }
    assert_eq!(import(&s, "- Use tabs.\n"), import(&s, "# Rules\n- Use tabs.\n"));

    s.owner.confirm(ids.clone()).wait().unwrap();
    let trusted = s
        .web
        .recall(RecallRequest { limit: Some(20), ..RecallRequest::default() })
        .wait()
        .unwrap()
        .result
        .entries;
    for format in [Format::Markdown, Format::JsonLines] {
        assert_eq!(import(&s, &export(&trusted, format)), ids);
    }
}

#[test]
fn a_bad_line_is_named() {
    let good = "{\"title\": \"a\", \"body\": \"b\"}\n\n";
    for bad in [
        "{oops",
        r#"{"title": "a"}"#,
        r#"{"title": "a", "body": "b", "kind": "rule"}"#,
        r#"{"title": "", "body": "b"}"#,
    ] {
        assert!(
            Rules::parse(&format!("{good}{bad}"), None)
                .err()
                .unwrap()
                .message
                .starts_with("line 3: ")
        );
    }
}
