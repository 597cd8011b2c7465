use crate::sandbox::*;
use crate::served::*;
use std::io::{Read, Write};
use std::{net::TcpStream, thread};

#[test]
fn every_route_refuses_all_but_its_own_credential() {
    let s = Sandbox::new();
    let owner = std::fs::read_to_string(s.home.join("key")).unwrap();
    let reviewer =
        text(&s.as_owner(&["member", "add", "kim", "--role", "reviewer"])["key"]).to_owned();
    let agent = s.token("web");
    let revoked = s.token("old");
    let paused = s.token("idle");
    s.as_owner(&["part", "revoke", "old"]);
    s.as_owner(&["part", "pause", "idle"]);
    s.write("../other", text(&s.as_owner(&["project", "add", "other"])["ownerKey"]));
    let foreign =
        text(&s.json(&["part", "token", "web", "--key-file", "../other"])["token"]).to_owned();
    let hub = s.serve();
    let wrong = format!("{agent}0");

    let credentials = [
        None,
        Some(&wrong),
        Some(&revoked),
        Some(&paused),
        Some(&foreign),
        Some(&agent),
        Some(&reviewer),
        Some(&owner),
    ];
    let whoami = tool_call("whoami", json!({}));
    let api = json!([{ "whoami": {} }, {}]).to_string();
    let routes = [
        ("POST", "/mcp", &*whoami, [401, 401, 401, 403, 200, 200, 401, 401]),
        ("POST", "/mcp/anything?part=WEB", &whoami, [401, 401, 401, 403, 200, 200, 401, 401]),
        ("POST", "/mcp/anything?part=main", &whoami, [401, 401, 401, 403, 403, 403, 401, 401]),
        ("POST", "/api/agent?project=shop", &api, [401, 401, 401, 403, 403, 200, 401, 401]),
        ("POST", "/api/knowledge/attest", "{}", [400; 8]),
        ("GET", "/mcp", "", [405; 8]),
        ("GET", "/health", "", [200; 8]),
        ("GET", "/p", "", [401; 8]),
        ("POST", "/api/other", "", [401; 8]),
        ("POST", "//mcp", &whoami, [401; 8]),
    ];
    for (method, path, body, expected) in routes {
        let statuses = credentials.map(|secret| {
            let bearer = secret.map(|secret| format!("Bearer {secret}"));
            let headers: Vec<_> = MCP
                .into_iter()
                .chain(bearer.as_deref().map(|bearer| ("authorization", bearer)))
                .collect();
            hub.request(method, path, &headers, body).status
        });
        assert_eq!(statuses, expected, "{method} {path}");
    }

    let thread =
        hub.call(&agent, "send", json!({ "subject": "Secret", "body": "x" }))["threadId"].take();
    let entry =
        hub.call(&agent, "learn", json!({ "kind": "fact", "title": "Secret", "body": "x" }))["id"]
            .take();
    s.as_owner(&["knowledge", "confirm", text(&entry)]);
    for tool in ["show", "reply", "ack", "close"] {
        assert_eq!(
            hub.call(&foreign, tool, json!({ "threadId": thread, "body": "x" }))["error"]["code"],
            "not_found"
        );
    }
    assert_eq!(
        hub.call(&foreign, "event", json!({ "type": "error", "detail": { "contradicts": entry } }))
            ["contradiction"]["applied"],
        false
    );
    assert_eq!(hub.call(&foreign, "recall", json!({ "query": entry }))["entries"], json!([]));
    assert_eq!(hub.call(&agent, "recall", json!({ "query": entry }))["entries"][0]["id"], entry);

    let log = std::fs::read_to_string(s.home.join("log")).unwrap();
    assert!(log.contains("status=401"));
    assert!(!log.contains("rrt_"));
    assert!(!log.contains("rrk_"));
}

#[test]
fn a_revoked_token_fails_its_very_next_request_of_any_kind() {
    let s = Sandbox::new();
    let hub = s.serve();
    let list = json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/list" }).to_string();
    for body in [tool_call("whoami", json!({})), tool_call("send", json!({})), list] {
        let bearer = format!("Bearer {}", s.token("web"));
        let status = || {
            hub.request("POST", "/mcp", &[MCP[0], MCP[1], ("authorization", &bearer)], &body).status
        };
        assert_eq!([status(), status()], [200; 2]);
        s.as_owner(&["part", "revoke", "web"]);
        assert_eq!(status(), 401);
    }
}

