mod browse;
mod history;
mod import;
mod revise;
pub(super) mod sync;
mod transfer;

use revise::{Masked, revise};

use super::purge;
use crate::failure::{self, Failure, Outcome};
use crate::input::text;
use crate::{Context, output};
use relayroom_core::knowledge::{Format, Kind, Revision, Ruling, State};
use relayroom_core::purge::Place;
use relayroom_core::{Call, EntryId, Error, ThreadId};
use relayroom_mcp::machine::staleness;
use std::path::PathBuf;

#[derive(clap::Subcommand)]
pub(crate) enum Knowledge {
    /// List entries, newest first (member, unless --state trusted)
    List {
        /// candidate, trusted, contradicted or retired
        #[arg(long)]
        state: Option<State>,
    },
    /// Show an entry, its signals and what it still needs (member, unless it is trusted)
    Show { id: EntryId },
    /// Vouch for entries as one issuer (member)
    Support(Ids),
    /// Say that an entry is wrong, which withdraws it at once (member)
    #[command(after_help = "\
Example:
  relayroom knowledge contradict kno_1x7k2mq --reason \"totals moved to dollars in v2\"")]
    Contradict {
        id: EntryId,
        /// What you saw
        #[arg(long, allow_hyphen_values = true)]
        reason: String,
    },
    /// Say that disputed entries stand as they are (member)
    #[command(visible_alias = "clear")]
    ClearDispute(Ids),
    /// Keep entries that are offered for retirement (member)
    Keep(Ids),
    /// Make entries trusted on your word alone (owner)
    Confirm(Ids),
    /// Give trusted entries in full to every agent when it starts (owner)
    Pin(Ids),
    /// Stop giving entries in full (owner)
    Unpin(Ids),
    /// Take entries out of use for good (owner)
    Retire(Ids),
    /// Write a new candidate that replaces an entry once it is trusted (owner)
    #[command(after_help = "\
Example:
  relayroom knowledge revise kno_1x7k2mq --body \"Totals are in cents, except in the v2 API.\"")]
    Revise {
        id: EntryId,
        #[command(flatten)]
        edit: Edit,
        /// Leave readable what looks like a secret, without asking
        #[arg(long)]
        keep_masked: bool,
    },
    /// Say that entries still hold for their files, or when they are needed (owner)
    Recheck {
        #[command(flatten)]
        entries: Ids,
        /// A file that they are about, in place of those that they have; repeat it for more
        #[arg(long = "path", value_name = "PATH")]
        paths: Vec<String>,
        /// The tasks and symptoms for which they are needed, or "" for none; given alone, it
        /// leaves their files as they are
        #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
        when: Option<String>,
    },
    /// Erase entries, threads, proposals or events, and say where else their words stand (owner)
    #[command(after_help = "\
Examples:
  relayroom knowledge purge kno_1x7k2mq --dry-run
  relayroom knowledge purge kno_1x7k2mq --everywhere")]
    Purge {
        /// An entry, a thread, a proposal or an event
        #[arg(value_name = "ID", required_unless_present = "thread")]
        ids: Vec<Place>,
        /// A thread to erase, with the entries that were written from it
        #[arg(long, value_name = "ID")]
        thread: Option<ThreadId>,
        #[command(flatten)]
        reach: purge::Reach,
    },
    /// Read a team's rules as candidates (member)
    #[command(after_help = "\
Examples:
  relayroom knowledge import                 CLAUDE.md, AGENTS.md, .cursor/rules and the like
  relayroom knowledge import CLAUDE.md
  relayroom knowledge import rules.jsonl     Each line has title, body, kind and when")]
    Import {
        /// Markdown or JSON Lines, or - for standard input [default: the repository's rule files]
        #[arg(value_name = "FILE")]
        files: Vec<PathBuf>,
    },
    /// Write the trusted entries to a file for git, and take in what others changed there (member)
    Sync {
        /// [default: .agents/knowledge.md]
        file: Option<PathBuf>,
    },
    /// Print the trusted entries
    Export {
        /// markdown or jsonl
        #[arg(long, default_value = "markdown")]
        format: Format,
    },
}

#[derive(clap::Args)]
pub(crate) struct Ids {
    #[arg(required = true, value_name = "ID")]
    ids: Vec<EntryId>,
}

#[derive(clap::Args)]
pub(crate) struct Edit {
    /// A new title
    #[arg(long, allow_hyphen_values = true)]
    title: Option<String>,
    /// A new body, or - for standard input
    #[arg(long, allow_hyphen_values = true)]
    body: Option<String>,
    #[arg(hide = true, conflicts_with = "body")]
    bare_body: Option<String>,
    /// A new kind: fact, convention, pitfall or decision
    #[arg(long)]
    kind: Option<Kind>,
    /// The tasks and symptoms for which it is needed, or "" for none
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    when: Option<String>,
}

impl Edit {
    pub(super) fn revision(self) -> relayroom_core::Result<Revision> {
        Ok(Revision {
            title: self.title,
            body: self.body.or(self.bare_body).map(text).transpose()?,
            kind: self.kind,
            when: self.when,
        })
    }
}

