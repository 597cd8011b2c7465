//! Trusted entries that an agent asks for.

use super::index::numbered;
use super::meaning::Closeness;
use super::trusted::TrustedEntry;
use super::{demand, relevance, retraction};
use crate::base::page::{Cursor, Page, Placed};
use crate::base::text::Query;
use crate::base::{Actor, Change, Done, View, schema};
use crate::{Code, EntryId, Error, RecallId, Result};
use relayroom_store::records::{Corpus, Entry, Kind, Recall};
use relayroom_trust::State;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

const DEFAULT_LIMIT: u32 = 5;
const MAX_LIMIT: u32 = 20;
/// The log keeps this many recalls. The totals that `stats` shows outlive it.
const LOGGED: u32 = 100_000;
/// So many terms of a search that found nothing are logged.
const MAX_MISSED_TERMS: usize = 32;

/// Trusted knowledge about this project, best first. Call before you start on a task.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct RecallRequest {
    /// Words, an error, a path or an entry's id. Omit to list all.
    pub query: Option<String>,
    /// Only these.
    #[serde(default)]
    #[schemars(schema_with = "schema::kind", description = "")]
    pub kind: Option<Kind>,
    /// Default 5, at most 20.
    pub limit: Option<u32>,
    /// The last nextCursor.
    #[schemars(description = "")]
    pub cursor: Option<String>,
    /// Whether entries carry their `files`, for a [`Checkout`](crate::files::Checkout) to compare.
    #[serde(default)]
    #[schemars(skip)]
    pub with_files: bool,
    /// Whether entries carry all that an export needs, such as `when`. Agents have no use for it.
    #[serde(default)]
    #[schemars(skip)]
    pub whole: bool,
}

impl RecallRequest {
    /// A search for the five best entries.
    pub fn new(query: impl Into<String>) -> Self {
        Self { query: Some(query.into()), ..Self::default() }
    }

    /// The query, which is empty for a listing.
    fn words(&self) -> &str {
        match self.query.as_deref().unwrap_or_default().trim() {
            "*" => "",
            words => words,
        }
    }

    /// The query, unless it asks for a listing or for one entry.
    pub(crate) fn search_text(&self) -> Option<&str> {
        Some(self.words()).filter(|words| !words.is_empty() && words.parse::<EntryId>().is_err())
    }
}

/// The result of `recall`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Recalled {
    /// Names this recall for `recall_used`.
    pub query_id: RecallId,
    /// The entries, best first.
    pub entries: Vec<TrustedEntry>,
    /// Where the list goes on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_cursor: Option<String>,
    /// Whether the room was read-only. No retraction of these entries then follows, and
    /// `recall_used` does not know the `query_id`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub unrecorded: bool,
}

/// Say which recalled entries helped, so that useful knowledge is offered first.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RecallUsedRequest {
    /// From recall.
    #[schemars(with = "String", description = "")]
    pub query_id: RecallId,
    /// One entry that it gave.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>", description = "")]
    pub knowledge_id: Option<EntryId>,
    /// Several.
    #[serde(default)]
    #[schemars(with = "Vec<String>", description = "")]
    pub knowledge_ids: Vec<EntryId>,
}

impl RecallUsedRequest {
    /// These entries of that recall helped.
    pub fn new(query_id: RecallId, entries: impl IntoIterator<Item = EntryId>) -> Self {
        Self { query_id, knowledge_id: None, knowledge_ids: entries.into_iter().collect() }
    }
}

/// Entries that were trusted a moment ago.
pub(crate) struct Found {
    /// Each entry, with the cursor's position for it. One more than the limit, if there are more.
    entries: Vec<(u32, EntryId)>,
    limit: usize,
    start: Option<Cursor>,
    listing: char,
    with_files: bool,
    whole: bool,
    /// The query, if this was the first page of a search.
    asked: Option<Query>,
    /// The candidates that would have answered that better.
    wanted: Vec<EntryId>,
}

pub(crate) fn find_trusted(
    view: &View<'_>,
    request: &RecallRequest,
    closeness: &Closeness,
) -> Result<Found> {
    let words = request.words();
    let limit = request.limit.unwrap_or(DEFAULT_LIMIT).clamp(1, MAX_LIMIT) as usize;
    let listing = if words.is_empty() { 'k' } else { 'r' };
    let start = Cursor::parse(listing, request.cursor.as_deref())?;
    let position = start.map_or(0, |cursor| cursor.position);
    let wanted = |entry: &Entry| request.kind.is_none_or(|kind| kind == entry.kind);
    let mut found = Found {
        entries: Vec::new(),
        limit,
        start,
        listing,
        with_files: request.with_files,
        whole: request.whole,
        asked: None,
        wanted: Vec::new(),
    };

    if let Ok(id) = words.parse() {
        found.entries.push((0, id));
    } else if words.is_empty() {
        let mut next = Some(position);
        while let Some(from) = next.filter(|_| found.entries.len() <= limit) {
            let batch = view.all(
                Entry::BY_STATE
                    .is(&State::Trusted)
                    .within(EntryId::new(from, 0)..)
                    .limit(limit + 1),
            )?;
            next = batch.get(limit).map(|last| last.id.number() + 1);
            found
                .entries
                .extend(batch.iter().filter(|it| wanted(it)).map(|it| (it.id.number(), it.id)));
        }
    } else {
        let query = Query::new(words);
        let ranked = relevance::ranked(view.score(Corpus::Trusted, &query)?, closeness);
        let mut hits = (0..).zip(ranked).skip(position as usize).peekable();
        while found.entries.len() <= limit && hits.peek().is_some() {
            let batch: Vec<_> = hits.by_ref().take(limit + 1).collect();
            let entries = numbered(view, batch.iter().map(|(_, hit)| hit.document))?;
            found.entries.extend(
                batch
                    .iter()
                    .zip(&entries)
                    .filter(|(_, it)| wanted(it))
                    .map(|((rank, _), it)| (*rank, it.id)),
            );
        }
        if start.is_none() {
            found.wanted = demand::would_answer(view, &query)?;
        }
        found.asked = start.is_none().then_some(query);
    }
    found.entries.truncate(limit + 1);
    Ok(found)
}