#[test]
fn a_plain_call_is_answered_as_rmcp_answers_it() {
    let s = Sandbox::new();
    let bearer = format!("Bearer {}", s.token("web"));
    let hub = s.serve();
    for tool in ["whoami", "show"] {
        // A charset is enough to make a call not plain.
        let [direct, through_rmcp] =
            ["application/json", "application/json; charset=utf-8"].map(|kind| {
                let reply = hub.request(
                    "POST",
                    "/mcp",
                    &[("content-type", kind), MCP[1], ("authorization", &bearer)],
                    &tool_call(tool, json!({})),
                );
                serde_json::from_str::<Value>(&reply.body).unwrap()
            });
        assert_eq!(direct, through_rmcp);
    }
}

#[test]
fn a_reviewer_issues_tokens_only_for_unused_parts() {
    let s = Sandbox::new();
    s.write("../kim", text(&s.as_owner(&["member", "add", "kim", "--role", "reviewer"])["key"]));
    drop(s.server("used"));
    let issued = ["new", "new", "used", "main"]
        .map(|part| s.json(&["part", "token", part, "--key-file", "../kim"])["token"].is_string());
    assert_eq!(issued, [true, false, false, false]);
}

#[test]
fn it_is_safe_by_default() {
    let s = Sandbox::without_room();
    assert_eq!(s.json(&["serve", "--listen", "127.0.0.1:0"])["error"]["code"], "no_room");
    for proxy in [&[][..], &["--public-url", "http://hub.example.com"]] {
        let refusal = s.json(&[&["serve", "--init", "--listen", "0.0.0.0:0"], proxy].concat());
        assert!(text(&refusal["error"]["message"]).contains("--allow-plain-http"));
        assert!(!s.db().exists());
    }
    let start = || {
        s.start(&[
            "serve",
            "--init",
            "--listen",
            "127.0.0.1:0",
            "--public-url",
            "https://hub.example.com",
        ])
    };
    assert!(start().ready["ownerKey"].is_string());
    let hub = start();
    assert!(hub.ready["ownerKey"].is_null());
    let cases = [
        ("host", "evil.example.com", 403),
        ("host", "hub.example.com", 200),
        ("host", "localhost:1", 200),
        ("origin", "https://evil.example.com", 403),
        ("origin", "null", 403),
        ("origin", "http://127.0.0.1:1", 403),
        ("origin", &hub.url, 200),
        ("origin", "https://hub.example.com", 200),
    ];
    for (header, value, status) in cases {
        assert_eq!(
            hub.request("GET", "/health", &[(header, value)], "").status,
            status,
            "{header}: {value}"
        );
    }
}

#[test]
fn large_and_slow_requests_are_cut_short() {
    let s = Sandbox::new();
    let token = s.token("web");
    let hub = s.serve();
    let head = |rest| {
        format!(
            "POST /mcp HTTP/1.1\r\nhost: localhost\r\nconnection: close\r\n\
             authorization: Bearer {token}\r\n{rest}"
        )
    };
    let streams =
        ["content-length: 104857600\r\n\r\n", "content-length: 9\r\n\r\n{", ""].map(|rest| {
            let mut stream = TcpStream::connect(hub.address()).unwrap();
            stream.write_all(head(rest).as_bytes()).unwrap();
            stream
        });
    let status_lines = streams.map(|mut stream| {
        let mut response = String::new();
        stream.read_to_string(&mut response).unwrap();
        response.chars().take(12).collect::<String>()
    });
    assert_eq!(status_lines, ["HTTP/1.1 413", "HTTP/1.1 408", ""]);
    let nested = format!("{}{}", "[".repeat(100_000), "]".repeat(100_000));
    assert_eq!(
        hub.request(
            "POST",
            "/api/agent",
            &[("authorization", &format!("Bearer {token}"))],
            &nested
        )
        .status,
        400
    );
    assert_eq!(hub.call(&token, "whoami", json!({}))["part"], "web");
}

