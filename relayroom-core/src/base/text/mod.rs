//! Finding text: one tokeniser, one index and one ranking, above every store.

mod index;
mod passage;
mod rank;
mod reveal;
mod run;
mod shorten;
mod snippet;
mod stop_words;
mod tokenize;

pub(crate) use index::{NewPostings, count_in, remove};
pub(crate) use passage::{Passage, Query};
pub(crate) use rank::{Hit, rank};
pub(crate) use reveal::is_invisible;
pub use reveal::reveal;
pub(crate) use snippet::snippet;

pub use shorten::clip;
pub(crate) use shorten::one_line;
