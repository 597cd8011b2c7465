//! What an agent needs to know when it starts, or has lost its context.

use crate::base::page::Page;
use crate::base::{Actor, Change};
use crate::features::knowledge;
use crate::features::roster::{self, Identity, RosterRequest};
use crate::features::stats::{self, Waiting};
use crate::{EntryId, Name, Result};
use relayroom_store::records::{Entry, Kind};
use relayroom_trust::State;
use serde::{Deserialize, Serialize};

const MAX_HEADLINES: usize = 8;
/// Bounds the headlines, so that every one which is recorded as handed out is also shown.
const HEADLINE_BYTES: usize = 900;

/// Asks for a [`Briefing`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BriefingRequest {}

/// A part's bearings. Its unread count rides on the answer, as on any other.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Briefing {
    /// Who it is.
    pub you: Identity,
    /// The other parts, each with whether it is online. Those that are come first.
    pub others: Vec<(Name, bool)>,
    /// The most used trusted entries. Retractions follow these as they do a recall.
    pub knowledge: Vec<Headline>,
    /// What waits for a person.
    pub waiting: Waiting,
}

/// A trusted entry without its body.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Headline {
    /// Its id.
    pub id: EntryId,
    /// What sort it is.
    pub kind: Kind,
    /// Its title.
    pub title: String,
    /// Whether a report against it waits for a member.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub disputed: bool,
}

pub(crate) fn brief(change: &mut Change<'_>, me: &Actor) -> Result<Briefing> {
    let rows = roster::list(change, me, &RosterRequest::default(), Page::new(None))?.parts;
    let mut others: Vec<_> =
        rows.into_iter().filter(|row| !row.you).map(|row| (row.part, row.online)).collect();
    others.sort_by_key(|&(_, online)| !online);

    let most_used =
        change.all(Entry::BY_DEMAND.is(&State::Trusted).descending().limit(MAX_HEADLINES))?;
    let headlines = most_used.into_iter().map(|Entry { id, kind, title, disputed_at, .. }| {
        Headline { id, kind, title, disputed: disputed_at.is_some() }
    });
    let (knowledge, _) = Page::new(Some(HEADLINE_BYTES)).fill(headlines, MAX_HEADLINES);
    knowledge::note_handouts(
        change,
        &me.part,
        &knowledge.iter().map(|it| it.id).collect::<Vec<_>>(),
    )?;
    Ok(Briefing {
        you: roster::whoami(change, me)?,
        others,
        knowledge,
        waiting: stats::waiting(change)?,
    })
}
