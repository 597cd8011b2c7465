//! An entry's signals, in words.

use super::case::Case;
use crate::{SignalId, Time};
use relayroom_trust::{Contradiction, Signal};
use serde::Serialize;
use std::fmt;

/// A live contradiction. It displays as a phrase that follows "is".
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Block {
    /// Who contradicted the entry.
    pub by: String,
    /// What they saw.
    pub evidence: String,
    /// When the block ends.
    pub until: Time,
}

impl From<&Contradiction> for Block {
    fn from(block: &Contradiction) -> Self {
        Self {
            by: block.by.to_string(),
            evidence: block.evidence.clone(),
            until: block.until.into(),
        }
    }
}

impl fmt::Display for Block {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "blocked until {} by a contradiction from {}: {}",
            self.until, self.by, self.evidence
        )
    }
}

/// One signal, in words.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct SignalView {
    /// Its id.
    pub id: SignalId,
    /// When it was given.
    pub at: Time,
    /// What sort it is, such as `support` or `contradiction`.
    pub kind: &'static str,
    /// Who gave it.
    pub by: Option<String>,
    /// Whether it has a vote or an effect.
    pub counted: bool,
    /// Its check, its evidence, or why it does not count.
    pub note: String,
}

pub(super) fn signal_views(case: &Case) -> Vec<SignalView> {
    let views = case.rows.iter().enumerate().map(|(position, row)| {
        // Support that comes after an entry has fallen revives nothing.
        let is_late = matches!(row.signal, Signal::Support(..))
            && case.has_fallen()
            && case.rows[position..].iter().all(|later| !ends_trust(&later.signal));
        let withdrawn = case.history.is_withdrawn(position);
        let blocking = |block: &Contradiction| {
            format!("{}; blocks until {}", block.evidence, Time::from(block.until))
        };
        let (kind, by, note) = match &row.signal {
            Signal::Support(support, _) => {
                let check =
                    row.run.as_ref().map(|run| format!("check {}, run {run}", support.source));
                let unmapped = (!support.counted)
                    .then(|| "not counted: the check was not mapped to this entry".to_owned());
                let notes: Vec<_> = check
                    .into_iter()
                    .chain(unmapped)
                    .chain(withdrawn.then(|| "withdrawn".into()))
                    .collect();
                ("support", Some(support.issuer.to_string()), notes.join("; "))
            }
            Signal::Recount(required) => {
                ("recount", None, format!("earlier support met the {required} required"))
            }
            Signal::Withdrawal(issuer, check) => {
                ("withdrawal", Some(issuer.to_string()), check.clone().unwrap_or_default())
            }
            Signal::Confirmation(owner) => {
                ("confirmation", Some(format!("member:{owner}")), String::new())
            }
            Signal::Contradiction(block) => {
                ("contradiction", Some(block.by.to_string()), blocking(block))
            }
            Signal::SharedBlock(block) => (
                "shared block",
                Some(block.by.to_string()),
                format!("of an entry with the same words: {}", blocking(block)),
            ),
            Signal::Retirement => ("retirement", None, String::new()),
        };
        let counted = !withdrawn
            && !is_late
            && !matches!(&row.signal, Signal::Support(support, _) if !support.counted);
        SignalView { id: row.id, at: row.at, kind, by, counted, note }
    });
    views.collect()
}

fn ends_trust(signal: &Signal) -> bool {
    matches!(signal, Signal::Contradiction(_) | Signal::SharedBlock(_) | Signal::Retirement)
}
