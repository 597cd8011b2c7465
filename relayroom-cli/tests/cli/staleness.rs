//! Which entries `review` finds stale, and what a revision or a recheck makes of them.

use crate::dashboard::{Browser, owner_key};
use crate::sandbox::*;

const SEED: &str = "CREATE TABLE orders;\nCREATE TABLE users;\nCREATE TABLE items;\n";

impl Sandbox {
    pub(crate) fn commit_all(&self) {
        self.git("add -A");
        self.git("commit -q -m Change");
    }

    /// A committed file, and a trusted entry about a path.
    pub(crate) fn seeded(&self, path: &str) -> String {
        self.write("db/seed.sql", SEED);
        self.commit_all();
        self.fact_in("shop", path, "Seeding")
    }

    /// Each stale path, with its fate and any new name.
    pub(crate) fn drifts(&self) -> Vec<String> {
        let review = self.as_owner(&["review"]);
        let entries = review["stale"].as_array().unwrap_or_else(|| panic!("{review}"));
        let files = entries.iter().flat_map(|entry| entry["files"].as_array().unwrap());
        let words = |file: &Value| {
            let words = ["path", "fate", "to"].into_iter().filter_map(|it| file[it].as_str());
            words.collect::<Vec<_>>().join(" ")
        };
        files.map(words).collect()
    }
}

#[test]
fn only_what_is_on_the_default_branch_makes_an_entry_stale() {
    let s = Sandbox::new();
    let id = s.seeded("db/seed.sql");
    s.git("branch -M main");
    s.git("switch -q -c feature");
    s.write("db/seed.sql", SEED.replace("users", "people"));
    s.write("new.rs", "fn main() {}");
    s.fact_in("shop", "new.rs", "Unmerged");
    assert!(s.drifts().is_empty());
    s.commit_all();
    assert!(s.drifts().is_empty());

    s.git("branch -f main");
    s.git("switch -q --detach HEAD~");
    assert_eq!(s.drifts(), ["db/seed.sql changed"]);
    let review = s.as_owner(&["review"]);
    assert_eq!(review["entries"][0]["id"], id);
    let difference = text(&review["stale"][0]["files"][0]["difference"]);
    assert!(difference.contains("-CREATE TABLE users;\n+CREATE TABLE people;"), "{difference}");
}

#[test]
fn line_endings_are_no_change() {
    let s = Sandbox::new();
    s.seeded("db");
    s.write("db/seed.sql", SEED.replace('\n', "\r\n"));
    s.commit_all();
    assert!(s.drifts().is_empty());
    s.write("db/seed.sql", "Not committed, so the folder is read from git.");
    assert!(s.drifts().is_empty());
    s.commit_all();
    assert_eq!(s.drifts(), ["db changed"]);
}

#[test]
fn files_folders_and_globs_are_followed_through_renames_until_they_are_gone() {
    for (path, new) in [("db/seed.sql", "sql/seed.sql"), ("db", "sql"), ("db/*.sql", "sql/*.sql")] {
        let s = Sandbox::new();
        s.seeded(path);
        s.git("mv db data");
        s.commit_all();
        s.write("data/seed.sql", "Nothing like it was.\n");
        s.commit_all();
        s.git("mv data sql");
        s.commit_all();
        assert_eq!(s.drifts(), [format!("{path} renamed {new}")]);
        s.git("rm -q -r sql");
        s.commit_all();
        assert_eq!(s.drifts(), [format!("{path} gone")]);
    }
}

#[test]
fn an_imported_rules_scope_is_stale_only_when_it_goes() {
    let s = Sandbox::new();
    s.write("db/CLAUDE.md", "- Seed last.\n");
    s.commit_all();
    let imported = s.as_owner(&["knowledge", "import"]);
    s.as_owner(&["knowledge", "confirm", text(&imported["entries"][0]["id"])]);
    s.write("db/seed.sql", SEED);
    s.commit_all();
    assert!(s.drifts().is_empty());
    s.git("mv db sql");
    s.commit_all();
    assert_eq!(s.drifts(), ["db renamed sql"]);
}

#[test]
fn a_revision_starts_unflagged_wherever_it_is_made() {
    for place in ["command", "dashboard", "agent"] {
        let s = Sandbox::new();
        let old = s.seeded("db/seed.sql");
        s.write("db/seed.sql", SEED.replace("users", "people"));
        s.commit_all();
        match place {
            "command" => drop(s.as_owner(&["knowledge", "revise", &old, "--body", "Anew"])),
            "agent" => drop(s.json_in(
                "shop",
                &format!("learn --kind fact --title Seeding --replaces {old} Anew"),
            )),
            _ => {
                let hub = s.serve();
                let form = format!("entry={old}&kind=fact&title=Seeding&body=Anew");
                assert_eq!(Browser::sign_in(&hub, &owner_key(&s)).act("revise", &form), 303);
            }
        }
        let new = s.as_owner(&["review"])["entries"][0]["id"].take();
        s.as_owner(&["knowledge", "confirm", text(&new)]);
        assert_eq!(s.flags_in("shop", text(&new)), json!([null, null]), "{place}");
        assert!(s.drifts().is_empty(), "{place}");

        s.git("rm -q db/seed.sql");
        s.commit_all();
        assert_eq!(s.drifts(), ["db/seed.sql gone"], "{place}");
    }
}

#[test]
fn a_revision_follows_a_rename() {
    let s = Sandbox::new();
    let old = s.seeded("db/seed.sql");
    s.git("mv db sql");
    s.commit_all();
    let new = s.as_owner(&["knowledge", "revise", &old, "--body", "Anew"])["id"].take();
    assert_eq!(s.as_owner(&["knowledge", "show", text(&new)])["paths"], json!(["sql/seed.sql"]));
}

#[test]
fn a_recheck_that_is_refused_in_part_changes_nothing() {
    let s = Sandbox::new();
    let id = s.seeded("db/seed.sql");
    let before = s.as_owner(&["knowledge", "show", &id]);
    for (when, path) in [("seeding", "no/such.sql"), (&"long ".repeat(100), "db")] {
        let refused = s.as_owner(&["knowledge", "recheck", &id, "--when", when, "--path", path]);
        assert!(refused["error"].is_object(), "{refused}");
        assert_eq!(s.as_owner(&["knowledge", "show", &id]), before);
    }
}
