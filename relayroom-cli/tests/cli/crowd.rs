//! Conversations come and go at random in several worktrees, beside a person's commands. After each
//! step, every live one must have been told exactly what is its own.

use crate::client::Client;
use crate::conversations::{mail, roster, trusted, with_peer};
use crate::sandbox::*;
use std::collections::BTreeSet;
use std::path::PathBuf;

const STEPS: usize = 60;
const MAX_LIVE: usize = 5;

struct Live {
    client: Client,
    worktree: usize,
    part: String,
    /// The trusted entries in its context.
    given: BTreeSet<String>,
}

struct Crowd {
    s: Sandbox,
    random: u64,
    /// Each one's name and folder.
    worktrees: Vec<(&'static str, PathBuf)>,
    live: Vec<Live>,
    trusted: Vec<String>,
    counter: usize,
}

impl Crowd {
    fn below(&mut self, bound: usize) -> usize {
        self.random = self.random.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (self.random >> 33) as usize % bound
    }

    fn fresh(&mut self, prefix: &str) -> String {
        self.counter += 1;
        format!("{prefix}{}", self.counter)
    }

    /// The first of a worktree's names that no live conversation has.
    fn free_name(&self, worktree: usize) -> String {
        let first = self.worktrees[worktree].0;
        let mut names = [first.into()].into_iter().chain((2..).map(|n| format!("{first}-{n}")));
        names.find(|name| self.live.iter().all(|it| it.part != *name)).unwrap()
    }

    fn launch(&mut self, worktree: usize, id: &str, source: &str, part: String) -> &mut Live {
        let mut client = self.s.client("claude", &self.worktrees[worktree].1, id, source);
        assert!(client.briefing.contains(&format!("the part \"{part}\"")), "{}", client.briefing);
        assert_eq!(client.part(), part);
        let given = self.named_in(&client.briefing);
        self.live.push(Live { client, worktree, part, given });
        self.live.last_mut().unwrap()
    }

    fn named_in(&self, told: &str) -> BTreeSet<String> {
        self.trusted.iter().filter(|id| told.contains(*id)).cloned().collect()
    }

    fn start(&mut self) {
        let (worktree, id) = (self.below(self.worktrees.len()), self.fresh("c"));
        self.launch(worktree, &id, "startup", self.free_name(worktree));
    }

    fn fork(&mut self, at: usize) {
        let Live { worktree, ref given, .. } = self.live[at];
        let history = given.clone();
        let id = self.fresh("c");
        let transcript = self.s.home.join(&id);
        std::fs::write(&transcript, json!({ "content": history }).to_string()).unwrap();
        let fork = self.launch(worktree, &id, "startup", self.free_name(worktree));
        fork.client
            .hook("SessionStart", json!({ "source": "fork", "transcript_path": transcript }));
        fork.given.extend(history);
    }

    fn clear(&mut self, at: usize) {
        let id = self.fresh("c");
        self.live[at].client.begin(&id, "clear");
        self.live[at].given = self.named_in(&self.live[at].client.briefing);
    }

    fn restart(&mut self, at: usize) {
        let Live { client, worktree, part, given } = self.live.remove(at);
        let id = client.id.clone();
        drop(client);
        self.launch(worktree, &id, "resume", part).given.extend(given);
    }

    fn learn(&mut self, at: usize) {
        let title = self.fresh("word");
        let id = trusted(&self.s, &title);
        let recalled = self.live[at].client.call("recall", json!({ "query": id }));
        assert_eq!(recalled["entries"][0]["id"], id);
        self.live[at].given.insert(id.clone());
        self.trusted.push(id);
    }

    fn send(&mut self, at: usize) {
        let subject = self.fresh("Subject ");
        let thread = mail(&self.s, &self.live[at].part, &subject);
        self.look_as_a_person(at, &["show", &thread]);
        for (position, it) in self.live.iter_mut().enumerate() {
            assert_eq!(it.client.news().contains("1 new message"), position == at, "{}", it.part);
        }
        let client = &mut self.live[at].client;
        assert_eq!(client.command("inbox")["messages"][0]["subject"], subject);
        assert_eq!(client.call("ack", json!({ "threadId": thread }))["unread"], Value::Null);
    }

    fn retire(&mut self, at: usize) {
        let position = self.below(self.trusted.len());
        let id = self.trusted.remove(position);
        self.s.as_owner(&["knowledge", "retire", &id]);
        self.look_as_a_person(at, &["threads"]);
        for it in &mut self.live {
            let is_told = it.client.news().contains(&id);
            assert!(is_told || !it.given.contains(&id), "{} was not told of {id}", it.part);
            assert_eq!(it.client.news(), "", "{}", it.part);
            it.given.remove(&id);
        }
    }

    fn look_as_a_person(&self, at: usize, arguments: &[&str]) {
        let Live { worktree, part, .. } = &self.live[at];
        for naming in [&[][..], &["--part", part]] {
            let mut command = self.s.command(arguments);
            command.args(naming).current_dir(&self.worktrees[*worktree].1);
            assert!(command.output().unwrap().status.success());
        }
    }

    fn step(&mut self) {
        if self.live.is_empty() {
            return self.start();
        }
        let at = self.below(self.live.len());
        let has_room = self.live.len() < MAX_LIVE;
        match self.below(10) {
            0 | 1 if has_room => self.start(),
            2 if has_room => self.fork(at),
            3 => self.clear(at),
            4 => drop(self.live.remove(at)),
            5 => self.restart(at),
            6 => self.learn(at),
            7 if !self.trusted.is_empty() => self.retire(at),
            _ => self.send(at),
        }
        let lasting = self.worktrees.iter().map(|(name, _)| *name).chain(["peer"]);
        let expected: BTreeSet<_> = lasting.chain(self.live.iter().map(|it| &*it.part)).collect();
        assert_eq!(roster(&self.s), Vec::from_iter(expected));
    }
}

/// `SEEDS=0..100` runs more of them.
#[test]
fn every_message_and_retraction_reaches_the_right_live_conversation() {
    let seeds = std::env::var("SEEDS").unwrap_or("0..2".into());
    let (first, end) = seeds.split_once("..").unwrap();
    for seed in first.parse().unwrap()..end.parse().unwrap() {
        eprintln!("seed {seed}");
        let s = with_peer();
        s.lift_limits();
        let worktrees =
            vec![("main", s.repo.clone()), ("api", s.worktree("api")), ("web", s.worktree("web"))];
        let mut crowd =
            Crowd { s, random: seed, worktrees, live: vec![], trusted: vec![], counter: 0 };
        for _ in 0..STEPS {
            crowd.step();
        }
        crowd.live.clear();
    }
}
