use crate::sandbox::*;

fn online(s: &Sandbox, part: &str) -> bool {
    s.json(&["roster"])["parts"]
        .as_array()
        .unwrap()
        .iter()
        .any(|row| row["part"] == part && row["online"] == true)
}

#[test]
fn every_tools_result_is_pinned() {
    let s = Sandbox::new();
    let mut servers = [s.server("api"), s.server("web")];
    let mut log = String::new();
    let mut call = |who: usize, tool: &str, arguments: Value| {
        let result = servers[who].call(tool, arguments).unwrap();
        log += &format!("{} {tool}\n  {result}\n", ["api", "web"][who]);
        result
    };
    call(0, "whoami", json!({ "wait_for_previous": true }));
    call(0, "roster", json!({}));
    let thread =
        call(0, "send", json!({ "to": "web", "subject": "Totals", "body": "Cents?" }))["threadId"]
            .take();
    call(1, "inbox", json!({}));
    let answer =
        call(1, "reply", json!({ "threadId": thread, "body": "Cents." }))["messageId"].take();
    call(0, "show", json!({ "threadId": thread }));
    call(0, "ack", json!({ "messageId": answer }));
    call(0, "threads", json!({}));
    call(0, "search", json!({ "query": "cent" }));
    call(
        0,
        "close",
        json!({
            "threadId": thread,
            "lesson": { "title": "Ask", "body": "Ask web.", "kind": "fact" },
        }),
    );
    call(1, "reply", json!({ "threadId": thread, "body": "Late." }));
    let entry = call(1, "learn", json!({ "title": "Totals", "body": "In cents.", "kind": "fact" }))
        ["id"]
        .take();
    s.as_owner(&["knowledge", "confirm", text(&entry)]);
    let query = call(0, "recall", json!({ "query": "totals" }))["queryId"].take();
    call(0, "recall_used", json!({ "queryId": query, "knowledgeId": entry }));
    call(0, "event", json!({ "type": "error", "detail": { "contradicts": entry } }));
    pinned("tools", &log);
}

#[test]
fn a_wait_ends_when_another_process_delivers_and_holds_up_no_other_call() {
    let s = Sandbox::new();
    let mut web = s.server("web");
    web.begin_call("inbox", json!({ "waitSeconds": 50 })).unwrap();
    assert_eq!(web.call("whoami", json!({})).unwrap()["part"], "web");
    s.json(&["send", "--to", "web", "--subject", "Hi", "there"]);
    assert_eq!(web.finish_call().unwrap()["messages"][0]["body"], "there");
}

#[test]
fn a_restarted_server_is_the_same_part_with_the_same_mail() {
    let s = Sandbox::new();
    let worktree = s.worktree("web");
    let whoami = || {
        Probe::start(s.command(&["mcp"]).current_dir(&worktree), "x")
            .unwrap()
            .call("whoami", json!({}))
            .unwrap()
    };
    let mut expected = whoami();
    s.json(&["send", "--to", "web", "--subject", "Hi", "there"]);
    expected["unread"] = 1.into();
    expected["new"] = 1.into();
    assert_eq!(whoami(), expected);
}

#[test]
fn a_killed_server_goes_offline_and_an_idle_one_does_not() {
    let s = Sandbox::new();
    let _idle = s.server("api");
    let mut killed = s.server("web");
    killed.child.kill().unwrap();
    eventually(|| !online(&s, "web"));
    std::thread::sleep(std::time::Duration::from_secs(1));
    assert!(online(&s, "api"));
}

#[test]
fn two_servers_that_run_as_one_part_are_reported() {
    let s = Sandbox::new();
    let mut servers = [s.server("main"), s.server("main")];
    assert_eq!(servers[0].call("whoami", json!({})).unwrap()["connections"], 2);
    assert_eq!(s.json(&["roster"])["parts"][0]["connections"], 2);
    let report = s.json(&["doctor"]);
    let checks = report["checks"].as_array().unwrap();
    let mut failed = checks.iter().filter(|check| check["ok"] == false);
    assert!(failed.any(|check| check["name"] == "identity"), "{report}");
}

