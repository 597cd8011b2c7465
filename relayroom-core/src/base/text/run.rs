//! The stored form of a block of postings, which can be searched without being decoded:
//!
//! ```text
//! count: u32 | count × (term: u64, end of its postings: u32) | postings, 8 bytes each
//! ```
//!
//! Numbers are little-endian, and terms ascend.

use super::term::Term;
use std::ops::{Range, RangeInclusive};

const HEAD_BYTES: usize = 12;
const POSTING_BYTES: usize = 8;
pub(super) const MAX_COUNT: u8 = 127;

/// One term's occurrences in one passage.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Posting {
    /// The number of an entry or a thread.
    pub(super) document: u32,
    /// The message's place in its thread.
    pub(super) passage: u16,
    /// At most [`MAX_COUNT`].
    pub(super) count: u8,
    pub(super) in_title: bool,
    /// The passage's length, as [`pack_length`] gives it.
    pub(super) length: u8,
}

/// Twelve steps to each doubling, so a length is kept to within 3%.
pub(super) fn pack_length(length: u32) -> u8 {
    (f64::from(length.max(1)).log2() * 12.0).round() as u8
}

pub(super) fn unpack_length(packed: u8) -> f32 {
    (f32::from(packed) / 12.0).exp2()
}

impl Posting {
    fn to_bytes(self) -> [u8; POSTING_BYTES] {
        let Self { document, passage, count, in_title, length } = self;
        (u64::from(document)
            | u64::from(passage) << 32
            | u64::from(count) << 48
            | u64::from(in_title) << 55
            | u64::from(length) << 56)
            .to_le_bytes()
    }

    fn from_bytes(bytes: &[u8; POSTING_BYTES]) -> Self {
        let bits = u64::from_le_bytes(*bytes);
        Self {
            document: bits as u32,
            passage: (bits >> 32) as u16,
            count: (bits >> 48) as u8 & MAX_COUNT,
            in_title: bits >> 55 & 1 == 1,
            length: (bits >> 56) as u8,
        }
    }
}

/// Encodes postings that are sorted by term.
pub(super) fn encode(postings: &[(Term, Posting)]) -> Box<[u8]> {
    let by_term = || postings.chunk_by(|a, b| a.0 == b.0);
    let terms = by_term().count();
    let mut bytes = Vec::with_capacity(4 + terms * HEAD_BYTES + postings.len() * POSTING_BYTES);
    bytes.extend((terms as u32).to_le_bytes());
    let mut end = 0;
    for group in by_term() {
        end += group.len() as u32;
        bytes.extend(group[0].0.to_le_bytes());
        bytes.extend(end.to_le_bytes());
    }
    for (_, posting) in postings {
        bytes.extend(posting.to_bytes());
    }
    bytes.into()
}

#[derive(Clone, Copy)]
pub(super) struct Run<'a> {
    heads: &'a [[u8; HEAD_BYTES]],
    postings: &'a [[u8; POSTING_BYTES]],
}

impl<'a> Run<'a> {
    pub(super) fn new(bytes: &'a [u8]) -> Self {
        let sections = bytes.split_first_chunk().and_then(|(count, rest)| {
            rest.split_at_checked(u32::from_le_bytes(*count) as usize * HEAD_BYTES)
        });
        let (heads, postings) = sections.unwrap_or_default();
        Self { heads: heads.as_chunks().0, postings: postings.as_chunks().0 }
    }

    pub(super) fn postings_of(
        self,
        terms: &RangeInclusive<Term>,
    ) -> impl Iterator<Item = Posting> + use<'a> {
        let first = self.heads.partition_point(|head| read_head(head).0 < *terms.start());
        let inside =
            self.heads[first..].iter().take_while(|head| read_head(head).0 <= *terms.end());
        self.groups(first..first + inside.count()).iter().map(Posting::from_bytes)
    }

    pub(super) fn all(self) -> impl Iterator<Item = (Term, Posting)> {
        self.heads.iter().enumerate().flat_map(move |(index, head)| {
            self.groups(index..index + 1)
                .iter()
                .map(move |bytes| (read_head(head).0, Posting::from_bytes(bytes)))
        })
    }

    /// The postings of the terms at these places.
    fn groups(self, places: Range<usize>) -> &'a [[u8; POSTING_BYTES]] {
        let start_of = |place: usize| match place.checked_sub(1) {
            Some(previous) => read_head(&self.heads[previous]).1,
            None => 0,
        };
        self.postings.get(start_of(places.start)..start_of(places.end)).unwrap_or_default()
    }
}

fn read_head(&[term @ .., a, b, c, d]: &[u8; HEAD_BYTES]) -> (Term, usize) {
    (Term::from_le_bytes(term), u32::from_le_bytes([a, b, c, d]) as usize)
}
