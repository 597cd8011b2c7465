//! What members see of entries, in any state.

use super::case::Case;
use super::index::{numbered, passage};
use crate::base::View;
use crate::base::text::{Passage, Query};
use crate::{EntryId, Name, Result, SignalId, ThreadId, Time, limits};
use relayroom_store::records::{Corpus, Entry, Handout, Kind, Origin};
use relayroom_store::state_as_text;
use relayroom_trust::{Contradiction, Signal, State};
use serde::Serialize;
use std::fmt;
use std::ops::Bound;

/// The share of two texts' terms that they must have in common to resemble each other.
const RESEMBLANCE: f32 = 0.5;
const MAX_SIMILAR: usize = 3;
/// A search looks no further than this for entries in the wanted state.
const MAX_SEARCHED: usize = 2_000;

/// Which entries to list.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct EntryFilter {
    /// Only those in this state.
    pub state: Option<State>,
    /// Only those that match, best first. Without it the newest come first.
    pub query: Option<String>,
    /// Only those older than this one.
    pub before: Option<EntryId>,
    /// At most this many.
    pub limit: Option<usize>,
}

/// An entry, without its history.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct EntryRow {
    /// Its id.
    pub id: EntryId,
    /// What sort it is.
    pub kind: Kind,
    /// Its title.
    pub title: String,
    /// Its body.
    pub body: String,
    /// Its state.
    #[serde(with = "state_as_text")]
    pub state: State,
    /// The files that it is about.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub paths: Vec<String>,
    /// Everyone who wrote this text.
    pub writers: Vec<String>,
    /// When it was first written.
    pub created_at: Time,
    /// When it last became trusted.
    pub promoted_at: Option<Time>,
    /// When its live block ends.
    pub blocked_until: Option<Time>,
    /// Whether its text has been removed.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub purged: bool,
}

impl EntryRow {
    pub(super) fn new(view: &View<'_>, entry: Entry) -> Self {
        let Entry {
            id,
            kind,
            title,
            body,
            state,
            files,
            writers,
            created_at,
            promoted_at,
            purged,
            ..
        } = entry;
        let blocked_until = entry.blocked_until.filter(|&until| until > view.now);
        Self {
            id,
            kind,
            title,
            body,
            state,
            paths: files.into_iter().map(|file| file.path).collect(),
            writers,
            created_at,
            promoted_at,
            blocked_until,
            purged,
        }
    }
}

/// Everything that bears on whether to trust an entry.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Dossier {
    /// The entry.
    #[serde(flatten)]
    pub entry: EntryRow,
    /// How it came to be written.
    pub origin: Origin,
    /// The thread that it came from.
    pub source_thread_id: Option<ThreadId>,
    /// The entry that it revises.
    pub predecessor: Option<EntryId>,
    /// The revision that retired it.
    pub successor: Option<EntryId>,
    /// The distinct issuers whose support counts.
    pub issuers: Vec<String>,
    /// How many promotion needs.
    pub issuers_required: u32,
    /// What it still needs, in words.
    pub needs: String,
    /// The contradiction that blocks it.
    pub block: Option<Block>,
    /// Its signals, oldest first.
    pub signals: Vec<SignalView>,
    /// The trusted entries most like it, best first.
    pub similar: Vec<EntryRow>,
    /// Blocked entries that it resembles, each with its contradiction.
    pub resembles: Vec<(EntryRow, Block)>,
    /// The parts that were given it.
    pub handed_to: Vec<Name>,
}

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

pub(super) fn needs(view: &View<'_>, case: &Case) -> String {
    case.history.needs(&view.policy(), view.now.into()).to_string()
}

fn signal_views(case: &Case) -> Vec<SignalView> {
    let views = case.rows.iter().enumerate().map(|(position, row)| {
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
        let counted =
            !withdrawn && !matches!(&row.signal, Signal::Support(support, _) if !support.counted);
        SignalView { id: row.id, at: row.at, kind, by, counted, note }
    });
    views.collect()
}

