//! The one way in which an entry comes to exist. It is always born a candidate.

use super::case::Case;
use super::demand::Misses;
use super::draft::Draft;
use super::index::passage_of;
use super::likeness;
use crate::base::{Actor, Change, mask, schema};
use crate::features::files;
use crate::{Code, EntryId, Error, Result, ThreadId, limits};
use relayroom_store::records::{Corpus, Entry, FileMark, Kind, Origin, Setting};
use relayroom_store::state_as_text;
use relayroom_trust::State;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::collections::HashSet;

/// Write down something lasting about this project. It is a candidate, hidden from agents until a
/// person or CI vouches for it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct LearnRequest {
    /// One line, at most 200 characters.
    pub title: String,
    /// What to do and why, at most 4000 characters.
    pub body: String,
    /// What sort it is.
    #[schemars(schema_with = "schema::kind", description = "")]
    pub kind: Kind,
    /// Tasks and symptoms that call for it, in the words an agent would use before knowing it.
    /// At most 200 characters.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub when: Option<String>,
    /// The id of an entry that this corrects.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    pub replaces: Option<EntryId>,
    /// Where it came from.
    #[schemars(with = "Option<String>", description = "")]
    pub source_thread_id: Option<ThreadId>,
    /// Files or globs it is about, relative to the repository.
    #[serde(default)]
    pub paths: Vec<String>,
    /// More such files, with their hashes. A [`Checkout`](files::Checkout) moves `paths` here.
    #[serde(default)]
    #[schemars(skip)]
    pub files: Vec<FileMark>,
}

impl LearnRequest {
    /// An entry with no source.
    pub fn new(kind: Kind, title: impl Into<String>, body: impl Into<String>) -> Self {
        Self {
            title: title.into(),
            body: body.into(),
            kind,
            when: None,
            replaces: None,
            source_thread_id: None,
            paths: Vec::new(),
            files: Vec::new(),
        }
    }

    /// Checking and masking need no writer.
    pub(crate) fn draft(self) -> Result<Draft> {
        let origin = if self.replaces.is_some() { Origin::Correction } else { Origin::Learned };
        let draft = Draft::new(origin, self.kind, &self.title, &self.body)?;
        let draft = draft.needed_when(self.when.as_deref())?;
        let mut files = self.files;
        for path in self.paths {
            files.push(FileMark { path: files::repository_path(path.trim())?, hash: None });
        }
        let files = files::for_entry(files)?;
        Ok(Draft { files, thread: self.source_thread_id, predecessor: self.replaces, ..draft })
    }
}

/// The entry that holds a text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Learned {
    /// Its id.
    pub id: EntryId,
    /// Its state: `candidate`, unless it is a duplicate.
    #[serde(with = "state_as_text")]
    pub validation_state: State,
    /// Whether the text was already there.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub duplicate: bool,
    /// Whether something that looked like a secret was masked.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub redacted: bool,
    /// Those of its paths that are not in the writer's worktree.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub missing: Vec<String>,
    /// The arguments of a duplicate that the entry does not have: `kind`, `when`, `paths` or
    /// `replaces`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub not_kept: Vec<String>,
}

impl Learned {
    /// What its writer should know, in words.
    pub fn remark(&self) -> Option<String> {
        let duplicate = self
            .duplicate
            .then(|| format!("this text was already there, and is {}", self.validation_state));
        let redacted =
            self.redacted.then(|| "something that looked like a secret was masked".to_owned());
        let missing = (!self.missing.is_empty())
            .then(|| format!("this worktree has no {}", self.missing.join(", ")));
        let not_kept = (!self.not_kept.is_empty()).then(|| {
            format!(
                "it did not take your {}, which only an owner can change",
                self.not_kept.join(" and ")
            )
        });
        duplicate
            .into_iter()
            .chain(not_kept)
            .chain(redacted)
            .chain(missing)
            .reduce(|first, second| format!("{first}; {second}"))
    }
}

/// New words for an entry. What is `None` stays as it was.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Revision {
    /// The new title.
    pub title: Option<String>,
    /// The new body.
    pub body: Option<String>,
    /// The new kind.
    pub kind: Option<Kind>,
    /// The new tasks and symptoms for which it is needed. A blank text removes them.
    pub when: Option<String>,
}

