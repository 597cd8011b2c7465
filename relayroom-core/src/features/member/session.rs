//! Sessions, so that a browser holds something that expires and never the key itself.

use super::pass::Pass;
use crate::base::{Change, Storage, secret};
use crate::{Code, Error, ProjectId, Result};
use relayroom_store::records::{Member, Session};
use std::time::Duration;

const SESSION_PREFIX: &str = "rrw";

/// How long a session lasts.
pub const SESSION_LIFE: Duration = Duration::from_secs(7 * 24 * 60 * 60);

pub(crate) fn open_session(change: &Change<'_>, Pass { name, key_hash }: Pass) -> Result<String> {
    change.delete(Session::BY_EXPIRY.within(..=change.now))?;
    let secret = secret::issue(SESSION_PREFIX, change.project_ref().id, change.world);
    change.put(&Session {
        hash: secret::hash(&secret),
        member: name,
        key_hash,
        expires_at: change.now + SESSION_LIFE,
    })?;
    Ok(secret)
}

pub(crate) fn end_session(change: &Change<'_>, secret: &str) -> Result<()> {
    change.delete(Session::KEY.is(&secret::hash(secret)))
}

/// The member whose session this is, and their project.
pub(crate) fn resume(storage: &Storage, secret: &str) -> Result<(ProjectId, Member)> {
    let ended = || Error::new(Code::Unauthorized, "the session has ended; sign in again");
    let project = secret::project_of(SESSION_PREFIX, secret).ok_or_else(ended)?;
    let member = storage.view(project, |view| {
        let session = view.first(Session::KEY.is(&secret::hash(secret)))?;
        let session = session.filter(|it| it.expires_at > view.now).ok_or_else(ended)?;
        Pass { name: session.member, key_hash: session.key_hash }.check(view)
    })?;
    Ok((project, member))
}
