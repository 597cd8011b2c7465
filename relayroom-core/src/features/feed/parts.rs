//! Presence and wakes. The room keeps only their present, so a position holds what its reader saw.

use super::item::{Happening, Item, Presence, Woken};
use crate::base::View;
use crate::features::{roster, wake};
use crate::{MessageId, Name, Result, Time};
use relayroom_store::records::{Delivery, Part, PartStatus, Stage, WakeState, Work};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Snapshot {
    presence: Presence,
    wake: Option<LastWake>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct LastWake {
    at: Time,
    message: MessageId,
    attempt: u32,
}

type Snapshots = BTreeMap<Name, Snapshot>;

pub(super) fn snapshots(view: &View<'_>, presence: &roster::Presence) -> Result<Snapshots> {
    let mut states = BTreeMap::new();
    view.each([Work::KEY], |work| states.extend(work.state.map(|state| (work.part, state))))?;
    let wakes: BTreeMap<_, _> =
        view.all(WakeState::KEY)?.into_iter().map(|it| (it.part.clone(), it)).collect();

    let snapshot = |Part { name, status, .. }| {
        let wake = wakes.get(&name);
        let is_active = status == PartStatus::Active;
        let is_parked = wake.is_some_and(|it| wake::parked_until(view, it).is_some());
        let client = presence.client(&name).filter(|_| is_active).map(|it| it.name);
        let presence = Presence {
            part: name.clone(),
            online: client.is_some(),
            state: client.as_ref().and(states.get(&name).copied()),
            client,
            status: match is_active {
                true => is_parked.then(|| "parked".into()),
                false => Some(status.to_string()),
            },
        };
        (name, Snapshot { presence, wake: wake.and_then(last_wake) })
    };
    Ok(view.all(Part::KEY)?.into_iter().map(snapshot).collect())
}

fn last_wake(state: &WakeState) -> Option<LastWake> {
    Some(LastWake { at: state.woken_at, message: state.woken_for?, attempt: state.attempts })
}

pub(super) fn changes(view: &View<'_>, then: &Snapshots, now: &Snapshots) -> Result<Vec<Item>> {
    let mut items = Vec::new();
    for (part, snapshot) in now {
        let before = then.get(part);
        if before.is_none_or(|it| it.presence != snapshot.presence) {
            items.push(Item { at: view.now, what: Happening::Presence(snapshot.presence.clone()) });
        }
        if let Some(wake) = snapshot.wake
            && before.is_none_or(|it| it.wake != snapshot.wake)
        {
            items.extend(woken(view, part, wake)?);
        }
    }
    Ok(items)
}

/// There is nothing to tell if the message has been erased.
fn woken(view: &View<'_>, part: &Name, wake: LastWake) -> Result<Option<Item>> {
    let at_stage = |stage| Delivery::BY_PART.is(part).is(stage).is(&wake.message);
    let Some(delivery) = view.gather(Stage::ALL.iter().map(at_stage))?.pop() else {
        return Ok(None);
    };
    let woken = Woken {
        part: part.clone(),
        thread_id: delivery.thread,
        subject: view.thread(delivery.thread)?.subject,
        attempt: wake.attempt,
    };
    Ok(Some(Item { at: wake.at, what: Happening::Wake(woken) }))
}
