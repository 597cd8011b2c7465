//! A room's file is restored, replaced, removed or renamed under a running server.

use crate::durability::is_sound;
use crate::real_clients::succeeds;
use crate::sandbox::*;
use crate::upgrading::VERSION_1;
use std::fs;

fn shell(s: &Sandbox, script: &str) {
    succeeds(s.program("sh").args(["-ec", script]));
}

fn send(server: &mut Probe, subject: &str) -> Value {
    server.call("send", json!({ "subject": subject, "body": subject })).unwrap()
}

#[track_caller]
fn assert_refuses(server: &mut Probe, words: &str) {
    for answer in [send(server, "Refused"), server.call("recall", json!({})).unwrap()] {
        assert!(answer.to_string().contains(words), "{answer}");
    }
}

/// A server whose room has mail and a trusted entry that `../copy.db` lacks.
fn in_use_since(copy: &str) -> (Sandbox, Probe) {
    let s = Sandbox::new();
    send(&mut s.server("web"), "Before");
    s.json(&["whoami"]);
    shell(&s, copy);
    s.as_owner(&["knowledge", "confirm", &s.learn("Totals", "They are in cents.")]);
    let mut server = s.server("web");
    send(&mut server, "Undone");
    assert_eq!(server.call("recall", json!({})).unwrap()["entries"][0]["title"], "Totals");
    (s, server)
}

const BACKUP: &str = "relayroom backup ../copy.db";

#[test]
fn a_server_goes_on_with_whatever_is_put_in_its_rooms_place() {
    let by_hand = "cp .git/relayroom/room.db ../copy.db";
    for (copy, replace) in [
        (BACKUP, "relayroom restore ../copy.db --key-file ../key"),
        (BACKUP, "rm -r .git/relayroom; relayroom restore ../copy.db"),
        (
            BACKUP,
            "mkdir ../old; mv .git/relayroom/room.db* ../old; cp ../copy.db .git/relayroom/room.db",
        ),
        (BACKUP, "mv ../copy.db .git/relayroom/room.db"),
        (BACKUP, "cp ../copy.db .git/relayroom/room.db"),
        (by_hand, "cp ../copy.db .git/relayroom/room.db"),
    ] {
        for command_comes_first in [false, true] {
            let (s, mut server) = in_use_since(copy);
            shell(&s, replace);
            if command_comes_first {
                assert_eq!(s.whole_inbox("subject"), ["Before"], "{replace}");
            }
            let recalled = server.call("recall", json!({})).unwrap();
            assert_eq!(recalled["entries"], json!([]), "{replace}: {recalled}");
            assert!(send(&mut server, "After")["messageId"].is_string(), "{replace}");
            assert_eq!(s.whole_inbox("subject"), ["After", "Before"], "{replace}");
            drop(server);
            assert!(is_sound(&s), "{replace}");
        }
    }
}

#[test]
fn a_server_that_ends_leaves_a_backup_that_was_copied_over_its_room_whole() {
    let (s, mut server) = in_use_since(BACKUP);
    shell(&s, &format!("cp ../copy.db .git/relayroom/room.db; kill {}", server.child.id()));
    server.child.wait().unwrap();
    assert_eq!(s.whole_inbox("subject"), ["Before"]);
    assert!(is_sound(&s));
}

#[test]
fn a_room_that_is_touched_or_copied_with_its_log_keeps_its_latest_writes() {
    let (s, mut server) = in_use_since(BACKUP);
    shell(&s, "touch .git/relayroom/room.db; cp -r .git/relayroom ../twin");
    send(&mut server, "After");
    assert_eq!(s.whole_inbox("subject"), ["After", "Undone", "Before"]);
    assert_eq!(s.json(&["whoami", "--db", "../twin/room.db"])["unread"], 2);
}

#[test]
fn a_server_refuses_once_its_room_is_deleted_or_made_anew() {
    for remove in ["rm -r .git/relayroom", "rm .git/relayroom/room.db"] {
        let (s, mut server) = in_use_since(BACKUP);
        shell(&s, remove);
        assert_refuses(&mut server, "there is no room at");
        let s = s.with_room();
        assert_refuses(&mut server, "restart");
        assert!(s.whole_inbox("subject").is_empty());
        assert!(is_sound(&s));
    }
}

