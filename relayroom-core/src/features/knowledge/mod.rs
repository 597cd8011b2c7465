//! Project knowledge. Anybody may write an entry; agents see it only while it is trusted.

mod case;
mod chores;
mod clock;
mod consult;
mod contradict;
mod defer;
mod demand;
mod draft;
mod extract;
mod given;
mod import;
mod index;
mod inspect;
mod judge;
mod learn;
mod likeness;
mod markdown;
mod meaning;
mod recall;
mod recheck;
mod relevance;
mod retraction;
mod row;
mod signals;
mod similar;
mod suggest;
mod trusted;
mod upgrade;

pub use consult::{ConsultRequest, Consulted};
pub use contradict::DisputeView;
pub use import::{Format, Imported, Rules, export};
pub use inspect::{Dossier, EntryFilter};
pub use judge::Ruling;
pub use learn::{LearnRequest, Learned, Revision};
pub use recall::{RecallRequest, RecallUsedRequest, Recalled};
pub use relayroom_store::records::{Kind, Origin};
pub use relayroom_trust::State;
pub use retraction::Retraction;
pub use row::EntryRow;
pub use signals::{Block, SignalView};
pub use suggest::{SuggestRequest, Suggested, Suggestion};
pub use trusted::TrustedEntry;

pub(crate) use case::{Case, signal_row};
pub(crate) use chores::{catch_up, is_behind};
pub(crate) use clock::restore_blocks;
pub(crate) use consult::{consult, due};
pub(crate) use contradict::{contradict, evidence_of};
pub(crate) use defer::{Fate, write_or_defer};
pub(crate) use draft::Draft;
pub(crate) use extract::extract;
pub(crate) use import::import;
pub(crate) use index::passage;
pub(crate) use inspect::{disputed, dossier, list, most_wanted};
pub(crate) use judge::{
    clear_dispute, confirm, contradict_as_member, retire, support, withdraw_all,
};
pub(crate) use learn::{learn, revise, write};
pub(crate) use likeness::bare_words;
pub(crate) use meaning::{Closeness, Meanings};
pub(crate) use recall::{find_trusted, hand_out, mark_used, recall_unrecorded};
pub(crate) use recheck::{recheck, set_when};
pub(crate) use retraction::{note_handouts, tell_retractions};
pub(crate) use similar::{Resemblance, texts_to_compare};
pub(crate) use suggest::Due;
pub(crate) use upgrade::upgrade;
