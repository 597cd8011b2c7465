use crate::failure::Outcome;
use crate::{Context, key, output};
use indicatif::{ProgressBar, ProgressStyle};
use relayroom_core::{Code, Copied, Error, MemberHandle, Result, member::Role};
use relayroom_mcp::machine::locate::{Database, OpenMode};
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(after_help = "\
Stop the project's agents and hubs first: what they write afterwards stays in the old room.

Examples:
  relayroom copy --to postgres://relayroom@db.example.com/relayroom
  relayroom copy --db postgres://relayroom@db.example.com/relayroom --to room.db")]
pub(crate) struct Copy {
    /// A file or a postgres:// URL; the room there is made if need be
    #[arg(long, value_name = "DB")]
    pub(super) to: Database,
    /// If that room has other projects, read the key of one of their owners from this file
    #[arg(long, value_name = "FILE")]
    to_key_file: Option<PathBuf>,
}

impl Copy {
    pub(super) fn run(self, context: &Context) -> Outcome {
        let owner = context.member()?;
        // The library refuses this too, but by then a room would have been made.
        require_owner(&owner, "copy a project")?;
        let target = self.to.open(OpenMode::Create)?;
        let projects = target.projects().wait()?;
        if !projects.is_empty() && projects.iter().all(|it| it.id != owner.project().id()) {
            require_owner(&target.sign_in(&self.target_key()?).wait()?, "add a project to a room")?;
        }
        let style =
            ProgressStyle::with_template("{human_pos} rows copied").expect("the template is valid");
        let bar = ProgressBar::no_length().with_style(style);
        let ticker = bar.clone();
        let copied = owner.copy_to(&target, move || ticker.inc(1)).wait();
        bar.finish_and_clear();
        context.print(&copied?, |Copied { project, rows, changed_meanwhile, .. }| {
            let advice = if *changed_meanwhile {
                "The original was written to meanwhile, and the copy lacks that. Stop its agents, \
                 and copy it to a new room."
            } else {
                "Its keys and tokens work there. The original stays in use until you move to the \
                 copy:\n  \
                 hubs     relayroom serve --db COPY\n  \
                 agents   relayroom connect CLIENT --db COPY --move, once in each repository, \
                 with your key"
            };
            format!(
                "Copied {} to {}, and verified its {rows} rows.\n{advice}",
                output::line(&project.name),
                self.to
            )
        })
    }

    fn target_key(&self) -> Result<String> {
        let need = "that room has other projects, so this needs the key of one of their owners too";
        match (&self.to_key_file, key::can_prompt()) {
            (None, false) => {
                return Err(Error::new(Code::Unauthorized, format!("{need}: add --to-key-file")));
            }
            (None, true) => eprintln!("Note: {need}."),
            (Some(_), _) => {}
        }
        key::read(self.to_key_file.as_deref())
    }
}

fn require_owner(member: &MemberHandle, to: &str) -> Result<()> {
    match member.role() {
        Role::Owner => Ok(()),
        _ => Err(Error::new(Code::Forbidden, format!("only an owner may {to}"))),
    }
}
