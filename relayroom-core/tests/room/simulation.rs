//! A whole room under virtual time: agents, members, CI, tasks, wakes and restarts, with twins,
//! revisions, disputes and purges, beside a model of the laws that is checked after every step.
//!
//! `SEEDS=0..1000` chooses the runs, of 1,000 steps each. A failure prints the seed that
//! replays it.

mod tasks;

use crate::scene::*;
use relayroom_core::ci::{Attestation, CiCredentials};
use relayroom_core::wake::ClaimWake;
use relayroom_core::{Answer, MessageId};
use std::collections::{BTreeMap, BTreeSet};

const STEPS: usize = 1_000;
const PARTS: [&str; 3] = ["main", "api", "web"];

/// They differ only in signs, so none is another's twin.
const FOLDERS: [&str; 3] = ["/build", "./build", "../build"];
const PART_LIMIT: u32 = 2;
const PROJECT_LIMIT: u32 = 4;
/// A rate limit may refuse for an eighth of its period too long.
const LONG_DAY: Duration = Duration::from_secs(27 * 60 * 60);

/// What a text says. Entries that say the same are twins.
#[derive(Clone, Copy, Default, PartialEq)]
struct Meaning {
    rule: usize,
    folder: &'static str,
}

/// What the laws say of one entry.
#[derive(Default)]
struct Expected {
    meaning: Meaning,
    title: String,
    body: String,
    /// The part that wrote it, unless the owner did.
    writer: Option<usize>,
    predecessor: Option<EntryId>,
    /// The same for all entries that descend from one, or that replaced its twin.
    line: usize,
    state: State,
    was_trusted: bool,
    disputed: bool,
    purged: bool,
    voters: BTreeSet<&'static str>,
    mapped: bool,
    blocked_until: Time,
    ledger_rows: usize,
    handed_to: BTreeSet<usize>,
}

impl Expected {
    fn is_live(&self) -> bool {
        matches!(self.state, State::Candidate | State::Trusted)
    }
}

#[derive(Default)]
struct Part {
    unread: BTreeSet<MessageId>,
    /// Each with whether it may wake the part.
    unseen: BTreeMap<MessageId, bool>,
    note: Option<String>,
    retractions: BTreeSet<EntryId>,
    wakes: Vec<Time>,
    contradictions: Vec<(Time, EntryId)>,
}

impl Part {
    fn receive(&mut self, message: MessageId, wakes: bool) {
        assert!(self.unread.insert(message), "mail was doubled");
        self.unseen.insert(message, wakes);
    }
}

struct Simulation {
    scene: Scene,
    rng: fastrand::Rng,
    reviewer: MemberHandle,
    ci: CiCredentials,
    entries: BTreeMap<EntryId, Expected>,
    parts: [Part; 3],
    tasks: tasks::Tasks,
    /// When the project's budget paid for a contradiction.
    losses: Vec<Time>,
}

