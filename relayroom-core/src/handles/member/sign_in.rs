//! How a host gets the handle of a member.

use super::handle::MemberHandle;
use crate::features::member::{self, Recovery};
use crate::features::roster;
use crate::handles::project::ProjectHandle;
use crate::handles::room::Room;
use crate::{Call, Name};
use relayroom_store::records::Role;

impl Room {
    /// The handle of the member whose key this is.
    pub fn sign_in(&self, key: &str) -> Call<MemberHandle> {
        let key = key.trim().to_owned();
        self.call(move |room| {
            let (project, member) = member::holder_of(room.storage(), &key)?;
            if member.role == Role::Owner {
                member::cancel_recovery(room.storage(), project, &member.name)?;
            }
            Ok(MemberHandle::new(room.handle(project), &member))
        })
    }

    /// The handle of the member whose session this is.
    pub fn resume(&self, secret: &str) -> Call<MemberHandle> {
        let secret = secret.to_owned();
        self.call(move |room| {
            let (project, member) = member::resume(room.storage(), &secret)?;
            Ok(MemberHandle::new(room.handle(project), &member))
        })
    }
}

impl ProjectHandle {
    /// The handle of a person whom the host has authenticated in its own way. They become a member
    /// with this role if they are not one, and the ledger says that the host vouched.
    ///
    /// It never takes the role of the last owner away. On a handle from [`MemberHandle::project`],
    /// only an owner may vouch for another person or another role.
    pub fn vouch(&self, name: &str, role: Role) -> Call<MemberHandle> {
        let name = roster::parse_member(name);
        self.call(move |project| {
            let name = name?;
            project.change(|change| {
                if let Some(pass) = &project.on_behalf_of {
                    let member = pass.check(change)?;
                    if member.name != name || member.role != role {
                        pass.check_owner(change)?;
                    }
                }
                Ok(MemberHandle::new(project.clone(), &member::vouch(change, &name, role)?))
            })
        })
    }

    /// Asks to replace the key of this owner, or of the longest-standing one. The caller must make
    /// sure that a person is asking. It is refused on a handle that came from a reviewer's.
    pub fn recover(&self, owner: Option<Name>) -> Call<Recovery> {
        self.call(move |project| {
            project.change(|change| {
                if let Some(pass) = &project.on_behalf_of {
                    pass.check_owner(change)?;
                }
                member::recover(change, owner.as_ref())
            })
        })
    }
}
