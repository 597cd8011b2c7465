//! BM25, with statistics from one corpus of one project.
//!
//! Every word that a document shares with a query adds to its score, and no word takes any away.

use super::index::{self, Occurrences};
use super::lexicon::Specificity;
use super::query::{Query, Word};
use super::run::{Posting, unpack_length};
use super::term::Term;
use crate::Result;
use relayroom_store::Reader;
use relayroom_store::records::{Corpus, CorpusSize};
use std::cmp::Ordering;
use std::collections::{BinaryHeap, HashMap};

const K1: f32 = 1.2;
const B: f32 = 0.5;
/// What a synonym or a longer word is worth, beside the word itself.
const RELATIVE_WEIGHT: f32 = 0.5;
/// Of a query's words that the corpus has, only this many count: the weightiest.
const MAX_SCORED_WORDS: usize = 128;
/// So much [evidence](Hit::evidence) is more than chance.
const CONVINCING: u8 = 2;

/// A document that matches. Hits order by score, and then the newer is greater.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Hit {
    /// One use of a word that no other document has gives about 1.
    pub(crate) score: f32,
    pub(crate) document: u32,
    /// The passage that holds the weightiest of its matching words.
    pub(crate) passage: u32,
    /// How sure it is that the document is on the query's subject.
    evidence: u8,
}

impl Hit {
    /// A document that was found by other means than its words.
    pub(crate) fn without_words(document: u32) -> Self {
        Self { score: 0.0, document, passage: 0, evidence: 0 }
    }

    pub(crate) fn scored(self, score: f32) -> Self {
        Self { score, ..self }
    }
}

impl Eq for Hit {}

impl Ord for Hit {
    fn cmp(&self, other: &Self) -> Ordering {
        self.score.total_cmp(&other.score).then(self.document.cmp(&other.document))
    }
}

impl PartialOrd for Hit {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// Sorts only as many as are taken.
pub(crate) fn best_first(hits: Vec<Hit>) -> impl Iterator<Item = Hit> {
    let mut heap = BinaryHeap::from(hits);
    std::iter::from_fn(move || heap.pop())
}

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
    postings: Vec<(f32, Occurrences)>,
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
    let mut found = find(tx, corpus, query, &formula)?;
    let known_words = found.iter().filter(|it| it.word.is_telling()).count();
    found.sort_by(|a, b| b.weight().total_cmp(&a.weight()));
    found.truncate(MAX_SCORED_WORDS);

    let mut hits = Vec::new();
    for word in &found {
        hits = merge(hits, formula.hits_of(word));
    }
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
    let weights = found.iter().map(|it| (it.word.term, it.weight())).collect();
    Ok(Scores { hits, weights, needed })
}

/// The query's words that occur at all.
fn find<'a>(
    tx: &Reader<'_>,
    corpus: Corpus,
    query: &'a Query,
    formula: &Formula,
) -> Result<Vec<Found<'a>>> {
    // Each range with its word's place, and whether it is the word itself.
    let mut sought = Vec::new();
    for (place, word) in query.words.iter().enumerate() {
        sought.push((word.term..=word.term, place, true));
        sought.extend(word.relatives.iter().map(|range| (range.clone(), place, false)));
    }
    sought.sort_by_key(|(range, ..)| *range.start());
    let ranges: Vec<_> = sought.iter().map(|(range, ..)| range.clone()).collect();
    let occurrences = index::look_up(tx, corpus, &ranges)?;

    let mut family_totals = vec![0; query.words.len()];
    for ((_, place, _), occurrences) in sought.iter().zip(&occurrences) {
        family_totals[*place] += occurrences.total;
    }
    let mut found: Vec<_> =
        query.words.iter().map(|word| Found { word, postings: Vec::new() }).collect();
    for ((_, place, is_itself), occurrences) in sought.into_iter().zip(occurrences) {
        let rarity = match is_itself {
            _ if occurrences.total == 0 => continue,
            true => formula.rarity(occurrences.total),
            false => formula.rarity(family_totals[place]) * RELATIVE_WEIGHT,
        };
        found[place].postings.push((query.words[place].weight * rarity, occurrences));
    }
    found.retain(|word| !word.postings.is_empty());
    Ok(found)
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

    /// Each document's best match for the word, in the order of their numbers.
    fn hits_of(&self, found: &Found<'_>) -> Vec<Hit> {
        let mut hits = Vec::new();
        for (weight, occurrences) in &found.postings {
            let oldest_first = occurrences.postings.iter().rev();
            hits.extend(oldest_first.map(|posting| self.hit(found.word, *weight, posting)));
        }
        // They are nearly in order, which a stable sort is quick at.
        hits.sort_by_key(|hit| hit.document);
        hits.dedup_by(|next, kept| {
            let is_same = next.document == kept.document;
            if is_same {
                let better = if next.score > kept.score { *next } else { *kept };
                *kept = Hit { evidence: kept.evidence.max(next.evidence), ..better };
            }
            is_same
        });
        hits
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

/// Adds one word's hits to those so far. Both ascend by document.
fn merge(so_far: Vec<Hit>, word: Vec<Hit>) -> Vec<Hit> {
    let mut merged = Vec::with_capacity(so_far.len() + word.len());
    let mut so_far = so_far.into_iter().peekable();
    for new in word {
        while let Some(old) = so_far.next_if(|old| old.document < new.document) {
            merged.push(old);
        }
        merged.push(match so_far.next_if(|old| old.document == new.document) {
            Some(old) => Hit {
                evidence: old.evidence.saturating_add(new.evidence),
                ..old.scored(old.score + new.score)
            },
            None => new,
        });
    }
    merged.extend(so_far);
    merged
}
