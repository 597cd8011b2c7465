//! Several repositories in one project.

use crate::sandbox::*;

const JOIN: &str = "connect claude --db ../shop/.git/relayroom/room.db";

/// `shop`, which has the room, and `api`. Each has a README.md and a file of its own.
fn two_repositories() -> Sandbox {
    let s = Sandbox::new();
    s.git("init -q ../api");
    for name in ["shop", "api"] {
        s.write(&format!("../{name}/README.md"), name);
        s.write(&format!("../{name}/{name}.txt"), name);
        s.git(&format!("-C ../{name} add ."));
        s.git(&format!("-C ../{name} commit -qm {name}"));
    }
    s
}

/// Edits the README.md in a folder, and gives what the hook then says.
fn edit_readme(s: &Sandbox, folder: &str) -> String {
    let folder = s.home.join(folder);
    let file = folder.join("README.md");
    std::fs::write(&file, "edited").unwrap();
    let input = json!({
        "hook_event_name": "PostToolUse",
        "cwd": folder,
        "tool_name": "Edit",
        "tool_input": { "file_path": file },
    });
    let output = with_input(&mut s.command(&["hook", "claude"]), input.to_string());
    String::from_utf8(output.stdout).unwrap()
}

fn files_are_kept_apart(s: &Sandbox) {
    let of_shop = s.fact_in("shop", "README.md", "Storefront");
    let of_api = s.fact_in("api", "README.md", "Endpoints");
    let only_in_api = s.fact_in("api", "api.txt", "Routes");
    for folder in ["shop", "api"] {
        for id in [&of_shop, &of_api, &only_in_api] {
            assert_eq!(s.flags_in(folder, id), json!([null, null]));
        }
    }
    let told = [edit_readme(s, "shop"), edit_readme(s, "api")];
    assert!(told[0].contains("Storefront") && !told[0].contains("Endpoints"), "{told:?}");
    assert!(told[1].contains("Endpoints") && !told[1].contains("Storefront"), "{told:?}");
    assert!(!told[1].contains("uncommitted"), "{told:?}");
    assert_eq!(s.flags_in("api", &of_api), json!([["README.md"], null]));
    assert_eq!(s.as_owner(&["knowledge", "recheck", &of_api])["error"]["code"], "conflict");
}

#[test]
fn a_second_repository_joins_with_one_command_and_has_its_own_parts_and_files() {
    let s = two_repositories();
    s.worktree("web");
    s.git("-C ../api worktree add -q ../trees/web");
    let connected = s.json_in("api", JOIN);
    assert_eq!([&connected["part"], &connected["repository"]], ["api-main", "api"]);
    assert_eq!(s.roster_in("shop"), ["api-main", "api-web", "main", "web"]);
    s.json_in("web", "send --to api-web --subject Hi Hello.");
    assert_eq!(s.json_in("trees/web", "inbox")["messages"][0]["from"], "web");

    files_are_kept_apart(&s);
    let told = edit_readme(&s, "trees/web");
    assert!(told.contains("api-main have uncommitted edits to README.md"), "{told}");
    s.git("-C ../api worktree remove --force ../trees/web");
    assert_eq!(s.roster_in("api"), ["api-main", "main", "web"]);
}

#[test]
fn through_a_hub_clones_are_one_repository_and_others_are_not() {
    let s = two_repositories();
    let hub = s.serve();
    let connect = |folder: &str| {
        let mut command = s.remote(&hub, &s.token(folder), &["connect", "claude", "--json"]);
        let connected = json_of(command.current_dir(s.home.join(folder)));
        assert_eq!(connected["part"], folder, "{connected}");
        connected["repository"].clone()
    };
    assert_eq!(connect("api"), "api");
    files_are_kept_apart(&s);

    s.git("clone -q . ../front");
    s.git("clone -q ../api ../back");
    s.git("-C ../back remote remove origin");
    s.git(&format!("clone -q --depth 1 file://{} ../shallow", s.home.join("api").display()));
    assert_eq!(
        ["front", "back", "shallow"].map(connect),
        [json!(null), json!("api"), json!("api")]
    );
    let told = edit_readme(&s, "back");
    assert!(told.contains("api have uncommitted edits to README.md"), "{told}");
}

#[test]
fn the_repository_that_holds_the_room_is_the_first_even_if_it_never_said_so() {
    let s = two_repositories();
    std::fs::create_dir(s.home.join("plain")).unwrap();
    s.json_in("plain", "init");
    std::fs::remove_dir_all(s.repo.join(".git/relayroom")).unwrap();
    std::fs::rename(s.home.join("plain/.relayroom"), s.repo.join(".git/relayroom")).unwrap();
    assert_eq!(s.json_in("api", JOIN)["part"], "api-main");
    assert_eq!(s.json_in("shop", "connect claude")["part"], "main");
}

#[test]
fn a_repository_that_shares_its_history_with_another_can_be_named_apart() {
    let s = Sandbox::new();
    s.git("clone -q . ../split");
    assert_eq!(s.json_in("split", &format!("{JOIN} --repository docs"))["part"], "docs-main");
    assert_eq!(s.json_in("split", "connect codex")["part"], "docs-main");
    assert_eq!(s.json_in("shop", "connect codex")["part"], "main");
}

#[test]
fn worktrees_of_one_name_in_clones_that_share_a_database_are_separate_parts() {
    let s = Sandbox::new();
    s.worktree("web");
    assert_eq!(s.roster_in("shop"), ["main", "web"]);
    let [second, third] = ["second", "third"].map(|clone| {
        s.git(&format!("clone -q . ../{clone}"));
        s.git(&format!("-C ../{clone} worktree add -q ../{clone}-trees/web"));
        s.json_in(clone, JOIN);
        text(&s.json_in(&format!("{clone}-trees/web"), "whoami")["part"]).to_owned()
    });
    assert!(second != "web" && third != "web" && second != third, "{second} {third}");

    s.json(&["send", "--to", "web", "--subject", "Hi", "x"]);
    s.git("-C ../second worktree remove ../second-trees/web");
    assert_eq!(s.roster_in("second"), ["main", "web", &third]);
    assert_eq!(s.json_in("web", "whoami")["unread"], 1);
}