impl Revision {
    pub(crate) fn apply(
        &self,
        origin: Origin,
        kind: Kind,
        title: &str,
        body: &str,
    ) -> Result<Draft> {
        let (title, body) = self.words(title, body);
        Draft::new(origin, self.kind.unwrap_or(kind), title, body)
    }

    fn words<'a>(&'a self, title: &'a str, body: &'a str) -> (&'a str, &'a str) {
        (self.title.as_deref().unwrap_or(title), self.body.as_deref().unwrap_or(body))
    }

    fn when_for<'a>(&'a self, old: &'a Entry) -> Option<&'a str> {
        self.when.as_deref().or(old.when.as_deref())
    }

    /// What masking would take from the entry as revised, each value once.
    pub(crate) fn secrets(&self, old: &Entry) -> Result<Vec<String>> {
        let (title, body) = self.words(&old.title, &old.body);
        let mut secrets = mask::secrets(&limits::TITLE.line("title", title)?);
        secrets.extend(mask::secrets(&limits::ENTRY_BODY.text("body", body)?));
        if let Some(when) = self.when_for(old).filter(|when| !when.trim().is_empty()) {
            secrets.extend(mask::secrets(&limits::WHEN.line("when", when)?));
        }
        let mut seen = HashSet::new();
        secrets.retain(|secret| seen.insert(secret.clone()));
        Ok(secrets)
    }
}

pub(crate) fn learn(change: &mut Change<'_>, me: &Actor, mut draft: Draft) -> Result<Learned> {
    draft.thread.map(|id| change.thread(id)).transpose()?;
    if let Some(id) = draft.predecessor {
        let old = change.entry(id)?;
        // A correction is needed where the entry was, but takes nothing that nobody vouched for.
        if old.promoted_at.is_some() {
            draft.when = draft.when.or(old.when);
            if draft.files.is_empty() {
                draft.files = without_hashes(old.files);
            }
        }
    }
    write(change, me, draft)
}

/// New words are about the files as they are now, so the old hashes would flag them from the start.
fn without_hashes(files: Vec<FileMark>) -> Vec<FileMark> {
    files.into_iter().map(|file| FileMark { hash: None, ..file }).collect()
}

pub(crate) fn write(change: &mut Change<'_>, me: &Actor, draft: Draft) -> Result<Learned> {
    let misses = Misses::recent(change)?;
    write_knowing(change, me, draft, &misses)
}

pub(super) fn write_knowing(
    change: &mut Change<'_>,
    me: &Actor,
    draft: Draft,
    misses: &Misses,
) -> Result<Learned> {
    let digest = draft.digest();
    let likeness = likeness::likeness(&draft.title, &draft.body);
    let redacted = draft.redacted;
    let alike = change.all(Entry::BY_LIKENESS.is(&likeness).descending())?;
    let same_words = change.all(Entry::BY_DIGEST.is(&digest).descending())?;
    let live = same_words.iter().find(|entry| !entry.purged && stands_for(entry, &draft, me));
    // Only an owner's revision brings purged words back.
    let is_revision = draft.origin == Origin::Revision;
    let purged = same_words.iter().chain(&alike).find(|entry| entry.purged && !is_revision);
    if let Some(entry) = live.or(purged) {
        note_writer(
            change,
            Entry { proposal: entry.proposal.or(draft.proposal), ..entry.clone() },
            me.label(),
        )?;
        return Ok(Learned {
            id: entry.id,
            validation_state: entry.state,
            duplicate: true,
            redacted,
            missing: Vec::new(),
            not_kept: draft.additions_to(entry),
        });
    }

    Ok(Learned {
        id: create(change, me, draft, misses)?,
        validation_state: State::Candidate,
        duplicate: false,
        redacted,
        missing: Vec::new(),
        not_kept: Vec::new(),
    })
}

