//! A failure that keeps happening becomes one proposal, when the event that tips it is stored.

use crate::base::{Action, Actor, Change, View, text};
use crate::features::knowledge::{self, Draft, Learned, Revision};
use crate::{Cause, Code, Error, EventId, Name, ProposalId, Result, Time, clip};
pub use relayroom_store::records::ProposalStatus;
use relayroom_store::records::{self, Event, Failure, Kind, Origin, Proposal};
use serde::Serialize;
use std::time::Duration;

const WINDOW: Duration = Duration::from_secs(7 * 24 * 60 * 60);
/// One part must hit a failure this often. Two parts need hit it only once each.
const REPEATS: usize = 3;
const MAX_SIGHTINGS: usize = 10;
/// A stack trace's first words say what failed; the rest varies with the caller.
const SIGNATURE_WORDS: usize = 40;
const PREAMBLE: &str = "Agents keep running into this failure:\n";

/// A draft entry about a recurring failure.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ProposalRow {
    /// Its id.
    pub id: ProposalId,
    /// What became of it.
    pub status: ProposalStatus,
    /// The draft's title.
    pub title: String,
    /// The draft's body.
    pub body: String,
    /// When it was drafted.
    pub created_at: Time,
    /// How often the failure has been reported.
    pub count: u32,
    /// The latest of those reports.
    pub evidence: Vec<Sighting>,
}

/// One report of a failure.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Sighting {
    /// The event.
    pub event: EventId,
    /// Who reported it.
    pub part: Name,
    /// When.
    pub at: Time,
}

impl Sighting {
    fn of(records::Sighting { event, part, at }: records::Sighting) -> Self {
        Self { event, part, at }
    }
}

/// Notes an error event, and gives its failure's signature if it describes one.
pub(crate) fn observe(change: &mut Change<'_>, event: &Event) -> Result<Option<i64>> {
    let Some(signature) = signature(event) else { return Ok(None) };
    let known = change.first(Failure::KEY.is(&signature))?;
    let learning = &mut change.tallies()?.learning;
    learning.errors += 1;
    learning.repeated += u32::from(known.is_some());

    let mut failure =
        known.unwrap_or(Failure { signature, count: 0, sightings: Vec::new(), proposal: None });
    failure.count += 1;
    failure.sightings.retain(|sighting| event.at.since(sighting.at) <= WINDOW);
    failure.sightings.push(records::Sighting {
        event: event.id,
        part: event.part.clone(),
        at: event.at,
    });
    failure.sightings.drain(..failure.sightings.len().saturating_sub(MAX_SIGHTINGS));

    let recurs = failure.sightings.len() >= REPEATS
        || failure.sightings.iter().any(|it| it.part != event.part);
    if recurs && failure.proposal.is_none() {
        let id = change.next_id(ProposalId::new, |tallies| &mut tallies.proposals)?;
        let (title, body) = describe(event);
        change.put(&Proposal {
            id,
            status: ProposalStatus::Pending,
            signature,
            created_at: event.at,
            title,
            body,
        })?;
        failure.proposal = Some(id);
    }
    change.put(&failure)?;
    Ok(Some(signature))
}

/// Equal for errors that differ only in numbers, ids, line positions and whose checkout they name.
fn signature(event: &Event) -> Option<i64> {
    let field = |name| event.field(name).map(|text| text.to_lowercase());
    let (message, code) = (field("message"), field("code"));
    let described = message.or_else(|| code.as_ref().map(|_| field("file").unwrap_or_default()))?;
    let is_absolute =
        |chunk: &str| chunk.trim_start_matches(['(', '"', '\'', '`', '[']).starts_with('/');
    let is_id = |word: &str| {
        word.contains(|c: char| c.is_ascii_digit())
            || (word.len() >= 7 && word.bytes().all(|c| c.is_ascii_hexdigit()))
    };
    let words: Vec<_> = described
        .split_whitespace()
        .map(
            |chunk| {
                if is_absolute(chunk) { chunk.rsplit('/').next().unwrap_or(chunk) } else { chunk }
            },
        )
        .flat_map(|chunk| chunk.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '-'))
        .filter(|word| word.contains(char::is_alphabetic) && !is_id(word))
        .take(SIGNATURE_WORDS)
        .collect();
    let text = format!("{code:?} {:?} {words:?}", field("area"));
    (code.is_some() || !words.is_empty())
        .then(|| xxhash_rust::xxh3::xxh3_64(text.as_bytes()).cast_signed())
}

