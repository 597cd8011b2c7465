//! What members see of entries, in any state.

use super::browse;
use super::case::Case;
use super::contradict::{self, DisputeView};
use super::look_alike::Blocked;
use super::row::EntryRow;
use super::search::search;
use super::signals::{Block, SignalView, signal_views};
use super::similar::{self, MAX_SIMILAR, Resemblance};
use super::sync::{self, Arrival};
use crate::base::View;

use crate::{EntryId, Name, Result, ThreadId};
use relayroom_store::records::{CheckMapping, Entry, Handout, Origin};
use relayroom_trust::State;
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet};

/// Which entries to list.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct EntryFilter {
    /// Only those in this state.
    pub state: Option<State>,
    /// Only those that match these words or ids, best first. Without it the newest come first.
    pub query: Option<String>,
    /// Only those older than this one.
    pub before: Option<EntryId>,
    /// At most this many.
    pub limit: Option<usize>,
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
    /// The knowledge file and the commit that it came from.
    pub arrival: Option<Arrival>,
    /// The thread that it came from.
    pub source_thread_id: Option<ThreadId>,
    /// The entry that it revises.
    pub predecessor: Option<EntryId>,
    /// That entry, to compare it with.
    pub original: Option<Original>,
    /// The revision that retired it.
    pub successor: Option<EntryId>,
    /// Its revisions that wait to be trusted.
    pub revisions: Vec<EntryRow>,
    /// For an entry that could still be trusted, those that this would retire.
    pub replaces: Vec<EntryRow>,
    /// Reports against it that wait for a member.
    pub disputes: Vec<DisputeView>,
    /// Why it is offered for retirement, if it is.
    pub offered_for_retirement: Vec<String>,
    /// The CI checks that are mapped to it.
    pub checks: Vec<String>,
    /// Those that are mapped to what it revises, and not to it. They pass on only if an owner
    /// maps them, since they may not test the new words.
    pub offered_checks: Vec<String>,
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

/// The entry that a revision would correct.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Original {
    /// The entry.
    #[serde(flatten)]
    pub entry: EntryRow,
    /// The contradictions and disputes against it, oldest first.
    pub reports: Vec<DisputeView>,
}

pub(super) fn original(view: &View<'_>, id: EntryId) -> Result<Original> {
    let case = Case::find(view, id)?;
    let reports = contradict::reports_against(view, &case)?;
    Ok(Original { entry: EntryRow::new(view, case.entry), reports })
}

pub(super) fn needs(view: &View<'_>, case: &Case) -> String {
    case.history.needs(&view.policy(), view.now.into()).to_string()
}

/// The entries that trusting this one would retire.
pub(super) fn retired_by(view: &View<'_>, case: &Case) -> Result<Vec<EntryRow>> {
    if case.entry.state == State::Retired {
        return Ok(Vec::new());
    }
    let mut replaced = case.replaced(view)?;
    replaced.retain(|older| older.state != State::Retired);
    Ok(EntryRow::all(view, replaced))
}

fn checks_of(view: &View<'_>, entries: &[EntryId]) -> Result<BTreeSet<String>> {
    let mappings = view.gather(entries.iter().map(|id| CheckMapping::BY_ENTRY.is(id)))?;
    Ok(mappings.into_iter().map(|it| it.check).collect())
}

pub(crate) fn dossier(view: &View<'_>, id: EntryId, meaning: &Resemblance) -> Result<Dossier> {
    let case = Case::find(view, id)?;
    let Entry { origin, thread, predecessor, successor, .. } = case.entry;
    let similar = similar::trusted(view, &case.entry, &meaning.to_trusted)?;
    let live_block = |case: &Case| case.history.block(view.now.into()).map(Block::from);
    let mut resembles = Vec::new();
    let mut alike = Blocked::near(view, &case.entry)?.like(view, &case.entry);
    for paraphrase in meaning.paraphrases() {
        if !alike.contains(&paraphrase) {
            alike.push(paraphrase);
        }
    }
    for other in alike.into_iter().take(MAX_SIMILAR) {
        let other = Case::find(view, other)?;
        resembles.extend(live_block(&other).map(|block| (EntryRow::new(view, other.entry), block)));
    }
    let mut revisions = view.all(Entry::BY_PREDECESSOR.is(&id))?;
    revisions.retain(|revision| revision.state == State::Candidate);

    let checks = checks_of(view, &[id])?;
    let forerunners = case.forerunners(view)?.into_iter().map(|older| older.id);
    let earlier_checks = checks_of(view, &Vec::from_iter(forerunners.chain(predecessor)))?;
    Ok(Dossier {
        offered_checks: earlier_checks.difference(&checks).cloned().collect(),
        checks: checks.into_iter().collect(),
        revisions: EntryRow::all(view, revisions),
        replaces: retired_by(view, &case)?,
        disputes: contradict::disputes_of(view, id)?,
        offered_for_retirement: super::offer::reasons(view, id)?,
        origin,
        arrival: sync::arrival(view, &case.entry)?,
        source_thread_id: thread,
        predecessor,
        original: predecessor.map(|id| original(view, id)).transpose()?,
        successor,
        issuers: case.history.issuers().iter().map(ToString::to_string).collect(),
        issuers_required: view.policy().issuers_required,
        needs: needs(view, &case),
        block: live_block(&case),
        signals: signal_views(&case),
        similar: EntryRow::all(view, similar),
        resembles,
        handed_to: view
            .all(Handout::KEY.is(&id))?
            .into_iter()
            .map(|handout| handout.part)
            .collect(),
        entry: EntryRow::new(view, case.entry),
    })
}

pub(crate) fn most_wanted(view: &View<'_>, state: State, limit: usize) -> Result<Vec<EntryRow>> {
    Ok(EntryRow::all(view, browse::most_wanted(view, state, None, limit)?))
}

pub(crate) fn list(view: &View<'_>, filter: &EntryFilter) -> Result<Vec<EntryRow>> {
    let limit = filter.limit.unwrap_or(usize::MAX);
    let entries = match filter.query.as_ref().filter(|query| query.trim() != "*") {
        Some(query) => search(view, query, filter.state, 0, limit)?.entries,
        None => browse::newest(view, filter.state, filter.before, limit)?,
    };
    Ok(EntryRow::all(view, entries))
}

pub(crate) fn titles(view: &View<'_>, ids: &[EntryId]) -> Result<BTreeMap<EntryId, String>> {
    let mut titles = BTreeMap::new();
    view.each(ids.iter().map(|id| Entry::KEY.is(id)), |entry| {
        if !entry.purged {
            titles.insert(entry.id, entry.title);
        }
    })?;
    Ok(titles)
}

pub(crate) fn with_ids(view: &View<'_>, mut ids: Vec<EntryId>) -> Result<Vec<EntryRow>> {
    ids.sort_unstable();
    ids.dedup();
    Ok(EntryRow::all(view, view.gather(ids.iter().map(|id| Entry::KEY.is(id)))?))
}

pub(crate) fn disputed(view: &View<'_>, limit: usize) -> Result<Vec<EntryRow>> {
    Ok(EntryRow::all(view, view.all(Entry::BY_DISPUTE.descending().limit(limit))?))
}
