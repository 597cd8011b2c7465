//! Work that falls due with time. A room has no daemon, so the next operation does it first.

use super::{clock, defer};
use crate::Result;
use crate::base::{Change, View};

/// Whether there is any. This reads nothing, so every operation can ask.
pub(crate) fn is_behind(view: &View<'_>) -> bool {
    clock::has_future_blocks(view) || defer::has_due_drafts(view)
}

pub(crate) fn catch_up(change: &mut Change<'_>) -> Result<()> {
    clock::redate_future_blocks(change)?;
    defer::write_due_drafts(change)
}
