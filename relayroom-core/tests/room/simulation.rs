//! A whole room under virtual time: agents, members, CI, wakes and restarts, beside a model of the
//! laws that is checked after every step.
//!
//! `SEEDS=0..1000` chooses the runs, of 1,000 steps each. A failure prints the seed that
//! replays it.

use crate::scene::*;
use relayroom_core::ci::{Attestation, CiCredentials};
use relayroom_core::wake::ClaimWake;
use relayroom_core::{Answer, MessageId};
use std::collections::{BTreeMap, BTreeSet};

const STEPS: usize = 1_000;
const PARTS: [&str; 3] = ["main", "api", "web"];

/// What the laws say of one entry.
#[derive(Default)]
struct Expected {
    state: State,
    voters: BTreeSet<&'static str>,
    mapped: bool,
    blocked_until: Time,
    ledger_rows: usize,
    handed_to: BTreeSet<usize>,
}

#[derive(Default)]
struct Part {
    unread: BTreeSet<MessageId>,
    retractions: BTreeSet<EntryId>,
    wakes: Vec<Time>,
    contradictions: Vec<(Time, EntryId)>,
}

struct Simulation {
    scene: Scene,
    rng: fastrand::Rng,
    reviewer: MemberHandle,
    ci: CiCredentials,
    entries: BTreeMap<EntryId, Expected>,
    parts: [Part; 3],
}

impl Simulation {
    fn run(scene: Scene, seed: u64) {
        scene.lift_limits();
        scene.owner.set(Setting::WakesPerHour, 3).wait().unwrap();
        scene.owner.set(Setting::ContradictionsPerDay, 2).wait().unwrap();
        let reviewer = scene.reviewer("kim");
        let ci = scene.owner.issue_ci_key().wait().unwrap();
        let mut it = Self {
            scene,
            rng: fastrand::Rng::with_seed(seed),
            reviewer,
            ci,
            entries: BTreeMap::new(),
            parts: Default::default(),
        };
        for step in 0..STEPS {
            it.step(step);
            it.check_entries();
        }
        for (part, expected) in it.parts.iter().enumerate() {
            let pages = pages(&it.agent(part), |cursor| {
                InboxRequest { cursor, ..InboxRequest::default() }.into()
            });
            let listed: Vec<_> =
                items(&pages, "messages").map(|message| message["messageId"].clone()).collect();
            assert_eq!(
                json!(listed),
                json!(expected.unread.iter().rev().collect::<Vec<_>>()),
                "mail was lost or doubled"
            );
        }
        assert!(it.scene.owner.project().health().wait().unwrap().iter().all(|check| check.ok));
    }

    fn agent(&self, part: usize) -> AgentHandle {
        self.scene.owner.project().agent(PARTS[part]).unwrap()
    }

    fn step(&mut self, step: usize) {
        let part = self.rng.usize(..PARTS.len());
        let now = self.scene.world.now();
        // Recent entries get most of the attention, so that each meets several signals.
        let entry = self.entries.keys().rev().nth(self.rng.usize(..6)).copied();
        match (self.rng.u8(..24), entry) {
            (0..=2, _) => self.send(part, step),
            (3, _) => self.read_mail(part),
            (4, _) => self.wake(part, now),
            (5, _) => self.scene.pass([MINUTE, MINUTE * 50, DAY * 12][self.rng.usize(..3)]),
            (6, _) if self.rng.u8(..4) == 0 => self.restart(),
            (7, _) if self.rng.u8(..4) == 0 => {
                self.scene.owner.remove_member(name("kim")).wait().unwrap();
                self.reviewer = self.scene.reviewer("kim");
                self.entries.values_mut().for_each(|entry| _ = entry.voters.remove("kim"));
            }
            (8 | 9, _) | (_, None) => {
                let learned = self
                    .agent(part)
                    .learn(LearnRequest::new(Kind::Fact, format!("Rule {step}"), "It holds."))
                    .wait()
                    .unwrap();
                self.entries.insert(learned.id, Expected::default());
                self.hear(part, &learned);
            }
            (10 | 11, Some(id)) => self.vote(id, "kim", self.reviewer.support(vec![id])),
            (12, Some(id)) => self.vote(id, "owner", self.scene.owner.support(vec![id])),
            (13 | 14, Some(id)) => self.attest(id, now),
            (15, Some(id)) => self.remap(id),
            (16 | 17, Some(id)) => self.confirm(id, now),
            (18, Some(id)) => self.contradict(part, id, now),
            (19, Some(id)) if self.rng.bool() => {
                self.scene.owner.retire(vec![id]).wait().unwrap();
                self.expect(id, State::Retired);
            }
            (_, Some(id)) => {
                let recalled =
                    self.agent(part).recall(RecallRequest::new(id.to_string())).wait().unwrap();
                let expected = self.entries.get_mut(&id).unwrap();
                assert_eq!(
                    !recalled.entries.is_empty(),
                    expected.state == State::Trusted,
                    "law 14"
                );
                expected.handed_to.extend(recalled.entries.first().map(|_| part));
                self.hear(part, &recalled);
            }
        }
    }

