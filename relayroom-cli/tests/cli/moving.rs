//! Copying a project to another room, and taking a repository's agents along.

use crate::sandbox::*;

/// Two parts in the main worktree and one in another follow one `connect`.
pub(crate) fn every_binding_follows_a_move(s: &Sandbox, to: &str, password: &str) {
    let web = s.worktree("web");
    s.json(&["connect", "claude"]);
    s.json(&["connect", "codex", "--part", "reviewer"]);
    json_of(s.command(&["connect", "claude", "--json"]).current_dir(&web));
    let with_password = |arguments: &[&str]| {
        json_of(s.command(arguments).arg("--json").env("PGPASSWORD", password))
    };
    assert!(with_password(&["copy", "--to", to, "--key-file", "../key"])["rows"].is_u64());
    let doctor = json_of(s.command(&["doctor", "--json"]).env("RELAYROOM_DB", to));
    assert!(text(&doctor["checks"][0]["detail"]).contains("names another room"));

    assert_eq!(with_password(&["connect", "codex", "--db", to])["error"]["code"], "conflict");
    std::fs::remove_file(s.db()).unwrap();
    assert_eq!(with_password(&["connect", "codex", "--db", to, "--move"])["part"], "reviewer");
    s.json(&["send", "--client", "codex", "--to", "web,main", "--subject", "Moved", "x"]);
    assert_eq!(s.json(&["whoami", "--client", "claude"])["unread"], 1);
    assert_eq!(json_of(s.command(&["whoami", "--json"]).current_dir(&web))["unread"], 1);
    let newcomer = json_of(s.command(&["whoami", "--json"]).current_dir(s.worktree("api")));
    assert_eq!(newcomer["part"], "api");
}

#[test]
fn every_binding_follows_a_move_to_another_file() {
    let s = Sandbox::new();
    every_binding_follows_a_move(&s, s.home.join("job:1@2.db").to_str().unwrap(), "");
}

#[test]
fn another_path_to_the_same_file_is_the_same_room() {
    let s = Sandbox::new();
    s.json(&["connect", "codex", "--part", "reviewer"]);
    let web = s.worktree("web");
    let detour = "../web/../shop/.git/relayroom/room.db";
    json_of(s.command(&["connect", "claude", "--json", "--db", detour]).current_dir(web));
    assert_eq!(s.json(&["whoami", "--client", "codex", "--db", detour])["part"], "reviewer");
    s.git("worktree remove --force ../web");
    assert_eq!(s.json(&["whoami", "--client", "codex"])["part"], "reviewer");
}

#[test]
fn a_move_to_a_hub_leaves_nobody_on_the_file() {
    let s = Sandbox::new();
    s.json(&["connect", "claude"]);
    s.json(&["connect", "codex", "--part", "reviewer"]);
    let token = s.token("main");
    let hub = s.serve();
    let mut connect = s.command(&["connect", "claude", "--json", "--move", "--url", &hub.url]);
    connect.args(["--key-file", "../key"]);
    assert_eq!(json_of(connect.env("RELAYROOM_TOKEN", token))["part"], "main");
    assert_eq!(s.json(&["whoami", "--client", "codex"])["error"]["code"], "unauthorized");
}

#[test]
fn joining_a_room_with_other_projects_takes_one_of_their_owners() {
    let s = Sandbox::new();
    let other = Sandbox::without_room();
    other.write("../key", text(&other.json(&["init", "--name", "blog"])["ownerKey"]));
    let db = other.db();
    let key = other.home.join("key");
    let copy =
        |more: &[&str]| s.as_owner(&[&["copy", "--to", db.to_str().unwrap()], more].concat());
    assert_eq!(copy(&[])["error"]["code"], "unauthorized");
    assert_eq!(copy(&["--to-key-file", "../key"])["error"]["code"], "unauthorized");
    assert_eq!(copy(&["--to-key-file", key.to_str().unwrap()])["project"]["name"], "shop");
}

#[test]
fn what_is_meant_for_a_server_is_never_a_files_name_and_its_password_is_not_shown() {
    let s = Sandbox::new();
    let refusal = s.as_owner(&["copy", "--to", "host=localhost dbname=rooms"]);
    assert!(text(&refusal["error"]["message"]).contains("expected a URL"));
    for command in ["copy", "backup"] {
        let misplaced =
            s.command(&[command, "--json", "postgres://u:hunter2@h/d"]).output().unwrap();
        let said = String::from_utf8([misplaced.stdout, misplaced.stderr].concat()).unwrap();
        assert!(said.contains("/u@h"), "{said}");
        assert!(!said.contains("hunter2"), "{said}");
    }
}

#[test]
fn a_file_whose_name_looks_like_a_login_is_reached_by_a_path_and_stays_bound() {
    let s = Sandbox::without_room();
    s.json(&["init", "--db", "./a:b@c.db"]);
    assert!(s.repo.join("a:b@c.db").is_file());

    // In RelayRoom's own folder, the binding is relative.
    let db = "./.git/relayroom/a:b@c.db";
    s.json(&["init", "--db", db, "--name", "inner"]);
    s.json(&["connect", "cursor", "--db", db]);
    assert_eq!(s.json(&["whoami"])["project"]["name"], "inner");
}