/// The statuses of nine waits by one part. `end` runs once the limit has refused one of them.
fn nine_waits(hub: &Served, token: &str, end: impl FnOnce()) -> Vec<u16> {
    let (sender, statuses) = std::sync::mpsc::channel();
    thread::scope(|scope| {
        for sender in vec![sender; 9] {
            scope.spawn(move || {
                sender.send(
                    hub.try_call(token, "inbox", json!({ "waitSeconds": 50 })).unwrap().status,
                )
            });
        }
        assert_eq!(statuses.recv(), Ok(429));
        end();
    });
    statuses.iter().collect()
}

#[test]
fn waits_are_bounded_and_end_on_mail_revocation_and_a_stop() {
    let s = Sandbox::new();
    let ([api, web, cli], mut hub) = (["api", "web", "cli"].map(|part| s.token(part)), s.serve());
    assert_eq!(
        nine_waits(&hub, &api, || drop(s.json(&["send", "--to", "api", "--subject", "Hi", "x"]))),
        [200; 8]
    );
    assert_eq!(nine_waits(&hub, &web, || drop(s.as_owner(&["part", "revoke", "web"]))), [401; 8]);
    let stop = || drop(s.program("sh").args(["-c", &format!("kill {}", hub.child.id())]).status());
    assert_eq!(nine_waits(&hub, &cli, stop), [503; 8]);
    assert!(hub.child.wait().unwrap().success());
}

#[test]
fn commands_work_against_a_hub_as_against_a_file() {
    let s = Sandbox::new();
    let token = s.token("web");
    let hub = s.serve();
    let mut local = s.server("api");
    let remote = |arguments: &[&str]| json_of(s.remote(&hub, &token, arguments).arg("--json"));
    assert_eq!(
        remote(&["send", "--to", "api", "--subject", "Hi", "x"])["delivery"][0]["online"],
        true
    );
    assert_eq!(local.call("roster", json!({})).unwrap()["parts"][2]["online"], true);
    for line in [
        "whoami",
        "roster",
        "threads",
        "search hi",
        "inbox --wait 1",
        "send --to nobody --subject x x",
    ] {
        let arguments: Vec<_> = line.split(' ').collect();
        assert_eq!(
            remote(&arguments),
            s.json(&[&arguments[..], &["--part", "web"]].concat()),
            "{line}"
        );
    }
    assert_eq!(remote(&["whoami", "--part", "api"])["error"]["code"], "forbidden");
    assert!(text(&remote(&["ledger"])["error"]["message"]).contains("dashboard"));
    assert_eq!(
        json_of(s.remote(&hub, "", &["whoami", "--json"]).current_dir(&s.repo))["error"]["code"],
        "unauthorized"
    );

    let id = s.learn("Totals", "In cents.");
    let key = s.as_owner(&["ci", "key"]);
    s.as_owner(&["ci", "map", "unit", &id]);
    let variables = [("PROJECT_ID", "projectId"), ("KEY_ID", "keyId"), ("SECRET", "secret")];
    let mut attest = s.remote(&hub, "", &["attest", "--check", "unit", "--run", "1", "--json"]);
    attest.envs(
        variables.map(|(name, field)| (format!("RELAYROOM_ATTEST_{name}"), text(&key[field]))),
    );
    assert_eq!(json_of(&mut attest)["results"][0]["counted"], true);
}

#[test]
fn a_bridge_rides_out_a_restart_and_leaves_with_its_client() {
    let s = Sandbox::new();
    let token = s.token("web");
    let hub = s.serve();
    let mut bridge =
        Probe::start(&mut s.remote(&hub, &token, &["mcp"]), "codex-mcp-client").unwrap();
    let client = || s.json(&["roster"])["parts"][1]["agent"]["name"].take();
    assert_eq!(client(), "Codex");

    bridge.begin_call("inbox", json!({ "waitSeconds": 50 })).unwrap();
    let address = hub.address().to_owned();
    drop(hub);
    s.json(&["send", "--to", "web", "--subject", "Hi", "while away"]);
    let _hub = s.start(&["serve", "--listen", &address]);
    assert_eq!(bridge.finish_call().unwrap()["messages"][0]["body"], "while away");
    drop(bridge);
    assert!(client().is_null());
}

