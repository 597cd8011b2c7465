//! A hub, two stdio servers and an owner's command work on one room, and each is killed at a
//! moment of its own. Then the room is opened again and checked. `KILLS=1000` is the long form.

use crate::sandbox::*;
use relayroom_core::knowledge::State;
use relayroom_core::{Agent, MemberHandle, mail::ShowRequest};
use std::process::{Child, Stdio};
use std::{thread, time::Duration};

const VICTIMS: usize = 4;

/// A write that was answered, and so must be there.
#[derive(Debug)]
pub(crate) enum Acknowledged {
    Sent { thread: String, body: String },
    Learned(String),
    Contradicted(String),
    Confirmed(String),
}

impl Acknowledged {
    fn check(&self, owner: &MemberHandle) {
        let entry = |id: &str| owner.entry(id.parse().unwrap()).wait().unwrap().entry;
        let holds = match self {
            Self::Sent { thread, body } => {
                let shown = owner.as_human().show(ShowRequest::new(thread.parse().unwrap()));
                matches!(&shown.wait().unwrap().messages[..], [only] if only.body == *body)
            }
            Self::Learned(id) => entry(id).state != State::Retired,
            Self::Contradicted(id) => entry(id).state == State::Contradicted,
            Self::Confirmed(id) => entry(id).state != State::Candidate,
        };
        assert!(holds, "{self:?}");
    }
}

/// Writes until a call gets no answer. It contradicts `contested`, which an owner is confirming.
pub(crate) fn work(
    label: &str,
    contested: &str,
    mut call: impl FnMut(&str, Value) -> Option<Value>,
) -> Vec<Acknowledged> {
    let write = |n: usize| {
        let body = format!("{label} {n}");
        Some(match n % 5 {
            1 => {
                let learned =
                    call("learn", json!({ "kind": "fact", "title": "Load", "body": body }))?;
                Acknowledged::Learned(text(&learned["id"]).into())
            }
            3 => {
                let event = call(
                    "event",
                    json!({ "type": "error", "detail": { "contradicts": contested } }),
                )?;
                assert!(event["eventId"].is_string(), "{event}");
                Acknowledged::Contradicted(contested.into())
            }
            _ => {
                let sent = call("send", json!({ "subject": "Load", "body": body }))?;
                Acknowledged::Sent { thread: text(&sent["threadId"]).into(), body }
            }
        })
    };
    (0..100_000).map_while(write).collect()
}

fn kill(s: &Sandbox, victim: u32) {
    s.program("sh").args(["-c", &format!("kill -9 {victim}")]).status().unwrap();
}

/// Every write is there, none twice, and the room accounts for itself.
pub(crate) fn check_room(s: &Sandbox, acknowledged: &[Acknowledged]) {
    let owner = s.owner();
    acknowledged.iter().for_each(|write| write.check(&owner));
    let health = owner.project().health().wait().unwrap();
    assert!(health.iter().all(|check| check.ok), "{health:?}");
}

/// `slowness` stretches the time for which each victim lives.
fn round(s: &Sandbox, token: &str, number: u64, slowness: u32) -> Vec<Acknowledged> {
    let mut rng = fastrand::Rng::with_seed(number);
    let contested = &s.learn("Contested", &number.to_string());
    let hub = s.serve();
    let servers = ["api", "web"].map(|part| s.server(part));
    let mut confirm = s.command(&["knowledge", "confirm", contested, "--key-file", "../key"]);
    let mut confirming: Child =
        confirm.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    let victims: [_; VICTIMS] =
        [&hub.child, &servers[0].child, &servers[1].child, &confirming].map(Child::id);

    let mut acknowledged: Vec<_> = thread::scope(|scope| {
        for (victim, longest) in victims.into_iter().zip([150_000, 100_000, 100_000, 25_000]) {
            let life = Duration::from_micros(rng.u64(..longest)) * slowness;
            scope.spawn(move || (thread::sleep(life), kill(s, victim)));
        }
        let over_http = [0, 1, 2].map(|client| {
            let call = |tool: &str, arguments| {
                Some(hub.try_call(token, tool, arguments).ok()?.tool_result())
            };
            scope.spawn(move || work(&format!("{number} {client}"), contested, call))
        });
        let over_stdio = servers.map(|mut server| {
            scope.spawn(move || {
                work(&format!("{number} {}", server.child.id()), contested, |tool, arguments| {
                    server.call(tool, arguments).ok()
                })
            })
        });
        over_http.into_iter().chain(over_stdio).flat_map(|worker| worker.join().unwrap()).collect()
    });
    acknowledged.extend(
        confirming.wait().unwrap().success().then(|| Acknowledged::Confirmed(contested.clone())),
    );
    acknowledged
}

#[test]
fn no_kill_loses_an_acknowledged_write_or_breaks_a_law() {
    kill_and_check(Sandbox::new());
}

pub(crate) fn kill_and_check(s: Sandbox) {
    s.lift_limits();
    let kills: usize = std::env::var("KILLS").map_or(40, |kills| kills.parse().unwrap());
    let token = s.token("hub");
    let mut all = Vec::new();
    let mut slowness = 1;
    for number in 0..kills.div_ceil(VICTIMS) as u64 {
        let acknowledged = round(&s, &token, number, slowness);
        // On a busy machine the victims die before they have written.
        if acknowledged.len() < VICTIMS {
            slowness = (slowness * 2).min(64);
        }
        check_room(&s, &acknowledged);
        all.extend(acknowledged);
    }
    check_room(&s, &all);
    let mut bodies = s.whole_inbox("body");
    let stored = bodies.len();
    bodies.sort_by_key(Value::to_string);
    bodies.dedup();
    assert!(all.len() > kills / VICTIMS);
    assert_eq!(bodies.len(), stored);
    assert_eq!(s.json(&["whoami"])["unread"], stored);
    println!("{kills} kills, {} acknowledged writes", all.len());
}
