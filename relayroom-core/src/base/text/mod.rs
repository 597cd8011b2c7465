//! Finding text: one tokeniser, one index and one ranking, above every store.

mod hit;
mod index;
mod lexicon;
mod passage;
mod phrase;
mod query;
mod rank;
mod reveal;
mod run;
mod shorten;
mod snippet;
mod stem;
mod stop_words;
mod tally;
mod term;
mod tokenize;

pub(crate) use hit::{Hit, best_first};
pub(crate) use index::{NewPostings, count_in, remove};
pub(crate) use passage::Passage;
pub(crate) use phrase::Phrases;
pub(crate) use query::Query;
pub(crate) use rank::{Scores, score};
pub(crate) use reveal::is_invisible;
pub use reveal::reveal;
pub(crate) use snippet::snippet;

pub use shorten::clip;
pub(crate) use shorten::{ends, one_line};
