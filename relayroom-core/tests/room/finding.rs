use crate::scene::*;
use proptest::prelude::*;

/// Stores each text as an entry and as a thread, and checks that recall, search and `threads` all
/// put it first for each of its queries.
fn each_is_found(s: &Scene, cases: &[(&str, &[&str])]) {
    let stored: Vec<_> =
        cases.iter().map(|(text, _)| (s.trusted("Note", text), s.ask("Note", text))).collect();
    for ((entry, thread), (_, queries)) in stored.into_iter().zip(cases) {
        for &query in *queries {
            assert_eq!(s.recall(query).first(), Some(&entry), "{query}");
            assert_eq!(search(s, query).first().map(|it| it.thread_id), Some(thread), "{query}");
            let listed = s
                .web
                .threads(ThreadsRequest { q: Some(query.into()), ..ThreadsRequest::default() })
                .wait()
                .unwrap();
            assert_eq!(listed.threads[0].thread_id, thread, "{query}");
        }
    }
}

fn search(s: &Scene, query: &str) -> Vec<Match> {
    s.web.search(SearchRequest::new(query)).wait().unwrap().result.threads
}

on_every_store!(
    fn nothing_in_a_query_is_syntax(s: &Scene) {
        let queries = [
            "POL-358",
            "foo\"bar",
            "38.101",
            "grammar::fa",
            "GB/s",
            "C++",
            "(python",
            "-band",
            "AND",
            "NEAR",
            "100%",
            "max_retry_count",
            "src/auth.ts",
            "C#",
            "auth.rs",
        ];
        let texts = queries.map(|query| format!("we saw {query} and moved on"));
        each_is_found(
            s,
            &texts
                .iter()
                .zip(&queries)
                .map(|(text, query)| (text.as_str(), std::slice::from_ref(query)))
                .collect::<Vec<_>>(),
        );
    }

    fn word_order_and_question_words_do_not_matter(s: &Scene) {
        each_is_found(
            s,
            &[
                (
                    "plugin version was orphaned",
                    &["orphaned plugin version", "why is the plugin orphaned", "orphans"],
                ),
                ("the version of the plugin is shown", &[]),
            ],
        );
    }

    fn identifiers_are_found_in_any_style_and_one_keyword_finds_a_long_text(s: &Scene) {
        let long =
            format!("{} idempotency", (0..500).map(|n| format!("w{n} ")).collect::<String>());
        each_is_found(
            s,
            &[
                (
                    "call repo.getUserById() first",
                    &["getUserById", "get_user_by_id", "user by id", "GETUSERBYID"],
                ),
                ("the user can get help", &[]),
                (&long, &["idempotency"]),
            ],
        );
        assert!(search(s, "idempotency")[0].snippet.ends_with("w498 w499 idempotency"));
    }

    fn korean_chinese_and_japanese_words_are_found(s: &Scene) {
        each_is_found(
            s,
            &[
                ("마이그레이션을 먼저 실행한다", &["마이그레이션"]),
                ("用户身份验证", &["用户", "验证"]),
                ("重跑gen-itgc后", &["itgc"]),
                ("한글 문서", &["\u{1112}\u{1161}\u{11ab}\u{1100}\u{1173}\u{11af}"]),
                ("データベースの接続が切れる", &["ﾃﾞｰﾀﾍﾞｰｽ", "接続"]),
                ("키를 잃지 말 것", &["키"]),
            ],
        );
    }

    fn a_word_is_found_by_its_start_its_synonym_and_its_other_forms(s: &Scene) {
        each_is_found(
            s,
            &[
                ("Authorization headers are stripped", &["auth", "authoriz"]),
                ("La configuración está en Vault", &["configuracion", "CONFIGURACIONES"]),
                ("Не редактируйте миграции", &["миграция", "миграцию"]),
                ("更新库存前要先加锁再读取", &["锁"]),
                ("小心死链", &["链"]),
                ("Die Straße heißt anders", &["strasse"]),
                ("Every folder has an owner", &["directory", "dirs"]),
            ],
        );
        let exact = s.trusted("Note", "auth is done by the gateway");
        assert_eq!(s.recall("auth")[0], exact);
        assert_eq!(s.recall("auth").len(), 2);
    }

    fn more_words_never_lose_a_hit(s: &Scene) {
        let words = ["pnpm", "redis", "timezone", "logging", "flags"];
        let mut entries =
            words.map(|word| s.trusted(&format!("About {word}"), "Mind it.")).to_vec();
        entries.push(s.trusted("Retries", "They are safe, since each call is idempotent."));
        let noise: String = (0..5_000).map(|n| format!("at frame{n} 0x{n:x}ff ")).collect();
        let all = format!("{} idempotent", words.join(" "));
        for query in
            [all.clone(), format!("zebra {all} quartz marmot"), format!("{noise}{all} {noise}")]
        {
            let request = RecallRequest { limit: Some(10), ..RecallRequest::new(query) };
            let mut found: Vec<_> =
                s.web.recall(request).wait()?.entries.iter().map(|it| it.id).collect();
            found.sort();
            assert_eq!(found, entries);
        }
        let thread = s.ask("Cache", "Redis evicts carts.");
        assert_eq!(search(s, &format!("{noise} redis"))[0].thread_id, thread);
    }

    fn a_star_lists_everything(s: &Scene) {
        let entries = [s.trusted("One", "First."), s.trusted("Two", "Second.")];
        assert_eq!(s.recall(" * "), entries);
        let [older, newer] = [s.ask("One", "First."), s.ask("Two", "Second.")];
        let request = SearchRequest { limit: Some(1), ..SearchRequest::new("*") };
        let first = s.web.search(request.clone()).wait()?.result;
        let second = s.web.search(SearchRequest { cursor: first.next_cursor, ..request }).wait()?;
        assert_eq!([first.threads[0].thread_id, second.threads[0].thread_id], [newer, older]);
        assert_eq!(second.next_cursor, None);
    }

    fn stop_words_and_passing_words_find_nothing(s: &Scene) {
        let text = format!(
            "What is the way to do it? {} on a rainy day",
            (0..40).map(|n| format!("w{n} ")).collect::<String>()
        );
        each_is_found(s, &[(&text, &["rainy"])]);
        for query in
            ["what is the", "is it a zebra", "Where should I go hiking on a sunny day?", "?!"]
        {
            assert!(s.recall(query).is_empty(), "{query}");
            assert!(search(s, query).is_empty(), "{query}");
        }
    }

    fn a_thread_matches_on_words_from_several_messages(s: &Scene) {
        let thread = s.ask("Webhook failures", "They began on Monday.");
        s.web.reply(ReplyRequest::new(thread, "The signature header was renamed.")).wait()?;
        let open = s.ask("Webhook docs", "Where are they?");
        for (status, expected) in [
            (ThreadStatus::Open, vec![open]),
            (ThreadStatus::Answered, vec![thread]),
            (ThreadStatus::Closed, vec![]),
        ] {
            let listed = s
                .web
                .threads(ThreadsRequest {
                    status: Some(status),
                    q: Some("webhook".into()),
                    ..ThreadsRequest::default()
                })
                .wait()?;
            assert_eq!(listed.threads.iter().map(|it| it.thread_id).collect::<Vec<_>>(), expected);
        }
        let best = &search(s, "webhook signature")[0];
        assert_eq!(
            (best.thread_id, best.snippet.as_str()),
            (thread, "The signature header was renamed.")
        );
    }

    fn untrusted_entries_and_other_projects_never_move_a_result(s: &Scene) {
        s.lift_limits();
        for (title, body) in [
            ("cache", "cache keys"),
            ("keys", "rotate keys, not the cache"),
            ("locale", "cache by locale"),
        ] {
            s.trusted(title, body);
        }
        let before = s.recall("cache keys");
        let other = s.room.sign_in(&s.owner.add_project("other").wait()?.owner_key).wait()?;
        for n in 0..150 {
            s.candidate(&format!("cache keys {n}"), "cache keys");
            s.owner.retire(vec![s.trusted(&format!("keys {n}"), "keys")]).wait()?;
            other
                .confirm(vec![
                    other
                        .as_human()
                        .learn(LearnRequest::new(Kind::Fact, format!("cache {n}"), "keys"))
                        .wait()?
                        .id,
                ])
                .wait()?;
        }
        assert_eq!((before.len(), s.recall("cache keys")), (3, before));
    }

    fn every_entry_is_found_at_each_depth_of_the_index(s: &Scene) {
        let line = |n: usize| {
            let body: String = (0..400).map(|w| format!("w{}x ", (n * w) % 9_973)).collect();
            format!("{}\n", json!({ "title": format!("only{n}"), "body": body }))
        };
        let mut ids = Vec::new();
        for batch in [0..2_400, 2_400..2_600, 2_600..2_610, 2_610..2_611] {
            let rules = Rules::parse(&batch.map(line).collect::<String>(), None)?;
            ids.extend(s.owner.import(rules, || {}).wait()?.iter().map(|it| it.id));
        }
        for n in (0..2_611).step_by(10) {
            let filter = EntryFilter { query: Some(format!("only{n}")), ..EntryFilter::default() };
            assert_eq!(
                s.owner.entries(filter).wait()?.iter().map(|it| it.id).collect::<Vec<_>>(),
                [ids[n]]
            );
        }
    }
);

