//! What `whoami` and `roster` say.

use super::parts;
use super::presence::{Client, Presence};
use crate::base::page::{Cursor, Page};
use crate::base::{Actor, View};
use crate::features::wake;
use crate::{Name, ProjectRef, Result};
use relayroom_store::records::{Part, PartStatus, WakeState};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Your project, your part name and your unread count. Call if you got no briefing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct WhoamiRequest {}

/// Which part the caller is.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Identity {
    /// The project.
    pub project: ProjectRef,
    /// The caller's address.
    pub part: Name,
    /// Whether it is the main part.
    pub main: bool,
    /// How many servers are live under this name, when more than one is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub connections: Option<usize>,
}

/// Every part you can write to, and who is online. Offline parts still get mail; "human" reaches
/// the people.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct RosterRequest {
    /// The last nextCursor.
    #[schemars(description = "")]
    pub cursor: Option<String>,
}

/// The project's parts.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Roster {
    /// The project.
    pub project: ProjectRef,
    /// Its parts, by name.
    pub parts: Vec<RosterRow>,
    /// Addresses that are not parts.
    pub reserved: Vec<Name>,
    /// Where the list goes on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_cursor: Option<String>,
}

/// One part of a [`Roster`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RosterRow {
    /// Its address.
    pub part: Name,
    /// Whether a wake can plausibly reach it now.
    pub online: bool,
    /// Whether it is the main part.
    pub main: bool,
    /// Whether it is the caller.
    pub you: bool,
    /// Its client, while it is online.
    pub agent: Option<Client>,
    /// `paused` or `parked`, if it is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<String>,
    /// Whether it was woken and has not looked at its mail.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub unresponsive: bool,
    /// How many servers are live under its name, when more than one is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub connections: Option<usize>,
}

pub(crate) fn whoami(view: &View<'_>, me: &Actor) -> Result<Identity> {
    Ok(Identity {
        project: view.project_ref(),
        part: me.part.clone(),
        main: view.project.main == me.part,
        connections: Presence::of(view, [&me.part])?.crowd(&me.part),
    })
}

pub(crate) fn list(
    view: &View<'_>,
    me: &Actor,
    request: &RosterRequest,
    mut page: Page,
) -> Result<Roster> {
    let start = Cursor::parse('p', request.cursor.as_deref())?.unwrap_or_default().position;
    let presence = Presence::of_all(view)?;
    let (mut parked, mut unresponsive) = (Vec::new(), Vec::new());
    for state in view.all(WakeState::KEY)? {
        parked.extend(wake::parked_until(view, &state).map(|_| state.part.clone()));
        unresponsive.extend(wake::has_failed(view, &state)?.then_some(state.part));
    }
    let parts = view.all(Part::KEY)?.into_iter().filter(parts::is_listed).skip(start as usize);
    let rows = parts.map(|part| {
        let agent = presence.client(&part.name).filter(|_| part.status == PartStatus::Active);
        RosterRow {
            online: agent.is_some(),
            main: part.name == view.project.main,
            you: part.name == me.part,
            agent,
            status: (part.status == PartStatus::Paused)
                .then_some("paused")
                .or(parked.contains(&part.name).then_some("parked"))
                .map(String::from),
            unresponsive: unresponsive.contains(&part.name),
            connections: presence.crowd(&part.name),
            part: part.name,
        }
    });
    let (parts, more) = page.fill(rows, usize::MAX);
    let next_cursor = more.then(|| Cursor::at(start + parts.len() as u32).text('p'));
    Ok(Roster { project: view.project_ref(), parts, reserved: vec![Name::human()], next_cursor })
}
