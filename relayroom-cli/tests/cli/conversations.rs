//! Identity belongs to a client's conversation, and the folder only suggests its name.

use crate::client::Client;
use crate::sandbox::*;
use relayroom_core::wake::NUDGE;

const ONE_MESSAGE: &str = "RelayRoom: 1 new message. Call inbox before you go on.";

pub(crate) fn with_peer() -> Sandbox {
    let s = Sandbox::new();
    s.json(&["part", "add", "peer"]);
    s
}

/// Sends mail from `peer`, and gives its thread.
pub(crate) fn mail(s: &Sandbox, to: &str, subject: &str) -> String {
    let sent = s.json(&["send", "--part", "peer", "--to", to, "--subject", subject, "x"]);
    text(&sent["threadId"]).into()
}

pub(crate) fn trusted(s: &Sandbox, title: &str) -> String {
    let learned = s.json(&["learn", "--part", "peer", "--kind", "fact", "--title", title, title]);
    s.as_owner(&["knowledge", "confirm", text(&learned["id"])]);
    text(&learned["id"]).into()
}

pub(crate) fn roster(s: &Sandbox) -> Vec<String> {
    let roster = s.json(&["roster"]);
    roster["parts"].as_array().unwrap().iter().map(|it| text(&it["part"]).into()).collect()
}

/// Ends the client's turn, and leaves its waiter to write its wake in a file.
fn go_idle(s: &Sandbox, client: &mut Client) -> impl Fn() -> bool + use<> {
    client.hook("Stop", json!({}));
    let file = s.home.join(format!("{}.wake", client.id));
    let line = client.hook_line("Stop", json!({}));
    client.shell(&format!("{line} --wait >/dev/null 2>'{}' &", file.display()));
    move || std::fs::read_to_string(&file).is_ok_and(|it| it.contains(NUDGE))
}

#[test]
fn two_terminals_in_one_checkout_are_two_parts_and_each_is_woken_by_its_own_mail() {
    let s = with_peer();
    let mut a = s.claude("a");
    let mut b = s.claude("b");
    assert_eq!([a.part(), b.part()], ["main", "main-2"]);
    assert!(b.briefing.contains("so you are main-2"), "{}", b.briefing);

    let is_b_woken = go_idle(&s, &mut b);
    a.call("send", json!({ "to": ["main-2"], "subject": "Totals", "body": "Cents?" }));
    assert_eq!(a.news(), "");
    eventually(is_b_woken);
    assert_eq!(b.call("inbox", json!({}))["messages"][0]["from"], "main");

    drop(a);
    b.begin("b2", "clear");
    let is_b_woken = go_idle(&s, &mut b);
    mail(&s, "main-2", "Still there?");
    eventually(is_b_woken);
    drop(b);
    assert_eq!(roster(&s), ["main", "peer"]);
}

#[test]
fn a_restart_a_clear_and_a_resume_keep_the_name() {
    let s = with_peer();
    let a = s.claude("a");
    let mut b = s.claude("b");
    b.begin("b2", "clear");
    assert_eq!(b.part(), "main-2");
    drop(a);
    assert_eq!(s.claude("a2").part(), "main");
    mail(&s, "main-2", "Totals");
    drop(b);
    // Gemini CLI's server starts before anything says which conversation it is for.
    for client in ["claude", "gemini"] {
        assert_eq!(roster(&s), ["main", "peer"]);
        let mut resumed = s.client(client, &s.repo, "b2", "resume");
        assert_eq!(resumed.part(), "main-2");
        assert_eq!(resumed.call("whoami", json!({}))["unread"], 1);
    }
}

#[test]
fn a_numbered_name_is_never_one_that_somebody_has() {
    let s = with_peer();
    s.json(&["part", "add", "main-2"]);
    let _first = s.claude("a");
    assert_eq!(s.claude("b").part(), "main-3");
    assert_eq!(roster(&s), ["main", "main-2", "peer"]);
}

#[test]
fn a_damaged_register_is_started_again() {
    let s = with_peer();
    s.write(".git/relayroom/conversations.json", "[{");
    let _first = s.claude("a");
    assert_eq!(s.claude("b").part(), "main-2");
}

/// What the hooks of a whole run say, when the parent's shell starts it.
fn run_child(s: &Sandbox, parent: &mut Client) -> String {
    let id = std::mem::replace(&mut parent.id, "child".into());
    let hooks = ["SessionStart", "PostToolUse", "Stop"].map(|it| parent.hook_line(it, json!({})));
    parent.id = id;
    let script = format!("export CLAUDE_CODE_SESSION_ID=child\n{}\n", hooks.join("\n"));
    s.write("../child.sh", script + "relayroom inbox\ntrue\n");
    parent.shell(&format!("bash '{}'", s.home.join("child.sh").display()))
}

