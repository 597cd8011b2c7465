//! An entry with its history. Every change of state goes through [`Case::decide`], which records
//! the engine's decision and all that follows from it in one transaction.

use super::index::passage;
use super::{consult, retraction};
use crate::base::{Action, Change, View};
use crate::{EntryId, Result, SignalId};
use relayroom_store::records::{Corpus, Entry, SignalRow};
use relayroom_trust::{Decision, History, Issuer, Policy, Reason, Signal, State};
use std::time::SystemTime;

pub(crate) struct Case {
    pub(crate) entry: Entry,
    pub(crate) history: History,
    /// The stored form of each signal of the history.
    pub(crate) rows: Vec<SignalRow>,
}

impl Case {
    pub(super) fn unheard(entry: Entry) -> Self {
        Self { entry, history: History::new(), rows: Vec::new() }
    }

    pub(crate) fn of(view: &View<'_>, entry: Entry) -> Result<Self> {
        let rows = view.all(SignalRow::KEY.is(&entry.id))?;
        let history = rows.iter().map(|row| (row.at.into(), row.signal.clone())).collect();
        Ok(Self { entry, history, rows })
    }

    pub(crate) fn look_up(view: &View<'_>, id: EntryId) -> Result<Option<Self>> {
        view.first(Entry::KEY.is(&id))?.map(|entry| Self::of(view, entry)).transpose()
    }

    pub(crate) fn find(view: &View<'_>, id: EntryId) -> Result<Self> {
        Self::of(view, view.entry(id)?)
    }

    pub(crate) fn decide(
        &mut self,
        change: &mut Change<'_>,
        actor: &str,
        ask: impl FnOnce(&mut History, &Policy, SystemTime) -> Decision,
    ) -> Result<Reason> {
        let Decision { signal, transitions, reason, .. } =
            ask(&mut self.history, &change.policy(), change.now.into());
        let Some(signal) = signal else { return Ok(reason) };
        for &transition in &transitions {
            change.log(actor, Action::transition(self.entry.id, transition))?;
        }
        if let Signal::Contradiction(block) | Signal::SharedBlock(block) = &signal {
            self.entry.blocked_until = self.entry.blocked_until.max(Some(block.until.into()));
        }
        let before = std::mem::replace(&mut self.entry.state, self.history.state());
        if before != self.entry.state {
            self.enter_state(change, before, &signal)?;
        }
        change.put(&self.entry)?;
        let row = signal_row(change, self.entry.id, signal)?;
        change.put(&row)?;
        self.rows.push(row);

        if !transitions.is_empty() && self.entry.state == State::Trusted {
            self.retire_predecessors(change, actor)?;
        }
        Ok(reason)
    }

    fn enter_state(
        &mut self,
        change: &mut Change<'_>,
        before: State,
        signal: &Signal,
    ) -> Result<()> {
        let entry = &mut self.entry;
        entry.demand = 0;
        let tallies = change.tallies()?;
        let left = tallies.states.of(before);
        *left = left.saturating_sub(1);
        *tallies.states.of(entry.state) += 1;

        if entry.state == State::Trusted {
            tallies.learning.promoted += 1;
            entry.promoted_at = Some(change.now);
            entry.trusted_by = match signal {
                Signal::Confirmation(owner) => vec![Issuer::Member(owner.clone()).to_string()],
                _ => self.history.issuers().iter().map(ToString::to_string).collect(),
            };
            change.index(Corpus::Trusted, entry.id.number(), 0, &passage(entry))?;
            consult::set_mentions(change, entry, true)?;
            retraction::cancel(change, entry.id)?;
        } else if before == State::Trusted {
            tallies.learning.demoted += u32::from(entry.state == State::Contradicted);
            change.unindex(Corpus::Trusted, &[entry.id.number()], &[passage(entry)])?;
            consult::set_mentions(change, entry, false)?;
            retraction::issue(change, entry.id)?;
        }
        Ok(())
    }

    /// A revision of a revision replaces the whole line, not only its last draft.
    fn retire_predecessors(&self, change: &mut Change<'_>, actor: &str) -> Result<()> {
        let mut next = self.entry.predecessor;
        while let Some(id) = next {
            let mut older = Self::find(change, id)?;
            if older.entry.successor.is_some() {
                break;
            }
            next = older.entry.predecessor;
            older.entry.successor = Some(self.entry.id);
            older.decide(change, actor, |history, _, now| history.retire(now))?;
        }
        Ok(())
    }
}

pub(crate) fn signal_row(
    change: &mut Change<'_>,
    entry: EntryId,
    signal: Signal,
) -> Result<SignalRow> {
    let issuer = match &signal {
        Signal::Support(support, _) if support.counted => Some(support.issuer.to_string()),
        _ => None,
    };
    let id = change.next_id(SignalId::new, |tallies| &mut tallies.signals)?;
    Ok(SignalRow { entry, id, at: change.now, issuer, run: None, signal })
}
