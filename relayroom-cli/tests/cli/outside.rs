//! A server that is started outside its project, or before there is a room.

use crate::sandbox::*;
use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

#[test]
fn an_editor_starts_the_server_anywhere_with_the_folder_that_connect_asked_for() {
    let s = Sandbox::new();
    let web = s.worktree("web");
    for (client, file, key) in
        [("cursor", ".cursor/mcp.json", "mcpServers"), ("vscode", ".vscode/mcp.json", "servers")]
    {
        s.json(&["connect", client]);
        let settings = std::fs::read_to_string(s.repo.join(file)).unwrap();
        let whoami = |settings: &str, started_in| {
            let settings: Value = serde_json::from_str(settings).unwrap();
            let arguments = settings[key]["relayroom"]["args"].as_array().unwrap();
            let mut command = s.command(&arguments.iter().map(text).collect::<Vec<_>>());
            let mut server = Probe::start(command.current_dir(started_in), "x").unwrap();
            server.call("whoami", json!({})).unwrap()["part"].take()
        };
        let expanded = settings.replace("${workspaceFolder}", web.to_str().unwrap());
        assert_eq!([whoami(&expanded, &s.home), whoami(&settings, &s.repo)], ["web", "main"]);
    }
}

#[test]
fn a_server_finds_its_project_among_the_clients_roots() {
    let s = Sandbox::new();
    s.git("init -q ../roomless");
    s.worktree("wéb");
    let mut command = s.command(&["mcp"]);
    command.current_dir(&s.home).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut server = command.spawn().unwrap();
    let mut input = server.stdin.take().unwrap();
    let mut output = BufReader::new(server.stdout.take().unwrap()).lines();
    let mut say = |mut message: Value| {
        message["jsonrpc"] = "2.0".into();
        writeln!(input, "{message}").unwrap();
    };
    let mut hear = || serde_json::from_str::<Value>(&output.next().unwrap().unwrap()).unwrap();

    let hello = json!({
        "protocolVersion": "2025-06-18",
        "capabilities": { "roots": {} },
        "clientInfo": { "name": "editor", "version": "1" },
    });
    say(json!({ "id": 1, "method": "initialize", "params": hello }));
    hear();
    say(json!({ "method": "notifications/initialized" }));
    let asked = hear();
    assert_eq!(asked["method"], "roots/list");
    let root = |folder| json!({ "uri": format!("file://{}/{folder}", s.home.display()) });
    say(json!({ "id": asked["id"], "result": { "roots": [root("roomless"), root("w%C3%A9b")] } }));
    say(json!({ "id": 2, "method": "tools/call", "params": { "name": "whoami" } }));
    assert!(text(&hear()["result"]["content"][0]["text"]).contains(r#""part":"w-b""#));

    let is_online = || s.json(&["roster"])["parts"][1]["online"] == true;
    assert!(is_online());
    drop(input);
    server.wait().unwrap();
    assert!(!is_online());
}

#[test]
fn with_no_room_each_tool_says_what_to_run_and_works_once_that_is_done() {
    let s = Sandbox::without_room();
    let mut server = Probe::start(&mut s.command(&["mcp"]), "x").unwrap();
    let listed = server.request("tools/list", json!({})).unwrap();
    assert_eq!(listed["tools"].as_array().unwrap().len(), relayroom_core::agent::TOOL_NAMES.len());
    for tool in relayroom_core::agent::TOOL_NAMES {
        let refusal = server.call(tool, json!({})).unwrap();
        assert!(text(&refusal["error"]["message"]).contains("`relayroom init`"), "{refusal}");
    }
    assert!(!s.repo.join(".git/relayroom").exists());
    s.json(&["init"]);
    assert_eq!(server.call("whoami", json!({})).unwrap()["part"], "main");
}