    /// Every result carries the part's true unread count, and each retraction once.
    fn hear<T>(&mut self, part: usize, answer: &Answer<T>) {
        let told: Vec<_> = answer.retracted.iter().map(|it| it.id).collect();
        assert_eq!(
            BTreeSet::from_iter(told),
            std::mem::take(&mut self.parts[part].retractions),
            "law 15"
        );
        assert_eq!(
            answer.unread as usize,
            self.parts[part].unread.len(),
            "mail was lost or doubled"
        );
    }

    fn expect(&mut self, id: EntryId, state: State) {
        let entry = self.entries.get_mut(&id).unwrap();
        entry.ledger_rows += usize::from(entry.state != state);
        if state == State::Trusted {
            entry
                .handed_to
                .extend((0..PARTS.len()).filter(|&part| self.parts[part].retractions.remove(&id)));
        } else {
            std::mem::take(&mut entry.handed_to)
                .into_iter()
                .for_each(|part| _ = self.parts[part].retractions.insert(id));
        }
        entry.state = state;
    }

    fn check_entries(&self) {
        for (&id, expected) in self.entries.iter().rev().take(6) {
            let rows = self.scene.owner.ledger(Some(id)).wait().unwrap();
            let changes: Vec<_> = rows.iter().filter_map(|row| row.to.as_deref()).collect();
            assert_eq!(
                (changes.len(), *changes.last().unwrap_or(&"candidate")),
                (expected.ledger_rows, expected.state.as_str()),
                "{id}: laws 2 to 13"
            );
        }
    }

    fn send(&mut self, from: usize, step: usize) {
        let to = (from + self.rng.usize(1..PARTS.len())) % PARTS.len();
        for attempt in 0..self.rng.usize(1..3) {
            let sent = self
                .agent(from)
                .send(SendRequest::new("Hi", step.to_string()).to([PARTS[to]]))
                .wait()
                .unwrap();
            assert_eq!(
                self.parts[to].unread.insert(sent.message_id),
                attempt == 0,
                "mail was doubled"
            );
            self.hear(from, &sent);
            if self.rng.u8(..8) == 0 {
                self.restart();
            }
        }
    }

    fn read_mail(&mut self, part: usize) {
        let inbox = self
            .agent(part)
            .inbox(InboxRequest { limit: Some(4), ..InboxRequest::default() })
            .wait()
            .unwrap();
        self.hear(part, &inbox);
        for message in inbox.messages.iter().skip(1) {
            assert!(self.parts[part].unread.remove(&message.message_id));
            let acked = self
                .agent(part)
                .ack(AckRequest { message_id: Some(message.message_id), ..AckRequest::default() })
                .wait()
                .unwrap();
            self.hear(part, &acked);
        }
    }

    fn wake(&mut self, part: usize, now: Time) {
        if self.agent(part).claim_wake(ClaimWake {}).wait().unwrap().ok {
            let Part { wakes, unread, .. } = &mut self.parts[part];
            wakes.push(now);
            assert!(!unread.is_empty());
            assert!(wakes.iter().filter(|&&at| now.since(at) < MINUTE * 60).count() <= 3);
        }
    }