/// Those that are still trusted and fit the page, and the cursor for the rest.
fn fill(
    view: &View<'_>,
    found: &Found,
    mut page: Page,
) -> Result<(Vec<TrustedEntry>, Option<String>)> {
    let mut stored =
        view.gather(found.entries.iter().take(found.limit).map(|(_, id)| Entry::KEY.is(id)))?;
    let (mut entries, mut next) = (Vec::new(), None);
    for (index, &(position, id)) in found.entries.iter().enumerate() {
        if index == found.limit {
            next = Some(Cursor::at(position));
            break;
        }
        let Some(at) = stored.iter().position(|it| it.id == id && it.state == State::Trusted)
        else {
            continue;
        };
        let entry = stored.swap_remove(at);
        let mut entry = if found.whole {
            TrustedEntry::whole(view, entry)?
        } else {
            TrustedEntry::with_files(entry)
        };
        entry.files.retain(|_| found.with_files);
        let offset =
            found.start.filter(|start| start.position == position).map_or(0, |start| start.offset);
        match page.place(&mut entry, offset, entries.is_empty())? {
            Placed::Whole => entries.push(entry),
            Placed::Until(offset) => {
                entries.push(entry);
                next = Some(Cursor { position, offset });
            }
            Placed::Not => next = Some(Cursor::at(position)),
        }
        if next.is_some() {
            break;
        }
    }
    Ok((entries, next.map(|cursor| cursor.text(found.listing))))
}

/// A recall that writes nothing.
pub(crate) fn recall_unrecorded(
    view: &View<'_>,
    request: &RecallRequest,
    closeness: &Closeness,
    page: Page,
) -> Result<Recalled> {
    let (entries, next_cursor) = fill(view, &find_trusted(view, request, closeness)?, page)?;
    Ok(Recalled { query_id: RecallId::new(0, 0), entries, next_cursor, unrecorded: true })
}

/// Gives out those that are still trusted, and records that in the same transaction, so no
/// retraction can slip between.
pub(crate) fn hand_out(
    change: &mut Change<'_>,
    me: &Actor,
    found: Found,
    page: Page,
) -> Result<Recalled> {
    let (entries, next_cursor) = fill(change, &found, page)?;
    let given: Vec<_> = entries.iter().map(|entry| entry.id).collect();
    retraction::note_handouts(change, me, &given)?;
    let id = change.next_id(RecallId::new, |tallies| &mut tallies.recalls)?;
    change.delete(Recall::KEY.within(..RecallId::new(id.number().saturating_sub(LOGGED), 0)))?;
    demand::raise(change, &found.wanted)?;
    let searched = found.asked.is_some();
    let learning = &mut change.tallies()?.learning;
    learning.asked += u32::from(searched);
    learning.found += u32::from(searched && !given.is_empty());
    let missed = found
        .asked
        .filter(|_| given.is_empty())
        .map(|query| query.telling_terms().take(MAX_MISSED_TERMS).collect::<Vec<_>>());
    change.put(&Recall {
        id,
        part: me.part.clone(),
        at: change.now,
        searched,
        missed_at: missed.as_ref().map(|_| change.now),
        missed_terms: missed.unwrap_or_default(),
        entries: given,
        used: Vec::new(),
    })?;
    Ok(Recalled { query_id: id, entries, next_cursor, unrecorded: false })
}

pub(crate) fn mark_used(
    change: &mut Change<'_>,
    me: &Actor,
    request: &RecallUsedRequest,
) -> Result<Done> {
    if request.knowledge_id.is_none() && request.knowledge_ids.is_empty() {
        return Err(Error::invalid("give knowledgeIds, the entries that helped"));
    }
    for &entry in request.knowledge_id.iter().chain(&request.knowledge_ids) {
        mark_one_used(change, me, request.query_id, entry)?;
    }
    Ok(Done { ok: true })
}

fn mark_one_used(
    change: &mut Change<'_>,
    me: &Actor,
    query_id: RecallId,
    knowledge_id: EntryId,
) -> Result<()> {
    let recall = change.first(Recall::KEY.is(&query_id))?;
    let Some(mut recall) =
        recall.filter(|it| it.part == me.part && it.entries.contains(&knowledge_id))
    else {
        let message = format!(
            "you have no recall {query_id} that gave {knowledge_id}; take both ids from one \
             result of recall"
        );
        return Err(Error::new(Code::NotFound, message));
    };
    if !recall.used.contains(&knowledge_id) {
        change.tallies()?.learning.used += u32::from(recall.searched && recall.used.is_empty());
        recall.used.push(knowledge_id);
        change.put(&recall)?;
        let entry = change.entry(knowledge_id)?;
        if entry.state == State::Trusted {
            change.put(&Entry { demand: entry.demand + 1, ..entry })?;
        }
    }
    Ok(())
}