#[test]
#[ignore = "needs curl and openssl"]
fn a_shell_script_gets_each_status_of_an_attestation() {
    let s = Sandbox::new();
    let id = s.learn("Totals", "In cents.");
    let key = s.as_owner(&["ci", "key"]);
    let hub = s.serve();
    s.as_owner(&["ci", "map", "unit", &id]);
    let script = r#"
        attest() { # entry, nonce, time, secret
          body='{"projectId":"'$PROJECT'","knowledgeId":"'$1'","runId":"7",'
          body=$body'"checkName":"unit","assertion":"check_passed","keyId":"'$KEY'",'
          body=$body'"issuedAt":"'$3'","nonce":"'$2'"}'
          signature=$(printf %s "$body" | openssl dgst -sha256 -hmac "$4" -r | cut -d' ' -f1)
          curl -s -o "$2" -w '%{http_code} ' -H "X-RR-Attest-Signature: $signature" \
            -d "$body" "$URL/api/knowledge/attest"
        }
        now=$(date -u +%FT%TZ)
        attest "$ENTRY" first "$now" "$SECRET"; cp first answer
        attest "$ENTRY" a 2020-01-01T00:00:00Z "$SECRET"
        attest "$ENTRY" b "$now" wrong
        attest kno_zzzzzzz c "$now" "$SECRET"
        attest "$ENTRY" first "$now" "$SECRET""#;
    let variables = [
        ("PROJECT", text(&key["projectId"])),
        ("KEY", text(&key["keyId"])),
        ("SECRET", text(&key["secret"])),
        ("ENTRY", &id),
        ("URL", &hub.url),
    ];
    let output = s.program("sh").args(["-c", script]).envs(variables).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stdout), "200 400 401 404 409 ");
    let answer: Value =
        serde_json::from_slice(&std::fs::read(s.repo.join("answer")).unwrap()).unwrap();
    assert_eq!(answer["counted"], true);
    assert!(answer["validationId"].is_string());
}

#[test]
fn through_a_hub_only_a_repeat_of_the_latest_message_is_a_retry() {
    let s = Sandbox::new();
    let (token, hub) = (s.token("web"), s.serve());
    let run = |arguments: &[&str]| json_of(s.remote(&hub, &token, arguments).arg("--json"));
    let send = ["send", "--subject", "Tests", "Run tests"];
    let thread = run(&send)["threadId"].take();
    let again = s.remote(&hub, &token, &send).output().unwrap().stdout;
    assert!(String::from_utf8(again).unwrap().to_lowercase().contains("already sent"));

    let replies = ["go", "stop", "go", "go"].map(|it| run(&["reply", text(&thread), it]));
    assert_eq!(replies.map(|it| it["duplicate"] == true), [false, false, false, true]);
    run(&["close", text(&thread)]);
    assert_ne!(text(&run(&send)["threadId"]), text(&thread));
}

#[test]
fn through_a_hub_closing_says_which_conclusions_wait() {
    let s = Sandbox::new();
    s.as_owner(&["config", "set", "candidates-per-hour", "1"]);
    let (token, hub) = (s.token("web"), s.serve());
    let body = "Decision: totals are kept in cents.\nDecision: dates are kept in UTC.";
    let thread = hub.call(&token, "send", json!({ "subject": "Units", "body": body }));
    let close = s.remote(&hub, &token, &["close", text(&thread["threadId"])]).output().unwrap();
    let said = String::from_utf8(close.stdout).unwrap();
    assert!(said.contains("Its conclusions are now entries: kno_"), "{said}");
    assert!(said.contains("1 conclusion is not extracted yet") && said.contains("cents"), "{said}");

    let again = hub.call(&token, "close", json!({ "threadId": thread["threadId"] }));
    assert!(again["notExtracted"][0]["deferredUntil"].is_string(), "{again}");
}

#[test]
fn doctor_fails_if_its_hub_cannot_write() {
    let s = Sandbox::new();
    let (token, hub) = (s.token("web"), s.serve());
    let doctor = || json_of(&mut s.remote(&hub, &token, &["doctor", "--json"])).to_string();
    assert!(!doctor().contains("nothing can be stored"));
    let refuse = "CREATE TRIGGER refuse BEFORE INSERT ON projects
        BEGIN SELECT RAISE(ABORT, 'no space'); END";
    rusqlite::Connection::open(s.db()).unwrap().execute_batch(refuse).unwrap();
    assert!(doctor().contains("nothing can be stored"));
}
