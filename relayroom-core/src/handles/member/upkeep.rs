//! An owner's say over a project's settings and records.

use super::handle::MemberHandle;
use crate::features::copy::{self, Copied};
use crate::features::purge::{self, Purged};
use crate::features::settings::{self, SettingValue};
use crate::features::upkeep::{self, Pruned};
use crate::handles::room::Room;
use crate::{Call, EntryId, ThreadId, Time};
use relayroom_store::records::Setting;

impl MemberHandle {
    /// Copies the project as it is at one moment, with its ids, keys and ledger, calling `progress`
    /// after each row. The copy is kept only if it reads back the same. Owners only.
    ///
    /// ```
    /// use relayroom_core::Room;
    ///
    /// let (old, new) = (Room::in_memory(), Room::in_memory());
    /// let key = old.init("shop").wait()?.owner_key;
    /// old.sign_in(&key).wait()?.copy_to(&new, || {}).wait()?;
    /// assert!(new.sign_in(&key).wait().is_ok());
    /// # Ok::<(), relayroom_core::Error>(())
    /// ```
    pub fn copy_to(&self, target: &Room, progress: impl Fn() + Send + 'static) -> Call<Copied> {
        let project = self.view_as_owner(|view| Ok(view.project_ref()));
        let source = self.project().storage().clone();
        let target = target.storage().clone();
        Call::blocking(move || copy::copy_project(&source, &target, project.wait()?, &progress))
    }

    /// Changes a setting. Owners only. It promotes nothing by itself, and moves no block.
    pub fn set(&self, setting: Setting, value: u32) -> Call<SettingValue> {
        self.change_as_owner(move |change, me| settings::set(change, me, setting, value))
    }

    /// Erases entries with their cosmetic twins, and a thread with every entry that came from it.
    /// Owners only.
    ///
    /// It then rewrites the room's file, so that no trace is left. Other writers wait meanwhile.
    pub fn purge(&self, entries: Vec<EntryId>, thread: Option<ThreadId>) -> Call<Purged> {
        let erase =
            self.change_as_owner(move |change, me| purge::purge(change, me, entries, thread));
        let storage = self.project().storage().clone();
        Call::blocking(move || {
            let purged = erase.wait()?;
            purge::scrub(&storage)?;
            Ok(purged)
        })
    }

    /// Deletes the events from before a time, and the threads that were finished by then and that
    /// all their recipients have read. Knowledge and the ledger stay. Owners only.
    pub fn prune(&self, before: Time) -> Call<Pruned> {
        let pass = self.pass.clone();
        self.project
            .call(move |project| upkeep::prune(project.storage(), project.id, &pass, before))
    }
}
