//! An owner's say over a project's settings and records.

use super::handle::MemberHandle;
use crate::features::copy::{self, Copied};
use crate::features::purge::{self, Place, Purge, Purged};
use crate::features::settings::{self, SettingValue};
use crate::features::upkeep::{self, Pruned};
#[cfg(feature = "sqlite")]
use crate::handles::restore::search_backup;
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

    /// [Erases](Self::erase) entries, and a thread with the entries that were written from it.
    pub fn purge(&self, entries: Vec<EntryId>, thread: Option<ThreadId>) -> Call<Purged> {
        self.erase(Purge::of(
            entries.into_iter().map(Place::Entry).chain(thread.map(Place::Thread)),
        ))
    }

    /// Erases text for good, and says where else its words stand. Owners only.
    ///
    /// It then rewrites the room's file, so that no trace is left. Other writers wait meanwhile.
    ///
    /// ```
    /// use relayroom_core::knowledge::{Kind, LearnRequest};
    /// use relayroom_core::{Agent, Room, purge::Purge};
    ///
    /// let room = Room::in_memory();
    /// let owner = room.sign_in(&room.init("shop").wait()?.owner_key).wait()?;
    /// let learn = |body| owner.as_human().learn(LearnRequest::new(Kind::Fact, "Door", body));
    /// let (entry, twin) = (learn("Knock twice").wait()?.id, learn("knock twice!").wait()?.id);
    ///
    /// let purge = Purge::of([entry]);
    /// assert_eq!(owner.erase(purge.clone().dry_run(true)).wait()?.remaining_entries, [twin]);
    /// assert_eq!(owner.erase(purge.everywhere(true)).wait()?.entries, [entry, twin]);
    /// # Ok::<(), relayroom_core::Error>(())
    /// ```
    pub fn erase(&self, request: Purge) -> Call<Purged> {
        let (owner, storage) = (self.clone(), self.project().storage().clone());
        Call::blocking(move || {
            let backups = purge::Backups {
                kept: storage.store.migration_backups(),
                routine: storage.store.routine_backups(),
            };
            let survey = owner
                .view_as_owner(move |view| purge::survey(view, &request, backups, search_backup));
            let purged = survey.wait()?;
            if !purged.dry_run {
                let plan = purged.clone();
                owner.change_as_owner(move |change, me| purge::erase(change, me, &plan)).wait()?;
                purge::scrub(&storage, &purged.erased)?;
            }
            Ok(purged)
        })
    }

    /// Deletes the events from before a time, and the threads that were finished by then and that
    /// all their recipients have read. Knowledge, the ledger and the threads that live entries came
    /// from stay. Owners only.
    pub fn prune(&self, before: Time) -> Call<Pruned> {
        let pass = self.pass.clone();
        self.project
            .call(move |project| upkeep::prune(project.storage(), project.id, &pass, before))
    }
}

/// Without SQLite no backup can be read, so any may have what is sought.
#[cfg(not(feature = "sqlite"))]
fn search_backup(
    _: &std::path::Path,
    _: &dyn Fn(&crate::base::View<'_>) -> crate::Result<bool>,
) -> crate::Result<bool> {
    Ok(true)
}