/// Stores a candidate, which shares any block on its twins. The caller has looked for duplicates.
pub(super) fn create(
    change: &mut Change<'_>,
    me: &Actor,
    draft: Draft,
    misses: &Misses,
) -> Result<EntryId> {
    me.spend(change, Setting::CandidatesPerHour)?;
    let likeness = likeness::likeness(&draft.title, &draft.body);
    let digest = draft.digest();
    let alike = change.all(Entry::BY_LIKENESS.is(&likeness).descending())?;
    let passage = passage_of(&draft.title, draft.when.as_deref(), &draft.body, &draft.files);
    let mut case = Case::unheard(Entry {
        id: change.next_id(EntryId::new, |tallies| &mut tallies.entries)?,
        state: State::Candidate,
        kind: draft.kind,
        origin: draft.origin,
        thread: draft.thread,
        proposal: draft.proposal,
        predecessor: draft.predecessor,
        successor: None,
        replaces: draft.replaces,
        writers: vec![me.label()],
        created_at: change.now,
        promoted_at: None,
        trusted_by: Vec::new(),
        blocked_until: None,
        disputed_at: None,
        withdrawn_at: None,
        pinned_at: draft.pinned.then_some(change.now),
        // Until a correction is reviewed, agents have a wrong entry or none.
        demand: misses.answered_by(&passage) + u32::from(draft.origin == Origin::Correction),
        purged: false,
        digest,
        likeness,
        files: draft.files,
        when: draft.when,
        title: draft.title,
        body: draft.body,
    });
    change.put(&case.entry)?;
    change.tallies()?.states.candidate += 1;
    change.index(Corpus::Entries, case.entry.id.number(), 0, &passage)?;

    let now = change.now;
    for twin in alike.into_iter().filter(|twin| twin.blocked_until > Some(now)) {
        if let Some(block) = Case::of(change, twin)?.history.block(now.into()) {
            case.decide(change, &me.label(), |history, _, now| history.share_block(block, now))?;
        }
    }
    Ok(case.entry.id)
}

/// Whether an entry that has the draft's words takes the draft's place.
fn stands_for(entry: &Entry, draft: &Draft, writer: &Actor) -> bool {
    match entry.state {
        // A revision may go back to words that were replaced.
        State::Retired => draft.predecessor.is_none() || entry.successor.is_none(),
        // A new `when` is no answer to a contradiction.
        State::Contradicted if draft.predecessor == Some(entry.id) => true,
        _ if draft.predecessor == Some(entry.id) => {
            draft.when == entry.when && draft.has_paths_of(entry)
        }
        // The same words in the rule files of two folders are two rules.
        State::Trusted if draft.origin == Origin::Imported && !draft.files.is_empty() => {
            draft.has_paths_of(entry)
        }
        State::Trusted => true,
        // A member will vouch for what they wrote, so nothing that another added may come with it.
        _ if writer.member.is_some() => draft.is_exactly(entry),
        // A correction must not vanish into an entry that would leave the wrong one standing.
        State::Candidate => draft.predecessor.is_none() || draft.predecessor == entry.predecessor,
        State::Contradicted => true,
    }
}

fn note_writer(change: &Change<'_>, mut entry: Entry, writer: String) -> Result<()> {
    if !entry.writers.contains(&writer) {
        entry.writers.push(writer);
        entry.demand += u32::from(entry.state == State::Candidate);
    }
    change.put(&entry)
}

pub(crate) fn revise(
    change: &mut Change<'_>,
    me: &Actor,
    entry: EntryId,
    revision: &Revision,
    kept: &[String],
) -> Result<Learned> {
    let old = change.entry(entry)?;
    let (title, body) = revision.words(&old.title, &old.body);
    let kind = revision.kind.unwrap_or(old.kind);
    let draft = Draft::keeping(Origin::Revision, kind, title, body, kept)?;
    let draft = draft.needed_when_keeping(revision.when_for(&old), kept)?;
    let files = without_hashes(old.files);
    let draft = Draft { predecessor: Some(old.id), thread: old.thread, files, ..draft };
    let learned = write(change, me, draft)?;
    match learned {
        Learned { duplicate: false, .. } => Ok(learned),
        Learned { id, redacted: true, .. } if id == entry => Err(Error::invalid(
            "once what looks like a secret is masked, the revision changes nothing",
        )),
        Learned { id, validation_state: State::Contradicted, .. } if id == entry => Err(
            Error::invalid("a revision of a contradicted entry must change the title or the body"),
        ),
        Learned { id, .. } if id == entry => {
            Err(Error::invalid("a revision must change the title, the body or `when`"))
        }
        Learned { id, validation_state, .. } => Err(Error::new(
            Code::Conflict,
            format!("{id} already has these words, and is {validation_state}; act on that entry"),
        )),
    }
}
