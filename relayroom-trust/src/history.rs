use crate::{
    Contradiction, Decision, Issuer, Meter, Needs, Policy, Reason, Signal, State, Support,
    Transition, Witness,
};
use std::time::SystemTime;

/// The meters that a part's contradiction draws on. Store them again after the decision.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Budgets {
    /// The part's own contradictions.
    pub part: Meter,
    /// The demotions by all of the project's parts.
    pub project: Meter,
}

/// One entry's signals, and the state that they add up to.
///
/// Each request that changes anything appends exactly one signal. Collecting the stored
/// `(time, signal)` pairs into a new history replays them:
///
/// ```
/// use relayroom_trust::{History, State};
///
/// let mut entry = History::new();
/// entry.confirm("ana", std::time::SystemTime::now());
///
/// let replayed: History = entry.signals().iter().cloned().collect();
/// assert_eq!(replayed.state(), State::Trusted);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct History {
    signals: Vec<(SystemTime, Signal)>,
    /// Positions of the support that has been taken back.
    withdrawn: Vec<usize>,
    state: State,
    promoted_at: Option<SystemTime>,
}

impl History {
    /// A new candidate.
    pub fn new() -> Self {
        Self::default()
    }

    /// The state now.
    pub fn state(&self) -> State {
        self.state
    }

    /// When it last became trusted. Demotion leaves this, because it is history.
    pub fn promoted_at(&self) -> Option<SystemTime> {
        self.promoted_at
    }

    /// Every signal with its time, oldest first.
    pub fn signals(&self) -> &[(SystemTime, Signal)] {
        &self.signals
    }

    /// Whether the signal at this position is support that has been taken back.
    pub fn is_withdrawn(&self, position: usize) -> bool {
        self.withdrawn.contains(&position)
    }

    /// The distinct issuers whose support counts, sorted.
    pub fn issuers(&self) -> Vec<&Issuer> {
        let counted = self.standing_support().filter(|(_, support)| support.counted);
        let mut issuers: Vec<_> = counted.map(|(_, support)| &support.issuer).collect();
        issuers.sort_unstable();
        issuers.dedup();
        issuers
    }

    /// The live contradiction that ends last, if any.
    pub fn block(&self, now: SystemTime) -> Option<&Contradiction> {
        let contradictions = self.signals.iter().filter_map(|(_, signal)| match signal {
            Signal::Contradiction(block) | Signal::SharedBlock(block) => Some(block),
            _ => None,
        });
        contradictions.filter(|block| block.until > now).max_by_key(|block| block.until)
    }

    /// What the entry still needs to be trusted.
    pub fn needs(&self, policy: &Policy, now: SystemTime) -> Needs {
        let issuers = self.missing_issuers(policy.issuers_required);
        Needs { state: self.state, issuers, block: self.block(now).cloned() }
    }

    /// Adds an issuer's support. It promotes a candidate that then has enough issuers and no
    /// block, and never revives a contradicted or retired entry.
    pub fn support(&mut self, support: Support, policy: &Policy, now: SystemTime) -> Decision {
        let (required, counted) = (policy.issuers_required, support.counted);
        let fingerprint = support.fingerprint();
        let first = self
            .standing_support()
            .find(|(_, earlier)| earlier.counted == counted && earlier.fingerprint() == fingerprint)
            .map(|(position, _)| position);
        match first {
            Some(first) if counted && self.has_earned_trust(required, now) => Decision {
                reason: Reason::Repeat(first),
                ..self.record(Signal::Recount(required), now)
            },
            Some(first) => Decision::nothing(Reason::Repeat(first)),
            None => self.record(Signal::Support(support, required), now),
        }
    }

    /// Takes an issuer's support back from a candidate: that from one source, or else all of it.
    pub fn withdraw(
        &mut self,
        issuer: Issuer,
        source: Option<String>,
        now: SystemTime,
    ) -> Decision {
        if self.state != State::Candidate || self.votes(&issuer, source.as_deref()).is_empty() {
            return Decision::nothing(Reason::Settled(self.state));
        }
        self.record(Signal::Withdrawal(issuer, source), now)
    }

    /// Promotes on an owner's word alone, unless a live contradiction blocks it.
    pub fn confirm(&mut self, owner: &str, now: SystemTime) -> Decision {
        if let State::Trusted | State::Retired = self.state {
            return Decision::nothing(Reason::Settled(self.state));
        }
        match self.block(now) {
            Some(block) => Decision::nothing(Reason::Blocked(block.clone())),
            None => self.record(Signal::Confirmation(owner.to_owned()), now),
        }
    }

    /// Demotes the entry at once and blocks it for the policy's window. A part does so once per
    /// window and within its `budgets`; a member is exempt from both. The project's budget pays if
    /// the entry is trusted or a candidate.
    pub fn contradict(
        &mut self,
        by: Witness,
        evidence: &str,
        budgets: &mut Budgets,
        policy: &Policy,
        now: SystemTime,
    ) -> Decision {
        let project_pays = matches!(self.state, State::Trusted | State::Candidate);
        self.contradict_at_cost(project_pays, by, evidence, budgets, policy, now)
    }

