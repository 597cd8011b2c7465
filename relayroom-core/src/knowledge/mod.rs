//! Project knowledge. Anybody may write an entry; agents see it only while it is trusted.

mod case;
mod consult;
mod demand;
mod draft;
mod extract;
mod import;
mod inspect;
mod judge;
mod learn;
mod markdown;
mod purge;
mod recall;
mod recheck;
mod retraction;

pub use consult::{ConsultRequest, Consulted};
pub use import::{Format, Imported, Rules, export};
pub use inspect::{Block, Dossier, EntryFilter, EntryRow, SignalView};
pub use judge::Ruling;
pub use learn::{LearnRequest, Learned, Revision};
pub use purge::Purged;
pub use recall::{RecallRequest, RecallUsedRequest, Recalled, TrustedEntry};
pub use relayroom_store::records::{Kind, Origin};
pub use relayroom_trust::State;
pub use retraction::Retraction;

pub(crate) use case::{Case, signal_row};
pub(crate) use consult::{consult, due};
pub(crate) use draft::Draft;
pub(crate) use extract::extract;
pub(crate) use judge::{contradict, withdraw_all};
pub(crate) use learn::{learn, write};
pub(crate) use recall::{find_trusted, hand_out, mark_used};
pub(crate) use retraction::{note_handouts, tell_retractions};

use crate::context::View;
use crate::text::Passage;
use crate::{Code, EntryId, Error, Result};
use relayroom_store::records::{Entry, FileMark};

pub(crate) fn find(view: &View<'_>, id: EntryId) -> Result<Entry> {
    view.first(Entry::KEY.is(&id))?.ok_or_else(|| no_such_entry(id))
}

fn no_such_entry(id: EntryId) -> Error {
    Error::new(Code::NotFound, format!("there is no entry {id} in this project"))
}

fn passage(entry: &Entry) -> Passage {
    passage_of(&entry.title, &entry.body, &entry.files)
}

/// With its paths, so that an entry is found by the files that it is about.
fn passage_of(title: &str, body: &str, files: &[FileMark]) -> Passage {
    Passage::new(title, &files.iter().fold(body.to_owned(), |text, file| text + " " + &file.path))
}

/// The entries with these numbers, in the same order.
fn numbered(view: &View<'_>, numbers: impl IntoIterator<Item = u32>) -> Result<Vec<Entry>> {
    Ok(view.gather(
        numbers.into_iter().map(|number| Entry::KEY.within(EntryId::numbered(number)).limit(1)),
    )?)
}
