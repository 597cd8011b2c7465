//! What happens in a project, as it happens: mail, tasks, wakes, presence and changes of trust.
//!
//! Nothing is recorded for the feed. Its reader holds a [`Position`], and each call reads what
//! differs from that. So it marks nothing as seen, and its reader can go on after any outage. It
//! shows only what any agent may read.
//!
//! ```
//! use relayroom_core::{Agent, Room, feed::*, mail::SendRequest};
//! # let room = Room::in_memory();
//! # room.init("shop").wait()?;
//! # let project = room.project(None).wait()?;
//! # let api = project.join("api").wait()?;
//!
//! let now = project.feed(FeedRequest::default()).wait()?.position;
//! api.send(SendRequest::new("Totals", "Cents?").to(["main"])).wait()?;
//!
//! let next = FeedRequest { after: Some(now), seconds: 60, ..FeedRequest::default() };
//! let feed = project.feed(next).wait()?;
//! assert!(matches!(&feed.items[0].what, Happening::Message(it) if it.body == "Cents?"));
//! # Ok::<(), relayroom_core::Error>(())
//! ```

mod item;
mod mail;
mod parts;
mod trust;

pub use item::{Happening, Item, Posted, Presence, ThreadChange, TrustChange, Woken};

use crate::base::View;
use crate::features::roster;
use crate::{Name, ProjectRef, Result, ThreadId, Time};
use relayroom_store::records::Part;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::ops::RangeInclusive;

/// A reader that is further behind than this many changes to threads, or to trust, is told how
/// many it has missed. So no answer has to hold a project's whole history.
pub const MAX_BACKLOG: u32 = 10_000;

/// Asks what has happened since a position.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct FeedRequest {
    /// The last answer's position. Without one, the answer comes at once and gives the present.
    pub after: Option<Position>,
    /// Only what this part did, or was sent.
    pub part: Option<Name>,
    /// Only this thread, and the wakes that it causes.
    pub thread: Option<ThreadId>,
    /// The longest to wait for something to happen. A hub may answer sooner, with nothing.
    pub seconds: u32,
}

/// What has happened.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Feed {
    /// The project.
    pub project: ProjectRef,
    /// Oldest first. Every message and change of trust is here. Of a part's wakes and presence,
    /// and of a thread's status, only the latest is.
    pub items: Vec<Item>,
    /// Where to go on from.
    pub position: Position,
}

/// How far a reader has got. It is valid in any process that has the project, and can be stored.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Position {
    thread_changes: u32,
    ledger_rows: u32,
    last_dispute: Time,
    parts: BTreeMap<Name, parts::Snapshot>,
}

impl FeedRequest {
    fn check(&self, view: &View<'_>) -> Result<()> {
        if let Some(thread) = self.thread {
            view.thread(thread)?;
        }
        match &self.part {
            Some(part) if !part.is_human() && view.first(Part::KEY.is(part))?.is_none() => {
                Err(roster::unknown(view, part.as_str(), "is not a part of this project"))
            }
            _ => Ok(()),
        }
    }

    fn wants(&self, what: &Happening) -> bool {
        matches!(what, Happening::Missed { .. })
            || (self.part.as_ref().is_none_or(|part| what.concerns(part))
                && self.thread.is_none_or(|thread| what.thread() == Some(thread)))
    }
}

/// Also gives the time at which a part goes offline, unless it is heard from. Nothing announces
/// that.
pub(crate) fn read(view: &View<'_>, request: &FeedRequest) -> Result<(Feed, Option<Time>)> {
    let tallies = view.stored_tallies()?;
    let presence = roster::Presence::of_all(view)?;
    let position = Position {
        thread_changes: tallies.thread_changes,
        ledger_rows: tallies.ledger_rows,
        last_dispute: trust::last_dispute(view)?,
        parts: parts::snapshots(view, &presence)?,
    };
    let mut items = match &request.after {
        Some(after) => between(view, after, &position)?,
        None => request.check(view).map(|()| Vec::new())?,
    };
    items.retain(|item| request.wants(&item.what));
    Ok((Feed { project: view.project_ref(), items, position }, presence.next_lapse()))
}

fn between(view: &View<'_>, then: &Position, now: &Position) -> Result<Vec<Item>> {
    let (thread_changes, missed_mail) = backlog(then.thread_changes, now.thread_changes);
    let (ledger_rows, missed_trust) = backlog(then.ledger_rows, now.ledger_rows);
    let mut items = mail::changes(view, thread_changes)?;
    let mut others = trust::changes(view, ledger_rows)?;
    others.extend(trust::disputes(view, then.last_dispute)?);
    others.extend(parts::changes(view, &then.parts, &now.parts)?);
    // Mail keeps the order in which it was stored, even if its writers' clocks differ.
    for other in others {
        let place = items.iter().rposition(|it| it.at <= other.at).map_or(0, |at| at + 1);
        items.insert(place, other);
    }
    let changes = missed_mail + missed_trust;
    if changes > 0 {
        items.insert(0, Item { at: view.now, what: Happening::Missed { changes } });
    }
    Ok(items)
}

/// The numbers that are new and will be read, and how many before them will not. A counter can go
/// back, when a backup is restored.
fn backlog(then: u32, now: u32) -> (RangeInclusive<u32>, u32) {
    let new = now.saturating_sub(then);
    let read = new.min(MAX_BACKLOG);
    (now - read + 1..=now, new - read)
}