#[test]
fn a_child_takes_nothing_from_its_parent_under_a_derived_name_a_bound_one_or_a_token() {
    for naming in ["derived", "bound", "token"] {
        let s = with_peer();
        let hub = s.serve();
        match naming {
            "bound" => drop(s.json(&["connect", "claude", "--part", "web"])),
            "token" => {
                let mut connect = s.command(&["connect", "claude", "--json", "--url", &hub.url]);
                json_of(connect.env("RELAYROOM_TOKEN", s.token("web")));
            }
            _ => {}
        }
        let mut parent = s.claude("parent");
        let (part, db) = (parent.part(), s.db());
        let send = ["send", "--part", "peer", "--to", &part, "--subject", "Totals", "x"];
        s.json(&[&send[..], &["--db", db.to_str().unwrap()]].concat());

        let said = run_child(&s, &mut parent);
        let child = if naming == "derived" { "main-2" } else { "web" };
        assert!(said.contains(&format!(r#"you are the part \"{child}\""#)), "{said}");
        assert!(!said.contains("new message") && !said.contains(NUDGE), "{said}");
        assert_eq!(parent.news(), ONE_MESSAGE, "{naming}");
        assert_eq!(parent.hook("Stop", json!({}))["reason"], NUDGE, "{naming}");
    }
}

#[test]
fn an_agents_shell_acts_as_that_agent_in_any_folder() {
    let s = with_peer();
    s.json(&["connect", "claude"]);
    s.json(&["connect", "codex", "--part", "reviewer"]);
    let elsewhere = [s.repo.clone(), s.worktree("api"), s.home.clone()];
    let mut clients = [
        (s.claude("a"), "main"),
        (s.client("codex", &s.repo, "b", "startup"), "reviewer"),
        (s.client("gemini", &s.repo, "c", "startup"), "main-2"),
    ];
    for (client, part) in &mut clients {
        for folder in &elsewhere {
            client.folder.clone_from(folder);
            assert_eq!(client.command("whoami")["part"], *part, "{folder:?}");
        }
    }

    let other = Sandbox::new();
    let (claude, _) = &mut clients[0];
    claude.folder.clone_from(&other.repo);
    assert_eq!(claude.command("whoami")["project"], other.json(&["whoami"])["project"]);
}

#[test]
fn a_persons_commands_take_nothing_from_a_live_conversation() {
    let s = with_peer();
    let entry = trusted(&s, "Totals are in cents");
    let mut agent = s.claude("a");
    s.as_owner(&["knowledge", "retire", &entry]);
    let thread = mail(&s, "main", "Totals");
    for command in ["roster", "threads", "knowledge export", "inbox", &format!("show {thread}")] {
        let output = s.command(&command.split(' ').collect::<Vec<_>>()).output().unwrap();
        assert!(output.status.success(), "{output:?}");
    }
    assert_eq!(agent.hook("Stop", json!({}))["reason"], NUDGE);
    let replied = agent.call("reply", json!({ "threadId": thread, "body": "Unaware" }));
    assert_eq!(replied["unread"], 1);
    assert_eq!(replied["retracted"][0]["id"], entry);
}

#[test]
#[ignore = "needs tmux"]
fn a_command_typed_on_a_terminal_peeks_unless_it_names_a_part() {
    for (command, is_still_news) in [("inbox", true), ("inbox --part main", false)] {
        let s = with_peer();
        mail(&s, "main", "Totals");
        s.terminal(&format!("relayroom {command}; echo ENDED; cat")).wait_for("ENDED");
        assert_eq!(s.claude("a").news() == ONE_MESSAGE, is_still_news, "{command}");
    }
}

#[test]
fn each_conversation_that_was_given_an_entry_gets_its_retraction() {
    let s = with_peer();
    s.json(&["connect", "claude", "--part", "web"]);
    let entry = trusted(&s, "Totals are in cents");
    drop(s.claude("ended"));
    let both = [s.claude("a"), s.claude("b")];
    s.as_owner(&["knowledge", "retire", &entry]);
    let resumed = s.client("claude", &s.repo, "ended", "resume");
    for mut client in both.into_iter().chain([resumed]) {
        assert!(client.news().contains(&format!("stop relying on {entry}")), "{}", client.id);
        assert_eq!(client.news(), "");
        assert_eq!(client.part(), "web");
    }
}

#[test]
fn files_follow_a_conversation_into_a_worktree_and_its_name_stays() {
    let s = with_peer();
    s.write("f.txt", "one");
    s.git("add f.txt");
    s.git("commit -qm File");
    let learned =
        s.json(&["learn", "--kind", "pitfall", "--title", "T", "--path", "f.txt", "Mind"]);
    s.as_owner(&["knowledge", "confirm", text(&learned["id"])]);
    let edit = |client: &mut Client| {
        let file = client.folder.join("f.txt");
        std::fs::write(&file, &client.id).unwrap();
        let input = json!({ "tool_name": "Edit", "tool_input": { "file_path": file } });
        client.told("PostToolUse", input)
    };
    let mut other = s.client("claude", &s.worktree("api"), "other", "startup");
    edit(&mut other);

    let mut agent = s.claude("a");
    s.git("worktree add -q .claude/worktrees/feat");
    agent.folder = s.repo.join(".claude/worktrees/feat");
    let mut told = edit(&mut agent);
    assert!(told.contains("a trusted pitfall about f.txt"), "{told}");
    // The survey from its start may still be under way in the worktree that it has left.
    eventually(|| {
        told += &agent.news();
        told.contains("you and api have uncommitted edits to f.txt")
    });
    assert_eq!(agent.part(), "main");

    let paths = [agent.folder.join("f.txt")];
    let lesson = json!({ "kind": "fact", "title": "Plain", "body": "It is text.", "paths": paths });
    let id = agent.call("learn", lesson)["id"].take();
    let shown = s.as_owner(&["knowledge", "show", text(&id)]).to_string();
    assert!(shown.contains(r#""f.txt""#), "{shown}");
}

#[test]
fn a_thread_that_is_off_screen_takes_nothing_until_a_person_returns_to_it() {
    let s = with_peer();
    let mut codex = s.client("codex", &s.repo, "old", "startup");
    codex.begin("new", "startup");
    mail(&s, "main", "Totals");

    codex.id = "old".into();
    assert_eq!(codex.told("UserPromptSubmit", json!({ "prompt": NUDGE })), "");
    codex.call("inbox", json!({}));
    assert_eq!(codex.hook("Stop", json!({})), Value::Null);
    codex.id = "new".into();
    assert_eq!(codex.news(), ONE_MESSAGE);

    mail(&s, "main", "More");
    codex.id = "old".into();
    assert_eq!(codex.told("UserPromptSubmit", json!({ "prompt": "Go on" })), ONE_MESSAGE);
}

#[test]
fn a_client_that_loads_claudes_settings_neither_waits_nor_acts_as_claudes_part() {
    for connect in [&["connect", "claude"][..], &["connect", "claude", "--part", "web"]] {
        let s = with_peer();
        s.json(connect);
        for arguments in [&["hook", "claude"][..], &["hook", "claude", "--wait"]] {
            let start = json!({ "hook_event_name": "SessionStart", "session_id": "copilot" });
            let output =
                with_input(s.command(arguments).env("COPILOT_CLI", "1"), start.to_string());
            assert_eq!((output.status.code(), output.stdout), (Some(0), vec![]));
        }
        let mut server = s.command(&["mcp", "--client", "claude"]);
        let mut server = Probe::start(server.env("COPILOT_CLI", "1"), "copilot").unwrap();
        assert_eq!(server.call("whoami", json!({})).unwrap()["part"], "main-2");

        // Claude Code itself inherits the variable when Copilot's agent starts it.
        let mut claude = s.claude("a");
        claude.shell("export COPILOT_CLI=1");
        claude.begin("a2", "clear");
        assert!(claude.briefing.contains("you are the part"));
    }
}

#[test]
fn a_numbered_parts_unread_mail_follows_its_conversation_and_not_its_name() {
    let s = with_peer();
    let subjects = |client: &mut Client| -> Vec<Value> {
        let inbox = client.call("inbox", json!({}));
        inbox["messages"].as_array().unwrap().iter().map(|it| it["subject"].clone()).collect()
    };
    let _first = s.claude("a");
    for id in ["b", "c"] {
        let mut client = s.claude(id);
        assert_eq!((client.part(), subjects(&mut client)), ("main-2".into(), vec![]));
        mail(&s, "main-2", id);
    }
    // This server takes a name before anything says which conversation it is for.
    let mut b = s.client("gemini", &s.repo, "b", "resume");
    let mut c = s.client("claude", &s.repo, "c", "resume");
    assert_eq!((b.part(), subjects(&mut b)), ("main-2".into(), vec![json!("b")]));
    assert_eq!((c.part(), subjects(&mut c)), ("main-3".into(), vec![json!("c")]));
}
