//! Importing a repository's rule files.

use crate::sandbox::*;

#[test]
fn import_finds_the_projects_own_rule_files_and_notices_a_deleted_one() {
    let s = Sandbox::new();
    s.write(".gitignore", "scratch/\n");
    s.write("AGENTS.md", "# AGENTS.md\n\n- Wrap lines at 120.\n");
    std::os::unix::fs::symlink("AGENTS.md", s.repo.join("CLAUDE.md")).unwrap();
    s.write("api/CLAUDE.md", "- Version each route.\n");
    for foreign in ["scratch/CLAUDE.md", "vendor/lib/AGENTS.md", ".agents/knowledge.md"] {
        s.write(foreign, "- Not ours.\n");
    }
    let first = s.as_owner(&["knowledge", "import"]);
    let files: Vec<_> = first["files"].as_array().unwrap().iter().map(|it| &it["source"]).collect();
    assert_eq!(files, ["AGENTS.md", "api/CLAUDE.md"]);
    assert_eq!(first["files"][0]["skipped"][0]["line"], 1);

    s.write("AGENTS.md", "- Wrap lines at 100.\n");
    std::fs::remove_file(s.repo.join("api/CLAUDE.md")).unwrap();
    let second = s.as_owner(&["knowledge", "import"]);
    assert_eq!(second["entries"][0]["revises"], first["entries"][0]["id"]);
    let gone = text(&first["entries"][1]["id"]);
    assert_eq!(second["offers"][0]["entry"]["id"], gone);
    assert_eq!(s.as_owner(&["review"])["offers"], second["offers"]);
    s.as_owner(&["knowledge", "keep", gone]);
    assert_eq!(s.as_owner(&["review"])["offers"], json!([]));
}

#[test]
#[ignore = "needs tmux"]
fn review_shows_why_an_entry_is_offered_and_settles_it_with_one_key() {
    let s = Sandbox::new();
    s.write("CLAUDE.md", "- Mock the clock.\n");
    let imported = s.as_owner(&["knowledge", "import"]);
    s.as_owner(&["knowledge", "confirm", text(&imported["entries"][0]["id"])]);
    s.write("CLAUDE.md", "");
    s.as_owner(&["knowledge", "import"]);
    let terminal = s.terminal("relayroom review --key-file ../key; cat");
    terminal.wait_for("no longer in CLAUDE.md");
    terminal.wait_for("[k] keep");
    terminal.type_keys("kq");
    terminal.wait_for(": kept.");
}
