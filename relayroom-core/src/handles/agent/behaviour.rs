//! What a front end or a transport has to know of an operation, so that none matches on requests.

/// How an operation behaves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Behaviour {
    /// When it may be sent again.
    pub retry: Retry,
    /// Whether it changes nothing but bookkeeping, such as what has been seen.
    pub is_read_only: bool,
    /// Whether its result depends on who is on the roster, which should then be up to date.
    pub uses_roster: bool,
    /// Whether it can be asked to wait, and so should end when its caller goes away.
    pub may_wait: bool,
}

/// When a request that got no answer may be sent again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Retry {
    /// Always. A repeat has no further effect.
    Safe,
    /// Only if it is known not to have arrived, since a repeat would be stored twice.
    IfUnsent,
    /// Never. Its caller soon sends a newer one anyway.
    Never,
}

impl Behaviour {
    pub(super) const fn reads() -> Self {
        Self { is_read_only: true, ..Self::writes(Retry::Safe) }
    }

    pub(super) const fn writes(retry: Retry) -> Self {
        Self { retry, is_read_only: false, uses_roster: false, may_wait: false }
    }

    pub(super) const fn using_roster(self) -> Self {
        Self { uses_roster: true, ..self }
    }

    pub(super) const fn waiting(self) -> Self {
        Self { may_wait: true, ..self }
    }
}
