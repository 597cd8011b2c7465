//! Text on its way to becoming an entry, and what makes two texts the same.

use crate::base::mask::mask;
use crate::base::text;
use crate::{EntryId, ProposalId, Result, ThreadId, clip, limits};
use relayroom_store::records::{FileMark, Kind, Origin};
use sha2::{Digest, Sha256};
use unicode_normalization::UnicodeNormalization;

#[derive(Debug)]
pub(crate) struct Draft {
    pub(crate) origin: Origin,
    pub(crate) kind: Kind,
    pub(crate) title: String,
    pub(crate) body: String,
    pub(crate) files: Vec<FileMark>,
    pub(crate) thread: Option<ThreadId>,
    pub(crate) proposal: Option<ProposalId>,
    pub(crate) predecessor: Option<EntryId>,
    pub(crate) redacted: bool,
}

impl Draft {
    pub(crate) fn new(origin: Origin, kind: Kind, title: &str, body: &str) -> Result<Self> {
        let (title, body) =
            (limits::TITLE.line("title", title)?, limits::ENTRY_BODY.text("body", body)?);
        let (safe_title, safe_body) = (mask(&title), mask(&body));
        let redacted = safe_title != title || safe_body != body;
        let title = clip(&safe_title, limits::TITLE.0).into_owned();
        let body = clip(&safe_body, limits::ENTRY_BODY.0).into_owned();
        Ok(Self {
            origin,
            kind,
            title,
            body,
            files: Vec::new(),
            thread: None,
            proposal: None,
            predecessor: None,
            redacted,
        })
    }

    /// Equal for the same title and body, after NFC and folding white space.
    pub(super) fn digest(&self) -> [u8; 32] {
        let fold = |text: &str| text::one_line(text).nfc().collect::<String>();
        Sha256::digest(format!("{}\n{}", fold(&self.title), fold(&self.body))).into()
    }

    /// Equal for texts that differ only in case, punctuation, spacing or invisible characters.
    pub(super) fn likeness(&self) -> i64 {
        let text: Vec<_> = self.title.nfkc().chain([' ']).chain(self.body.nfkc()).collect();
        let is_digit = |at: usize| text.get(at).is_some_and(char::is_ascii_digit);
        let has_meaning = |&(at, c): &(usize, &char)| match c {
            // Operators and decimal points are not punctuation.
            '<' | '>' | '=' | '+' => true,
            '!' => text.get(at + 1) == Some(&'='),
            '.' => is_digit(at.wrapping_sub(1)) && is_digit(at + 1),
            c => c.is_alphanumeric(),
        };
        let letters: String = text
            .iter()
            .enumerate()
            .filter(has_meaning)
            .flat_map(|(_, c)| c.to_lowercase())
            .collect();
        xxhash_rust::xxh3::xxh3_64(letters.as_bytes()).cast_signed()
    }
}
