//! Size limits. Past one, the code is `too_large` and nothing is stored.

use crate::base::text;
use crate::{Code, Error, Result};

/// The most characters in a piece of text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Chars(pub usize);

/// A thread's subject, or an entry's title.
pub const TITLE: Chars = Chars(200);
/// An entry's `when`.
pub const WHEN: Chars = Chars(200);
/// An entry's body, or the reason for a contradiction.
pub const ENTRY_BODY: Chars = Chars(4_000);

/// A project's name.
pub const PROJECT_NAME: Chars = Chars(64);
/// A tag, an event's type, or a client's name.
pub const LABEL: Chars = Chars(64);
/// Tags on a thread, or paths on an entry.
pub const LIST_ITEMS: usize = 20;
/// Bytes in a path.
pub const PATH_BYTES: usize = 255;
/// Files in one report of edits.
pub const EDITED_FILES: usize = 1_000;
/// Files in which a part is known to have uncommitted edits.
pub const FOLLOWED_FILES: usize = 100_000;
/// Bytes in a file that is imported.
pub const RULE_FILE_BYTES: usize = 256 * 1024 * 1024;
/// Ids in one `ack`.
pub const ACK_IDS: usize = 1_000;
/// Bytes in a part's note, all of which has to fit in its briefing.
pub const NOTE_BYTES: usize = 2_500;
/// Bytes in a message's body.
pub const MESSAGE_BYTES: usize = 256 * 1024;
/// Bytes in an event's detail, as compact JSON.
pub const DETAIL_BYTES: usize = 64 * 1024;
/// Levels of nesting in an event's detail.
pub const DETAIL_DEPTH: usize = 32;

impl Chars {
    pub(crate) fn check(self, what: &str, text: &str) -> Result<()> {
        at_most(what, text.chars().take(self.0 + 1).count(), self.0, "characters")
    }

    /// The text without surrounding space, which must not be all of it.
    pub(crate) fn text(self, what: &str, text: &str) -> Result<String> {
        self.check(what, text.trim())?;
        present(what, text).map(str::to_owned)
    }

    /// Like [`text`](Self::text), on one line.
    pub(crate) fn line(self, what: &str, text: &str) -> Result<String> {
        self.text(what, text).map(|text| text::one_line(&text))
    }
}

pub(crate) fn present<'a>(what: &str, text: &'a str) -> Result<&'a str> {
    match text.trim() {
        "" => Err(Error::invalid(format!("{what} is empty; give it some text"))),
        text => Ok(text),
    }
}

pub(crate) fn at_most(what: &str, size: usize, limit: usize, unit: &str) -> Result<()> {
    if size <= limit {
        return Ok(());
    }
    Err(Error::new(
        Code::TooLarge,
        format!("{what} is over the limit of {limit} {unit}; make it smaller"),
    ))
}
