//! A member's sitting, on a terminal.

use crate::sandbox::*;

const REVIEW: &str = "relayroom review --key-file ../key; echo Ended.; cat";

impl Terminal<'_> {
    /// Types each step's keys once its words are on the screen.
    #[track_caller]
    fn play(&self, steps: &[(&str, &str)]) {
        for (prompt, keys) in steps {
            self.wait_for(prompt);
            self.type_keys(keys);
        }
    }
}

impl Sandbox {
    fn shown(&self, id: &str) -> Value {
        self.as_owner(&["knowledge", "show", id])
    }

    fn attest(&self, key: &Value, arguments: &str) -> Value {
        let mut attest = self.command(&["--json", "attest", "--run", "7"]);
        for (name, field) in
            [("PROJECT_ID", "projectId"), ("KEY_ID", "keyId"), ("SECRET", "secret")]
        {
            attest.env(format!("RELAYROOM_ATTEST_{name}"), text(&key[field]));
        }
        json_of(attest.args(arguments.split(' ')))
    }
}

#[test]
#[ignore = "needs tmux"]
fn a_decision_can_be_undone_until_the_next_is_made() {
    let s = Sandbox::new();
    let [last, first] = ["Totals", "Clocks"].map(|title| s.learn(title, "Some rule."));
    let terminal = s.terminal(REVIEW);
    terminal.play(&[("2 left", "r"), (&format!("undo retiring {first}"), "")]);
    assert_eq!(s.shown(&first)["state"], "candidate");
    terminal.play(&[("1 left", "u"), ("Undone", "c"), (&format!("undo confirming {first}"), "r")]);
    terminal.wait_for("That is all");
    assert_eq!([&first, &last].map(|id| s.shown(id)["state"].take()), ["trusted", "candidate"]);
    terminal.play(&[("[Enter]", "\n"), ("Ended.", "")]);
    assert_eq!(s.shown(&last)["state"], "retired");
}

#[test]
#[ignore = "needs tmux"]
fn the_last_decision_outlives_ctrl_c_and_a_hang_up() {
    for keys in [&["\u{3}"][..], &["e", "half a tit\u{3}"], &["q"], &[]] {
        let s = Sandbox::new();
        let [_, id] = ["Totals", "Clocks"].map(|title| s.learn(title, "Some rule."));
        let terminal = s.terminal("exec relayroom review --key-file ../key");
        terminal.play(&[("2 left", "c")]);
        terminal.wait_for("undo confirming");
        terminal.play(&Vec::from_iter(["1 left", "New title"].into_iter().zip(keys.to_vec())));
        if keys.is_empty() {
            drop(terminal);
        }
        eventually(|| s.shown(&id)["state"] == "trusted");
    }
}

#[test]
#[ignore = "needs tmux"]
fn one_key_rechecks_a_stale_entry_under_its_files_new_name() {
    let s = Sandbox::new();
    let id = s.seeded("db/seed.sql");
    s.git("mv db sql");
    let seed = std::fs::read_to_string(s.repo.join("sql/seed.sql")).unwrap();
    s.write("sql/seed.sql", seed + "-- \u{1b}[2J\n");
    s.commit_all();
    let terminal = s.terminal(REVIEW);
    terminal.play(&[("[k] recheck", "k"), ("That is all", "q"), ("Ended.", "")]);
    let screen = terminal.screen();
    assert!(screen.contains("db/seed.sql is now sql/seed.sql") && screen.contains("+-- "));
    assert_eq!(s.shown(&id)["paths"], json!(["sql/seed.sql"]));
    assert_eq!((s.drifts(), s.flags_in("shop", &id)), (vec![], json!([null, null])));
}

#[test]
#[ignore = "needs tmux"]
fn a_failing_check_brings_up_its_entry_whose_revision_is_offered_the_check() {
    let s = Sandbox::new();
    let (old, key) = (s.learn("Totals", "In cents."), s.as_owner(&["ci", "key"]));
    s.attest(&key, "--check lint");
    s.attest(&key, "--check unit");
    let terminal = s.terminal(REVIEW);
    terminal.play(&[("[2] map to unit", "2"), ("undo mapping", "c"), ("That is all", "q")]);
    terminal.wait_for("Ended.");
    assert_eq!(s.attest(&key, "--check unit --failed")["disputed"], json!([old]));

    terminal.restart(REVIEW);
    terminal.play(&[
        ("The check \"unit\" failed in run 7.", "e"),
        ("New title", "\n"),
        ("New body", "In dollars.\nrcq are no keys here.\n"),
        ("New `when`", "\n"),
        ("[1] map to unit, as its predecessor is", "1"),
        ("undo mapping", "c"),
        ("That is all", "\n"),
        ("Ended.", ""),
    ]);
    let new = s.shown(text(&s.shown(&old)["successor"]));
    assert_eq!(new["body"], "In dollars.\nrcq are no keys here.");
    assert_eq!((text(&new["state"]), &new["checks"]), ("trusted", &json!(["unit"])));
}
