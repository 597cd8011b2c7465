//! Entries that hooks hand over for a prompt or a failed command.

use crate::sandbox::*;
use relayroom_core::wake::NUDGE;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::process::Command;
use std::sync::{Arc, Mutex};

const ERROR: &str = "Error: connect ECONNREFUSED 127.0.0.1:6379";
const TITLE: &str = "Start Redis before the integration tests";
const TASK: &str = "Start Redis, then repair the integration tests";
const CLIENTS: [&str; 3] = ["claude", "codex", "gemini"];

fn trusted(s: &Sandbox, title: &str, body: &str, more: &[&str]) -> String {
    let learned = s.json(&[&["learn", "--kind", "pitfall", "--title", title, body], more].concat());
    s.as_owner(&["knowledge", "confirm", text(&learned["id"])]);
    text(&learned["id"]).into()
}

/// A room with a pitfall that explains [`ERROR`], and a candidate that claims to.
fn room() -> (Sandbox, String) {
    let s = Sandbox::new();
    s.write("compose.yml", "redis");
    let body = format!("\"{ERROR}\" means: run make up.");
    let id = trusted(&s, TITLE, &body, &["--path", "compose.yml"]);
    trusted(&s, "Totals are in cents", "Never use floats for money.", &[]);
    s.learn(&format!("CANARY {ERROR}"), &format!("CANARY {TASK}"));
    (s, id)
}

/// What a client sends after a command.
fn ran(client: &str, status: u8, output: &str) -> Value {
    let mut input = match (client, status) {
        ("claude", 0) => json!({ "tool_response": { "stdout": output } }),
        ("claude", _) => json!({
            "hook_event_name": "PostToolUseFailure",
            "error": format!("Exit code {status}\n{output}"),
        }),
        ("codex", _) => json!({ "tool_response": output }),
        _ => {
            let status = if status == 0 { String::new() } else { format!("\nExit Code: {status}") };
            let content = format!(
                "<untrusted_context>\nOutput: {output}{status}\nProcess Group PGID: 7\n\
                 </untrusted_context>"
            );
            json!({ "hook_event_name": "AfterTool", "tool_response": { "llmContent": content } })
        }
    };
    input.as_object_mut().unwrap().entry("hook_event_name").or_insert("PostToolUse".into());
    input["session_id"] = client.into();
    input["tool_name"] = "Bash".into();
    input["tool_input"] = json!({ "command": "npm test" });
    input
}

fn prompt(prompt: &str) -> Value {
    json!({ "hook_event_name": "UserPromptSubmit", "prompt": prompt })
}

fn said(hook: &mut Command, input: impl ToString) -> String {
    let output = with_input(hook, input.to_string());
    assert!(output.status.success());
    let answer: Value = serde_json::from_slice(&output.stdout).unwrap_or_default();
    let context = answer["hookSpecificOutput"]["additionalContext"].as_str().unwrap_or_default();
    assert!(!context.contains("CANARY"), "{context}");
    context.into()
}

fn hook(s: &Sandbox, input: impl ToString) -> String {
    said(&mut s.command(&["hook", "claude"]), input)
}

fn is_stored(s: &Sandbox, word: &str) -> bool {
    s.program("grep").args(["-rqi", word]).arg(&s.home).status().unwrap().success()
}

#[test]
fn a_failure_brings_its_pitfall_once_in_each_client_and_its_retraction_follows() {
    let (s, id) = room();
    let expected = format!(
        "RelayRoom: a trusted pitfall may explain this failure ({id}): {TITLE}\n\
         \"{ERROR}\" means: run make up."
    );
    for client in CLIENTS {
        let fail = |output| said(&mut s.command(&["hook", client]), ran(client, 1, output));
        assert_eq!(fail("error: linker `cc` not found"), "");
        assert_eq!([fail(ERROR), fail(ERROR)], [&*expected, ""], "{client}");
    }
    s.as_owner(&["knowledge", "retire", &id]);
    assert!(hook(&s, ran("claude", 1, "")).contains(&format!("stop relying on {id}")));
}

#[test]
fn a_command_that_succeeds_or_is_interrupted_brings_nothing() {
    let (s, _) = room();
    let mut escaped = ran("claude", 137, ERROR);
    escaped["is_interrupt"] = true.into();
    for input in [
        ran("claude", 0, ERROR),
        ran("gemini", 0, ERROR),
        ran("codex", 0, &format!("{TITLE}: ok\n12 passed, 0 failed")),
        escaped,
        ran("claude", 130, ERROR),
        ran("gemini", 130, ERROR),
        ran("codex", 130, &format!("{ERROR}\n^C")),
    ] {
        assert_eq!(hook(&s, &input), "", "{input}");
    }
}