pub(super) fn blocked_entries(view: &View<'_>) -> Result<Vec<(Passage, Entry)>> {
    let entries =
        view.all(Entry::BY_BLOCK.within((Bound::Excluded(view.now), Bound::Unbounded)))?;
    Ok(entries.into_iter().map(|entry| (passage(&entry), entry)).collect())
}

/// The blocked entries that an unblocked candidate resembles.
pub(super) fn resembled<'a>(
    view: &View<'_>,
    case: &Case,
    blocked: &'a [(Passage, Entry)],
) -> impl Iterator<Item = &'a Entry> + use<'a> {
    let applies = !blocked.is_empty()
        && case.entry.state == State::Candidate
        && case.entry.blocked_until <= Some(view.now);
    let own = applies.then(|| passage(&case.entry));
    blocked
        .iter()
        .filter(move |(other, _)| own.as_ref().is_some_and(|own| own.overlap(other) >= RESEMBLANCE))
        .map(|(_, entry)| entry)
}

pub(crate) fn dossier(view: &View<'_>, id: EntryId) -> Result<Dossier> {
    let case = Case::find(view, id)?;
    let Entry { origin, thread, predecessor, successor, .. } = case.entry;
    let hits = view.rank(Corpus::Trusted, &Query::like(&passage(&case.entry)))?;
    let similar = numbered(
        view,
        hits.map(|hit| hit.document).filter(|&number| number != id.number()).take(MAX_SIMILAR),
    )?;
    let live_block = |case: &Case| case.history.block(view.now.into()).map(Block::from);
    let mut resembles = Vec::new();
    for other in resembled(view, &case, &blocked_entries(view)?).take(MAX_SIMILAR) {
        let other = Case::of(view, other.clone())?;
        resembles.extend(live_block(&other).map(|block| (EntryRow::new(view, other.entry), block)));
    }
    Ok(Dossier {
        origin,
        source_thread_id: thread,
        predecessor,
        successor,
        issuers: case.history.issuers().iter().map(ToString::to_string).collect(),
        issuers_required: view.policy().issuers_required,
        needs: needs(view, &case),
        block: live_block(&case),
        signals: signal_views(&case),
        similar: similar.into_iter().map(|entry| EntryRow::new(view, entry)).collect(),
        resembles,
        handed_to: view
            .all(Handout::KEY.is(&id))?
            .into_iter()
            .map(|handout| handout.part)
            .collect(),
        entry: EntryRow::new(view, case.entry),
    })
}

fn matching(view: &View<'_>, filter: &EntryFilter) -> Result<Vec<Entry>> {
    let limit = filter.limit.unwrap_or(usize::MAX);
    let Some(query) = &filter.query else {
        return Ok(match filter.state {
            Some(state) => view
                .all(Entry::BY_STATE.is(&state).before(filter.before).descending().limit(limit))?,
            None => view.all(Entry::KEY.before(filter.before).descending().limit(limit))?,
        });
    };
    limits::QUERY.check("query", query)?;
    let corpus =
        if filter.state == Some(State::Trusted) { Corpus::Trusted } else { Corpus::Entries };
    let mut hits = view
        .rank(corpus, &Query::new(query))?
        .map(|hit| hit.document)
        .take(MAX_SEARCHED)
        .peekable();
    let mut entries = Vec::new();
    while entries.len() < limit && hits.peek().is_some() {
        let batch = numbered(view, hits.by_ref().take(limit - entries.len()))?;
        entries.extend(
            batch.into_iter().filter(|entry| filter.state.is_none_or(|state| state == entry.state)),
        );
    }
    Ok(entries)
}

pub(crate) fn most_wanted(view: &View<'_>, state: State, limit: usize) -> Result<Vec<EntryRow>> {
    let entries = view.all(Entry::BY_DEMAND.is(&state).descending().limit(limit))?;
    Ok(entries.into_iter().map(|entry| EntryRow::new(view, entry)).collect())
}

pub(crate) fn list(view: &View<'_>, filter: &EntryFilter) -> Result<Vec<EntryRow>> {
    Ok(matching(view, filter)?.into_iter().map(|entry| EntryRow::new(view, entry)).collect())
}
