//! Replacing a lost owner key. It takes two requests an hour apart, and any use of an owner's key
//! between them cancels the first, so an agent cannot do it quickly or quietly.

use super::roll;
use crate::base::{Action, Actor, Change, Storage};
use crate::{Code, Error, Name, ProjectId, Result, Time};
use relayroom_store::records::{Member, Role};
use serde::Serialize;
use std::time::Duration;

const DELAY: Duration = Duration::from_secs(60 * 60);

/// Where the replacement of an owner's key stands.
#[derive(Clone, PartialEq, Eq, Serialize)]
#[serde(tag = "status", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Recovery {
    /// The request is on record.
    Waiting {
        /// When asking again replaces the key.
        ready_at: Time,
    },
    /// The old key no longer works.
    Replaced {
        /// The owner.
        member: Name,
        /// Their new key.
        owner_key: String,
    },
}

pub(crate) fn recover(change: &mut Change<'_>, owner: Option<&Name>) -> Result<Recovery> {
    let mut owners = change.all(Member::KEY)?;
    owners.retain(|it| it.role == Role::Owner && owner.is_none_or(|name| *name == it.name));
    let Some(member) = owners.into_iter().min_by_key(|member| member.added_at) else {
        return Err(Error::new(Code::NotFound, "this project has no such owner"));
    };
    let now = change.now;
    // A request dated in the future was made before the clock was set back.
    match change.project.recovery_requested_at.filter(|&at| at <= now) {
        None => {
            change.edit_project(|project| project.recovery_requested_at = Some(now))?;
            change.log("recover", Action::on("recovery.request", &member.name))?;
            Ok(Recovery::Waiting { ready_at: now + DELAY })
        }
        Some(at) if now < at + DELAY => Ok(Recovery::Waiting { ready_at: at + DELAY }),
        Some(_) => {
            change.edit_project(|project| project.recovery_requested_at = None)?;
            change.log("recover", Action::on("key.replace", &member.name))?;
            let owner_key = roll::issue_key(change, &member.name, member.role, member.added_at)?;
            Ok(Recovery::Replaced { member: member.name, owner_key })
        }
    }
}

/// An owner has used their key, so it is not lost.
pub(crate) fn cancel_recovery(storage: &Storage, project: ProjectId, owner: &Name) -> Result<()> {
    if storage.view(project, |view| Ok(view.project.recovery_requested_at.is_none()))? {
        return Ok(());
    }
    storage.change(project, |change| {
        change.edit_project(|project| project.recovery_requested_at = None)?;
        change.log(&Actor::member(owner.clone()).label(), Action::named("recovery.cancel"))
    })
}
