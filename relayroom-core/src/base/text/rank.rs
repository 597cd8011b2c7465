//! BM25, with statistics from one corpus of one project.
//!
//! Every word that a document shares with a query adds to its score, and no word takes any away.

use super::hit::{Hit, best_first};
use super::index;
use super::lexicon::Specificity;
use super::query::{Query, Word};
use super::run::{Posting, unpack_length};
use super::tally::Tally;
use super::term::Term;
use crate::Result;
use relayroom_store::Reader;
use relayroom_store::records::{Corpus, CorpusSize};
use std::collections::HashMap;

const K1: f32 = 1.2;
const B: f32 = 0.5;
/// What a synonym or a longer word is worth, beside the word itself.
const RELATIVE_WEIGHT: f32 = 0.5;
/// The postings of so many words are in memory at a time.
const WORDS_AT_A_TIME: usize = 128;
/// So much [evidence](Hit::evidence) is more than chance.
const CONVINCING: u8 = 2;

/// How a corpus answers a query.
pub(crate) struct Scores {
    /// Every document that shares a word with the query, in the order of their numbers.
    pub(crate) hits: Vec<Hit>,
    /// The weight of each word that was found, with its rarity counted in.
    pub(super) weights: HashMap<Term, f32>,
    /// The least evidence with which a hit is on the query's subject.
    needed: u8,
}

impl Scores {
    pub(crate) fn is_on_subject(&self, hit: &Hit) -> bool {
        hit.evidence >= self.needed
    }

    /// The documents on the query's subject, best first.
    pub(crate) fn ranked(mut self) -> impl Iterator<Item = Hit> {
        self.hits.retain(|hit| hit.evidence >= self.needed);
        best_first(self.hits)
    }
}

/// Where one word of a query occurs.
struct Found<'a> {
    word: &'a Word,
    /// Each with the weight of a match on it.
    postings: Vec<(f32, Vec<Posting>)>,
}

impl Found<'_> {
    fn weight(&self) -> f32 {
        self.postings.iter().map(|(weight, _)| *weight).fold(0.0, f32::max)
    }
}

pub(crate) fn score(
    tx: &Reader<'_>,
    corpus: Corpus,
    size: CorpusSize,
    query: &Query,
) -> Result<Scores> {
    let formula = Formula::new(size);
    let mut tally = Tally::default();
    let mut weights = HashMap::new();
    let mut known_words = 0;
    for words in query.words.chunks(WORDS_AT_A_TIME) {
        for found in rarest(find(tx, corpus, words, &formula)?, query.budget) {
            known_words += usize::from(found.word.is_telling());
            weights.insert(found.word.term, found.weight());
            tally.next_word();
            for (weight, postings) in &found.postings {
                for posting in postings {
                    tally.add(formula.hit(found.word, *weight, posting));
                }
            }
        }
    }
    let hits = tally.hits();

    // A question on another subject shares an everyday word or two with any corpus. It gives itself
    // away by the words that the corpus lacks.
    let words = query.telling_terms().count();
    let needed = if words == 0 || 2 * known_words > words {
        0
    } else if hits.iter().any(|hit| hit.evidence >= CONVINCING) {
        1
    } else {
        CONVINCING
    };

    Ok(Scores { hits, weights, needed })
}

/// Those of the words that occur at all.
fn find<'a>(
    tx: &Reader<'_>,
    corpus: Corpus,
    words: &'a [Word],
    formula: &Formula,
) -> Result<Vec<Found<'a>>> {
    // Each range with its word's place, and whether it is the word itself.
    let mut sought = Vec::new();
    for (place, word) in words.iter().enumerate() {
        sought.push((word.term..=word.term, place, true));
        sought.extend(word.relatives.iter().map(|range| (range.clone(), place, false)));
    }
    sought.sort_by_key(|(range, ..)| *range.start());
    let ranges: Vec<_> = sought.iter().map(|(range, ..)| range.clone()).collect();
    let postings = index::look_up(tx, corpus, &ranges)?;

    let mut family_totals = vec![0; words.len()];
    for ((_, place, _), postings) in sought.iter().zip(&postings) {
        family_totals[*place] += postings.len();
    }
    let mut found: Vec<_> = words.iter().map(|word| Found { word, postings: Vec::new() }).collect();
    for ((_, place, is_itself), postings) in sought.into_iter().zip(postings) {
        let rarity = match is_itself {
            _ if postings.is_empty() => continue,
            true => formula.rarity(postings.len()),
            false => formula.rarity(family_totals[place]) * RELATIVE_WEIGHT,
        };
        found[place].postings.push((words[place].weight * rarity, postings));
    }
    found.retain(|word| !word.postings.is_empty());
    Ok(found)
}

/// As many of the rarest words as have no more postings than the budget, and at least one.
fn rarest(mut words: Vec<Found<'_>>, budget: Option<usize>) -> Vec<Found<'_>> {
    let Some(budget) = budget else { return words };
    let size = |word: &Found<'_>| word.postings.iter().map(|(_, it)| it.len()).sum::<usize>();
    words.sort_by_key(size);
    while words.len() > 1 && words.iter().map(size).sum::<usize>() > budget {
        words.pop();
    }
    words
}

struct Formula {
    passages: f32,
    /// BM25's allowance for each packed length.
    norms: [f32; 256],
}

impl Formula {
    fn new(size: CorpusSize) -> Self {
        let passages = size.passages.max(1) as f32;
        let average_length = (size.terms as f32 / passages).max(1.0);
        let norm = |packed| K1 * (1.0 - B + B * unpack_length(packed as u8) / average_length);
        Self { passages, norms: std::array::from_fn(norm) }
    }

    /// From 1, for a word in one passage, down towards 0. So scores compare across corpora.
    fn rarity(&self, found_in: usize) -> f32 {
        let idf = |n: f32| (1.0 + (self.passages - n + 0.5).max(0.5) / (n + 0.5)).ln();
        idf(found_in as f32) / idf(1.0)
    }

    fn hit(&self, word: &Word, weight: f32, posting: &Posting) -> Hit {
        let count = f32::from(posting.count);
        let impact = count * (K1 + 1.0) / (count + self.norms[usize::from(posting.length)]);
        let evidence = match word.specificity {
            Specificity::Vague => 0,
            Specificity::Everyday if !posting.in_title => 1,
            Specificity::Everyday | Specificity::Specific => CONVINCING,
        };
        let Posting { document, passage, .. } = *posting;
        Hit { score: weight * impact, document, passage: passage.into(), evidence }
    }
}
