//! Putting a backup in a room's place.

use super::files::{Files, unless_missing};
use super::{Connection, SqliteStore, backup, bell::Bells};
use crate::{Hint, StoreError, ownership};
use std::{fs, path::Path};

impl SqliteStore {
    /// Gives the room the content of `source`, in one transaction that every process sees at once.
    /// The room is first copied to the new file `kept`, and no write comes between.
    ///
    /// It checks nothing about `source`, and asks for no key: `Room::restore` does.
    pub fn restore_from(&self, source: &Self, kept: &Path) -> Result<(), StoreError> {
        let opened = self.current()?;
        let mut room = Connection::open(&self.files.room)?;
        let _turn = self.files.take_turn()?;
        opened.generation()?.ok_or(StoreError::Replaced)?;
        backup::write(&room, kept)?;
        ownership::copy(&self.files.room, kept);
        source.with_connection(|source| room.overwrite_with(source))?;
        // The log is now as large as the room.
        room.try_to_empty_log();
        self.bells.ring(vec![Hint::ANYTHING]);
        Ok(())
    }

    /// Puts a copy of this room at `path`, where there is none that can be read. Whatever is there
    /// is moved to `kept`, as it is.
    pub fn install_at(&self, path: &Path, kept: &Path) -> Result<(), StoreError> {
        let files = Files::named(path.canonicalize().unwrap_or_else(|_| path.into()));
        let kept = Files::named(kept.into());
        files.create_folder()?;
        let _turn = files.take_turn()?;

        // Until the copy is whole, a full disk must leave everything in place.
        let draft = backup::draft_of(&files.room)?;
        self.with_connection(|source| backup::write(source, &draft))?;
        let swap = || {
            if files.room.exists() {
                ownership::copy(&files.room, &draft);
                fs::hard_link(&files.room, &kept.room)?;
                fs::remove_file(&files.room)?;
                unless_missing(fs::rename(&files.log, &kept.log))?;
            }
            files.set_log_aside()?;
            fs::rename(&draft, &files.room)?;
            backup::sync_name(&files.room)
        };
        swap().inspect_err(|_| backup::discard(&draft))?;
        Bells::new(files.sync_folder).ring(vec![Hint::ANYTHING]);
        Ok(())
    }
}