#[test]
fn an_old_text_is_found_however_often_its_word_has_been_used_since() -> relayroom_core::Result<()> {
    let s = Scene::in_memory();
    let oldest = s.candidate("Redis", "Redis, and again Redis.");
    for batch in 0..9 {
        let line = |n| format!("{}\n", json!({ "title": format!("{batch}{n}"), "body": "redis" }));
        let lines: String = (10_000..15_000).map(line).collect();
        s.owner.import(Rules::parse(&lines, None)?, || {}).wait()?;
    }
    let filter = EntryFilter { query: Some("redis".into()), limit: Some(1), ..Default::default() };
    assert_eq!(s.owner.entries(filter).wait()?[0].id, oldest);
    Ok(())
}

proptest! {
    #[test]
    fn no_query_causes_an_error(
        query in r#"(\PC|[\x00-\x7f]|[가-힣ㄱ-ㅎ用户ｶﾞ㍿ﬁİ]|[*"():^+'_./-]){1,60}"#,
    ) {
        let s = Scene::in_memory();
        let text = format!("anchor {query}");
        let entry = s.trusted("Note", &text);
        let thread = s.ask("Note", &text);
        s.recall(&query);
        prop_assert_eq!(s.recall(&text), [entry]);
        prop_assert_eq!(search(&s, &text)[0].thread_id, thread);
        prop_assert!(query.trim().is_empty() || search(&s, &query).len() <= 1);
    }
}
