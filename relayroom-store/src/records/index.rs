use crate::EntryId;

words! {
    /// A body of text with its own index and its own statistics.
    Corpus {
        /// Messages, ranked as threads.
        Mail = "mail",
        /// Trusted entries: all that `recall` can see.
        Trusted = "trusted",
        /// Entries in any state, for members.
        Entries = "entries",
    }
}

table! {
    /// A block of a text index. Its content is opaque to the store.
    PostingRun in "postings", wide: true {
        /// The index.
        corpus: Corpus,
        /// The share of all terms that it covers.
        node: u32,
        /// Its place among that node's blocks.
        run: u32,
        /// Terms, and where they occur.
        data: Box<[u8]>,
    }
    KEY(corpus: Corpus, node: u32, run: u32);
}

table! {
    /// What a sentence model makes of a trusted entry. No other entry has one.
    Meaning in "meanings", wide: false {
        /// The entry.
        entry: EntryId,
        /// A hash of the model's name.
        model: i64,
        /// A signed byte for each dimension. It is empty if the model cannot judge the text.
        vector: Box<[u8]>,
    }
    KEY(entry: EntryId, model: i64);
}
