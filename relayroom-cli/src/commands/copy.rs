use crate::failure::Outcome;
use crate::{Context, output};
use indicatif::{ProgressBar, ProgressStyle};
use relayroom_core::{Code, Copied, Error, member::Role};
use relayroom_mcp::locate::{Database, Opening};

#[derive(clap::Args)]
#[command(after_help = "\
Stop the project's agents and hubs first: what they write afterwards stays in the old room.

Examples:
  relayroom copy --to postgres://relayroom@db.example.com/relayroom
  relayroom copy --db postgres://relayroom@db.example.com/relayroom --to room.db")]
pub(crate) struct Copy {
    /// A file or a postgres:// URL; the room there is made if need be
    #[arg(long, value_name = "DB")]
    to: Database,
}

impl Copy {
    pub(super) fn run(self, context: &Context) -> Outcome {
        let owner = context.member()?;
        // The library refuses this too, but by then a room would have been made.
        if owner.role() != Role::Owner {
            return Err(Error::new(Code::Forbidden, "only an owner may copy a project").into());
        }
        let target = self.to.open(Opening::Creating)?;
        let style =
            ProgressStyle::with_template("{human_pos} rows copied").expect("the template is valid");
        let bar = ProgressBar::no_length().with_style(style);
        let ticker = bar.clone();
        let copied = owner.copy_to(&target, move || ticker.inc(1)).wait();
        bar.finish_and_clear();
        context.print(&copied?, |Copied { project, rows, changed_meanwhile }| {
            let advice = if *changed_meanwhile {
                "The original was written to meanwhile, and the copy lacks that. Stop its agents, \
                 and copy it to a new room."
            } else {
                "Its keys and tokens work there. The original is unchanged: point --db at the copy \
                 from now on."
            };
            format!(
                "Copied {} to {}, and verified its {rows} rows.\n{advice}",
                output::line(&project.name),
                self.to
            )
        })
    }
}
