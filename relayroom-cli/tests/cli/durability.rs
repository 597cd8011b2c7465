//! Real processes that race, are killed, and run out of disk.

use crate::real_clients::succeeds;
use crate::sandbox::*;
use std::{collections::HashSet, fs, thread};

pub(crate) fn is_sound(s: &Sandbox) -> bool {
    let checks = s.json(&["doctor"])["checks"].take();
    checks
        .as_array()
        .unwrap()
        .iter()
        .filter(|it| it["ok"] == true && (it["name"] == "storage" || it["name"] == "ledger"))
        .count()
        == 2
}

/// Starts the commands together.
fn race<const N: usize>(s: &Sandbox, lines: [String; N]) -> [Value; N] {
    thread::scope(|scope| {
        lines
            .map(|line| scope.spawn(move || s.json(&line.split(' ').collect::<Vec<_>>())))
            .map(|racer| racer.join().unwrap())
    })
}

#[test]
fn each_acknowledged_message_is_there_once_although_senders_are_killed() {
    let s = Sandbox::new();
    s.lift_limits();
    let send_until_killed = |sender: usize| {
        let mut server = s.server(&format!("p{sender}"));
        let mut acknowledged = Vec::new();
        for n in 0..200 {
            let body = format!("{sender}-{n}");
            server.begin_call("send", json!({ "subject": "Load", "body": body })).unwrap();
            if sender.is_multiple_of(2) && n == 5 + 9 * sender {
                thread::sleep(std::time::Duration::from_micros(700 * sender as u64));
                server.child.kill().unwrap();
                break;
            }
            assert!(server.finish_call().unwrap()["messageId"].is_string());
            acknowledged.push(body);
        }
        acknowledged
    };
    let acknowledged: Vec<_> = thread::scope(|scope| {
        let senders: Vec<_> =
            (0..20).map(|sender| scope.spawn(move || send_until_killed(sender))).collect();
        senders.into_iter().flat_map(|sender| sender.join().unwrap()).collect()
    });
    let stored = s.whole_inbox("body");
    let distinct: HashSet<_> = stored.iter().map(text).collect();
    assert_eq!(distinct.len(), stored.len());
    assert!(acknowledged.iter().all(|body| distinct.contains(body.as_str())));
    assert_eq!(s.json(&["whoami"])["unread"], stored.len());
    assert!(is_sound(&s));
}

#[test]
fn trust_cannot_be_raced_across_processes() {
    race_for_trust(Sandbox::new());
}

pub(crate) fn race_for_trust(s: Sandbox) {
    for reviewer in ["kim", "lee"] {
        s.write(
            &format!("../{reviewer}"),
            text(&s.as_owner(&["member", "add", reviewer, "--role", "reviewer"])["key"]),
        );
    }
    s.as_owner(&["config", "set", "events-per-minute", "1"]);
    for round in 0..8 {
        let id = s.learn(&format!("Contested {round}"), "x");
        let part = format!("p{round}");
        race(
            &s,
            [
                format!("knowledge confirm {id} --key-file ../key"),
                format!("knowledge contradict {id} --reason x --key-file ../kim"),
            ],
        );
        assert_eq!(s.as_owner(&["knowledge", "show", &id])["state"], "contradicted");

        let id = s.learn(&format!("Supported {round}"), "x");
        s.as_owner(&["knowledge", "support", &id]);
        race(
            &s,
            ["kim", "lee"]
                .map(|reviewer| format!("knowledge support {id} --key-file ../{reviewer}")),
        );
        assert_eq!(s.as_owner(&["ledger", "--entry", &id])["rows"].as_array().unwrap().len(), 1);

        s.json(&["part", "add", &part]);
        let thread = s.json(&[
            "send",
            "--to",
            &part,
            "--subject",
            "x",
            &format!("Decision: use plan {round}"),
        ])["threadId"]
            .take();
        let closes = race(
            &s,
            ["main", &part].map(|closer| format!("close {} --part {closer}", text(&thread))),
        );
        assert_eq!(closes.iter().filter(|it| it["extracted"].is_array()).count(), 1);

        let [first, second] = race(
            &s,
            ["main", &part]
                .map(|writer| format!("learn --kind fact --title Same{round} x --part {writer}")),
        );
        assert_eq!(first["id"], second["id"]);
        assert_ne!(first["duplicate"], second["duplicate"]);

        let events = race(&s, [(); 3].map(|()| format!("event note --part {part}")));
        assert_eq!(events.iter().filter(|it| it["error"]["code"] == "rate_limited").count(), 2);
    }
    assert!(is_sound(&s));
}

#[test]
fn a_damaged_room_gets_a_clear_message_and_is_left_as_it_was() {
    let s = Sandbox::new();
    let whole = fs::read(s.db()).unwrap();
    let scrambled = [&whole[..4096], &vec![0x5a; whole.len() - 4096]].concat();
    for damaged in [&whole[..whole.len() / 3], &scrambled, b"Just some notes.", b""] {
        fs::write(s.db(), damaged).unwrap();
        let refusal = s.json(&["send", "--to", "human", "--subject", "x", "x"]);
        assert!(
            ["is damaged", "is not a RelayRoom room"]
                .iter()
                .any(|it| text(&refusal["error"]["message"]).contains(it)),
            "{refusal}"
        );
        assert!(fs::read(s.db()).unwrap() == damaged);
    }
}

#[test]
#[ignore = "needs root, to mount a small disk"]
fn a_full_or_read_only_disk_refuses_a_write_and_all_is_well_once_it_is_mended() {
    let script = r#"
        mkdir disk && mount -t tmpfs -o size=2m none disk && export RELAYROOM_DB=disk/room.db
        send() { relayroom send --to human --subject "$1" x 2>&1; }
        relayroom init && send first
        cat /dev/zero >disk/filler || true
        send refused | grep 'error: .*disk'
        rm disk/filler && mount -o remount,ro disk
        send refused | grep -E 'error: .*(read-only|permissions)'
        mount -o remount,rw disk && send second && relayroom doctor
        [ "$(relayroom threads | grep -cE 'first|second|refused')" = 2 ]"#;
    succeeds(Sandbox::without_room().program("unshare").args(["--mount", "sh", "-exc", script]));
}
