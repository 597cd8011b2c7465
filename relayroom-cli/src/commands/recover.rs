use super::init::shown_once;
use crate::failure::Outcome;
use crate::{Context, output};
use relayroom_core::{Code, Error, Name, member::Recovery};
use std::io::IsTerminal;

#[derive(clap::Args)]
#[command(after_help = "\
Run it twice, at least an hour apart. Any use of an owner's key in between cancels it.")]
pub(crate) struct Recover {
    /// The owner whose key is lost [default: the first]
    #[arg(long, value_name = "NAME")]
    member: Option<Name>,
}

impl Recover {
    pub(super) fn run(self, context: &Context) -> Outcome {
        if !(std::io::stdin().is_terminal() && std::io::stdout().is_terminal()) {
            return Err(Error::new(Code::Forbidden, "this is for a person at a terminal").into());
        }
        context.print(&context.project()?.recover(self.member).wait()?, |recovery| match recovery {
            Recovery::Waiting { ready_at } => format!(
                "The request is on record. Run this again after {} to get a new key.\nAny use of \
                 an owner's key before then cancels it.",
                output::time(*ready_at + std::time::Duration::from_secs(60))
            ),
            Recovery::Replaced { member, owner_key } => {
                shown_once(&format!("The new key of {member}"), owner_key)
            }
        })
    }
}
