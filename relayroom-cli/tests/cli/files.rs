//! Stale knowledge and colliding edits, in real worktrees.

use crate::sandbox::*;
use std::fs;
use std::path::{Path, PathBuf};

const SEED: &str = "db/seed.sql";

/// The main worktree and `web`, both with the same committed files.
fn two_worktrees() -> (Sandbox, PathBuf) {
    let s = Sandbox::new();
    for (file, content) in [(SEED, "one\ntwo\n"), ("Cargo.lock", "1"), (".gitignore", "*.log\n")] {
        s.write(file, content);
    }
    s.git("add .");
    s.git("commit -qm Files");
    let web = s.worktree("web");
    (s, web)
}

fn run(s: &Sandbox, folder: &Path, arguments: &[&str]) -> Value {
    json_of(s.command(arguments).arg("--json").current_dir(folder))
}

fn trusted(s: &Sandbox, folder: &Path, path: &str, body: &str) -> String {
    let learned =
        run(s, folder, &["learn", "--kind", "pitfall", "--title", "Seeding", "--path", path, body]);
    s.as_owner(&["knowledge", "confirm", text(&learned["id"])]);
    text(&learned["id"]).into()
}

fn after_tool(s: &Sandbox, folder: &Path, mut input: Value) -> String {
    (input["hook_event_name"], input["cwd"]) = ("PostToolUse".into(), json!(folder));
    let output = with_input(&mut s.command(&["hook", "claude"]), input.to_string());
    let answer: Value = serde_json::from_slice(&output.stdout).unwrap_or_default();
    assert!(output.status.success());
    assert!(answer.get("decision").is_none());
    answer["hookSpecificOutput"]["additionalContext"].as_str().unwrap_or_default().into()
}

fn edit(s: &Sandbox, folder: &Path, file: &str) -> String {
    fs::write(folder.join(file), folder.to_str().unwrap()).unwrap();
    after_tool(
        s,
        folder,
        json!({ "tool_name": "Edit", "tool_input": { "file_path": folder.join(file) } }),
    )
}

fn shell(command: &str) -> Value {
    json!({ "tool_name": "Bash", "tool_input": { "command": command } })
}

fn news(s: &Sandbox, folder: &Path) -> String {
    after_tool(s, folder, json!({ "tool_name": "Grep" }))
}

#[test]
fn a_folder_changes_with_any_file_that_git_does_not_ignore() {
    let (s, web) = two_worktrees();
    let id = trusted(&s, &s.repo, "db", "Never edit these by hand.");
    let changed = || run(&s, &web, &["recall", &id])["entries"][0]["changed"].take();
    fs::write(web.join("db/run.log"), "x").unwrap();
    assert_eq!(changed(), Value::Null);
    fs::write(web.join("db/new.sql"), "x").unwrap();
    assert_eq!(changed(), json!(["db"]));
    fs::remove_file(web.join("db/new.sql")).unwrap();
    assert_eq!(changed(), Value::Null);
    fs::write(web.join(SEED), "one\nTWO\n").unwrap();
    assert_eq!(changed(), json!(["db"]));
}

#[test]
fn an_edit_after_a_thousand_others_is_warned_of() {
    let (s, web) = two_worktrees();
    (0..1_100).for_each(|number| s.write(&format!("a/{number}.txt"), "x"));
    s.write("z.txt", "Mine");
    after_tool(&s, &s.repo, shell("make"));
    let first = edit(&s, &web, "z.txt");
    eventually(|| first.contains("z.txt") || news(&s, &web).contains("z.txt"));
}

#[test]
fn a_fact_about_a_changed_or_absent_file_is_flagged_to_whoever_recalls_it() {
    let (s, web) = two_worktrees();
    let flags = |folder: &Path, id: &str| {
        let entry = run(&s, folder, &["recall", id])["entries"][0].take();
        assert_eq!(entry["id"], id);
        assert!(entry.get("files").is_none());
        json!([entry["changed"], entry["missing"]])
    };
    let id = trusted(&s, &s.repo.join("db"), SEED, "Migrate first.");
    fs::write(web.join(SEED), "\u{feff}one\r\ntwo\r\n").unwrap();
    assert_eq!(flags(&web, &id), json!([null, null]));

    fs::write(web.join(SEED), "three").and_then(|()| fs::write(web.join("new.sql"), "x")).unwrap();
    s.git("-C ../web add .");
    s.git("-C ../web commit -qm Change");
    let on_branch = trusted(&s, &web, "new.sql", "Run it last.");
    assert_eq!(
        [flags(&web, &id), flags(&s.repo, &id)],
        [json!([[SEED], null]), json!([null, null])]
    );
    assert_eq!(
        [flags(&web, &on_branch), flags(&s.repo, &on_branch)],
        [json!([null, null]), json!([null, ["new.sql"]])]
    );
    assert_eq!(s.as_owner(&["knowledge", "recheck", &on_branch])["error"]["code"], "conflict");

    s.git("merge -q web");
    assert_eq!(
        [flags(&s.repo, &on_branch), flags(&s.repo, &id)],
        [json!([null, null]), json!([[SEED], null])]
    );
    assert_eq!(s.as_owner(&["knowledge", "show", &id])["state"], "trusted");
    s.as_owner(&["knowledge", "recheck", &id]);
    assert_eq!(flags(&web, &id), json!([null, null]));
}

