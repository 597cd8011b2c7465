use crate::{Contradiction, Signal, State};
use std::{fmt, time::SystemTime};

/// What the engine made of a request.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Decision {
    /// The signal that joined the history, for the caller to store.
    pub signal: Option<Signal>,
    /// The state changes, in order. Each is one ledger row.
    pub transitions: Vec<Transition>,
    /// Why.
    pub reason: Reason,
}

impl Decision {
    pub(crate) fn nothing(reason: Reason) -> Self {
        Self { signal: None, transitions: Vec::new(), reason }
    }
}

/// One change of state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Transition {
    /// The state before.
    pub from: State,
    /// The state after.
    pub to: State,
    /// True if an owner's confirmation made it, and not accumulated signals.
    pub overridden: bool,
}

/// Why a [`Decision`] went as it did.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reason {
    /// The entry is now trusted.
    Promoted,
    /// The entry is now contradicted.
    Demoted,
    /// The entry is now retired.
    Retired,
    /// The signal was kept, and the state is as it was.
    Noted,
    /// The support was kept, but has no vote.
    Uncounted,
    /// The signal at this position of the history already says the same.
    Repeat(usize),
    /// The request means nothing for an entry in this state.
    Settled(State),
    /// A live contradiction forbids promotion.
    Blocked(Contradiction),
    /// The part has used its contradictions until this time.
    PartLimit(SystemTime),
    /// The project's parts have used their demotions until this time.
    ProjectLimit(SystemTime),
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Promoted => f.write_str("promoted to trusted"),
            Self::Demoted => f.write_str("demoted to contradicted"),
            Self::Retired => f.write_str("retired for good"),
            Self::Noted => f.write_str("recorded"),
            Self::Uncounted => f.write_str("kept, but the check is not mapped to the entry"),
            Self::Repeat(_) => f.write_str("already recorded"),
            Self::Settled(state) => write!(f, "the entry is already {state}"),
            Self::Blocked(block) => write!(f, "blocked by a contradiction from {}", block.by),
            Self::PartLimit(_) => f.write_str("this part has reached its daily limit"),
            Self::ProjectLimit(_) => f.write_str("the project has reached its daily limit"),
        }
    }
}

/// What stands between an entry and trust. It displays as a phrase that follows "needs".
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Needs {
    /// The entry's state.
    pub state: State,
    /// How many more issuers a candidate needs, short of an owner's confirmation.
    pub issuers: u32,
    /// The live contradiction that ends last.
    pub block: Option<Contradiction>,
}

impl fmt::Display for Needs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.block.is_some() && matches!(self.state, State::Candidate | State::Contradicted) {
            f.write_str("the block to end, then ")?;
        }
        match (self.state, self.issuers) {
            (State::Trusted, _) => f.write_str("nothing: it is trusted"),
            (State::Retired, _) => f.write_str("nothing: retired is final"),
            (State::Contradicted, _) => f.write_str("an owner's confirmation"),
            (State::Candidate, 0) => f.write_str("any support again, or an owner's confirmation"),
            (State::Candidate, 1) => {
                f.write_str("support from 1 more issuer, or an owner's confirmation")
            }
            (State::Candidate, more) => {
                write!(f, "support from {more} more issuers, or an owner's confirmation")
            }
        }
    }
}
