//! A worktree is a part from when git has it until git has removed it.

use crate::sandbox::*;
use std::fs;

fn server_in(s: &Sandbox, folder: &str) -> Probe {
    Probe::start(s.command(&["mcp"]).current_dir(s.home.join(folder)), "x").unwrap()
}

#[test]
fn a_worktree_is_an_address_as_soon_as_git_has_it() {
    let s = Sandbox::new();
    let mut main = server_in(&s, "shop");
    s.worktree("web");
    let sent =
        main.call("send", json!({ "to": "web", "subject": "Hi", "body": "Start." })).unwrap();
    assert_eq!(sent["delivery"][0]["part"], "web", "{sent}");
    assert_eq!(s.json_in("web", "inbox")["messages"][0]["body"], "Start.");

    s.worktree("unused");
    assert_eq!(s.roster_in("shop"), ["main", "unused", "web"]);
    s.git("worktree remove ../unused");
    assert_eq!(s.roster_in("shop"), ["main", "web"]);
}

#[test]
fn a_worktree_that_is_out_of_sight_keeps_its_part_until_git_prunes_it() {
    let s = Sandbox::new();
    let (web, moved) = (s.worktree("web"), s.home.join("moved"));
    s.json_in("web", "connect claude --part front");
    let mut server = server_in(&s, "web");
    fs::rename(&web, &moved).unwrap();
    assert_eq!(s.roster_in("shop"), ["front", "main"]);
    assert_eq!(server.call("whoami", json!({})).unwrap()["part"], "front");
    s.git("worktree repair ../moved");
    assert_eq!(s.json_in("moved", "whoami --client claude")["part"], "front");

    fs::remove_dir_all(&moved).unwrap();
    s.git("worktree prune");
    assert_eq!(s.roster_in("shop"), ["main"]);
}

#[test]
fn a_paused_part_leaves_and_its_server_does_not_make_gits_folder_again() {
    let s = Sandbox::new();
    let web = s.worktree("web");
    let mut command = s.command(&["mcp", "--client", "gemini"]);
    let mut server = Probe::start(command.current_dir(&web), "gemini-cli-mcp-client").unwrap();
    s.as_owner(&["part", "pause", "web"]);
    s.git("worktree remove ../web");
    assert_eq!(s.roster_in("shop"), ["main"]);
    assert_eq!(server.call("roster", json!({})).unwrap()["error"]["code"], "removed");
    drop(server);
    assert!(!s.repo.join(".git/worktrees/web").exists());
}

#[test]
fn on_a_hub_a_paused_part_can_leave_and_do_nothing_else() {
    let (here, there) = (Sandbox::without_room(), Sandbox::new());
    let hub = there.serve();
    for (folder, part) in [(here.repo.clone(), "lead"), (here.worktree("web"), "web")] {
        let connect = ["connect", "claude", "--json"];
        let connected =
            json_of(here.remote(&hub, &there.token(part), &connect).current_dir(folder));
        assert_eq!(connected["part"], part);
    }
    there.as_owner(&["part", "pause", "web"]);
    assert_eq!(here.json_in("web", "whoami")["error"]["code"], "paused");
    here.git("worktree remove --force ../web");
    assert_eq!(here.roster_in("shop"), ["lead", "main"]);
}

#[test]
fn a_new_worktree_does_not_get_the_mail_of_an_earlier_one_of_its_name() {
    for is_noticed_between in [true, false] {
        let s = Sandbox::new();
        s.worktree("web");
        let mut former = server_in(&s, "web");
        let thread = s.json_in("shop", "send --to web --subject Stop Stop.")["threadId"].take();
        s.git("worktree remove ../web");
        if is_noticed_between {
            assert_eq!(s.roster_in("shop"), ["main"]);
        }
        s.git("worktree add -q ../web web");

        let inbox = s.json_in("web", "inbox");
        assert_eq!(inbox["messages"], json!([]));
        assert_eq!(inbox["unread"].as_u64().unwrap_or_default(), 0);
        let shown = s.json_in("web", &format!("show {}", text(&thread)));
        assert_eq!(shown["messages"][0]["body"], "Stop.");

        s.json_in("shop", "send --to web --subject Go Go.");
        assert_eq!(former.call("inbox", json!({})).unwrap()["error"]["code"], "removed");
        assert_eq!(s.json_in("web", "inbox")["messages"][0]["body"], "Go.");
    }
}

#[test]
fn a_hub_gives_an_address_to_each_worktree_of_its_own_repository() {
    let s = Sandbox::new();
    let (token, hub) = (s.token("far"), s.serve());
    s.worktree("web");
    let letter = json!({ "to": "web", "subject": "Hi", "body": "Start." });
    eventually(|| hub.call(&token, "send", letter.clone()).get("error").is_none());
    assert_eq!(s.json_in("web", "inbox")["messages"][0]["from"], "far");
}

#[test]
fn a_look_at_another_room_leaves_its_roster_alone() {
    let (s, other) = (Sandbox::new(), Sandbox::new());
    other.worktree("web");
    s.worktree("web");
    assert_eq!([s.roster_in("shop"), other.roster_in("shop")], [["main", "web"]; 2]);
    s.git("worktree remove ../web");
    s.worktree("docs");
    s.json(&["roster", "--db", other.db().to_str().unwrap()]);
    assert_eq!([s.roster_in("shop"), other.roster_in("shop")], [["docs", "main"], ["main", "web"]]);
}
