use crate::failure::Outcome;
use crate::{Context, output};
use relayroom_core::{Name, roster::PartStatus};
use serde_json::json;

#[derive(clap::Subcommand)]
pub(crate) enum Part {
    /// Register parts, so that they can be written to
    Add {
        #[arg(required = true, value_name = "NAME")]
        names: Vec<String>,
    },
    /// Make a part the one that gets mail with no recipient (owner)
    Main { name: Name },
    /// Stop a part from acting; it still gets mail (owner)
    Pause { name: Name },
    /// Let a paused or removed part act again (owner)
    Resume { name: Name },
    /// Take a part off the roster, keeping its history and its name (owner)
    Remove { name: Name },
}

impl Part {
    pub(super) fn run(self, context: &Context) -> Outcome {
        let set_status = |name: Name, status| {
            context.member()?.set_part_status(name.clone(), status).wait()?;
            context.print(&json!({ "part": name, "status": status }), |_| {
                format!("{name} is {status}.")
            })
        };
        match self {
            Self::Add { names } => {
                let parts = context.project()?.add_parts(&names).wait()?;
                context.print(&json!({ "parts": parts }), |_| {
                    format!("On the roster: {}.", output::list(&parts))
                })
            }
            Self::Main { name } => {
                context.member()?.make_main(name.clone()).wait()?;
                context.print(&json!({ "part": name, "main": true }), |_| {
                    format!("{name} is the main part.")
                })
            }
            Self::Pause { name } => set_status(name, PartStatus::Paused),
            Self::Resume { name } => set_status(name, PartStatus::Active),
            Self::Remove { name } => set_status(name, PartStatus::Removed),
        }
    }
}
