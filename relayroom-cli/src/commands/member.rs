use super::init::shown_once;
use crate::failure::Outcome;
use crate::{Context, output};
use relayroom_core::{Name, member::Role};
use serde_json::json;

#[derive(clap::Subcommand)]
pub(crate) enum Member {
    /// Add a person, and show their key (owner)
    Add {
        name: Name,
        /// owner, or reviewer: one who reads, supports and contradicts
        #[arg(long)]
        role: Role,
    },
    /// List the members (owner)
    List,
    /// Remove a person, and withdraw their support from candidates (owner)
    Remove { name: Name },
}

impl Member {
    pub(super) fn run(self, context: &Context) -> Outcome {
        let me = context.member()?;
        match self {
            Self::Add { name, role } => {
                let key = me.add_member(name.clone(), role).wait()?;
                context.print(&json!({ "name": name, "role": role, "key": key }), |_| {
                    shown_once(&format!("The key of {name} ({role})"), &key)
                })
            }
            Self::List => {
                let members = me.members().wait()?;
                let rows = members.iter().map(|it| {
                    [it.name.to_string(), it.role.to_string(), output::time(it.added_at)]
                });
                context.print(&json!({ "members": members }), |_| {
                    output::table(["NAME", "ROLE", "ADDED"], rows, "")
                })
            }
            Self::Remove { name } => {
                me.remove_member(name.clone()).wait()?;
                context.print(&json!({ "removed": name }), |_| {
                    format!("Removed {name}, and their support for candidates.")
                })
            }
        }
    }
}
