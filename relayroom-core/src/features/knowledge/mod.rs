//! Project knowledge. Anybody may write an entry; agents see it only while it is trusted.

mod browse;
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
mod headlines;
mod import;
mod index;
mod inspect;
mod judge;
mod learn;
mod likeness;
mod look_alike;
mod markdown;
mod meaning;
mod offer;
mod pin;
mod recall;
mod recheck;
mod reimport;
mod relevance;
mod reported;
mod retraction;
mod row;
mod rule_file;
mod rule_files;
mod search;
mod signals;
mod similar;
mod suggest;
mod sync;
mod trusted;
mod upgrade;

pub use browse::{Bookmark, Flagged, Listed, Listing, Shelf};
pub use consult::{ConsultRequest, Consulted};
pub use contradict::DisputeView;
pub use headlines::Headline;
pub use import::{Format, Imported, Rules, export};
pub use inspect::{Dossier, EntryFilter, Original};
pub use judge::Ruling;
pub use learn::{LearnRequest, Learned, Revision};
pub use offer::RetirementOffer;
pub use recall::{RecallRequest, RecallUsedRequest, Recalled};
pub use recheck::Marks;
pub use reimport::ImportReport;
pub use relayroom_store::records::{Kind, Origin};
pub use relayroom_trust::State;
pub use retraction::{Inheritance, Retraction};
pub use row::EntryRow;
pub use rule_file::Skipped;
pub use rule_files::is_rule_file;
pub use signals::{Block, SignalView};
pub use suggest::{SuggestRequest, Suggested, Suggestion};
pub use sync::{
    Arrival, Commit, Difference, FileHistory, Incoming, Inventory, InventoryRequest,
    KNOWLEDGE_FILE, KnowledgeFile, SyncReport,
};
pub use trusted::TrustedEntry;

pub(crate) use browse::{browse, flagged};
pub(crate) use case::{Case, signal_row};
pub(crate) use chores::{catch_up, is_behind};
pub(crate) use clock::restore_blocks;
pub(crate) use consult::{consult, due};
pub(crate) use contradict::{contradict, dispute, evidence_of, withdraw_dispute};
pub(crate) use defer::{Fate, write_or_defer};
pub(crate) use draft::Draft;
pub(crate) use extract::extract;
pub(crate) use given::Conversation;
pub(crate) use headlines::{Selection, select, titles_fit};
pub(crate) use index::passage;
pub(crate) use inspect::{disputed, dossier, list, most_wanted, titles, with_ids};
pub(crate) use judge::{
    Seen, clear_dispute, confirm, contradict_as_member, retire, support, withdraw_all,
};
pub(crate) use learn::{learn, revise, write};
pub(crate) use likeness::bare_words;
pub(crate) use meaning::{Closeness, Meanings};
pub(crate) use offer::{keep, offer_retirement, retirement_offers};
pub(crate) use pin::{pin, unpin};
pub(crate) use recall::{find_trusted, hand_out, mark_used, recall_unrecorded};
pub(crate) use recheck::{all_marks, marks, recheck, set_files, set_when};
pub(crate) use reimport::{import, imported_files};
pub(crate) use reported::item;
pub(crate) use retraction::{inherit, is_owed_retraction, note_handouts, tell_retractions};
pub(crate) use similar::{Resemblance, texts_to_compare};
pub(crate) use suggest::Due;
pub(crate) use sync::{inventory, sync, take_in};
pub(crate) use upgrade::upgrade;
