use crate::Rate;
use std::time::Duration;

/// Distinct issuers needed for promotion. With two, CI cannot promote alone.
pub const DEFAULT_ISSUERS_REQUIRED: u32 = 2;

/// How long a contradiction blocks promotion. Thirty days is a chosen starting point, not a
/// derived value.
pub const DEFAULT_WINDOW: Duration = Duration::from_secs(30 * 24 * 60 * 60);

/// A project's thresholds. A signal keeps the values that it was judged by, so changing the
/// policy never rewrites history.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Policy {
    /// Distinct issuers whose support promotes a candidate. Zero is treated as one.
    pub issuers_required: u32,
    /// How long a new contradiction blocks promotion.
    pub window: Duration,
    /// Contradictions that one part may record.
    pub part_contradictions: Rate,
    /// Entries that all of a project's parts together may demote.
    pub project_demotions: Rate,
}

impl Policy {
    /// The thresholds of a new project.
    pub const DEFAULT: Self = Self {
        issuers_required: DEFAULT_ISSUERS_REQUIRED,
        window: DEFAULT_WINDOW,
        part_contradictions: Rate::per_day(5),
        project_demotions: Rate::per_day(10),
    };
}

impl Default for Policy {
    fn default() -> Self {
        Self::DEFAULT
    }
}
