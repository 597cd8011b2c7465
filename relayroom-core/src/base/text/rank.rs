//! BM25, with statistics from one corpus of one project.

use super::index::{self, Occurrences};
use super::passage::Query;
use super::run::{Posting, unpack_length};
use super::tokenize::Token;
use crate::Result;
use relayroom_store::Reader;
use relayroom_store::records::{Corpus, CorpusSize};
use std::collections::BinaryHeap;

const K1: f32 = 1.2;
const B: f32 = 0.5;

/// The share of a query's weight that a document must hold to be on its subject.
const MIN_COVERAGE: f32 = 0.2;

/// One word in common can be chance. It is enough only if it holds this share of the query's
/// weight…
const LONE_COVERAGE: f32 = 0.55;
/// …or makes up this share of the passage, which is then about it.
const LONE_DENSITY: f32 = 0.06;

/// A document that matches. Hits order by score, and then the newer is greater.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Hit {
    /// The bits of a positive float, which order as it does.
    score: u32,
    pub(crate) document: u32,
    /// The passage that holds the rarest of its matching terms.
    pub(crate) passage: u32,
}

#[derive(Clone, Copy)]
struct Tally {
    document: u32,
    passage: u16,
    score: f32,
    covered: f32,
    /// Whether it shares more with the query than one passing word.
    convincing: bool,
}

/// The documents on the query's subject, best first.
pub(crate) fn rank(
    tx: &Reader<'_>,
    corpus: Corpus,
    size: CorpusSize,
    query: &Query,
) -> Result<impl Iterator<Item = Hit> + use<>> {
    let passages = size.passages.max(1) as f32;
    let average_length = (size.terms as f32 / passages).max(1.0);
    let norms: [f32; 256] = std::array::from_fn(|packed| {
        K1 * (1.0 - B + B * unpack_length(packed as u8) / average_length)
    });
    let impact = |posting: &Posting| {
        f32::from(posting.count) * (K1 + 1.0)
            / (f32::from(posting.count) + norms[usize::from(posting.length)])
    };
    let dense_from: [f32; 256] =
        std::array::from_fn(|packed| LONE_DENSITY * unpack_length(packed as u8));
    let rarity = |found_in: usize| {
        (1.0 + (passages - found_in as f32 + 0.5).max(0.5) / (found_in as f32 + 0.5)).ln()
    };

    let mut terms: Vec<_> =
        index::look_up(tx, corpus, &query.terms)?.into_iter().zip(&query.tokens).collect();
    terms.retain(|(found, token)| found.total > 0 || **token == Token::Word);
    terms.sort_by_key(|(found, _)| found.total);
    let mut weight_left: f32 = terms.iter().map(|(found, _)| rarity(found.total.max(1))).sum();
    let (needed, decisive) = (weight_left * MIN_COVERAGE, weight_left * LONE_COVERAGE);

    let mut tallies = Vec::new();
    for (Occurrences { mut postings, total }, _) in terms {
        let weight = rarity(total.max(1));
        // Only a reply to an older thread is out of order.
        postings.reverse();
        postings.sort_by_key(|posting| posting.document);
        let best_passages = postings.chunk_by(|a, b| a.document == b.document).map(|group| {
            let better = |best: (f32, Posting), it: &Posting| {
                if impact(it) > best.0 { (impact(it), *it) } else { best }
            };
            let (impact, Posting { document, passage, count, length }) =
                group.iter().fold((0.0, group[0]), better);
            let convincing =
                weight >= decisive || f32::from(count) >= dense_from[usize::from(length)];
            Tally { document, passage, score: weight * impact, covered: weight, convincing }
        });
        tallies = merge(tallies, best_passages, weight_left >= needed);
        weight_left -= weight;
    }

    let on_subject =
        tallies.into_iter().filter(|tally| tally.convincing && tally.covered >= needed);
    let hit = |it: Tally| Hit {
        score: it.score.to_bits(),
        document: it.document,
        passage: it.passage.into(),
    };
    let mut hits: BinaryHeap<_> = on_subject.map(hit).collect();
    Ok(std::iter::from_fn(move || hits.pop()))
}

/// Adds one term's tallies to those so far. Both ascend by document.
fn merge(so_far: Vec<Tally>, term: impl Iterator<Item = Tally>, admit_new: bool) -> Vec<Tally> {
    let mut merged = Vec::with_capacity(so_far.len());
    let mut so_far = so_far.into_iter().peekable();
    for new in term {
        merged.extend(std::iter::from_fn(|| so_far.next_if(|old| old.document < new.document)));
        match so_far.next_if(|old| old.document == new.document) {
            Some(old) => merged.push(Tally {
                score: old.score + new.score,
                covered: old.covered + new.covered,
                convincing: true,
                ..old
            }),
            None if admit_new => merged.push(new),
            None => {}
        }
    }
    merged.extend(so_far);
    merged
}
