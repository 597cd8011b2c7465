use std::cmp::Ordering;
use std::collections::BinaryHeap;

/// A document that matches. Hits order by score, and then the newer is greater.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Hit {
    /// One use of a word that no other document has gives about 1.
    pub(crate) score: f32,
    pub(crate) document: u32,
    /// The passage that holds its best match.
    pub(crate) passage: u32,
    /// How sure it is that the document is on the query's subject.
    pub(super) evidence: u8,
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
