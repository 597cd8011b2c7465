//! A project in a few counts, which anybody may see.

use crate::base::View;
use crate::features::roster::Presence;
use crate::features::stats::{self, Waiting};
use crate::{ProjectRef, Result};
use relayroom_store::records::{Part, PartStatus};
use serde::{Deserialize, Serialize};

/// Asks for the project's [`Status`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct StatusRequest {}

/// Who is there, and how much waits.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Status {
    /// The project.
    pub project: ProjectRef,
    /// How many parts are online.
    pub online: u32,
    /// How many [items](crate::waiting::Item) wait for a person.
    pub waiting: u32,
    /// Those items by their sort, with the knowledge that can be reviewed at leisure.
    pub for_a_person: Waiting,
}

pub(crate) fn status(view: &View<'_>) -> Result<Status> {
    let presence = Presence::of_all(view)?;
    let is_online =
        |part: &&Part| part.status == PartStatus::Active && presence.client(&part.name).is_some();
    let for_a_person = stats::waiting(view)?;
    Ok(Status {
        project: view.project_ref(),
        online: view.all(Part::KEY)?.iter().filter(is_online).count() as u32,
        waiting: for_a_person.items(),
        for_a_person,
    })
}