impl Knowledge {
    pub(super) fn run(self, context: &Context) -> Outcome {
        match self {
            Self::List { state } => browse::list(context, state),
            Self::Purge { mut ids, thread, reach } => {
                ids.extend(thread.map(Place::Thread));
                purge::run(context, &context.member()?, ids, &reach)
            }
            Self::Import { files } => import::run(context, &files),
            Self::Sync { file } => sync::run(context, file),
            Self::Export { format } => transfer::export(context, format),
            Self::Show { id } => browse::show(context, id),
            Self::Support(Ids { ids }) => {
                report(context, context.member()?.support(ids), output::vouched)
            }
            Self::Contradict { id, reason } => {
                report(context, context.member()?.contradict(id, reason), output::titled_rulings)
            }
            Self::Confirm(Ids { ids }) => {
                report(context, context.member()?.confirm(ids), output::vouched)
            }
            Self::Pin(Ids { ids }) => {
                let me = context.member()?;
                me.pin(ids.clone()).wait()?;
                let titles = output::Titles::of(&me, ids.clone())?;
                context.print(&serde_json::json!({ "pinned": ids }), |_| {
                    format!("Briefings now give in full:\n{}", titles.lines())
                })
            }
            Self::Unpin(Ids { ids }) => {
                let me = context.member()?;
                me.unpin(ids.clone()).wait()?;
                let titles = output::Titles::of(&me, ids.clone())?;
                context.print(&serde_json::json!({ "unpinned": ids }), |_| {
                    format!("Unpinned:\n{}", titles.lines())
                })
            }
            Self::Retire(Ids { ids }) => {
                report(context, context.member()?.retire(ids), output::titled_rulings)
            }
            Self::Keep(Ids { ids }) => {
                let me = context.member()?;
                let kept = me.keep(ids).wait()?;
                let titles = output::Titles::of(&me, kept.clone())?;
                context.print(&serde_json::json!({ "kept": kept }), |_| match kept.as_slice() {
                    [] => "None of these was offered for retirement.".into(),
                    _ => format!("Kept:\n{}", titles.lines()),
                })
            }
            Self::ClearDispute(Ids { ids }) => {
                report(context, context.member()?.clear_dispute(ids), output::titled_rulings)
            }
            Self::Recheck { entries: Ids { ids }, paths, when } => {
                recheck(context, ids, paths, when)
            }
            Self::Revise { id, edit, keep_masked } => {
                let masked = if keep_masked { Masked::Keep } else { Masked::Ask };
                let location = context.location()?.recognised();
                let owner = context.member()?;
                let new = revise(&owner, id, edit.revision()?, masked)?;
                staleness::start_afresh(&location, &owner, id, new.id);
                // It keeps the old entry's paths, which the owner may never have seen.
                let dossier = owner.entry(new.id).wait()?;
                let whole = output::entry(&dossier.entry) + &output::offered_checks(&dossier);
                context.print(&new, |new| {
                    let remark =
                        new.remark().map(|remark| format!(" ({remark})")).unwrap_or_default();
                    format!(
                        "{} is a candidate{remark}. It replaces {id} once it is trusted.\n\n\
                         {whole}",
                        new.id
                    )
                })
            }
        }
    }
}

fn recheck(
    context: &Context,
    ids: Vec<EntryId>,
    paths: Vec<String>,
    when: Option<String>,
) -> Outcome {
    let outside = || Error::invalid("this is not a worktree; run it where the files are");
    let checkout = if when.is_none() || !paths.is_empty() {
        Some(context.location()?.recognised().checkout().ok_or_else(outside)?)
    } else {
        None
    };
    let owner = context.member()?;
    let mut json = serde_json::json!({ "rechecked": ids });
    let (sets_when, sets_files) = (when.is_some(), checkout.is_some());
    let stored = match (checkout, when) {
        (Some(checkout), Some(when)) => {
            owner.recheck_and_set_when(ids, paths, checkout, when).wait()?
        }
        (Some(checkout), None) => owner.recheck(ids, paths, checkout).wait().map(|()| None)?,
        (None, when) => owner.set_when(ids, when.unwrap_or_default()).wait()?,
    };
    let mut lines = Vec::new();
    if sets_when {
        json["when"] = serde_json::json!(stored);
        lines.push(format!("When: {}", output::line(stored.as_deref().unwrap_or("(none)"))));
    }
    if sets_files {
        lines.push("Only later changes to their files will be flagged.".into());
    }
    context.print(&json, |_| lines.join("\n"))
}

fn report(context: &Context, rulings: Call<Vec<Ruling>>, show: fn(&[Ruling]) -> String) -> Outcome {
    let rulings = rulings.wait()?;
    let refusals: Vec<_> = rulings.iter().filter_map(|ruling| ruling.error.as_ref()).collect();
    let mut json = serde_json::json!({ "results": rulings });
    if let Some(first) = refusals.first() {
        json["error"] = serde_json::json!(first);
    }
    context.print(&json, |_| show(&rulings))?;
    refusals.iter().copied().for_each(failure::complain);
    if refusals.is_empty() { Ok(()) } else { Err(Failure::Reported) }
}
