//! Presence is a lease: a connection that is not renewed lapses, so a killed process needs nobody
//! to notice it.

use crate::agent::{Actor, Done};
use crate::context::{Change, View};
use crate::{Name, Result, Time, clip, limits, text};
use relayroom_store::records::Connection;
use serde::{Deserialize, Serialize};
use std::{num::NonZeroU32, time::Duration};

/// How often a connection should renew its [`Attendance`].
pub const HEARTBEAT: Duration = Duration::from_secs(4);

/// Three heartbeats, so that one slow write does not show a live part as offline.
const LEASE: Duration = Duration::from_secs(12);

/// A connection's word that it is there, or that it is leaving.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Attendance {
    /// A random number that the connection keeps for its life.
    pub connection: NonZeroU32,
    /// The client's display name, or `None` to leave.
    pub client: Option<String>,
}

/// The program through which a part is online.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Client {
    /// Its display name, such as "Claude Code".
    pub name: String,
    /// When it connected.
    pub connected_at: Time,
}

pub(crate) fn attend(change: &mut Change<'_>, me: &Actor, attendance: &Attendance) -> Result<Done> {
    let id = attendance.connection.get();
    match &attendance.client {
        Some(client) => renew(change, &me.part, id, client, LEASE)?,
        None => change.delete(Connection::KEY.is(&me.part).is(&id))?,
    }
    Ok(Done { ok: true })
}

fn renew(
    change: &mut Change<'_>,
    part: &Name,
    id: u32,
    client: &str,
    lease: Duration,
) -> Result<()> {
    let client = text::one_line(&clip(client, limits::LABEL.0));
    let mut renewed = Connection {
        part: part.clone(),
        id,
        client,
        connected_at: change.now,
        expires_at: change.now + lease,
    };
    for known in change.all(Connection::KEY.is(part))? {
        if !is_live(&known, change.now) {
            change.delete(Connection::KEY.is(part).is(&known.id))?;
        } else if known.id == id {
            renewed.connected_at = known.connected_at;
            change.newsworthy = known.client != renewed.client;
        }
    }
    change.put(&renewed)
}

fn is_live(connection: &Connection, now: Time) -> bool {
    // One that ends implausibly late was written before the clock was set back.
    connection.expires_at > now && connection.expires_at.since(now) < 10 * LEASE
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
        let newest = self.connections(part).max_by_key(|connection| connection.connected_at)?;
        Some(Client { name: newest.client.clone(), connected_at: newest.connected_at })
    }

    /// The number of the part's servers, if that is more than one.
    pub(crate) fn crowd(&self, part: &Name) -> Option<usize> {
        Some(self.connections(part).count()).filter(|&servers| servers > 1)
    }
}