fn describe(event: &Event) -> (String, String) {
    let field = |name, chars| event.field(name).map(|text| clip(&text, chars).into_owned());
    let (message, code, area) = (field("message", 2_000), field("code", 60), field("area", 60));
    let what = message.as_ref().or(code.as_ref()).map_or("", String::as_str);
    // A first line that ends in a colon says where, and the next says what.
    let first_line =
        what.replacen(":\n", ": ", 1).lines().next().map(text::one_line).unwrap_or_default();
    let title = area.map_or_else(|| first_line.clone(), |area| format!("{area}: {first_line}"));

    let mut body = format!("{PREAMBLE}{what}");
    body.extend(
        code.as_ref().filter(|code| !what.contains(*code)).map(|code| format!("\nCode: {code}")),
    );
    body.extend(field("file", 300).map(|file| format!("\nFile: {file}")));
    (clip(&title, 120).into_owned(), body)
}

/// What a proposal says of its failure, without the words that every proposal has.
pub(crate) fn failure_text(proposal: &Proposal) -> &str {
    proposal.body.trim_start_matches(PREAMBLE)
}

pub(crate) fn find(view: &View<'_>, id: ProposalId) -> Result<Proposal> {
    view.first(Proposal::KEY.is(&id))?.ok_or_else(|| no_such_proposal(id))
}

fn no_such_proposal(id: ProposalId) -> Error {
    Error::new(Code::NotFound, format!("there is no proposal {id}")).because(Cause::NoSuchProposal)
}

fn pending(view: &View<'_>, id: ProposalId) -> Result<Proposal> {
    match find(view, id)? {
        proposal if proposal.status == ProposalStatus::Pending => Ok(proposal),
        proposal => Err(Error::new(Code::Conflict, format!("{id} is already {}", proposal.status))),
    }
}

/// Erases the text of a proposal, which can then not be approved.
pub(crate) fn erase(change: &Change<'_>, id: ProposalId) -> Result<()> {
    let proposal = find(change, id)?;
    let status = match proposal.status {
        ProposalStatus::Pending => ProposalStatus::Rejected,
        decided => decided,
    };
    change.put(&Proposal { status, title: String::new(), body: String::new(), ..proposal })
}

pub(crate) fn list(
    view: &View<'_>,
    status: ProposalStatus,
    before: Option<ProposalId>,
    limit: usize,
) -> Result<Vec<ProposalRow>> {
    rows(view, view.all(Proposal::BY_STATUS.is(&status).before(before).descending().limit(limit))?)
}

pub(crate) fn one(view: &View<'_>, id: ProposalId) -> Result<ProposalRow> {
    rows(view, vec![find(view, id)?])?.pop().ok_or_else(|| no_such_proposal(id))
}

fn rows(view: &View<'_>, proposals: Vec<Proposal>) -> Result<Vec<ProposalRow>> {
    let failures = view.gather(proposals.iter().map(|it| Failure::KEY.is(&it.signature)))?;
    let row = |(
        Proposal { id, status, title, body, created_at, .. },
        Failure { count, sightings, .. },
    )| {
        ProposalRow {
            id,
            status,
            title,
            body,
            created_at,
            count,
            evidence: sightings.into_iter().map(Sighting::of).collect(),
        }
    };
    Ok(proposals.into_iter().zip(failures).map(row).collect())
}

pub(crate) fn approve(
    change: &mut Change<'_>,
    me: &Actor,
    id: ProposalId,
    edit: &Revision,
) -> Result<Learned> {
    let proposal = pending(change, id)?;
    let draft = edit.apply(Origin::Proposal, Kind::Pitfall, &proposal.title, &proposal.body)?;
    let draft = draft.needed_when(edit.when.as_deref())?;
    change.put(&Proposal { status: ProposalStatus::Approved, ..proposal })?;
    change.log(&me.label(), Action::on("proposal.approve", id))?;
    knowledge::write(change, me, Draft { proposal: Some(id), ..draft })
}

pub(crate) fn reject(change: &mut Change<'_>, me: &Actor, ids: Vec<ProposalId>) -> Result<()> {
    for id in ids {
        change.put(&Proposal { status: ProposalStatus::Rejected, ..pending(change, id)? })?;
        change.log(&me.label(), Action::on("proposal.reject", id))?;
    }
    Ok(())
}
