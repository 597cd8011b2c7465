//! Replacing a lost owner key. It takes two requests an hour apart, and any use of an owner's key
//! between them cancels the first, so an agent cannot do it quickly or quietly.

use super::roll;
use crate::agent::Actor;
use crate::ledger::{self, Action};
use crate::{Call, Code, Error, Name, ProjectHandle, Result, Time};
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

impl ProjectHandle {
    /// Asks to replace the key of this owner, or of the longest-standing one. The caller must make
    /// sure that a person is asking.
    pub fn recover(&self, owner: Option<Name>) -> Call<Recovery> {
        self.call(move |project| {
            project.change(|change| {
                let wanted = |member: &Member| {
                    member.role == Role::Owner
                        && owner.as_ref().is_none_or(|name| *name == member.name)
                };
                let member = change
                    .all(Member::KEY)?
                    .into_iter()
                    .filter(wanted)
                    .min_by_key(|member| member.added_at);
                let member = member
                    .ok_or_else(|| Error::new(Code::NotFound, "this project has no such owner"))?;
                let now = change.now;
                // A request dated in the future was made before the clock was set back.
                match change.project.recovery_requested_at.filter(|&at| at <= now) {
                    Some(at) if now < at + DELAY => Ok(Recovery::Waiting { ready_at: at + DELAY }),
                    Some(_) => {
                        change.edit_project(|project| project.recovery_requested_at = None)?;
                        ledger::record(change, "recover", Action::on("key.replace", &member.name))?;
                        let owner_key =
                            roll::issue_key(change, &member.name, member.role, member.added_at)?;
                        Ok(Recovery::Replaced { member: member.name, owner_key })
                    }
                    None => {
                        change.edit_project(|project| project.recovery_requested_at = Some(now))?;
                        ledger::record(
                            change,
                            "recover",
                            Action::on("recovery.request", &member.name),
                        )?;
                        Ok(Recovery::Waiting { ready_at: now + DELAY })
                    }
                }
            })
        })
    }
}

pub(super) fn cancel(project: &ProjectHandle, owner: &Name) -> Result<()> {
    if project.view(|view| Ok(view.project.recovery_requested_at.is_none()))? {
        return Ok(());
    }
    project.change(|change| {
        change.edit_project(|project| project.recovery_requested_at = None)?;
        ledger::record(
            change,
            &Actor::member(owner.clone()).label(),
            Action { name: "recovery.cancel", ..Action::default() },
        )
    })
}
