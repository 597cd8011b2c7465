//! Commands and hubs on a real PostgreSQL. Run them one at a time, under `.ci/postgres`.

use crate::dashboard::{Browser, owner_key};
use crate::kills::{check_room, work};
use crate::real_clients::succeeds;
use crate::sandbox::*;
use crate::served::Served;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::{env, thread, time::Duration};

const PASSWORD: &str = "hunter2";

fn new_url() -> String {
    format!("{}?schema=cli_{}", env::var("TEST_POSTGRES").unwrap(), fastrand::u64(..))
}

fn on_postgres() -> Sandbox {
    let mut s = Sandbox::without_room();
    s.postgres = Some(new_url());
    s.with_room()
}

fn pg_ctl(arguments: &[&str]) {
    succeeds(Command::new(env::var("TEST_POSTGRES_CTL").unwrap()).env_clear().args(arguments));
}

#[test]
#[ignore = "needs PostgreSQL"]
fn two_hubs_notify_once_for_each_item() {
    let s = on_postgres();
    crate::notifying::each_item_notifies_once_through(&s, &[s.serve(), s.serve()]);
}

fn health(hub: &Served) -> u16 {
    hub.request("GET", "/health", &[], "").status
}

/// Its wait is shorter than the time after which a hub looks again without a hint.
fn mail_through_one_ends_a_wait_on_the_other(s: &Sandbox, [one, other]: &[Served; 2]) {
    let api = s.token("api");
    let web = s.token("web");
    let body = fastrand::u64(..).to_string();
    thread::scope(|scope| {
        let wait = scope.spawn(|| other.call(&web, "inbox", json!({ "waitSeconds": 20 })));
        thread::sleep(Duration::from_millis(500));
        let sent = one.call(&api, "send", json!({ "to": "web", "subject": "Hi", "body": body }));
        assert_eq!(sent["delivery"][0]["online"], true);
        for _ in 0..200 {
            thread::sleep(Duration::from_millis(if wait.is_finished() { 0 } else { 50 }));
        }
        assert!(wait.is_finished());
        assert_eq!(wait.join().unwrap()["messages"][0]["body"], body);
    });
}

