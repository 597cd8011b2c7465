//! Text on its way to becoming an entry, and what makes two texts the same.

use crate::base::mask::mask_unless;
use crate::base::text;
use crate::{EntryId, ProposalId, Result, ThreadId, clip, limits};
use relayroom_store::records::{Entry, FileMark, Kind, Origin};
use sha2::{Digest, Sha256};
use unicode_normalization::UnicodeNormalization;

#[derive(Debug)]
pub(crate) struct Draft {
    pub(crate) origin: Origin,
    pub(crate) kind: Kind,
    pub(crate) title: String,
    pub(crate) body: String,
    pub(crate) when: Option<String>,
    pub(crate) files: Vec<FileMark>,
    pub(crate) thread: Option<ThreadId>,
    pub(crate) proposal: Option<ProposalId>,
    pub(crate) predecessor: Option<EntryId>,
    /// What a file says that it replaces.
    pub(crate) replaces: Vec<String>,
    /// Whether a file asks for it to be pinned.
    pub(crate) pinned: bool,
    pub(crate) redacted: bool,
}

impl Draft {
    pub(crate) fn new(origin: Origin, kind: Kind, title: &str, body: &str) -> Result<Self> {
        Self::keeping(origin, kind, title, body, &[])
    }

    /// The values in `kept` are not masked. Only an owner's revision may have any.
    pub(super) fn keeping(
        origin: Origin,
        kind: Kind,
        title: &str,
        body: &str,
        kept: &[String],
    ) -> Result<Self> {
        let (title, body) =
            (limits::TITLE.line("title", title)?, limits::ENTRY_BODY.text("body", body)?);
        let is_kept = |secret: &str| kept.iter().any(|it| it == secret);
        let (safe_title, safe_body) = (mask_unless(&title, is_kept), mask_unless(&body, is_kept));
        let redacted = safe_title != title || safe_body != body;
        let title = clip(&safe_title, limits::TITLE.0).into_owned();
        let body = clip(&safe_body, limits::ENTRY_BODY.0).into_owned();
        Ok(Self {
            origin,
            kind,
            title,
            body,
            when: None,
            files: Vec::new(),
            thread: None,
            proposal: None,
            predecessor: None,
            replaces: Vec::new(),
            pinned: false,
            redacted,
        })
    }

    /// Adds the tasks and symptoms for which it is needed. A blank text is none.
    pub(crate) fn needed_when(self, when: Option<&str>) -> Result<Self> {
        self.needed_when_keeping(when, &[])
    }

    pub(super) fn needed_when_keeping(
        mut self,
        when: Option<&str>,
        kept: &[String],
    ) -> Result<Self> {
        if let Some(when) = when {
            let (when, redacted) = checked_when(when, kept)?;
            self.when = when;
            self.redacted |= redacted;
        }
        Ok(self)
    }

    /// Whether agents would get exactly this from the entry, and it would replace the same one.
    pub(super) fn is_exactly(&self, entry: &Entry) -> bool {
        self.title == entry.title
            && self.body == entry.body
            && self.when == entry.when
            && self.kind == entry.kind
            && self.has_paths_of(entry)
            && self.pinned == entry.pinned_at.is_some()
            && self.predecessor == entry.predecessor
    }

    /// The arguments that say something which the entry does not.
    pub(super) fn additions_to(&self, entry: &Entry) -> Vec<String> {
        let is_new = |file: &FileMark| entry.files.iter().all(|known| known.path != file.path);
        let arguments = [
            ("kind", self.kind != entry.kind),
            ("when", self.when.is_some() && self.when != entry.when),
            ("paths", self.files.iter().any(is_new)),
            ("replaces", self.predecessor.is_some() && self.predecessor != entry.predecessor),
        ];
        arguments.into_iter().filter(|(_, adds)| *adds).map(|(name, _)| name.into()).collect()
    }

    pub(super) fn has_paths_of(&self, entry: &Entry) -> bool {
        self.files.iter().map(|it| &it.path).eq(entry.files.iter().map(|it| &it.path))
    }

    /// Equal for the same title and body, after NFC and folding white space.
    pub(super) fn digest(&self) -> [u8; 32] {
        let fold = |text: &str| text::one_line(text).nfc().collect::<String>();
        Sha256::digest(format!("{}\n{}", fold(&self.title), fold(&self.body))).into()
    }
}

/// A `when` as it is stored, and whether a secret in it was masked.
pub(super) fn checked_when(when: &str, kept: &[String]) -> Result<(Option<String>, bool)> {
    if when.trim().is_empty() {
        return Ok((None, false));
    }
    let when = limits::WHEN.line("when", when)?;
    let safe = mask_unless(&when, |secret| kept.iter().any(|it| it == secret));
    Ok((Some(clip(&safe, limits::WHEN.0).into_owned()), safe != when))
}
