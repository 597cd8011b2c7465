use super::backups;
use crate::failure::Outcome;
use crate::{Context, key, output};
use relayroom_core::{Code, Error, Restored, Result, Room, Time, store::InvalidText};
use relayroom_mcp::machine;
use relayroom_mcp::machine::locate::{Database, Location, keep_out_of_git};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
#[command(after_help = "\
The copy is a room: --db FILE opens it. It holds the CI secret and untrusted entries, \
so keep it private.")]
pub(crate) struct Backup {
    /// A file that does not exist yet
    file: PathBuf,
}

impl Backup {
    pub(super) fn run(self, context: &Context) -> Outcome {
        if self.file.exists() {
            return Err(Error::new(
                Code::Conflict,
                format!("{} already exists; choose another name", self.file.display()),
            )
            .into());
        }
        context.location()?.room()?.backup(&self.file).wait()?;
        keep_out_of_git(&Database::File(self.file.clone()));
        context.print(&serde_json::json!({ "file": self.file.to_string_lossy() }), |_| {
            format!("Wrote {}.", self.file.display())
        })
    }
}

#[derive(clap::Args)]
#[command(after_help = "\
Agents and hubs may go on running. The present room is kept in a file beside it. If there is no \
room, or it is too damaged to check a key, none is asked for.")]
pub(crate) struct Restore {
    /// A backup, from this release or an earlier one [default: the last routine backup of the room
    /// that this repository has lost]
    file: Option<PathBuf>,
}

impl Restore {
    pub(super) fn run(self, context: &Context) -> Outcome {
        let location = context.location()?;
        room_file(&location)?;
        match &self.file {
            Some(file) => restore(context, &location, file, ""),
            None => bring_back(context, &location, &backups::choose(&location)?),
        }
    }
}

/// Restores a lost room from its routine backup.
pub(super) fn bring_back(
    context: &Context,
    location: &Location,
    backup: &machine::backups::Backup,
) -> Outcome {
    let advice = format!(
        "The backup is from {}. What came later is lost: mail, and any contradiction or \
         revocation, which must be made again.\nThe old owner's key works. In a new clone, connect \
         each agent again: relayroom connect CLIENT\n",
        backups::when(backup)
    );
    restore(context, location, &backup.file, &advice)
}

fn room_file(location: &Location) -> Result<&Path> {
    match location.db()? {
        Database::File(room) => Ok(room),
        Database::Postgres(_) => Err(Error::invalid(
            "only a SQLite room is restored this way; use PostgreSQL's own tools, or `relayroom \
             copy --db FILE --to URL`",
        )),
    }
}

fn restore(context: &Context, location: &Location, file: &Path, advice: &str) -> Outcome {
    let key_file = context.key_file.clone();
    let owner_key = move || key::read(key_file.as_deref());
    let restored = Room::restore(room_file(location)?, file, owner_key).wait()?;
    keep_out_of_git(location.db()?);
    // A new clone is not known to the room yet, nor are its worktrees.
    if location.is_own_room()
        && let Err(error) = location.clone().recognised().introduce_worktrees()
    {
        tracing::debug!(%error, "worktrees join the roster when they are first used");
    }
    let kept = restored.kept.as_ref().map(|file| file.to_string_lossy());
    let Restored { projects, displaced, .. } = &restored;
    let json = serde_json::json!({
        "projects": projects, "displaced": displaced, "kept": kept, "file": file.to_string_lossy(),
    });
    context.print(&json, |_| {
        let mut text = format!(
            "Restored {}. Keys, tokens and trust are as they were at the backup.\n{advice}",
            output::line(&output::list(projects.iter().map(|project| &project.name)))
        );
        for project in displaced {
            text += &format!(
                "The backup does not have the project that was here, {} ({}). Its keys and \
                 tokens no longer work, and its agents must be connected again.\n",
                output::line(&project.name),
                project.id
            );
        }
        if let Some(file) = &kept {
            text += &format!("What it replaced is kept in {file}; restore that to undo this.");
        }
        text
    })
}

#[derive(clap::Args)]
pub(crate) struct Prune {
    /// A day in UTC, such as 2027-01-31, or an RFC 3339 time
    #[arg(long, value_name = "DATE", value_parser = day_or_time)]
    before: Time,
}

fn day_or_time(text: &str) -> Result<Time, InvalidText> {
    format!("{text}T00:00:00Z").parse().or_else(|_| text.parse())
}

impl Prune {
    pub(super) fn run(self, context: &Context) -> Outcome {
        context.print(&context.member()?.prune(self.before).wait()?, |pruned| {
            let events = output::count(pruned.events, "event", "events");
            let threads = output::count(pruned.threads, "finished thread", "finished threads");
            format!(
                "Deleted {events} and {threads}. A thread is kept if it has unread mail, or if a \
                 live entry came from it."
            )
        })
    }
}
