//! An inverted index in one table, so it commits with its text and is the same on every store.
//!
//! It is a tree of buffers. New postings are appended to the root as one row. A node that outgrows
//! [`NODE_BYTES`] is emptied into its sixteen children, by the next four bits of each term. So a
//! write is one small insert, no merge grows with the corpus, and a term's postings lie in the
//! four nodes from the root to its leaf.

use super::passage::{Counted, Passage};
use super::run::{self, Posting, Run};
use super::term::Term;
use crate::Result;
use relayroom_store::records::{Corpus, CorpusSize, PostingRun};
use relayroom_store::{Reader, Writer};

use std::ops::RangeInclusive;

const NODE_BYTES: usize = 48 * 1024;
/// A small row is charged this much, which bounds the rows in a node as well as its bytes.
const MIN_RUN_BYTES: usize = 768;
const LEAF_DEPTH: u32 = 3;
const ROOT: u32 = 1;

/// Postings that the running transaction has yet to write.
#[derive(Clone, Default)]
pub(crate) struct NewPostings(Vec<(Term, Posting)>);

/// A node's number is a 1 bit, then the first bits of the terms under it.
fn node_at(depth: u32, term: Term) -> u32 {
    1 << (4 * depth) | term.unbounded_shr(64 - 4 * depth) as u32
}

fn depth_of(node: u32) -> u32 {
    node.ilog2() / 4
}

fn size_of(run: &[u8]) -> u32 {
    run.len().max(MIN_RUN_BYTES) as u32
}

pub(crate) fn count_in(size: &mut CorpusSize, passage: &Passage) {
    size.passages += 1;
    size.terms += u64::from(passage.length);
}

impl NewPostings {
    pub(crate) fn add(&mut self, document: u32, position: u32, passage: &Passage) {
        let position = position.try_into().unwrap_or(u16::MAX);
        let length = run::pack_length(passage.length);
        self.0.extend(passage.terms.iter().map(|&Counted { term, count, in_title }| {
            let count = count.min(run::MAX_COUNT.into()) as u8;
            (term, Posting { document, passage: position, count, in_title, length })
        }));
    }

    pub(crate) fn write(
        mut self,
        tx: &Writer<'_>,
        corpus: Corpus,
        size: &mut CorpusSize,
    ) -> Result<()> {
        self.0.sort_by_key(|&(term, _)| term);
        size.pending = append(tx, corpus, ROOT, size.pending, &self.0)?;
        Ok(())
    }
}

/// Adds postings to a node that holds `end` bytes, and says how many it holds then. A run's number
/// is the size of those before it.
fn append(
    tx: &Writer<'_>,
    corpus: Corpus,
    node: u32,
    end: u32,
    postings: &[(Term, Posting)],
) -> Result<u32> {
    let (data, depth) = (run::encode(postings), depth_of(node));
    let new_end = end + size_of(&data);
    if depth == LEAF_DEPTH || new_end as usize <= NODE_BYTES {
        tx.put(&PostingRun { corpus, node, run: end, data })?;
        return Ok(new_end);
    }

    let mut all = Vec::new();
    for stored in tx.all(PostingRun::KEY.is(&corpus).is(&node))? {
        all.extend(Run::new(&stored.data).all());
    }
    all.extend(postings);
    // A stable sort merges the runs, which are sorted already.
    all.sort_by_key(|&(term, _)| term);
    tx.delete(PostingRun::KEY.is(&corpus).is(&node))?;

    let child_of = |posting: &(Term, Posting)| node_at(depth + 1, posting.0);
    let shares: Vec<_> = all.chunk_by(|a, b| child_of(a) == child_of(b)).collect();
    let last_run =
        |share: &&[_]| PostingRun::KEY.is(&corpus).is(&child_of(&share[0])).descending().limit(1);
    let last_runs = tx.gather(shares.iter().map(last_run))?;
    for share in shares {
        let child = child_of(&share[0]);
        let end = last_runs
            .iter()
            .find(|last| last.node == child)
            .map_or(0, |last| last.run + size_of(&last.data));
        append(tx, corpus, child, end, share)?;
    }
    Ok(0)
}

/// Erases documents, given all of their passages.
pub(crate) fn remove(
    tx: &Writer<'_>,
    corpus: Corpus,
    size: &mut CorpusSize,
    documents: &[u32],
    passages: &[Passage],
) -> Result<()> {
    for passage in passages {
        size.passages = size.passages.saturating_sub(1);
        size.terms = size.terms.saturating_sub(passage.length.into());
    }
    let mut terms: Vec<_> =
        passages.iter().flat_map(|passage| passage.terms.iter().map(|it| it.term)).collect();
    terms.sort_unstable();
    terms.dedup();

    let mut affected = Vec::new();
    for depth in 0..=LEAF_DEPTH {
        let nodes = nodes_at(depth, &terms).map(|node| PostingRun::KEY.is(&corpus).is(&node));
        tx.each(nodes, |stored| {
            let run = Run::new(&stored.data);
            let holds = |&term| {
                run.postings_of(&(term..=term)).any(|posting| documents.contains(&posting.document))
            };
            if terms[under(stored.node, &terms)].iter().any(holds) {
                let kept: Vec<_> =
                    run.all().filter(|(_, it)| !documents.contains(&it.document)).collect();
                affected.push(PostingRun { data: run::encode(&kept), ..stored });
            }
        })?;
    }
    Ok(affected.iter().try_for_each(|run| tx.put(run))?)
}

/// The postings in each of the `ranges`, which are sorted and each lie within one leaf.
pub(super) fn look_up(
    tx: &Reader<'_>,
    corpus: Corpus,
    ranges: &[RangeInclusive<Term>],
) -> Result<Vec<Vec<Posting>>> {
    let starts: Vec<_> = ranges.iter().map(|range| *range.start()).collect();
    let nodes = (0..=LEAF_DEPTH).flat_map(|depth| nodes_at(depth, &starts));
    let mut found = vec![Vec::new(); ranges.len()];
    tx.each(nodes.map(|node| PostingRun::KEY.is(&corpus).is(&node)), |stored| {
        let run = Run::new(&stored.data);
        for place in under(stored.node, &starts) {
            found[place].extend(run.postings_of(&ranges[place]));
        }
    })?;
    Ok(found)
}

/// The nodes at one depth that some of the sorted `terms` lie under.
fn nodes_at(depth: u32, terms: &[Term]) -> impl Iterator<Item = u32> {
    let groups = terms.chunk_by(move |&a, &b| node_at(depth, a) == node_at(depth, b));
    groups.map(move |group| node_at(depth, group[0]))
}

/// The positions of those of the sorted `terms` that lie under a node.
fn under(node: u32, terms: &[Term]) -> std::ops::Range<usize> {
    let node_of = |&term: &Term| node_at(depth_of(node), term);
    terms.partition_point(|it| node_of(it) < node)..terms.partition_point(|it| node_of(it) <= node)
}