    fn vote<T: Send + 'static>(&mut self, id: EntryId, voter: &'static str, call: Call<T>) {
        call.wait().unwrap();
        let entry = self.entries.get_mut(&id).unwrap();
        entry.voters.insert(voter);
        if entry.state == State::Candidate && entry.voters.len() >= 2 {
            self.expect(id, State::Trusted);
        }
    }

    fn attest(&mut self, id: EntryId, now: Time) {
        let check = ["unit", "lint"][self.rng.usize(..2)];
        let claim = Attestation {
            issued_at: now.to_string(),
            ..Attestation::new(&self.ci, check, "run", Some(id))
        };
        let call = self.scene.room.ci().attest(claim.sign(&self.ci.secret));
        if self.entries[&id].mapped {
            self.vote(id, "ci", call)
        } else {
            assert!(!call.wait().unwrap().counted, "law 5")
        }
    }

    fn remap(&mut self, id: EntryId) {
        let entry = self.entries.get_mut(&id).unwrap();
        let owner = &self.scene.owner;
        for check in ["unit", "lint"] {
            if entry.mapped {
                owner.unmap_check(check, vec![id])
            } else {
                owner.map_check(check, vec![id])
            }
            .wait()
            .unwrap();
        }
        entry.mapped = !entry.mapped;
        entry.voters.remove("ci");
    }

    fn confirm(&mut self, id: EntryId, now: Time) {
        self.scene.owner.confirm(vec![id]).wait().unwrap();
        if self.entries[&id].state == State::Contradicted && self.entries[&id].blocked_until <= now
        {
            self.expect(id, State::Candidate);
        }
        if self.entries[&id].state == State::Candidate {
            self.expect(id, State::Trusted);
        }
    }

    fn contradict(&mut self, part: usize, id: EntryId, now: Time) {
        let recorded =
            self.agent(part).event(EventRequest::contradicting(id, "it failed")).wait().unwrap();
        let earlier = &self.parts[part].contradictions;
        let within = |span| earlier.iter().filter(move |(at, _)| now.since(*at) < span);
        let is_barred =
            self.entries[&id].state == State::Retired || within(DAY * 30).any(|(_, it)| *it == id);
        if recorded.contradiction.as_ref().unwrap().applied {
            assert!(!is_barred, "law 11");
            assert!(within(DAY).count() < 2, "law 11");
            self.parts[part].contradictions.push((now, id));
            self.entries.get_mut(&id).unwrap().blocked_until = now + DAY * 30;
            self.expect(id, State::Contradicted);
        } else {
            assert!(is_barred || within(DAY + DAY / 8).count() >= 2, "law 8");
        }
        self.hear(part, &recorded);
    }

    /// Nothing that a process held in memory survives.
    fn restart(&mut self) {
        let s = &mut self.scene;
        s.store = (s.reopen)();
        s.room = Room::in_world(s.store.clone(), s.world.clone());
        s.owner = s.room.sign_in(&s.owner_key).wait().unwrap();
        self.reviewer = s.owner.project().vouch("kim", Role::Reviewer).wait().unwrap();
    }
}

fn simulate(scene: fn(u64) -> Scene) {
    let seeds = std::env::var("SEEDS").unwrap_or("0..6".into());
    let (first, end) = seeds.split_once("..").expect("SEEDS is a range, such as 0..1000");
    for seed in first.parse::<u64>().unwrap()..end.parse().unwrap() {
        let outcome = std::panic::catch_unwind(|| Simulation::run(scene(seed), seed));
        assert!(outcome.is_ok(), "replay it with SEEDS={seed}..{}", seed + 1);
    }
}

#[test]
fn the_laws_hold_and_no_mail_is_lost_or_doubled() {
    simulate(|seed| if seed % 5 == 0 { Scene::sqlite() } else { Scene::in_memory() });
}

#[test]
#[cfg(feature = "postgres")]
#[ignore = "needs PostgreSQL"]
fn on_postgres() {
    simulate(|_| Scene::postgres());
}
