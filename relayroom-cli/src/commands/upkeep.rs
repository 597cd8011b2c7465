use crate::failure::Outcome;
use crate::{Context, output};
use relayroom_core::{Code, Error, Time, store::InvalidText};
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
            format!("Deleted {events} and {threads}. A thread with unread mail is kept.")
        })
    }
}
