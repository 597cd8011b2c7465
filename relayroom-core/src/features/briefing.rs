//! What an agent needs to know when it starts, or has lost its context.

use crate::base::page::Page;
use crate::base::{Actor, Change, View};
use crate::features::knowledge::{self, Selection, TrustedEntry};
use crate::features::mail;
use crate::features::roster::{self, Identity, RosterRequest};
use crate::features::stats::{self, Waiting};
use crate::{Name, Result, ThreadId, limits};
use relayroom_store::records::Edit;
use serde::{Deserialize, Serialize};

pub use crate::features::knowledge::Headline;

/// How many of the threads in which a part owes a result, or waits for one, a briefing's text has
/// room to name.
pub const NAMED_TASKS: usize = 12;
/// What the words around a note, or around a list of tasks, may take.
const CAPTION_BYTES: usize = 100;

/// Asks for a [`Briefing`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct BriefingRequest {
    /// At most 1,000 files that the part's branch touches, each from the top of the repository.
    /// Entries about them come first, with those about the edits that the room knows of.
    #[serde(default)]
    pub paths: Vec<String>,
    /// The conversation, as other requests name it. Its pinned entries then do not come again.
    #[serde(default)]
    pub conversation: Option<String>,
}

/// Asks whether a briefing would name every trusted entry. If so, it needs no `paths`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TitlesFit {}

/// A part's bearings. Its unread count rides on the answer, as on any other.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Briefing {
    /// Who it is, with its note and its tasks.
    pub you: Identity,
    /// The other parts, each with whether it is online. Those that are come first.
    pub others: Vec<(Name, bool)>,
    /// The entries that an owner has pinned. Retractions follow these as they do a recall.
    #[serde(default)]
    pub pinned: Vec<TrustedEntry>,
    /// The other trusted entries that fit, the most useful first. Retractions follow these too.
    pub knowledge: Vec<Headline>,
    /// How many trusted entries are in neither list.
    #[serde(default)]
    pub left_out: usize,
    /// What waits for a person.
    pub waiting: Waiting,
}

pub(crate) fn brief(
    change: &mut Change<'_>,
    me: &Actor,
    request: BriefingRequest,
) -> Result<Briefing> {
    if me.listener.holds_part() {
        change.forget_given_mail(&me.part)?;
    }
    mail::report_lapses(change, &me.part)?;
    let rows = roster::list(change, me, &RosterRequest::default(), Page::new(None))?.parts;
    let mut others: Vec<_> =
        rows.into_iter().filter(|row| !row.you).map(|row| (row.part, row.online)).collect();
    others.sort_by_key(|&(_, online)| !online);

    let mut paths = request.paths;
    limits::at_most("paths", paths.len(), limits::EDITED_FILES, "items")?;
    paths.extend(change.all(Edit::BY_PART.is(&me.part))?.into_iter().map(|edit| edit.path));
    let you = roster::whoami(change, me, Page::new(None))?;
    let Selection { pinned, headlines, left_out } =
        knowledge::select(change, &paths, work_bytes(&you))?;
    let given = pinned.iter().map(|it| it.id).chain(headlines.iter().map(|it| it.id));
    knowledge::note_handouts(change, me, &Vec::from_iter(given))?;
    if let Some(conversation) = &request.conversation {
        let whole = Vec::from_iter(pinned.iter().map(|it| it.id));
        knowledge::Conversation::new(conversation).note_given(change, me, &whole, true)?;
    }
    Ok(Briefing {
        you,
        others,
        pinned,
        knowledge: headlines,
        left_out,
        waiting: stats::waiting(change)?,
    })
}

pub(crate) fn titles_fit(view: &View<'_>, me: &Actor) -> Result<bool> {
    knowledge::titles_fit(view, work_bytes(&roster::whoami(view, me, Page::new(None))?))
}

/// The bytes of text that the part's note and tasks take. Knowledge has what they leave.
fn work_bytes(you: &Identity) -> usize {
    let list_bytes = |threads: &[ThreadId]| -> usize {
        threads.iter().take(NAMED_TASKS).map(|id| id.to_string().len() + ", ".len()).sum()
    };
    let note_bytes = you.note.as_ref().map_or(0, String::len);
    let sections = [list_bytes(&you.owes), list_bytes(&you.awaits), note_bytes];
    sections.into_iter().filter(|&bytes| bytes > 0).map(|bytes| CAPTION_BYTES + bytes).sum()
}