#[test]
#[ignore = "needs PostgreSQL"]
fn two_hubs_share_waits_presence_limits_and_revocation() {
    let s = on_postgres();
    let hubs = [s.serve(), s.serve()];
    mail_through_one_ends_a_wait_on_the_other(&s, &hubs);

    s.as_owner(&["config", "set", "events-per-minute", "3"]);
    let token = s.token("api");
    let note = |hub: usize| {
        hubs[hub].call(&token, "event", json!({ "type": "note" }))["eventId"].is_string()
    };
    assert_eq!([0, 1, 0, 0, 1].map(note), [true, true, true, false, false]);

    thread::scope(|scope| {
        let wait = scope.spawn(|| hubs[1].try_call(&token, "inbox", json!({ "waitSeconds": 20 })));
        thread::sleep(Duration::from_millis(500));
        s.as_owner(&["part", "revoke", "api"]);
        assert_eq!(
            hubs[0]
                .try_call(&token, "send", json!({ "subject": "x", "body": "x" }))
                .unwrap()
                .status,
            401
        );
        assert_eq!(wait.join().unwrap().unwrap().status, 401);
    });
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_session_works_on_any_hub_and_its_pages_follow_writes_through_another() {
    let s = on_postgres();
    let (token, [one, other]) = (s.token("api"), [s.serve(), s.serve()]);
    let owner = Browser { hub: &other, ..Browser::sign_in(&one, &owner_key(&s)) };
    let (stream, Browser { home, cookie, .. }) =
        (TcpStream::connect(other.address()).unwrap(), &owner);
    write!(&stream, "GET {home}/live HTTP/1.1\r\nhost: localhost\r\ncookie: {cookie}\r\n\r\n")
        .unwrap();
    // Less than the time after which a page looks again unprompted.
    stream.set_read_timeout(Some(Duration::from_secs(4))).unwrap();
    let mut events =
        BufReader::new(stream).lines().map(Result::unwrap).filter(|it| it.starts_with("data:"));
    events.next().unwrap();

    one.call(&token, "send", json!({ "to": "human", "subject": "Across hubs", "body": "x" }));
    events.next().unwrap();
    assert!(owner.get("").body.contains("Across hubs"));
}

#[test]
#[ignore = "needs PostgreSQL"]
fn trust_races_end_as_they_do_on_sqlite() {
    crate::durability::race_for_trust(on_postgres());
}

#[test]
#[ignore = "needs PostgreSQL"]
fn agents_race_through_two_hubs_as_they_do_through_one() {
    let s = on_postgres();
    s.as_owner(&["config", "set", "events-per-minute", "1"]);
    let hubs = [s.serve(), s.serve()];
    let race = |tokens: [&str; 2], tool: &str, arguments: Value| {
        thread::scope(|scope| {
            let hubs = &hubs;
            let arguments = &arguments;
            [0, 1]
                .map(|n| scope.spawn(move || hubs[n].call(tokens[n], tool, arguments.clone())))
                .map(|racer| racer.join().unwrap())
        })
    };
    for round in 0..8 {
        let [a, b] = ["a", "b"].map(|part| s.token(&format!("{part}{round}")));
        let body = format!("Decision: use plan {round}");
        let question = json!({ "to": format!("b{round}"), "subject": "x", "body": body });
        let [first, second] = race([&a, &a], "send", question);
        assert_eq!(first["messageId"], second["messageId"]);
        assert_ne!(first["duplicate"], second["duplicate"]);
        let closes = race([&a, &b], "close", json!({ "threadId": first["threadId"] }));
        assert_eq!(closes.iter().filter(|it| it["extracted"].is_array()).count(), 1);
        let [first, second] =
            race([&a, &b], "learn", json!({ "kind": "fact", "title": "Same", "body": round }));
        assert_eq!(first["id"], second["id"]);
        assert_ne!(first["duplicate"], second["duplicate"]);

        let id = text(&first["id"]);
        let events = thread::scope(|scope| {
            scope.spawn(|| s.as_owner(&["knowledge", "confirm", id]));
            race([&a, &a], "event", json!({ "type": "error", "detail": { "contradicts": id } }))
        });
        assert_eq!(events.iter().filter(|it| it["error"]["code"] == "rate_limited").count(), 1);
        assert_eq!(s.as_owner(&["knowledge", "show", id])["state"], "contradicted");
    }
    check_room(&s, &[]);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn killing_a_hub_beside_another_loses_no_acknowledged_write() {
    let s = on_postgres();
    let _survivor = s.serve();
    crate::kills::kill_and_check(s);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_restart_under_load_loses_nothing_and_the_hubs_recover_unaided() {
    let s = on_postgres();
    s.lift_limits();
    let hubs = [s.serve(), s.serve()];
    let token = s.token("hub");
    let mut acknowledged = Vec::new();
    mail_through_one_ends_a_wait_on_the_other(&s, &hubs);
    for mode in ["immediate", "fast", "immediate"] {
        let contested = s.learn("Contested", &acknowledged.len().to_string());
        let answered = AtomicUsize::new(0);
        let load = |client: usize| {
            work(&format!("{contested} {client}"), &contested, |tool, arguments| {
                let reply = hubs[client % 2].try_call(&token, tool, arguments).unwrap();
                answered.fetch_add(1, Relaxed);
                (reply.status != 503)
                    .then(|| reply.tool_result())
                    .filter(|it| it["error"]["code"] != "storage")
            })
        };
        thread::scope(|scope| {
            let clients: Vec<_> = (0..8).map(|client| scope.spawn(move || load(client))).collect();
            eventually(|| answered.load(Relaxed) > 200);
            pg_ctl(&["stop", "-m", mode]);
            acknowledged.extend(clients.into_iter().flat_map(|client| client.join().unwrap()));
        });
        let away =
            (hubs.each_ref().map(health), hubs[0].try_call(&token, "whoami", json!({})).unwrap());
        pg_ctl(&["start"]);
        assert_eq!((away.0, away.1.status), ([503; 2], 503));
        assert!(away.1.body.contains("database cannot be reached"), "{}", away.1.body);
        eventually(|| hubs.each_ref().map(health) == [200; 2]);
    }
    check_room(&s, &acknowledged);
    mail_through_one_ends_a_wait_on_the_other(&s, &hubs);
    assert!(!std::fs::read_to_string(s.home.join("log")).unwrap().contains(PASSWORD));
}

#[test]
#[ignore = "needs PostgreSQL"]
fn tls_checks_the_certificate_and_no_output_holds_the_password() {
    let s = on_postgres();
    let url = s.postgres.clone().unwrap();
    let folder = env::var("TEST_POSTGRES_DATA").unwrap();
    let by_name = url.replace("127.0.0.1", "localhost");
    for (db, expected) in [
        (url.clone(), "no damage found"),
        (format!("{by_name}&sslrootcert={folder}/ca.pem"), "no damage found"),
        (format!("{url}&sslrootcert={folder}/ca.pem"), "not valid for name"),
        (format!("{by_name}&sslmode=require"), "UnknownIssuer"),
        (url.replace(PASSWORD, "hunter2x"), "password authentication failed"),
        (url.replace("schema=", "schema=other"), "there is no room at postgres://tester@"),
        (url.replace("postgres:", "postgre:"), "expected a URL like"),
    ] {
        let output = s.command(&["doctor", "--db", &db]).output().unwrap();
        let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(said.contains(expected), "{said}");
        assert!(!said.contains(PASSWORD), "{said}");
    }
    std::fs::copy(format!("{folder}/ca.pem"), s.repo.join("ca.pem")).unwrap();
    s.json(&["connect", "claude", "--db", &format!("{by_name}&sslrootcert=ca.pem")]);
    let mut elsewhere = s.command(&["whoami", "--json"]);
    assert_eq!(json_of(elsewhere.current_dir(s.worktree("web")))["part"], "web");

    let mut whoami = s.command(&["whoami", "--json", "--db", &url.replace(":hunter2", "")]);
    assert_eq!(json_of(whoami.env("PGPASSWORD", PASSWORD))["part"], "main");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_project_moves_there_and_back_and_a_purge_leaves_no_trace_in_its_tables() {
    let mut s = Sandbox::new();
    let url = new_url();
    let secret = format!("canary{}", fastrand::u64(..));
    let id = s.learn("Leak", &secret);
    assert!(s.as_owner(&["copy", "--to", &url])["rows"].as_u64() > Some(5));
    assert_eq!(s.as_owner(&["copy", "--to", &url])["error"]["code"], "conflict");

    s.postgres = Some(url);
    let tables = format!("{}/data/base", env::var("TEST_POSTGRES_DATA").unwrap());
    let is_on_disk = || {
        pg_ctl(&["restart"]);
        s.program("grep").args(["-rq", &secret, &tables]).status().unwrap().success()
    };
    assert!(is_on_disk());
    // A rewrite would keep the text for this reader's sake.
    let mut reader = s.program("psql");
    reader.args(["-Xqt", &env::var("TEST_POSTGRES").unwrap()]).stdout(Stdio::piped());
    for sql in ["BEGIN ISOLATION LEVEL REPEATABLE READ", "SELECT 1", "SELECT pg_sleep(3)"] {
        reader.args(["-c", sql]);
    }
    let mut reader = reader.spawn().unwrap();
    reader.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    assert_eq!(s.as_owner(&["knowledge", "purge", &id])["entries"], json!([id]));
    assert!(reader.wait().unwrap().success());
    assert!(!is_on_disk());
    s.as_owner(&["copy", "--to", "../back.db"]);
    assert_eq!(s.as_owner(&["ledger", "--db", "../back.db"]), s.as_owner(&["ledger"]));
}

#[test]
#[ignore = "needs PostgreSQL"]
fn connected_clients_follow_a_move_and_need_no_password_in_their_environment() {
    let url = new_url().replace(":hunter2", "");
    crate::moving::every_binding_follows_a_move(&Sandbox::new(), &url, PASSWORD);
}
