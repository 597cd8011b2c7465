//! Routine backups, and getting a lost room back.

use crate::sandbox::*;

use std::os::unix::fs::PermissionsExt;
use std::{fs, path::PathBuf, process::Command, time::Duration};

/// A clone of `../origin.git`, with a room and one trusted entry.
fn cloned() -> (Sandbox, String) {
    let s = Sandbox::new();
    s.git("clone -q --bare . ../origin.git");
    let entry = s.learn("Door", "Knock three times");
    s.as_owner(&["knowledge", "confirm", &entry]);
    (s, entry)
}

/// The sandbox has backups off for all other tests.
fn with_backups(s: &Sandbox, arguments: &[&str]) -> Command {
    let mut command = s.command(arguments);
    command.env_remove("RELAYROOM_BACKUPS");
    command
}

/// Does what a command would leave to the background, and waits for it.
fn keep_up(s: &Sandbox) {
    let output = with_input(&mut with_backups(s, &["routine-backup"]), json!(s.db()).to_string());
    assert!(output.status.success(), "{output:?}");
}

/// Those of every room, the oldest first.
fn backups(s: &Sandbox) -> Vec<PathBuf> {
    let list = |folder: PathBuf| fs::read_dir(folder).into_iter().flatten().flatten();
    let shelves = list(s.home.join(".local/state/relayroom/backups"));
    let mut files: Vec<_> = shelves.flat_map(|it| list(it.path())).map(|it| it.path()).collect();
    files.retain(|it| it.extension().is_some_and(|it| it == "db"));
    files.sort_by_key(|it| it.file_name().map(ToOwned::to_owned));
    files
}

fn let_a_day_pass(s: &Sandbox) {
    for file in backups(s) {
        let at = file.file_stem().unwrap().to_str().unwrap().replace('_', ":");
        let at = at.parse::<relayroom_core::Time>().unwrap() - Duration::from_hours(24);

        fs::rename(&file, file.with_file_name(format!("{at}.db").replace(':', "_"))).unwrap();
    }
}

fn clone_again(s: &Sandbox) {
    fs::remove_dir_all(&s.repo).unwrap();
    fs::create_dir(&s.repo).unwrap();
    s.git("clone -q ../origin.git .");
}

fn recalled(s: &Sandbox, folder: &str) -> Value {
    s.json_in(folder, "recall knock")["entries"][0]["id"].take()
}

fn backup_check(s: &Sandbox) -> Value {
    let checks = json_of(&mut with_backups(s, &["doctor", "--json"]))["checks"].take();
    checks.as_array().unwrap().iter().find(|it| it["name"] == "backup").unwrap().clone()
}

#[test]
fn a_command_or_a_server_starts_a_private_backup_and_doctor_shows_its_age() {
    let (s, _) = cloned();
    with_backups(&s, &["roster"]).output().unwrap();
    eventually(|| backups(&s).len() == 1);
    assert_eq!(backups(&s)[0].metadata().unwrap().permissions().mode() & 0o777, 0o600);
    assert!(text(&backup_check(&s)["detail"]).contains(" ago: "));

    let (s, _) = cloned();
    let _server = Probe::start(&mut with_backups(&s, &["mcp"]), "x").unwrap();
    eventually(|| backups(&s).len() == 1);
}

#[test]
fn one_command_brings_the_room_back_to_a_new_clone_in_any_folder() {
    let (s, entry) = cloned();
    keep_up(&s);
    s.git("clone -q ../origin.git ../other");
    assert_eq!(s.json_in("other", "restore")["error"]["code"], "not_found", "it is not lost");

    clone_again(&s);
    assert_eq!(s.json_in("other", "restore")["projects"][0]["name"], "shop");
    assert_eq!(recalled(&s, "other"), entry);
    assert!(s.json_in("other", "member list --key-file ../key")["error"].is_null());
    assert_eq!(s.json_in("other", "whoami")["part"], "main");
}

#[test]
fn init_on_a_terminal_offers_the_lost_room() {
    let (s, entry) = cloned();
    keep_up(&s);
    clone_again(&s);
    let terminal = s.terminal("relayroom init; echo ENDED; read line");
    terminal.wait_for("Restore it");
    terminal.type_keys("y\n");
    terminal.wait_for("ENDED");
    assert!(terminal.screen().contains("What came later is lost"));
    assert_eq!(recalled(&s, "shop"), entry);
}

#[test]
fn another_repository_in_the_same_folder_or_from_the_same_template_is_not_given_the_room() {
    let (s, _) = cloned();
    s.git("remote add origin https://example.com/acme/shop");
    keep_up(&s);
    clone_again(&s);
    s.git("remote set-url origin https://example.com/acme/blog");
    assert_eq!(s.json(&["restore"])["error"]["code"], "not_found");

    fs::remove_dir_all(s.repo.join(".git")).unwrap();
    s.git("init -q");
    s.git("commit -q --allow-empty -m Unrelated");
    assert_eq!(s.json(&["restore"])["error"]["code"], "not_found");
    s.git("remote add origin git@example.com:acme/shop.git");
    assert_eq!(s.json(&["restore"])["projects"][0]["name"], "shop");
}

#[test]
fn a_few_days_are_kept_and_a_new_room_displaces_none_of_a_lost_one() {
    let (s, entry) = cloned();
    let five_days = || {
        for _ in 0..5 {
            let_a_day_pass(&s);
            keep_up(&s);
        }
    };
    five_days();
    let kept = backups(&s);
    keep_up(&s);
    assert_eq!((backups(&s), kept.len()), (kept, 4));

    clone_again(&s);
    let init = s.command(&["init"]).output().unwrap();
    assert!(String::from_utf8_lossy(&init.stderr).contains("had a room before"));
    five_days();
    assert_eq!(backups(&s).len(), 8);
    assert!(text(&s.json(&["restore"])["error"]["message"]).contains("name the backup"));

    clone_again(&s);
    s.json(&["restore"]);
    assert_eq!(recalled(&s, "shop"), entry);
}

#[test]
fn what_was_contradicted_since_the_daily_backup_does_not_come_back_trusted() {
    let (s, entry) = cloned();
    keep_up(&s);
    s.as_owner(&["knowledge", "contradict", &entry, "--reason", "There is a bell"]);
    keep_up(&s);
    clone_again(&s);
    s.json(&["restore"]);
    let listed = s.as_owner(&["knowledge", "list", "--state", "contradicted"]);
    assert_eq!(listed["entries"][0]["id"], entry);
}

#[test]
fn a_purge_deletes_the_backups_that_have_the_words_and_no_others() {
    let (s, _) = cloned();
    keep_up(&s);
    let_a_day_pass(&s);
    let without = backups(&s);
    let entry = s.learn("Safe", "The combination is in the drawer");
    keep_up(&s);
    assert_eq!(backups(&s).len(), 2);
    s.owner().purge(vec![entry.parse().unwrap()], None).wait().unwrap();
    assert_eq!(backups(&s), without);
    keep_up(&s);
    assert_eq!(backups(&s).len(), 2);
}

#[test]
fn doctor_says_why_a_backup_failed() {
    let (s, _) = cloned();
    s.write("../.local/state", "A file is in the way");
    keep_up(&s);
    let check = backup_check(&s);
    assert_eq!(check["ok"], false);
    assert!(text(&check["detail"]).contains("cannot write"), "{check}");
}
