//! Sessions, so that a browser holds something that expires and never the key itself.

use super::{MemberHandle, Pass};
use crate::{Call, Code, Error, Result, Room, secret};
use relayroom_store::records::Session;
use std::time::Duration;

const SESSION_PREFIX: &str = "rrw";

/// How long a session lasts.
pub const SESSION_LIFE: Duration = Duration::from_secs(7 * 24 * 60 * 60);

impl MemberHandle {
    /// A secret that stands for this member until it expires or is ended, or their key stops working.
    pub fn open_session(&self) -> Call<String> {
        let Pass { name, key_hash } = self.pass.clone();
        self.change(move |change, _| {
            change.delete(Session::BY_EXPIRY.within(..=change.now))?;
            let secret = secret::issue(SESSION_PREFIX, change.project_ref().id, change.world);
            change.put(&Session {
                hash: secret::hash(&secret),
                member: name,
                key_hash,
                expires_at: change.now + SESSION_LIFE,
            })?;
            Ok(secret)
        })
    }

    /// Ends a session.
    pub fn end_session(&self, secret: &str) -> Call<()> {
        let hash = secret::hash(secret);
        self.change(move |change, _| change.delete(Session::KEY.is(&hash)))
    }
}

impl Room {
    /// The member whose session this is.
    pub fn resume(&self, secret: &str) -> Call<MemberHandle> {
        let (project, hash) = (secret::project_of(SESSION_PREFIX, secret), secret::hash(secret));
        self.call(move |room| -> Result<_> {
            let ended = || Error::new(Code::Unauthorized, "the session has ended; sign in again");
            let project = room.handle(project.ok_or_else(ended)?);
            let member = project.view(|view| {
                let session = view
                    .first(Session::KEY.is(&hash))?
                    .filter(|it| it.expires_at > view.now)
                    .ok_or_else(ended)?;
                Pass { name: session.member, key_hash: session.key_hash }.check(view)
            })?;
            Ok(MemberHandle::new(project, member))
        })
    }
}
