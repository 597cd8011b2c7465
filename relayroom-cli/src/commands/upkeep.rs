use crate::failure::Outcome;
use crate::{Context, key, output};
use relayroom_core::{Code, Error, Restored, Room, Time, store::InvalidText};
use relayroom_mcp::machine::locate::{Database, keep_out_of_git};
use std::path::PathBuf;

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
    /// A backup, from this release or an earlier one
    file: PathBuf,
}

impl Restore {
    pub(super) fn run(self, context: &Context) -> Outcome {
        let location = context.location()?;
        let Database::File(room) = location.db()? else {
            return Err(Error::invalid(
                "only a SQLite room is restored this way; use PostgreSQL's own tools, or \
                 `relayroom copy --db FILE --to URL`",
            )
            .into());
        };
        let key_file = context.key_file.clone();
        let restored =
            Room::restore(room, &self.file, move || key::read(key_file.as_deref())).wait()?;
        keep_out_of_git(location.db()?);
        let kept = restored.kept.as_ref().map(|file| file.to_string_lossy());
        let Restored { projects, displaced, .. } = &restored;
        let json =
            serde_json::json!({ "projects": projects, "displaced": displaced, "kept": kept });
        context.print(&json, |_| {
            let mut text = format!(
                "Restored {}. Keys, tokens and trust are as they were at the backup.\n",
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
