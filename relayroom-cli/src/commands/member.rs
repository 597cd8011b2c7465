use super::init::shown_once;
use crate::failure::Outcome;
use crate::output::Titles;
use crate::{Context, input, key, output};
use relayroom_core::member::{Removal, Role};
use relayroom_core::{MemberHandle, Name, Result, roster::TokenRow};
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
    Remove {
        name: Name,
        /// Also revoke the tokens for parts that they issued, without asking
        #[arg(long)]
        revoke_tokens: bool,
    },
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
            Self::Remove { name, revoke_tokens } => {
                let can_ask = key::can_prompt() && !context.json;
                let removal = if revoke_tokens || (can_ask && offer_to_revoke(&me, &name)?) {
                    me.remove_member_and_tokens(name)
                } else {
                    me.remove_member(name)
                };
                let removal = removal.wait()?;
                // Whoever has removed themselves can read no more.
                let titles = match me.name() == &removal.removed {
                    true => Titles::unknown(removal.still_trusted.clone()),
                    false => Titles::of(&me, removal.still_trusted.clone())?,
                };
                context.print(&removal, |removal| describe(removal, &titles))
            }
        }
    }
}

fn offer_to_revoke(me: &MemberHandle, name: &Name) -> Result<bool> {
    let members = me.members().wait()?;
    let Some(member) = members.iter().find(|it| it.name == *name && !it.tokens.is_empty()) else {
        return Ok(false);
    };
    eprint!("{name} issued these tokens, and may still hold them:\n{}", table(&member.tokens));
    input::agrees("Revoke them? Agents that use them will need new ones.")
}

fn describe(removal: &Removal, still_trusted: &Titles) -> String {
    let Removal { removed, tokens, tokens_revoked, .. } = removal;
    let done = format!("Removed {removed}, and their support for candidates.")
        + &output::still_trusted(removed.as_str(), still_trusted);
    if tokens.is_empty() {
        return done;
    }
    let tokens = table(tokens);
    if *tokens_revoked {
        return format!("{done}\nRevoked the tokens that they issued:\n{tokens}");
    }
    format!(
        "{done}\nThe tokens that they issued still work:\n{tokens}Revoke a part's tokens with \
         `relayroom part revoke NAME`. With --revoke-tokens, a removal does that itself."
    )
}

fn table(tokens: &[TokenRow]) -> String {
    let rows = tokens.iter().map(|token| [token.part.to_string(), output::time(token.issued_at)]);
    output::table(["PART", "ISSUED"], rows, "")
}