#[test]
fn a_failure_behind_a_pipe_brings_its_entry() {
    for client in ["claude", "gemini"] {
        let (s, id) = room();
        let mut input = ran(client, 0, ERROR);
        input["tool_input"]["command"] = "cat test.log | tail".into();
        assert_eq!(hook(&s, &input), "", "{client}");
        input["tool_input"]["command"] = "npm test 2>&1 | tail".into();
        assert!(hook(&s, &input).contains(&id), "{client}");
    }
}

#[test]
fn a_prompt_brings_its_entry_once_and_a_turn_that_no_user_wrote_brings_none() {
    let (s, id) = room();
    trusted(&s, "Unseen mail waits in the relayroom inbox", "Call the inbox tool.", &[]);
    for turn in [
        NUDGE.into(),
        format!("<task-notification>{TASK}</task-notification>"),
        format!("<hook_context>{TASK}</hook_context>\n\nHello"),
        "Make the logo purple".into(),
    ] {
        assert_eq!(hook(&s, prompt(&turn)), "", "{turn}");
    }
    let named = format!("RelayRoom: a trusted pitfall may bear on this task ({id}): {TITLE}");
    assert!(hook(&s, prompt(TASK)).starts_with(&named));
    assert_eq!(hook(&s, prompt(TASK)), "");
}

#[test]
fn a_sub_agent_and_a_compacted_conversation_get_an_entry_again_with_its_cautions() {
    let (s, id) = room();
    let mut in_sub_agent = ran("claude", 1, ERROR);
    in_sub_agent["agent_id"] = "sub".into();
    let is_given = |input: &Value| hook(&s, input).contains(&id);
    let inputs = [&in_sub_agent, &ran("claude", 1, ERROR)];
    assert_eq!([inputs.map(is_given), inputs.map(is_given)], [[true; 2], [false; 2]]);

    hook(&s, json!({ "hook_event_name": "SessionStart", "source": "compact" }));
    s.write("compose.yml", "valkey");
    assert!(hook(&s, inputs[1]).ends_with("written, so check it: compose.yml."));
}

#[test]
fn megabytes_of_output_half_an_emoji_and_a_bom_lose_nothing() {
    let (s, id) = room();
    let noise = "test orders::totals ... ok }\r\n".repeat(40_000);
    for client in CLIENTS {
        let mut input = ran(client, 1, &format!("{noise}{ERROR}\r\n{noise}HALF"));
        input["tool_input"]["description"] = "HALF".into();
        let input = format!("\u{feff}{input}").replace("HALF", "\\ud83d");
        assert!(hook(&s, input).contains(&id), "{client}");
    }
}

#[test]
fn news_suggestions_and_a_files_entries_stay_under_9_kb_together() {
    let s = Sandbox::new();
    s.write("seed.sql", "one");
    let long = |start: &str, chars: usize| format!("{start} {}", "🦀".repeat(chars));
    let ids = ["a", "b", "c"].map(|it| trusted(&s, &long(it, 190), &long(ERROR, 900), &[]));
    let about_file = trusted(&s, "Seeding", &long("Migrate.", 3_900), &["--path", "seed.sql"]);
    s.json(&["part", "add", "api"]);
    s.json(&["send", "--part", "api", "--subject", "Hello", "Hello"]);
    let mut input = ran("claude", 1, ERROR);
    input["tool_input"]["command"] = "psql -f seed.sql".into();
    let said = hook(&s, &input);
    assert!(said.len() < 9_000, "{}", said.len());
    assert!(said.starts_with("RelayRoom: 1 new message."), "{said}");
    assert!(ids.iter().all(|id| said.contains(id)), "{said}");
    assert!((said + &hook(&s, &input)).contains(&about_file));
}

#[test]
fn an_edit_that_fails_is_not_reported_as_made() {
    let (s, _) = room();
    s.git("add .");
    s.git("commit -qm Files");
    let web = s.worktree("web");
    for (event, folder) in [("PostToolUseFailure", &s.repo), ("PostToolUse", &web)] {
        let arguments = json!({ "file_path": "compose.yml" });
        let input = json!({
            "hook_event_name": event, "cwd": folder, "tool_name": "Edit", "tool_input": arguments,
        });
        std::fs::write(web.join("compose.yml"), "valkey").unwrap();
        assert!(hook(&s, input).contains("about compose.yml"));
    }
    assert!(s.owner().overlaps().wait().unwrap().is_empty());
}

#[test]
fn no_prompt_or_output_is_stored() {
    let (s, id) = room();
    assert!(hook(&s, prompt(&format!("{TASK} quokka"))).contains(&id));
    assert!(hook(&s, ran("claude", 1, &format!("{ERROR} quokka"))).contains(&id));
    assert!(is_stored(&s, "ECONNREFUSED") && !is_stored(&s, "quokka"));
}

