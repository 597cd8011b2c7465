//! An entry with its history. Every change of state goes through [`Case::decide`], which records
//! the engine's decision and all that follows from it in one transaction.

use super::index::passage;
use super::{consult, meaning, reported, retraction};
use crate::base::{Action, Change, View};
use crate::{EntryId, Result, SignalId};
use relayroom_store::records::{Corpus, Dispute, Entry, Offer, Origin, SignalRow};
use relayroom_trust::{Decision, History, Issuer, Policy, Reason, Signal, State};
use std::collections::BTreeSet;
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
        Ok(Self::with_signals(entry, rows))
    }

    /// As [`of`](Self::of) for each, in one trip to the store.
    pub(super) fn all(view: &View<'_>, entries: Vec<Entry>) -> Result<Vec<Self>> {
        let mut rows = view.gather(entries.iter().map(|entry| SignalRow::KEY.is(&entry.id)))?;
        let case = |entry: Entry| {
            let own = rows.extract_if(.., |row| row.entry == entry.id).collect();
            Self::with_signals(entry, own)
        };
        Ok(entries.into_iter().map(case).collect())
    }

    fn with_signals(entry: Entry, rows: Vec<SignalRow>) -> Self {
        let history = rows.iter().map(|row| (row.at.into(), row.signal.clone())).collect();
        Self { entry, history, rows }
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
            let latest = change.project.last_block_at.max(Some(change.now));
            change.edit_project(|project| project.last_block_at = latest)?;
        }
        let before = std::mem::replace(&mut self.entry.state, self.history.state());
        if before != self.entry.state {
            self.enter_state(change, before, &signal)?;
        }
        if self.has_fallen() && self.entry.disputed_at.take().is_some() {
            change.delete(Dispute::KEY.is(&self.entry.id))?;
        }
        if self.entry.state == State::Retired {
            change.delete(Offer::KEY.is(&self.entry.id))?;
        }
        // An owner who confirms what a file says has also decided on its pin.
        let takes_pin =
            self.entry.origin != Origin::Synced || !matches!(signal, Signal::Confirmation(_));
        let row = signal_row(change, self.entry.id, signal)?;
        change.put(&row)?;
        self.rows.push(row);
        if (before, self.entry.state) == (State::Trusted, State::Contradicted)
            && let Some(item) = reported::withdrawal(&self.entry, &self.rows)
        {
            self.entry.withdrawn_at = Some(item.since);
            change.announce(item);
        }
        change.put(&self.entry)?;

        if !transitions.is_empty() && self.entry.state == State::Trusted {
            self.replace_predecessors(change, actor, takes_pin)?;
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
        entry.withdrawn_at = None;
        if entry.state == State::Retired {
            entry.pinned_at = None;
        }
        let tallies = change.tallies()?;
        let left = tallies.states.of(before);
        *left = left.saturating_sub(1);
        *tallies.states.of(entry.state) += 1;

        if entry.state == State::Trusted {
            tallies.learning.promoted += 1;
            // A file can ask for a pin, but only an owner grants one.
            if entry.promoted_at.is_none() && !matches!(signal, Signal::Confirmation(_)) {
                entry.pinned_at = None;
            }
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
            meaning::forget(change, entry.id)?;
            retraction::issue(change, entry.id)?;
        }
        Ok(())
    }

    /// Whether it is contradicted or retired.
    pub(crate) fn has_fallen(&self) -> bool {
        matches!(self.entry.state, State::Contradicted | State::Retired)
    }

    /// The other entries whose text differs from this one's only cosmetically.
    pub(super) fn twins(&self, view: &View<'_>) -> Result<Vec<Entry>> {
        twins(view, &self.entry)
    }

    /// The entries that it descends from, and whichever other revision of them is in force.
    pub(super) fn forerunners(&self, view: &View<'_>) -> Result<Vec<Entry>> {
        let mut forerunners = Vec::new();
        let mut next = self.entry.predecessor;
        while let Some(id) = next {
            let mut older = view.entry(id)?;
            // One that has a successor was replaced together with all that came before it.
            next = older.predecessor.filter(|_| older.successor.is_none());
            while let Some(successor) = older.successor {
                older = view.entry(successor)?;
            }
            if older.id != self.entry.id {
                forerunners.push(older);
            }
        }
        Ok(forerunners)
    }

    /// The entries that trusting this one retires: its forerunners, and their trusted twins. So a
    /// line of revisions has one live entry.
    pub(super) fn replaced(&self, view: &View<'_>) -> Result<Vec<Entry>> {
        let mut replaced = Vec::new();
        for older in self.forerunners(view)? {
            if older.state != State::Retired && older.likeness != self.entry.likeness {
                replaced.extend(trusted_twins(view, &older)?);
            }
            replaced.push(older);
        }
        replaced.sort_by_key(|entry| entry.id);
        replaced.dedup_by_key(|entry| entry.id);
        Ok(replaced)
    }

    fn replace_predecessors(
        &mut self,
        change: &mut Change<'_>,
        actor: &str,
        takes_pin: bool,
    ) -> Result<()> {
        for older in self.replaced(change)? {
            let was_pinned = older.pinned_at.is_some() && older.promoted_at.is_some();
            if takes_pin && was_pinned && self.entry.pinned_at.is_none() {
                self.entry.pinned_at = older.pinned_at;
                change.put(&self.entry)?;
            }
            let mut case = Self::of(change, Entry { successor: Some(self.entry.id), ..older })?;
            // One that is retired already gets no signal, and so would not be stored.
            change.put(&case.entry)?;
            case.decide(change, actor, |history, _, now| history.retire(now))?;
        }
        Ok(())
    }
}

fn twins(view: &View<'_>, entry: &Entry) -> Result<Vec<Entry>> {
    let mut twins = view.all(Entry::BY_LIKENESS.is(&entry.likeness))?;
    twins.retain(|twin| twin.id != entry.id && twin.state != State::Retired);
    Ok(twins)
}

/// The trusted entries that tell agents the same as this one, about the same files.
pub(super) fn trusted_twins(view: &View<'_>, entry: &Entry) -> Result<Vec<Entry>> {
    let paths =
        |entry: &Entry| -> BTreeSet<_> { entry.files.iter().map(|it| it.path.clone()).collect() };
    let mut twins = twins(view, entry)?;
    twins.retain(|twin| twin.state == State::Trusted && paths(twin) == paths(entry));
    Ok(twins)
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
    Ok(SignalRow { entry, id, at: change.now, issuer, run: None, first_end: None, signal })
}
