//! The laws again, as plainly as they can be written, and the random histories that compare them
//! with the engine.

use proptest::prelude::*;
use relayroom_trust::*;
use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, SystemTime};

pub(crate) const DAY: Duration = Duration::from_secs(86_400);

#[derive(Clone, Debug)]
pub(crate) enum Step {
    Support(Support),
    Withdraw(Issuer, Option<String>),
    Confirm,
    Contradict(Witness),
    ShareBlock(u32),
    Retire,
    Wait(u32),
    Require(u32),
    Window(u32),
}

pub(crate) fn steps() -> impl Strategy<Value = Vec<Step>> {
    let name = || "[abc]";
    let step = prop_oneof![
        8 => name().prop_map(|name| Step::Support(Support::member(name))),
        10 => (name(), any::<bool>())
            .prop_map(|(check, mapped)| Step::Support(Support::check(check, mapped))),
        3 => name().prop_map(|name| Step::Withdraw(Issuer::Member(name), None)),
        3 => proptest::option::of(name()).prop_map(|check| Step::Withdraw(Issuer::Ci, check)),
        4 => Just(Step::Confirm),
        3 => name().prop_map(|name| Step::Contradict(Witness::Part(name))),
        1 => name().prop_map(|name| Step::Contradict(Witness::Member(name))),
        2 => (1..20u32).prop_map(Step::ShareBlock),
        1 => Just(Step::Retire),
        8 => (0..40u32).prop_map(Step::Wait),
        2 => (1..4u32).prop_map(Step::Require),
        2 => (1..40u32).prop_map(Step::Window),
    ];
    proptest::collection::vec(step, 0..50)
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Model {
    pub(crate) state: State,
    pub(crate) votes: BTreeSet<(Issuer, String)>,
    pub(crate) blocked_until: Option<SystemTime>,
    silenced_until: BTreeMap<String, SystemTime>,
}

impl Model {
    pub(crate) fn issuers(&self) -> usize {
        self.votes.iter().map(|(issuer, _)| issuer).collect::<BTreeSet<_>>().len()
    }

    pub(crate) fn blocked(&self, now: SystemTime) -> bool {
        self.blocked_until > Some(now)
    }

    fn apply(&mut self, step: &Step, policy: &Policy, now: SystemTime) {
        let candidate = self.state == State::Candidate;
        let free = !self.blocked(now);
        match step {
            Step::Support(support) if support.counted => {
                self.votes.insert((support.issuer.clone(), support.source.clone()));
                if candidate && free && self.issuers() >= policy.issuers_required as usize {
                    self.state = State::Trusted;
                }
            }
            _ if self.state == State::Retired => {}
            Step::Withdraw(issuer, check) if candidate => {
                self.votes.retain(|(i, s)| i != issuer || check.as_ref().is_some_and(|c| c != s));
            }
            Step::Confirm if free => self.state = State::Trusted,
            Step::Contradict(by) => {
                if let Witness::Part(name) = by {
                    if self.silenced_until.get(name) > Some(&now) {
                        return;
                    }
                    self.silenced_until.insert(name.clone(), now + policy.window);
                }
                self.state = State::Contradicted;
                self.blocked_until = self.blocked_until.max(Some(now + policy.window));
            }
            Step::ShareBlock(days) => {
                if self.state == State::Trusted {
                    self.state = State::Contradicted;
                }
                self.blocked_until = self.blocked_until.max(Some(now + DAY * *days));
            }
            Step::Retire => self.state = State::Retired,
            _ => {}
        }
    }
}

/// One request, with everything that a law may look at.
pub(crate) struct Turn {
    pub(crate) step: Step,
    pub(crate) now: SystemTime,
    pub(crate) policy: Policy,
    pub(crate) before: History,
    pub(crate) decision: Decision,
    pub(crate) after: History,
    pub(crate) model: Model,
}

pub(crate) fn play(steps: Vec<Step>) -> Vec<Turn> {
    let mut entry = History::new();
    let mut model = Model::default();
    let mut policy = Policy::default();
    let mut now = SystemTime::UNIX_EPOCH;
    let mut turns = Vec::new();
    for step in steps {
        let before = entry.clone();
        let decision = match step.clone() {
            Step::Support(support) => entry.support(support, &policy, now),
            Step::Withdraw(issuer, source) => entry.withdraw(issuer, source, now),
            Step::Confirm => entry.confirm("owner", now),
            Step::Contradict(by) => {
                entry.contradict(by, "failed", &mut Budgets::default(), &policy, now)
            }
            Step::ShareBlock(days) => {
                let by = Witness::Part("twin".into());
                entry.share_block(
                    &Contradiction { by, evidence: "failed".into(), until: now + DAY * days },
                    now,
                )
            }
            Step::Retire => entry.retire(now),
            Step::Wait(days) => {
                now += DAY * days;
                continue;
            }
            Step::Require(issuers) => {
                policy.issuers_required = issuers;
                continue;
            }
            Step::Window(days) => {
                policy.window = DAY * days;
                continue;
            }
        };
        model.apply(&step, &policy, now);
        turns.push(Turn {
            step,
            now,
            policy,
            before,
            decision,
            after: entry.clone(),
            model: model.clone(),
        });
    }
    turns
}
