//! An entry as agents see it.

use crate::base::View;
use crate::base::page::{Piece, Split};
use crate::features::files::Checkout;
use crate::{EntryId, Result, Time};
use relayroom_store::records::{Entry, FileMark, Kind};
use serde::{Deserialize, Serialize};

/// All that an agent ever sees of an entry.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct TrustedEntry {
    /// Its id.
    pub id: EntryId,
    /// What sort it is.
    pub kind: Kind,
    /// Its title.
    pub title: String,
    /// Its body, or a piece of it.
    pub body: String,
    /// Which piece, if it is split over pages.
    #[serde(flatten)]
    pub piece: Piece,
    /// The tasks and symptoms by which it is found, if it was asked for whole.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub when: Option<String>,
    /// Its paths as the room has them, if it was asked for whole.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub paths: Vec<String>,
    /// Whether it is pinned, if it was asked for whole.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub pinned: bool,
    /// Hashes of the texts that it replaces, if it was asked for whole.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub replaces: Vec<String>,
    /// Whose word made it trusted.
    pub trusted_by: Vec<String>,
    /// When.
    pub promoted_at: Option<Time>,
    /// Whether an agent or a failing check speaks against it, and no member has looked yet.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub disputed: bool,
    /// The files that it is about, as they were then, if they were asked for.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<FileMark>,
    /// Those that now differ in the agent's worktree: a hint to check the entry.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub changed: Vec<String>,
    /// Those that the agent's worktree lacks.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub missing: Vec<String>,
}

impl TrustedEntry {
    pub(super) fn with_files(entry: Entry) -> Self {
        Self {
            id: entry.id,
            kind: entry.kind,
            title: entry.title,
            body: entry.body,
            piece: Piece::default(),
            when: None,
            paths: Vec::new(),
            pinned: false,
            replaces: Vec::new(),
            trusted_by: entry.trusted_by,
            promoted_at: entry.promoted_at,
            disputed: entry.disputed_at.is_some(),
            files: entry.files,
            changed: Vec::new(),
            missing: Vec::new(),
        }
    }

    /// With all that an export needs.
    pub(super) fn whole(view: &View<'_>, entry: Entry) -> Result<Self> {
        Ok(Self {
            when: entry.when.clone(),
            paths: entry.files.iter().map(|file| file.path.clone()).collect(),
            pinned: entry.pinned_at.is_some(),
            replaces: super::sync::replaced_words(view, &entry)?,
            ..Self::with_files(entry)
        })
    }

    /// Turns the entry's marks into what is `changed` or `missing` here.
    pub(crate) fn compare_with(&mut self, checkout: &Checkout) {
        for then in std::mem::take(&mut self.files) {
            let Some(path) = checkout.to_own(&then.path) else { continue };
            match checkout.mark(path) {
                Ok((now, true)) if then.hash.is_none() || then.hash == now.hash => {}
                Ok(_) if !checkout.expects(path) => {}
                Ok((_, true)) => self.changed.push(path.into()),
                Ok((_, false)) | Err(_) => self.missing.push(path.into()),
            }
        }
    }
}

impl Split for TrustedEntry {
    fn text(&mut self) -> (&mut String, &mut Piece) {
        (&mut self.body, &mut self.piece)
    }
}
