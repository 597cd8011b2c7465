//! Bare repositories, submodules, jj workspaces and sparse checkouts.

use crate::sandbox::*;
use std::fs;

const UNADDRESSED: &str = "send --subject Hi Hello.";

fn bare_with_room(git_dir: &str) -> Sandbox {
    let s = Sandbox::without_room();
    s.git("branch -m trunk");
    s.git(&format!("clone -q --bare . ../{git_dir}"));
    s.git(&format!("-C ../{git_dir} worktree add -q {}", s.home.join("web").display()));
    s
}

#[test]
fn in_a_bare_repository_the_default_branchs_worktree_is_main() {
    for (git_dir, top) in
        [("store.git", "store.git"), ("store/.bare", "store"), ("store/.git", "store")]
    {
        let s = bare_with_room(git_dir);
        if git_dir.ends_with(".bare") {
            s.write("../store/.git", "gitdir: ./.bare\n");
        }
        assert_eq!(s.json_in(top, "init")["project"]["name"], "store");
        let is_refused = || {
            let refusal = s.json_in("web", UNADDRESSED);
            assert!(text(&refusal["error"]["message"]).contains("no worktree holds it"));
        };
        is_refused();

        let trunk = s.home.join("trunk");
        s.git(&format!("-C ../{git_dir} worktree add -q {} trunk", trunk.display()));
        assert_eq!(s.json_in("trunk", "whoami")["part"], "main");
        s.json_in("web", UNADDRESSED);
        assert_eq!(s.json_in("trunk", "inbox")["messages"][0]["from"], "web");
        assert_eq!(s.roster_in(top), ["main", "web"]);

        s.git("-C ../web worktree remove ../trunk");
        is_refused();
    }
}

#[test]
fn a_room_that_the_first_release_made_in_a_bare_repository_is_found_from_its_worktrees() {
    let s = bare_with_room("store.git");
    fs::create_dir(s.home.join("plain")).unwrap();
    s.json_in("plain", "init");
    fs::rename(s.home.join("plain/.relayroom"), s.home.join("store.git/.relayroom")).unwrap();
    assert_eq!(s.json_in("web", "whoami")["project"]["name"], "plain");
}

#[test]
fn a_submodule_is_a_folder_of_its_superproject() {
    let s = Sandbox::new();
    s.git("init -q ../lib");
    s.write("../lib/a.txt", "a");
    s.git("-C ../lib add .");
    s.git("-C ../lib commit -qm A");
    s.git("-c protocol.file.allow=always submodule add -q ../lib vendor/lib");
    s.git("commit -qm Lib");
    s.worktree("web");
    s.git("-C ../web -c protocol.file.allow=always submodule update -q --init");

    assert_eq!(s.json_in("shop/vendor/lib", "whoami")["part"], "main");
    assert_eq!(s.json_in("web/vendor/lib", "whoami")["part"], "web");
    let id = s.fact_in("shop/vendor/lib", "vendor/lib/a.txt", "Vendored");
    assert_eq!(s.flags_in("web", &id), json!([null, null]));

    s.git("init -q stranger");
    assert_eq!(s.json_in("shop/stranger", "whoami")["error"]["code"], "no_room");
}

#[test]
fn a_jj_workspace_is_a_part_in_its_git_repositorys_room() {
    let s = Sandbox::new();
    // The files that `jj git init --colocate` and `jj workspace add ../web` write.
    s.write(".jj/repo/store/git_target", "../../../.git");
    s.write("../web/.jj/repo", "../../shop/.jj/repo");
    assert_eq!(s.json_in("web", "connect claude")["part"], "web");
    s.json_in("shop", "send --to web --subject Hi Hello.");
    assert_eq!(s.json_in("web", "inbox")["messages"][0]["from"], "main");
}

#[test]
fn a_file_outside_a_sparse_checkout_is_not_missing() {
    let s = Sandbox::new();
    for file in ["api/a.rs", "ui/b.ts", "ui/c.ts", "lib/in/d.rs", "lib/out/e.rs"] {
        s.write(file, file);
    }
    s.git("add .");
    s.git("commit -qm Files");
    let web = s.worktree("web");
    s.git("-C ../web sparse-checkout set ui lib/in");
    fs::remove_file(web.join("ui/c.ts")).unwrap();
    s.write("api/new.rs", "");

    for (path, is_missing) in [
        ("api/a.rs", false),
        ("api", false),
        ("lib", false),
        ("ui/c.ts", true),
        ("api/new.rs", true),
    ] {
        let missing = is_missing.then_some([path]);
        assert_eq!(s.flags_in("web", &s.fact_in("shop", path, path)), json!([null, missing]));
    }
    let learned = s.json_in("web", "learn --kind fact --title T --path api/a.rs Body");
    assert_eq!((&learned["validationState"], learned.get("missing")), (&json!("candidate"), None));
}

#[test]
fn git_is_asked_about_a_sparse_checkout_only_when_its_index_has_changed() {
    let s = Sandbox::new();
    s.write("api/a.rs", "");
    s.git("add .");
    s.git("commit -qm Files");
    let id = s.fact_in("shop", "api/a.rs", "Routes");
    s.git("sparse-checkout set ui");
    assert_eq!(s.flags_in("shop", &id), json!([null, null]));
    let without_git = json_of(s.command(&["--json", "recall", &id]).env("PATH", ""));
    let entry = &without_git["entries"][0];
    assert_eq!((text(&entry["id"]), entry.get("missing")), (&*id, None));

    s.git("rm -q --sparse api/a.rs");
    assert_eq!(s.flags_in("shop", &id), json!([null, ["api/a.rs"]]));
}
