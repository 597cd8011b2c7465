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
    /// Issue a token with which a part reaches a hub (owner; any member, for a part never used)
    Token { name: String },
    /// End all of a part's tokens (owner)
    Revoke { name: Name },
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
            Self::Token { name } => {
                let token = context.member()?.issue_token(&name).wait()?;
                context.print(&json!({ "part": name.to_lowercase(), "token": token }), |_| {
                    format!(
                        "The token of {name}, shown only this once. Give it to that agent alone, \
                         as RELAYROOM_TOKEN:\n\n    {token}"
                    )
                })
            }
            Self::Revoke { name } => {
                let revoked = context.member()?.revoke_tokens(name.clone()).wait()?;
                context.print(&json!({ "part": name, "revoked": revoked }), |_| {
                    format!("Revoked {} of {name}.", output::count(revoked, "token", "tokens"))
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