#[test]
fn files_are_compared_on_the_agents_side_of_a_hub() {
    let ((s, web), hub_machine) = (two_worktrees(), Sandbox::new());
    let token = hub_machine.token("web");
    let hub = hub_machine.serve();
    let mut bridge = Probe::start(s.remote(&hub, &token, &["mcp"]).current_dir(&web), "x").unwrap();
    let forged = json!([{ "path": "x", "hash": 1 }]);
    let learned = bridge
        .call(
            "learn",
            json!({ "kind": "fact", "title": "x", "body": "x", "paths": SEED, "files": forged }),
        )
        .unwrap();
    assert_eq!(learned["ignored"], json!(["files"]));
    hub_machine.as_owner(&["knowledge", "confirm", text(&learned["id"])]);
    fs::write(web.join(SEED), "three").unwrap();
    assert_eq!(bridge.call("recall", json!({})).unwrap()["entries"][0]["changed"], json!([SEED]));
    assert!(!hub.call(&token, "recall", json!({})).to_string().contains(SEED));
}

#[test]
fn a_file_brings_its_trusted_entries_once_and_their_retraction_follows() {
    let (s, web) = two_worktrees();
    let id = trusted(&s, &s.repo, SEED, "Migrate first.");
    s.json(&["learn", "--kind", "pitfall", "--title", "CANARY", "--path", SEED, "CANARY"]);
    let expected =
        format!("RelayRoom: a trusted pitfall about {SEED} ({id}): Seeding\nMigrate first.");
    let patch = format!("*** Begin Patch\n*** Update File: {SEED}\n@@\n-one\n*** End Patch");
    let uses = [
        json!({ "tool_name": "Read", "tool_input": { "file_path": web.join(SEED) } }),
        json!({ "tool_name": "apply_patch", "tool_input": { "command": patch } }),
        json!({
            "tool_name": "run_shell_command",
            "tool_input": { "command": "cat seed.sql", "dir_path": "db" },
        }),
        shell("cd db; sed -n '1,20p' \"seed.sql\"|wc"),
    ];
    for (conversation, mut input) in uses.into_iter().enumerate() {
        input["session_id"] = conversation.to_string().into();
        assert_eq!(
            [after_tool(&s, &web, input.clone()), after_tool(&s, &web, input)],
            [&*expected, ""]
        );
    }
    assert_eq!(after_tool(&s, &web, shell("cat ../shop/db/seed.sql")), "");
    s.as_owner(&["knowledge", "retire", &id]);
    assert!(news(&s, &web).contains(&format!("stop relying on {id}")));
}

#[test]
fn a_hooks_words_stay_under_9_kb_however_much_is_known_of_a_file() {
    let (s, web) = two_worktrees();
    let ids = ["🦀", "a", "b"].map(|filler| trusted(&s, &s.repo, SEED, &filler.repeat(4_000)));
    for id in ids.iter().rev() {
        let said = after_tool(&s, &web, shell("cat db/seed.sql"));
        assert!(said.contains(id), "{said}");
        assert!(said.len() < 5_000, "{said}");
    }
}

#[test]
fn two_parts_that_edit_one_file_are_each_told_once() {
    let (s, web) = two_worktrees();
    for skipped in ["Cargo.lock", "debug.log"] {
        assert_eq!(
            [edit(&s, &s.repo, skipped), edit(&s, &web, skipped), news(&s, &s.repo)],
            [""; 3]
        );
    }
    let warning = |other| {
        format!(
            "RelayRoom: you and {other} have uncommitted edits to {SEED}. \
             Agree with send on who changes what."
        )
    };
    assert_eq!(
        [edit(&s, &s.repo, SEED), edit(&s, &web, SEED), news(&s, &s.repo)],
        ["", &warning("main"), &warning("web")]
    );
    assert_eq!([edit(&s, &s.repo, SEED), edit(&s, &web, SEED), news(&s, &s.repo)], [""; 3]);

    let owner = s.owner();
    assert_eq!(json!(owner.overlaps().wait().unwrap()), json!({ SEED: ["main", "web"] }));
    s.git("commit -qam Mine");
    after_tool(&s, &s.repo, shell("git commit -am Mine"));
    eventually(|| owner.overlaps().wait().unwrap().is_empty());
}

