//! Collisions between commits, in real worktrees.

use crate::sandbox::*;
use std::os::unix::fs::PermissionsExt;
use std::{fs, process::Command};

/// The main worktree `shop`, with `api` and `db`. Each has a file of thirty lines.
fn three_worktrees() -> Sandbox {
    let s = Sandbox::new();
    s.write("schema.sql", (0..30).map(|line| format!("{line}\n")).collect::<String>());
    s.git("add .");
    s.git("commit -qm Schema");
    for name in ["api", "db"] {
        s.worktree(name);
    }
    s
}

fn commit(s: &Sandbox, folder: &str, line: usize, content: &str) {
    let file = s.home.join(folder).join("schema.sql");
    let before = fs::read_to_string(&file).unwrap();
    let mut lines: Vec<_> = before.lines().collect();
    lines[line] = content;
    fs::write(file, lines.join("\n") + "\n").unwrap();
    s.git(&format!("-C ../{folder} commit -qam Change"));
}

/// Surveys a worktree to the end, and gives what its next hook says.
fn news_by(s: &Sandbox, folder: &str, hook: impl Fn() -> Command) -> String {
    let root = s.home.join(folder);
    let link = fs::read_to_string(root.join(".git"));
    let git_dir = link.map_or(root.join(".git"), |it| it["gitdir:".len()..].trim().into());
    fs::create_dir_all(git_dir.join("relayroom/claude")).unwrap();
    fs::write(git_dir.join("relayroom/claude/survey.due"), "").unwrap();
    hook().arg("--survey").current_dir(&root).output().unwrap();
    // Reading starts no survey of its own.
    let input = json!({ "hook_event_name": "PostToolUse", "cwd": root, "tool_name": "Read",
        "tool_input": { "file_path": "schema.sql" } });
    let output = with_input(&mut hook(), input.to_string());
    let answer: Value = serde_json::from_slice(&output.stdout).unwrap_or_default();
    answer["hookSpecificOutput"]["additionalContext"].as_str().unwrap_or_default().into()
}

fn news(s: &Sandbox, folder: &str) -> String {
    news_by(s, folder, || s.command(&["hook", "claude"]))
}

/// The pairs that collide, once every worktree has been surveyed.
fn pairs(s: &Sandbox) -> Vec<String> {
    for folder in ["shop", "api", "db"] {
        news(s, folder);
    }
    let collisions = s.owner().collisions().wait().unwrap();
    collisions.iter().map(|it| format!("{} {}", it.part, it.rival)).collect()
}

fn conflict_with(part: &str) -> String {
    format!(
        "RelayRoom: your commits and those of {part} will conflict in schema.sql. Agree with send \
         on who changes what."
    )
}

#[test]
fn branches_that_change_the_same_lines_are_each_warned_once_for_each_conflict() {
    let s = three_worktrees();
    commit(&s, "api", 0, "api");
    commit(&s, "db", 29, "db");
    assert_eq!([news(&s, "api"), news(&s, "db"), news(&s, "api")], [""; 3]);

    for _ in 0..2 {
        commit(&s, "db", 0, "db");
        assert_eq!(news(&s, "db"), conflict_with("api"));
        assert_eq!(news(&s, "api"), conflict_with("db"));
        commit(&s, "db", 15, "more");
        assert_eq!([news(&s, "db"), news(&s, "api"), news(&s, "shop")], [""; 3]);
        s.git("-C ../db reset -q --hard HEAD~2");
        assert_eq!(pairs(&s), [""; 0]);
    }
}

#[test]
fn a_server_notices_a_commit_by_itself_and_leaves_the_repository_as_it_was() {
    let s = three_worktrees();
    commit(&s, "api", 0, "api");
    news(&s, "api");
    let _server = Probe::start(&mut s.command(&["mcp", "--client", "claude"]), "x").unwrap();
    commit(&s, "shop", 0, "main");
    let look = || s.transcript("git count-objects\ngit for-each-ref\ncksum .git/index\nls -A");
    let before = look();
    eventually(|| !s.owner().collisions().wait().unwrap().is_empty());
    assert_eq!(look(), before);
}

#[test]
fn a_branch_that_was_squashed_or_replayed_onto_the_default_one_collides_no_more() {
    for merge in [&["merge --squash api", "commit -qm Squash"][..], &["cherry-pick api~1 api"]] {
        let s = three_worktrees();
        commit(&s, "api", 0, "draft");
        commit(&s, "api", 0, "final");
        commit(&s, "shop", 3, "nearby");
        merge.iter().for_each(|command| s.git(command));
        commit(&s, "shop", 0, "later");
        assert_eq!(pairs(&s), [""; 0]);
    }
}

#[test]
fn a_branch_does_not_answer_for_what_it_has_from_the_default_one() {
    let s = three_worktrees();
    commit(&s, "api", 0, "api");
    commit(&s, "shop", 0, "main");
    fs::write(s.home.join("db/other.sql"), "x").unwrap();
    s.git("-C ../db add .");
    s.git("-C ../db commit -qm Other");
    s.git("-C ../db rebase -q main-worktree/HEAD");
    assert_eq!(pairs(&s), ["api main"]);
}

#[test]
fn a_name_that_only_the_other_branch_has_is_not_passed_on() {
    let s = three_worktrees();
    commit(&s, "db", 0, "db");
    commit(&s, "api", 0, "api");
    s.git("-C ../api mv schema.sql CANARY");
    s.git("-C ../api commit -qm Rename");
    news(&s, "api");
    let warning = news(&s, "db");
    assert!(warning.contains("will conflict in a file that was renamed or deleted"), "{warning}");
}

#[test]
fn a_git_that_cannot_try_a_merge_gives_an_overlap() {
    let s = three_worktrees();
    let script = "#!/bin/sh\ncase \"$*\" in *--write-tree*) exit 129;; esac\n\
                  PATH=${PATH#*:} exec git \"$@\"\n";
    s.write("../old/git", script);
    fs::set_permissions(s.home.join("old/git"), fs::Permissions::from_mode(0o755)).unwrap();
    let hook = || {
        let mut hook = s.command(&["hook", "claude"]);
        hook.env("PATH", format!("{}/old:{}", s.home.display(), std::env::var("PATH").unwrap()));
        hook
    };
    commit(&s, "api", 0, "api");
    commit(&s, "db", 29, "db");
    news_by(&s, "api", hook);
    assert!(news_by(&s, "db", hook).contains("schema.sql. It is only an overlap"));
}

#[test]
fn across_machines_it_is_only_an_overlap() {
    let s = three_worktrees();
    let tokens = ["api", "db"].map(|part| s.token(&format!("far-{part}")));
    let hub = s.serve();
    let news = |folder, token| news_by(&s, folder, || s.remote(&hub, token, &["hook", "claude"]));
    for folder in ["one", "two"] {
        s.git(&format!("clone -q . ../{folder}"));
        commit(&s, folder, 0, folder);
    }
    assert_eq!(news("one", &tokens[0]), "");
    assert_eq!(
        news("two", &tokens[1]),
        "RelayRoom: you and far-api have committed changes to schema.sql. It is only an overlap, \
         and may merge cleanly."
    );
    assert!(news("one", &tokens[0]).contains("you and far-db"));
    s.git("-C ../one reset -q --hard HEAD~");
    news("one", &tokens[0]);
    assert_eq!(s.owner().collisions().wait().unwrap(), []);
}
