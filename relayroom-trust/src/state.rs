use std::{error::Error, fmt, str::FromStr};

/// How far an entry is trusted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum State {
    /// Written down, and hidden from agents until somebody vouches for it.
    #[default]
    Candidate,
    /// Vouched for. The only state that agents see.
    Trusted,
    /// Somebody saw it fail.
    Contradicted,
    /// Out of use for good.
    Retired,
}

impl State {
    /// Every state, in the order of an entry's life.
    pub const ALL: [Self; 4] = [Self::Candidate, Self::Trusted, Self::Contradicted, Self::Retired];

    /// The state's lower-case name.
    pub const fn as_str(self) -> &'static str {
        match self {
            Self::Candidate => "candidate",
            Self::Trusted => "trusted",
            Self::Contradicted => "contradicted",
            Self::Retired => "retired",
        }
    }
}

impl fmt::Display for State {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl FromStr for State {
    type Err = UnknownState;

    fn from_str(name: &str) -> Result<Self, UnknownState> {
        let named = |state: &Self| state.as_str().eq_ignore_ascii_case(name);
        Self::ALL.into_iter().find(named).ok_or(UnknownState)
    }
}

/// The text names no [`State`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct UnknownState;

impl fmt::Display for UnknownState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a state is one of: candidate, trusted, contradicted, retired")
    }
}

impl Error for UnknownState {}
