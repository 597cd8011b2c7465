//! The corners of JSON-RPC, over stdio and HTTP.

use crate::sandbox::*;
use crate::served::*;

fn post(hub: &Served, token: &str, body: &str) -> Reply {
    let bearer = format!("Bearer {token}");
    hub.request("POST", "/mcp", &[MCP[0], MCP[1], ("authorization", &bearer)], body)
}

fn cancellation(id: u32) -> Value {
    json!({ "jsonrpc": "2.0", "method": "notifications/cancelled", "params": { "requestId": id } })
}

#[test]
fn a_canceled_wait_on_a_hub_ends_and_leaves_later_mail_unseen() {
    let s = Sandbox::new();
    let token = s.token("web");
    let hub = s.serve();
    std::thread::scope(|scope| {
        let wait = scope.spawn(|| hub.call(&token, "inbox", json!({ "waitSeconds": 50 })));
        eventually(|| {
            assert_eq!(post(&hub, &token, &cancellation(1).to_string()).status, 202);
            wait.is_finished()
        });
        assert_eq!(wait.join().unwrap()["error"]["message"], "the call was canceled");
    });
    s.json(&["send", "--to", "web", "--subject", "Hi", "x"]);
    let room = rusqlite::Connection::open(s.db()).unwrap();
    let stage = room.query_row("SELECT stage FROM deliveries", [], |row| row.get::<_, String>(0));
    assert_eq!(stage.unwrap(), "stored");
}

#[test]
fn a_paused_part_is_refused_in_json_rpc() {
    let s = Sandbox::new();
    let token = s.token("web");
    s.as_owner(&["part", "pause", "web"]);
    let reply = s.serve().try_call(&token, "whoami", json!({})).unwrap();
    let answer: Value = serde_json::from_str(&reply.body).unwrap();
    assert_eq!(reply.status, 403);
    assert_eq!(answer["jsonrpc"], "2.0");
    assert_eq!(answer["id"], 1);
    assert_eq!(answer["error"]["data"]["code"], "paused");
}

#[test]
fn a_batch_gets_one_list_with_an_answer_for_each_request() {
    let s = Sandbox::new();
    let ping = json!({ "jsonrpc": "2.0", "id": 2, "method": "ping" });
    let batch = format!("[{}, {}, {ping}, 7]\n", tool_call("whoami", json!({})), cancellation(9));
    let token = s.token("web");
    let over_http = post(&s.serve(), &token, &batch).body;
    let mut server = s.server("api");
    server.write_raw(batch.as_bytes()).unwrap();
    // The probe expects one result, and quotes any other line.
    let over_stdio = server.finish_call().unwrap_err().to_string();
    for line in [over_http, over_stdio] {
        let answers: Vec<Value> = serde_json::from_str(&line).unwrap();
        let mut outcomes: Vec<_> =
            answers.iter().map(|it| (it["id"].as_u64(), it["result"].is_object())).collect();
        outcomes.sort_unstable();
        assert_eq!(outcomes, [(None, false), (Some(1), true), (Some(2), true)], "{line}");
    }
}

#[test]
fn a_byte_order_mark_and_half_an_emoji_drop_no_call() {
    let s = Sandbox::new();
    let call = tool_call("send", json!({ "subject": "Hi", "body": "cut HALF" }));
    let call = format!("\u{feff}{}\n", call.replace("HALF", r"\ud83d"));
    let token = s.token("web");
    post(&s.serve(), &token, &call).tool_result();
    let mut server = s.server("api");
    server.write_raw(call.as_bytes()).unwrap();
    server.finish_call().unwrap();
    assert_eq!(s.whole_inbox("body"), ["cut \u{fffd}"; 2]);
}

#[test]
fn send_says_that_an_online_part_cannot_be_woken() {
    let s = Sandbox::new();
    let _web = s.server("web");
    let printed = s.transcript("relayroom send --to web --subject Hi x");
    assert!(printed.contains("web (online, cannot be woken)"), "{printed}");
}
