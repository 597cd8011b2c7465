//! RelayRoom's own files stay findable, out of git, and their user's.

use crate::sandbox::*;
use std::fs;
use std::os::unix::fs::MetadataExt;

fn before_git_init() -> Sandbox {
    let s = Sandbox::without_room();
    fs::remove_dir_all(s.repo.join(".git")).unwrap();
    s.with_room()
}

fn staged(s: &Sandbox) -> String {
    s.git("add -A");
    String::from_utf8(s.program("git").arg("ls-files").output().unwrap().stdout).unwrap()
}

#[test]
fn a_room_made_before_the_repository_is_found_and_never_staged() {
    let s = before_git_init();
    let mut server = s.server("main");
    let project = s.json(&["whoami"])["project"].take();
    s.git("init -q");
    assert_eq!(staged(&s), "");
    assert_eq!(s.json(&["whoami"])["project"], project);
    assert_eq!(staged(&s), "");

    let entry = json!({ "kind": "fact", "title": "Totals", "body": "In cents." });
    let id = server.call("learn", entry).unwrap()["id"].take();
    s.git("clean -fdxq");
    assert_eq!(s.as_owner(&["knowledge", "confirm", text(&id)])["error"], Value::Null);
    s.git("commit -q --allow-empty -m Start");
    let in_worktree = json_of(s.command(&["whoami", "--json"]).current_dir(s.worktree("web")));
    assert_eq!(in_worktree["project"], project);
}

#[test]
fn a_room_that_came_with_a_checkout_is_not_used() {
    let s = before_git_init();
    s.git("init -q");
    s.git("add -f .relayroom/room.db");
    s.git("commit -qm Room");
    for umask in ["022", "077"] {
        let clone = format!("umask {umask}; git clone -q . ../{umask}");
        assert!(s.program("sh").args(["-c", &clone]).status().unwrap().success());
        let answer = json_of(s.command(&["whoami", "--json"]).current_dir(s.home.join(umask)));
        assert_eq!(answer["error"]["code"], "no_room");
    }
}

#[test]
fn a_room_or_a_backup_among_the_repositorys_files_is_not_staged() {
    let s = Sandbox::new();
    s.json(&["init", "--db", "data/my [1].db"]);
    s.json(&["backup", "backup.db"]);
    s.write("backup.db.md", "Mine");
    assert_eq!(staged(&s), "backup.db.md\n");
}

#[test]
#[ignore = "needs root"]
fn root_leaves_nothing_of_its_own_in_a_users_repository() {
    const USER: u32 = 54321;
    let s = Sandbox::without_room();
    assert_eq!(s.home.metadata().unwrap().uid(), 0, "run this as root");
    let web = s.worktree("web");
    let owner = format!("{USER}:{USER}");
    assert!(s.program("chown").args(["-R", &owner]).arg(&s.home).status().unwrap().success());

    let key = s.json(&["init"])["ownerKey"].take();
    s.json(&["connect", "claude"]);
    s.json(&["backup", "backup.db"]);
    let mut restore = s.command(&["restore", "backup.db", "--key-file", "-"]);
    assert!(with_input(&mut restore, text(&key)).status.success());
    fs::remove_dir_all(s.db().with_file_name("room.db-sync")).unwrap();
    fs::write(s.db(), "Damaged").unwrap();
    assert!(s.json(&["restore", "backup.db"])["kept"].is_string());
    s.command(&["doctor"]).current_dir(&web).output().unwrap();
    s.json(&["inbox", "--wait", "1"]);
    s.json(&["disconnect", "codex"]);
    let roots = s.program("find").arg(&s.home).args(["-uid", "0"]).output().unwrap();
    assert_eq!(String::from_utf8(roots.stdout).unwrap(), "");
}
