//! What a sitting goes through, and in which order.

use relayroom_core::knowledge::{EntryRow, RetirementOffer, State};
use relayroom_core::reflection::{ProposalRow, ProposalStatus};
use relayroom_core::waiting::{self, Topic};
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
pub(super) enum Section {
    Question,
    Dispute,
    Correction,
    Candidate,
    Withdrawn,
    Stale,
    Offer,
    Proposal,
}

impl Section {
    pub(super) fn heading(self) -> &'static str {
        match self {
            Self::Question => "Question",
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

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Item {
    /// A thread or a stuck agent, with its version, so that a later message is news.
    Question(Topic, i64),
    Entry(EntryId, Section),
    Proposal(ProposalId),
}

impl Item {
    pub(super) fn question(it: &waiting::Item) -> Self {
        Self::Question(it.topic.clone(), it.version)
    }

    pub(super) fn section(&self) -> Section {
        match *self {
            Self::Question(..) => Section::Question,
            Self::Entry(_, section) => section,
            Self::Proposal(_) => Section::Proposal,
        }
    }
}

/// This is also what `--json` prints.
#[derive(Serialize)]
pub(super) struct Agenda {
    questions: Vec<waiting::Item>,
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
    section: Section,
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
        let mut questions = me.waiting_items().wait()?;
        questions.retain(|it| !matches!(it.topic, Topic::Entry(_)));
        let candidates = me.most_wanted(State::Candidate, ALL).wait()?;
        let (corrections, candidates) = candidates.into_iter().partition(|it| it.revises.is_some());
        let mut trusted = Vec::new();
        if !stale.is_empty() {
            trusted = me.most_wanted(State::Trusted, ALL).wait()?;
            trusted.retain(|entry| stale.iter().any(|it| it.id == entry.id));
        }
        let offers = me.retirement_offers().wait()?;
        let groups = [
            (Section::Dispute, me.disputed(ALL).wait()?),
            (Section::Correction, corrections),
            (Section::Candidate, candidates),
            (Section::Withdrawn, me.most_wanted(State::Contradicted, ALL).wait()?),
            (Section::Stale, trusted),
            (Section::Offer, offers.iter().map(|offer| offer.entry.clone()).collect()),
        ];
        let mut listed = HashSet::new();
        let entries = groups
            .into_iter()
            .flat_map(|(section, rows)| {
                rows.into_iter().map(move |entry| Listed { entry, section })
            })
            .filter(|it| listed.insert(it.entry.id))
            .collect();
        let proposals = me.proposals(ProposalStatus::Pending, ALL).wait()?;
        Ok(Self { questions, entries, stale, offers, proposals, looked_at_git })
    }

    pub(super) fn items(&self) -> Vec<Item> {
        let entries = self.entries.iter().map(|it| Item::Entry(it.entry.id, it.section));
        let proposals = self.proposals.iter().map(|it| Item::Proposal(it.id));
        self.questions.iter().map(Item::question).chain(entries).chain(proposals).collect()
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
