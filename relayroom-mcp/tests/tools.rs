//! The tools' schemas, and arguments as models send them.
#![allow(clippy::unwrap_used)]

use relayroom_core::agent::Request;
use relayroom_mcp::tools;
use serde_json::{Value, json};

fn read(tool: &str, arguments: Value) -> relayroom_core::Result<(Request, Vec<String>)> {
    tools::find(tool).unwrap().request(rmcp::model::object(arguments))
}

#[test]
fn the_list_is_pinned_flat_and_small() {
    let list = json!(tools::list());
    insta::assert_json_snapshot!(list);
    let text = json!({ "tools": list }).to_string();
    let schemas = text.replace(r#""readOnlyHint":true"#, "");
    for banned in ["$ref", "$defs", "anyOf", "oneOf", "allOf", r#""type":["#, ":true,", "null"] {
        assert!(!schemas.contains(banned), "{banned}");
    }
    assert!(
        list.as_array().unwrap().iter().all(|tool| tool["inputSchema"]["properties"].is_object())
    );
    assert!(text.len() < 7_500, "{}", text.len());
    assert!(tools::INSTRUCTIONS.len() <= 2_000, "Claude Code cuts longer instructions");
}

#[test]
fn loose_arguments_mean_the_obvious_thing() {
    let send = |to: Value, urgent: Value| {
        json!({
            "subject": "s",
            "body": "b",
            "to": to,
            "urgent": urgent,
        })
    };
    let lesson = json!({ "title": "t", "body": "b", "kind": "fact" });
    let cases = [
        ("send", send(json!("web"), json!("true")), send(json!(["web"]), json!(true))),
        ("send", send(json!("[\"web\"]"), json!(null)), send(json!(["web"]), json!(false))),
        (
            "send",
            send(json!("web, api"), json!("False")),
            send(json!(["web", "api"]), json!(false)),
        ),
        (
            "inbox",
            json!({ "limit": "5", "waitSeconds": 2.0, "cursor": "" }),
            json!({ "limit": 5, "waitSeconds": 2 }),
        ),
        ("search", json!({ "query": 404 }), json!({ "query": "404" })),
        (
            "close",
            json!({ "threadId": "thr_1", "lesson": lesson.to_string() }),
            json!({ "threadId": "thr_1", "lesson": lesson }),
        ),
        (
            "event",
            json!({ "type": "x", "usage": { "input_tokens": "7" } }),
            json!({ "type": "x", "usage": { "input_tokens": 7 } }),
        ),
    ];
    for (tool, loose, strict) in cases {
        assert_eq!(read(tool, loose).unwrap(), read(tool, strict).unwrap());
    }
}

#[test]
fn identity_is_never_an_argument() {
    let (request, ignored) =
        read("send", json!({ "subject": "s", "body": "b", "from": "human" })).unwrap();
    assert_eq!(
        (request, ignored),
        (read("send", json!({ "subject": "s", "body": "b" })).unwrap().0, vec!["from".into()])
    );
}

#[test]
fn a_bad_argument_is_named_with_what_was_expected() {
    let refusals = [
        ("send", json!({ "body": "b" })),
        ("inbox", json!({ "limit": -1 })),
        ("inbox", json!({ "limit": "x".repeat(100_000) })),
        ("show", json!({ "threadId": "42" })),
        ("learn", json!({ "title": "t", "body": "b", "kind": "rule" })),
        ("close", json!({ "threadId": "thr_1", "lesson": { "title": "t" } })),
    ];
    insta::assert_snapshot!(
        refusals.map(|(tool, arguments)| read(tool, arguments).unwrap_err().message).join("\n")
    );
}

#[test]
fn no_tool_counts_as_destructive_or_open_world() {
    for tool in tools::list() {
        let hints = tool.annotations.unwrap();
        assert_eq!(hints.open_world_hint, Some(false));
        assert!(hints.read_only_hint == Some(true) || hints.destructive_hint == Some(false));
    }
}

#[test]
fn a_misplaced_recipient_is_refused_and_a_clients_own_arguments_are_not() {
    let room = relayroom_core::Room::in_memory();
    room.init("shop").wait().unwrap();
    let project = room.project(None).wait().unwrap();
    let [api, _web] = ["api", "web"].map(|part| project.join(part).wait().unwrap());
    let send = |name: &str, value: Value| {
        let mut arguments = json!({ "subject": "s", "body": "b" });
        arguments[name] = value;
        tools::find("send").unwrap().call(&api, rmcp::model::object(arguments)).wait()
    };
    for (name, value) in [
        ("recipient", json!("web")),
        ("targetAgents", json!(["nobody"])),
        ("whom", json!("@web")),
        ("body", json!("Hi</body><parameter name=\"to\">web")),
        ("body", json!("Run `x`.</parameter>\n<parameter name=\"to\">[\"web\"]")),
        ("body", json!("Hi</body>\n<to>web</to>")),
    ] {
        let refusal = send(name, value).unwrap_err().message;
        assert!(refusal.contains(&format!("`{name}`")), "{refusal}");
        assert!(refusal.contains("`to`"), "{refusal}");
    }
    for (name, value) in [
        ("wait_for_previous", json!(true)),
        ("toolSummary", json!("Write to web")),
        ("from", json!("web")),
        ("body", json!("It wrote `</body><parameter name=\"to\">`.")),
        ("body", json!("<mail><body>Hi</body><to>web</to></mail>")),
    ] {
        send(name, value).unwrap();
    }
}
