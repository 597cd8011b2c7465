//! How well knowledge is working, and how much waits for a person.

use crate::Result;
use crate::base::View;
use crate::features::{mail, waiting};
pub use relayroom_store::records::StateCounts;
use relayroom_store::records::{Entry, Proposal, ProposalStatus};
use relayroom_trust::State;
use serde::{Deserialize, Serialize};
use std::fmt;

/// Time to trust is the median over this many of the newest trusted entries.
const SAMPLE: usize = 500;
/// Proposals and disputes are counted up to this.
const MAX_COUNTED: usize = 999;

/// Figures since the project began.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Stats {
    /// Entries in each state.
    pub entries: StateCounts,
    /// From being written to being trusted.
    pub time_to_trust: Median,
    /// Recalls with a query that found something.
    pub recalls_found: Share,
    /// Of those, the ones of which an agent used an entry.
    pub recalls_used: Share,
    /// Promotions that were later contradicted.
    pub promotions_contradicted: Share,
    /// Error events whose failure had been seen before.
    pub errors_repeated: Share,
}

/// A value and its sample size, in words, unless there is no sample yet.
pub type Figure = Option<(String, String)>;

impl Stats {
    /// Each figure, with its name.
    pub fn figures(&self) -> [(&'static str, Figure); 5] {
        [
            ("Time to trust", self.time_to_trust.figure()),
            ("Recalls that found something", self.recalls_found.figure()),
            ("Of those, used", self.recalls_used.figure()),
            ("Promotions later contradicted", self.promotions_contradicted.figure()),
            ("Errors seen before", self.errors_repeated.figure()),
        ]
    }
}

/// A median, with its sample size.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Median {
    /// The median, unless the sample is empty.
    pub median_seconds: Option<u64>,
    /// The sample's size.
    pub of: u32,
}

/// A count, with its sample size.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Share {
    /// How many.
    pub count: u32,
    /// Out of how many.
    pub of: u32,
}

impl Share {
    fn figure(self) -> Figure {
        let Self { count, of } = self;
        (of > 0).then(|| {
            (
                format!("{:.0}%", 100.0 * f64::from(count) / f64::from(of)),
                format!("{count} of {of}"),
            )
        })
    }
}

impl Median {
    fn of(mut seconds: Vec<u64>) -> Self {
        seconds.sort_unstable();
        let (count, middle) = (seconds.len(), seconds.len() / 2);
        let median = seconds.get(middle).map(|upper| upper.midpoint(seconds[(count - 1) / 2]));
        Self { median_seconds: median, of: count as u32 }
    }

    fn figure(self) -> Figure {
        Some((duration(self.median_seconds?), format!("median of {}", self.of)))
    }
}

/// In its two largest units, such as "2 d 23 h".
fn duration(seconds: u64) -> String {
    let amounts = [
        (seconds / 86_400, "d"),
        (seconds / 3_600 % 24, "h"),
        (seconds / 60 % 60, "min"),
        (seconds % 60, "s"),
    ];
    let largest = amounts.into_iter().skip_while(|&(amount, _)| amount == 0).take(2);
    let words = largest.filter(|&(amount, _)| amount > 0).map(|(n, unit)| format!("{n} {unit}"));
    words.reduce(|first, second| format!("{first} {second}")).unwrap_or_else(|| "0 s".into())
}

/// What waits for a person, in counts only, so anybody may see it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Waiting {
    /// Threads with a question or an answer for a person, or that ran away.
    pub mail: u32,
    /// Agents that are stuck.
    #[serde(default)]
    pub stuck: u32,
    /// Those of the contradicted entries that were trusted until an agent reported them.
    #[serde(default)]
    pub withdrawn: u32,
    /// Contradicted entries.
    pub contradicted: u32,
    /// Disputed entries.
    pub disputed: u32,
    /// Candidates.
    pub candidates: u32,
    /// Pending proposals.
    pub proposals: u32,
}

impl Waiting {
    /// How many [items](waiting::Item) there are. Candidates and proposals are none.
    pub fn items(&self) -> u32 {
        self.mail + self.stuck + self.withdrawn + self.disputed
    }
}

impl fmt::Display for Waiting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let counts = [
            (self.mail, "thread", "threads"),
            (self.stuck, "stuck agent", "stuck agents"),
            (self.contradicted, "contradicted entry", "contradicted entries"),
            (self.disputed, "disputed entry", "disputed entries"),
            (self.candidates, "candidate", "candidates"),
            (self.proposals, "proposal", "proposals"),
        ];
        let phrase = |(count, one, many): (u32, _, _)| {
            (count > 0).then(|| format!("{count} {}", if count == 1 { one } else { many }))
        };
        match counts.into_iter().filter_map(phrase).collect::<Vec<_>>().join(", ").as_str() {
            "" => f.write_str("nothing waits for a person"),
            phrases => write!(f, "for a person: {phrases}"),
        }
    }
}

pub(crate) fn waiting(view: &View<'_>) -> Result<Waiting> {
    let states = view.stored_tallies()?.states;
    Ok(Waiting {
        mail: mail::waiting_threads(view)?.len() as u32,
        stuck: waiting::stuck_parts(view)?.len() as u32,
        withdrawn: view.all(Entry::BY_WITHDRAWAL.limit(MAX_COUNTED))?.len() as u32,
        contradicted: states.contradicted,
        disputed: view.all(Entry::BY_DISPUTE.limit(MAX_COUNTED))?.len() as u32,
        candidates: states.candidate,
        proposals: view
            .all(Proposal::BY_STATUS.is(&ProposalStatus::Pending).limit(MAX_COUNTED))?
            .len() as u32,
    })
}

pub(crate) fn stats(view: &View<'_>) -> Result<Stats> {
    let trusted = view.all(Entry::BY_STATE.is(&State::Trusted).descending().limit(SAMPLE))?;
    let waits = trusted
        .iter()
        .filter_map(|it| Some(it.promoted_at?.since(it.created_at).as_secs()))
        .collect();

    let tallies = view.stored_tallies()?;
    let learning = tallies.learning;
    Ok(Stats {
        entries: tallies.states,
        time_to_trust: Median::of(waits),
        recalls_found: Share { count: learning.found, of: learning.asked },
        recalls_used: Share { count: learning.used, of: learning.found },
        promotions_contradicted: Share { count: learning.demoted, of: learning.promoted },
        errors_repeated: Share { count: learning.repeated, of: learning.errors },
    })
}

#[cfg(test)]
mod tests {
    use super::Median;

    #[test]
    fn a_median_lies_between_the_middle_two_and_is_given_in_two_units() {
        let (minute, hour) = (60, 3_600);
        for (waits, words) in [
            (vec![10 * hour, 10 * minute], "5 h 5 min"),
            (vec![71 * hour], "2 d 23 h"),
            (vec![1, 48 * hour + minute, 900 * hour], "2 d"),
            (vec![119], "1 min 59 s"),
            (vec![0, 0], "0 s"),
        ] {
            assert_eq!(Median::of(waits).figure().map(|it| it.0).as_deref(), Some(words));
        }
        assert_eq!(Median::of(Vec::new()).figure(), None);
    }
}
