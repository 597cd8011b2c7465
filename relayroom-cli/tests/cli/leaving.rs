//! Agents leave a project that exists only with its owner's key.

use crate::sandbox::*;
use std::fs;

const BINDINGS: &str = ".git/relayroom/bindings.json";

/// A connected repository, beside a room that an agent made with the same project name.
fn with_impostor() -> Sandbox {
    let s = Sandbox::new();
    s.json(&["connect", "claude"]);
    s.write("../theirs", text(&s.json(&["init", "--db", "mine.db", "--name", "shop"])["ownerKey"]));
    s
}

fn project(s: &Sandbox) -> Value {
    s.json(&["whoami", "--client", "claude"])["project"].take()
}

fn moves(s: &Sandbox) -> Vec<String> {
    let rows = s.owner().ledger(None).wait().unwrap();
    rows.into_iter().filter(|row| row.action == "agents.move").map(|row| row.actor).collect()
}

fn is_healthy(s: &Sandbox) -> bool {
    s.command(&["doctor"]).output().unwrap().status.success()
}

fn edit_bindings(s: &Sandbox, edit: impl FnOnce(String) -> String) {
    s.write(BINDINGS, edit(fs::read_to_string(s.repo.join(BINDINGS)).unwrap()));
}

/// The first release kept no ids.
fn without_ids(bindings: String) -> String {
    let id = bindings.split('"').find(|word| word.starts_with("prj_")).unwrap();
    bindings.replace(&format!("\"{id}\""), "null")
}

#[test]
fn no_command_takes_agents_away_without_the_owners_key() {
    let s = with_impostor();
    s.as_owner(&["project", "add", "two"]);
    s.json(&["backup", "stale.db"]);
    let reviewer = s.as_owner(&["member", "add", "kim", "--role", "reviewer"]);
    s.write("../kim", text(&reviewer["key"]));
    let ours = project(&s);
    let routes = [
        "connect claude --db mine.db --move",
        "connect claude --db mine.db --move --project shop --key-file ../theirs",
        "connect claude --db stale.db --move",
        "connect claude --db stale.db --move --key-file ../kim",
        "connect claude --db mine.db",
        "connect codex --db mine.db",
        "connect claude --project two",
        "connect codex --project two --move",
        "disconnect claude --forget",
    ];
    for is_disconnected in [false, true] {
        if is_disconnected {
            s.json(&["disconnect", "claude"]);
        }
        let before = fs::read(s.repo.join(BINDINGS)).unwrap();
        for route in routes {
            let answer = s.json(&route.split(' ').collect::<Vec<_>>());
            let code = answer["error"]["code"].as_str();
            assert!(matches!(code, Some("unauthorized" | "forbidden")), "{route}: {answer}");
            assert_eq!(fs::read(s.repo.join(BINDINGS)).unwrap(), before, "{route}");
        }
        assert_eq!(project(&s), ours);
    }
    let mut elsewhere = s.command(&["connect", "claude", "--json", "--db", "../shop/mine.db"]);
    assert_eq!(json_of(elsewhere.current_dir(s.worktree("web")))["error"]["code"], "unauthorized");
    assert!(moves(&s).is_empty());
}

#[test]
fn agents_that_were_set_up_by_hand_are_not_taken_either() {
    let s = Sandbox::new();
    s.learn("Totals", "In cents.");
    s.json(&["init", "--db", "mine.db"]);
    let mut connect = s.command(&["connect", "claude", "--json"]);
    assert_eq!(json_of(connect.env("RELAYROOM_DB", "mine.db"))["error"]["code"], "unauthorized");
}

#[test]
fn a_move_follows_the_projects_id_and_is_on_record() {
    for is_first_release in [false, true] {
        let s = with_impostor();
        let ours = project(&s);
        if is_first_release {
            edit_bindings(&s, without_ids);
        }
        let move_to = |db| s.as_owner(&["connect", "claude", "--move", "--db", db]);
        assert_eq!(move_to("mine.db")["error"]["code"], "conflict");
        assert!(moves(&s).is_empty());

        s.as_owner(&["copy", "--to", "../copy.db"]);
        assert_eq!(move_to("../copy.db")["project"], ours);
        assert_eq!(moves(&s), ["member:owner"]);
        assert!(is_healthy(&s));
    }
}

