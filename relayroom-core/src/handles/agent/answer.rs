use crate::Result;
use crate::features::knowledge::Retraction;
use relayroom_store::records::Mailbox;
use serde::{Deserialize, Serialize};
use std::ops::Deref;

/// A result, with the news that rides on every one. It dereferences to the result.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Answer<T> {
    /// The operation's own result.
    #[serde(flatten)]
    pub result: T,
    /// How many of this part's messages are unread.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub unread: u32,
    /// How many of those it has not seen yet.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub new: u32,
    /// Entries that this part was given and that are no longer trusted. Each is told once.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub retracted: Vec<Retraction>,
}

fn is_zero(count: &u32) -> bool {
    *count == 0
}

impl<T> Answer<T> {
    pub(crate) fn bare(result: T) -> Self {
        Self { result, unread: 0, new: 0, retracted: Vec::new() }
    }

    pub(super) fn counting(mailbox: &Mailbox, result: T) -> Self {
        Self { unread: mailbox.unread, new: mailbox.unseen, ..Self::bare(result) }
    }

    /// The same news, on another result.
    pub fn map<U>(self, convert: impl FnOnce(T) -> U) -> Answer<U> {
        let Self { result, unread, new, retracted } = self;
        Answer { result: convert(result), unread, new, retracted }
    }

    pub(super) fn try_map<U>(self, convert: impl FnOnce(T) -> Result<U>) -> Result<Answer<U>> {
        let Self { result, unread, new, retracted } = self;
        Ok(Answer { result: convert(result)?, unread, new, retracted })
    }
}

impl<T> Deref for Answer<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.result
    }
}
