//! Agents that are online, and were woken in vain.
//!
//! That comes about with time, and with no write. So a part's server, which renews its presence
//! all along, is what has it announced.

use crate::base::item::{Item, Topic};
use crate::base::{Change, View};
use crate::features::roster::Presence;
use crate::features::wake;
use crate::{Name, Result};
use relayroom_store::records::{Part, PartStatus, WaitReason, WakeState};

pub(crate) fn stuck_parts(view: &View<'_>) -> Result<Vec<Item>> {
    let states = view.all(WakeState::KEY)?;
    states.iter().filter_map(|state| item(view, state).transpose()).collect()
}

fn item(view: &View<'_>, state: &WakeState) -> Result<Option<Item>> {
    let part = &state.part;
    let Some(since) = wake::since_when(view, state)? else { return Ok(None) };
    let is_stuck = view.now >= since + wake::CONFIRM_TIME
        && state.dismissed != Some(since)
        && wake::parked_until(view, state).is_none()
        && view.first(Part::KEY.is(part))?.is_some_and(|it| it.status == PartStatus::Active)
        && Presence::of(view, std::slice::from_ref(part))?.client(part).is_some();
    Ok(is_stuck.then(|| Item {
        topic: Topic::Part(part.clone()),
        reason: WaitReason::Stuck,
        from: part.clone(),
        subject: "Woken, but has not looked at its mail".into(),
        since,
        version: since.millis(),
    }))
}

/// Announces a part that is stuck, once until it has looked at its mail.
pub(crate) fn report_if_stuck(change: &mut Change<'_>, part: &Name) -> Result<()> {
    let state = wake::state(change, part)?;
    if let Some(item) = item(change, &state)?.filter(|it| state.reported != Some(it.since)) {
        change.put(&WakeState { reported: Some(item.since), ..state })?;
        change.newsworthy = true;
        change.announce(item);
    }
    Ok(())
}

pub(super) fn dismiss(change: &Change<'_>, part: &Name, version: i64) -> Result<bool> {
    let state = wake::state(change, part)?;
    let Some(item) = item(change, &state)? else { return Ok(true) };
    if item.version != version {
        return Ok(false);
    }
    change.put(&WakeState { dismissed: Some(item.since), ..state })?;
    Ok(true)
}