#[test]
fn an_edit_by_any_program_is_noticed_and_one_that_is_committed_is_not() {
    let (s, web) = two_worktrees();
    for folder in [&s.repo, &web] {
        run(&s, folder, &["connect", "claude"]);
        fs::write(folder.join("generated.rs"), "x").unwrap();
        after_tool(&s, folder, shell("make"));
    }
    eventually(|| news(&s, &web).contains("you and main have uncommitted edits to generated.rs. "));

    // A person commits, and no hook runs there.
    edit(&s, &s.repo, SEED);
    s.git("commit -qam Mine");
    assert_eq!(edit(&s, &web, SEED), "");
}

#[test]
fn a_commit_beside_an_idle_agent_ends_its_overlaps() {
    let (s, web) = two_worktrees();
    let _server = Probe::start(&mut s.command(&["mcp", "--client", "claude"]), "x").unwrap();
    edit(&s, &s.repo, SEED);
    assert!(edit(&s, &web, SEED).contains("you and main"));
    s.git("commit -qam Mine");
    eventually(|| s.owner().overlaps().wait().unwrap().is_empty());
}

#[test]
fn an_overlap_ends_though_the_side_that_committed_has_no_agent_running() {
    let (s, web) = two_worktrees();
    edit(&s, &s.repo, SEED);
    assert!(edit(&s, &web, SEED).contains("you and main"));
    eventually(|| !s.repo.join(".git/relayroom/claude/survey.due").exists());
    s.git("commit -qam Mine");
    after_tool(&s, &web, shell("make"));
    eventually(|| s.owner().overlaps().wait().unwrap().is_empty());
}

#[test]
fn entries_come_again_after_compaction() {
    let (s, web) = two_worktrees();
    let id = trusted(&s, &s.repo, SEED, "Migrate first.");
    let is_given = || after_tool(&s, &web, shell("cat db/seed.sql")).contains(&id);
    assert_eq!([is_given(), is_given()], [true, false]);
    let compaction = json!({ "hook_event_name": "SessionStart", "source": "compact", "cwd": web });
    with_input(&mut s.command(&["hook", "claude"]), compaction.to_string());
    assert_eq!([is_given(), is_given()], [true, false]);
}

#[test]
fn an_owner_corrects_an_entrys_paths() {
    let (s, web) = two_worktrees();
    let id = trusted(&s, &s.repo, "sede.txt", "Migrate first.");
    s.as_owner(&["knowledge", "recheck", &id, "--path", SEED]);
    let found = |query| s.json(&["recall", query])["entries"][0]["id"] == id;
    assert_eq!(["sede.txt", SEED].map(found), [false, true]);
    assert!(after_tool(&s, &web, shell("cat db/seed.sql")).ends_with("Migrate first."));
}

#[test]
fn a_huge_file_is_compared_without_being_read_to_its_end() {
    let (s, _) = two_worktrees();
    let resize = |bytes| fs::File::create(s.repo.join("data.log")).unwrap().set_len(bytes).unwrap();
    resize(1 << 40);
    let id = trusted(&s, &s.repo, "data.log", "Do not open it.");
    let changed = || s.json(&["recall", &id])["entries"][0]["changed"].take();
    assert_eq!(changed(), Value::Null);
    resize(1 << 39);
    assert_eq!(changed(), json!(["data.log"]));
}

#[test]
fn a_full_briefing_favours_the_files_that_the_branch_has_committed() {
    let (s, web) = two_worktrees();
    let id = trusted(&s, &web, SEED, "Migrate first.");
    let rule = |n| format!("{}\n", json!({ "title": format!("Rule number {n}"), "body": "x" }));
    s.write("../rules.jsonl", (0..300).map(rule).collect::<String>());
    s.as_owner(&["knowledge", "import", "../rules.jsonl"]);
    let owner = s.owner();
    let rules = owner.most_wanted(relayroom_core::knowledge::State::Candidate, 300).wait().unwrap();
    owner.confirm(rules.iter().map(|rule| rule.id).collect()).wait().unwrap();
    let briefing = || {
        let input = json!({ "hook_event_name": "SessionStart", "cwd": web });
        let output = with_input(&mut s.command(&["hook", "claude"]), input.to_string());
        String::from_utf8(output.stdout).unwrap()
    };
    let before = briefing();
    assert!(before.contains("Rule number 299"), "{before}");
    assert!(!before.contains(&id));

    fs::write(web.join(SEED), "three\n").unwrap();
    s.git(&format!("-C {} commit -qam Seed", web.display()));
    // A busy machine may keep git past the hook's patience.
    eventually(|| briefing().contains(&id));
}
