//! Routine backups: starting one, `init`'s offer and `doctor`'s check.

use super::background;
use crate::failure::Outcome;
use crate::{Context, input, output};
use relayroom_core::health::Check;
use relayroom_core::{Code, Error, RealWorld, Result, World};
use relayroom_mcp::machine::backups::{self, Backup, Backups};
use relayroom_mcp::machine::locate::{Database, Location};
use std::io::{self, IsTerminal};

/// Starts a backup that nobody waits for, if one is due.
pub(super) fn start(context: &Context, may_have_changed_knowledge: bool) {
    let Ok(location) = context.location() else { return };
    let (Ok(db), Some(backups)) = (location.db(), Backups::of(&location)) else { return };
    // Looking for changes opens the room again, which would slow every `send` by a fifth.
    if !may_have_changed_knowledge && backups.has_one_from_today() {
        return;
    }
    // A file that is only named for one command may be a copy that somebody is looking into.
    let is_in_use = !context.options.names_a_room() || backups.latest().is_some();
    if is_in_use
        && backups.is_due()
        && let Err(error) = background::spawn(&["routine-backup"], db)
    {
        tracing::debug!(%error, "the backup is left to a server");
    }
}

/// The work of that process.
pub(super) fn keep_up() -> Outcome {
    if let Some(backups) = Backups::of_database(&background::room()?) {
        backups.keep_up();
    }
    Ok(())
}

/// The backup of a room that this repository has lost, unless it has another by now.
pub(super) fn of_lost_room(location: &Location) -> Option<Backup> {
    let Ok(Database::File(room)) = location.db() else { return None };
    if room.exists() {
        return None;
    }
    Backups::of(location)?.of_lost_rooms().into_iter().next()
}

/// Asks a person at a terminal whether to restore it.
pub(super) fn is_wanted_back(context: &Context, backup: &Backup) -> Result<bool> {
    if context.json || !io::stdin().is_terminal() || !io::stdout().is_terminal() {
        return Ok(false);
    }
    eprintln!("This repository had a room, and there is a backup of it.\n{}", describe(backup));
    input::agrees("Restore it, with its old owner's key? Otherwise a new room is made.")
}

/// The backup that `restore` takes if it is given none. A room that works is never replaced by a
/// guess.
pub(super) fn choose(location: &Location) -> Result<Backup> {
    let backups = Backups::of(location);
    let mut found = backups.as_ref().map(Backups::of_lost_rooms).unwrap_or_default();
    let has_room =
        location.room().and_then(|it| it.projects().wait()).is_ok_and(|it| !it.is_empty());
    if !has_room && !found.is_empty() {
        return Ok(found.remove(0));
    }
    found.extend(backups.and_then(|it| it.latest()));
    if found.is_empty() {
        let message =
            "no backup of this repository's room was found; name one: relayroom restore FILE";
        return Err(Error::new(Code::NotFound, message));
    }
    let files = output::list(found.iter().map(|it| it.file.display()));
    Err(Error::invalid(format!("there is a room here, so name the backup to replace it: {files}")))
}

pub(super) fn describe(backup: &Backup) -> String {
    format!(
        "  Room:   {}, with {}\n  Backup: {}\n  Made:   {}",
        output::line(&backup.room.to_string_lossy()),
        output::count(backup.entries as usize, "entry", "entries"),
        output::line(&backup.file.to_string_lossy()),
        when(backup),
    )
}

pub(super) fn when(backup: &Backup) -> String {
    let minutes = (RealWorld.now().since(backup.at).as_secs() / 60) as usize;
    let age = match minutes / 60 {
        0 => output::count(minutes, "minute", "minutes"),
        hours @ 1..48 => output::count(hours, "hour", "hours"),
        hours => output::count(hours / 24, "day", "days"),
    };
    format!("{}, {age} ago", output::time(backup.at))
}

pub(super) fn check(location: &Location) -> Option<Check> {
    let backups = Backups::of(location)?;
    if !backups::are_wanted() {
        return Some(Check::pass("backup", "none is made, since RELAYROOM_BACKUPS is off"));
    }
    let last = match backups.latest() {
        Some(it) => format!("the last is from {}: {}", when(&it), it.file.display()),
        None => "there is none yet".into(),
    };
    Some(match backups.setback() {
        Some(setback) => Check::fail(
            "backup",
            format!("{}; {last}", setback.cause),
            "mend that, or set XDG_STATE_HOME to another folder; it is tried again within ten \
             minutes of use",
        ),
        None => Check::pass("backup", last),
    })
}