impl Simulation {
    fn run(scene: Scene, seed: u64) {
        scene.lift_limits();
        scene.owner.set(Setting::WakesPerHour, 3).wait().unwrap();
        scene.owner.set(Setting::ContradictionsPerDay, PART_LIMIT).wait().unwrap();
        scene.owner.set(Setting::ProjectContradictionsPerDay, PROJECT_LIMIT).wait().unwrap();
        let reviewer = scene.reviewer("kim");
        let ci = scene.owner.issue_ci_key().wait().unwrap();
        let mut it = Self {
            scene,
            rng: fastrand::Rng::with_seed(seed),
            reviewer,
            ci,
            entries: BTreeMap::new(),
            parts: Default::default(),
            tasks: Default::default(),
            losses: Vec::new(),
        };
        for step in 0..STEPS {
            it.step(step);
            it.check_entries(if step % 100 == 99 { usize::MAX } else { 8 });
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
        match (self.rng.u8(..36), entry) {
            (32.., _) => self.work(part, step),
            (0..=2, _) => self.send(part, step),
            (3, _) => self.read_mail(part),
            (4, _) => self.wake(part, now),
            (5, _) => {
                let time = [MINUTE, MINUTE * 50, DAY * 12][self.rng.usize(..3)];
                self.pass(time);
            }
            (6, _) if self.rng.u8(..4) == 0 => self.restart(),
            (7, _) if self.rng.u8(..4) == 0 => {
                self.scene.owner.remove_member(name("kim")).wait().unwrap();
                self.reviewer = self.scene.reviewer("kim");
                self.entries.values_mut().for_each(|entry| _ = entry.voters.remove("kim"));
            }
            (8 | 9, _) | (_, None) => {
                let entry = self.new_text(Meaning { rule: step, folder: FOLDERS[0] });
                self.learn(part, Expected { line: step, ..entry });
            }
            (10 | 11, Some(id)) => self.vote(id, "kim", self.reviewer.support(vec![id])),
            (12, Some(id)) => self.vote(id, "owner", self.scene.owner.support(vec![id])),
            (13 | 14, Some(id)) => self.attest(id, now),
            (15, Some(id)) => self.remap(id),
            (16..=18, Some(id)) => self.confirm(id, now),
            (19, Some(id)) => self.contradict(part, id, now),
            (20, _) if self.rng.u8(..3) == 0 => self.loop_over_entries(now),
            (21, Some(id)) if self.rng.bool() => self.retire(id),
            (22 | 23, Some(id)) if !self.is_barred(self.entries[&id].meaning) => {
                let twin = self.new_text(self.entries[&id].meaning);
                self.learn(part, Expected { line: step, ..twin });
            }
            (24 | 25, Some(id)) => self.revise(id),
            (26, Some(id)) => self.clear_dispute(id),
            (27, Some(id)) if self.rng.u8(..3) == 0 => self.purge(part, id),
            (_, Some(id)) => {
                let recalled =
                    self.agent(part).recall(RecallRequest::new(id.to_string())).wait().unwrap();
                let expected = self.entries.get_mut(&id).unwrap();
                assert_eq!(
                    !recalled.entries.is_empty(),
                    expected.state == State::Trusted,
                    "law 14"
                );
                assert!(recalled.entries.iter().all(|it| it.disputed == expected.disputed));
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
        assert_eq!(answer.new as usize, self.parts[part].unseen.len());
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
        entry.was_trusted |= state == State::Trusted;
        entry.disputed &= entry.is_live();
    }

    fn ids(&self, test: impl Fn(&Expected) -> bool) -> Vec<EntryId> {
        self.entries.iter().filter(|(_, entry)| test(entry)).map(|(&id, _)| id).collect()
    }

    /// The entry and its twins, without those that are retired.
    fn twins(&self, id: EntryId) -> Vec<EntryId> {
        let meaning = self.entries[&id].meaning;
        self.ids(|it| it.meaning == meaning && it.state != State::Retired)
    }

    fn is_barred(&self, meaning: Meaning) -> bool {
        self.entries.values().any(|it| it.meaning == meaning && it.purged)
    }

    /// A candidate whose spelling no entry has yet.
    fn new_text(&mut self, meaning: Meaning) -> Expected {
        let twins = || self.entries.values().filter(|it| it.meaning == meaning);
        Expected {
            meaning,
            title: format!("{} {}", ["Rule", "RULE"][self.rng.usize(..2)], meaning.rule),
            body: format!("Remove {} first{}", meaning.folder, "!".repeat(twins().count())),
            blocked_until: twins().map(|it| it.blocked_until).max().unwrap_or_default(),
            ..Expected::default()
        }
    }

    fn learn(&mut self, part: usize, entry: Expected) {
        let request = LearnRequest::new(Kind::Fact, &entry.title, &entry.body);
        let learned = self.agent(part).learn(request).wait().unwrap();
        assert!(!learned.duplicate, "law 12");
        self.entries.insert(learned.id, Expected { writer: Some(part), ..entry });
        self.hear(part, &learned);
    }

    fn revise(&mut self, id: EntryId) {
        let Expected { meaning, line, purged, .. } = self.entries[&id];
        let meaning = Meaning { folder: self.rng.choice(FOLDERS).unwrap(), ..meaning };
        if purged || self.is_barred(meaning) {
            return;
        }
        let entry = Expected { predecessor: Some(id), line, ..self.new_text(meaning) };
        let revision = Revision { title: Some(entry.title.clone()), ..rewording(&entry.body) };
        self.entries.insert(self.scene.owner.revise(id, revision).wait().unwrap().id, entry);
    }

    fn promote(&mut self, id: EntryId) {
        let Expected { meaning, line, predecessor, .. } = self.entries[&id];
        let mut replaced = self.ids(|it| it.line == line && it.was_trusted);
        replaced.extend(std::iter::successors(predecessor, |id| self.entries[id].predecessor));
        replaced.retain(|&older| older != id && self.entries[&older].state != State::Retired);

        let outdated: Vec<_> = replaced.iter().map(|older| self.entries[older].meaning).collect();
        let twins = self.ids(|it| {
            it.state == State::Trusted && it.meaning != meaning && outdated.contains(&it.meaning)
        });
        for older in replaced.into_iter().chain(twins) {
            self.expect(older, State::Retired);
            let joined = self.entries[&older].line;
            self.entries.values_mut().filter(|it| it.line == joined).for_each(|it| it.line = line);
        }
        self.expect(id, State::Trusted);
    }

    fn retire(&mut self, id: EntryId) {
        self.scene.owner.retire(vec![id]).wait().unwrap();
        let Expected { meaning, state, .. } = self.entries[&id];
        if state == State::Trusted {
            for twin in self.ids(|it| it.meaning == meaning && it.state == State::Trusted) {
                self.expect(twin, State::Retired);
            }
        }
        self.expect(id, State::Retired);
    }

    fn clear_dispute(&mut self, id: EntryId) {
        self.reviewer.clear_dispute(vec![id]).wait().unwrap();
        if self.entries[&id].disputed {
            for twin in self.twins(id) {
                self.entries.get_mut(&twin).unwrap().disputed = false;
            }
        }
    }

    /// Only the entry is erased, and its words cannot be written again.
    fn purge(&mut self, part: usize, id: EntryId) {
        self.scene.owner.purge(vec![id], None).wait().unwrap();
        self.expect(id, State::Retired);
        let entry = self.entries.get_mut(&id).unwrap();
        entry.purged = true;
        let request = LearnRequest::new(Kind::Fact, &entry.title, &entry.body);
        let again = self.agent(part).learn(request).wait().unwrap();
        assert_eq!((again.duplicate, again.validation_state), (true, State::Retired));
        self.hear(part, &again);
    }

    /// Compares so many of the newest entries with the model.
    fn check_entries(&self, count: usize) {
        let now = self.scene.world.now();
        let filter = EntryFilter { limit: Some(count), ..EntryFilter::default() };
        let stored = self.scene.owner.entries(filter).wait().unwrap();
        assert_eq!(stored.len(), self.entries.len().min(count));
        let mut trusted_lines = BTreeSet::new();
        for entry in stored {
            let (id, expected) = (entry.id, &self.entries[&entry.id]);
            let body = if expected.purged { "" } else { &expected.body };
            assert_eq!(entry.body, body, "{id}: a purge erases what it was asked to");
            if entry.state == State::Trusted {
                assert!(expected.blocked_until <= now, "{id}: twins fall together");
                assert!(trusted_lines.insert(expected.line), "{id}: one live successor");
            }
            assert_eq!(entry.disputed, expected.disputed, "{id}: a report past a limit is kept");
            assert_eq!(entry.state, expected.state, "{id}: laws 2 to 12");

            let rows = self.scene.owner.ledger(Some(id)).wait().unwrap();
            let changes: Vec<_> = rows.iter().filter_map(|row| row.to.as_deref()).collect();
            assert_eq!(
                (changes.len(), *changes.last().unwrap_or(&"candidate")),
                (expected.ledger_rows, expected.state.as_str()),
                "{id}: law 13"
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
            self.parts[to].unseen.insert(sent.message_id, true);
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
        for message in &inbox.messages {
            assert_eq!(message.new, self.parts[part].unseen.remove(&message.message_id).is_some());
        }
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
            let Part { wakes, unseen, .. } = &mut self.parts[part];
            wakes.push(now);
            assert!(unseen.values().any(|&wakes| wakes), "an fyi wakes nobody");
            assert!(wakes.iter().filter(|&&at| now.since(at) < MINUTE * 60).count() <= 3);
        }
    }

    fn vote<T: Send + 'static>(&mut self, id: EntryId, voter: &'static str, call: Call<T>) {
        call.wait().unwrap();
        self.count_vote(id, voter);
    }

    fn count_vote(&mut self, id: EntryId, voter: &'static str) {
        let entry = self.entries.get_mut(&id).unwrap();
        entry.voters.insert(voter);
        let is_blocked = entry.blocked_until > self.scene.world.now();
        if entry.state == State::Candidate && entry.voters.len() >= 2 && !is_blocked {
            self.promote(id);
        }
    }

    fn attest(&mut self, id: EntryId, now: Time) {
        let check = ["unit", "lint"][self.rng.usize(..2)];
        let claim = Attestation {
            issued_at: now.to_string(),
            ..Attestation::new(&self.ci, check, "run", Some(id))
        };
        let attested = self.scene.room.ci().attest(claim.sign(&self.ci.secret)).wait().unwrap();
        let entry = &self.entries[&id];
        assert_eq!(attested.counted, entry.mapped && entry.is_live(), "laws 5 and 9");
        if entry.mapped {
            self.count_vote(id, "ci");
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
        if self.entries[&id].blocked_until > now {
            return;
        }
        if self.entries[&id].state == State::Contradicted {
            self.expect(id, State::Candidate);
        }
        if self.entries[&id].state == State::Candidate {
            self.promote(id);
        }
    }

    /// An agent reports one entry after another, under any part's name.
    fn loop_over_entries(&mut self, now: Time) {
        for id in self.ids(Expected::is_live).into_iter().rev().take(7) {
            let part = self.rng.usize(..PARTS.len());
            self.contradict(part, id, now);
        }
    }

    fn contradict(&mut self, part: usize, id: EntryId, now: Time) {
        let recorded =
            self.agent(part).event(EventRequest::contradicting(id, "it failed")).wait().unwrap();
        let twins = self.twins(id);
        let is_loss = twins
            .iter()
            .map(|twin| &self.entries[twin])
            .any(|it| it.state == State::Trusted || (it.is_live() && it.writer != Some(part)));
        let earlier = &self.parts[part].contradictions;
        let within = |span| earlier.iter().filter(move |(at, _)| now.since(*at) < span);
        let is_at_limit = |span| {
            let losses = self.losses.iter().filter(|&&at| now.since(at) < span).count();
            within(span).count() >= PART_LIMIT as usize
                || (is_loss && losses >= PROJECT_LIMIT as usize)
        };
        let is_void =
            self.entries[&id].state == State::Retired || within(DAY * 30).any(|(_, it)| *it == id);

        if recorded.contradiction.as_ref().unwrap().applied {
            assert!(!is_void && !is_at_limit(DAY), "law 11");
            self.parts[part].contradictions.push((now, id));
            self.losses.extend(is_loss.then_some(now));
            for twin in twins {
                self.entries.get_mut(&twin).unwrap().blocked_until = now + DAY * 30;
                if twin == id || self.entries[&twin].state == State::Trusted {
                    self.expect(twin, State::Contradicted);
                }
            }
        } else if !is_void {
            assert!(is_at_limit(LONG_DAY), "law 8");
            for twin in twins {
                let entry = self.entries.get_mut(&twin).unwrap();
                entry.disputed = entry.is_live();
            }
        }
        self.check_entries(8);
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

fn simulate(usual_seeds: &str, scene: fn(u64) -> Scene) {
    let seeds = std::env::var("SEEDS").unwrap_or(usual_seeds.into());
    let (first, end) = seeds.split_once("..").expect("SEEDS is a range, such as 0..1000");
    for seed in first.parse::<u64>().unwrap()..end.parse().unwrap() {
        let outcome = std::panic::catch_unwind(|| Simulation::run(scene(seed), seed));
        assert!(outcome.is_ok(), "replay it with SEEDS={seed}..{}", seed + 1);
    }
}

#[test]
fn the_laws_hold_and_no_mail_is_lost_or_doubled() {
    simulate("0..3", |seed| if seed % 5 == 0 { Scene::sqlite() } else { Scene::in_memory() });
}

#[test]
#[cfg(feature = "postgres")]
#[ignore = "needs PostgreSQL"]
fn on_postgres() {
    simulate("0..1", |_| Scene::postgres());
}