#[test]
fn an_open_connection_stops_working_when_its_part_is_removed() {
    let s = Sandbox::new();
    let mut web = s.server("web");
    web.begin_call("inbox", json!({ "waitSeconds": 50 })).unwrap();
    s.as_owner(&["part", "remove", "web"]);
    assert_eq!(web.finish_call().unwrap()["error"]["code"], "removed");
    assert_eq!(s.server("web").call("whoami", json!({})).unwrap()["error"]["code"], "removed");
    assert_eq!(s.json(&["roster"])["parts"].as_array().unwrap().len(), 1);
}

#[test]
fn sixteen_servers_start_at_once_on_a_new_room() {
    let s = Sandbox::new();
    std::thread::scope(|scope| {
        for part in (0..16).map(|n| format!("part-{n}")) {
            let s = &s;
            scope.spawn(move || {
                let mut server = s.server(&part);
                for n in 0..10 {
                    let sent = server
                        .call("send", json!({ "subject": "Hi", "body": n.to_string() }))
                        .unwrap();
                    assert!(sent["messageId"].is_string(), "{sent}");
                }
            });
        }
    });
    assert_eq!(s.json(&["whoami"])["unread"], 160);
}

#[test]
fn stdout_holds_only_json_rpc_whatever_is_logged_or_sent() {
    let s = Sandbox::new();
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
        "io.modelcontextprotocol/clientInfo": { "name": "test", "version": "1" },
    });
    let call = |id, name| {
        let params = json!({ "name": name, "_meta": meta });
        json!({ "jsonrpc": "2.0", "id": id, "method": "tools/call", "params": params })
    };
    let input = format!(
        "{}\r\nnot json\n\n{}\n{}\n",
        call(1, "whoami"),
        call(2, "nope"),
        call(3, "roster")
    );
    let output = with_input(s.command(&["mcp"]).env("RELAYROOM_LOG", "trace"), input);
    let lines: Vec<Value> = String::from_utf8(output.stdout)
        .unwrap()
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    assert!(lines.iter().all(|line| line["jsonrpc"] == "2.0"));
    assert_eq!(lines.iter().filter(|line| line["result"].is_object()).count(), 2, "{lines:?}");
    assert!(String::from_utf8(output.stderr).unwrap().contains("TRACE"));
}

#[test]
fn a_line_that_cannot_be_read_is_refused_with_its_cause_and_the_server_goes_on() {
    let s = Sandbox::new();
    let mut web = s.server("web");
    let nested = format!(r#"{{"params":{}{},"id":7}}"#, "[".repeat(100_000), "]".repeat(100_000));
    let endless = format!(r#"{{"id":7,"params":"{}"#, "x".repeat(3 << 20));
    for (line, cause) in [(nested + "\n", "recursion limit"), (endless, "2 MiB")] {
        web.write_raw(line.as_bytes()).unwrap();
        let refusal = web.finish_call().unwrap_err().to_string();
        assert!(refusal.contains(r#""id":7"#), "{refusal}");
        assert!(refusal.contains(cause), "{refusal}");
    }
    web.write_raw(b"\"}\n{\"method\":7}\n").unwrap();
    let crowd = json!({ "subject": "Hi", "body": "x", "to": vec!["main"; 100_000] });
    assert_eq!(web.call("send", crowd).unwrap()["error"]["code"], "too_large");
}

#[test]
fn a_server_ends_with_its_client_even_in_a_wait() {
    let s = Sandbox::new();
    let mut web = s.server("web");
    web.begin_call("inbox", json!({ "waitSeconds": 50 })).unwrap();
    drop(web.child.stdin.take());
    assert_eq!(web.finish_call().unwrap()["error"]["code"], "unavailable");
    assert!(web.child.wait().unwrap().success());
    assert!(!online(&s, "web"));
}
