use super::knowledge::Edit;
use super::purge;
use crate::failure::Outcome;
use crate::{Context, output};
use relayroom_core::{ProposalId, reflection::ProposalStatus};
use serde_json::json;

#[derive(clap::Subcommand)]
pub(crate) enum Proposal {
    /// List proposals, with their evidence
    List {
        /// pending, approved or rejected
        #[arg(long, default_value = "pending")]
        status: ProposalStatus,
    },
    /// Write a proposal as a candidate, best with its cause and its fix
    #[command(after_help = "\
Example:
  relayroom proposal approve prp_1x7k2mq --body \"Start the database first: make db.\"")]
    Approve {
        id: ProposalId,
        #[command(flatten)]
        edit: Edit,
    },
    /// Turn proposals down for good
    Reject {
        #[arg(required = true, value_name = "ID")]
        ids: Vec<ProposalId>,
    },
    /// Erase proposals' text, and say where else their words stand (owner)
    Purge {
        #[arg(required = true, value_name = "ID")]
        ids: Vec<ProposalId>,
        #[command(flatten)]
        reach: purge::Reach,
    },
}

impl Proposal {
    pub(super) fn run(self, context: &Context) -> Outcome {
        let me = context.member()?;
        match self {
            Self::List { status } => {
                let proposals = me.proposals(status, usize::MAX).wait()?;
                context.print(&json!({ "proposals": proposals }), |_| match &proposals[..] {
                    [] => format!("No proposal is {status}."),
                    proposals => {
                        proposals.iter().map(output::proposal).collect::<Vec<_>>().join("\n")
                    }
                })
            }
            Self::Approve { id, edit } => {
                let learned = me.approve(id, edit.revision()?).wait()?;
                let remark =
                    learned.remark().map(|remark| format!(": {remark}")).unwrap_or_default();
                let mut json = json!(learned);
                json["entry"] = json!(learned.id);
                context.print(&json, |_| format!("{id} is now the entry {}{remark}.", learned.id))
            }
            Self::Purge { ids, reach } => {
                purge::run(context, &me, ids.into_iter().map(Into::into).collect(), &reach)
            }
            Self::Reject { ids } => {
                me.reject(ids.clone()).wait()?;
                context.print(&json!({ "rejected": ids }), |_| {
                    format!("Rejected {}.", output::list(&ids))
                })
            }
        }
    }
}
