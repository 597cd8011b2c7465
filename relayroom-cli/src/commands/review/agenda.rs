//! What a sitting goes through, and in which order.

use relayroom_core::knowledge::{EntryRow, RetirementOffer, State};
use relayroom_core::reflection::{ProposalRow, ProposalStatus};
use relayroom_core::{EntryId, MemberHandle, ProposalId, Result};
use relayroom_mcp::machine::locate::Location;
use relayroom_mcp::machine::staleness::{Stale, stale_entries};
use serde::Serialize;
use std::collections::HashSet;
use std::time::{Duration, Instant};

const ALL: usize = usize::MAX;
/// Asking git costs far more than asking the room.
const BETWEEN_LOOKS_AT_GIT: Duration = Duration::from_secs(60);

/// Why something is on the agenda, in the order of the sitting. Corrections and candidates come
/// early, since trusting one may settle a later entry.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Topic {
    Dispute,
    Correction,
    Candidate,
    Withdrawn,
    Stale,
    Offer,
    Proposal,
}

impl Topic {
    pub(super) fn heading(self) -> &'static str {
        match self {
            Self::Dispute => "Disputed entry",
            Self::Correction => "Correction",
            Self::Candidate => "Candidate",
            Self::Withdrawn => "Withdrawn entry",
            Self::Stale => "Stale entry",
            Self::Offer => "Offered for retirement",
            Self::Proposal => "Proposal",
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Item {
    Entry(EntryId, Topic),
    Proposal(ProposalId),
}

impl Item {
    pub(super) fn topic(self) -> Topic {
        match self {
            Self::Entry(_, topic) => topic,
            Self::Proposal(_) => Topic::Proposal,
        }
    }
}

/// This is also what `--json` prints.
#[derive(Serialize)]
pub(super) struct Agenda {
    entries: Vec<Listed>,
    stale: Vec<Stale>,
    offers: Vec<RetirementOffer>,
    proposals: Vec<ProposalRow>,
    #[serde(skip)]
    looked_at_git: Instant,
}

#[derive(Serialize)]
struct Listed {
    #[serde(flatten)]
    entry: EntryRow,
    #[serde(skip)]
    topic: Topic,
}

impl Agenda {
    pub(super) fn read(me: &MemberHandle, location: &Location) -> Result<Self> {
        Self::around(me, stale_entries(location, me)?, Instant::now())
    }

    pub(super) fn refresh(&mut self, me: &MemberHandle, location: &Location) -> Result<()> {
        *self = if self.looked_at_git.elapsed() < BETWEEN_LOOKS_AT_GIT {
            Self::around(me, self.stale.clone(), self.looked_at_git)?
        } else {
            Self::read(me, location)?
        };
        Ok(())
    }

    fn around(me: &MemberHandle, stale: Vec<Stale>, looked_at_git: Instant) -> Result<Self> {
        let candidates = me.most_wanted(State::Candidate, ALL).wait()?;
        let (corrections, candidates) = candidates.into_iter().partition(|it| it.revises.is_some());
        let mut trusted = Vec::new();
        if !stale.is_empty() {
            trusted = me.most_wanted(State::Trusted, ALL).wait()?;
            trusted.retain(|entry| stale.iter().any(|it| it.id == entry.id));
        }
        let offers = me.retirement_offers().wait()?;
        let groups = [
            (Topic::Dispute, me.disputed(ALL).wait()?),
            (Topic::Correction, corrections),
            (Topic::Candidate, candidates),
            (Topic::Withdrawn, me.most_wanted(State::Contradicted, ALL).wait()?),
            (Topic::Stale, trusted),
            (Topic::Offer, offers.iter().map(|offer| offer.entry.clone()).collect()),
        ];
        let mut listed = HashSet::new();
        let entries = groups
            .into_iter()
            .flat_map(|(topic, rows)| rows.into_iter().map(move |entry| Listed { entry, topic }))
            .filter(|it| listed.insert(it.entry.id))
            .collect();
        let proposals = me.proposals(ProposalStatus::Pending, ALL).wait()?;
        Ok(Self { entries, stale, offers, proposals, looked_at_git })
    }

    pub(super) fn items(&self) -> Vec<Item> {
        let entries = self.entries.iter().map(|it| Item::Entry(it.entry.id, it.topic));
        entries.chain(self.proposals.iter().map(|it| Item::Proposal(it.id))).collect()
    }

    pub(super) fn stale(&self, id: EntryId) -> Option<&Stale> {
        self.stale.iter().find(|it| it.id == id)
    }

    pub(super) fn note_recheck(&mut self, id: EntryId) {
        self.stale.retain(|it| it.id != id);
    }

    pub(super) fn proposal(&self, id: ProposalId) -> Option<&ProposalRow> {
        self.proposals.iter().find(|it| it.id == id)
    }
}
