//! Trusted entries that come unasked, because they bear on a person's prompt or explain a failure.

mod matching;
mod output;
mod request;
mod symptom;

pub use request::SuggestRequest;

use super::demand;
use super::given::Conversation;
use super::meaning::Closeness;
use super::trusted::TrustedEntry;
use crate::base::page::{Page, Placed};
use crate::base::{Actor, Change, View};
use crate::{EntryId, Name, Result};
use relayroom_store::records::Corpus;
use relayroom_trust::State;
use request::Occasion;
use serde::{Deserialize, Serialize};

/// An entry that matches a prompt this many times as well as it must comes with its body.
const STRONG: f32 = 1.4;

/// The result of a [`SuggestRequest`]. Retractions follow these entries as they do a recall's.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Suggested {
    /// At most three, best first.
    pub entries: Vec<Suggestion>,
}

/// An entry that may help.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Suggestion {
    /// The entry.
    pub entry: TrustedEntry,
    /// Whether it has its body. If not, it is only named, and the agent may recall it.
    pub has_body: bool,
}

/// What a request calls for. Finding that out needs no writer.
pub(crate) struct Due {
    conversation: Conversation,
    /// Each entry, and whether it deserves its body.
    entries: Vec<(EntryId, bool)>,
    /// The candidates that would have answered better.
    wanted: Vec<EntryId>,
}

impl Due {
    pub(crate) fn find(
        view: &View<'_>,
        part: &Name,
        request: &SuggestRequest,
        closeness: &Closeness,
    ) -> Result<Self> {
        let conversation = Conversation::new(&request.conversation);
        let mut entries = Vec::new();
        for (entry, strength) in matching::best(view, Corpus::Trusted, request, closeness)? {
            let with_body = request.occasion == Occasion::Failure || strength >= STRONG;
            if conversation.lacks(view, part, entry.id, with_body)? {
                entries.push((entry.id, with_body));
            }
        }
        let mut wanted = Vec::new();
        if demand::has_candidates(view)? {
            let best = matching::best(view, Corpus::Entries, request, &Closeness::default())?;
            wanted = demand::leading_candidates(best.into_iter().map(|(entry, _)| entry));
        }
        Ok(Self { conversation, entries, wanted })
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.entries.is_empty() && self.wanted.is_empty()
    }

    /// Gives out those that are still trusted and still new, and records that.
    pub(crate) fn hand_out(
        self,
        change: &Change<'_>,
        me: &Actor,
        mut page: Page,
    ) -> Result<Suggested> {
        demand::raise(change, &self.wanted)?;
        let mut entries = Vec::new();
        for (id, with_body) in self.entries {
            let stored = change.entry(id)?;
            if stored.state != State::Trusted
                || !self.conversation.lacks(change, &me.part, id, with_body)?
            {
                continue;
            }
            let mut entry = TrustedEntry::with_files(stored);
            let has_body =
                with_body && !matches!(page.place(&mut entry, 0, entries.is_empty())?, Placed::Not);
            if !has_body {
                entry.body.clear();
            }
            self.conversation.note_given(change, me, &[id], has_body)?;
            entries.push(Suggestion { entry, has_body });
        }
        Ok(Suggested { entries })
    }
}