#[test]
fn a_server_whose_log_is_deleted_refuses_and_saves_it_as_it_ends() {
    let (s, mut server) = in_use_since(BACKUP);
    shell(&s, "rm .git/relayroom/room.db-wal");
    assert_refuses(&mut server, "was removed while in use");
    shell(&s, &format!("kill {}", server.child.id()));
    server.child.wait().unwrap();
    assert_eq!(s.whole_inbox("subject"), ["Undone", "Before"]);
}

#[test]
fn a_renamed_repository_keeps_its_room_and_is_not_made_again() {
    let mut s = Sandbox::new();
    let mut command = s.command(&["mcp", "--part", "web", "--client", "claude"]);
    let mut server = Probe::start(&mut command, "claude-code").unwrap();
    send(&mut server, "Before");
    let old = std::mem::replace(&mut s.repo, s.home.join("store"));
    fs::rename(&old, &s.repo).unwrap();
    assert_refuses(&mut server, "there is no room at");
    let state = old.join(".git/relayroom/claude/target.json");
    assert!(relayroom_mcp::machine::state_file::edit(&state, |_: &mut u32| ()).is_err());
    drop(server);
    assert!(!old.exists());
    assert_eq!(s.whole_inbox("subject"), ["Before"]);
}

#[test]
fn a_restore_needs_an_owners_key_and_can_be_undone() {
    let (s, _server) = in_use_since(BACKUP);
    assert_eq!(s.json(&["backup", "../copy.db"])["error"]["code"], "conflict");
    s.write("../kim", text(&s.as_owner(&["member", "add", "kim", "--role", "reviewer"])["key"]));
    assert_eq!(s.json(&["restore", "../copy.db"])["error"]["code"], "unauthorized");
    let by_reviewer = s.json(&["restore", "../copy.db", "--key-file", "../kim"]);
    assert_eq!(by_reviewer["error"]["code"], "forbidden");

    let restored = s.as_owner(&["restore", "../copy.db"]);
    assert_eq!(s.whole_inbox("subject"), ["Before"]);
    assert!(s.as_owner(&["ledger"]).to_string().contains("room.restore"));
    s.as_owner(&["restore", text(&restored["kept"])]);
    assert_eq!(s.whole_inbox("subject"), ["Undone", "Before"]);
}

#[test]
fn a_damaged_or_foreign_file_is_not_restored() {
    let (s, _server) = in_use_since(BACKUP);
    let whole = fs::read(s.home.join("copy.db")).unwrap();
    let scrambled = [&whole[..whole.len() - 8192], &[0x5a; 8192]].concat();
    let other = s.home.join("other.db");
    rusqlite::Connection::open(&other).unwrap().execute_batch("CREATE TABLE t (a)").unwrap();
    let other = fs::read(other).unwrap();
    for bytes in [&whole[..whole.len() / 2], &scrambled, &other, b"Just some notes.", b""] {
        s.write("../bad.db", bytes);
        let refusal = s.as_owner(&["restore", "../bad.db"]);
        assert!(text(&refusal["error"]["message"]).starts_with("cannot restore"), "{refusal}");
        assert!(fs::read(s.home.join("bad.db")).unwrap() == bytes);
    }
    assert_eq!(s.whole_inbox("subject"), ["Undone", "Before"]);
}

#[test]
fn a_damaged_room_is_restored_without_a_key_and_kept() {
    let s = Sandbox::new();
    shell(&s, BACKUP);
    let half = &fs::read(s.db()).unwrap()[..20_000];
    fs::write(s.db(), half).unwrap();
    let restored = s.json(&["restore", "../copy.db"]);
    assert!(fs::read(text(&restored["kept"])).unwrap() == half);
    assert!(is_sound(&s));
}

#[test]
fn a_backup_of_version_1_is_restored_and_stays_as_it_is() {
    let s = Sandbox::new();
    let backup = fs::read(VERSION_1).unwrap();
    s.write("../copy.db", &backup);
    let restored = s.as_owner(&["restore", "../copy.db"]);
    assert!(restored["projects"][0]["name"].is_string(), "{restored}");
    assert!(is_sound(&s));
    assert!(fs::read(s.home.join("copy.db")).unwrap() == backup);
}

#[test]
fn a_restore_says_which_project_the_backup_lacks() {
    let s = Sandbox::new();
    shell(&s, &format!("{BACKUP}; relayroom init --db ../other.db --name shop"));
    assert_eq!(s.as_owner(&["restore", "../copy.db"])["displaced"], json!([]));
    let said = s.transcript("relayroom restore ../other.db --key-file ../key");
    assert!(said.contains("does not have the project that was here, shop"), "{said}");
}
