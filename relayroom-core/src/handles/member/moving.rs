//! What a host asks before it points a project's agents somewhere else.

use crate::features::{moving, projects};
use crate::handles::project::ProjectHandle;
use crate::handles::room::Room;
use crate::{Call, Code, Error};

impl Room {
    /// Records in a project's ledger that its agents go `to` another place. `key` must be that of
    /// one of its owners. If the room no longer has the project, any owner's will do.
    pub fn release_agents(&self, name_or_id: &str, key: &str, to: &str) -> Call<()> {
        let (wanted, to) = (name_or_id.to_owned(), to.to_owned());
        let signing_in = self.sign_in(key);
        self.call(move |room| {
            let member = signing_in.wait()?;
            match projects::find(room.storage(), Some(&wanted)) {
                Ok(id) if id == member.project.id() => member
                    .change_as_owner(move |change, me| moving::record(change, &me.label(), &to))
                    .wait(),
                Ok(_) => Err(Error::new(
                    Code::Unauthorized,
                    "this key belongs to another project than the one that the agents would leave",
                )),
                Err(error) if error.code == Code::NotFound => {
                    member.view_as_owner(|_| Ok(())).wait()
                }
                Err(error) => Err(error),
            }
        })
    }
}

impl ProjectHandle {
    /// Whether it has had mail, knowledge or events, or has an agent online.
    pub fn is_used(&self) -> Call<bool> {
        self.call(|project| project.view(moving::is_used))
    }

    /// Like [`Room::release_agents`] with no key, for a project that [is not used](Self::is_used).
    pub fn release_unused(&self, to: &str) -> Call<()> {
        let to = to.to_owned();
        self.call(move |project| project.change(|change| moving::record_if_unused(change, &to)))
    }

    /// Whether its ledger says that agents have left it.
    pub fn has_released_agents(&self) -> Call<bool> {
        self.call(|project| project.view(moving::is_recorded))
    }
}
