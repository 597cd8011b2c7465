//! Text on its way to becoming an entry, and what makes two texts the same.

use super::{Kind, Origin};
use crate::mask::mask;
use crate::{EntryId, ProposalId, Result, ThreadId, clip, limits, text};
use sha2::{Digest, Sha256};
use unicode_normalization::UnicodeNormalization;

pub(crate) struct Draft {
    pub(crate) origin: Origin,
    pub(crate) kind: Kind,
    pub(crate) title: String,
    pub(crate) body: String,
    pub(crate) paths: Vec<String>,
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
            paths: Vec::new(),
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
        let characters = self.title.nfkc().chain(self.body.nfkc());
        let letters: String =
            characters.filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect();
        xxhash_rust::xxh3::xxh3_64(letters.as_bytes()).cast_signed()
    }
}
