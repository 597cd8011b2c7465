//! What a member can decide. The room has no way back from most of it, so a sitting holds each
//! decision back while it can still be undone.

use super::agenda::{Item, Section};
use crate::output::{self, Print};
use relayroom_core::files::FileMark;
use relayroom_core::knowledge::{Revision, Ruling};
use relayroom_core::mail::CloseRequest;
use relayroom_core::waiting::{self, Topic};
use relayroom_core::{Call, EntryId, MemberHandle, ProposalId, Result, ThreadId};
use std::fmt;

pub(super) enum Decision {
    Confirm {
        id: EntryId,
        retires: Vec<EntryId>,
    },
    Support(EntryId),
    Contradict {
        id: EntryId,
        reason: String,
    },
    /// It stands as it is, against whatever brought it up. With `files`, it is rechecked.
    Keep {
        id: EntryId,
        is_disputed: bool,
        files: Option<Vec<FileMark>>,
    },
    Retire(EntryId),
    Map {
        id: EntryId,
        check: String,
    },
    Approve(ProposalId, Revision),
    Reject(ProposalId),
    Close {
        id: ThreadId,
        version: i64,
    },
    Dismiss {
        topic: Topic,
        version: i64,
    },
}

/// What came of a decision.
pub(super) struct Done {
    pub(super) report: String,
    /// What it leaves to be decided.
    pub(super) sequel: Option<Item>,
}

impl Decision {
    pub(super) fn dismiss(it: &waiting::Item) -> Self {
        Self::Dismiss { topic: it.topic.clone(), version: it.version }
    }

    /// Whether there will be no need to ask about the item once this is carried out.
    pub(super) fn settles(&self, item: &Item) -> bool {
        matches!(
            (self, item),
            (Self::Confirm { retires, .. }, Item::Entry(id, _)) if retires.contains(id)
        )
    }

    pub(super) fn carry_out(self, me: &MemberHandle) -> Result<Done> {
        let mut sequel = None;
        let report = match self {
            Self::Confirm { id, .. } => ruled(me.confirm(vec![id]))?,
            Self::Support(id) => ruled(me.support(vec![id]))?,
            Self::Contradict { id, reason } => ruled(me.contradict(id, reason))?,
            Self::Retire(id) => ruled(me.retire(vec![id]))?,
            Self::Keep { id, is_disputed, files } => {
                let outcome = if files.is_some() { "rechecked" } else { "kept" };
                if let Some(files) = files {
                    me.set_files(id, files).wait()?;
                }
                if is_disputed {
                    ruled(me.clear_dispute(vec![id]))?;
                }
                me.keep(vec![id]).wait()?;
                format!("{id}: {outcome}.")
            }
            Self::Map { id, check } => {
                me.map_check(&check, vec![id]).wait()?;
                format!("{id}: mapped to {}.", output::line(&check))
            }
            Self::Approve(id, edit) => {
                let entry = me.approve(id, edit).wait()?.id;
                sequel = Some(Item::Entry(entry, Section::Candidate));
                format!("{id}: approved, as {entry}.")
            }
            Self::Close { id, version } => {
                let closed = me.close(CloseRequest::new(id), version).wait()?;
                // What has come since it was shown goes on waiting.
                sequel = me
                    .waiting_items()
                    .wait()?
                    .iter()
                    .find(|it| it.topic == Topic::Thread(id))
                    .map(Item::question);
                CloseRequest::print(&closed)
            }
            Self::Dismiss { topic, version } => {
                if me.dismiss(topic.clone(), version).wait()? {
                    format!("{}: dismissed.", name(&topic))
                } else {
                    sequel = Some(match topic {
                        Topic::Entry(id) => Item::Entry(id, Section::Withdrawn),
                        _ => Item::Question(topic.clone(), version),
                    });
                    format!("{}: more has come since.", name(&topic))
                }
            }
            Self::Reject(id) => me.reject(vec![id]).wait().map(|()| format!("{id}: rejected."))?,
        };
        Ok(Done { report, sequel })
    }
}

fn name(topic: &Topic) -> String {
    match topic {
        Topic::Thread(id) => id.to_string(),
        Topic::Entry(id) => id.to_string(),
        Topic::Part(part) => part.to_string(),
        _ => "it".into(),
    }
}

fn ruled(call: Call<Vec<Ruling>>) -> Result<String> {
    let rulings = call.wait()?;
    match rulings.iter().find_map(|ruling| ruling.error.clone()) {
        Some(refusal) => Err(refusal),
        None => Ok(output::rulings(&rulings)),
    }
}

impl fmt::Display for Decision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Confirm { id, .. } => write!(f, "confirming {id}"),
            Self::Support(id) => write!(f, "supporting {id}"),
            Self::Contradict { id, .. } => write!(f, "contradicting {id}"),
            Self::Keep { id, files: Some(_), .. } => write!(f, "rechecking {id}"),
            Self::Keep { id, .. } => write!(f, "keeping {id}"),
            Self::Retire(id) => write!(f, "retiring {id}"),
            Self::Map { id, check } => write!(f, "mapping {id} to {}", output::line(check)),
            Self::Approve(id, _) => write!(f, "approving {id}"),
            Self::Close { id, .. } => write!(f, "closing {id}"),
            Self::Dismiss { topic, .. } => write!(f, "dismissing {}", name(topic)),
            Self::Reject(id) => write!(f, "rejecting {id}"),
        }
    }
}
