use crate::sandbox::*;

#[test]
fn ci_proposals_import_and_stats_read_well() {
    let commands = include_str!("transcripts/daily_work.txt");
    pinned("daily_work", &Sandbox::new().transcript(commands));
}

#[test]
fn law_14_no_surface_without_a_key_shows_untrusted_text() {
    let s = Sandbox::new();
    let ids = ["candidate", "contradicted", "retired"]
        .map(|state| s.learn(&format!("CANARY {state}"), "A canary rule."));
    s.as_owner(&["knowledge", "confirm", &ids[1], &ids[2], &s.learn("Visible", "A rule.")]);
    s.as_owner(&["knowledge", "contradict", &ids[1], "--reason", "canary"]);
    s.as_owner(&["knowledge", "retire", &ids[2]]);

    let mut lines: Vec<String> = [
        "whoami",
        "roster",
        "inbox --all",
        "threads",
        "threads -q rule",
        "search rule",
        "recall",
        "recall rule",
        "doctor",
        "knowledge list",
        "knowledge export",
        "knowledge export --format jsonl",
        "ledger",
        "stats",
        "review",
        "config list",
        "proposal list",
        "ci list",
        "learn --kind fact --title Similar rule",
    ]
    .map(String::from)
    .into();
    for (id, state) in ids.iter().zip(["candidate", "contradicted", "trusted"]) {
        lines.extend([
            format!("recall {id}"),
            format!("knowledge show {id}"),
            format!("knowledge list --state {state}"),
        ]);
        lines.push(format!(r#"event error --detail {{"contradicts":"{id}"}}"#));
    }
    let run = |line: &String| {
        ["", " --json"].map(|json| {
            s.command(&format!("{line}{json}").split(' ').collect::<Vec<_>>()).output().unwrap()
        })
    };
    let shown: String = lines
        .iter()
        .flat_map(run)
        .map(|it| String::from_utf8([it.stdout, it.stderr].concat()).unwrap())
        .collect();
    assert!(shown.contains("Visible"), "{shown}");
    assert!(!shown.to_lowercase().contains("canary"), "{shown}");
}

#[test]
#[ignore = "needs openssl"]
fn a_signature_made_with_openssl_is_accepted() {
    let s = Sandbox::new();
    let id = s.learn("Totals", "In cents.");
    let key = s.as_owner(&["ci", "key"]);
    s.as_owner(&["ci", "map", "unit", &id]);
    let script = r#"
        body='{"projectId":"'$1'","knowledgeId":"*","runId":"7","checkName":"unit",'
        body=$body'"assertion":"check_passed","keyId":"'$2'",'
        body=$body'"issuedAt":"'$(date -u +%FT%TZ)'","nonce":"n1"}'
        signature=$(printf %s "$body" | openssl dgst -sha256 -hmac "$3" -r | cut -d' ' -f1)
        printf '%s,"signature":"%s"}' "${body%\}}" "$signature" | relayroom ci import - --json"#;
    let imported = json_of(
        s.program("sh")
            .args(["-c", script, "sh"])
            .args(["projectId", "keyId", "secret"].map(|field| text(&key[field]))),
    );
    assert_eq!(
        (&imported["results"][0]["knowledgeId"], &imported["results"][0]["counted"]),
        (&json!(id), &json!(true))
    );
}

#[test]
#[ignore = "needs tmux"]
fn review_asks_for_the_key_once_and_takes_single_keys() {
    let s = Sandbox::new();
    let ids = ["Skipped", "Retired", "Revised", "Supported", "Confirmed"]
        .map(|title| s.learn(title, "Some rule."));
    let terminal = s.terminal("relayroom review; cat");
    let key = std::fs::read_to_string(s.home.join("key")).unwrap();
    let steps = [
        ("key:", format!("{key}\n")),
        ("5 left", "c".into()),
        ("4 left", "s".into()),
        ("3 left", "e".into()),
        ("New title", "\n".into()),
        ("New body", "Better.\n".into()),
        ("New `when`", "\n".into()),
        ("Correction, 3 left", "c".into()),
        ("2 left", "r".into()),
        ("1 left", "nq".into()),
    ];
    for (prompt, keys) in steps {
        terminal.wait_for(prompt);
        terminal.type_keys(&keys);
    }
    terminal.wait_for("for a person: 2 candidates");
    assert!(!terminal.screen().contains(&key));
    let states = ids.map(|id| s.as_owner(&["knowledge", "show", &id])["state"].take());
    assert_eq!(states, ["candidate", "retired", "retired", "candidate", "trusted"]);
}

#[test]
#[ignore = "needs tmux"]
fn a_person_is_shown_a_removed_members_tokens_and_can_revoke_them() {
    let s = Sandbox::new();
    for (member, part) in [("kim", "web"), ("lee", "api"), ("max", "docs")] {
        let added = s.as_owner(&["member", "add", member, "--role", "reviewer"]);
        s.write("../member", text(&added["key"]));
        s.json(&["part", "token", part, "--key-file", "../member"]);
    }
    let kept = s.as_owner(&["member", "remove", "kim"]);
    assert_eq!(kept["tokens"][0]["part"], "web");
    assert_eq!(kept["tokensRevoked"], false);
    s.as_owner(&["member", "remove", "lee", "--revoke-tokens"]);
    let terminal = s.terminal("relayroom member remove max --key-file ../key; read _");
    terminal.wait_for("Revoke them?");
    terminal.type_keys("y\n");
    terminal.wait_for("Revoked the tokens");
    let left =
        ["web", "api", "docs"].map(|it| s.as_owner(&["part", "revoke", it])["revoked"].take());
    assert_eq!(left, [1, 0, 0]);
}

#[test]
fn a_revision_keeps_what_masking_would_take_only_when_told_to() {
    let s = Sandbox::new();
    let id = s.learn("Demo login", "Ask.");
    let body_after = |flags: &[&str]| {
        let revise = ["knowledge", "revise", &id, "--body", "password: demo1234"];
        let new = s.as_owner(&[&revise, flags].concat());
        s.as_owner(&["knowledge", "show", text(&new["id"])])["body"].take()
    };
    assert_eq!(body_after(&[]), "password: [redacted]");
    assert_eq!(body_after(&["--keep-masked"]), "password: demo1234");
}

#[test]
#[ignore = "needs tmux"]
fn on_a_terminal_a_revision_asks_about_each_value_that_masking_would_take() {
    let s = Sandbox::new();
    let id = s.learn("Demo login", "Ask.");
    let terminal = s.terminal(&format!(
        "relayroom knowledge revise {id} --body 'pw=demo1234 DB_PASS=hunter22' \
         --key-file ../key; cat"
    ));
    for (shown, answer) in [("│ demo1234", "y\n"), ("│ hunter22", "\n")] {
        terminal.wait_for(shown);
        terminal.type_keys(answer);
    }
    terminal.wait_for("is a candidate");
    let revisions = s.owner().entry(id.parse().unwrap()).wait().unwrap().revisions;
    assert_eq!(revisions[0].body, "pw=demo1234 DB_PASS=[redacted]");
}
