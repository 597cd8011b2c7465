use std::{fmt, time::SystemTime};

/// Somebody whose support counts toward promotion. There is no variant for an agent.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Issuer {
    /// A project's whole CI: one voice, whatever the number of checks, runs or keys.
    Ci,
    /// A person with a key.
    Member(String),
}

impl fmt::Display for Issuer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Ci => f.write_str("ci"),
            Self::Member(name) => write!(f, "member:{name}"),
        }
    }
}

/// Somebody who can contradict an entry.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Witness {
    /// An agent, whose contradictions are rate-limited.
    Part(String),
    /// A person with a key.
    Member(String),
}

impl fmt::Display for Witness {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Part(name) => write!(f, "part:{name}"),
            Self::Member(name) => write!(f, "member:{name}"),
        }
    }
}

/// An issuer's word for an entry.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Support {
    /// Who vouches.
    pub issuer: Issuer,
    /// What they vouch from: for CI, the name of the check.
    pub source: String,
    /// False for a check that no owner has mapped to the entry. It is kept, and has no vote.
    pub counted: bool,
}

impl Support {
    /// A member's support.
    pub fn member(name: impl Into<String>) -> Self {
        Self { issuer: Issuer::Member(name.into()), source: String::new(), counted: true }
    }

    /// A passing CI check, which counts only if an owner has `mapped` it to the entry.
    pub fn check(name: impl Into<String>, mapped: bool) -> Self {
        Self { issuer: Issuer::Ci, source: name.into(), counted: mapped }
    }

    /// An encoding of issuer and source that is equal exactly when both are.
    pub fn fingerprint(&self) -> String {
        let issuer = self.issuer.to_string();
        // The length says where the issuer ends, whatever characters either half holds.
        format!("{}:{issuer}:{}", issuer.len(), self.source)
    }
}

/// A report that an entry is wrong.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Contradiction {
    /// Who reported it.
    pub by: Witness,
    /// What they saw.
    pub evidence: String,
    /// When it stops blocking promotion. Fixed when it is recorded.
    pub until: SystemTime,
}

/// One fact in an entry's history. Replaying its signals in order gives its state.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Signal {
    /// Support, with the number of issuers that promotion needed at the time.
    Support(Support, u32),
    /// Earlier support became enough for this many issuers, since a block ended or the policy
    /// changed.
    Recount(u32),
    /// An issuer's support was taken back: that from one source, or else all of it.
    Withdrawal(Issuer, Option<String>),
    /// The named owner promoted the entry alone.
    Confirmation(String),
    /// Somebody saw the entry fail.
    Contradiction(Contradiction),
    /// An entry with all but the same words was contradicted, and this one shares its block.
    SharedBlock(Contradiction),
    /// The entry was taken out of use.
    Retirement,
}
