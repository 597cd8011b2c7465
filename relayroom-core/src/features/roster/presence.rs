//! Presence is a lease: a connection that is not renewed lapses, so a killed process needs nobody
//! to notice it.

use crate::base::{Actor, Change, Done, View, text};
use crate::{Name, Result, Time, clip, limits};
use relayroom_store::records::Connection;
use serde::{Deserialize, Serialize};
use std::num::NonZeroU32;
use std::time::Duration;

/// How often a connection should renew its [`Attendance`].
pub const HEARTBEAT: Duration = Duration::from_secs(4);

/// Three heartbeats, so that one slow write does not show a live part as offline.
const LEASE: Duration = Duration::from_secs(12);

/// The connection that stands for a part's calls to a hub.
const CALLS: u32 = 0;
/// A part is online for at least this long after a call. A hub may note one a second late.
const CALL_PRESENCE: Duration = Duration::from_secs(91);
/// Longer than that, so that only one call in ten seconds has to write.
const CALL_LEASE: Duration = Duration::from_secs(100);

/// A connection's word that it is there, or that it is leaving.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Attendance {
    /// A random number that the connection keeps for its life.
    pub connection: NonZeroU32,
    /// The client's display name, or `None` to leave.
    pub client: Option<String>,
    /// Whether something on its machine delivers this part's wakes.
    pub wakes: bool,
}

/// The program through which a part is online.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Client {
    /// Its display name, such as "Claude Code".
    pub name: String,
    /// When it connected. A crowded roster leaves it out of its JSON, which reads as the default.
    #[serde(default, skip_serializing_if = "is_left_out")]
    pub connected_at: Time,
}

fn is_left_out(time: &Time) -> bool {
    *time == Time::default()
}

pub(crate) fn attend(change: &mut Change<'_>, me: &Actor, attendance: &Attendance) -> Result<Done> {
    let id = attendance.connection.get();
    match &attendance.client {
        Some(client) => renew(change, &me.part, id, Some(client), attendance.wakes)?,
        None => {
            note_leaving(change, &me.part)?;
            change.delete(Connection::KEY.is(&me.part).is(&id))?;
            if Presence::of(change, [&me.part])?.connections(&me.part).all(|it| it.id == CALLS) {
                super::work::forget_state(change, &me.part)?;
            }
        }
    }
    Ok(Done { ok: true })
}

/// Shows the part as online for a call to a hub.
pub(crate) fn note_call(change: &mut Change<'_>, me: &Actor, client: Option<&str>) -> Result<()> {
    renew(change, &me.part, CALLS, client, false)
}

pub(crate) fn calling_as(view: &View<'_>, part: &Name) -> Result<Option<String>> {
    let fresh =
        |it: &Connection| is_live(it, view.now) && it.expires_at >= view.now + CALL_PRESENCE;
    Ok(view.first(Connection::KEY.is(part).is(&CALLS))?.filter(fresh).map(|it| it.client))
}

/// Whether a server keeps the part online, which a call to a hub does not show.
pub(crate) fn has_server(view: &View<'_>, part: &Name) -> Result<bool> {
    Ok(Presence::of(view, [part])?.connections(part).any(|it| it.id != CALLS))
}

/// Shows the part as offline, and makes its waits look again.
pub(super) fn disconnect(change: &Change<'_>, part: &Name) -> Result<()> {
    change.alert(part);
    note_leaving(change, part)?;
    change.delete(Connection::KEY.is(part))
}

/// The latest time at which the part was online or wrote anything.
pub(crate) fn last_seen(view: &View<'_>, part: &Name) -> Result<Option<Time>> {
    let leases = view.all(Connection::KEY.is(part))?;
    let last_online = leases.iter().map(|it| it.expires_at.min(view.now)).max();
    Ok(last_online.max(view.mailbox(part)?.last_active_at))
}

/// Keeps the time that would go with a connection's row.
fn note_leaving(change: &Change<'_>, part: &Name) -> Result<()> {
    match last_seen(change, part)? {
        Some(at) => change.edit_mailbox(part, |mailbox| mailbox.last_active_at = Some(at)),
        None => Ok(()),
    }
}

fn renew(
    change: &mut Change<'_>,
    part: &Name,
    id: u32,
    client: Option<&str>,
    wakes: bool,
) -> Result<()> {
    let (now, all) = (change.now, change.all(Connection::KEY.is(part))?);
    for lapsed in all.iter().filter(|it| it.id != CALLS && !is_live(it, now)) {
        change.delete(Connection::KEY.is(part).is(&lapsed.id))?;
    }
    let known = all.iter().find(|it| it.id == id);
    let client = client.or(known.map(|it| &*it.client)).unwrap_or("HTTP client");
    let client = text::one_line(&clip(client, limits::LABEL.0));
    let live = known.filter(|it| is_live(it, now));
    change.newsworthy = live.is_none_or(|it| it.client != client || it.wakes != wakes);
    if live.is_none() {
        change.note_activity(part)?;
    }
    if known.is_none() && id != CALLS {
        change.forget_given_mail(part)?;
    }
    let connected_at = live.map_or(now, |it| it.connected_at);
    change.put(&Connection {
        part: part.clone(),
        id,
        client,
        connected_at,
        expires_at: now + if id == CALLS { CALL_LEASE } else { LEASE },
        wakes,
    })
}

fn is_live(connection: &Connection, now: Time) -> bool {
    // One that ends implausibly late was written before the clock was set back.
    connection.expires_at > now && connection.expires_at.since(now) < 2 * CALL_LEASE
}

/// Live connections, by part.
pub(crate) struct Presence(Vec<Connection>);

impl Presence {
    pub(crate) fn of_all(view: &View<'_>) -> Result<Self> {
        Ok(Self::new(view.all(Connection::KEY)?, view.now))
    }

    pub(crate) fn of<'a>(
        view: &View<'_>,
        parts: impl IntoIterator<Item = &'a Name>,
    ) -> Result<Self> {
        Ok(Self::new(
            view.gather(parts.into_iter().map(|part| Connection::KEY.is(part)))?,
            view.now,
        ))
    }

    fn new(mut connections: Vec<Connection>, now: Time) -> Self {
        connections.retain(|connection| is_live(connection, now));
        connections.sort_by(|a, b| a.part.cmp(&b.part));
        Self(connections)
    }

    fn connections<'a>(&'a self, part: &'a Name) -> impl Iterator<Item = &'a Connection> {
        let start = self.0.partition_point(|connection| connection.part < *part);
        self.0[start..].iter().take_while(move |connection| connection.part == *part)
    }

    /// The part's newest client, if it is online.
    pub(crate) fn client(&self, part: &Name) -> Option<Client> {
        let newest = self.connections(part).max_by_key(|it| (it.id != CALLS, it.connected_at))?;
        Some(Client { name: newest.client.clone(), connected_at: newest.connected_at })
    }

    /// When the first connection ends, unless it is renewed.
    pub(crate) fn next_lapse(&self) -> Option<Time> {
        self.0.iter().map(|connection| connection.expires_at).min()
    }

    pub(crate) fn wakes(&self, part: &Name) -> bool {
        self.connections(part).any(|connection| connection.wakes)
    }

    /// The number of the part's servers, if that is more than one.
    pub(crate) fn crowd(&self, part: &Name) -> Option<usize> {
        Some(self.connections(part).filter(|it| it.id != CALLS).count())
            .filter(|&servers| servers > 1)
    }
}
