//! Purging from a terminal, a script and the dashboard.

use crate::dashboard::{Browser, owner_key};
use crate::sandbox::*;

/// An entry and its look-alike.
fn twins(s: &Sandbox) -> [String; 2] {
    ["Knock three times", "knock three times!"].map(|body| s.learn("Door", body))
}

fn live(s: &Sandbox) -> usize {
    s.as_owner(&["knowledge", "list", "--state", "candidate"])["entries"].as_array().unwrap().len()
}

#[test]
fn a_script_is_told_where_else_the_words_stand() {
    let s = Sandbox::new();
    let [entry, _] = twins(&s);
    s.json(&["send", "--to", "human", "--subject", "Door", "You knock three times, I think."]);
    let purge = format!("relayroom knowledge purge {entry} --key-file ../key");
    pinned("purging", &s.transcript(&format!("{purge} --dry-run\n{purge}\n{purge} --everywhere")));
}

#[test]
fn a_terminal_asks_before_it_erases_anything() {
    let s = Sandbox::new();
    let [entry, twin] = twins(&s);
    let purge = format!("relayroom knowledge purge {entry} --key-file ../key");
    let terminal = s.terminal(&format!("{purge}; echo ENDED; read line"));
    terminal.wait_for("Erase it there too?");
    assert!(terminal.screen().contains(&twin));
    assert_eq!(live(&s), 2);
    terminal.type_keys("y\n");
    terminal.wait_for("ENDED");
    assert_eq!(live(&s), 0);
}

#[test]
fn the_dashboard_shows_the_other_places_first() {
    let s = Sandbox::new();
    let [entry, twin] = twins(&s);
    let hub = s.serve();
    let owner = Browser::sign_in(&hub, &owner_key(&s));
    let page = owner.get(&format!("/purge?place={entry}")).body;
    assert!(page.contains(&twin) && page.contains("Purge everywhere"));
    assert_eq!(live(&s), 2);
    for (everywhere, left) in [(false, 1), (true, 0)] {
        assert_eq!(owner.act("purge", &format!("place={entry}&everywhere={everywhere}")), 303);
        assert_eq!(live(&s), left);
    }
}

#[test]
fn only_the_kept_copies_that_have_the_words_are_listed_and_deleted() {
    let s = Sandbox::new();
    let restore = |file| {
        s.json(&["backup", file]);
        std::path::PathBuf::from(text(&s.as_owner(&["restore", file])["kept"]))
    };
    let without = restore("../1.db");
    s.json(&["send", "--to", "human", "--subject", "Door", "You knock three times, I think."]);
    let quoting = restore("../2.db");
    let entry = s.learn("Door", "Knock three times");
    let holding = restore("../3.db");
    let migrated = s.db().with_added_extension("v1.backup");
    std::fs::copy(crate::upgrading::VERSION_1, &migrated).unwrap();
    let unreadable = s.db().with_added_extension("replaced-9.backup");
    std::fs::write(&unreadable, "Damaged").unwrap();

    let listed = s.as_owner(&["knowledge", "purge", &entry])["remaining"].to_string();
    assert_eq!(listed.matches("copy of the whole room").count(), 3, "{listed}");
    s.as_owner(&["knowledge", "purge", &entry, "--everywhere"]);
    let left = [without, migrated, quoting, holding, unreadable].map(|file| file.exists());
    assert_eq!(left, [true, true, false, false, false]);
}