#[test]
fn an_owner_can_move_agents_to_another_project_by_naming_it() {
    let s = with_impostor();
    let ours = project(&s);
    s.as_owner(&["connect", "claude", "--move", "--db", "mine.db", "--project", "shop"]);
    assert_ne!(project(&s)["id"], ours["id"]);
    assert_eq!(moves(&s), ["member:owner"]);
    assert!(is_healthy(&s));
}

#[test]
fn doctor_fails_for_agents_that_were_taken_away_and_its_fix_works() {
    let s = with_impostor();
    let ours = project(&s);
    edit_bindings(&s, |it| without_ids(it).replace("room.db", "../../mine.db"));
    assert!(!is_healthy(&s));
    fs::remove_file(s.repo.join("mine.db")).unwrap();
    s.json(&["connect", "claude", "--move", "--db", s.db().to_str().unwrap()]);
    assert_eq!(project(&s), ours);
    assert!(is_healthy(&s));
}

#[test]
fn a_project_of_the_same_name_in_the_rooms_place_is_not_the_one_that_was_connected() {
    let s = with_impostor();
    fs::rename(s.repo.join("mine.db"), s.db()).unwrap();
    assert_eq!(s.json(&["whoami"])["error"]["code"], "not_found");
    assert!(!is_healthy(&s));
    assert_eq!(s.json(&["connect", "claude"])["part"], "main");
    assert!(is_healthy(&s));
}

#[test]
fn a_room_that_was_deleted_is_made_again_with_init_alone() {
    let s = with_impostor();
    fs::remove_file(s.db()).unwrap();
    let new = s.json(&["init"])["project"].take();
    assert_eq!(project(&s), new);
}

#[test]
fn leaving_a_hub_takes_its_owners_key_even_while_it_is_down() {
    let there = Sandbox::new();
    let here = Sandbox::without_room();
    let hub = there.serve();
    let connect = || {
        let mut connect = here.command(&["connect", "claude", "--json", "--url", &hub.url]);
        json_of(connect.env("RELAYROOM_TOKEN", there.token("remote")))
    };
    connect();
    here.json(&["init", "--db", "mine.db"]);
    let key = there.home.join("key");
    let key = key.to_str().unwrap();
    let keyless = ["connect", "claude", "--db", "mine.db"];
    assert_eq!(here.json(&keyless)["error"]["code"], "unauthorized");
    here.json(&["disconnect", "claude", "--forget", "--key-file", key]);
    assert_eq!(moves(&there), ["member:owner"]);

    assert_eq!(connect()["part"], "remote");
    drop(hub);
    assert_eq!(here.json(&keyless)["error"]["code"], "unavailable");
    there.as_owner(&["copy", "--to", "../copy.db"]);
    let copy = there.home.join("copy.db");
    let to_copy = ["connect", "claude", "--move", "--db", copy.to_str().unwrap()];
    assert_eq!(here.json(&to_copy)["error"]["code"], "unauthorized");
    assert_eq!(here.json(&[&to_copy[..], &["--key-file", key]].concat())["part"], "remote");
}

#[test]
#[ignore = "needs tmux"]
fn a_person_can_say_that_a_hub_is_gone_for_good() {
    let there = Sandbox::new();
    let here = Sandbox::without_room();
    let hub = there.serve();
    let mut connect = here.command(&["connect", "claude", "--json", "--url", &hub.url]);
    json_of(connect.env("RELAYROOM_TOKEN", there.token("remote")));
    drop(hub);
    let new = here.json(&["init", "--db", "new.db"])["project"].take();
    let terminal = here.terminal("relayroom connect claude --move --db new.db; read _");
    terminal.wait_for("gone for good?");
    terminal.type_keys("y\n");
    terminal.wait_for("claude is the part");
    assert_eq!(project(&here), new);
}
