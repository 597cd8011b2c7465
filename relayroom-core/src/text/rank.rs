//! BM25, with statistics from one corpus of one project.

use super::run::{Posting, unpack_length};
use super::tokenize::Token;
use super::{Query, index};
use crate::Result;
use crate::context::View;
use relayroom_store::records::Corpus;
use std::collections::BinaryHeap;

const K1: f32 = 1.2;
const B: f32 = 0.75;

/// The share of a query's weight that a document must hold to be on its subject.
const MIN_COVERAGE: f32 = 0.2;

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
}

/// The documents on the query's subject, best first.
pub(crate) fn rank(
    view: &View<'_>,
    corpus: Corpus,
    query: &Query,
) -> Result<impl Iterator<Item = Hit> + use<>> {
    let size = view.stored_tallies()?.corpora[corpus as usize];
    let passages = size.passages.max(1) as f32;
    let average_length = (size.terms as f32 / passages).max(1.0);
    let norms: [f32; 256] = std::array::from_fn(|packed| {
        K1 * (1.0 - B + B * unpack_length(packed as u8) / average_length)
    });
    let impact = |posting: &Posting| {
        f32::from(posting.count) * (K1 + 1.0)
            / (f32::from(posting.count) + norms[usize::from(posting.length)])
    };
    let rarity = |found_in: usize| {
        (1.0 + (passages - found_in as f32 + 0.5).max(0.5) / (found_in as f32 + 0.5)).ln()
    };

    let mut terms: Vec<_> =
        index::look_up(view, corpus, &query.terms)?.into_iter().zip(&query.tokens).collect();
    terms.retain(|(postings, token)| !postings.is_empty() || **token == Token::Word);
    terms.sort_by_key(|(postings, _)| postings.len());
    let weight_of = |postings: &[Posting]| rarity(postings.len().max(1));
    let mut weight_left: f32 = terms.iter().map(|(postings, _)| weight_of(postings)).sum();
    let needed = weight_left * MIN_COVERAGE;

    let mut tallies = Vec::new();
    for (mut postings, _) in terms {
        let weight = weight_of(&postings);
        // Only a reply to an older thread arrives out of order.
        postings.sort_by_key(|posting| posting.document);
        let best_passages = postings.chunk_by(|a, b| a.document == b.document).map(|group| {
            let best = group
                .iter()
                .fold(&group[0], |best, it| if impact(it) > impact(best) { it } else { best });
            Tally {
                document: best.document,
                passage: best.passage,
                score: weight * impact(best),
                covered: weight,
            }
        });
        tallies = merge(tallies, best_passages, weight_left >= needed);
        weight_left -= weight;
    }

    let on_subject = tallies.into_iter().filter(|tally| tally.covered >= needed);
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
                ..old
            }),
            None if admit_new => merged.push(new),
            None => {}
        }
    }
    merged.extend(so_far);
    merged
}