    /// Like [`contradict`](Self::contradict), for a caller that knows better whether the project's
    /// budget should pay: not for the part's own candidate, but for an entry whose twin falls too.
    pub fn contradict_at_cost(
        &mut self,
        project_pays: bool,
        by: Witness,
        evidence: &str,
        budgets: &mut Budgets,
        policy: &Policy,
        now: SystemTime,
    ) -> Decision {
        if self.state == State::Retired {
            return Decision::nothing(Reason::Settled(self.state));
        }
        if let Witness::Part(_) = by
            && let Err(refusal) = self.charge(&by, project_pays, budgets, policy, now)
        {
            return Decision::nothing(refusal);
        }
        let block = Contradiction { by, evidence: evidence.to_owned(), until: now + policy.window };
        self.record(Signal::Contradiction(block), now)
    }

    /// Makes the entry share the block of one that differs from it only cosmetically. If it is
    /// trusted, that demotes it.
    pub fn share_block(&mut self, block: &Contradiction, now: SystemTime) -> Decision {
        let covered = self.state != State::Trusted
            && self.block(now).is_some_and(|own| own.until >= block.until);
        if covered || block.until <= now || self.state == State::Retired {
            return Decision::nothing(Reason::Settled(self.state));
        }
        self.record(Signal::SharedBlock(block.clone()), now)
    }

    /// Takes the entry out of use for good.
    pub fn retire(&mut self, now: SystemTime) -> Decision {
        match self.state {
            State::Retired => Decision::nothing(Reason::Settled(self.state)),
            _ => self.record(Signal::Retirement, now),
        }
    }

    fn charge(
        &self,
        part: &Witness,
        project_pays: bool,
        budgets: &mut Budgets,
        policy: &Policy,
        now: SystemTime,
    ) -> Result<(), Reason> {
        let earlier = self.signals.iter().position(|(_, signal)| {
            matches!(signal, Signal::Contradiction(own) if own.by == *part && own.until > now)
        });
        if let Some(first) = earlier {
            return Err(Reason::Repeat(first));
        }
        budgets.part.check(policy.part_contradictions, now).map_err(Reason::PartLimit)?;
        if project_pays {
            budgets.project.spend(policy.project_demotions, now).map_err(Reason::ProjectLimit)?;
        }
        budgets.part.record(policy.part_contradictions, now);
        Ok(())
    }

    /// The one place where state changes, for live decisions and replay alike.
    fn record(&mut self, signal: Signal, now: SystemTime) -> Decision {
        use State::{Candidate, Contradicted, Retired, Trusted};

        if let Signal::Withdrawal(issuer, source) = &signal {
            self.withdrawn.extend(self.votes(issuer, source.as_deref()));
        }
        self.signals.push((now, signal.clone()));
        let unblocked = self.block(now).is_none();
        let (path, reason): (&[State], _) = match (&signal, self.state) {
            (Signal::Support(support, _), _) if !support.counted => (&[], Reason::Uncounted),
            (&(Signal::Support(_, required) | Signal::Recount(required)), _)
                if self.has_earned_trust(required, now) =>
            {
                (&[Trusted], Reason::Promoted)
            }
            (Signal::Confirmation(_), Candidate) if unblocked => (&[Trusted], Reason::Promoted),
            (Signal::Confirmation(_), Contradicted) if unblocked => {
                (&[Candidate, Trusted], Reason::Promoted)
            }
            (Signal::Contradiction(_), Candidate | Trusted) | (Signal::SharedBlock(_), Trusted) => {
                (&[Contradicted], Reason::Demoted)
            }
            (Signal::Retirement, Candidate | Trusted | Contradicted) => {
                (&[Retired], Reason::Retired)
            }
            _ => (&[], Reason::Noted),
        };
        if reason == Reason::Promoted {
            self.promoted_at = Some(now);
        }
        let overridden = matches!(signal, Signal::Confirmation(_));
        let step =
            |&to| Transition { from: std::mem::replace(&mut self.state, to), to, overridden };
        Decision { transitions: path.iter().map(step).collect(), signal: Some(signal), reason }
    }

    fn has_earned_trust(&self, required: u32, now: SystemTime) -> bool {
        self.state == State::Candidate
            && self.missing_issuers(required) == 0
            && self.block(now).is_none()
    }

    fn missing_issuers(&self, required: u32) -> u32 {
        required.max(1).saturating_sub(self.issuers().len().try_into().unwrap_or(u32::MAX))
    }

    /// Positions of the issuer's counted support, from one source or from all.
    fn votes(&self, issuer: &Issuer, source: Option<&str>) -> Vec<usize> {
        self.standing_support()
            .filter(|(_, support)| support.counted && support.issuer == *issuer)
            .filter(|(_, support)| source.is_none_or(|source| source == support.source))
            .map(|(position, _)| position)
            .collect()
    }

    fn standing_support(&self) -> impl Iterator<Item = (usize, &Support)> {
        self.signals.iter().enumerate().filter_map(|(position, (_, signal))| match signal {
            Signal::Support(support, _) if !self.is_withdrawn(position) => {
                Some((position, support))
            }
            _ => None,
        })
    }
}

impl FromIterator<(SystemTime, Signal)> for History {
    fn from_iter<I: IntoIterator<Item = (SystemTime, Signal)>>(signals: I) -> Self {
        let mut history = Self::new();
        for (at, signal) in signals {
            history.record(signal, at);
        }
        history
    }
}
