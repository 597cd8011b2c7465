//! A room that cannot be written, because it is locked or read-only.

use crate::real_clients::succeeds;
use crate::sandbox::*;
use std::fs::{self, File};
use std::process::Stdio;

#[test]
#[cfg(target_os = "linux")]
fn ctrl_z_suspends_a_command_only_once_it_has_let_go_of_the_lock() {
    let s = Sandbox::new();
    // This keeps the command in its turn for as long as the test likes.
    let shell = rusqlite::Connection::open(s.db()).unwrap();
    shell.execute_batch("BEGIN IMMEDIATE").unwrap();
    let mut send = s.command(&["send", "--to", "human", "--subject", "x", "x"]);
    let mut send = send.stdout(Stdio::null()).spawn().unwrap();
    let id = send.id().to_string();
    let turn = s.repo.join(".git/relayroom/room.db-sync/turn");
    eventually(|| fs::read_to_string(&turn).unwrap().starts_with(&format!("{id} ")));

    let signal = |name| succeeds(s.program("sh").args(["-c", &format!("kill -{name} {id}")]));
    signal("TSTP");
    shell.execute_batch("ROLLBACK").unwrap();
    eventually(|| fs::read_to_string(format!("/proc/{id}/status")).unwrap().contains("State:\tT"));
    let is_free = File::open(&turn).unwrap().try_lock().is_ok();
    signal("CONT");
    assert!(is_free);
    assert!(send.wait().unwrap().success());
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "waits 20 seconds for a lock"]
fn whoever_waits_for_the_lock_names_its_holder_and_doctor_fails() {
    let s = Sandbox::new();
    let shell = rusqlite::Connection::open(s.db()).unwrap();
    shell.execute_batch("BEGIN IMMEDIATE").unwrap();
    let checks = s.json(&["doctor"])["checks"].take();
    let writing = checks.as_array().unwrap().iter().find(|it| it["name"] == "writing").unwrap();
    assert_eq!(writing["ok"], false);
    assert!(text(&writing["fix"]).contains(&format!("process {} (", std::process::id())));
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "waits 20 seconds for a lock"]
fn a_holder_that_was_stopped_by_force_is_named_as_suspended() {
    let s = Sandbox::new();
    let shell = rusqlite::Connection::open(s.db()).unwrap();
    shell.execute_batch("BEGIN IMMEDIATE").unwrap();
    let mut holder = s.command(&["event", "note"]).spawn().unwrap();
    let id = holder.id();
    let turn = s.repo.join(".git/relayroom/room.db-sync/turn");
    eventually(|| fs::read_to_string(&turn).unwrap().starts_with(&format!("{id} ")));
    succeeds(s.program("sh").args(["-c", &format!("kill -STOP {id}")]));
    let refusal = s.json(&["event", "note"]);
    holder.kill().and_then(|()| holder.wait()).unwrap();
    let holder = format!("process {id} (relayroom, suspended)");
    assert!(text(&refusal["error"]["message"]).contains(&holder), "{refusal}");
}

#[test]
#[ignore = "needs root, to mount .git read-only"]
fn where_git_is_read_only_commands_read_and_name_the_tool_that_writes() {
    let script = r#"
        mount --bind .git .git && mount -o remount,bind,ro .git && cd "$PWD"
        relayroom whoami && relayroom roster && relayroom search cents | grep Totals
        relayroom inbox --wait 1 | grep Totals
        relayroom show "$(relayroom threads | grep -o 'thr_[0-9a-z]*')" | grep 'In cents'
        relayroom recall seed | grep Migrate
        relayroom knowledge export | grep Migrate
        relayroom backup ../copy.db
        relayroom learn --kind fact --title x x 2>&1 | grep 'read-only.*MCP tool `learn`'
        relayroom part add api 2>&1 | grep 'read-only.*outside'
        relayroom doctor | grep 'FAIL writing'"#;
    for has_server in [false, true] {
        let s = Sandbox::new();
        s.as_owner(&["knowledge", "confirm", &s.learn("Seed", "Migrate first.")]);
        s.json(&["part", "add", "web"]);
        let _server = has_server.then(|| s.server("web"));
        s.json(&["send", "--part", "web", "--subject", "Totals", "In cents?"]);
        succeeds(s.program("unshare").args(["--mount", "sh", "-exc", script]));
    }
}
