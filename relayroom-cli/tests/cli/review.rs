//! A member's sitting, on a terminal.

use crate::dashboard::owner_key;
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

    /// The thread in which `web` asks a person.
    fn asks(&self, subject: &str) -> String {
        self.owner().project().join("web").wait().unwrap();
        let send = ["--part", "web", "send", "--to", "human", "--subject", subject, "May I?"];
        text(&self.json(&send)["threadId"]).into()
    }

    /// The sender and the text of a thread's last message.
    fn last_word(&self, thread: &str) -> String {
        let shown = self.json(&["show", thread, "--peek"]);
        let last = shown["messages"].as_array().unwrap().last().unwrap();
        format!("{}: {}", text(&last["from"]), text(&last["body"]))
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

#[test]
#[ignore = "needs tmux"]
fn a_days_work_takes_one_key_entry_and_one_command() {
    let s = Sandbox::new();
    let threads = ["Drop orders", "Rename users", "Thanks"].map(|subject| s.asks(subject));
    let stale = s.seeded("db/seed.sql");
    s.write("db/seed.sql", "SELECT 1;\n");
    s.commit_all();
    let wrong = s.learn("Totals", "In cents.");
    s.as_owner(&["knowledge", "confirm", &wrong]);
    s.json_in("shop", &format!("learn --kind fact --title Totals --replaces {wrong} Dollars"));
    let candidates = Vec::from_iter((0..10).map(|n| s.learn(&format!("Rule {n}"), "Keep it.")));
    for _ in 0..3 {
        s.json(&["event", "error", "--detail", r#"{"message": "the port is in use"}"#]);
    }

    let terminal = s.terminal("relayroom review; echo Ended.; cat");
    terminal.play(&[
        ("key:", &format!("{}\n", owner_key(&s))),
        ("Question, 16 left", "a"),
        ("Your answer", "Yes, drop it.\n"),
        ("Question, 15 left", "aNo.\n"),
        ("Question, 14 left", "c"),
        ("Correction, 13 left", "c"),
    ]);
    for left in (3..13).rev() {
        terminal.play(&[(&format!("Candidate, {left} left"), "c")]);
    }
    terminal.play(&[
        ("+SELECT 1;", "k"),
        ("Proposal, 1 left", "a"),
        ("That is all", "\n"),
        ("Candidate, 1 left", "cq"),
        ("Now nothing waits for a person.", ""),
    ]);
    assert_eq!(terminal.screen().matches("key:").count(), 1);
    assert_eq!(s.last_word(&threads[0]), "human: Yes, drop it.");
    assert_eq!(s.last_word(&threads[1]), "human: No.");
    assert_eq!(s.json(&["show", &threads[2]])["thread"]["status"], "closed");
    assert!(candidates.iter().chain([&stale]).all(|id| s.shown(id)["state"] == "trusted"));
    assert_eq!((text(&s.shown(&wrong)["state"]), s.drifts()), ("retired", vec![]));
}

#[test]
#[ignore = "needs tmux"]
fn an_answer_leaves_waiting_what_came_after_the_question_was_shown() {
    let s = Sandbox::new();
    let thread = s.asks("Drop orders");
    let terminal = s.terminal(REVIEW);
    terminal.play(&[("[a] answer", "a"), ("Your answer", "")]);
    s.json(&["--part", "web", "reply", &thread, "--to", "human", "And users?"]);
    terminal.play(&[("Your answer", "Yes.\n"), ("And users?", "dq"), ("nothing waits", "")]);
}

#[test]
#[ignore = "needs tmux"]
fn dismissing_a_withdrawal_ends_its_waiting_and_leaves_the_entry_out_of_use() {
    let s = Sandbox::new();
    let id = s.learn("Totals", "In cents.");
    s.as_owner(&["knowledge", "confirm", &id]);
    s.json(&["event", "error", "--detail", &json!({ "contradicts": id }).to_string()]);
    let terminal = s.terminal(REVIEW);
    terminal.play(&[("it stays withdrawn", "dq"), ("Ended.", "")]);
    assert_eq!(s.shown(&id)["state"], "contradicted");
    assert!(s.owner().waiting_items().wait().unwrap().is_empty());
}

#[test]
#[ignore = "needs tmux"]
fn a_sitting_that_follows_the_room_rings_for_news_and_not_for_what_was_skipped() {
    let s = Sandbox::new();
    s.learn("Totals", "In cents.");
    let terminal = s.terminal("relayroom review --follow --key-file ../key; echo Ended.; cat");
    terminal.play(&[("[c] confirm", "n"), ("Waiting for more", "")]);
    assert!(!terminal.has_rung());
    let thread = s.asks("Drop orders");
    terminal.play(&[("[a] answer", "aYes.\n")]);
    eventually(|| s.last_word(&thread) == "human: Yes.");
    terminal.play(&[("", "q"), ("Ended.", "")]);
    assert!(terminal.has_rung());
    assert_eq!(terminal.screen().matches("[c] confirm").count(), 1);
}

#[test]
#[ignore = "needs tmux"]
fn on_a_terminal_a_reply_to_what_waits_for_a_person_is_a_persons() {
    let s = Sandbox::new();
    let thread = s.asks("Drop orders");
    s.json(&["--part", "web", "reply", &thread, "--to", "human", "And users?"]);
    let reply = |who: &str, body| format!("{who} reply {thread} {body}; echo Ended.; cat");
    let terminal = s.terminal("cat");
    for (agent, body) in [("relayroom --part main", "One"), ("GEMINI_CLI=1 relayroom", "Two")] {
        terminal.restart(&reply(agent, body));
        terminal.wait_for("Ended.");
        assert_eq!(s.last_word(&thread), format!("main: {body}"));
    }

    terminal.restart(&reply("relayroom", "Yes"));
    terminal.play(&[("And users?", ""), ("key:", &format!("{}\n", owner_key(&s))), ("Ended.", "")]);
    assert_eq!(s.last_word(&thread), "human: Yes");
    assert_eq!(s.as_owner(&["review"])["questions"], json!([]));

    terminal.restart(&reply("relayroom", "Noted"));
    terminal.wait_for("Ended.");
    assert_eq!(s.last_word(&thread), "main: Noted");
}