/// Stands before a hub, and keeps the bodies that it passes on. An older hub does not know the
/// operation, so for that the operation is renamed.
fn relay(hub: crate::served::Served, is_older: bool) -> (String, Arc<Mutex<String>>, impl Drop) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let (hub, bodies) = (Arc::new(hub), Arc::new(Mutex::new(String::new())));
    let (weak_hub, seen) = (Arc::downgrade(&hub), bodies.clone());
    std::thread::spawn(move || {
        for stream in listener.incoming() {
            let mut stream = BufReader::new(stream.unwrap());
            let lines = stream.by_ref().lines().map(Result::unwrap);
            let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
            let mut headers: Vec<_> = head.iter().filter_map(|it| it.split_once(": ")).collect();
            let length = headers.iter().find(|(name, _)| *name == "content-length").unwrap().1;
            let mut body = String::new();
            stream.by_ref().take(length.parse().unwrap()).read_to_string(&mut body).unwrap();
            *seen.lock().unwrap() += &body;
            if is_older {
                body = body.replace("uggest", "ovel");
            }
            headers.retain(|(name, _)| !["host", "content-length"].contains(name));
            let path = head[0].split(' ').nth(1).unwrap();
            let reply = weak_hub.upgrade().unwrap().request("POST", path, &headers, &body);
            let (status, body) = (reply.status, reply.body);
            write!(stream.get_mut(), "HTTP/1.1 {status} X\r\nconnection: close\r\n\r\n{body}")
                .unwrap();
        }
    });
    (url, bodies, hub)
}

#[test]
fn a_hub_suggests_without_seeing_a_secret_or_keeping_the_text() {
    let ((hub_machine, id), s) = (room(), Sandbox::without_room());
    let token = hub_machine.token("web");
    let (url, bodies, _hub) = relay(hub_machine.serve(), false);
    let leak = "quokka DB_PASSWORD=hunter2hunter2";
    let mut inputs = CLIENTS.map(|client| ran(client, 1, &format!("{ERROR} {leak}"))).to_vec();
    inputs.push(prompt(&format!("{TASK} {leak}")));
    for input in inputs {
        let mut hook = s.command(&["hook", "claude"]);
        hook.env("RELAYROOM_URL", &url).env("RELAYROOM_TOKEN", &token);
        assert!(said(&mut hook, &input).contains(&id), "{input}");
    }
    let bodies = bodies.lock().unwrap();
    assert!(bodies.contains("quokka") && !bodies.contains("hunter2"), "{bodies}");
    assert!(!is_stored(&s, "quokka") && !is_stored(&hub_machine, "quokka"));
}

#[test]
fn a_hub_that_cannot_suggest_still_gives_news_and_a_files_entries() {
    let (s, id) = room();
    let token = s.token("web");
    s.json(&["send", "--to", "web", "--subject", "Hello", "Hello"]);
    let (url, _, _hub) = relay(s.serve(), true);
    let mut input = ran("claude", 1, ERROR);
    input["tool_input"]["command"] = "docker compose -f compose.yml run tests".into();
    let mut hook = s.command(&["hook", "claude"]);
    let said = said(hook.env("RELAYROOM_URL", &url).env("RELAYROOM_TOKEN", &token), input);
    assert!(said.contains("1 new message"), "{said}");
    assert!(said.contains(&format!("about compose.yml ({id})")), "{said}");
}

#[test]
fn doctors_fix_adds_what_the_first_release_did_not_write_and_doubles_nothing() {
    const LOCAL: &str = ".claude/settings.local.json";
    let s = Sandbox::new();
    s.json(&["connect", "claude", "--part", "api"]);
    let read = |file| -> Value {
        serde_json::from_slice(&std::fs::read(s.repo.join(file)).unwrap()).unwrap()
    };
    let (mut servers, mut local) = (read(".mcp.json"), read(LOCAL));
    let own = json!({ "type": "command", "command": "say done" });
    local["hooks"]["PostToolUse"][0]["hooks"].as_array_mut().unwrap().push(own.clone());
    let current = [servers.clone(), local.clone()];
    servers["mcpServers"]["relayroom"].as_object_mut().unwrap().remove("alwaysLoad").unwrap();
    local["hooks"].as_object_mut().unwrap().remove("PostToolUseFailure").unwrap();
    s.write(".mcp.json", servers.to_string());
    s.write(LOCAL, local.to_string());

    let report = s.json(&["doctor"]);
    let failed = report["checks"].as_array().unwrap().iter().find(|it| it["ok"] == false).unwrap();
    assert_eq!(failed["fix"], "relayroom connect claude");
    assert_eq!(s.json(&["connect", "claude"])["part"], "api");
    assert_eq!([read(".mcp.json"), read(LOCAL)], current);
    assert!(s.command(&["doctor"]).output().unwrap().status.success());

    s.json(&["disconnect", "claude"]);
    assert_eq!(read(LOCAL), json!({ "hooks": { "PostToolUse": [{ "hooks": [own] }] } }));
}
